"""What a reader is given, and what it must do.

A reader runs once for each file, before the survey, and turns it into JSON in the spool. All that
follows knows only JSON, and so works for every format.
"""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import IO, Any

from squashage.sources.files import InputFile
from squashage.sources.spool import Spool
from squashage.storage import compression
from squashage.storage.blocks import BlockFile


class Format:
    """The reader of one kind of file."""

    endings: tuple[str, ...]
    """In lower case. Each may be followed by that of a compression, such as `.gz`."""
    is_archive = False
    """Whether it holds files, among which `input.include` chooses."""

    def read(self, source: "Source") -> list[InputFile]:
        """Returns what `source.records`, `source.json` or `source.member` gave."""
        raise NotImplementedError


@dataclass(frozen=True)
class Source:
    """A file on its way into the spool. It may be local, on a store, served, or in an archive."""

    name: str
    packed: IO[bytes]
    compression: str
    """An ending such as `.gz`, or nothing."""
    spool: Spool
    wants: Callable[[str], bool]
    """Whether an archive's member of that name is to be read."""
    format_of: Callable[[str], Format]

    def blocks(self) -> Iterator[bytes]:
        """Its bytes, decompressed. Raises `EOFError` where the compression breaks off."""
        return compression.plain_blocks(self.packed, self.compression)

    def stream(self) -> IO[bytes]:
        """The same, as a file to read from start to end."""
        return io.BufferedReader(BlockFile(self.blocks()))

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The same, as a file to read anywhere. That may take a copy."""
        if self.packed.seekable() and not self.compression:
            yield self.packed
        else:
            with self.spool.copy_of(self.blocks()) as copy:
                yield copy

    def records(self, records: Iterable[Any]) -> list[InputFile]:
        """Spools dicts. They may hold what `squashage.build` takes, such as dates."""
        return [self.spool.add_records(self.name, records)]

    def json(self, blocks: Iterator[bytes]) -> list[InputFile]:
        return [self.spool.add(self.name, blocks)]

    def member(self, name: str, content: IO[bytes]) -> list[InputFile]:
        """Hands an archive's member to the reader of its format."""
        ending = compression.ending_of(name)
        inner = replace(self, name=f"{self.name}/{name}", packed=content, compression=ending)
        return self.format_of(name).read(inner)


def inside(member: str) -> str:
    """The name of an archive's member, without a start such as `/` or `../`."""
    return re.sub(r"^(\.{0,2}/)+", "", member)
