"""A graph's file as lines of N-Quads, so that equal quads are equal bytes in any format."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO, NamedTuple

from pyoxigraph import BlankNode, Quad, RdfFormat, Triple, serialize

from squashage.errors import InputError
from squashage.graphs.graph_files import address_of, opened, quads_in, read_quads
from squashage.graphs.long_terms import parse_whole
from squashage.rdf.namespaces import XSD

Line = bytes
"""One quad as canonical N-Quads spells it, without the full stop and the line break."""

_END = b" .\n"
_BLOCK = 1 << 20
_QUADS_AT_ONCE = 64

_IRI = rb"<[a-z]++:[!#-;=?-\[\]_a-z~\x80-\xff]*+>"
_TEXT = rb'"(?:[ !#-\[\]-~\x80-\xff]++|\\["\\bfnrt])*+"'
_DATATYPE = rb"\^\^(?!<%bstring>)%b" % (re.escape(XSD.encode()), _IRI)
_LITERAL = rb"%b(?:%b|@[a-z]{2,3})?+" % (_TEXT, _DATATYPE)
_CANONICAL_LINES = re.compile(
    rb"(?:%b %b (?:%b|%b)(?: %b)?+ \.\n)*+" % (_IRI, _IRI, _IRI, _LITERAL, _IRI)
)
_NOT_CHARACTERS = ("\ufffe", "\uffff")
"""Canonical N-Quads escapes these two, alone among all that is not ASCII."""


class Terms(NamedTuple):
    """The parts of a line. The unnamed graph is empty."""

    subject: bytes
    predicate: bytes
    value: bytes
    graph: bytes


def terms_of(line: Line) -> Terms:
    subject, predicate, rest = line.split(b" ", 2)
    value, _, last = rest.rpartition(b" ")
    # What follows a literal's last space always has its closing quote.
    if value and last.startswith(b"<") and b'"' not in last:
        return Terms(subject, predicate, value, last)
    return Terms(subject, predicate, rest, b"")


def lines_in(location: str) -> Iterator[list[Line]]:
    """Some at a time, in no particular order."""
    with opened(location) as (file, syntax):
        if syntax not in (RdfFormat.N_QUADS, RdfFormat.N_TRIPLES):
            yield from _spelt(quads_in(file, syntax, address_of(location)), location)
            return
        try:
            yield from _respelt_where_needed(file, location)
        except SyntaxError:
            # The parser was given only some lines. Given all, it names the right one.
            for _ in read_quads(location):
                pass
            raise


def _respelt_where_needed(file: IO[bytes], location: str) -> Iterator[list[Line]]:
    """Nearly every line is canonical already, and to see that is five times as fast as parsing."""
    while block := file.read(_BLOCK) + file.readline():
        others = []
        start = 0
        if not _has_plain_characters(block):
            others, start = [block], len(block)
        while start < len(block):
            canonical = _CANONICAL_LINES.match(block, start)
            assert canonical is not None
            yield canonical[0].split(_END)[:-1]
            start = block.find(b"\n", canonical.end()) + 1 or len(block)
            others.append(block[canonical.end() : start])
        yield from _spelt(parse_whole(io.BytesIO(b"".join(others)), RdfFormat.N_QUADS), location)


def _has_plain_characters(block: bytes) -> bool:
    try:
        text = block.decode()
    except UnicodeDecodeError:
        return False
    return not any(character in text for character in _NOT_CHARACTERS)


def _spelt(quads: Iterator[Quad], location: str) -> Iterator[list[Line]]:
    while some := list(islice(quads, _QUADS_AT_ONCE)):
        text = serialize(some, format=RdfFormat.N_QUADS) or b""
        if b"_:" in text and any(map(_has_blank_node, some)):
            cause = "it has blank nodes, which have no name to compare them by"
            fix = "Give them IRIs, or use a graph that 'squashage build' wrote."
            raise InputError("BLANK_NODES", cause, location, fix)
        yield text.split(_END)[:-1]


def _has_blank_node(term: object) -> bool:
    if isinstance(term, Quad | Triple):
        return any(map(_has_blank_node, term))
    return isinstance(term, BlankNode)
