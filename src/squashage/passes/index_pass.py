"""The index pass over one batch: each record as far as `squash`, and then its rows."""

from typing import NamedTuple

from squashage.identity.content import content_digest, hashed_subject
from squashage.identity.index import IndexPart, IndexRows, Target, standing_of
from squashage.identity.subjects import Subjects
from squashage.linking.keys import LinkKeys
from squashage.model.record import Failure, Record
from squashage.model.sizes import Size
from squashage.nodes.record_state import RecordState, Tools
from squashage.passes.identify import digest_of, version_of
from squashage.passes.parents import reader_for
from squashage.passes.recall import Memory, Outcomes
from squashage.passes.record_flow import RecordFlow, start
from squashage.passes.tasks import MOST_CLASSES, Task, brief, too_many_classes
from squashage.passes.worker import Worker
from squashage.plan.plan import ClassPlan


class Indexed(NamedTuple):
    """What a worker hands back of one batch."""

    rows: IndexPart
    outcomes: Outcomes
    read: int
    filtered: int
    classes: set[str]
    failed: list[tuple[Record, Failure]]
    """They let a hopeless run stop before the build pass."""
    digests: list[tuple[str, bytes]]


def index_batch(worker: Worker, task: Task) -> Indexed:
    tools: Tools = worker.new_tools()
    flow: RecordFlow = worker.record_flow
    rows: IndexRows = IndexRows(task.batch.number)
    memory: Memory = Memory()
    may_refuse: bool = tools.checks_schemas and tools.projector.refuses_mismatches
    reader, plans, fatal = reader_for(worker, task), worker.plan.classes, task.batch.fatal
    classes: set[str] = set()
    failed = []
    digests: list[tuple[str, bytes]] = []
    reader.digests = digests
    ordinal: Size = -1
    for ordinal, record in enumerate(reader.records(task.batch)):
        state: RecordState = start(record, tools, ordinal in fatal)
        name = flow.classify(state)
        memory.keep(state)
        if name is not None:
            classes.add(name)
            if len(classes) > MOST_CLASSES:
                raise too_many_classes(name)
            state.failure = tools.projector.check(record, plans[name]) if may_refuse else None
        if state.failure is not None:
            failed.append(brief(record, state.failure))
        elif name is not None:
            _add_rows(rows, ordinal, record, plans[name])
    return Indexed(
        rows.finish(), memory.outcomes(), ordinal + 1, reader.filtered, classes, failed, digests
    )


def _add_rows(rows: IndexRows, ordinal: Size, record: Record, of: ClassPlan) -> None:
    digest = digest_of(record, of.name)
    if isinstance(digest, Failure):
        return
    subjects: Subjects = of.subjects
    link_keys: LinkKeys = of.link_keys
    found = subjects.identify(record)
    subject: str = found[1] if found else hashed_subject(subjects.instances, digest)
    keys: list[str] = link_keys.keys(record, found[0] if found else None, subject)
    target: Target = Target(subject.encode(), of.name, link_keys.fields(record.data))
    had_a_slash: bool = found is not None and subjects.drops_a_slash(found[0])
    version: str = "" if of.latest_by is None else version_of(record, of.latest_by)
    contents: str = ""
    if record.as_parent is not None:
        record.as_parent.class_name = of.name
        record.as_parent.scope = subjects.scope_of(record, found, digest)
        contents = content_digest("", record.as_parent.contents).hex()
    has_standing: bool = had_a_slash or version != "" or contents != ""
    standing: bytes = standing_of(had_a_slash, version, contents) if has_standing else b""
    rows.add(ordinal, digest, target, keys, standing)
