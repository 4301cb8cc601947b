"""Tar archives. What comes before a cut or a damaged header is read."""

import io
import posixpath
import tarfile
from collections.abc import Iterator
from typing import Any

import msgspec

from squashage.sources.files import InputFile
from squashage.sources.formats.format import Format, Source, inside
from squashage.storage.blocks import BlockFile
from squashage.text.names import portable

_BLOCK = 1 << 20


class Tar(Format):
    endings = (".tar", ".tgz")
    is_archive = True

    def read(self, source: Source) -> list[InputFile]:
        # By name, since a member that was appended later replaces an earlier one.
        members: dict[str, list[InputFile]] = {}
        links: dict[str, str] = {}
        stream = _Stream(source.blocks())
        is_whole = False
        try:
            with tarfile.open(fileobj=stream, mode="r|", encoding="utf-8") as archive:
                for member in archive:
                    name = _in_tar(member.name)
                    if member.isdir() or not source.wants(name):
                        continue
                    if member.islnk() or member.issym():
                        folder = posixpath.dirname(member.name) if member.issym() else ""
                        links[name] = _in_tar(posixpath.join(folder, member.linkname))
                    elif member.isfile():
                        content = io.BufferedReader(_Stream(_tar_blocks(archive, member)))
                        members[name] = source.member(name, content)
                is_whole = _is_at_its_end(archive)
        except tarfile.ReadError:
            # If nothing came before it, this is no tar.
            if not members:
                raise
        if not is_whole or stream.broke_off:
            source.spool.cut_short.append(source.name)
        for name, target in links.items():
            if target in members:
                full = f"{source.name}/{name}"
                members[name] = [msgspec.structs.replace(one, name=full) for one in members[target]]
        return [file for files in members.values() for file in files]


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
    return portable(inside(posixpath.normpath(member)))
