"""What the run saw that the schemas could not know: how links ended, and where records strayed."""

from collections import defaultdict
from collections.abc import Collection

from squashage.engine import codes
from squashage.linking import outcomes
from squashage.model.tally import OTHER_FIELDS, Tally
from squashage.operations import WARNINGS
from squashage.operations.effects import Statement
from squashage.plan.rule import UNDECLARED, UNDESCRIBED, Rule

COLLISION = "SUBJECT_COLLISION"
MIXED = "SUBJECT_SHARED_BY_CLASSES"

_ENDINGS = frozenset(
    {
        *(outcomes.RESOLVED, outcomes.MINTED, outcomes.DANGLING, outcomes.AMBIGUOUS),
        *(outcomes.UNMATCHED, outcomes.STUB_KEPT, codes.NOT_AN_IRI, *WARNINGS),
    }
)


class Observed:
    """The run's notes, as the ontology and the shapes ask about them."""

    def __init__(
        self, tally: Tally, *, merging: Collection[str] = (), expects_links: bool = False
    ) -> None:
        """Before a run, `expects_links` takes every reference to resolve."""
        self._expected = (outcomes.MINTED,) if expects_links else ()
        self._endings: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._targets: dict[tuple[str, str], set[str]] = defaultdict(set)
        self.undescribed: set[str] = set()
        self.emitted: dict[str, set[str]] = defaultdict(set)
        """The plugins' predicates, each with the kinds of its values."""
        self.missed: set[str] = set()
        """The places of the pointers that some record had nothing at."""
        self.mismatched: set[str] = set()
        self.merged: set[str] = set()
        self.mixed: set[str] = set()
        self.listed_by: dict[str, set[str]] = defaultdict(set)
        """For a class that records list beside their own, the classes of those records."""
        self.holds: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        """By an edge and a parent's class, the classes of the records inside."""
        self.is_partial = False
        """The tally ran out of room, so anything that the plan allows may have happened."""
        by_class = {codes.MISMATCH: self.mismatched, MIXED: self.mixed}
        self.merged |= {n.owner for n in tally.notes if n.code == COLLISION and n.owner in merging}
        for note in tally.notes:
            if note.path == OTHER_FIELDS and note.code in (
                *_ENDINGS,
                UNDECLARED,
                UNDESCRIBED,
                codes.EMITTED,
                codes.HOLDS,
            ):
                self.is_partial = True
            if note.code in _ENDINGS:
                self._endings[note.owner, note.predicate].add(note.code)
            if note.code == outcomes.RESOLVED:
                self._targets[note.owner, note.predicate].add(note.detail)
            if note.code in (UNDECLARED, UNDESCRIBED, codes.NOT_A_DATE, codes.EMITTED):
                self.undescribed.add(note.predicate)
            if note.code == codes.EMITTED and note.predicate:
                self.emitted[note.predicate].add(note.detail)
            if note.code == codes.POINTER_MISSED:
                self.missed.add(note.path)
            if note.code == codes.ALSO_TYPED and note.detail:
                self.listed_by[note.detail].add(note.owner)
            if note.code == codes.HOLDS:
                self.holds[note.predicate][note.owner].add(note.detail)
            if note.code in by_class:
                by_class[note.code].add(note.owner)

    def endings(self, rule: Rule) -> frozenset[str]:
        if self.is_partial:
            return _ENDINGS
        return frozenset(self._endings.get((rule.owner, rule.iri), self._expected))

    def has_failed(self, owner: str, statement: Statement) -> bool:
        endings = self._endings.get((owner, statement.predicate), ())
        return self.is_partial or statement.warning in endings

    def targets(self, rule: Rule) -> list[str]:
        return sorted(self._targets.get((rule.owner, rule.iri), ()))
