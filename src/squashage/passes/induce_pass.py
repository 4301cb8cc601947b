"""The induction pass over one batch: a summary of each class's records."""

import msgspec

from squashage.model.record import Failure, Record
from squashage.model.sizes import Size
from squashage.nodes.record_state import Tools
from squashage.passes.gist import Gist, columns_of
from squashage.passes.parents import reader_for
from squashage.passes.recall import Memory
from squashage.passes.record_flow import RecordFlow, Way
from squashage.passes.tasks import MOST_CLASSES, Task, brief, too_many_classes
from squashage.passes.worker import Worker
from squashage.schemas.class_summary import ClassSummary
from squashage.sources.reader import Reader
from squashage.survey.profile.extracts import Extract, extract


class Summarised(msgspec.Struct):
    """What a worker hands back of one batch."""

    read: int = 0
    filtered: int = 0
    summaries: dict[str, ClassSummary] = {}
    failed: list[tuple[Record, Failure]] = []
    extracts: dict[str, Extract] = {}
    """For the survey."""
    gist: Gist | None = None
    """For the index pass that follows a survey."""


def summarise_batch(worker: Worker, task: Task) -> Summarised:
    result, reader = Summarised(), reader_for(worker, task)
    reader.digests = [] if worker.job.surveys else None
    tools: Tools = worker.new_tools()
    flow: RecordFlow = worker.record_flow
    memory: Memory = Memory()
    fatal = task.batch.fatal
    has_fatal: bool = len(fatal) > 0
    # A plugin's record flow stands in for the induction flow, and its `squash` must not run.
    walks_on: bool = bool(worker.job.plugins) and not flow.gate.runs("squash")
    by_class: dict[str, list[Record]] = {}
    records: list[Record] = []
    ordinal: Size
    record: Record
    for ordinal, record in enumerate(reader.records(task.batch)):
        records.append(record)
        way: Way = flow.classify(record, tools, has_fatal and ordinal in fatal)
        memory.keep(way)
        if way.name is not None and walks_on:
            flow.walk_on(way)
        if way.failure is not None:
            result.failed.append(brief(record, way.failure))
        elif way.name in by_class:
            by_class[way.name].append(record)
        elif way.name is not None:
            by_class[way.name] = [record]
    result.read, result.filtered = len(records), reader.filtered
    if len(by_class) > MOST_CLASSES:
        raise too_many_classes(max(by_class))
    for name, of_class in by_class.items():
        summary = result.summaries[name] = ClassSummary()
        summary.observe([record.data for record in of_class])
        if worker.job.surveys:
            worst = task.settled.worst_examples.get(name)
            result.extracts[name] = extract(name, of_class, summary.root, task.batch.number, worst)
        summary.cut_off_at(task.settled.cutoffs.get(name, {}))
    if worker.job.surveys and not (worker.job.plugins or result.failed):
        result.gist = _gist(result, records, memory, reader)
    return result


def _gist(result: Summarised, records: list[Record], memory: Memory, reader: Reader) -> Gist | None:
    classes = {}
    for name, found in result.extracts.items():
        columns = columns_of(found, result.summaries[name].root)
        if columns is None:
            return None
        classes[name] = columns
    tables: list[tuple[str, str, int]] = []
    start: Size = 0
    end: Size
    for end in range(1, len(records) + 1):
        last: Record = records[end - 1]
        if last.inside is not None or last.as_parent is not None:
            return None
        if end == len(records) or not _are_of_one_table(last, records[end]):
            tables.append((last.file, last.origin, end - start))
            start = end
    repeats_keys = len(reader.repeated_keys) > 0
    return Gist(
        memory.outcomes(), tables, classes, reader.filtered, reader.digests or [], repeats_keys
    )


def _are_of_one_table(one: Record, other: Record) -> bool:
    return one.file == other.file and one.origin == other.origin
