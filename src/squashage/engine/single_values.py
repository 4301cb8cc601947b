"""The walk, with what links and refinements make of a single value."""

from decimal import Decimal
from typing import Any

from squashage.engine import scalars
from squashage.engine.codes import NOT_A_DATE, NOT_AN_IRI, NOT_KEYED, POINTER_FOUND, POINTER_MISSED
from squashage.engine.notebook import Notebook
from squashage.engine.walk import Walk
from squashage.linking import outcomes
from squashage.linking.resolver import Link, Resolver
from squashage.model import pointers
from squashage.model.pointers import ABSENT
from squashage.model.record import Record, own_url
from squashage.model.sizes import Size
from squashage.model.tally import Note
from squashage.model.values import are_plain_digits, excerpt, key_text, text_of
from squashage.operations.language import BY_KEY
from squashage.plan.rule import UNDESCRIBED, Rule, TextLink
from squashage.rdf import temporal
from squashage.rdf.iris import absolute, escape_name
from squashage.rdf.node import Node
from squashage.rdf.triples import LABEL, TYPE, Term, literal, node_of, tagged


class SingleValues(Walk):
    """Makes each string, number and boolean a term, and counts what cannot be done to it."""

    def __init__(self, notebook: Notebook) -> None:
        super().__init__(notebook)
        self._record = Record("", 0, None, "", None)
        self._subject = b""
        self._shared: list[Node] = []

    def warn(self, note: Note, value: Any, count: Size) -> None:
        self.notebook.notes += [note] * count
        if note.code not in self.notebook.examples:
            example = f"{self._record.place}, {note.path}: {excerpt(value)}"
            self.notebook.examples[note.code] = example

    def _note_pointer(self, place: str, is_found: bool) -> None:
        self.notebook.notes.append(Note(POINTER_FOUND if is_found else POINTER_MISSED, path=place))

    def _resolve(self, resolver: Resolver, value: Any, holder: dict[str, Any]) -> Link:
        for place, steps in resolver.type_fields:
            self._note_pointer(place, pointers.resolve(holder, steps) is not ABSENT)
        return resolver.resolve(value, holder, self._record, self._subject)

    def _count(self, link: Link, value: Any, rule: Rule) -> None:
        if link.replaces_text:
            self.warn(rule.notes[outcomes.REPLACES_TEXT], value, 1)
        if link.target_class:
            self.notebook.notes.append(rule.resolved(link.target_class))
            return
        self.warn(rule.notes[link.code], value, 1)

    def scalar(self, value: Any, rule: Rule) -> Term:
        if rule.resolver is not None:
            link: Link = self._resolve(rule.resolver, value, self.holder)
            self._count(link, value, rule)
            if link.term:
                return link.term
        if rule.term_class is not None:
            term = scalars.vocabulary_term(rule.term_class, value).encode()
            self._shared.append(
                node_of(term, [(TYPE, rule.term_class.iri.encode()), (LABEL, text_of(value))])
            )
            return term
        if rule.reads_digits and type(value) is str and are_plain_digits(value):
            return int(value)
        if rule.conversion is not None:
            converted = rule.conversion.term(value, self.holder, self.key)
            if converted is not None:
                return converted
            self.warn(rule.notes[rule.conversion.warning], value, 1)
        if type(value) is str:
            return self._string(value, rule)
        if type(value) is Decimal and not rule.takes_fractions and value == value.to_integral():
            # JSON Schema counts 1.0 as an integer, and the graph keeps its point.
            self.notebook.notes.append(rule.notes[UNDESCRIBED])
        return literal(value)

    def _string(self, value: str, rule: Rule) -> Term:
        if rule.promoted:
            iri = absolute(value, own_url(self._record.data))
            if iri:
                return iri.encode()
            self.warn(rule.notes[NOT_AN_IRI], value, 1)
        elif rule.formats:
            found = temporal.format_of(value)
            if found not in rule.formats:
                self.warn(rule.notes[UNDESCRIBED if found else NOT_A_DATE], value, 1)
            if found:
                return f'"{value}"', scalars.DATATYPES[found]
        return value

    def tagged_by_key(self, value: Any, entry: Rule) -> list[Term | None] | None:
        """An entry's texts, if its key is their language. It then needs no node."""
        if entry.language != BY_KEY or entry.resolver is not None:
            return None
        tag = BY_KEY.tag_for(self.holder, self.key)
        texts = value if type(value) is list else [value]
        if tag is None or not all([text is None or type(text) is str for text in texts]):
            if type(value) is dict:
                self.warn(entry.notes[BY_KEY.warning], value, 1)
            return None
        return [None if text is None else tagged(text, tag) for text in texts]

    def item_names(self, items: list[Any], rule: Rule) -> list[bytes]:
        """Each item's step in its node's IRI, such as `/name=Bite`. Empty to go by position."""
        steps = rule.item_key or ()
        names: list[bytes] = []
        taken: set[str] = set()
        for item in items:
            key = key_text(pointers.resolve(item, steps)) if type(item) is dict else None
            if key is not None and key not in taken:
                taken.add(key)
                names.append(f"/{escape_name(steps[-1])}={escape_name(key)}".encode())
                continue
            if item:
                self.warn(rule.notes[NOT_KEYED], item, 1)
            names.append(b"")
        return names

    def link_key(self, key: str, key_link: TextLink, node: Node) -> None:
        link: Link = self._resolve(key_link.resolver, key, self.holder)
        self._count(link, key, key_link.edges)
        if link.term:
            node.add(key_link.edges.predicate, link.term)

    def _link_inside(self, value: Any, text_link: TextLink, node: Node) -> None:
        for text in pointers.find_all(value, (pointers.ANY_DEPTH,)):
            if type(text) is not str:
                continue
            mentions = text_link.resolver.mentions(text)
            if not mentions:
                self.notebook.notes.append(text_link.edges.notes[outcomes.UNMATCHED])
            for mention in mentions:
                link: Link = self._resolve(text_link.resolver, mention, self.holder)
                self._count(link, mention[0], text_link.edges)
                if link.term:
                    node.add(text_link.edges.predicate, link.term)
