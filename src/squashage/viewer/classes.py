"""The class that each record is shown under."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from squashage.rdf.namespaces import CORE
from squashage.viewer.names import Names
from squashage.viewer.nesting import THING
from squashage.viewer.statements import Statements


class Group(NamedTuple):
    """A class, as the page lists it."""

    kind: str
    """`record`, `entity` (typed, but not a record of the dump) or `untyped`."""
    iri: str


def groups_of(
    roots: Iterable[str], statements: Statements, names: Names, reported: Collection[str]
) -> dict[str, Group]:
    """A record also has its ancestors' types, in any order. The rarest type is its own."""
    types = {root: statements.types(root) for root in roots}
    sizes = Counter(iri for own in types.values() for iri in own)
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
