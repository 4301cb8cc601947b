"""Writing to standard output, whole or with an error."""

import os
import sys
from collections.abc import Iterable
from typing import TextIO

from squashage.errors import OutputError, reason

STANDARD_OUTPUT = "standard output"


def write_all(blocks: Iterable[bytes]) -> None:
    try:
        sys.stdout.flush()
        for block in blocks:
            # Under PYTHONUNBUFFERED a write may take only a part, and says so only by its count.
            rest = memoryview(block)
            while rest:
                rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        cause, fix = f"cannot write: {reason(error)}", "Free some space, or write elsewhere."
        raise OutputError("OUTPUT_FAILED", cause, STANDARD_OUTPUT, fix) from None


def abandon(stream: TextIO) -> None:
    """Else Python would fail again when it flushes the stream on the way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
