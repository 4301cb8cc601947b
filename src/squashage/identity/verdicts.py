"""What the index says of a record."""

from enum import IntEnum


class Verdict(IntEnum):
    """Whether other records have its subject, and what follows from that."""

    ALONE = 0
    DUPLICATE = 1
    MERGED = 2
    """Other records of its class have its subject."""
    MIXED = 3
    """Records of other classes do."""
    SEPARATED = 4
    REFUSED = 5

    @property
    def is_collision(self) -> bool:
        return self not in (Verdict.ALONE, Verdict.DUPLICATE)

    @property
    def shares_its_subject(self) -> bool:
        return self in (Verdict.MERGED, Verdict.MIXED)
