"""Compressed files, by their endings."""

import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import IO, Any

_ZSTANDARD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_ZIP = "zipfile" if sys.version_info >= (3, 14) else "backports.zstd.zipfile"
_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": _ZSTANDARD}
_BLOCK = 1 << 20


def ending_of(name: str) -> str:
    ending = name[name.rfind(".") :].lower()
    return ending if ending in _MODULES else ""


def zip_archive(file: IO[bytes]) -> Any:
    """A `ZipFile` that also reads members packed with Zstandard."""
    return import_module(_ZIP).ZipFile(file)


@contextmanager
def decompressed(file: IO[bytes], ending: str) -> Iterator[IO[bytes]]:
    if not ending:
        yield file
        return
    module, options = import_module(_MODULES[ending.lower()]), {}
    if ending.lower() == ".zst":
        # Large public dumps are made with `zstd --long=31`, which is past the default limit.
        limit = module.DecompressionParameter.window_log_max
        options = {"options": {limit: limit.bounds()[1]}}
    with module.open(file, "rb", **options) as plain:
        yield plain


def is_damage(error: Exception) -> bool:
    """Whether gzip or Zstandard raised it for bytes that are not theirs."""
    return isinstance(error, zlib.error | import_module(_ZSTANDARD).ZstdError)


def plain_blocks(file: IO[bytes], ending: str) -> Iterator[bytes]:
    """Raises `EOFError` at a break, after all that came before it."""
    if ending in (".bz2", ".xz"):
        module = import_module(_MODULES[ending])
        start = module.BZ2Decompressor if ending == ".bz2" else module.LZMADecompressor
        yield from _every_stream(file, start)
        return
    with decompressed(file, ending) as plain:
        # `read1` hands over what it has before it meets a break; `read` would drop that.
        yield from iter(partial(getattr(plain, "read1", plain.read), _BLOCK), b"")


def _every_stream(file: IO[bytes], start: Callable[[], Any]) -> Iterator[bytes]:
    """`bz2.open` and `lzma.open` end without a word at padding, or at a damaged later stream."""
    stream, waiting = None, b""
    while (stream and not stream.needs_input) or (waiting := waiting or file.read(_BLOCK)):
        if stream is None:
            if not (waiting := waiting.lstrip(b"\0")):
                continue
            stream = start()
        yield stream.decompress(waiting, _BLOCK)
        stream, waiting = (None, stream.unused_data) if stream.eof else (stream, b"")
    if stream is not None:
        raise EOFError


def compress(data: bytes, ending: str) -> bytes:
    """One whole member. Members in a row are a valid file, so each worker makes its own."""
    if not ending or not data:
        return data
    module = import_module(_MODULES[ending.lower()])
    if ending.lower() != ".gz":
        return bytes(module.compress(data))
    member: bytes = module.compress(data, compresslevel=4, mtime=0)
    # The tenth byte names the system, and differs between versions of Python.
    return member[:9] + b"\xff" + member[10:]
