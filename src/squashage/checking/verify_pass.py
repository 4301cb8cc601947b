"""The pass of `verify` over one batch: each record's claims, sorted."""

from collections import Counter
from typing import NamedTuple

from squashage.checking.claims import Claims
from squashage.checking.record_claims import RecordClaims
from squashage.engine.projector import Projector
from squashage.errors import RecordError
from squashage.identity.verdicts import Verdict
from squashage.model.record import Failure, Record
from squashage.output.quarantine import identifier_of
from squashage.passes.identify import identify, inherited
from squashage.passes.parents import reader_for
from squashage.passes.record_flow import Way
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
        way = worker.record_flow.classify(record, tools, ordinal in task.batch.fatal)
        rows, left_out = len(claims.rows), claims.left_out.copy()
        is_refused = bool(refused) and identifier_of(record) in refused
        judged = inherited(record, *verdicts.on(ordinal))
        reason, subject = _claim(worker, tools.projector, record, way, judged, reading)
        reason = "quarantine" if is_refused else reason
        if reason:
            del claims.rows[rows:]
            claims.left_out = left_out
            claims.leave_out(record.data, reason)
        if reason == "quarantine":
            failed.update(_size_of(record))
            if record.as_parent is not None:
                record.as_parent.subject = ""
        elif record.inside is not None and subject:
            reading.edges_from_parent(record, record.inside, subject)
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
    worker: Worker,
    projector: Projector,
    record: Record,
    way: Way,
    judged: tuple[Verdict, int],
    reading: RecordClaims,
) -> tuple[str, str]:
    """Returns why the whole record is left out, if it is, and its subject, if the graph has it."""
    if way.name is None:
        return "filter" if way.is_left_out else "quarantine", ""
    of, verdict = worker.plan.classes[way.name], judged[0]
    identity = identify(record, of, *judged, projector.notebook)
    if isinstance(identity, Failure):
        return "quarantine", ""
    subject = "" if worker.job.layout.place_of(of.graph) is None else identity[0]
    if verdict.is_duplicate:
        return "repeat", subject
    if verdict is Verdict.SUPERSEDED:
        return "superseded", subject
    if projector.refuses_mismatches and projector.check(record, of):
        return "quarantine", ""
    if not subject:
        return "drop", ""
    try:
        reading.read(record, of, *identity)
    except RecordError:
        return "quarantine", ""
    return "", subject
