"""A CSV file from its first line to its last: what lies above its table, and then that."""

import re
from collections.abc import Iterator
from itertools import chain

from squashage.errors import ConfigError
from squashage.sources.csv_text.layout import header_among, separator_of, usual_width
from squashage.sources.csv_text.rows import Row, RowReader, long_cells
from squashage.sources.csv_text.table import CsvTable
from squashage.sources.decoded_lines import decoded_lines

_SAYS_ITS_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_FIRST_LINES = 2000


class CsvRecords:
    """Reads one file. What is given as `None` is worked out from its first rows."""

    def __init__(
        self,
        name: str,
        blocks: Iterator[bytes],
        encoding: str | None,
        separator: str | None,
        header_line: int | None,
    ) -> None:
        self._name = name
        self._runs = decoded_lines(name, blocks, encoding)
        self._separator = "\t" if separator in ("tab", "\\t") else separator
        if self._separator and (self._separator[1:] or self._separator in '"\r\n'):
            cause, fix = f"{separator!r} cannot be a separator", "Give one character, or 'tab'."
            raise ConfigError("CONFIG_INVALID", cause, "input.separator", fix)
        self._header_line = header_line
        self.warnings: dict[str, tuple[int, str]] = {}
        """By code, a count and the first example."""

    def _warn(self, code: str, row: Row, what: str) -> None:
        example = f"{self._name}, line {row.line}, {what}: {row.text[:80]}"
        count, first = self.warnings.get(code, (0, example))
        self.warnings[code] = count + 1, first

    def as_json_lines(self) -> Iterator[bytes]:
        with long_cells():
            reader = self._reader()
            sample = list(reader.rows())
            at, has_header = self._start_of(sample)
            for row in sample[:at]:
                if row.cells is None or any(row.cells):
                    self._warn("CSV_ROWS_LEFT_OUT", row, "above the header")
            if not sample[at:]:
                return
            if not has_header and self._header_line is None:
                self._warn("CSV_NO_HEADER", sample[at], "the first row")
            header = (sample[at].cells or []) if has_header else []
            table = CsvTable(header, sample[at + has_header :], self._warn)
            reader.width = table.width
            yield table.lines(sample[at + has_header :], ends_the_file=not reader.has_more())
            while reader.has_more():
                run = reader.peek_run()
                if run and (lines := table.plain_lines(run, reader.line)):
                    reader.skip(len(run))
                    yield lines
                else:
                    yield table.lines(list(reader.rows()), ends_the_file=not reader.has_more())

    def _reader(self) -> RowReader:
        lines: list[str] = []
        while len(lines) < _FIRST_LINES and (run := next(self._runs, None)) is not None:
            lines += run
        said = _SAYS_ITS_SEPARATOR.fullmatch(lines[0]) if lines else None
        lines = lines[1:] if said else lines
        skipped = max((self._header_line or 0) - 1 - bool(said), 0)
        separator = (
            self._separator or (said and said[1]) or separator_of(lines[skipped:], self._name)
        )
        # Whether a quote is one is told by the width, so that is needed from the first row on.
        first = RowReader(iter([lines[skipped:]]), separator).rows(200)
        reader = RowReader(chain([lines], self._runs), separator, 1 + bool(said))
        reader.width = usual_width([row.cells for row in first if row.cells])[0]
        return reader

    def _start_of(self, sample: list[Row]) -> tuple[int, bool]:
        if self._header_line is None:
            return header_among(sample)
        if self._header_line == 0:
            return 0, False
        at = next((n for n, row in enumerate(sample) if row.line == self._header_line), None)
        if at is None or not any(sample[at].cells or ()):
            cause = f"{self._name} has no names on line {self._header_line}"
            fix = "Count from 1, or give 0 for a file with no header."
            raise ConfigError("CONFIG_INVALID", cause, "input.headerLine", fix)
        return at, True
