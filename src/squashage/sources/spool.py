"""Input that cannot be read at an offset is unpacked, once, into one plain file."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, Any

from squashage.errors import OutputError, os_errors
from squashage.model.tally import Tally
from squashage.sources.files import InputFile
from squashage.sources.from_python.python_records import encoded


class Spool:
    """The file in the work folder that holds all that was unpacked."""

    def __init__(self, folder: Path) -> None:
        self._folder = os.path.join(folder, "")
        self._copies = 0
        self.cut_short: list[str] = []
        """The files whose unpacking broke off."""
        self.notes = Tally()

    @contextmanager
    def copy_of(self, blocks: Iterator[bytes]) -> Iterator[IO[bytes]]:
        self._copies += 1
        name = f"copy{self._copies}"
        with self._work_file(name, "wb") as copy:
            for block in blocks:
                with _writing(self._folder):
                    copy.write(block)
        with self._work_file(name, "rb") as copy:
            yield copy
        os.remove(self._folder + name)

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

    def add_records(self, name: str, records: Iterable[Any]) -> InputFile:
        return self.add(name, map(_as_line, records), salvage=False)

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


def _as_line(record: Any) -> bytes:
    line = encoded(record)
    # A run of lines that are all bare strings or numbers would not be taken for JSON Lines.
    return line + b"\n" if line[:1] in b"{[" else b"[%b]\n" % line


def _writing(folder: str) -> AbstractContextManager[None]:
    fix, lead = "Free some space there.", "cannot unpack the input: "
    return os_errors(OutputError, "OUTPUT_FAILED", folder, fix, lead)
