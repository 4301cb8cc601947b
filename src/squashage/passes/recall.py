"""The index pass's classifications, kept so that the build pass need not make them again."""

from array import array
from typing import Any, NamedTuple

from squashage.classify.conflict import UNCLASSIFIED
from squashage.classify.proposal import Classification
from squashage.model.sizes import Size
from squashage.passes.record_flow import Way

_MOST_KEPT = 0xFFFF


class Outcomes(NamedTuple):
    """A batch has few different outcomes, so each record keeps only the number of its own."""

    distinct: list[Classification]
    numbers: "array[int]"
    """From 1. A record that has 0 is classified again."""


class Memory:
    """Gathers a batch's outcomes. Reasons are left out: they may differ for every record."""

    def __init__(self) -> None:
        self._distinct: list[Classification] = []
        self._known: dict[object, int] = {}
        self._numbers: list[int] = []
        self._last: Way | None = None
        self._last_number: Any = 0

    def keep(self, way: Way) -> None:
        if way is not self._last:
            won = way.classification
            self._last = way
            self._last_number = 0 if won is None or way.name is None else self._number(won)
        self._numbers.append(self._last_number)

    def _number(self, won: Classification) -> int:
        key = (won.type, won.engine)
        if key not in self._known and len(self._known) < _MOST_KEPT:
            self._distinct.append(won)
            self._known[key] = len(self._distinct)
        return self._known.get(key, 0)

    def outcomes(self) -> Outcomes:
        return Outcomes(self._distinct, array("H", self._numbers))


def recalled(outcomes: Outcomes | None) -> list[Way | None]:
    """Each record's way, if it was kept."""
    if outcomes is None:
        return []
    ways: list[Way | None] = [None]
    for won in outcomes.distinct:
        way: Way = Way(UNCLASSIFIED if won == UNCLASSIFIED else won, [])
        way.name = won.type
        ways.append(way)
    number: Size
    found: list[Way | None] = []
    for number in outcomes.numbers:
        found.append(ways[number])
    return found
