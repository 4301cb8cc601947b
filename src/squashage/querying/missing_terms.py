"""Pointing out the classes, fields and values that a query names and its graph lacks."""

from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice
from typing import Any

from pyoxigraph import Literal, NamedNode, Store

from squashage.querying.expression import Expression, Kind
from squashage.querying.numbers import is_text
from squashage.querying.outline import Mention, Outline
from squashage.querying.remarks import Remark, described, excerpt
from squashage.rdf.namespaces import RDF, XSD, Names, local_name

_TYPE = NamedNode(f"{RDF}type")
_MOST_VALUES_COMPARED = 20_000
_CLASSES = "SELECT DISTINCT ?term { ?s a ?term }"
_FIELDS = "SELECT DISTINCT ?term { ?s ?term ?o }"


class MissingTerms:
    """Looks up each constant of a query."""

    def __init__(self, outline: Outline, store: Store) -> None:
        self._outline, self._store = outline, store
        self._names = Names(outline.prefixes)

    def remarks(self, *, of_values: bool) -> Iterator[Remark]:
        """Whether a value is there may be the very question."""
        for mention in dict.fromkeys(self._outline.mentions):
            if of_values or not isinstance(self._term(mention.text), Literal):
                yield from _remark(self._about_a_pattern(mention))
        for expression in self._outline.expressions:
            for variable, constant in _compared(expression):
                yield from _remark(self._about_a_comparison(variable, constant))

    def _select(self, text: str) -> list[Any]:
        outline = self._outline
        rows: Any = self._store.query(outline.prologue + text, prefixes=outline.prefixes)
        return [row[0] for row in rows]

    def _term(self, text: str) -> Any:
        return self._select(f"SELECT ?term {{ VALUES ?term {{ {text} }} }}")[0]

    def _has(self, *pattern: Any) -> bool:
        return next(self._store.quads_for_pattern(*pattern), None) is not None

    def _about_a_pattern(self, mention: Mention) -> str:
        term, before = self._term(mention.text), mention.before
        field = self._term(before.text) if before.kind in ("name", "iri") else None
        if isinstance(term, Literal):
            is_missing = (field is None or self._has(None, field, None)) and not self._has(
                None, field, term
            )
            if not is_missing:
                return ""
            place = f"the field {before.text}" if field else "the graph"
            near = field and (self._twin(field, term) or self._nearest_value(field, term))
            return f"{place} does not have {described(term)}." + (
                f" It has {described(near)}." if near else ""
            )
        if before.text == "a" or field == _TYPE:
            is_there = self._has(None, _TYPE, term)
            return "" if is_there else self._lacks("class", mention.text, term, _CLASSES)
        if mention.is_predicate:
            is_there = self._has(None, term, None)
            return "" if is_there else self._lacks("field", mention.text, term, _FIELDS)
        return self._about_a_name(mention.text, term)

    def _about_a_name(self, text: str, term: NamedNode) -> str:
        places = ((None, term, None), (None, None, term), (term, None, None))
        if any(self._has(*place) for place in places) or self._store.contains_named_graph(term):
            return ""
        return self._lacks("term", text, term, _FIELDS, _CLASSES)

    def _about_a_comparison(self, variable: Expression, constant: Expression) -> str:
        term, written = self._term(constant.text), self._outline.fields.get(variable.name)
        if isinstance(term, NamedNode):
            is_a_datatype = term.value.startswith((XSD, RDF))
            return "" if is_a_datatype else self._about_a_name(constant.text, term)
        field = self._term(written) if written else None
        if field is None or self._has(None, field, term) or not (twin := self._twin(field, term)):
            return ""
        return (
            f"the field {written} has {described(twin)}, which does not equal {described(term)}. "
            f'Compare STR({variable.text}) with "{excerpt(term.value)}".'
        )

    def _values(self, field: NamedNode) -> Iterator[Literal]:
        quads = islice(self._store.quads_for_pattern(None, field, None), _MOST_VALUES_COMPARED)
        return (quad.object for quad in quads if isinstance(quad.object, Literal))

    def _twin(self, field: NamedNode, term: Any) -> Literal | None:
        """A value that is written alike, and is another because one of the two is a text."""
        if self._has(None, field, plain := Literal(term.value)):
            return plain
        twins = (value for value in self._values(field) if value.value == term.value)
        return next(twins, None) if is_text(term) else None

    def _nearest_value(self, field: NamedNode, term: Literal) -> Literal | None:
        values = {value.value[:100].casefold(): value for value in self._values(field)}
        near = get_close_matches(term.value[:100].casefold(), values, 1, 0.8)
        return values[near[0]] if near and is_text(term) else None

    def _lacks(self, kind: str, text: str, term: NamedNode, *queries: str) -> str:
        known = [one for query in queries for one in self._select(query)]
        iris = sorted(one.value for one in known if isinstance(one, NamedNode))
        by_name = {local_name(iri).casefold(): iri for iri in iris}
        near = get_close_matches(local_name(term.value).casefold(), by_name, 1, 0.5)
        if not near:
            return f"the graph has no {kind} {text}. 'squashage describe' lists those that it has."
        nearest = self._names.shorten(by_name[near[0]]) or f"<{by_name[near[0]]}>"
        return f"the graph has no {kind} {text}. Did you mean {nearest}?"


def _remark(message: str) -> list[Remark]:
    return [Remark("QUERY_TERM_MISSING", message)] if message else []


def _compared(expression: Expression) -> Iterator[tuple[Expression, Expression]]:
    """Each variable that is tested for being some constant."""
    for test in expression.walk():
        if test.name in ("=", "!=", "IN", "NOT IN", "SAMETERM"):
            parts = [part.bare for part in test.parts]
            for variable in (part for part in parts if part.kind is Kind.VARIABLE):
                yield from ((variable, part) for part in parts if part.kind is Kind.CONSTANT)
