"""Reads a graph's statements: any format through the parser, and plain N-Quads by a shorter way.

The parser checks every IRI at each of its uses, which is most of the time that it takes. The
shorter way checks each spelling once, and gives up at the first line that it is not sure of.
"""

import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, parse

from squashage.graphs.graph_files import address_of, opened, read_quads
from squashage.graphs.long_terms import parse_whole
from squashage.rdf.namespaces import XSD, local_name
from squashage.storage.addresses import is_pipe
from squashage.viewer.statements import BLANK, Description, Statements, Term, Text, add_another

_BLOCK_BYTES = 1 << 18
_MOST_OBJECTS_REMEMBERED = 30_000
# Only the escapes that mean the same in JSON. Those of surrogates do not.
_STRING = re.compile(rb'"(?:[^"\\\r]++|\\["\\bfnrt]|\\u(?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})*+"')
_DECODER = json.JSONDecoder(strict=False)


def _kind(literal: Literal) -> str:
    if literal.language:
        return f"@{literal.language}"
    datatype = literal.datatype.value
    return "" if datatype == XSD + "string" else local_name(datatype) or datatype


def parsed_statements(quads: Iterable[Quad]) -> Statements:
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
        if predicate in description:
            add_another(description, predicate, term)
        else:
            description[iris.setdefault(predicate, predicate)] = (term,)
    return Statements(about, count)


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
        # Each is keyed by spelling. That of an object runs to the end of its line.
        self._iris: dict[bytes, str] = {}
        self._objects: dict[bytes, tuple[Term]] = {}
        self._endings_of_iris: set[bytes] = set()
        self._kinds_by_ending: dict[bytes, str] = {}

    def read(self, file: IO[bytes]) -> Statements:
        about: dict[str, Description] = {}
        description: Description = {}
        iris, objects = self._iris, self._objects
        last_subject, count = None, 0
        for block in _blocks_of_lines(file):
            # What repeats is mostly close together, and a small table is faster.
            if len(objects) > _MOST_OBJECTS_REMEMBERED:
                objects.clear()
                iris.clear()
            lines = io.BytesIO(block).readlines()
            count += len(lines)
            for line in lines:
                subject, verb, rest = line.split(b" ", 2)
                if subject != last_subject:
                    last_subject = subject
                    description = about.setdefault(iris.get(subject) or self._new_iri(subject), {})
                predicate = iris.get(verb) or self._new_iri(verb)
                # The tuple is shared too, by all the fields that have only this object.
                alone = objects.get(rest)
                if alone is None:
                    alone = objects[rest] = (self._object(rest),)
                if predicate in description:
                    add_another(description, predicate, alone[0])
                else:
                    description[predicate] = alone
        return Statements(about, count)

    def _new_iri(self, spelling: bytes) -> str:
        text = spelling.decode()
        if not text or text[0] != "<" or text[-1] != ">":
            raise ValueError("not an IRI")
        iri = self._iris[spelling] = text[1:-1]
        NamedNode(iri)  # Refuses what the parser would, and escapes too.
        return iri

    def _object(self, rest: bytes) -> Term:
        if rest[:1] == b"<":
            spelling, _, ending = rest.partition(b" ")
            if ending not in self._endings_of_iris:
                self._parse_ending(b"<a:o> ", ending)
                self._endings_of_iris.add(ending)
            return self._iris.get(spelling) or self._new_iri(spelling)
        string = _STRING.match(rest)
        if string is None:
            raise ValueError("not a plain string")
        ending = rest[string.end() :]
        if ending not in self._kinds_by_ending:
            self._kinds_by_ending[ending] = self._parse_ending(b'""', ending)
        quoted = string[0].decode()
        value = _DECODER.raw_decode(quoted)[0] if "\\" in quoted else quoted[1:-1]
        return Text(value, self._kinds_by_ending[ending])

    def _parse_ending(self, stand_in: bytes, ending: bytes) -> str:
        """Has the parser check a datatype or language, a graph and the dot. Returns the kind."""
        (quad,) = parse(b"<a:s> <a:p> " + stand_in + ending, self._syntax)
        return _kind(quad.object) if isinstance(quad.object, Literal) else ""


def read_statements(graph: str) -> Statements:
    with opened(graph) as (file, syntax):
        # A pipe cannot be read again if the shorter way gives up.
        if syntax not in (RdfFormat.N_QUADS, RdfFormat.N_TRIPLES) or is_pipe(graph):
            return parsed_statements(parse_whole(file, syntax, address_of(graph)))
        # The parser then reads the file from its start, and says where any fault is.
        with suppress(ValueError, SyntaxError):
            return PlainLines(syntax).read(file)
    return parsed_statements(read_quads(graph))
