"""One record's way through a run, for `explain`."""

import os
from dataclasses import dataclass, replace

from msgspec import structs

from squashage.classify.proposal import Classification, Proposal
from squashage.errors import InputError
from squashage.flows.run_nodes import index_entities
from squashage.flows.run_state import RunState
from squashage.identity.verdicts import Verdict
from squashage.model.record import Failure
from squashage.nodes.record_state import RecordState
from squashage.output.provenance import Passage
from squashage.passes.builder import Builder
from squashage.passes.events import route_of
from squashage.passes.identify import inherited
from squashage.passes.parents import reader_for
from squashage.passes.tasks import Settled, Task
from squashage.passes.worker import Worker
from squashage.rdf.node import Node
from squashage.sources import batches
from squashage.sources.files import InputFile
from squashage.sources.own_files import OwnFiles


@dataclass
class Explanation:
    """All that `explain` prints."""

    place: str
    route: list[Passage]
    proposals: list[Proposal]
    classification: Classification | None
    failure: Failure | None
    verdict: Verdict
    nodes: list[Node]
    prefixes: dict[str, str]


def _is(file: InputFile, path: str) -> bool:
    if file.entry == "spool":
        return os.path.abspath(path).replace(os.sep, "/").endswith("/" + file.name)
    has_its_name = file.entry.endswith(os.path.basename(path))
    return has_its_name and os.path.realpath(file.location) == os.path.realpath(path)


def _explanation(worker: Worker, state: RecordState, verdict: Verdict) -> Explanation:
    given = [] if state.failure else filter(None, (state.triples, state.edges))
    return Explanation(
        state.place,
        route_of(state),
        state.proposals,
        state.classification,
        state.failure,
        verdict,
        [node for triples in given for node in triples.nodes + triples.shared],
        worker.job.layout.prefixes,
    )


def explain(run: RunState, path: str, number: int) -> Explanation:
    """The whole dump is indexed first, as a record's links and subject depend on the others."""
    settings, workspace = run.job.settings, run.workspace
    index_entities(run)
    worker = replace(run.job, classes=run.classes, tells_records=True).start(workspace.staging.work)
    found = [b for b in workspace.batches(settings) if any(_is(file, path) for file in b.files)]
    name = next((file.name for batch in found for file in batch.files if _is(file, path)), None)
    settled = {batch.number: run.settled[batch.number] for batch in found}
    if name is None:
        alone = structs.replace(settings.config.input, base_path=path, include=None, exclude=None)
        files = batches.gather(alone, OwnFiles(), workspace.staging.work).files
        found, name = batches.cut(files[:1], worker.reading), files[0].name
    count = 0
    for batch in found:
        task = Task(batch, settled.get(batch.number, Settled()))
        batch.records_before, reader, tools = count, reader_for(worker, task), worker.new_tools()
        builder = Builder(worker, tools)
        for ordinal, record in enumerate(reader.records(batch)):
            count += record.file == name
            is_wanted = (record.file, record.number) == (name, number)
            # A record's subject and edges may depend on its parent's.
            if is_wanted or (record.file == name and record.as_parent is not None):
                verdict, copy = task.settled.verdicts.on(ordinal)
                state = builder.take(record, None, verdict, copy, False).state
                if is_wanted and state is not None:
                    return _explanation(worker, state, inherited(record, verdict, copy)[0])
        count += reader.filtered if batch.piece else 0
    if worker.reading.where is not None:
        cause = f"it has no record {number}, or input.where leaves that out"
        raise InputError("RECORD_MISSING", cause, path, "Name another record.")
    cause = f"it has {count:,} records, and so no record {number}"
    raise InputError("RECORD_MISSING", cause, path, "Count from 1.")
