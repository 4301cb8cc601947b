"""The tree of rules: for each place in a class's records, how its values become triples.

A rule is made when its place is first met, from the schema's view of the place and the marks that
have come down to it. All of the deciding happens here, so that the walk only follows flags.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from squashage.linking import outcomes
from squashage.linking.href import HrefReconciler
from squashage.linking.reference import Link, Reference, Resolver
from squashage.model import pointers
from squashage.model.on_demand import OnDemand
from squashage.model.pointers import ANY, ANY_DEPTH, Steps
from squashage.model.tally import Note
from squashage.plan import marks as marking
from squashage.plan.marks import Effect, EntityRule, Marks, SkolemRule
from squashage.plan.vocabulary import TermClass, Vocabulary
from squashage.rdf.iris import escape_name, has_dot_segment
from squashage.rdf.namespaces import RDF, SQUASHAGE
from squashage.schemas import keywords
from squashage.schemas.view import View

UNDECLARED = "FIELD_UNDECLARED"
WITH_DOTS = "IRI_WITH_DOTS"
UNDESCRIBED = "PREDICATE_UNDESCRIBED"
"""A predicate was used in a way that no schema describes. The ontology then claims less of it."""
_DEEP, _DEEP_WITHOUT_SCHEMA = 4, 5


class Setting:
    """What all the rules of one class share."""

    def __init__(
        self,
        owner: str,
        vocabulary: Vocabulary,
        resolver: Callable[[tuple[Reference, ...], str], Resolver],
        hrefs: Sequence[HrefReconciler],
    ) -> None:
        self.owner = owner
        self.vocabulary = vocabulary
        self.resolver = resolver
        self.hrefs = hrefs
        self.identity: Sequence[Steps] = ()
        self.inverses: frozenset[str] = frozenset()
        self.run_has_schemas = False
        self.class_has_schema = False
        self.refined = True
        self.rules_made = 0
        self.deep_rules: dict[tuple[str, int, Marks, str], Rule] = {}
        """One for each field of a recursive shape, in place of one for each path to it."""

    def marks_of(self, view: View) -> Marks:
        return tuple(marking.of_field(view, self.vocabulary)) if self.refined else ()


class Stub(NamedTuple):
    key: str
    resolver: Resolver


class Rule:
    __slots__ = (
        *("also", "dropped", "entity", "formats", "href", "inverse", "iri", "is_map", "is_plain"),
        *(
            "known_links",
            "known_stubs",
            "marks",
            "may_repeat",
            "members",
            "name",
            "node_type",
            "notes",
            "ordered",
            "path",
        ),
        *("plain_integer", "plain_object", "plain_text", "predicate", "promoted", "resolved"),
        *("resolver", "run_wide", "seq", "setting", "skolem", "step", "stub_key", "stubs"),
        *("term_class", "unexpected", "view", "views_above", "_entry", "_item"),
    )

    def __init__(
        self, setting: Setting, view: View, marks: Marks, path: Steps, iri: str, seq: str
    ) -> None:
        setting.rules_made += 1
        self.setting, self.view, self.marks, self.path = setting, view, marks, path
        self.iri, self.seq = iri, seq
        self.predicate = f"<{iri}> "
        self.members = OnDemand(self._member)
        self.resolved = OnDemand(lambda target: self.note(outcomes.RESOLVED, target))
        self.notes = OnDemand(self.note)
        self._item: Rule | None = None
        self._entry: Rule | None = None
        self.views_above: tuple[View, ...] = ()
        self.may_repeat = False
        """Whether two members may give one triple."""

        # What is true of a field as a whole. `_member` fills these in.
        self.name = self.step = ""
        self.dropped = self.run_wide = False
        self.unexpected: Note | None = None
        self.also: list[str] = []
        self.inverse: str | None = None
        self.skolem: SkolemRule | None = None
        self.is_plain = True

        # What is true of each value.
        self.is_map = bool(path) and view.is_map
        self.ordered: bool | None = view.annotation(keywords.ORDERED, "array")
        self.formats = view.formats
        self.promoted = bool(self._arrived(Effect.PROMOTE))
        ranged: TermClass | None = self._arrived(Effect.RANGE)
        self.node_type = ranged.iri if ranged else None
        self.term_class: TermClass | None = self._arrived(Effect.TERM)
        self.entity: EntityRule | None = self._arrived(Effect.ENTITY)
        self.href = next((h for h in setting.hrefs if iri in h.link_predicates), None)
        references = tuple(marking.arrived(marks, Effect.LINK))
        links = references and path not in setting.identity
        self.resolver = setting.resolver(references, "") if links else None
        if not (self.promoted or self.resolver):
            self.term_class = self.term_class or ranged
        self.known_links: dict[Any, Link] = self.resolver.known if self.resolver else {}
        self.stubs = self._stubs() if path and not self.is_map else []
        self.stub_key = self.stubs[0].key if self.stubs else ""
        self.known_stubs: dict[Any, Link] | None = (
            self.stubs[0].resolver.known if self.stubs else None
        )

        self.plain_integer = not (self.term_class or self.resolver)
        self.plain_text = self.plain_integer and not (self.formats or self.promoted)
        self.plain_object = not (self.is_map or self.entity or self.href or self.node_type)

    def _arrived(self, effect: Effect) -> Any:
        return next(iter(marking.arrived(self.marks, effect)), None)

    def note(self, code: str, detail: str = "") -> Note:
        return Note(code, self.setting.owner, pointers.spell(self.path), self.iri, detail)

    def _stubs(self) -> list[Stub]:
        """For each key at which a collapsing rule ends, all of the rules that end there."""
        links = [mark for mark in self.marks if mark.effect is Effect.LINK and mark.steps]
        stubs = []
        for key in dict.fromkeys(m.steps[-1] for m in links if m.operand.collapse is not None):
            references = marking.arrived(marking.into_member(tuple(links), key, key), Effect.LINK)
            if key not in self.view.dropped and any(r.collapse is not None for r in references):
                stubs.append(Stub(key, self.setting.resolver(tuple(references), key)))
        return stubs

    def _member(self, key: str) -> "Rule":
        if self._is_deep_in_a_tree():
            deep, way = self.setting.deep_rules, (self.path[0], id(self.view), self.marks, key)
            if way not in deep:
                deep[way] = self._new_member(key, (self.path[0], ANY_DEPTH, key))
            rule = deep[way]
        else:
            rule = self._new_member(key, (*self.path, key))
        self.may_repeat |= bool(rule.also) or rule.iri != self.setting.vocabulary.predicate(key)
        return rule

    def _is_deep_in_a_tree(self) -> bool:
        """A tree has far more paths than fields, so from here on its paths are not told apart."""
        if any(mark.steps and mark.steps[0] != ANY_DEPTH for mark in self.marks):
            return False
        if self.path[1:2] == (ANY_DEPTH,):
            return True
        keys = len(self.path) - self.path.count(ANY)
        # Where no schema speaks, all places look alike, and only depth shows a tree.
        least = _DEEP if self.view.shape else _DEEP_WITHOUT_SCHEMA
        return keys >= least and any(self.view.shape == v.shape for v in self.views_above)

    def _new_member(self, key: str, path: Steps) -> "Rule":
        setting, view = self.setting, self.view.member(key)
        name = (setting.refined and view.annotation(keywords.NAME)) or key
        marks = marking.into_member(self.marks, key, name) + setting.marks_of(view)
        own = setting.vocabulary.predicate(name)
        iri = next(iter(marking.arrived(marks, Effect.PREDICATE)), own)
        rule = Rule(setting, view, marks, path, iri, f"<{own}:seq> ")
        rule.views_above = (*self.views_above, self.view)
        rule.name, rule.step = name, "/" + escape_name(key)
        rule.dropped = key in self.view.dropped
        rule.run_wide = iri in setting.inverses
        rule.also = marking.arrived(marks, Effect.ALSO)
        rule.skolem = rule._arrived(Effect.SKOLEM)
        rule.inverse = rule._arrived(Effect.INVERSE)
        if setting.run_has_schemas and key not in self.view.keys:
            is_news = setting.class_has_schema and self.view.keys and not view.is_described
            rule.unexpected = rule.note(UNDECLARED) if is_news else Note(UNDESCRIBED, predicate=iri)
        elif has_dot_segment(iri):
            rule.unexpected = rule.note(WITH_DOTS)
        reads_a_neighbour = any(
            m.effect is Effect.LINK and m.operand.class_from and _ends_here(m.steps) for m in marks
        )
        if (
            rule.dropped
            or reads_a_neighbour
            or rule.unexpected
            or rule.also
            or rule.inverse
            or rule.skolem
            or rule.run_wide
        ):
            rule.is_plain = rule.plain_text = rule.plain_integer = False
            rule.known_links = {}
        return rule

    @property
    def item(self) -> "Rule":
        if self._item is None:
            self._item = self._inner(
                self.view.item, marking.into_item(self.marks), self.iri, self.seq
            )
        return self._item

    @property
    def entry(self) -> "Rule":
        if self._entry is None:
            marks = marking.into_entry(self.marks)
            self._entry = self._inner(self.view.entry, marks, f"{RDF}value", f"<{SQUASHAGE}seq> ")
        return self._entry

    def _inner(self, view: View, marks: Marks, iri: str, seq: str) -> "Rule":
        marks = tuple(dict.fromkeys(marks + self.setting.marks_of(view)))
        rule = Rule(self.setting, view, marks, (*self.path, ANY), iri, seq)
        rule.views_above = (*self.views_above, self.view)
        return rule

    @property
    def state(self) -> tuple[int, Marks, str]:
        """Rules with one state behave alike, so a recursive schema has finitely many."""
        return id(self.view), self.marks, self.iri


def _ends_here(steps: Steps) -> bool:
    """Whether a pattern ends at a field or at its items."""
    return all(step in (ANY, pointers.ANY_DEPTH) for step in steps)
