"""What classifiers say, and what is made of it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from squashage.model.record import Record

SOURCE_SEEN = "__source__"
CLASS_UNKNOWN = "__validation__"
NARROWED = "__narrowing_applied__"
SENTINELS = frozenset({SOURCE_SEEN, CLASS_UNKNOWN, NARROWED, "unknown"})


class Proposal(NamedTuple):
    class_name: str
    priority: float = 50
    reasons: tuple[str, ...] = ()
    confidence: float = 1
    source: str = ""
    """The classifier's node."""


class Classification(NamedTuple):
    type: str
    confidence: float
    engine: str
    reasons: tuple[str, ...]
    candidates: tuple[str, ...] = ()
    """The classes that tied, when `pickPriority` chose between them."""


Classifier = Callable[[Record], Sequence[Proposal]]


def strongest(matches: list[Proposal], closing_reasons: tuple[str, ...] = ()) -> list[Proposal]:
    """One proposal for each class that has the top priority, with that class's reasons."""
    if len(matches) < 2 and not closing_reasons:
        return matches
    if len(matches) == 1:
        name, priority, reasons, confidence, source = matches[0]
        return [Proposal(name, priority, reasons + closing_reasons, confidence, source)]
    top = max([match.priority for match in matches], default=0)
    leaders = {m.class_name: m for m in reversed(matches) if m.priority == top}
    return [
        leader._replace(
            reasons=(
                *[r for m in matches if m.class_name == name for r in m.reasons],
                *closing_reasons,
            )
        )
        for name, leader in reversed(leaders.items())
    ]
