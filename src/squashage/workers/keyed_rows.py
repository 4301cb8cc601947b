"""Many rows in one text, so that none of them need be an object.

A row is `START_OF_ROW`, its key, `END_OF_KEY`, and its cells with `BETWEEN`. Keys and cells are
UTF-8, which has none of those bytes. A row without `END_OF_KEY` is all key.

Where there is a C compiler, `keyed_rows.pyx` takes the place of this file.
"""

from array import array
from collections import Counter
from itertools import accumulate
from typing import Any
from zlib import crc32

START_OF_ROW, END_OF_KEY, BETWEEN = b"\xff", b"\xfe", b"\xfd"


def checksum(key: bytes) -> int:
    return crc32(key)


def bucketed(rows: bytes, shift: int, first: int, count: int, offset: int) -> tuple[bytes, bytes]:
    """The rows by bucket, which is their key's checksum without its last `shift` bits.

    With them comes where each of the `count` buckets from `first` on ends, as 64-bit integers, if
    the text starts at `offset`.
    """
    buckets = [[b""] for _ in range(count)]
    for row in rows.split(START_OF_ROW)[1:]:
        buckets[(crc32(row.partition(END_OF_KEY)[0]) >> shift) - first].append(row)
    texts = list(map(START_OF_ROW.join, buckets))
    return b"".join(texts), array("Q", accumulate(map(len, texts), initial=offset))[1:].tobytes()


def without_repeats(rows: bytes) -> tuple[bytes, list[bytes]]:
    """The rows whose key no other has; and each of the rest, without its first byte."""
    each = rows.split(START_OF_ROW)[1:]
    keys = [row.partition(END_OF_KEY)[0] for row in each]
    if len(set(keys)) == len(keys):
        return rows, []
    counts = Counter(keys)
    alone, repeats = [b""], list[bytes]()
    for key, row in zip(keys, each, strict=True):
        (alone if counts[key] == 1 else repeats).append(row)
    return START_OF_ROW.join(alone), repeats


def cells_of(key: bytes, rows: Any, start: int, end: int) -> list[bytes] | None:
    """Of the first row with that key, in a stretch of some bytes or of a mapped file."""
    marked = START_OF_ROW + key + END_OF_KEY
    at = rows.find(marked, start, end)
    if at < 0:
        return None
    stop = rows.find(START_OF_ROW, at + 1, end)
    value: bytes = rows[at + len(marked) : end if stop < 0 else stop]
    return value.split(BETWEEN)
