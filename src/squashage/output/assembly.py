"""Putting the parts together, in order, into the staged files."""

import heapq
import os
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path

import msgspec

from squashage.errors import OutputError
from squashage.model.on_demand import OnDemand
from squashage.output.formats import Writer
from squashage.output.layout import Layout, Place
from squashage.output.parts import Part, count_quads, sortable_lines
from squashage.output.staging import Staging
from squashage.rdf.terms import Node
from squashage.storage.compression import compress
from squashage.storage.locations import is_url, open_file, store_errors
from squashage.workers.external_sort import Spill

_MOST_MERGED_AT_ONCE = 100
_LINES_IN_A_BLOCK = 20_000


def _take(content: bytes | str) -> bytes:
    if isinstance(content, bytes):
        return content
    with store_errors(content, OutputError), open_file(content) as file:
        data = file.read()
    if not is_url(content):
        os.unlink(content)
    return data


class Assembly:
    def __init__(self, layout: Layout, staging: Staging) -> None:
        self._layout = layout
        self._staging = staging
        self._writers: dict[str, Writer] = OnDemand(layout.writer)
        self._shared = Spill(staging.work / "shared.spill")
        self._sorted_runs: dict[str, list[Path]] = {}
        self._runs_made = 0
        self.quads: Counter[str] = Counter()
        """For each file that has been started."""

    def _is_sorted(self, file: str) -> bool:
        layout = self._layout
        return layout.canonical and file not in (layout.provenance_file, layout.ontology_file)

    def _append(self, file: str, content: bytes | str, quads: int) -> None:
        writer = self._writers[file]
        lead = writer.separator if file in self.quads else writer.head
        self.quads[file] += quads
        with self._staging.path(file).open("ab") as staged:
            staged.write(compress(lead, self._layout.name.compression))
            if isinstance(content, bytes) or is_url(content):
                staged.write(_take(content))
                return
            with open(content, "rb") as part:
                shutil.copyfileobj(part, staged, 1 << 18)
        os.unlink(content)

    def add(self, part: Part) -> None:
        if self._is_sorted(part.file):
            self._add_sorted_run(part.file, [_take(part.content)])
        else:
            self._append(part.file, part.content, part.quads)

    def add_shared(self, part: Part) -> None:
        self._shared.extend(msgspec.msgpack.decode(_take(part.content)))

    def add_nodes(self, place: Place, nodes: Sequence[Node]) -> None:
        if self._is_sorted(place.file):
            self._add_sorted_run(place.file, sorted(sortable_lines(nodes, place, self._layout)))
        else:
            self._write(place, nodes)

    def _write(self, place: Place, nodes: Sequence[Node]) -> None:
        writer = self._writers[place.file]
        block = b"".join(writer.block([writer.text(nodes, place.graph)], place.graph))
        self._append(place.file, compress(block, self._layout.name.compression), count_quads(nodes))

    def write_shared(self) -> int:
        """Writes each shared triple once, and returns how many there were."""
        written = 0
        for rows in self._shared.drain():
            cells = [
                row[1:].decode(errors="surrogateescape").split("\0") for row in dict.fromkeys(rows)
            ]
            written += len(cells)
            for (file, graph), in_place in groupby(cells, itemgetter(0, 1)):
                by_subject = groupby(in_place, itemgetter(2))
                nodes = [(subject, [row[3] for row in group]) for subject, group in by_subject]
                self.add_nodes(Place(file, graph or None), nodes)
        return written

    def _add_sorted_run(self, file: str, lines: Iterable[bytes]) -> None:
        self._runs_made += 1
        path = self._staging.work / f"sorted-{self._runs_made}"
        with path.open("wb") as run:
            run.writelines(lines)
        self._sorted_runs.setdefault(file, []).append(path)

    def write_sorted(self) -> None:
        for file, runs in self._sorted_runs.items():
            while len(runs) > _MOST_MERGED_AT_ONCE:
                self._add_sorted_run(file, _merged(runs[:_MOST_MERGED_AT_ONCE]))
                del runs[:_MOST_MERGED_AT_ONCE]
            lines = _merged(runs)
            while block := list(islice(lines, _LINES_IN_A_BLOCK)):
                self._write_lines(file, block)

    def _write_lines(self, file: str, lines: list[bytes]) -> None:
        if self._layout.format in ("nquads", "ntriples"):
            content = b"".join([line[1:] for line in lines])
            self._append(file, compress(content, self._layout.name.compression), len(lines))
            return
        cells = [line.decode()[:-3].split("\t") for line in lines]
        for graph, in_graph in groupby(cells, itemgetter(0)):
            by_subject = groupby((triple.split(" ", 1) for _, triple in in_graph), itemgetter(0))
            nodes = [(subject, [pair for _, pair in group]) for subject, group in by_subject]
            self._write(Place(file, graph or None), nodes)

    def close(self, file: str) -> None:
        with self._staging.path(file).open("ab") as staged:
            staged.write(compress(self._writers[file].foot, self._layout.name.compression))


def _merged(runs: list[Path]) -> Iterator[bytes]:
    with ExitStack() as stack:
        yield from heapq.merge(*[stack.enter_context(run.open("rb")) for run in runs])
    for run in runs:
        run.unlink()
