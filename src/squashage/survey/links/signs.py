"""The one table of weights, and the two thresholds. A point is about one bit of surprise."""

from enum import IntEnum
from typing import NamedTuple


class Weight(IntEnum):
    SLIGHT = 1
    SOME = 2
    FAIR = 3
    GOOD = 6
    STRONG = 8
    ENOUGH = 10
    CONCLUSIVE = 12


ACT = 10
"""From this score on a link is made."""
OFFER = 5
"""From this one it is written as a comment, for the user to decide."""
MARGIN = 1
"""By how much the best target must beat one of another class."""


class Sign(NamedTuple):
    """One piece of evidence. A negative weight speaks against the link."""

    weight: float
    reason: str
    names_the_class: bool = False
    """It says what class a value is of even if no record has that key."""
