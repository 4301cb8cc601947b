"""A subject, and what is said of it.

Where there is a C compiler, `node.pyx` takes the place of this file. There a triple is no object.
"""

from collections.abc import Iterable
from typing import Any

from squashage.rdf.buffer import Buffer
from squashage.rdf.terms import escape_line_breaks, quote

_AS_INTEGER = b'"%d"^^<http://www.w3.org/2001/XMLSchema#integer>'


class Node:
    """Its terms are those of `triples.py`. A blank node's name starts with `_:`."""

    __slots__ = ("_pairs", "subject")

    def __init__(self, subject: bytes) -> None:
        self.subject = subject
        self._pairs: list[tuple[bytes, Any]] = []

    def add(self, predicate: bytes, term: Any) -> None:
        self._pairs.append((predicate, term))

    def add_all(self, pairs: Iterable[tuple[bytes, Any]]) -> None:
        self._pairs += pairs

    def size(self) -> int:
        return len(self._pairs)

    def pairs(self, start: int = 0) -> list[tuple[bytes, Any]]:
        """Each predicate with its object, in a list of the caller's own."""
        return self._pairs[start:]

    def clear(self) -> None:
        self._pairs.clear()

    def write_lines(self, out: Buffer, end: bytes) -> None:
        """As N-Quads, with `end` after each object."""
        start = _name(self.subject)
        out.add(b"".join([b"%b <%b> %b%b" % (start, p, _spelt(o), end) for p, o in self._pairs]))


def new_node(subject: bytes) -> Node:
    """In C this is quicker than calling the class."""
    return Node(subject)


def _name(name: bytes) -> bytes:
    return name if name[:1] == b"_" else b"<%b>" % name


def _spelt(term: Any) -> bytes:
    if type(term) is str:
        quoted = quote(term)
        return (quoted if quoted.isascii() else escape_line_breaks(quoted)).encode()
    if type(term) is bytes:
        return _name(term)
    if type(term) is int:
        return _AS_INTEGER % term
    ending: bytes = term[1]
    if ending and not ending.startswith(b"@"):
        ending = b"^^" + _name(ending)
    return escape_line_breaks(term[0]).encode() + ending
