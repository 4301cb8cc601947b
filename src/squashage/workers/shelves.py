"""Bringing together the rows that have one key, when there are more than fit in memory.

A worker puts its rows on shelves by their keys' checksums. Whoever gathers them then reads the same
few shelves of every batch at a time.
"""

from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from squashage.workers.keyed_rows import bucketed

CHECKSUM_BITS, SHELF_BITS = 32, 8
SHELVES = 1 << SHELF_BITS
BYTES_READ_AT_ONCE = 1 << 20


class Shelved(NamedTuple):
    """One batch's rows."""

    rows: bytes
    ends: bytes
    """Of each shelf."""


def shelved(rows: bytes) -> Shelved:
    return Shelved(*bucketed(rows, CHECKSUM_BITS - SHELF_BITS, 0, SHELVES, 0))


class Shelves:
    """Takes each batch's rows, and keeps them in one file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._batches: list[tuple[int, array[int]]] = []
        self._size = 0

    def add(self, batch: Shelved) -> None:
        if batch.rows:
            with self._path.open("ab") as file:
                file.write(batch.rows)
            self._batches.append((self._size, array("Q", bytes(8) + batch.ends)))
            self._size += len(batch.rows)

    def take(self) -> Iterator[tuple[range, bytes]]:
        """Some shelves, with their rows in the order of the batches. It leaves none."""
        batches, self._batches = self._batches, []
        step = max(1, SHELVES * BYTES_READ_AT_ONCE // (self._size + 1))
        self._size = 0
        with self._path.open("a+b", buffering=0) as file:
            for first in range(0, SHELVES, step):
                some, pieces = range(first, min(first + step, SHELVES)), []
                for offset, bounds in batches:
                    file.seek(offset + bounds[some.start])
                    pieces.append(file.read(bounds[some.stop] - bounds[some.start]))
                yield some, b"".join(pieces)
        self._path.unlink()
