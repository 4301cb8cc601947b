"""A comparison as RDF Patch or as SPARQL Update. All that is removed comes first in both."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

from squashage.checking.comparison import Stretch
from squashage.checking.respellings import Respellings
from squashage.checking.spelling import Line, terms_of

_Spelling = Callable[[list[Line]], Iterator[bytes]]
_BLOCK = 1 << 20
# An escaped backslash is matched whole, so that its second half starts no escape.
_NEEDS_CARE = re.compile(r"\\\\[uU]?|\\u[0-9A-F]{4}|[\x80-\x9f\u2028-\u202e\u2066-\u2069]")


def rdf_patch(stretches: Iterable[Stretch], work: Path) -> Iterator[bytes]:
    """One transaction."""
    yield b"TX .\n"
    yield from _changes(stretches, work, partial(_rows, b"D"), b"", partial(_rows, b"A"))
    yield b"TC .\n"


def sparql_update(stretches: Iterable[Stretch], work: Path) -> Iterator[bytes]:
    """One request, which does not parse if it is cut short."""
    yield b"DELETE DATA {\n"
    yield from _changes(stretches, work, _quad_data, b"} ; INSERT DATA {\n", _quad_data)
    yield b"}\n"


def _changes(
    stretches: Iterable[Stretch],
    work: Path,
    removal: _Spelling,
    between: bytes,
    addition: _Spelling,
) -> Iterator[bytes]:
    respellings = Respellings()
    with (work / "added").open("w+b") as added:
        for stretch in stretches:
            if stretch.removed:
                yield _guarded(removal(stretch.removed))
            added.write(_guarded(addition(respellings.lost_in(stretch) + stretch.added)))
        added.write(_guarded(addition(respellings.lost_at_the_end())))
        yield between
        added.seek(0)
        yield from iter(partial(added.read, _BLOCK), b"")


def _rows(letter: bytes, lines: list[Line]) -> Iterator[bytes]:
    return (b"%b %b .\n" % (letter, line) for line in lines)


def _quad_data(lines: list[Line]) -> Iterator[bytes]:
    for graph, quads in groupby(map(terms_of, lines), key=lambda terms: terms.graph):
        if graph:
            yield b"GRAPH %b {\n" % graph
        yield from (b"  %b %b %b .\n" % terms[:3] for terms in quads)
        if graph:
            yield b"}\n"


def _guarded(pieces: Iterable[bytes]) -> bytes:
    r"""Text that every parser reads alike, and that a terminal only shows.

    SPARQL 1.1 replaces `\u0022` before it looks for strings, even after a backslash, while
    Oxigraph does so afterwards. So a user's own `\u` has its `u` escaped. Escapes have eight
    digits, since rdflib takes eight wherever it finds them.
    """
    return _NEEDS_CARE.sub(_escape, b"".join(pieces).decode()).encode()


def _escape(found: re.Match[str]) -> str:
    text = found[0]
    if text == "\\\\":
        return text
    if text.startswith("\\u"):
        return f"\\U0000{text[2:]}"
    return f"{text[:-1]}\\U{ord(text[-1]):08X}"
