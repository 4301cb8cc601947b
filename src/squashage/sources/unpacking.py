"""Handing each listed file to the reader of its format."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from squashage.config.model import Input
from squashage.errors import InputError, SquashageError, reason
from squashage.sources.files import STANDARD_INPUT, InputFile
from squashage.sources.formats import CSV, JSON, format_of, has_ending, tells_its_format
from squashage.sources.formats.format import Format, Source, setting
from squashage.sources.formats.json import IN_JSON
from squashage.sources.opening import open_listed
from squashage.sources.spool import Spool
from squashage.storage import compression
from squashage.storage.addresses import is_url


class Unpacker:
    """Gives files of JSON that can be read at any offset."""

    def __init__(self, spool: Spool, wants_member: Callable[[str], bool], config: Input) -> None:
        self._config = config
        self.spool = spool
        self._wants = wants_member

    def unpack(self, file: InputFile) -> list[InputFile]:
        if (
            file.size >= 0
            and not compression.ending_of(file.name)
            and self._format_of(file.name) is JSON
        ):
            return [file]
        if file.entry == STANDARD_INPUT and not file.folder:
            return self.read(file.name, sys.stdin.buffer, "")
        with reading(file.name), open_listed(file) as packed:
            is_local = file.size >= 0 and not is_url(file.location)
            return self.read(file.name, packed, file.name, file.location if is_local else None)

    def read(
        self, name: str, packed: IO[bytes], packed_as: str, path: str | None = None
    ) -> list[InputFile]:
        """`packed_as` is a name whose endings tell how."""
        ending = ".gz" if packed_as.lower().endswith(".tgz") else compression.ending_of(packed_as)
        source = Source(
            name, packed, ending, self.spool, self._wants, self._format_of, self._config, path
        )
        return self._format_of(packed_as).read(source)

    def _format_of(self, name: str) -> Format:
        """Whoever gives a separator says that a `.txt`, or standard input, is CSV."""
        plain = name.removesuffix(compression.ending_of(name))
        separator = setting(self._config.separator, name)
        is_csv = separator is not None and not tells_its_format(plain)
        return CSV if is_csv and not has_ending(name, IN_JSON) else format_of(name)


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
