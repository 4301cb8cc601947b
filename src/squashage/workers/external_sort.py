"""Sorting more rows of bytes than fit in memory.

Workers sort their own rows into runs. The runs lie in one file, and are merged a chunk at a time.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import msgspec

Run = list[bytes]
"""Sorted rows, packed in chunks."""

CHUNK_BYTES = 12 << 10
MOST_MERGED_AT_ONCE = 200
BYTES_SORTED_AT_ONCE = 24 << 20


def sorted_run(rows: Iterable[bytes]) -> Run:
    return list(_chunks(sorted(rows)))


def _chunks(rows: list[bytes]) -> Iterator[bytes]:
    length = max(1, CHUNK_BYTES * len(rows) // (sum(map(len, rows)) + 1))
    for start in range(0, len(rows), length):
        yield msgspec.msgpack.encode(rows[start : start + length])


class _Reading:
    """One run in the file, and those of its rows that are next."""

    def __init__(self, file: IO[bytes], span: range) -> None:
        self._file = file
        self._offset, self._end = span.start, span.stop
        self.rows = self._next_chunk()
        self._enough = len(self.rows) // 2

    def _next_chunk(self) -> list[bytes]:
        if self._offset == self._end:
            return []
        self._file.seek(self._offset)
        size = int.from_bytes(self._file.read(8))
        self._offset += 8 + size
        rows: list[bytes] = msgspec.msgpack.decode(self._file.read(size))
        return rows

    def take_up_to(self, last: bytes) -> list[bytes]:
        taken: list[bytes] = []
        while self.rows and self.rows[-1] <= last:
            taken += self.rows
            self.rows = self._next_chunk()
        count = bisect_right(self.rows, last)
        taken += self.rows[:count]
        del self.rows[:count]
        if len(self.rows) < self._enough:
            # Else each run in turn would be nearly used up, and keep the next block small.
            self.rows += self._next_chunk()
        return taken


class ExternalSort:
    """Takes runs, and gives all of their rows in order."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._spans: list[range] = []
        self._waiting: list[bytes] = []
        self._size = 0

    def extend(self, rows: list[bytes]) -> None:
        """Rows in any order."""
        self._waiting += rows
        self._size += sum(map(len, rows))
        if self._size >= BYTES_SORTED_AT_ONCE:
            self.spill()

    def spill(self) -> None:
        self.add(sorted_run(self._waiting))
        self._waiting, self._size = [], 0

    def add(self, run: Iterable[bytes]) -> None:
        with self._path.open("ab") as file:
            start = file.tell()
            for chunk in run:
                file.write(len(chunk).to_bytes(8) + chunk)
            if file.tell() > start:
                self._spans.append(range(start, file.tell()))

    def blocks(self) -> Iterator[list[bytes]]:
        """The rows in order, some thousands at a time, and equal ones together. Only once."""
        self.spill()
        while len(self._spans) > MOST_MERGED_AT_ONCE:
            first = self._spans[:MOST_MERGED_AT_ONCE]
            del self._spans[:MOST_MERGED_AT_ONCE]
            self.add(chunk for block in self._merged(first) for chunk in _chunks(block))
        if self._spans:
            yield from self._merged(self._spans)
        self._spans = []
        self._path.unlink(missing_ok=True)

    def _merged(self, spans: list[range]) -> Iterator[list[bytes]]:
        with self._path.open("rb") as file:
            runs = [_Reading(file, span) for span in spans]
            while runs := [run for run in runs if run.rows]:
                # No row that is still on disk comes before this one.
                last = min(run.rows[-1] for run in runs)
                block: list[bytes] = []
                for run in runs:
                    block += run.take_up_to(last)
                block.sort()
                yield block
