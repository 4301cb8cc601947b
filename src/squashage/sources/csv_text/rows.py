"""Parting lines into cells, so that a stray quote costs its own line and no other."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

LONGEST_CELL = 16 << 20
_LINES_IN_A_RUN = 2000


class Row(NamedTuple):
    line: int
    cells: list[str] | None
    """With no spaces around them. `None` if its quotes do not pair up."""
    text: str


@contextmanager
def long_cells() -> Iterator[None]:
    """The limit is the whole process's."""
    before = csv.field_size_limit(LONGEST_CELL)
    try:
        yield
    finally:
        csv.field_size_limit(before)


class RowReader:
    """Gives rows one by one, or many at once where each is one line."""

    def __init__(self, runs: Iterator[list[str]], separator: str, line: int = 1) -> None:
        self._runs = runs
        self._separator = separator
        self._waiting: deque[str] = deque()
        self.line = line
        """The number of the next."""
        self.width = 0
        """How many cells a row should have, once that is known."""
        self._space_after_a_quote = re.compile(rf'" +(?={re.escape(separator)}|$)')

    def _parsed(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(
            lines, delimiter=self._separator, skipinitialspace=self._separator != " ", strict=True
        )

    def has_more(self, lines: int = 1) -> bool:
        while len(self._waiting) < lines and (run := next(self._runs, None)) is not None:
            self._waiting.extend(run)
        return len(self._waiting) >= lines

    def peek_run(self) -> list[list[str]] | None:
        """The cells of the next lines as they are, if each line is a row. Never the last lines."""
        if not self.has_more(_LINES_IN_A_RUN + 50):
            return None
        try:
            rows = list(self._parsed(islice(self._waiting, _LINES_IN_A_RUN)))
        except csv.Error:
            return None
        return rows if len(rows) == _LINES_IN_A_RUN else None

    def skip(self, lines: int) -> None:
        for _ in range(lines):
            self._waiting.popleft()
        self.line += lines

    def rows(self, most: int = _LINES_IN_A_RUN) -> Iterator[Row]:
        for _ in range(most):
            if not self.has_more():
                return
            taken: list[str] = []
            cells = self._first_row(self._lines(taken))
            if cells is None or (len(taken) > 1 and self._is_run_together(taken, cells)):
                taken, cells = self._mended(taken, cells)
            row = Row(self.line, cells and list(map(str.strip, cells)), "".join(taken)[:-1])
            self.line += len(taken)
            yield row

    def _is_run_together(self, lines: list[str], cells: list[str]) -> bool:
        """In TSV two stray quotes may make one row of lines that are each a row."""
        are_rows = self._separator == "\t" and all(
            one.count("\t") + 1 == self.width for one in lines
        )
        return are_rows or self.width not in (0, len(cells))

    def _lines(self, taken: list[str]) -> Iterator[str]:
        while self.has_more():
            taken.append(self._waiting.popleft())
            yield taken[-1]

    def _first_row(self, lines: Iterable[str]) -> list[str] | None:
        try:
            return next(self._parsed(lines))
        except csv.Error:
            return None

    def _mended(
        self, taken: list[str], cells: list[str] | None
    ) -> tuple[list[str], list[str] | None]:
        """The lines that the row turns out to have, and its cells. Others are read again."""
        first, all_cells = taken[0], cells
        self._waiting.extendleft(reversed(taken))
        if cells is None:
            taken = []
            trimmed = (self._space_after_a_quote.sub('"', line) for line in self._lines(taken))
            if (cells := self._first_row(trimmed)) is not None:
                return taken, cells
            self._waiting.extendleft(reversed(taken))
        # Some programs write quotes as any other letter, and nearly all that write TSV do.
        as_it_is = first[:-1].split(self._separator)
        are_paired = self._separator == "\t" or not any(c.count('"') % 2 for c in as_it_is)
        if are_paired and self.width in (0, len(as_it_is)):
            return [self._waiting.popleft()], as_it_is
        count = 1 if all_cells is None else len(taken)
        return [self._waiting.popleft() for _ in range(count)], all_cells
