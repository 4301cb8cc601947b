"""Pointing out the classes, fields and values that a query names and its graph lacks."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from itertools import chain, islice
from typing import Any

from pyoxigraph import Literal, NamedNode, Store

from squashage.querying.expression import Expression, Kind
from squashage.querying.numbers import is_text, number_of
from squashage.querying.ordering import is_ill_formed
from squashage.querying.outline import Mention, Outline
from squashage.querying.remarks import Remark, described, excerpt
from squashage.rdf.namespaces import RDF, XSD, Names, local_name
from squashage.text.names import few

_TYPE = NamedNode(f"{RDF}type")
_MOST_VALUES_COMPARED = 20_000
_CLASSES = "SELECT DISTINCT ?term { ?s a ?term }"
_FIELDS = "SELECT DISTINCT ?term { ?s ?term ?o }"
_GIVE_NUMBERS = (
    "YEAR MONTH DAY HOURS MINUTES SECONDS STRLEN ABS ROUND CEIL FLOOR COUNT SUM AVG".split()
)


class MissingTerms:
    """Looks up each constant of a query. A method that tells of one gives "" if all is well."""

    def __init__(self, outline: Outline, store: Store) -> None:
        self._outline, self._store = outline, store
        self._names = Names(outline.prefixes)
        self._values = cache(self._values_of)
        self._select = cache(self._first_column)

    def remarks(self, *, of_values: bool) -> Iterator[Remark]:
        """Whether a value is there may be the very question."""
        messages = chain(
            (
                self._about_a_pattern(one, of_values)
                for one in dict.fromkeys(self._outline.mentions)
            ),
            *map(self._about_an_expression, self._outline.expressions),
        )
        return (Remark("QUERY_TERM_MISSING", message) for message in messages if message)

    def _first_column(self, text: str) -> list[Any]:
        outline = self._outline
        rows: Any = self._store.query(outline.prologue + text, prefixes=outline.given_prefixes)
        return [row[0] for row in rows]

    def _term(self, text: str) -> Any:
        if text == "a":
            return _TYPE
        return self._select(f"SELECT ?term {{ VALUES ?term {{ {text} }} }}")[0] if text else None

    def _has(self, *pattern: Any) -> bool:
        return next(self._store.quads_for_pattern(*pattern), None) is not None

    def _values_of(self, field: NamedNode) -> list[Any]:
        quads = islice(self._store.quads_for_pattern(None, field, None), _MOST_VALUES_COMPARED)
        return list(dict.fromkeys(quad.object for quad in quads))

    def _about_a_pattern(self, mention: Mention, of_values: bool) -> str:
        term, field = self._term(mention.text), self._term(mention.field)
        if isinstance(term, Literal):
            return self._about_a_value(mention, term, field) if of_values and field else ""
        if mention.is_data:
            # It may be a name of the user's own, unless it is very like one of the graph's.
            said = (
                self._about_a_name(mention.text, term, 0.8)
                if term.value.startswith(self._vocabulary)
                else ""
            )
            return said if said.endswith("?") else ""
        if field == _TYPE:
            return (
                "" if self._has(None, _TYPE, term) else self._lacks("class", mention.text, _CLASSES)
            )
        if not mention.is_predicate:
            return self._about_a_name(mention.text, term, 0.5)
        if not self._has(None, term, None):
            return self._lacks("field", mention.text, _FIELDS)
        owner = self._class_of(mention.subject)
        if not owner or self._select(f"SELECT ?s {{ ?s a {owner}; {mention.text} ?o }} LIMIT 1"):
            return ""
        own = self._select(
            f"SELECT DISTINCT ?term {{ {{ SELECT ?s {{ ?s a {owner} }} LIMIT 100 }} ?s ?term ?o }}"
        )
        fields = sorted(self._spelt(one.value) for one in own if one != _TYPE)
        return f"no {owner} has the field {mention.text}. It has {few(fields, 12)}." if own else ""

    @property
    def _vocabulary(self) -> str:
        return self._outline.given_prefixes.get("vocab", " ")

    def _class_of(self, variable: str) -> str:
        classes = self._outline.classes.get(variable, set()) if variable else set()
        return min(classes) if len(classes) == 1 and not self._outline.has_alternatives else ""

    def _about_a_value(self, mention: Mention, term: Literal, field: NamedNode) -> str:
        if not self._has(None, field, None):
            return ""
        if self._has(None, field, term):
            # An id may be a value in one class, and a link in another.
            owner = self._class_of(mention.subject)
            held = owner and self._select(f"SELECT ?o {{ ?s a {owner}; {field} ?o }} LIMIT 1000")
            return _of_another_kind(f"{owner} {mention.field}", held, term) if held else ""
        values = self._values(field)
        near = _twin(values, term) or _nearest_value(values, term)
        said = f"the field {mention.field} does not have {described(term)}."
        if near is not None:
            return f"{said} It has {_with_its_type(near)}."
        return _of_another_kind(f"the field {mention.field}", values, term) or said

    def _about_a_name(self, text: str, term: NamedNode, likeness: float) -> str:
        places = ((None, term, None), (None, None, term), (term, None, None))
        if any(self._has(*place) for place in places) or self._store.contains_named_graph(term):
            return ""
        return self._lacks("term", text, _FIELDS, _CLASSES, likeness=likeness)

    def _about_an_expression(self, whole: Expression) -> Iterator[str]:
        for test in whole.walk():
            if (
                test.kind is Kind.CONSTANT
                and "^^" in test.text
                and is_ill_formed(term := self._term(test.text))
            ):
                yield f"{excerpt(test.text)} is not a valid xsd:{local_name(term.datatype.value)}."
            if test.name in ("=", "!=", "IN", "NOT IN", "SAMETERM"):
                parts = [part.bare for part in test.parts]
                constants = [part.text for part in parts if part.kind is Kind.CONSTANT]
                for part in parts[: 1 if test.kind is Kind.LIST else 2]:
                    yield from (self._about_a_comparison(part, one) for one in constants)

    def _about_a_comparison(self, compared: Expression, constant: str) -> str:
        term = self._term(constant)
        if compared.name in _GIVE_NUMBERS and is_text(term):
            said = f"{excerpt(compared.text)} is a number, and never equals {described(term)}."
            return f"{said} Leave out its quotes."
        if compared.kind is not Kind.VARIABLE:
            return ""
        if isinstance(term, NamedNode):
            is_a_datatype = term.value.startswith((XSD, RDF))
            return "" if is_a_datatype else self._about_a_name(constant, term, 0.5)
        written = self._outline.fields.get(compared.name, "")
        field = self._term(written)
        if field is None or self._has(None, field, term):
            return ""
        twin = _twin(self._values(field), term)
        if twin is None or (number_of(twin) and number_of(term)):
            return _of_another_kind(f"the field {written}", self._values(field), term)
        said = f"the field {written} has {described(twin)}, which does not equal {described(term)}."
        is_alike = twin.value == term.value
        return (
            f'{said} Compare STR({compared.text}) with "{excerpt(term.value)}".'
            if is_alike
            else said
        )

    def _spelt(self, iri: str) -> str:
        return self._names.shorten(iri) or f"<{iri}>"

    def _lacks(self, kind: str, text: str, *queries: str, likeness: float = 0.5) -> str:
        known = [one for query in queries for one in self._select(query)]
        iris = sorted(one.value for one in known if isinstance(one, NamedNode))
        by_name = {local_name(iri).casefold(): iri for iri in iris}
        near = get_close_matches(
            local_name(self._term(text).value).casefold(), by_name, 1, likeness
        )
        if not near:
            return f"the graph has no {kind} {text}. 'squashage describe' lists those that it has."
        return f"the graph has no {kind} {text}. Did you mean {self._spelt(by_name[near[0]])}?"


def _twin(values: list[Any], term: Literal) -> Literal | None:
    """A value that differs only in its datatype, its language or its letter case."""
    text = term.value.casefold()
    twins = (one for one in values if isinstance(one, Literal) and one.value.casefold() == text)
    return next(twins, None)


def _nearest_value(values: list[Any], term: Literal) -> Literal | None:
    texts = {one.value[:100].casefold(): one for one in values if is_text(one) and is_text(term)}
    near = get_close_matches(term.value[:100].casefold(), texts, 1, 0.8)
    return texts[near[0]] if near else None


def _with_its_type(term: Literal) -> str:
    return (
        f"the {local_name(term.datatype.value)} {term.value}"
        if number_of(term)
        else described(term)
    )


def _kind_of(term: Any) -> str:
    if not isinstance(term, Literal):
        return "link"
    if is_text(term):
        return "text"
    return "number" if number_of(term) else local_name(term.datatype.value)


def _of_another_kind(place: str, values: list[Any], term: Literal) -> str:
    if not values or _kind_of(term) in map(_kind_of, values):
        return ""
    kind = _kind_of(values[0])
    fix = (
        "Follow the link to a field of its target." if kind == "link" else "Compare like with like."
    )
    held = f"{place} holds {kind}s, such as {described(values[0])}"
    return f"{held}, and none equals {described(term)}. {fix}"
