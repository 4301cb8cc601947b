"""A table on disk, from a key to a few cells.

Rows lie in the order of their keys' checksums. A directory of offsets by the checksum's first bits
leads to a bucket of a few rows, which `get` searches.
"""

import mmap
from array import array
from pathlib import Path
from typing import Any

from squashage.model.sizes import Size
from squashage.workers.keyed_rows import bucketed, cells_of, checksum
from squashage.workers.shelves import CHECKSUM_BITS, SHELF_BITS

_ROWS_IN_A_BUCKET = 5
_MOST_BITS = 24
# A larger table is read a bucket at a time, which is slower and costs a worker no memory.
_LARGEST_MAPPED = 64 << 20


class TableWriter:
    """Takes the rows of every shelf, in the shelves' order."""

    def __init__(self, path: Path, most_rows: int) -> None:
        self._file = path.open("wb")
        bits = (most_rows // _ROWS_IN_A_BUCKET).bit_length()
        self._bits = min(max(bits, SHELF_BITS), _MOST_BITS)
        self._directory = array("Q", [0])

    def add(self, shelves: range, rows: bytes) -> None:
        on_a_shelf = 1 << (self._bits - SHELF_BITS)
        first, count = shelves.start * on_a_shelf, len(shelves) * on_a_shelf
        text, ends = bucketed(rows, CHECKSUM_BITS - self._bits, first, count, self._directory[-1])
        self._file.write(text)
        self._directory.frombytes(ends)

    def close(self) -> None:
        with self._file:
            self._file.write(self._directory)
            self._file.write(bytes([self._bits]))


class Table:
    """Reads what `TableWriter` wrote."""

    def __init__(self, path: Path) -> None:
        self._file: Any = None
        self._file = path.open("rb", buffering=0)
        end = self._file.seek(-1, 2)
        bits = self._file.read(1)[0]
        self._shift: Size = CHECKSUM_BITS - bits
        self._directory = array("Q")
        self._file.seek(end - ((1 << bits) + 1) * self._directory.itemsize)
        self._directory.fromfile(self._file, (1 << bits) + 1)
        self._mapped = None
        if end <= _LARGEST_MAPPED:
            self._mapped = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)

    def __del__(self) -> None:
        if self._file is not None:
            self._file.close()

    def get(self, key: bytes) -> list[bytes] | None:
        bucket: Size = checksum(key) >> self._shift
        start: Size = self._directory[bucket]
        end: Size = self._directory[bucket + 1]
        if self._mapped is not None:
            return cells_of(key, self._mapped, start, end)
        self._file.seek(start)
        rows: bytes = self._file.read(end - start)
        return cells_of(key, rows, 0, len(rows))
