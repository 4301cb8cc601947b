"""A rule: how the values at one place in a class's records become triples."""

from typing import Any, Protocol

from squashage.linking import outcomes
from squashage.linking.href import HrefReconciler
from squashage.linking.resolver import Resolver
from squashage.model import pointers
from squashage.model.on_demand import OnDemand
from squashage.model.pointers import Steps
from squashage.model.sizes import Size
from squashage.model.tally import Note
from squashage.operations.effects import Conversion, EntityRule, SkolemRule
from squashage.operations.language import Tagged
from squashage.plan.marks import Marks
from squashage.schemas.view import View
from squashage.schemas.vocabulary import TermClass

UNDECLARED = "FIELD_UNDECLARED"
UNDESCRIBED = "PREDICATE_UNDESCRIBED"
"""A predicate was used in a way that no schema describes. The ontology then claims less of it."""


class Stub:
    """An object may stand for another record, which this key of it names."""

    def __init__(self, key: str, resolver: Resolver) -> None:
        self.key = key
        self.resolver = resolver


class TextLink:
    """A link rule that looks for references inside a field's text, or among a map's keys."""

    def __init__(self, edges: "Rule", resolver: Resolver) -> None:
        self.edges = edges
        """Has their predicate, and counts them."""
        self.resolver = resolver


class Maker(Protocol):
    """Makes the rules below a rule, when the walk first gets there."""

    owner: str

    def member(self, holder: "Rule", key: str) -> "Rule": ...
    def item(self, array: "Rule") -> "Rule": ...
    def entry(self, holder: "Rule") -> "Rule": ...
    def fitting(self, rule: "Rule", kind: type) -> bool | frozenset[Any]: ...


class Rule:
    """Flags for the walk to follow. `RuleMaker` decides them, when the place is first met."""

    def __init__(
        self, maker: Maker, view: View, marks: Marks, path: Steps, iri: str, seq: bytes
    ) -> None:
        self._maker = maker
        self.owner: str = maker.owner
        """The record's class."""
        self.view = view
        self.views_above: tuple[View, ...] = ()
        self.marks = marks
        self.path = path
        self.iri = iri
        self.predicate: bytes = iri.encode()
        self.seq = seq
        """The predicate that leads to an array's order."""
        self.members: dict[str, Rule] = {}
        self._item: Rule | None = None
        self._entry: Rule | None = None
        self.notes = OnDemand(self._note)
        self._resolved: dict[str, Note] = {}
        self.may_repeat = False
        """Whether two members may give one triple."""

        # What the batch at hand has here, for the report.
        self.objects: Size = 0
        self.met: list[Rule] = []
        """Its members, in the batch's order. That of `members` depends on the process."""
        self.is_met = False
        self.uses: Size = 0
        self.last_kind: Any = None
        self.samples: dict[type, Any] = {}
        """The first value of each kind."""

        # What surely fits its schemas.
        self.is_required = False
        self.required_members: Size = 0
        self._fitting: dict[type, Any] = {}
        self._kind_at_hand: Any = None
        self._fitting_at_hand: Any = False
        """That of the last value's type, which is most often the next one's too."""

        # What is true of a field as a whole.
        self.name = ""
        self.step = b""
        self.dropped = False
        self.run_wide = False
        self.unexpected: Note | None = None
        self.also: list[bytes] = []
        self.inverse: str | None = None
        self.skolem: SkolemRule | None = None
        self.tree: EntityRule | None = None
        self.text_links: list[TextLink] = []
        self.item_key: Steps | None = None
        self.is_plain = True

        # What is true of each value.
        self.is_map = False
        self.key_link: TextLink | None = None
        self.no_values: list[str] = []
        self.ordered: bool | None = None
        self.formats: Any = ()
        self.takes_fractions = False
        self.promoted = False
        self.node_type: str | None = None
        self.term_class: TermClass | None = None
        self.entity: EntityRule | None = None
        self.conversion: Conversion | None = None
        self.reads_digits = False
        self.language: Tagged | None = None
        """A conversion that labels and maps have to know of."""
        self.href: HrefReconciler | None = None
        self.resolver: Resolver | None = None
        self.stubs: list[Stub] = []
        self.plain_integer = True
        self.plain_text = True
        self.plain_object = True

    def member(self, key: str) -> "Rule":
        if key not in self.members:
            self.members[key] = self._maker.member(self, key)
        return self.members[key]

    def count(self, value: Any, holder: "Rule") -> None:
        """One more object has this field. Null, and an empty array or object, do not count."""
        if not self.is_met:
            self.is_met = True
            holder.met.append(self)
        kind = type(value)
        if value is None or ((kind is dict or kind is list) and not value):
            return
        if kind is str and len(self.no_values) > 0 and value in self.no_values:
            return
        self.uses += 1
        if kind is not self.last_kind:
            self.last_kind = kind
            self.samples.setdefault(kind, value)

    def surely_takes(self, value: Any) -> bool:
        """Whether the value fits its schemas, if all that the walk will meet inside it does."""
        kind = type(value)
        if kind is not self._kind_at_hand:
            if kind not in self._fitting:
                self._fitting[kind] = self._maker.fitting(self, kind)
            self._kind_at_hand, self._fitting_at_hand = kind, self._fitting[kind]
        if self._fitting_at_hand is not True:
            return self._fitting_at_hand is not False and value in self._fitting_at_hand
        # The walk enters neither an empty object nor coordinates.
        if kind is dict:
            return len(value) >= self.required_members
        return kind is not list or not value or type(value[0]) is not list

    def item(self) -> "Rule":
        """For an array's items."""
        if self._item is None:
            self._item = self._maker.item(self)
        return self._item

    def has_plain_items(self) -> bool:
        """Whether each object in an array here is a node that is named by its position."""
        item: Rule = self.item()
        return not (self.item_key or item.stubs or item.href or item.entity)

    def entry(self) -> "Rule":
        """For a map's values."""
        if self._entry is None:
            self._entry = self._maker.entry(self)
        return self._entry

    def state(self) -> tuple[int, Marks, str]:
        """Rules with one state behave alike, so a recursive schema has finitely many."""
        return id(self.view), self.marks, self.iri

    def _note(self, code: str) -> Note:
        return Note(code, self.owner, pointers.spell(self.path), self.iri)

    def resolved(self, target_class: str) -> Note:
        """The note of a link from here to a record of that class."""
        note = self._resolved.get(target_class)
        if note is None:
            path = pointers.spell(self.path)
            note = Note(outcomes.RESOLVED, self.owner, path, self.iri, target_class)
            self._resolved[target_class] = note
        return note
