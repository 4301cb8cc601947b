"""Tables that are saved column by column, as in `{"id": [1, 2], "name": ["Ash", "Elm"]}`."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from squashage.sources.json_text.decoding import decode
from squashage.sources.json_text.scanner import Scanner

_CLOSERS = {b"[": b"]", b"{": b"}"}


def as_rows(table: dict[str, Any], first: int = 0) -> tuple[Any, dict[str, Any]]:
    """The rows, by position or by the cells' keys, and the members that are no columns."""
    rows: dict[str | int, dict[str, Any]] = defaultdict(dict)
    others = {}
    is_keyed = any(type(column) is dict and column for column in table.values())
    for name, column in table.items():
        if type(column) is dict:
            for key, cell in column.items():
                rows[key][name] = cell
        elif type(column) is list:
            # Beside an object, an array's position 0 is the row with the key "0".
            for position, cell in enumerate(column, first):
                rows[str(position) if is_keyed else position][name] = cell
        else:
            others[name] = column
    return dict(rows) if is_keyed else list(rows.values()), others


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
    for number, mark in enumerate(text.marks(position), 1):
        if mark.closes or number % length == 0:
            runs.append(Cells(lead, position, mark.offset))
            position = mark.offset + 1
    return runs


def cells_within(text: Scanner, start: int, reach: int) -> int:
    """How many of the first cells of the column that opens at `start` take up `reach` bytes."""
    marks = islice(text.marks(start + 1), reach)
    return max(1, sum(mark.offset <= start + reach for mark in marks))


def have_the_same_rows(text: Scanner, run: Sequence[Cells], first: int) -> bool:
    """Columns that are objects may list their keys in other orders, or lack some."""
    if all(cells.lead.endswith(b"[") for cells in run):
        return True
    keys = set()
    for cells in run:
        try:
            (column,) = decode(b"{%b}" % cells.read(text)).values()
        except ValueError:
            continue
        positions = map(str, range(first, first + len(column)))
        keys.add(frozenset(column if type(column) is dict else positions))
    return len(keys) < 2
