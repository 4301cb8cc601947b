"""Writing to standard output, whole or with an error."""

import codecs
import os
import sys
from collections.abc import Iterable, Iterator
from typing import TextIO

from squashage.errors import OutputError, os_errors
from squashage.text.late_patterns import late_pattern

STANDARD_OUTPUT = "standard output"
_OBEYED = late_pattern(r"\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def write_all(blocks: Iterable[bytes]) -> None:
    fix = "Free some space, or write elsewhere."
    with os_errors(OutputError, "OUTPUT_FAILED", STANDARD_OUTPUT, fix, "cannot write: "):
        sys.stdout.flush()
        for block in _only_shown(blocks) if sys.stdout.isatty() else blocks:
            # Under PYTHONUNBUFFERED a write may take only a part, and says so only by its count.
            rest = memoryview(block)
            while rest:
                rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()


def _only_shown(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """With control codes as the escapes of JSON and RDF, so that a terminal obeys none."""
    for text in codecs.iterdecode(blocks, "utf-8", "backslashreplace"):
        yield _OBEYED.sub(lambda found: f"\\u{ord(found[0]):04X}", text).encode()


def abandon(stream: TextIO) -> None:
    """Else Python would fail again when it flushes the stream on the way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
