"""A table on disk, from a key's hash to a few bytes. It costs a worker no memory to read.

Rows are sorted by hash. A directory of offsets by the hash's first bits leads to a bucket of
a dozen rows or so, which one read fetches and `bytes.find` searches.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterable
from hashlib import blake2b
from itertools import accumulate
from pathlib import Path

HASH_BYTES = 16
_ROWS_IN_A_BUCKET = 12
_MOST_BITS = 24


def key_hash(key: str) -> bytes:
    return blake2b(key.encode(), digest_size=HASH_BYTES).digest()


def row(hashed: bytes, value: bytes) -> bytes:
    return hashed + len(value).to_bytes(4, "big") + value


def write_table(path: Path, partitions: Iterable[list[bytes]], most_rows: int) -> None:
    """`partitions` are 256 sorted lists of rows, one for each first byte."""
    bits = min(max((most_rows // _ROWS_IN_A_BUCKET).bit_length(), 8), _MOST_BITS)
    directory = array("Q")
    with path.open("wb") as file:
        for first_byte, rows in enumerate(partitions):
            offsets = list(accumulate(map(len, rows), initial=file.tell()))
            for bucket in range(first_byte << (bits - 8), (first_byte + 1) << (bits - 8)):
                lowest = (bucket << (_MOST_BITS - bits)).to_bytes(3, "big")
                directory.append(offsets[bisect_left(rows, lowest)])
            file.write(b"".join(rows))
        directory.append(file.tell())
        file.write(directory.tobytes() + bytes([bits]))


class Table:
    def __init__(self, path: Path) -> None:
        self._file = path.open("rb", buffering=0)
        end = self._file.seek(-1, 2)
        bits = self._file.read(1)[0]
        self._shift = _MOST_BITS - bits
        self._directory = array("Q")
        size = ((1 << bits) + 1) * self._directory.itemsize
        self._file.seek(end - size)
        self._directory.frombytes(self._file.read(size))

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()

    def get(self, key: str) -> bytes | None:
        hashed = key_hash(key)
        bucket = int.from_bytes(hashed[:3], "big") >> self._shift
        start = self._directory[bucket]
        self._file.seek(start)
        rows = self._file.read(self._directory[bucket + 1] - start)
        found = rows.find(hashed)
        if found < 0:
            return None
        value = found + HASH_BYTES + 4
        return rows[value : value + int.from_bytes(rows[value - 4 : value], "big")]
