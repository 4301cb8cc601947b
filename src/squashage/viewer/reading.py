"""Reads a graph's triples: any format through the parser, and plain N-Quads by a shorter way.

The parser checks every IRI at each of its uses, which is most of the time that it takes. The
shorter way checks each spelling once, and gives up at the first line that it is not sure of.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, parse

from squashage.rdf.graph_files import address_of, opened, read_quads
from squashage.rdf.long_terms import parse_whole
from squashage.rdf.namespaces import XSD, local_name
from squashage.viewer.statements import BLANK, Statements, Term, Text, Triple

_BLOCK_BYTES = 1 << 18
_MOST_OBJECTS_REMEMBERED = 100_000
# Only the escapes that mean the same in JSON. Those of surrogates do not.
_STRING = re.compile(rb'"(?:[^"\\\r]++|\\["\\bfnrt]|\\u(?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})*+"')


def _kind(literal: Literal) -> str:
    if literal.language:
        return f"@{literal.language}"
    datatype = literal.datatype.value
    return "" if datatype == XSD + "string" else local_name(datatype) or datatype


def parsed_triples(quads: Iterable[Quad]) -> Iterator[Triple]:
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

    last_subject, subject = None, ""
    for quad in quads:
        if quad.subject != last_subject:
            last_subject = quad.subject
            subject = str(shared(last_subject))
        predicate = quad.predicate.value
        yield subject, iris.setdefault(predicate, predicate), shared(quad.object)


def _blocks_of_lines(file: IO[bytes]) -> Iterator[bytes]:
    """A stream from a store or a web server may have `read` and no `readline`."""
    unfinished: list[bytes] = []
    while block := file.read(_BLOCK_BYTES):
        end = block.rfind(b"\n") + 1
        if end:
            yield b"".join([*unfinished, block[:end]])
            unfinished.clear()
        unfinished.append(block[end:])
    yield b"".join(unfinished)


class PlainLines:
    """Reads lines as `build` writes them: one space between terms, no blank node, no comment.

    Any other line, valid or not, raises `ValueError` or `SyntaxError`.
    """

    def __init__(self, syntax: RdfFormat) -> None:
        self._syntax = syntax
        self._iris: dict[str, str] = {}
        self._kinds: dict[tuple[bytes, bytes], str] = {}

    def triples(self, file: IO[bytes]) -> Iterator[Triple]:
        predicates: dict[bytes, str] = {}
        objects: dict[bytes, Term] = {}
        last_spelling, subject = None, ""
        for block in _blocks_of_lines(file):
            if len(objects) > _MOST_OBJECTS_REMEMBERED:
                objects.clear()
            for line in block.splitlines():
                subject_spelling, predicate_spelling, rest = line.split(b" ", 2)
                if subject_spelling != last_spelling:
                    last_spelling, subject = subject_spelling, self._iri(subject_spelling)
                predicate = predicates.get(predicate_spelling)
                if predicate is None:
                    predicate = predicates[predicate_spelling] = self._iri(predicate_spelling)
                term = objects.get(rest)
                if term is None:
                    term = objects[rest] = self._object(rest)
                yield subject, predicate, term

    def _iri(self, spelling: bytes) -> str:
        if spelling[:1] != b"<" or spelling[-1:] != b">":
            raise ValueError("not an IRI")
        iri = spelling[1:-1].decode()
        known = self._iris.get(iri)
        if known is None:
            NamedNode(iri)  # Refuses what the parser would, and escapes too.
            known = self._iris[iri] = iri
        return known

    def _object(self, rest: bytes) -> Term:
        """`rest` is a line from its object on."""
        string = _STRING.match(rest)
        if string is None:
            end = rest.find(b">") + 1
            self._kind_of_ending(b"<a:o>", rest[end:])
            return self._iri(rest[:end])
        spelling = string[0].decode()
        value = json.loads(spelling, strict=False) if "\\" in spelling else spelling[1:-1]
        return Text(value, self._kind_of_ending(b'""', rest[string.end() :]))

    def _kind_of_ending(self, stand_in: bytes, ending: bytes) -> str:
        """The parser reads what follows an object: a datatype or language, a graph, the dot."""
        kind = self._kinds.get((stand_in, ending))
        if kind is None:
            (quad,) = parse(b"<a:s> <a:p> " + stand_in + ending, self._syntax)
            kind = _kind(quad.object) if isinstance(quad.object, Literal) else ""
            self._kinds[stand_in, ending] = kind
        return kind


def read_statements(graph: str) -> Statements:
    is_pipe = os.path.exists(graph) and not os.path.isfile(graph)
    with opened(graph) as (file, syntax):
        # A pipe cannot be read again if the shorter way gives up.
        if syntax not in (RdfFormat.N_QUADS, RdfFormat.N_TRIPLES) or is_pipe:
            return Statements(parsed_triples(parse_whole(file, syntax, address_of(graph))))
        # The parser then reads the file from its start, and says where any fault is.
        with suppress(ValueError, SyntaxError):
            return Statements(PlainLines(syntax).triples(file))
    return Statements(parsed_triples(read_quads(graph)))
