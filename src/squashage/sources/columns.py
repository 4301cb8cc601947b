"""Tables that are saved column by column, as in `{"id": [1, 2], "name": ["Ash", "Elm"]}`."""

from collections import defaultdict
from itertools import count, islice
from typing import Any, NamedTuple

from squashage.sources.scanner import Scanner

_CLOSERS = {b"[": b"]", b"{": b"}"}


def as_rows(table: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The rows, by position or by the cells' keys, and the members that are no columns."""
    rows: dict[str | int, dict[str, Any]] = defaultdict(dict)
    others = {}
    for name, column in table.items():
        if type(column) in (list, dict):
            for row, cell in enumerate(column) if type(column) is list else column.items():
                rows[row][name] = cell
        else:
            others[name] = column
    if all(type(row) is int for row in rows):
        return list(rows.values()), others
    return {str(row): cells for row, cells in rows.items()}, others


class Cells(NamedTuple):
    """Where a run of one column's cells lies in a file."""

    lead: bytes
    """The column's name, a colon and its opening bracket."""
    start: int
    end: int

    def read(self, text: Scanner) -> bytes:
        return self.lead + text.read(self.start, self.end - self.start) + _CLOSERS[self.lead[-1:]]


def runs_of_cells(text: Scanner, name: bytes, start: int, length: int) -> list[Cells]:
    """The column that opens at `start`, in runs of `length` cells."""
    lead = name + b":" + text.read(start, 1)
    runs, position = [], start + 1
    for number, mark in zip(count(1), text.marks(position)):
        if mark.closes or number % length == 0:
            runs.append(Cells(lead, position, mark.offset))
            position = mark.offset + 1
    return runs


def cells_within(text: Scanner, start: int, reach: int) -> int:
    """How many of the first cells of the column that opens at `start` take up `reach` bytes."""
    marks = islice(text.marks(start + 1), reach)
    return max(1, sum(mark.offset <= start + reach for mark in marks))
