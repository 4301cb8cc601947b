"""Writing to a terminal."""

import shutil
import sys
import time

from squashage.output.standard_output import abandon, write_all
from squashage.text.terminals import safe

is_own_process = False
"""Set when the command is the program, and is not called from other code."""


def tell(*lines: str) -> None:
    """Messages go to standard error, so that standard output holds only what was asked for."""
    try:
        for line in lines:
            print(safe(line), file=sys.stderr, flush=True)
    except OSError:
        # Nobody reads them, as after `| head`. The exit status still says how the work went.
        abandon(sys.stderr)


def write(content: bytes) -> None:
    """Data is UTF-8, whatever the locale."""
    write_all([content])


def show(*lines: str) -> None:
    """What was asked for, on standard output."""
    write("".join(f"{safe(line)}\n" for line in lines).encode())


class ProgressBar:
    """One line, redrawn in place, on a terminal only."""

    def __init__(self) -> None:
        self._drawn = 0.0

    def __call__(self, name: str, done: int, total: int) -> None:
        if not sys.stderr.isatty() or (time.monotonic() - self._drawn < 0.1 and done < total):
            return
        self._drawn = time.monotonic()
        width = max(10, min(40, shutil.get_terminal_size().columns - 36))
        share = done / max(total, 1)
        bar = ("#" * round(share * width)).ljust(width, "-")
        sys.stderr.write(f"\r{name:<7}[{bar}] {share:4.0%} of {total / 1e6:,.1f} MB")
        sys.stderr.flush()

    def clear(self) -> None:
        if self._drawn:
            sys.stderr.write("\r" + " " * (shutil.get_terminal_size().columns - 1) + "\r")
            self._drawn = 0.0
