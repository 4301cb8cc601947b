"""A batch's share of each output file, made by the worker that projects the batch."""

from collections import Counter
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple
from zlib import crc32

import msgspec

from squashage.output.formats import Writer
from squashage.output.layout import Layout, Place
from squashage.rdf.terms import Node, canonical_escapes
from squashage.storage.compression import compress
from squashage.storage.locations import open_file

_pairs_of = itemgetter(1)


class Part(NamedTuple):
    file: str
    quads: int
    content: bytes | str
    """The bytes, or where the worker put them."""


def count_quads(nodes: Sequence[Node]) -> int:
    return sum(map(len, map(_pairs_of, nodes)))


def sortable_lines(nodes: Sequence[Node], place: Place, layout: Layout) -> list[bytes]:
    """Lines whose order as bytes is the canonical one. Other formats sort by graph first."""
    in_line = layout.format == "nquads"
    start = "\t" if in_line else f"{place.graph or ''}\t"
    end = f" <{place.graph}> .\n" if in_line and place.graph else " .\n"
    lines = [f"{start}{subject} {pair}{end}" for subject, pairs in nodes for pair in pairs]
    return [canonical_escapes(line).encode() for line in lines]


class Parts:
    def __init__(self, layout: Layout, writers: dict[str, Writer]) -> None:
        self._layout = layout
        self._writers = writers
        self._texts: dict[Place, list[bytes]] = {}
        self._quads: Counter[str] = Counter()
        self._shared: dict[Place, set[tuple[str, str]]] = {}
        self.shared_given = 0

    def _is_sorted(self, file: str) -> bool:
        return self._layout.canonical and file != self._layout.provenance_file

    def add(self, place: Place, nodes: Sequence[Node]) -> int:
        quads = count_quads(nodes)
        if quads:
            texts = self._texts.setdefault(place, [])
            if self._is_sorted(place.file):
                texts += sortable_lines(nodes, place, self._layout)
            else:
                texts.append(self._writers[place.file].text(nodes, place.graph))
            self._quads[place.file] += quads
        return quads

    def add_shared(self, place: Place, nodes: Sequence[Node]) -> int:
        """Triples that the run checks for repeats before it writes them."""
        triples = [(subject, pair) for subject, pairs in nodes for pair in pairs]
        self._shared.setdefault(place, set()).update(triples)
        self.shared_given += len(triples)
        return len(triples)

    def finish(self, stem: str | None) -> tuple[list[Part], Part | None]:
        """The parts, and the shared rows. With no `stem` to write under, they hold bytes."""
        parts = [
            Part(file, quads, _put(self._content(file), stem and f"{stem}-{number}"))
            for number, (file, quads) in enumerate(self._quads.items())
        ]
        rows = [
            b"%c%b"
            % (
                crc32(subject.encode()) & 255,
                f"{file}\0{graph or ''}\0{subject}\0{pair}".encode(errors="surrogateescape"),
            )
            for (file, graph), triples in self._shared.items()
            for subject, pair in triples
        ]
        if not rows:
            return parts, None
        return parts, Part(
            "", len(rows), _put([msgspec.msgpack.encode(rows)], stem and f"{stem}-shared")
        )

    def _content(self, file: str) -> list[bytes]:
        places = {place: texts for place, texts in self._texts.items() if place.file == file}
        if self._is_sorted(file):
            return sorted([line for lines in places.values() for line in lines])
        writer, ending = self._writers[file], self._layout.name.compression
        chunks: list[bytes] = []
        for place, texts in places.items():
            chunks += [writer.separator] * bool(chunks) + writer.block(texts, place.graph)
        return [compress(b"".join(chunks), ending)] if ending else chunks


def _put(chunks: list[bytes], location: str | None) -> bytes | str:
    if location is None:
        return b"".join(chunks)
    with open_file(location, "wb") as file:
        file.writelines(chunks)
    return location
