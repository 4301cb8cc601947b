"""A graph's statements, gathered by subject. Graph names are left out."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pyoxigraph import BlankNode, Literal, NamedNode, Quad

from squashage.rdf.namespaces import RDF, RDFS

TYPE = RDF + "type"
LABEL = RDFS + "label"
BLANK = "_:"


class Text(NamedTuple):
    value: str
    datatype: str
    language: str | None = None


Term = str | Text
"""A node is its IRI, or `_:` and a number."""


class Statements:
    def __init__(self, quads: Iterable[Quad]) -> None:
        self.count = 0
        # Predicates and objects alternate: a tuple for each pair would triple the memory.
        self._flat: dict[str, list[Term]] = {}
        self._terms: dict[object, Term] = {}
        known = self._terms.get
        for quad in quads:
            self.count += 1
            subject, predicate, value = quad.subject, quad.predicate, quad.object
            self._flat.setdefault(str(known(subject) or self._new(subject)), []).extend(
                (known(predicate) or self._new(predicate), known(value) or self._new(value))
            )
        self._terms.clear()

    def _new(self, term: object) -> Term:
        made: Term
        if isinstance(term, NamedNode):
            made = term.value
        elif isinstance(term, Literal):
            made = Text(term.value, self._iri(term.datatype), term.language)
        elif isinstance(term, BlankNode):
            # The parser names anonymous nodes at random, and the page must repeat.
            made = f"{BLANK}{len(self._terms)}"
        else:
            made = Text(str(term), RDF + "Statement")
        self._terms[term] = made
        return made

    def _iri(self, node: NamedNode) -> str:
        return str(self._terms.setdefault(node, node.value))

    def __contains__(self, subject: str) -> bool:
        return subject in self._flat

    def subjects(self) -> Iterator[str]:
        return iter(self._flat)

    def about(self, subject: str) -> Iterator[tuple[str, Term]]:
        flat = self._flat.get(subject, [])
        return zip(map(str, flat[::2]), flat[1::2], strict=True)

    def nodes_from(self, subject: str) -> list[str]:
        return [term for term in self._flat.get(subject, [])[1::2] if isinstance(term, str)]

    def types(self, subject: str) -> list[str]:
        return [term for name, term in self.about(subject) if name == TYPE and type(term) is str]

    def label(self, subject: str) -> str:
        """A minted link target has no `rdfs:label`, but usually the name from its stub."""
        fallback = ""
        for name, term in self.about(subject):
            if isinstance(term, Text):
                if name == LABEL:
                    return term.value
                if not fallback and name.endswith(("#name", "/name")):
                    fallback = term.value
        return fallback
