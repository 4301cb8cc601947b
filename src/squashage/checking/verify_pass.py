"""The pass of `verify` over one batch: each record's claims, sorted."""

from collections import Counter
from typing import NamedTuple

from squashage.checking.claims import Claims
from squashage.checking.record_claims import RecordClaims
from squashage.errors import RecordError
from squashage.identity.verdicts import Verdict
from squashage.model.record import Failure, Record
from squashage.nodes.record_state import RecordState
from squashage.output.quarantine import identifier_of
from squashage.passes.identify import identify, inherited
from squashage.passes.parents import reader_for
from squashage.passes.record_flow import start
from squashage.passes.tasks import Task
from squashage.passes.worker import Worker
from squashage.workers.external_sort import Run, sorted_run


class Claimed(NamedTuple):
    """What a worker hands back of one batch."""

    rows: Run
    left_out: Counter[str]
    lost_order: Counter[str]
    respelt: Counter[str]
    quarantined: Counter[str]
    read: int
    filtered: int
    failed: list[tuple[Record, Failure]]
    """Always empty: a failed record is left out, and the build has said why."""


def verify_batch(refused: frozenset[str], worker: Worker, task: Task) -> Claimed:
    """`refused` are the records that a plugin's projection sent to quarantine."""
    tools, reader, claims = worker.new_tools(), reader_for(worker, task), Claims()
    reading, verdicts, read = RecordClaims(worker.plan, claims), task.settled.verdicts, 0
    failed: Counter[str] = Counter()
    for ordinal, record in enumerate(reader.records(task.batch)):
        read += 1
        state = start(record, tools, ordinal in task.batch.fatal)
        rows, left_out = len(claims.rows), claims.left_out.copy()
        is_refused = bool(refused) and identifier_of(record) in refused
        verdict, copy = inherited(record, *verdicts.on(ordinal))
        reason = _claim(worker, state, verdict, copy, reading)
        reason = "quarantine" if is_refused else reason
        if reason:
            del claims.rows[rows:]
            claims.left_out = left_out
            claims.leave_out(record.data, reason)
        if reason == "quarantine":
            failed.update(_size_of(record))
            if record.as_parent is not None:
                record.as_parent.subject = ""
        elif record.inside is not None and state.subject is not None:
            reading.edges_from_parent(record, record.inside, state.subject)
    claims.left_out["filter"] += reader.values_filtered
    claims.left_out["envelope"] += reader.leftovers.members
    rows_in_order = sorted_run(claims.rows)
    return Claimed(
        rows_in_order,
        claims.left_out,
        claims.lost_order,
        claims.respelt,
        failed,
        read,
        reader.filtered,
        [],
    )


def _size_of(record: Record) -> dict[str, int]:
    """Text that did not decode may hide any number of records, so it is counted in bytes."""
    failure = record.failure
    if failure is None or failure.text is None:
        return {"records": 1}
    start, end = failure.span or (0, len(failure.text.encode()))
    return {"texts": 1, "bytes": end - start}


def _claim(
    worker: Worker, state: RecordState, verdict: Verdict, copy: int, reading: RecordClaims
) -> str:
    """Returns why the whole record is left out, if it is."""
    name = worker.record_flow.classify(state)
    record, projector = state.record, state.tools.projector
    if name is None:
        return "filter" if state.is_left_out and state.failure is None else "quarantine"
    of = worker.plan.classes[name]
    identity = identify(record, of, verdict, copy, projector.notebook)
    if isinstance(identity, Failure):
        return "quarantine"
    if worker.job.layout.place_of(of.graph) is not None:
        state.subject = identity[0]
    if verdict.is_duplicate:
        return "repeat"
    if verdict is Verdict.SUPERSEDED:
        return "superseded"
    if projector.refuses_mismatches and projector.check(record, of):
        return "quarantine"
    if state.subject is None:
        return "drop"
    try:
        reading.read(record, of, *identity)
    except RecordError:
        return "quarantine"
    return ""
