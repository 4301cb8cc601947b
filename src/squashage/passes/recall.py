"""The index pass's classifications, kept so that the build pass need not make them again."""

from array import array
from typing import NamedTuple

from squashage.classify.conflict import UNCLASSIFIED
from squashage.classify.proposal import Classification
from squashage.dag.flow import Flow
from squashage.dag.walk import Edge
from squashage.model.sizes import Size
from squashage.nodes.record_state import RecordState, Way

_MOST_KEPT = 0xFFFF


class Outcomes(NamedTuple):
    """A batch has few different outcomes, so each record keeps only the number of its own."""

    distinct: list[tuple[Classification, list[tuple[str, str]]]]
    """Each with its route, as nodes and outputs."""
    numbers: "array[int]"
    """From 1. A record that has 0 is classified again."""


class Memory:
    """Gathers a batch's outcomes. Reasons are left out: they may differ for every record."""

    def __init__(self) -> None:
        self._distinct: list[tuple[Classification, list[tuple[str, str]]]] = []
        self._known: dict[object, int] = {}
        self._numbers: list[int] = []
        self._last: Way | None = None

    def keep(self, state: RecordState) -> None:
        won = state.classification
        if won is None or state.failure is not None:
            self._numbers.append(0)
            self._last = None
        elif state.way is not None and state.way is self._last:
            self._numbers.append(self._numbers[-1])
        else:
            self._numbers.append(self._number(won, state.route))
            self._last = state.way

    def _number(self, won: Classification, route: list[Edge]) -> int:
        key = (won.type, won.engine, tuple(route))
        if key not in self._known and len(self._known) < _MOST_KEPT:
            self._distinct.append((won, [(edge.step, edge.port) for edge in route]))
            self._known[key] = len(self._distinct)
        return self._known.get(key, 0)

    def outcomes(self) -> Outcomes:
        return Outcomes(self._distinct, array("H", self._numbers))


class Recall:
    """Gives them back."""

    def __init__(self, outcomes: Outcomes | None, flow: Flow) -> None:
        self._numbers: list[int] = outcomes.numbers.tolist() if outcomes else []
        self._ways: list[Way] = []
        for won, route in outcomes.distinct if outcomes else ():
            edges = [flow.steps[step].edges[port] for step, port in route]
            self._ways.append(Way(UNCLASSIFIED if won == UNCLASSIFIED else won, edges, []))

    def restore(self, state: RecordState, ordinal: Size) -> str | None:
        """The record's class, if it was kept."""
        number: Size = self._numbers[ordinal] if ordinal < len(self._numbers) else 0
        if not number or state.failure is not None:
            return None
        way: Way = self._ways[number - 1]
        state.follow(way)
        return way.name
