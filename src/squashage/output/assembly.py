"""Putting the parts together, in order, into the staged files."""

import os
import shutil
import sys
from collections import Counter
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import msgspec

from squashage.errors import OutputError
from squashage.model.on_demand import OnDemand
from squashage.output import rows
from squashage.output.layout import Layout, Place
from squashage.output.parts import BatchParts, quads_in
from squashage.output.staging import Staging
from squashage.rdf.node import Node
from squashage.storage.addresses import is_url
from squashage.storage.compression import compress
from squashage.storage.locations import open_file, store_errors
from squashage.workers.external_sort import ExternalSort, sorted_run

_LINES_IN_A_BLOCK = 20_000


def _take(content: bytes | str) -> bytes:
    if isinstance(content, bytes):
        return content
    with store_errors(content, OutputError), open_file(content) as file:
        data = file.read()
    if not is_url(content):
        os.unlink(content)
    return data


def _copy_to_the_end(part: str, staged: Path) -> None:
    """`sendfile` copies once, where reading and writing copy twice. It refuses the mode "ab"."""
    with open(part, "rb", buffering=0) as source, staged.open("r+b") as target:
        target.seek(0, os.SEEK_END)
        if sys.platform == "linux":
            with suppress(OSError):
                os.sendfile(target.fileno(), source.fileno(), None, os.path.getsize(part))
        # The rest, if there is any. A full disk fails here again.
        shutil.copyfileobj(source, target)


class Assembly:
    """The staged files of a build, as they grow."""

    def __init__(self, layout: Layout, staging: Staging) -> None:
        self._layout = layout
        self._staging = staging
        self._writers = OnDemand(layout.writer)
        self._shared = ExternalSort(staging.work / "shared.runs")
        self._shared_given = 0
        self._spare: str | None = None
        self._sorted: dict[str, ExternalSort] = OnDemand(self._new_sort)
        self.quads: Counter[str] = Counter()
        """For each file that has been started."""

    def _new_sort(self, _: str) -> ExternalSort:
        return ExternalSort(self._staging.work / f"sorted-{len(self._sorted)}.runs")

    def _append(self, file: str, content: bytes | str, quads: int) -> None:
        writer = self._writers[file]
        lead = writer.separator if file in self.quads else writer.head
        self.quads[file] += quads
        with self._staging.path(file).open("ab") as staged:
            staged.write(compress(lead, self._layout.name.compression))
            if isinstance(content, bytes) or is_url(content):
                staged.write(_take(content))
                return
        _copy_to_the_end(content, self._staging.path(file))
        if self._spare is None:
            self._spare = content
        else:
            os.unlink(content)

    def take_spare(self) -> str | None:
        """A part that has been copied. Writing over a file is quicker than making one."""
        spare, self._spare = self._spare, None
        return spare

    def add(self, parts: BatchParts) -> None:
        for part in parts.own:
            if self._layout.is_sorted(part.file):
                self._sorted[part.file].add(msgspec.msgpack.decode(_take(part.content)))
            else:
                self._append(part.file, part.content, part.quads)
        if parts.shared is not None:
            self._shared.add(msgspec.msgpack.decode(_take(parts.shared.content)))
            self._shared_given += parts.shared.quads

    def add_nodes(self, place: Place, nodes: list[Node]) -> None:
        if self._layout.is_sorted(place.file):
            lines = rows.canonical_lines(nodes, place, self._layout)
            self._sorted[place.file].add(sorted_run(lines))
        else:
            self._write(place, nodes)

    def _write(self, place: Place, nodes: list[Node]) -> None:
        block = self._writers[place.file].text(nodes, place.graph)
        self._append(place.file, compress(block, self._layout.name.compression), quads_in(nodes))

    def write_shared(self) -> int:
        """Writes each shared triple once, and returns how many repeats there were."""
        written = 0
        for place, nodes in rows.from_shared_rows(chain.from_iterable(self._shared.blocks())):
            self.add_nodes(place, nodes)
            written += quads_in(nodes)
        return self._shared_given - written

    def write_sorted(self) -> None:
        for file, sort in self._sorted.items():
            lines = chain.from_iterable(sort.blocks())
            while block := list(islice(lines, _LINES_IN_A_BLOCK)):
                self._write_lines(file, block)

    def _write_lines(self, file: str, lines: list[bytes]) -> None:
        if self._layout.format in ("nquads", "ntriples"):
            content = b"".join([line[1:] for line in lines])
            self._append(file, compress(content, self._layout.name.compression), len(lines))
            return
        for graph, nodes in rows.from_canonical_lines(lines):
            self._write(Place(file, graph), nodes)

    def close(self, file: str) -> None:
        with self._staging.path(file).open("ab") as staged:
            staged.write(compress(self._writers[file].foot, self._layout.name.compression))
