"""The walk from a record to its triples. This is the hot path.

It makes no object for a term or a triple: a node is its subject's text and a list of
`<predicate> object` texts. A value's place is carried as `at`, the text of its node's IRI up to
the closing bracket, so that a child's is one concatenation away.
"""

from abc import ABC, abstractmethod
from typing import Any

from squashage.engine import scalars
from squashage.model.tally import Note
from squashage.plan.rules import Rule
from squashage.rdf import terms
from squashage.rdf.iris import LONGEST_TAIL, escape_name, shorten
from squashage.rdf.namespaces import RDF, SQUASHAGE
from squashage.rdf.terms import FALSE, INTEGER_END, TRUE, Node, quote

ARRAY_REPEATS = "ARRAY_REPEATS"
KEY = f"<{SQUASHAGE}key> "
_ONLY_STRINGS, _ONLY_OBJECTS = {str}, {dict}


def _short(at: str) -> str:
    anchor, _, path = at.partition("#")
    return f"{anchor}#{shorten(path)}"


class Walk(ABC):
    """Plain JSON. Links and refinements come in through the abstract methods."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.notes: list[Note] = []
        self.repeats = 0
        self.holder: dict[str, Any] = {}
        """The object whose member `refined_field` is at work on."""

    def describe(self, at: str, fields: dict[str, Any], rule: Rule, node: Node) -> None:
        members = rule.members
        pairs = node[1]
        # The commonest cases are written out here, as a call would cost more than they do.
        for key, value in fields.items():
            field = members[key]
            kind = type(value)
            if kind is str:
                if field.plain_text:
                    pairs.append(field.predicate + quote(value))
                    continue
                link = field.known_links.get(value)
                if link is not None and link.target_class:
                    pairs.append(field.predicate + link.term)
                    self.notes.append(field.resolved[link.target_class])
                    continue
            elif kind is int:
                if field.plain_integer:
                    pairs.append(f'{field.predicate}"{value}{INTEGER_END}')
                    continue
            elif value is None:
                continue
            if not field.is_plain:
                # An array may hold objects with such fields, and then more references.
                outer, self.holder = self.holder, fields
                self.refined_field(at, value, field, node)
                self.holder = outer
            elif kind is dict:
                if field.known_stubs is not None:
                    try:
                        link = field.known_stubs.get(value.get(field.stub_key))
                    except TypeError:
                        link = None
                    if link is not None and link.stub == value:
                        pairs.append(field.predicate + link.term)
                        self.notes.append(field.resolved[link.target_class])
                        continue
                self.values(at + field.step, value, field, pairs)
            elif kind is list:
                if value:
                    self._array(at + field.step, value, field, pairs)
            elif kind is bool and field.plain_integer:
                pairs.append(field.predicate + (TRUE if value else FALSE))
            else:
                pairs.append(field.predicate + self.scalar(value, field))
        if rule.may_repeat:
            self.drop_repeats(pairs)

    def drop_repeats(self, pairs: list[str]) -> None:
        distinct = dict.fromkeys(pairs)
        if len(distinct) < len(pairs):
            self.repeats += len(pairs) - len(distinct)
            pairs[:] = distinct

    def values(self, at: str, value: Any, rule: Rule, pairs: list[str]) -> None:
        """The rule's predicate, once for each of the value's terms."""
        kind = type(value)
        if kind is list:
            if value:
                self._array(at, value, rule, pairs)
        elif kind is dict and rule.is_map:
            pairs += [rule.predicate + entry for entry in self._entries(at, value, rule)]
        elif (term := self._term(at, value, rule, pairs)) is not None:
            pairs.append(rule.predicate + term)

    def open(self, at: str, pairs: list[str]) -> tuple[str, Node]:
        if len(at) > LONGEST_TAIL or not at.isascii():
            at = _short(at)
        node = (at + ">", pairs)
        self.nodes.append(node)
        return at, node

    def _term(self, at: str, value: Any, rule: Rule, parent: list[str]) -> str | None:
        kind = type(value)
        if kind is not dict and kind is not list:
            return None if value is None else self.scalar(value, rule)
        if not value:
            return None
        if kind is list:
            return scalars.coordinates(value) or self._sequence(
                at, self._items(at, value, rule, parent)
            )
        if rule.is_map:
            entries = self._entries(at, value, rule)
            return self.open(at, [terms.VALUE + entry for entry in entries])[1][0]
        if rule.stubs or not rule.plain_object:
            return self.refined_object(at, value, rule, parent)
        at, node = self.open(at, [])
        self.describe(at, value, rule, node)
        return node[0]

    def _items(self, at: str, items: list[Any], rule: Rule, parent: list[str]) -> list[str | None]:
        item = rule.item
        return [self._term(f"{at}/{n}", value, item, parent) for n, value in enumerate(items)]

    def _objects(
        self, at: str, items: list[Any], rule: Rule, parent: list[str]
    ) -> list[str | None]:
        """`_items`, for an array of objects: where most of a dump's nodes and links are."""
        found: list[str | None] = []
        known, key, nodes = rule.known_stubs, rule.stub_key, self.nodes
        is_short = len(at) < LONGEST_TAIL - 20 and at.isascii()
        for number, fields in enumerate(items):
            if known is not None and (reference := fields.get(key)) is not None:
                link = known.get(reference) if type(reference) in (str, int) else None
                if link is not None and link.stub == fields:
                    found.append(link.term)
                    self.notes.append(rule.resolved[link.target_class])
                    continue
            elif fields and is_short and rule.plain_object and len(rule.stubs) < 2:
                place = f"{at}/{number}"
                node: Node = (place + ">", [])
                nodes.append(node)
                self.describe(place, fields, rule, node)
                found.append(node[0])
                continue
            found.append(self._term(f"{at}/{number}", fields, rule, parent))
        return found

    def _array(self, at: str, items: list[Any], rule: Rule, pairs: list[str]) -> None:
        kinds = set(map(type, items))
        predicate, ordered = rule.predicate, rule.ordered
        found: list[Any]
        if kinds == _ONLY_OBJECTS:
            found = self._objects(at, items, rule.item, pairs)
        elif kinds == _ONLY_STRINGS:
            item = rule.item
            found = (
                list(map(quote, items))
                if item.plain_text
                else [self.scalar(s, item) for s in items]
            )
        elif list in kinds and (literal := scalars.coordinates(items)):
            pairs.append(predicate + literal)
            return
        else:
            found = self._items(at, items, rule, pairs)
            ordered = ordered is not False
        distinct: dict[Any, None] = dict.fromkeys(found)
        distinct.pop(None, None)
        pairs += [predicate + term for term in distinct]
        if ordered and distinct:
            pairs.append(rule.seq + self._sequence(at, found))
        if len(distinct) < len(found) and (
            repeats := len(found) - found.count(None) - len(distinct)
        ):
            self.repeats += repeats
            if not ordered:
                self.warn(rule.note(ARRAY_REPEATS), items, repeats)

    def _sequence(self, at: str, found: list[str | None]) -> str:
        members = [f"<{RDF}_{n}> {term}" for n, term in enumerate(found, 1) if term is not None]
        return self.open(at, members)[1][0]

    def _entries(self, at: str, members: dict[str, Any], rule: Rule) -> list[str]:
        entry, found = rule.entry, []
        holds_fields = not (entry.is_map or entry.entity or entry.href)
        for key, value in members.items():
            place, node = self.open(f"{at}/{escape_name(key)}", [KEY + quote(key)])
            found.append(node[0])
            if (
                type(value) is not dict
                or not holds_fields
                or any(s.key in value for s in entry.stubs)
            ):
                self.values(place + "/~value", value, entry, node[1])
                continue
            if entry.node_type:
                node[1].append(f"{terms.TYPE}<{entry.node_type}>")
            self.describe(place, value, entry, node)
        return found

    @abstractmethod
    def warn(self, note: Note, value: Any, count: int = 1) -> None: ...

    @abstractmethod
    def scalar(self, value: Any, rule: Rule) -> str: ...

    @abstractmethod
    def refined_field(self, at: str, value: Any, rule: Rule, node: Node) -> None: ...

    @abstractmethod
    def refined_object(
        self, at: str, fields: dict[str, Any], rule: Rule, parent: list[str]
    ) -> str: ...
