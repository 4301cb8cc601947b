"""A table on disk, from a key to a few bytes.

Rows lie in the order of their keys' checksums. A directory of offsets by the checksum's first bits
leads to a bucket of a few rows, which `find` searches. Keys and values are UTF-8, so the bytes that
mark a row's parts occur nowhere else.
"""

import mmap
from array import array
from pathlib import Path
from typing import Any
from zlib import crc32

from squashage.model.sizes import Size
from squashage.rdf.buffer import Buffer

CHECKSUM_BYTES = 4
START_OF_ROW, END_OF_KEY = b"\xff", b"\xfe"
_ROWS_IN_A_BUCKET = 6
_MOST_BITS = 24
_ROWS_WRITTEN_AT_ONCE = 4096
# A larger table is read a bucket at a time, which is slower and costs a worker no memory.
_LARGEST_MAPPED = 64 << 20


def start_row(key: bytes, row: Buffer) -> None:
    """Up to its value. The checksum comes first, so that sorting gives the table's order."""
    row.clear()
    row.add_word(crc32(key))
    row.add(START_OF_ROW)
    row.add(key)
    row.add(END_OF_KEY)


class TableWriter:
    """Takes the rows in their order."""

    def __init__(self, path: Path, most_rows: int) -> None:
        self._file = path.open("wb")
        self._bits: Size = min((most_rows // _ROWS_IN_A_BUCKET).bit_length(), _MOST_BITS)
        self._unused_bits: Size = _MOST_BITS - self._bits
        self._directory = array("Q")
        self._buckets: Size = 0
        self._size: Size = 0
        self._out = Buffer()
        self._room: Size = _ROWS_WRITTEN_AT_ONCE

    def add(self, row: bytes, end: Size) -> None:
        """The value is what follows `start_row`'s bytes, up to `end`."""
        bucket: Size = row[0]
        bucket = ((bucket * 256 + row[1]) * 256 + row[2]) >> self._unused_bits
        self._start_buckets(bucket + 1)
        start: Size = CHECKSUM_BYTES
        self._out.add_part(row, start, end)
        self._size += end - start
        self._room -= 1
        if not self._room:
            self._flush()

    def _flush(self) -> None:
        self._out.write_to(self._file)
        self._out.clear()
        self._room = _ROWS_WRITTEN_AT_ONCE

    def _start_buckets(self, count: Size) -> None:
        while self._buckets < count:
            self._directory.append(self._size)
            self._buckets += 1

    def close(self) -> None:
        self._start_buckets((1 << self._bits) + 1)
        with self._file:
            self._flush()
            self._file.write(self._directory)
            self._file.write(bytes([self._bits]))


class Table:
    """Reads what `TableWriter` wrote."""

    def __init__(self, path: Path) -> None:
        self._file: Any = None
        self._file = path.open("rb", buffering=0)
        end = self._file.seek(-1, 2)
        bits = self._file.read(1)[0]
        self._shift: Size = 8 * CHECKSUM_BYTES - bits
        self._directory = array("Q")
        self._file.seek(end - ((1 << bits) + 1) * self._directory.itemsize)
        self._directory.fromfile(self._file, (1 << bits) + 1)
        self._mapped = None
        if end <= _LARGEST_MAPPED:
            self._mapped = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)

    def __del__(self) -> None:
        if self._file is not None:
            self._file.close()

    def get(self, key: bytes) -> bytes | None:
        bucket: Size = crc32(key)
        bucket >>= self._shift
        start, end = self._directory[bucket], self._directory[bucket + 1]
        rows: bytes
        if self._mapped is None:
            self._file.seek(start)
            rows = self._file.read(end - start)
        else:
            rows = self._mapped[start:end]
        marked: bytes = START_OF_ROW + key + END_OF_KEY
        at: Size = rows.find(marked)
        if at < 0:
            return None
        at += len(marked)
        stop: Size = rows.find(START_OF_ROW, at)
        return rows[at : len(rows) if stop < 0 else stop]
