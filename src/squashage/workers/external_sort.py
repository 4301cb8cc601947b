"""Sorting more rows than fit in memory."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

PARTITIONS = 256
BYTES_IN_MEMORY = 24 << 20
_ROW_OVERHEAD = 48


class Spill:
    """Rows of bytes that start with a hash, so that their first byte spreads them evenly."""

    def __init__(self, path: Path) -> None:
        self.count = 0
        self._path = path
        self._held: list[list[bytes]] = [[] for _ in range(PARTITIONS)]
        self._held_bytes = 0
        self._chunks: list[list[tuple[int, int]]] = [[] for _ in range(PARTITIONS)]

    def extend(self, rows: Iterable[bytes]) -> None:
        rows = list(rows)
        held = self._held
        for row in rows:
            held[row[0]].append(row)
        self.count += len(rows)
        self._held_bytes += sum(map(len, rows)) + _ROW_OVERHEAD * len(rows)
        if self._held_bytes > BYTES_IN_MEMORY:
            self._flush()

    def _flush(self) -> None:
        with self._path.open("ab") as file:
            for rows, chunks in zip(self._held, self._chunks, strict=True):
                if rows:
                    chunks.append((file.tell(), file.write(msgspec.msgpack.encode(rows))))
                    rows.clear()
        self._held_bytes = 0

    def drain(self) -> Iterator[list[bytes]]:
        """Every partition in turn, sorted. The rows are gone afterwards."""
        for first_byte, chunks in enumerate(self._chunks):
            rows, self._held[first_byte] = self._held[first_byte], []
            if chunks:
                with self._path.open("rb") as file:
                    for offset, size in chunks:
                        file.seek(offset)
                        rows += msgspec.msgpack.decode(file.read(size))
            rows.sort()
            yield rows
        self._path.unlink(missing_ok=True)
