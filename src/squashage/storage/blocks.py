"""Blocks of bytes as a file, for the libraries that want one."""

import io
from collections.abc import Iterable
from typing import Any


class BlockFile(io.RawIOBase):
    """It is read once, from its start."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._block = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any, /) -> int:
        if size := self._block.readinto(buffer):
            return size
        self._block = io.BytesIO(next(self._blocks, b""))
        return self._block.readinto(buffer)
