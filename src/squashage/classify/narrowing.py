"""Drops a proposed class when one of its subclasses is proposed too, whatever their priorities."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from urllib.parse import unquote

from squashage.classify.proposal import NARROWED, Proposal
from squashage.graphs.graph_files import read_quads
from squashage.model.reachable import reachable
from squashage.rdf.namespaces import OWL, RDFS, local_name

NODE = "classify:taxonomic-narrowing"
# OWL has no such term, but the original looked for it, so its users' files have it.
_SUBCLASS_OF = (f"{RDFS}subClassOf", f"{OWL}subClassOf")


def read_hierarchy(location: str, names: dict[str, str]) -> list[tuple[str, str]]:
    """Each subclass and superclass in an RDF file. `names` gives the class for some IRIs."""
    pairs = [
        [getattr(term, "value", "") for term in (quad.subject, quad.object)]
        for quad in read_quads(location)
        if quad.predicate.value in _SUBCLASS_OF
    ]

    def name(iri: str) -> str:
        return names.get(iri) or unquote(local_name(iri))

    return [(name(lower), name(upper)) for lower, upper in pairs]


class TaxonomicNarrowing:
    def __init__(self, hierarchy: Iterable[tuple[str, str]]) -> None:
        self._parents: dict[str, set[str]] = defaultdict(set)
        for lower, upper in hierarchy:
            self._parents[lower].add(upper)
        self._ancestors = cache(lambda name: set(reachable([name], self._parents.__getitem__)))

    def __call__(self, proposals: list[Proposal]) -> list[Proposal]:
        names = dict.fromkeys([proposal.class_name for proposal in proposals])
        # Classes that are each other's subclass are the same class, and neither narrows the other.
        pairs = [
            (lower, upper)
            for lower in names
            for upper in names
            if upper in self._ancestors(lower) and lower not in self._ancestors(upper)
        ]
        if not pairs:
            return proposals
        dropped = {upper for _, upper in pairs}
        reasons = tuple([f"narrowed: {sub} subClassOf {top}; dropped {top}" for sub, top in pairs])
        kept = [proposal for proposal in proposals if proposal.class_name not in dropped]
        return [*kept, Proposal(NARROWED, 0, reasons, source=NODE)]
