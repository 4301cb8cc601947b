"""What the index says of a record."""

from array import array
from enum import IntEnum


class Verdict(IntEnum):
    """Whether other records have its subject, and what follows from that."""

    ALONE = 0
    DUPLICATE = 1
    """It equals an earlier record, and gives no triple."""
    REPEAT = 2
    """It equals an earlier record and has no identity, so it counts once more."""
    MERGED = 3
    """Other records of its class have its subject."""
    MIXED = 4
    """Records of other classes do."""
    SEPARATED = 5
    REFUSED = 6
    LATEST = 7
    SUPERSEDED = 8
    FIRST = 9
    """It is as if alone, but for the duplicates that follow it."""
    DUPLICATE_APART = 10
    """It equals an earlier record that was kept apart."""

    @property
    def is_duplicate(self) -> bool:
        return self in (Verdict.DUPLICATE, Verdict.DUPLICATE_APART)

    @property
    def is_collision(self) -> bool:
        return self in (Verdict.MERGED, Verdict.MIXED, Verdict.SEPARATED, Verdict.REFUSED)

    @property
    def shares_its_subject(self) -> bool:
        return self in (Verdict.MERGED, Verdict.MIXED)

    @property
    def is_written(self) -> bool:
        return not self.is_duplicate and self not in (Verdict.REFUSED, Verdict.SUPERSEDED)


_BY_CODE = tuple(Verdict)


class Verdicts:
    """Those on one batch's records, by their positions. Most batches need no room for any."""

    def __init__(self, records: int = 0) -> None:
        self.codes = bytearray(records)
        self._copies = array("I")

    def set(self, ordinal: int, verdict: Verdict, copy: int = 1) -> None:
        self.codes[ordinal] = verdict
        if copy > 1:
            self._copies = self._copies or array("I", [1]) * len(self.codes)
            self._copies[ordinal] = copy

    def on(self, ordinal: int) -> tuple[Verdict, int]:
        """With the record's number among its equals, from 1.

        A duplicate has 1 unless it holds other records than the earlier ones did.
        """
        if ordinal >= len(self.codes):
            return Verdict.ALONE, 1
        return _BY_CODE[self.codes[ordinal]], self._copies[ordinal] if self._copies else 1
