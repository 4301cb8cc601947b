"""A comparison as RDF Patch or as SPARQL Update. All that is removed comes first in both."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

from squashage.checking.comparison import Stretch
from squashage.checking.respellings import Respellings
from squashage.checking.spelling import Line, terms_of

_BLOCK = 1 << 20
# An escaped backslash is matched whole, so that its second half starts no escape.
_NEEDS_CARE = re.compile(r"\\\\[uU]?|\\u[0-9A-F]{4}|[\x80-\x9f\u2028-\u202e\u2066-\u2069]")


def rdf_patch(stretches: Iterable[Stretch], work: Path) -> Iterator[bytes]:
    """One transaction."""
    yield b"TX .\n"
    with (work / "added").open("w+b") as added:
        for stretch in stretches:
            if stretch.removed:
                yield _guarded(b"D %b .\n" % line for line in stretch.removed)
            added.write(_guarded(b"A %b .\n" % line for line in stretch.added))
        added.seek(0)
        yield from iter(partial(added.read, _BLOCK), b"")
    yield b"TC .\n"


def sparql_update(stretches: Iterable[Stretch], work: Path) -> Iterator[bytes]:
    """One request, which does not parse if it is cut short."""
    respellings = Respellings()
    yield b"DELETE DATA {\n"
    with (work / "added").open("w+b") as added:
        for stretch in stretches:
            if stretch.removed:
                yield _guarded(_quad_data(stretch.removed))
            added.write(_guarded(_quad_data(respellings.lost_in(stretch) + stretch.added)))
        added.write(_guarded(_quad_data(respellings.lost_at_the_end())))
        yield b"} ; INSERT DATA {\n"
        added.seek(0)
        yield from iter(partial(added.read, _BLOCK), b"")
    yield b"}\n"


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
