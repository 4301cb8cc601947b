"""Reads a graph's statements."""

from collections.abc import Iterable, Iterator

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat

from squashage.graphs.graph_files import address_of, opened, with_buckets
from squashage.graphs.long_terms import parse_whole
from squashage.rdf.namespaces import XSD, local_name
from squashage.viewer.statements import BLANK, Description, Statements, Term, Text


def _kind(literal: Literal) -> str:
    if literal.language:
        return f"@{literal.language}"
    datatype = literal.datatype.value
    return "" if datatype == XSD + "string" else local_name(datatype) or datatype


def _statements(quads: Iterable[Quad]) -> Statements:
    """Each term is made once, so that a graph's many repeats take no memory."""
    iris: dict[str, str] = {}
    others: dict[object, Term] = {}

    def shared(term: object) -> Term:
        if type(term) is NamedNode:
            iri = term.value
            return iris.setdefault(iri, iri)
        known = others.get(term)
        if known is not None:
            return known
        if isinstance(term, Literal):
            known = Text(term.value, _kind(term))
        elif isinstance(term, BlankNode):
            # The parser names anonymous nodes at random, and the page must repeat.
            known = f"{BLANK}{len(others)}"
        else:
            known = Text(str(term), "Statement")
        others[term] = known
        return known

    about: dict[str, Description] = {}
    description: Description = {}
    subject, count = None, 0
    for quad in quads:
        count += 1
        # A subject's statements nearly always come together.
        if quad.subject != subject:
            subject = quad.subject
            description = about.setdefault(str(shared(subject)), {})
        predicate, term = quad.predicate.value, shared(quad.object)
        earlier = description.get(predicate)
        if earlier is None:
            # A tuple is smaller than a list, and most predicates have only one object.
            description[iris.setdefault(predicate, predicate)] = (term,)
        elif isinstance(earlier, list):
            earlier.append(term)
        else:
            description[predicate] = [*earlier, term]
    return Statements(about, count)


def _quads(graph: str) -> Iterator[Quad]:
    for location in with_buckets(graph)[1]:
        with opened(location) as (file, syntax):
            # To check every IRI at each of its uses would take a third of the time.
            is_plain = syntax in (RdfFormat.N_QUADS, RdfFormat.N_TRIPLES)
            yield from parse_whole(file, syntax, address_of(location), lenient=is_plain)


def read_statements(graph: str) -> Statements:
    return _statements(_quads(graph))
