"""A record's statements folded back into nested values, in the form that the page reads.

A value is a string, the number of the record that it links to, or an object with one of the
keys `literal` (with `type`), `iri`, `fields` and `list`.
"""

from collections.abc import Mapping
from typing import Any

from squashage.rdf.namespaces import RDF, SQUASHAGE, XSD, local_name
from squashage.viewer.names import Names
from squashage.viewer.nesting import has_path
from squashage.viewer.statements import LABEL, TYPE, Statements, Term, Text

Value = str | int | dict[str, Any]
Fields = list[tuple[str, list[Value]]]

_SEQUENCE = ":seq"
_MEMBER = RDF + "_"
_KEY = SQUASHAGE + "key"
_VALUE = RDF + "value"
_STUB_PROPERTY = SQUASHAGE + "property"


def kind_of(value: Value) -> str:
    if not isinstance(value, dict):
        return "text" if isinstance(value, str) else "link"
    return str(value.get("type") or {"iri": "IRI", "fields": "object", "list": "list"}[min(value)])


def _position(predicate: str) -> int | None:
    digits = predicate[len(_MEMBER) :] if predicate.startswith(_MEMBER) else ""
    return int(digits) if digits.isdecimal() and len(digits) < 19 else None


class FoldedRecord:
    def __init__(
        self,
        root: str,
        statements: Statements,
        owner: Mapping[str, str],
        numbers: Mapping[str, int],
        names: Names,
    ) -> None:
        self._root = root
        self._statements = statements
        self._owner = owner
        self._numbers = numbers
        self._names = names
        self._shown = {root}
        self._field = ""
        self.links: dict[int, str] = {}
        """The records that this one points at, each with the first field that does."""
        self.fields: Fields = []
        grouped = self._grouped(root)
        grouped.pop(TYPE, None)
        if len(grouped.get(LABEL, ())) == 1:
            del grouped[LABEL]
        for predicate, terms in self._without_repeats(grouped).items():
            self._field = names.of_term(predicate.removesuffix(_SEQUENCE))
            self.fields.append((self._field, self._values(predicate, terms)))

    def _grouped(self, node: str) -> dict[str, list[Term]]:
        grouped: dict[str, list[Term]] = {}
        for predicate, term in dict.fromkeys(self._statements.about(node)):
            grouped.setdefault(predicate, []).append(term)
        return grouped

    def _without_repeats(self, grouped: dict[str, list[Term]]) -> dict[str, list[Term]]:
        """An ordered array is in the graph twice, and only the ordered form is shown."""
        for predicate in [name for name in grouped if name.endswith(_SEQUENCE)]:
            lists = [term for term in grouped[predicate] if isinstance(term, str)]
            listed = {term for node in lists for _, term in self._statements.about(node)}
            plain = predicate.removesuffix(_SEQUENCE)
            if listed.issuperset(grouped.get(plain, ())):
                grouped.pop(plain, None)
            else:
                grouped[plain] = [term for term in grouped[plain] if term not in listed]
        return grouped

    def _values(self, predicate: str, terms: list[Term]) -> list[Value]:
        if predicate in (TYPE, _STUB_PROPERTY):
            return [self._names.of_term(t) if isinstance(t, str) else t.value for t in terms]
        values = list(map(self._value, terms))
        entries = [value for value in values if isinstance(value, dict) and "key" in value]
        if not entries:
            return values
        others = [value for value in values if not (isinstance(value, dict) and "key" in value)]
        return [{"fields": [(entry["key"], entry["values"]) for entry in entries]}, *others]

    def _value(self, term: Term) -> Value:
        if isinstance(term, Text):
            if term.datatype == XSD + "string":
                return term.value
            kind = f"@{term.language}" if term.language else local_name(term.datatype)
            return {"literal": term.value, "type": kind or term.datatype}
        owner = self._owner.get(term)
        if owner is None:
            # An object that holds only nulls has a node, and no statements.
            is_empty_part = has_path(term) and term.partition("#")[0] == self._root
            return {"fields": []} if is_empty_part else {"iri": term}
        if owner == self._root and term != owner:
            return {"iri": term} if term in self._shown else self._part(term)
        if owner != self._root:
            self.links.setdefault(self._numbers[owner], self._field)
        return self._numbers[owner]

    def _part(self, node: str) -> Value:
        self._shown.add(node)
        grouped = self._without_repeats(self._grouped(node))
        if all(_position(predicate) is not None for predicate in grouped):
            ordered = sorted(grouped, key=lambda predicate: _position(predicate) or 0)
            return {"list": self._values("", [term for name in ordered for term in grouped[name]])}
        keys = grouped.get(_KEY, [])
        key = keys[0] if len(keys) == 1 and isinstance(keys[0], Text) else None
        if key is not None:
            del grouped[_KEY]
            if list(grouped) == [_VALUE]:
                return {"key": key.value, "values": self._values(_VALUE, grouped[_VALUE])}
        fields: Fields = []
        for predicate, terms in grouped.items():
            name = self._names.of_term(predicate.removesuffix(_SEQUENCE))
            fields.append((name, self._values(predicate, terms)))
        if key is not None:
            return {"key": key.value, "values": [{"fields": fields}]}
        return {"fields": fields}
