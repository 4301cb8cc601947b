"""The induction pass over one batch: a summary of each class's records."""

from dataclasses import dataclass, field

from squashage.model.record import Failure, Record
from squashage.model.sizes import Size
from squashage.nodes.record_state import Tools
from squashage.passes.parents import reader_for
from squashage.passes.record_flow import RecordFlow, Way
from squashage.passes.tasks import MOST_CLASSES, Task, brief, too_many_classes
from squashage.passes.worker import Worker
from squashage.schemas.class_summary import ClassSummary
from squashage.survey.profile.extracts import Extract, extract


@dataclass
class Summarised:
    """What a worker hands back of one batch."""

    read: int = 0
    filtered: int = 0
    summaries: dict[str, ClassSummary] = field(default_factory=dict)
    failed: list[tuple[Record, Failure]] = field(default_factory=list)
    extracts: dict[str, Extract] = field(default_factory=dict)
    """For the survey."""


def summarise_batch(worker: Worker, task: Task) -> Summarised:
    result, reader = Summarised(), reader_for(worker, task)
    tools: Tools = worker.new_tools()
    flow: RecordFlow = worker.record_flow
    fatal = task.batch.fatal
    has_fatal: bool = len(fatal) > 0
    # A plugin's record flow stands in for the induction flow, and its `squash` must not run.
    walks_on: bool = bool(worker.job.plugins) and not flow.gate.runs("squash")
    by_class: dict[str, list[Record]] = {}
    ordinal: Size = -1
    for ordinal, record in enumerate(reader.records(task.batch)):
        way: Way = flow.classify(record, tools, has_fatal and ordinal in fatal)
        if way.name is not None and walks_on:
            flow.walk_on(way)
        if way.failure is not None:
            result.failed.append(brief(record, way.failure))
        elif way.name in by_class:
            by_class[way.name].append(record)
        elif way.name is not None:
            by_class[way.name] = [record]
    result.read, result.filtered = ordinal + 1, reader.filtered
    if len(by_class) > MOST_CLASSES:
        raise too_many_classes(max(by_class))
    for name, records in by_class.items():
        summary = result.summaries[name] = ClassSummary()
        summary.observe([record.data for record in records])
        if worker.job.surveys:
            result.extracts[name] = extract(name, records, summary.root, task.batch.number)
    return result
