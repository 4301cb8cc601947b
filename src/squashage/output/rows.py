"""Triples as rows of bytes, for the two cases in which they are sorted before they are written.

Both sort by N-Triples' spelling, whatever the format.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from zlib import crc32

from squashage.output.layout import Layout, Place
from squashage.rdf.node import Node
from squashage.rdf.terms import canonical_escapes
from squashage.rdf.triples import Pair, parsed_nodes, spelt


def _spelt_pair(pair: Pair) -> str:
    return f"<{pair[0].decode()}> {spelt(pair[1])}"


def canonical_lines(nodes: list[Node], place: Place, layout: Layout) -> list[bytes]:
    """Their order as bytes is the canonical one. Other formats than N-Quads sort by graph first."""
    in_line = layout.format == "nquads"
    graph = "" if in_line else place.graph or ""
    end = f" <{place.graph}> .\n" if in_line and place.graph else " .\n"
    lines = []
    for node in nodes:
        start, pairs = f"{graph}\t{spelt(node.subject)} ", node.pairs()
        lines += [canonical_escapes(start + _spelt_pair(pair) + end).encode() for pair in pairs]
    return lines


def from_canonical_lines(lines: list[bytes]) -> Iterator[tuple[str | None, list[Node]]]:
    """Each graph, with its nodes."""
    cells = [line.decode()[:-3].split("\t") for line in lines]
    for graph, in_graph in groupby(cells, itemgetter(0)):
        yield graph or None, _nodes([triple.split(" ", 1) for _, triple in in_graph])


def shared_rows(triples: Mapping[Place, Iterable[tuple[bytes, Pair]]]) -> list[bytes]:
    """A row starts with one byte of its subject's checksum, which parts them into 256 blocks."""
    rows = []
    for (file, graph), of_place in triples.items():
        place = f"{file}\0{graph or ''}".encode(errors="surrogateescape")
        for subject, pair in of_place:
            name = b"<%b>" % subject
            rows.append(
                b"%c%b\0%b\0%b" % (crc32(name) & 255, place, name, _spelt_pair(pair).encode())
            )
    return rows


def from_shared_rows(rows: Iterable[bytes]) -> Iterator[tuple[Place, list[Node]]]:
    """The rows must be sorted. Each triple is given once."""
    for _, block in groupby(rows, itemgetter(0)):
        cells = [
            row[1:].decode(errors="surrogateescape").split("\0") for row in dict.fromkeys(block)
        ]
        for (file, graph), in_place in groupby(cells, itemgetter(0, 1)):
            yield Place(file, graph or None), _nodes([row[2:] for row in in_place])


def _nodes(triples: list[list[str]]) -> list[Node]:
    by_subject = groupby(triples, itemgetter(0))
    return parsed_nodes((subject, [pair for _, pair in group]) for subject, group in by_subject)
