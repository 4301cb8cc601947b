"""A record's statements folded back into nested values, in the form that the page reads.

| A value that is | Stands for |
| a string | a plain string |
| a number | a link to the record of that number |
| `{literal, type}` | any other literal |
| `{iri}` | an IRI of which the graph says nothing |
| `{fields}` | an object, as pairs of a name and its values. A map also has `map` |
| `{list}` | an ordered array. One with gaps, as `[10, null, 30]`, also has `positions`: 1 and 3 |
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from squashage.rdf.namespaces import RDF, SQUASHAGE
from squashage.viewer.names import Names
from squashage.viewer.nesting import has_path
from squashage.viewer.statements import LABEL, TYPE, Description, Statements, Term, Text

Value = str | int | Text | dict[str, Any]
Fields = list[tuple[str, list[Value]]]

_SEQUENCE = ":seq"
_ENTRY_SEQUENCE = SQUASHAGE + "seq"
_MEMBER = RDF + "_"
_KEY = SQUASHAGE + "key"
_VALUE = RDF + "value"
# The objects of these are classes and properties, which are shown by name.
_NAMING_TERMS = frozenset({TYPE, SQUASHAGE + "property"})


class FoldedRecord(NamedTuple):
    """A record as the page shows it."""

    fields: Fields
    links: dict[str, list[int]]
    """For each top-level field that has links, however deep, the records that they lead to."""


class _Entry(NamedTuple):
    """One member of a map, on its way to join the others."""

    key: str
    values: list[Value]


def _position(predicate: str) -> int | None:
    digits = predicate[len(_MEMBER) :] if predicate.startswith(_MEMBER) else ""
    return int(digits) if digits.isdecimal() and len(digits) < 19 else None


def _unordered_twin(predicate: str) -> str | None:
    """For the predicate of an ordered array, the one that gives the same items in no order."""
    if predicate == _ENTRY_SEQUENCE:
        return _VALUE
    return predicate.removesuffix(_SEQUENCE) if predicate.endswith(_SEQUENCE) else None


class RecordFolder:
    """Folds the records of one graph. A predicate is studied once, not at each of its uses."""

    def __init__(
        self,
        statements: Statements,
        owner: Mapping[str, str],
        numbers: Mapping[str, int],
        names: Names,
    ) -> None:
        self._about = statements.about
        self._owner = owner
        self._numbers = numbers
        self._names = names
        self._field_names: dict[str, str] = {}
        self._positions: dict[str, int] = {}
        self._twins: dict[str, str] = {}
        for predicate in statements.predicates:
            if (position := _position(predicate)) is not None:
                self._positions[predicate] = position
            if twin := _unordered_twin(predicate):
                self._twins[predicate] = twin
            self._field_names[predicate] = names.of_term(twin or predicate)
        # A node with none of these predicates is a plain object, as nearly all are.
        self._structural = frozenset({_KEY, *self._positions, *self._twins})
        self._root = ""
        self._shown: set[str] = set()
        self._targets: list[int] = []

    def fold(self, root: str) -> FoldedRecord:
        self._root, self._shown = root, set()
        description = self._without_repeats(self._about[root])
        description.pop(TYPE, None)
        if len(set(description.get(LABEL, ()))) == 1:
            del description[LABEL]
        record = FoldedRecord([], {})
        for predicate, terms in description.items():
            name = self._field_names[predicate]
            self._targets = []
            record.fields.append((name, self._values(predicate, terms)))
            if self._targets:
                targets = dict.fromkeys(record.links.get(name, []) + self._targets)
                targets.pop(self._numbers[root], None)
                if targets:
                    record.links[name] = list(targets)
        return record

    def _without_repeats(self, description: Description) -> Description:
        """An ordered array is in the graph twice, and only the ordered form is kept."""
        kept = dict(description)
        for predicate, lists in description.items():
            twin = self._twins.get(predicate)
            if twin is None or twin not in kept:
                continue
            listed: set[Term] = set()
            for node in lists:
                if isinstance(node, str):
                    listed.update(*self._about.get(node, {}).values())
            kept[twin] = [term for term in kept[twin] if term not in listed]
            if not kept[twin]:
                del kept[twin]
        return kept

    def _fields(self, description: Description) -> Fields:
        fields: Fields = []
        for predicate, terms in description.items():
            name = self._field_names[predicate]
            # Most fields are one literal or one link, and these are spared two calls.
            if len(terms) == 1 and predicate not in _NAMING_TERMS:
                term = terms[0]
                if isinstance(term, Text):
                    fields.append((name, [term if term.kind else term.value]))
                    continue
                if term in self._numbers:
                    number = self._numbers[term]
                    self._targets.append(number)
                    fields.append((name, [number]))
                    continue
            fields.append((name, self._values(predicate, terms)))
        return fields

    def _values(self, predicate: str, terms: Sequence[Term]) -> list[Value]:
        if len(terms) > 1:
            terms = list(dict.fromkeys(terms))
        if predicate in _NAMING_TERMS:
            return [self._names.of_term(t) if isinstance(t, str) else t.value for t in terms]
        values: list[Value] = []
        entries: Fields = []
        for term in terms:
            if isinstance(term, str):
                value = self._node(term)
                if isinstance(value, _Entry):
                    entries.append((value.key, value.values))
                else:
                    values.append(value)
            else:
                values.append(term if term.kind else term.value)
        if entries:
            values.insert(0, {"fields": entries, "map": True})
        return values

    def _node(self, node: str) -> Value | _Entry:
        owner = self._owner.get(node)
        if owner is None:
            # An object that holds only nulls has a node, and no statements.
            is_empty_part = has_path(node) and node.partition("#")[0] == self._root
            return {"fields": []} if is_empty_part else {"iri": node}
        if owner != self._root or node == owner:
            self._targets.append(self._numbers[owner])
            return self._numbers[owner]
        if node in self._shown:
            return node
        self._shown.add(node)
        description = self._about[node]
        if self._structural.isdisjoint(description):
            return {"fields": self._fields(description)}
        return self._structure(self._without_repeats(description))

    def _structure(self, description: Description) -> Value | _Entry:
        """An ordered array, an entry of a map, or an object that has such an array."""
        if description.keys() <= self._positions.keys():
            return self._array(description)
        key, *other_keys = dict.fromkeys(description.get(_KEY, [""]))
        if other_keys or not isinstance(key, Text):
            return {"fields": self._fields(description)}
        del description[_KEY]
        fields = self._fields(description)
        if list(description) in ([_VALUE], [_ENTRY_SEQUENCE]):
            return _Entry(key.value, fields[0][1])
        return _Entry(key.value, [{"fields": fields}])

    def _array(self, description: Description) -> Value:
        items, positions = [], []
        for predicate in sorted(description, key=self._positions.__getitem__):
            for item in self._values(predicate, description[predicate]):
                items.append(item)
                positions.append(self._positions[predicate])
        if positions == list(range(1, len(items) + 1)):
            return {"list": items}
        return {"list": items, "positions": positions}
