"""A table's rows as JSON Lines, each on the line that it starts on in the file."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain

import msgspec

from squashage.model.values import encode
from squashage.sources import faulty_rows
from squashage.sources.csv_text.asides import A_NOTE, DOUBTFUL, Asides
from squashage.sources.csv_text.layout import column_names, usual_width
from squashage.sources.csv_text.rows import Row
from squashage.text.names import count

_encode_lines = msgspec.json.Encoder().encode_lines
_FEWEST_SHORT_ROWS = 3
_QUOTE = "a quote is not closed, or text follows its closing quote. Write a quote in a cell twice."


def _maker_of_records(keys: list[str]) -> Callable[..., object]:
    """From a row's cells. A struct is made and encoded in a quarter of a dict's time."""
    names = {f"cell{number}": key for number, key in enumerate(keys)}
    try:
        return msgspec.defstruct("Record", list(names), rename=names, gc=False)
    except ValueError:
        # A struct takes no key that JSON has to escape.
        return lambda *cells: dict(zip(keys, cells, strict=True))


class CsvTable:
    """Knows the columns. An empty cell is `null`."""

    def __init__(
        self, header: list[str], sample: Sequence[Row], warn: Callable[[str, Row, str], None]
    ) -> None:
        rows = [row.cells for row in sample if row.cells and any(row.cells)]
        self.width = usual_width([header] * bool(header) + rows)[0]
        usual = [cells for cells in rows if len(cells) == self.width]
        self._header_width = len(header) or self.width
        self._names = column_names(header, self.width)
        # A column with no name and no value is only a separator too many.
        self._kept = [
            n
            for n in range(self._header_width)
            if any(header[n : n + 1]) or any(cells[n] for cells in usual if cells[n:])
        ]
        self._record = _maker_of_records([self._names[n] for n in self._kept])
        self._needed = max(self._kept, default=-1) + 1
        self._unused = sorted({*range(len(self._names))} - {*self._kept})
        self._last_is_always_there = all(cells[self._needed - 1 :][:1] != [""] for cells in usual)
        self._asides = Asides(header, sample, self.width)
        self._warn = warn
        self._line = 1
        self._last: list[str] = []
        self._follows_a_gap = False
        short = Counter(len(cells) for cells in rows if 1 < len(cells) < self._needed)
        is_a_habit = short.total() >= max(_FEWEST_SHORT_ROWS, len(rows) / 4)
        self._fewest = min(short) if is_a_habit else self._needed
        """Some programs leave out a row's last cells if they are empty."""

    def _padded(self, line: int, text: bytes) -> bytes:
        padding, self._line = line - self._line, line + text.count(b"\n")
        return b"\n" * padding + text

    def plain_lines(self, rows: list[list[str]], line: int) -> bytes:
        """What `lines` would give, for many rows at once. Empty unless all are plainly records."""
        if set(map(len, rows)) != {self.width} or not 0 < self._needed <= self.width:
            return b""
        cells = list(map(str.strip, chain.from_iterable(rows)))
        columns = [cells[n :: self.width] for n in range(self.width)]
        if any(any(columns[n]) for n in self._unused if n < self.width):
            return b""
        if self._asides.may_be_among(columns[self._kept[0]]):
            return b""
        kept = [columns[n] for n in self._kept]
        values = [[cell or None for cell in one] if "" in one else one for one in kept]
        self._follows_a_gap = False
        return self._padded(line, _encode_lines(map(self._record, *values)))

    def lines(self, rows: Sequence[Row], *, ends_the_file: bool) -> bytes:
        texts, last = [], len(rows)
        if ends_the_file:
            records = (
                n
                for n in reversed(range(last))
                if self._asides.may_be_a_record(rows[n].cells or [])
            )
            last = next(records, 0)
        for number, row in enumerate(rows):
            is_blank = row.cells is not None and not any(row.cells)
            if not is_blank:
                if text := self._as_line(row, is_last=number >= last):
                    texts.append(self._padded(row.line, text))
                self._last = row.cells or []
            self._follows_a_gap = is_blank
        return b"".join(texts)

    def _as_line(self, row: Row, *, is_last: bool) -> bytes:
        cells = row.cells
        if cells is None:
            return faulty_rows.as_line("CSV_QUOTE_INVALID", _QUOTE, row.text)
        above = self._last if self._follows_a_gap else None
        kind, is_ragged = (
            self._asides.kind_of(row, cells, above, is_last=is_last),
            self._is_ragged(cells),
        )
        # A short row that might be a note might as well be a record that was cut off.
        if (
            kind
            and kind not in DOUBTFUL
            and (kind != A_NOTE or not is_ragged or self._follows_a_gap)
        ):
            self._warn("CSV_ROWS_LEFT_OUT", row, kind)
            return b""
        if is_ragged:
            own, needed = count(len(cells), "cell"), count(self._needed, "column")
            cause = f"the row has {own}, and the table {needed}"
            fix = "Put quotes around a cell that has the separator in it, and keep empty cells."
            return faulty_rows.as_line("CSV_ROW_RAGGED", f"{cause}. {fix}", row.text)
        if kind:
            self._warn("CSV_ROWS_DOUBTFUL", row, kind)
        if len(cells) < self._needed:
            self._warn("CSV_ROWS_SHORT", row, f"with {len(cells)} of {self._needed}")
            cells = cells + [""] * (self._needed - len(cells))
        record = {self._names[n]: cells[n] or None for n in self._kept}
        record |= {self._names[n]: cells[n] for n in self._unused if any(cells[n : n + 1])}
        return encode(record) + b"\n"

    def _is_ragged(self, cells: list[str]) -> bool:
        if len(cells) < self._fewest or any(cells[self._header_width :]):
            return True
        # One more empty cell may be the last column's, pushed on by a separator in a cell.
        return len(cells) > max(self.width, self._header_width) and not self._last_is_always_there
