"""Compressed files, by their endings."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import IO

_ZSTANDARD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": _ZSTANDARD}
ENDINGS = tuple(_MODULES)


def ending_of(name: str) -> str:
    ending = name[name.rfind(".") :].lower()
    return ending if ending in _MODULES else ""


@contextmanager
def decompressed(file: IO[bytes], ending: str) -> Iterator[IO[bytes]]:
    if not ending:
        yield file
        return
    with import_module(_MODULES[ending.lower()]).open(file, "rb") as plain:
        yield plain


def compress(data: bytes, ending: str) -> bytes:
    """One whole member. Members in a row are a valid file, so each worker makes its own."""
    if not ending or not data:
        return data
    module = import_module(_MODULES[ending.lower()])
    options = {"compresslevel": 4, "mtime": 0} if ending.lower() == ".gz" else {}
    member: bytes = module.compress(data, **options)
    return member
