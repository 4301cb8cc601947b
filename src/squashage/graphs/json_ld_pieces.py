"""Reads JSON-LD that has a node on each line, as ours has, in flat memory.

The parser holds a whole object until it has seen all of its keys, and the outermost one is the
whole file. So it is given small documents, each with the file's context and some of its nodes.
"""

import io
import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from pyoxigraph import Quad, RdfFormat

from squashage.graphs.long_terms import parse_whole

_PIECE = 1 << 20
_START, _START_OF_NODES = b'{\n"@context": {\n', b'"@graph": [\n'
_START_OF_GRAPH = re.compile(rb'\{"@id": "[^"]*", "@graph": \[\n')
_END_OF_GRAPH = b"]},\n"


class _Piece(NamedTuple):
    """A document, and how many of the file's lines are left out between its head and its body."""

    head: bytes
    skipped: int
    body: bytes


def parse_in_pieces(file: IO[bytes], base: str | None) -> Iterator[Quad]:
    for head, skipped, body in _pieces(file):
        try:
            yield from parse_whole(io.BytesIO(head + body), RdfFormat.JSON_LD, base)
        except SyntaxError:
            # Once more, so that the error names the line of the file and not of the piece.
            list(parse_whole(io.BytesIO(head + b"\n" * skipped + body), RdfFormat.JSON_LD, base))
            raise


def _pieces(file: IO[bytes]) -> Iterator[_Piece]:
    """From the first line that is laid out in another way, the rest of the file is one piece."""
    head = file.readline() + file.readline()
    if head == _START:
        while (line := file.readline()).startswith(b'  "'):
            head += line
        head += line + file.readline()
    if not (head.startswith(_START) and head.endswith(b"\n},\n" + _START_OF_NODES)):
        yield _Piece(head, 0, file.read())
        return
    body, done = bytearray(), 0
    # The lines that opened the named graphs in which the body starts and ends, if any.
    graph = current_graph = b""
    while line := file.readline():
        body += line
        if not current_graph and _START_OF_GRAPH.fullmatch(line):
            current_graph = line
        elif current_graph and line == _END_OF_GRAPH:
            current_graph = b""
        elif not (line.startswith(b'{"@id": ') and line.endswith((b"},\n", b"}\n"))):
            break
        if len(body) >= _PIECE and line.endswith(b",\n"):
            ending = b"]}]}" if current_graph else b"]}"
            yield _Piece(head + graph, done - bool(graph), bytes(body[:-2]) + ending)
            graph, body, done = current_graph, bytearray(), done + body.count(b"\n")
    yield _Piece(head + graph, done - bool(graph), bytes(body) + file.read())
