"""The index pass over one batch: each record as far as `squash`, and then its rows."""

from dataclasses import dataclass, field

from squashage.identity.content import hashed_subject
from squashage.identity.index import IndexRows
from squashage.model.record import Failure, Record
from squashage.passes.recall import Keeper, Outcomes
from squashage.passes.worker import MOST_CLASSES, Worker, too_many_classes
from squashage.sources.batches import Batch
from squashage.sources.reader import Reader


@dataclass
class Indexed:
    rows: IndexRows
    outcomes: Outcomes
    read: int = 0
    filtered: int = 0
    classes: set[str] = field(default_factory=set)
    failed: list[tuple[Record, Failure]] = field(default_factory=list)
    """Without their data. They let a hopeless run stop before the build pass."""


def brief(record: Record, failure: Failure) -> tuple[Record, Failure]:
    bare = Record(record.file, record.number, record.line, record.origin, None)
    return bare, Failure(failure.bucket, failure.code, failure.message)


def index_batch(worker: Worker, batch: Batch) -> Indexed:
    keeper = Keeper()
    indexed = Indexed(IndexRows(batch.number), keeper.outcomes)
    plans, classes, rows = worker.plan.classes, indexed.classes, indexed.rows
    instances, links = worker.plan.vocabulary.instances, bool(worker.plan.engines)
    ordinal, reader = -1, Reader(worker.reading)
    for ordinal, state in worker.states(batch, reader):
        name = worker.classify(state)
        keeper.keep(state)
        if name is not None and name not in classes:
            classes.add(name)
            if len(classes) > MOST_CLASSES:
                raise too_many_classes(name)
        if name is None or (
            worker.refuses_mismatches and not worker.fits_schema(state, plans[name])
        ):
            if state.failure is not None:
                indexed.failed.append(brief(state.record, state.failure))
            continue
        of, data = plans[name], state.record.data
        digest = worker.digest(state, name)
        if digest is None:
            continue
        identity, subject = of.subjects.identify(data) or (None, hashed_subject(instances, digest))
        keys, fields = of.index_entry(state.record, identity, subject) if links else ([], None)
        rows.add(ordinal, digest, (subject, name, fields), keys)
    indexed.read, indexed.filtered = ordinal + 1, reader.filtered
    return indexed
