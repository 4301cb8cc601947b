"""The index pass's classifications, kept so that the build pass need not make them again."""

from array import array

from squashage.classify.conflict import UNCLASSIFIED
from squashage.classify.proposal import Classification
from squashage.dag.flow import Edge, Flow
from squashage.plugins.record_state import RecordState

_NOT_KEPT = 0


class Outcomes:
    """A batch has few different outcomes, so each record keeps only the number of its own."""

    def __init__(self) -> None:
        self.distinct: list[tuple[Classification, list[tuple[str, str]]]] = []
        self.numbers = array("H")


class Keeper:
    def __init__(self) -> None:
        self.outcomes = Outcomes()
        self._numbers: dict[object, int] = {}

    def keep(self, state: RecordState) -> None:
        """Reasons are left out: they may differ for every record."""
        won, number = state.classification, _NOT_KEPT
        if won is not None and state.failure is None:
            key = (won.type, won.engine, *state.route)
            number = self._numbers.get(key, _NOT_KEPT)
            if number == _NOT_KEPT and len(self._numbers) < 0xFFFF:
                route = [(edge.step, edge.port) for edge in state.route]
                self.outcomes.distinct.append((won, route))
                number = self._numbers[key] = len(self.outcomes.distinct)
        self.outcomes.numbers.append(number)


class Recall:
    def __init__(self, outcomes: Outcomes | None, flow: Flow) -> None:
        self._numbers = outcomes.numbers if outcomes else array("H")
        self._distinct: list[tuple[Classification, list[Edge]]] = [
            (
                UNCLASSIFIED if won == UNCLASSIFIED else won,
                [flow.steps[step].edges[port] for step, port in route],
            )
            for won, route in (outcomes.distinct if outcomes else ())
        ]

    def restore(self, state: RecordState, ordinal: int) -> str | None:
        """The record's class, if it was kept."""
        number = self._numbers[ordinal] if ordinal < len(self._numbers) else _NOT_KEPT
        if number == _NOT_KEPT or state.failure is not None:
            return None
        won, route = self._distinct[number - 1]
        state.classification = won
        state.route += route
        return won.type
