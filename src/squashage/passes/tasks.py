"""What every pass gives a worker, and the limits that they share."""

from typing import NamedTuple

from squashage.errors import RunError
from squashage.identity.verdicts import Verdict, Verdicts
from squashage.model.record import Failure, Record
from squashage.passes.gist import Gist
from squashage.passes.recall import Outcomes
from squashage.schemas.class_summary import Cutoffs
from squashage.sources.batches import Batch

MOST_CLASSES = 10_000
ParentVerdicts = dict[int, tuple[Verdict, int]]
"""On a batch's parents that lie in earlier batches, by their offsets in the file."""


class Settled(NamedTuple):
    """What the run has found out that bears on one batch's records."""

    verdicts: Verdicts = Verdicts()
    outcomes: Outcomes | None = None
    parents: ParentVerdicts = {}
    may_repeat_keys: bool = True
    rivals: bytes | None = None
    """For a second look at the batch: 1 for each record whose subject another has too."""
    gist: Gist | None = None
    spare_part: str | None = None
    """In the build, a file that the batch's first part may be written over."""
    cutoffs: dict[str, Cutoffs] = {}
    """In induction and the survey, by class: those of its summary so far."""
    worst_examples: dict[str, bytes] = {}
    """In the survey, by class: the digest that a record must be below to be wanted as one."""


class Task(NamedTuple):
    """A batch, and what is known of it so far."""

    batch: Batch
    settled: Settled = Settled()


def too_many_classes(example: str) -> RunError:
    cause = f"there are more than {MOST_CLASSES:,} classes, such as {example!r}"
    return RunError("TOO_MANY_CLASSES", cause, fix="Take the class from a field with fewer values.")


def brief(record: Record, failure: Failure) -> tuple[Record, Failure]:
    """Without their data, for a pass that only counts failures."""
    bare = Record(record.file, record.number, record.line, record.origin, None)
    return bare, Failure(failure.bucket, failure.code, failure.message)
