"""Growing a class's tree of rules.

A rule is made from the schema's view of its place, and the marks that have come down to it. All
of the deciding happens here, so that the walk only follows flags.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import msgspec

from squashage.linking.href import HrefReconciler
from squashage.linking.reference import Reference
from squashage.linking.resolver import Resolver
from squashage.model.pointers import ANY, ANY_DEPTH, Steps, keys_in
from squashage.model.tally import Note
from squashage.model.values import TYPE_NAMES
from squashage.operations import OPERATIONS
from squashage.operations.effects import Effect
from squashage.operations.language import Tagged
from squashage.operations.operation import Operation
from squashage.plan import marks as marking
from squashage.plan.marks import Marks
from squashage.plan.rule import UNDECLARED, UNDESCRIBED, Rule, Stub, TextLink
from squashage.rdf.iris import escape_name
from squashage.rdf.namespaces import RDF, SQUASHAGE
from squashage.rdf.triples import COMMENT, LABEL, TYPE
from squashage.schemas import keywords
from squashage.schemas.expectations import surely_fitting
from squashage.schemas.view import View
from squashage.schemas.vocabulary import TermClass, Vocabulary

_DEEP, _DEEP_WITHOUT_SCHEMA = 4, 5
_LINKS = (Effect.LINK, Effect.TEXT_LINK, Effect.KEY_LINK)
_READ_AT_FIELDS = [one for one in OPERATIONS if type(one).field_marks is not Operation.field_marks]


class RuleMaker(msgspec.Struct):
    """Makes the rules of one class."""

    owner: str
    vocabulary: Vocabulary
    resolver: Callable[[tuple[Reference, ...], str], Resolver]
    hrefs: Sequence[HrefReconciler]
    identity: Sequence[Steps]
    never_links: Collection[Steps]
    inverses: frozenset[str]
    run_has_schemas: bool
    class_has_schema: bool
    refined: bool
    on_new_rule: Callable[[], None]
    _deep_rules: dict[tuple[str, int, Marks, str], Rule] = {}
    """One for each field of a recursive shape, in place of one for each path to it."""

    def root(self, view: View, marks: Marks) -> Rule:
        return self._rule(view, marks, (), "", b"")

    def member(self, holder: Rule, key: str) -> Rule:
        if _is_deep_in_a_tree(holder):
            way = (holder.path[0], id(holder.view), holder.marks, key)
            if way not in self._deep_rules:
                self._deep_rules[way] = self._field(holder, key, (holder.path[0], ANY_DEPTH, key))
            rule = self._deep_rules[way]
        else:
            rule = self._field(holder, key, (*holder.path, key))
        is_second_label = rule.also and any(other.also for other in holder.members.values())
        is_ours_too = rule.predicate in (TYPE, LABEL, COMMENT)
        if (
            is_second_label
            or is_ours_too
            or rule.text_links
            or rule.iri != self.vocabulary.predicate(key)
        ):
            holder.may_repeat = True
        return rule

    def item(self, array: Rule) -> Rule:
        marks = marking.into_item(array.marks)
        return self._inner(array, array.view.item, marks, array.iri, array.seq)

    def entry(self, holder: Rule) -> Rule:
        marks, seq = marking.into_entry(holder.marks), f"{SQUASHAGE}seq".encode()
        return self._inner(holder, holder.view.entry, marks, f"{RDF}value", seq)

    def fitting(self, rule: Rule, kind: type) -> bool | frozenset[Any]:
        """The values of that type that surely fit. None do that the walk would not go through."""
        if kind not in TYPE_NAMES or (kind in (dict, list) and not _is_walked_through(rule, kind)):
            return False
        return surely_fitting(rule.view, TYPE_NAMES[kind])

    def _marks_of(self, view: View) -> Marks:
        operations = _READ_AT_FIELDS if self.refined else ()
        return tuple([m for one in operations for m in one.field_marks(view, self.vocabulary)])

    def _inner(self, outer: Rule, view: View, marks: Marks, iri: str, seq: bytes) -> Rule:
        marks = tuple(dict.fromkeys(marks + self._marks_of(view)))
        rule = self._rule(view, marks, (*outer.path, ANY), iri, seq)
        rule.views_above = (*outer.views_above, outer.view)
        return rule

    def _rule(self, view: View, marks: Marks, path: Steps, iri: str, seq: bytes) -> Rule:
        """With what is true of each value."""
        self.on_new_rule()
        rule = Rule(self, view, marks, path, iri, seq)
        for_keys = tuple(marking.arrived(marks, Effect.KEY_LINK))
        rule.is_map = bool(path) and (view.is_map or bool(for_keys))
        rule.key_link = self._text_link(for_keys, view, path) if for_keys else None
        rule.no_values = marking.arrived(marks, Effect.NO_VALUE)
        rule.ordered = view.annotation(keywords.ORDERED, "array")
        rule.required_members = len(view.ever_required)
        rule.formats = view.formats
        rule.takes_fractions = "number" in view.types
        rule.promoted = bool(_first(marks, Effect.PROMOTE))
        ranged: TermClass | None = _first(marks, Effect.RANGE)
        rule.node_type = ranged.iri if ranged else None
        rule.term_class = _first(marks, Effect.TERM)
        rule.entity = _first(marks, Effect.ENTITY)
        conversions = marking.arrived(marks, Effect.CONVERSION)
        rule.conversion = next(iter(conversions), None)
        rule.reads_digits = rule.conversion is not None and rule.conversion.reads_digits
        rule.language = next((one for one in conversions if isinstance(one, Tagged)), None)
        rule.item_key = _first(marks, Effect.ITEM_KEY)
        rule.href = next((href for href in self.hrefs if iri in href.link_predicates), None)
        references = tuple(marking.arrived(marks, Effect.LINK))
        if references and path not in self.identity:
            rule.resolver = self.resolver(references, "")
        if not (rule.promoted or rule.resolver):
            rule.term_class = rule.term_class or ranged
        if path and not rule.is_map:
            stubs = self._stubs(view, marks)
            rule.stubs = [one for one in stubs if (*keys_in(path), one.key) not in self.never_links]
        rule.plain_integer = not (rule.term_class or rule.resolver or conversions)
        rule.plain_text = rule.plain_integer and not (
            rule.formats or rule.promoted or rule.no_values
        )
        rule.plain_object = not (
            rule.is_map or rule.entity or rule.href or rule.node_type or conversions
        )
        return rule

    def _stubs(self, view: View, marks: Marks) -> list[Stub]:
        """For each key at which a collapsing rule ends, all of the rules that end there."""
        links = [mark for mark in marks if mark.effect is Effect.LINK and mark.steps]
        stubs = []
        for key in dict.fromkeys(m.steps[-1] for m in links if m.operand.collapse is not None):
            references = marking.arrived(marking.into_member(tuple(links), key, key), Effect.LINK)
            if key not in view.dropped and any(r.collapse is not None for r in references):
                stubs.append(Stub(key, self.resolver(tuple(references), key)))
        return stubs

    def _field(self, holder: Rule, key: str, path: Steps) -> Rule:
        """With what is true of a field as a whole."""
        view = holder.view.member(key)
        name = (self.refined and view.annotation(keywords.NAME)) or key
        marks = marking.into_member(holder.marks, key, name) + self._marks_of(view)
        if keys_in(path) in self.never_links:
            marks = tuple(mark for mark in marks if mark.effect not in _LINKS)
        own = self.vocabulary.predicate(name)
        iri = _first(marks, Effect.PREDICATE) or own
        rule = self._rule(view, marks, path, iri, f"{own}:seq".encode())
        rule.views_above = (*holder.views_above, holder.view)
        rule.name, rule.step = name, f"/{escape_name(key)}".encode()
        rule.dropped = key in holder.view.dropped
        rule.is_required = key in holder.view.ever_required
        rule.run_wide = iri in self.inverses
        rule.also = marking.arrived(marks, Effect.ALSO)
        rule.skolem = _first(marks, Effect.SKOLEM)
        rule.inverse = _first(marks, Effect.INVERSE)
        rule.tree = _first(marks, Effect.TREE)
        rule.text_links = [
            self._text_link((r,), view, path) for r in marking.arrived(marks, Effect.TEXT_LINK)
        ]
        rule.unexpected = self._unexpected(holder, key, rule)
        is_refined = rule.dropped or rule.also or rule.inverse or rule.skolem or rule.run_wide
        is_special = rule.tree or rule.text_links or rule.unexpected or _reads_a_neighbour(marks)
        if is_refined or is_special or rule.no_values:
            rule.is_plain = rule.plain_text = rule.plain_integer = False
        return rule

    def _text_link(self, references: tuple[Reference, ...], view: View, path: Steps) -> TextLink:
        iri = self.vocabulary.named_predicate(references[0].predicate or "")
        return TextLink(Rule(self, view, (), path, iri, b""), self.resolver(references, ""))

    def _unexpected(self, holder: Rule, key: str, rule: Rule) -> Note | None:
        if self.run_has_schemas and key not in holder.view.keys:
            if self.class_has_schema and holder.view.keys and not rule.view.is_described:
                return rule.notes[UNDECLARED]
            return Note(UNDESCRIBED, predicate=rule.iri)
        return None


def _first(marks: Marks, effect: Effect) -> Any:
    here = marking.arrived(marks, effect)
    return here[0] if here else None


def _is_walked_through(rule: Rule, kind: type) -> bool:
    """Whether the walk meets each member or item of such a value, under that place's own rule."""
    if rule.dropped or rule.skolem or rule.tree:
        return False
    return kind is list or (rule.plain_object and not rule.stubs)


def _is_deep_in_a_tree(rule: Rule) -> bool:
    """A tree has far more paths than fields, so from here on its paths are not told apart."""
    if any(mark.steps and mark.steps[0] != ANY_DEPTH for mark in rule.marks):
        return False
    if rule.path[1:2] == (ANY_DEPTH,):
        return True
    keys = len(rule.path) - rule.path.count(ANY)
    # Where no schema speaks, all places look alike, and only depth shows a tree.
    least = _DEEP if rule.view.shape else _DEEP_WITHOUT_SCHEMA
    return keys >= least and any(rule.view.shape == view.shape for view in rule.views_above)


def _reads_a_neighbour(marks: Marks) -> bool:
    """Whether this field's values are linked or converted by what is in a field beside it."""
    reading = [mark for mark in marks if mark.effect in _LINKS and mark.operand.reads_holder]
    reading += [m for m in marks if m.effect is Effect.CONVERSION and m.operand.reads_holder]
    return any(all(step in (ANY, ANY_DEPTH) for step in mark.steps) for mark in reading)
