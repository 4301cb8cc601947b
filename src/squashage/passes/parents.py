"""A parent that is too large for one batch. Each batch of its children works it out again."""

from collections.abc import Sequence
from functools import partial

from squashage.identity.verdicts import Verdict, Verdicts
from squashage.model.record import Record
from squashage.passes.identify import identify, inherited
from squashage.passes.tasks import ParentVerdicts, Task
from squashage.passes.worker import Worker
from squashage.sources.batches import Batch
from squashage.sources.reader import Reader
from squashage.sources.shaping.tables import Skeleton


def reader_for(worker: Worker, task: Task) -> Reader:
    meet = partial(_meet, worker, task.settled.parents)
    reader = Reader(worker.reading, meet, bool(worker.job.plugins))
    reader.may_repeat_keys = task.settled.may_repeat_keys
    return reader


def _meet(worker: Worker, verdicts: ParentVerdicts, record: Record, offset: int) -> None:
    # With tools of its own, as its notes were counted in its own batch.
    tools = worker.new_tools()
    name = worker.record_flow.classify(record, tools, False).name
    if name is None:
        return
    of, projector = worker.plan.classes[name], tools.projector
    if not (tools.refuses_mismatches() and projector.check(record, of)):
        verdict, copy = inherited(record, *verdicts.get(offset, (Verdict.ALONE, 1)))
        identify(record, of, verdict, copy, projector.notebook)


def verdicts_on_parents(
    batches: Sequence[Batch], verdicts: dict[int, Verdicts]
) -> list[ParentVerdicts]:
    """For each batch. Such a parent is the only record of its own."""
    known: dict[Skeleton, tuple[Verdict, int]] = {}
    found = []
    for batch in batches:
        piece, above = batch.piece, {}
        if piece and piece.skeleton:
            known[piece.skeleton] = verdicts.get(batch.number, Verdicts()).on(0)
        parent = piece.routes[0].parent if piece and piece.routes else None
        while isinstance(parent, Skeleton):
            above[parent.offset] = known.get(parent, (Verdict.ALONE, 1))
            parent = parent.route.parent
        found.append(above)
    return found
