"""Input that cannot be read at an offset is unpacked, once, into one plain file."""

import io
import os
import posixpath
import re
import sys
import tarfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import msgspec

from squashage.errors import InputError, OutputError, SquashageError, reason
from squashage.sources.files import (
    DATA_ENDINGS,
    STANDARD_INPUT,
    InputFile,
    is_archive,
    is_tar,
    is_zip,
)
from squashage.sources.opening import open_listed
from squashage.sources.python_records import encoded
from squashage.storage import compression
from squashage.storage.blocks import BlockFile
from squashage.text.names import portable

_BLOCK = 1 << 20


class Spool:
    """The file in the work folder that holds all that was unpacked."""

    def __init__(self, folder: Path) -> None:
        self._folder = os.path.join(folder, "")
        self.cut_short: list[str] = []
        """The files whose unpacking broke off."""

    def unpack(self, file: InputFile, wanted: Callable[[str], bool]) -> Iterator[InputFile]:
        """The file itself if it is plain; else its content, or an archive's wanted members."""
        ending = compression.ending_of(file.name)
        if file.name.endswith(DATA_ENDINGS) and file.size >= 0:
            yield file
        elif file.entry == STANDARD_INPUT and not file.folder:
            yield self.add(file.name, compression.plain_blocks(sys.stdin.buffer, ""))
        elif ending or file.size < 0 or is_archive(file.name):
            with reading(file.name), open_listed(file) as packed:
                yield from self.unpack_opened(file.name, packed, file.name, wanted)
        else:
            yield file

    def unpack_opened(
        self, name: str, packed: IO[bytes], packed_as: str, wanted: Callable[[str], bool]
    ) -> Iterator[InputFile]:
        """`packed_as` is a name whose ending tells how."""
        if is_zip(packed_as):
            with self._seekable(packed) as whole:
                yield from self._members(name, whole, wanted)
        elif is_tar(packed_as):
            is_gzipped = packed_as.lower().endswith(".tgz")
            ending = ".gz" if is_gzipped else compression.ending_of(packed_as)
            yield from self._tar_members(name, compression.plain_blocks(packed, ending), wanted)
        else:
            yield self.add(name, compression.plain_blocks(packed, compression.ending_of(packed_as)))

    @contextmanager
    def _seekable(self, packed: IO[bytes]) -> Iterator[IO[bytes]]:
        """A zip is read from its end, so a download is first fetched whole."""
        if packed.seekable():
            yield packed
            return
        with self._work_file("download", "wb") as copy:
            for block in compression.plain_blocks(packed, ""):
                with _writing(self._folder):
                    copy.write(block)
        with self._work_file("download", "rb") as copy:
            yield copy

    @contextmanager
    def _work_file(self, name: str, mode: str) -> Iterator[IO[bytes]]:
        with _writing(self._folder):
            file = open(self._folder + name, mode)  # noqa: SIM115
        try:
            yield file
        finally:
            # Closing writes what is left in the buffer, so it too fails on a full disk.
            with _writing(self._folder):
                file.close()

    def _members(
        self, name: str, packed: IO[bytes], wanted: Callable[[str], bool]
    ) -> Iterator[InputFile]:
        with compression.zip_archive(packed) as archive:
            for member in archive.infolist():
                # Some Windows programs write backslashes, against the format.
                inner = _relative(member.filename.replace("\\", "/"))
                if not member.is_dir() and wanted(inner):
                    with archive.open(member) as content:
                        blocks = compression.plain_blocks(content, compression.ending_of(inner))
                        yield self.add(f"{name}/{inner}", blocks)

    def _tar_members(
        self, name: str, blocks: Iterator[bytes], wanted: Callable[[str], bool]
    ) -> list[InputFile]:
        # By name, since a member that was appended later replaces an earlier one.
        members: dict[str, InputFile] = {}
        links: dict[str, str] = {}
        stream = _Stream(blocks)
        is_whole = False
        try:
            with tarfile.open(fileobj=stream, mode="r|", encoding="utf-8") as archive:
                for member in archive:
                    inner = _in_tar(member.name)
                    if member.isdir() or not wanted(inner):
                        continue
                    if member.islnk() or member.issym():
                        folder = posixpath.dirname(member.name) if member.issym() else ""
                        links[inner] = _in_tar(posixpath.join(folder, member.linkname))
                    elif member.isfile():
                        content = io.BufferedReader(_Stream(_tar_blocks(archive, member)))
                        plain = compression.plain_blocks(content, compression.ending_of(inner))
                        members[inner] = self.add(f"{name}/{inner}", plain)
                is_whole = _is_at_its_end(archive)
        except tarfile.ReadError:
            # What came before a cut or a bad header is still good. If nothing did, it is no tar.
            if not members:
                raise
        if not is_whole or stream.broke_off:
            self.cut_short.append(name)
        for inner, target in links.items():
            if target in members:
                members[inner] = msgspec.structs.replace(members[target], name=f"{name}/{inner}")
        return list(members.values())

    def write_records(self, records: Iterable[Any]) -> InputFile:
        return self.add("records", map(_as_line, records), salvage=False)

    def add(self, name: str, blocks: Iterator[bytes], *, salvage: bool = True) -> InputFile:
        with self._work_file("spool", "ab") as spool:
            start = spool.tell()
            while True:
                try:
                    block = next(blocks, None)
                except EOFError:
                    # What came before the break is still good.
                    if not salvage:
                        raise
                    self.cut_short.append(name)
                    break
                if block is None:
                    break
                with _writing(self._folder):
                    spool.write(block)
            return InputFile(name, self._folder, "spool", spool.tell() - start, offset=start)


class _Stream(BlockFile):
    """It ends where the blocks break off."""

    broke_off = False

    def readinto(self, buffer: Any, /) -> int:
        try:
            return super().readinto(buffer)
        except EOFError:
            self.broke_off = True
            return 0


def _tar_blocks(archive: tarfile.TarFile, member: tarfile.TarInfo) -> Iterator[bytes]:
    """Straight from the archive, since `extractfile` drops the block in which it is cut off."""
    source = archive.extractfile(member) if member.issparse() else archive.fileobj
    assert source is not None
    left = member.size
    while left and (block := source.read(min(left, _BLOCK))):
        left -= len(block)
        yield block


def _is_at_its_end(archive: tarfile.TarFile) -> bool:
    """The library takes a header that is cut off or damaged for the end. Only zeros follow that.

    Reading on also gets to a compressed file's checksum.
    """
    rest = iter(lambda: archive.fileobj.read(_BLOCK), b"")
    return {any(block) for block in rest} == {False}


def _in_tar(member: str) -> str:
    return portable(_relative(posixpath.normpath(member)))


def _relative(member: str) -> str:
    return re.sub(r"^(\.{0,2}/)+", "", member)


def _as_line(record: Any) -> bytes:
    line = encoded(record)
    # A run of lines that are all bare strings or numbers would not be taken for JSON Lines.
    return line + b"\n" if line[:1] in b"{[" else b"[%b]\n" % line


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except SquashageError:
        raise
    except Exception as error:  # Each decompressor has error types of its own.
        cause = reason(error) if isinstance(error, OSError) else str(error)
        fix = (
            "Check that the file is whole and is what its ending says, or exclude it. "
            "If it is, fetch or unpack it with another program, and name the result."
        )
        raise InputError("INPUT_UNREADABLE", f"cannot be read: {cause}", name, fix) from None


@contextmanager
def _writing(folder: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"{reason(error)}, while unpacking the input"
        raise OutputError("OUTPUT_FAILED", cause, folder, "Free some space there.") from None
