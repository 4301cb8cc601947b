"""A batch's share of each output file, made by the worker that projects the batch."""

from typing import NamedTuple

import msgspec

from squashage.engine.buffer import Buffer
from squashage.engine.writers import Writer
from squashage.model.on_demand import OnDemand
from squashage.model.sizes import Size
from squashage.output.layout import Layout, Place
from squashage.output.rows import canonical_lines, shared_rows
from squashage.rdf.triples import Node, Pair
from squashage.storage.compression import compress
from squashage.storage.locations import open_file
from squashage.workers.external_sort import sorted_run

# Memory that is new to a process is slow to fill. Most batches need one for the graph, and one
# for the provenance.
_BUFFERS_KEPT = 2


class Part(NamedTuple):
    """Some of a file's text. For a sorted file, and for shared triples, it is a run of rows."""

    file: str
    quads: int
    content: bytes | str
    """The bytes, or where the worker put them."""


class BatchParts(NamedTuple):
    """All that one batch adds to the output."""

    own: list[Part]
    shared: Part | None
    """Triples that the run checks for repeats before it writes them. `quads` counts those too."""


class _Block:
    """What a batch has for one graph in one file."""

    def __init__(self, place: Place, writer: Writer, out: Buffer, is_sorted: bool) -> None:
        self.graph: str | None = place.graph
        self.writer = writer
        self.out = out
        self.is_sorted = is_sorted
        self.lines: list[bytes] = []
        """In place of the buffer, if the file is sorted."""
        self.quads: Size = 0


class Parts:
    """Gathers the parts of one batch after another."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._writers = OnDemand(layout.writer)
        self._spare: list[Buffer] = []
        self._blocks: dict[Place, _Block] = {}
        self._shared: dict[Place, set[tuple[bytes, Pair]]] = {}
        self._shared_given: Size = 0

    def clear(self) -> None:
        self._spare = [block.out for block in self._blocks.values()][:_BUFFERS_KEPT]
        for out in self._spare:
            out.clear()
        self._blocks, self._shared, self._shared_given = {}, {}, 0

    def add(self, place: Place, nodes: list[Node]) -> Size:
        """Returns the number of quads."""
        block: _Block | None = self._blocks.get(place)
        if block is None:
            if not any([pairs for _, pairs in nodes]):
                return 0
            out = self._spare.pop(0) if self._spare else Buffer()
            is_sorted = self._layout.is_sorted(place.file)
            block = self._blocks[place] = _Block(place, self._writers[place.file], out, is_sorted)
        quads: Size
        if block.is_sorted:
            lines = canonical_lines(nodes, place, self._layout)
            block.lines += lines
            quads = len(lines)
        else:
            quads = block.writer.write(nodes, block.graph, block.out)
        block.quads += quads
        return quads

    def add_shared(self, place: Place, nodes: list[Node]) -> Size:
        if not nodes:
            return 0
        triples: set[tuple[bytes, Pair]] = self._shared.setdefault(place, set())
        given: Size = 0
        for subject, pairs in nodes:
            given += len(pairs)
            for pair in pairs:
                triples.add((subject, pair))
        self._shared_given += given
        return given

    def finish(self, stem: str | None) -> BatchParts:
        """With no `stem` to write under, the parts hold their bytes."""
        by_file: dict[str, list[_Block]] = {}
        for place, block in self._blocks.items():
            by_file.setdefault(place.file, []).append(block)
        own = []
        for number, (file, blocks) in enumerate(by_file.items()):
            content = _put(self._chunks(blocks), stem and f"{stem}-{number}")
            own.append(Part(file, sum([block.quads for block in blocks]), content))
        if not self._shared_given:
            return BatchParts(own, None)
        content = _put([_packed(shared_rows(self._shared))], stem and f"{stem}-shared")
        return BatchParts(own, Part("", self._shared_given, content))

    def _chunks(self, blocks: list[_Block]) -> list[bytes | Buffer]:
        if blocks[0].is_sorted:
            return [_packed([line for block in blocks for line in block.lines])]
        chunks: list[bytes | Buffer] = []
        for block in blocks:
            before, after = block.writer.around(block.graph)
            chunks += [block.writer.separator if chunks else b"", before, block.out, after]
        ending = self._layout.name.compression
        return [compress(_joined(chunks), ending)] if ending else chunks


def _packed(rows: list[bytes]) -> bytes:
    return msgspec.msgpack.encode(sorted_run(rows))


def _joined(chunks: list[bytes | Buffer]) -> bytes:
    return b"".join([chunk if isinstance(chunk, bytes) else chunk.content() for chunk in chunks])


def _put(chunks: list[bytes | Buffer], location: str | None) -> bytes | str:
    if location is None:
        return _joined(chunks)
    with open_file(location, "wb") as file:
        for chunk in chunks:
            if isinstance(chunk, bytes):
                file.write(chunk)
            else:
                chunk.write_to(file)
    return location
