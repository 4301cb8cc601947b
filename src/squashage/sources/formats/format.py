"""What a reader is given, and what it must do.

A reader runs once for each file, before the survey, and turns it into JSON in the spool. All that
follows knows only JSON, and so works for every format.
"""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import IO, Any, TypeVar

from squashage.config.model import Input
from squashage.model.tally import Note
from squashage.sources.files import Declared, InputFile, Rows
from squashage.sources.globs import matches
from squashage.sources.spool import Spool
from squashage.storage import compression
from squashage.storage.blocks import BlockFile

Value = TypeVar("Value")


class Format:
    """The reader of one kind of file."""

    endings: tuple[str, ...]
    """In lower case. Each may be followed by that of a compression, such as `.gz`."""
    is_archive = False
    """Whether it holds files, among which `input.include` chooses."""

    def read(self, source: "Source") -> list[InputFile]:
        """Returns what `source.records`, or another such method, gave."""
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
    config: Input
    path: str | None
    """If it is a file on this machine."""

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

    def warn(self, code: str, count: int, example: str) -> None:
        self.spool.notes.add(Note(code, path=self.name), count, example)

    def records(self, records: Iterable[Any]) -> list[InputFile]:
        """Spools dicts. They may hold what `squashage.build` takes, such as dates."""
        return [self.spool.add_records(self.name, records)]

    def table(self, records: Iterable[Any], declared: Declared | None = None) -> list[InputFile]:
        """The same, for what is known to be rows. A database's table is a file inside it."""
        name = table_file(self.name, declared.name) if declared else self.name
        file = self.spool.add_records(name, records)
        file.rows = Rows(declared=declared)
        return [file]

    def lines(self, lines: Iterator[bytes], rows: Rows) -> list[InputFile]:
        """Spools JSON Lines, among which may be `faulty_rows`."""
        file = self.spool.add(self.name, lines)
        file.rows = rows
        return [file]

    def json(self, blocks: Iterator[bytes]) -> list[InputFile]:
        return [self.spool.add(self.name, blocks)]

    def member(self, name: str, content: IO[bytes]) -> list[InputFile]:
        """Hands an archive's member to the reader of its format."""
        ending = compression.ending_of(name)
        inner = replace(
            self, name=f"{self.name}/{name}", packed=content, compression=ending, path=None
        )
        return self.format_of(name).read(inner)


def setting(said: Value | Mapping[str, Value] | None, name: str) -> Value | None:
    """A key of `input` holds for all files, or gives a value for each of some globs."""
    if not isinstance(said, Mapping):
        return said
    return next((said[glob] for glob in said if matches(name, [glob])), None)


def inside(member: str) -> str:
    """The name of an archive's member, without a start such as `/` or `../`."""
    return re.sub(r"^(\.{0,2}/)+", "", member)


def table_file(database: str, table: str) -> str:
    return f"{database}/{table.replace('%', '%25').replace('/', '%2F')}"
