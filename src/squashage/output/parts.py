"""A batch's share of each output file, made by the worker that projects the batch."""

import os
from contextlib import ExitStack, suppress
from typing import IO, NamedTuple

import msgspec

from squashage.engine.writers import Writer
from squashage.model.on_demand import OnDemand
from squashage.model.sizes import Size
from squashage.output.layout import Layout, Place
from squashage.output.rows import canonical_lines, shared_rows
from squashage.rdf.buffer import Buffer
from squashage.rdf.node import Node
from squashage.rdf.triples import Pair
from squashage.storage.addresses import is_url
from squashage.storage.compression import compress
from squashage.storage.locations import open_file
from squashage.workers.external_sort import sorted_run

# Writing less at once, or a whole batch, is slower.
_PASSED_ON_AT: Size = 1 << 20
_QUADS_AT_ONCE: Size = 2048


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


class Outlet:
    """What a batch has for one graph in one file."""

    def __init__(self, place: Place, layout: Layout, writer: Writer, parts: "Parts") -> None:
        self.place = place
        self.graph: str | None = place.graph
        self.writer = writer
        self.out = Buffer()
        self.is_sorted: bool = layout.is_sorted(place.file)
        self.lines: list[bytes] = []
        """In place of the buffer, if the file is sorted."""
        self.quads: Size = 0
        self.shared: set[tuple[bytes, Pair]] = set()
        self.shared_given: Size = 0
        self._layout = layout
        self._parts = parts

    def add(self, nodes: list[Node]) -> Size:
        """Returns the number of quads."""
        before: Size = self.quads
        if self.is_sorted:
            lines = canonical_lines(nodes, self.place, self._layout)
            self.lines += lines
            self._count(len(lines))
        elif quads_in(nodes) < _QUADS_AT_ONCE:
            self._write(nodes)
        else:
            # Else all the text of a huge record would be in memory at once.
            for node in self.writer.pieces(nodes, _QUADS_AT_ONCE):
                self._write([node])
        return self.quads - before

    def _write(self, nodes: list[Node]) -> None:
        self._count(self.writer.write(nodes, self.graph, self.out))
        if self.out.size() > _PASSED_ON_AT:
            self._parts.pass_on(self)

    def _count(self, quads: Size) -> None:
        if quads and not self.quads:
            self._parts.begun.append(self)
        self.quads += quads

    def add_shared(self, nodes: list[Node]) -> Size:
        given: Size = 0
        node: Node
        for node in nodes:
            given += node.size()
            for pair in node.pairs():
                self.shared.add((node.subject, pair))
        self.shared_given += given
        return given


class Parts:
    """Gathers the parts of one batch after another."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._writers = OnDemand(layout.writer)
        self._stem: str | None = None
        self._may_pass_on = False
        self._outlets: dict[Place, Outlet] = {}
        self.begun: list[Outlet] = []
        """The outlets that have text, in the order in which they got it."""
        self._passed_on: dict[str, IO[bytes]] = {}
        """By file, the part that has its start already."""

    def start(self, stem: str | None, spare: str | None) -> None:
        """With no `stem` to write under, the parts hold their bytes. A `spare` is written over."""
        self._stem = stem
        if spare is not None:
            # An earlier try at this batch may have taken it.
            with suppress(FileNotFoundError):
                os.rename(spare, f"{stem}-0")
        self._may_pass_on = not (stem is None or is_url(stem) or self._layout.name.compression)

    def close(self) -> None:
        """After each batch, whether it was finished or not."""
        files, self._passed_on, self._outlets, self.begun = self._passed_on, {}, {}, []
        with ExitStack() as stack:
            for file in files.values():
                stack.callback(file.close)

    def outlet(self, place: Place) -> Outlet:
        if place not in self._outlets:
            writer = self._writers[place.file]
            self._outlets[place] = Outlet(place, self._layout, writer, self)
        return self._outlets[place]

    def pass_on(self, outlet: Outlet) -> None:
        """Most batches have one block of the graph and one of provenance. Neither need wait."""
        number: Size
        for number in range(min(len(self.begun), 2) if self._may_pass_on else 0):
            if self.begun[number] is outlet and self._comes_first(outlet, number):
                self._write_start(outlet, number)

    def _comes_first(self, outlet: Outlet, number: Size) -> bool:
        if outlet.writer.separator:
            # Such a writer looks in the buffer for whether a node came before.
            return False
        return number == 0 or self.begun[0].place.file != outlet.place.file

    def _write_start(self, outlet: Outlet, number: Size) -> None:
        name = outlet.place.file
        if name not in self._passed_on:
            self._passed_on[name] = _open_part(f"{self._stem}-{number}")
            self._passed_on[name].write(outlet.writer.around(outlet.graph)[0])
        outlet.out.write_to(self._passed_on[name])
        outlet.out.clear()

    def finish(self) -> BatchParts:
        by_file: dict[str, list[Outlet]] = {}
        for outlet in self.begun:
            by_file.setdefault(outlet.place.file, []).append(outlet)
        own, stem = [], self._stem
        for number, (file, blocks) in enumerate(by_file.items()):
            content = _put(
                self._chunks(blocks), stem and f"{stem}-{number}", self._passed_on.get(file)
            )
            own.append(Part(file, sum([block.quads for block in blocks]), content))
        outlets = self._outlets.values()
        given = sum([outlet.shared_given for outlet in outlets])
        shared = {outlet.place: outlet.shared for outlet in outlets if outlet.shared}
        if not given:
            return BatchParts(own, None)
        content = _put([_packed(shared_rows(shared))], stem and f"{stem}-shared", None)
        return BatchParts(own, Part("", given, content))

    def _chunks(self, blocks: list[Outlet]) -> list[bytes | Buffer]:
        if blocks[0].is_sorted:
            return [_packed([line for block in blocks for line in block.lines])]
        chunks: list[bytes | Buffer] = []
        for block in blocks:
            before, after = block.writer.around(block.graph)
            chunks += [block.writer.separator if chunks else b"", before, block.out, after]
        if blocks[0].place.file in self._passed_on:
            return chunks[2:]
        ending = self._layout.name.compression
        return [compress(_joined(chunks), ending)] if ending else chunks


def quads_in(nodes: list[Node]) -> Size:
    quads: Size = 0
    node: Node
    for node in nodes:
        quads += node.size()
    return quads


def _packed(rows: list[bytes]) -> bytes:
    return msgspec.msgpack.encode(sorted_run(rows))


def _joined(chunks: list[bytes | Buffer]) -> bytes:
    return b"".join([chunk if isinstance(chunk, bytes) else chunk.content() for chunk in chunks])


def _put(
    chunks: list[bytes | Buffer], location: str | None, begun: IO[bytes] | None
) -> bytes | str:
    if location is None:
        return _joined(chunks)
    with begun or _open_part(location) as file:
        for chunk in chunks:
            if isinstance(chunk, bytes):
                file.write(chunk)
            else:
                chunk.write_to(file)
        if not is_url(location):
            file.truncate()
    return location


def _open_part(location: str) -> IO[bytes]:
    if is_url(location):
        return open_file(location, "wb")
    return open(location, "wb", opener=_without_emptying)


def _without_emptying(path: str, flags: int) -> int:
    """A spare keeps its length until the part is whole, or the system would free its pages."""
    return os.open(path, flags & ~os.O_TRUNC, 0o666)
