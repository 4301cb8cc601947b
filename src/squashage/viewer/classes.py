"""The class that each record is shown under, and what the records of a class have in common."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from squashage.rdf.namespaces import CORE
from squashage.viewer.folding import FoldedRecord, kind_of
from squashage.viewer.names import Names
from squashage.viewer.nesting import THING
from squashage.viewer.statements import Statements


class Group(NamedTuple):
    kind: str
    """`record`, `entity` (typed, but not a record of the dump) or `untyped`."""
    iri: str


def groups_of(
    roots: Iterable[str], statements: Statements, names: Names, reported: Collection[str]
) -> dict[str, Group]:
    """A record also has its ancestors' types, in any order. The rarest type is its own."""
    types = {root: statements.types(root) for root in roots}
    sizes = Counter(iri for own in types.values() for iri in set(own))
    # In a graph that Squashage did not write, all that has a type counts as a record.
    has_things = THING in sizes

    def generality(iri: str) -> tuple[int, bool, bool]:
        return sizes[iri], iri.startswith(CORE), names.of_term(iri) not in reported

    own_class = {root: min(own, key=generality, default="") for root, own in types.items()}
    of_records = {own_class[root] for root, own in types.items() if THING in own or not has_things}
    return {
        root: Group("untyped" if not iri else "record" if iri in of_records else "entity", iri)
        for root, iri in own_class.items()
    }


class ClassSummary:
    def __init__(self, group: Group, names: Names) -> None:
        self._group = group
        self._name = names.of_term(group.iri) if group.iri else "(untyped)"
        self._size = 0
        self._uses: Counter[str] = Counter()
        self._kinds: defaultdict[str, set[str]] = defaultdict(set)
        self._links: Counter[tuple[int, str]] = Counter()

    def add(self, record: FoldedRecord, class_numbers: Sequence[int]) -> None:
        self._size += 1
        self._uses.update(dict.fromkeys((name for name, _ in record.fields), 1))
        for name, values in record.fields:
            self._kinds[name].update(map(kind_of, values))
        self._links.update((class_numbers[target], name) for target, name in record.links.items())

    def for_page(self) -> dict[str, Any]:
        return {
            "name": self._name,
            "iri": self._group.iri,
            "kind": self._group.kind,
            "size": self._size,
            "properties": [
                {"name": name, "count": count, "kinds": sorted(self._kinds[name])}
                for name, count in self._uses.most_common()
            ],
            "links": [
                {"to": target, "field": name, "count": count}
                for (target, name), count in self._links.most_common()
            ],
        }
