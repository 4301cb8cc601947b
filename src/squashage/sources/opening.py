"""Opening a dump's file, which must still be as it was when the run listed it."""

import errno
import io
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

from squashage.errors import InputError
from squashage.sources.files import InputFile
from squashage.storage.addresses import is_s3, is_url
from squashage.storage.locations import file_system, open_file, store_errors, version_of


@contextmanager
def open_listed(file: InputFile) -> Iterator[IO[bytes]]:
    with (_open_remote if is_url(file.location) else _open_local)(file) as opened:
        yield opened


@contextmanager
def _open_local(file: InputFile) -> Iterator[IO[bytes]]:
    try:
        opened = open_file(file.location)
    except FileNotFoundError:
        raise _changed(file, "was removed") from None
    with opened:
        yield opened
        _compare_local(file, opened.fileno())


def read_local(file: InputFile) -> bytes:
    """All of a small file, with as few calls as can be."""
    try:
        descriptor = os.open(file.location, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    except FileNotFoundError:
        raise _changed(file, "was removed") from None
    try:
        if file.offset:
            os.lseek(descriptor, file.offset, os.SEEK_SET)
        content = b""
        while len(content) < file.size and (more := os.read(descriptor, file.size - len(content))):
            content += more
        _compare_local(file, descriptor)
        return content
    finally:
        os.close(descriptor)


def _compare_local(file: InputFile, descriptor: int) -> None:
    # A pipe has no size to compare, and the spool no stamp.
    if file.stamp and file.size >= 0:
        status = os.fstat(descriptor)
        if (status.st_size, status.st_mtime_ns) != (file.size, file.stamp):
            raise _changed(file, "changed")


@contextmanager
def _open_remote(file: InputFile) -> Iterator[IO[bytes]]:
    with _remote_errors(file):
        opened: Any = open_file(file.location)
    with opened:
        if is_s3(file.location):
            # s3fs has just asked for these, and has each read refused if they no longer hold.
            _compare(file, opened.details)
        reader: Any = _RemoteReader(file, opened)
        yield reader
    if not is_s3(file.location):
        with _remote_errors(file):
            system, path = file_system(file.location)
            _compare(file, system.info(path))


def _compare(file: InputFile, info: Mapping[str, Any]) -> None:
    if info["type"] == "directory":
        raise _changed(file, "was removed")
    if file.size >= 0 and info["size"] != file.size:
        raise _changed(file, "changed")
    if file.version and version_of(info) not in ("", file.version):
        raise _changed(file, "changed")


class _RemoteReader(io.BufferedIOBase):
    """A remote file whose faults are blamed on the store, even from inside a decompressor."""

    def __init__(self, file: InputFile, opened: IO[bytes]) -> None:
        self._file = file
        self._opened = opened

    def read(self, size: int | None = -1, /) -> bytes:
        with _remote_errors(self._file):
            return self._opened.read(-1 if size is None else size)

    def read1(self, size: int = -1, /) -> bytes:
        return self.read(size)

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        return self._opened.seek(offset, whence)

    def tell(self) -> int:
        return self._opened.tell()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


@contextmanager
def _remote_errors(file: InputFile) -> Iterator[None]:
    with store_errors(file.location, InputError):
        try:
            yield
        except FileNotFoundError:
            raise _changed(file, "was removed") from None
        except OSError as error:
            # The number of s3fs's `FileExpired`.
            if error.errno == errno.EBUSY and is_s3(file.location):
                raise _changed(file, "changed") from None
            raise


def _changed(file: InputFile, how: str) -> InputError:
    fix = "Run again once nothing writes to the dump."
    return InputError("INPUT_CHANGED", f"the file {how} during the run", file.name, fix)
