"""What a caller is told of each record, if it asks."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from squashage.dag.observer import Observer
from squashage.errors import RecordError
from squashage.nodes.record_state import Raised, RecordState
from squashage.output.provenance import Passage

Outcome = Literal["projected", "duplicate", "superseded", "quarantined"]


@dataclass(frozen=True, slots=True)
class RecordEvent:
    """What became of one record."""

    place: str
    outcome: Outcome
    class_name: str | None
    subject: str | None
    quads: int
    reasons: tuple[str, ...]
    """For its class, or for its quarantine."""


class RecordStory(NamedTuple):
    """A record's event, with all that an observer's hooks need."""

    event: RecordEvent
    route: list[Passage]
    raised: tuple[Raised, ...]

    def replay(self, flow: str, observer: Observer) -> None:
        place = self.event.place
        observer.on_flow_start(flow, place)
        for position, passage in enumerate([*self.route, None]):
            for raised in self.raised:
                if raised.position == position:
                    error = RecordError("NODE_FAILED", raised.message, place)
                    observer.on_node_start(raised.node, place)
                    observer.on_error(raised.node, error, place)
            if passage is not None:
                observer.on_node_start(passage.node, place)
                observer.on_node_end(passage.node, passage.output, place)
        observer.on_flow_end(flow, self.event.outcome, place)


def route_of(state: RecordState) -> list[Passage]:
    if not state.times:
        return [Passage(edge.step, edge.port) for edge in state.route]
    timed = zip(state.route, state.times[::2], state.times[1::2], strict=False)
    return [Passage(edge.step, edge.port, start, end) for edge, start, end in timed]


def story_of(state: RecordState, outcome: Outcome, iri: bytes, quads: int) -> RecordStory:
    won, failure = state.classification, state.failure
    reasons = won.reasons if won else ()
    if failure:
        reasons = (f"{failure.code}: {failure.message}",)
    subject = iri.decode() or None
    event = RecordEvent(state.place, outcome, won.type if won else None, subject, quads, reasons)
    return RecordStory(event, route_of(state), state.raised)
