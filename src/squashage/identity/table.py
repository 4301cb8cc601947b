"""A table on disk, from a key to a few bytes.

Rows lie in the order of their keys' checksums. A directory of offsets by the checksum's first bits
leads to a bucket of a few rows, which `bytes.find` searches. Keys and values are UTF-8, so the
bytes that mark a row's parts occur nowhere else.
"""

import mmap
from array import array
from pathlib import Path
from zlib import crc32

from squashage.model.sizes import Size

END_OF_KEY = b"\xfe"
CHECKSUM_BYTES = 4
_START_OF_ROW = b"\xff"
_ROWS_IN_A_BUCKET = 6
_MOST_BITS = 24
# A larger table is read a bucket at a time, which is slower and costs a worker no memory.
_LARGEST_MAPPED = 48 << 20


def sortable(key: bytes) -> bytes:
    """What a row starts with, so that sorting puts it in the table's order."""
    return crc32(key).to_bytes(CHECKSUM_BYTES) + key + END_OF_KEY


class TableWriter:
    """Takes the rows in their order, a block at a time."""

    def __init__(self, path: Path, most_rows: int) -> None:
        self._file = path.open("wb")
        self._bits: Size = min((most_rows // _ROWS_IN_A_BUCKET).bit_length(), _MOST_BITS)
        self._directory = array("Q")
        self._buckets: Size = 0
        self._size: Size = 0
        self._rows: list[bytes] = []

    def add(self, head: bytes, value: bytes) -> None:
        """`head` is what `sortable` gave."""
        bucket: Size = head[0]
        bucket = ((bucket * 256 + head[1]) * 256 + head[2]) >> (_MOST_BITS - self._bits)
        self._start_buckets(bucket + 1)
        row: bytes = _START_OF_ROW + head[CHECKSUM_BYTES:] + value
        self._size += len(row)
        self._rows.append(row)
        if len(self._rows) == 4096:
            self._file.write(b"".join(self._rows))
            self._rows.clear()

    def _start_buckets(self, count: Size) -> None:
        while self._buckets < count:
            self._directory.append(self._size)
            self._buckets += 1

    def close(self) -> None:
        self._start_buckets((1 << self._bits) + 1)
        with self._file:
            self._file.write(
                b"".join([*self._rows, self._directory.tobytes(), bytes([self._bits])])
            )


class Table:
    """Reads what `TableWriter` wrote."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("rb", buffering=0)
        end = self._file.seek(-1, 2)
        bits = self._file.read(1)[0]
        self._shift: Size = 8 * CHECKSUM_BYTES - bits
        self._directory = array("Q")
        size = ((1 << bits) + 1) * self._directory.itemsize
        self._file.seek(end - size)
        self._directory.frombytes(self._file.read(size))
        self._mapped = None
        if end <= _LARGEST_MAPPED:
            self._mapped = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)

    def __del__(self) -> None:
        if getattr(self, "_file", None):
            self._file.close()

    def get(self, key: bytes) -> bytes | None:
        bucket = crc32(key) >> self._shift
        start, end = self._directory[bucket], self._directory[bucket + 1]
        rows: bytes
        if self._mapped is None:
            self._file.seek(start)
            rows = self._file.read(end - start)
        else:
            rows = self._mapped[start:end]
        found: Size = rows.find(_START_OF_ROW + key + END_OF_KEY)
        if found < 0:
            return None
        found += len(key) + 2
        after: Size = rows.find(_START_OF_ROW, found)
        return rows[found:] if after < 0 else rows[found:after]
