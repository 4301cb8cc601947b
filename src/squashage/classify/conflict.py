"""Choosing one class from a record's proposals."""

from collections.abc import Sequence

from squashage.classify.proposal import SENTINELS, Classification, Proposal
from squashage.config.classification import Conflict
from squashage.model.record import GENERIC, Failure

_FALLBACK = "classify:generic-fallback"
UNCLASSIFIED = Classification(GENERIC, 0, _FALLBACK, (_FALLBACK,))
UNKNOWN = Failure(
    "unknown",
    "CLASSIFY_UNKNOWN",
    "no classifier proposed a class. Add a rule for it, or set conflict.onUnknown to 'generic'.",
)


def resolve(proposals: Sequence[Proposal], config: Conflict) -> Classification | Failure:
    real = [proposal for proposal in proposals if proposal.class_name not in SENTINELS]
    if not real:
        return UNKNOWN
    top = max([proposal.priority for proposal in real])
    tied = sorted({proposal.class_name for proposal in real if proposal.priority == top})
    if len(tied) > 1 and config.on_conflict == "quarantine":
        message = (
            f"the classes {', '.join(tied)} tie at priority {top:g}. "
            "Give one a higher priority, or set conflict.onConflict to 'pickPriority'."
        )
        return Failure("conflicts", "CLASSIFY_TIE", message)
    winners = [proposal for proposal in real if proposal.class_name == tied[0]]
    best = next(proposal for proposal in winners if proposal.priority == top)
    reasons = best.reasons[:1]
    if config.evidence:
        sentinels = [proposal for proposal in proposals if proposal.class_name in SENTINELS]
        reasons = tuple([reason for proposal in winners + sentinels for reason in proposal.reasons])
    engine = ",".join(dict.fromkeys([proposal.source for proposal in winners]))
    candidates = tuple(tied) if len(tied) > 1 else ()
    return Classification(tied[0], best.confidence, engine, reasons, candidates)
