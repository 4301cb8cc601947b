"""Rows among a table's own that are no records: the header again, units, totals and notes."""

import re
from collections.abc import Sequence
from decimal import Decimal

from squashage.schemas.readings import BLANKS
from squashage.sources.csv_text.layout import is_a_value
from squashage.sources.csv_text.rows import Row
from squashage.text import written_numbers

_TOTAL = re.compile(
    r"(?:grand |sub-? ?)?(?:totals?|totale[ns]?|totaal|sum|summe|somme|suma|summa|gesamt(?:summe)?"
    r"|insgesamt|zwischensumme|razem|celkem|yhteensä|toplam|итого|всего|合计|合計|总计|합계)"
    r"(?: (?:general|général|geral))? ?:?",
    re.IGNORECASE,
)
_FEWEST_ROWS = 2

A_HEADER, A_TOTAL, A_NOTE, MAYBE_A_TOTAL = "a second header", "a total", "a note", "maybe a total"


class Asides:
    """Judges by the table's first rows. A firm may be called Total, so a word alone is no proof."""

    def __init__(self, header: list[str], sample: Sequence[Row], width: int) -> None:
        self._header = _folded(header)
        self._sample = [
            row for row in sample if row.cells and len(row.cells) == width and any(row.cells)
        ]
        usual = [row.cells or [] for row in self._sample]
        usual = [cells for cells in usual if not _TOTAL.fullmatch(_first(cells)[1])]
        usual = [cells for cells in usual if _folded(cells) != self._header]
        # The first may be a line of units, and one with a single cell a note.
        usual = [cells for cells in usual[1:] if sum(map(bool, cells)) > 1 or width == 1]
        columns = list(zip(*usual, strict=True)) if len(usual) >= _FEWEST_ROWS else []
        self._of_values = [n for n, cells in enumerate(columns) if _are_values(cells)]
        self._never_empty = [n for n, cells in enumerate(columns) if all(cells)]

    def may_be_among(self, first_cells: list[str]) -> bool:
        """A quick look at many rows, of which this has the first column."""
        distinct = {cell.casefold().lstrip("\ufeff") for cell in first_cells if not cell.isdigit()}
        return not distinct.isdisjoint(["", *self._header[:1]]) or any(
            map(_TOTAL.fullmatch, distinct)
        )

    def kind_of(self, row: Row, cells: list[str], *, follows_a_gap: bool) -> str:
        """Empty for a record."""
        at, first = _first(cells)
        if first.casefold().lstrip("\ufeff") in self._header[:1] and _folded(cells) == self._header:
            return A_HEADER
        rest = [cell for cell in cells[at + 1 :] if cell]
        is_misplaced = at in self._of_values and not is_a_value(first)
        if _TOTAL.fullmatch(first) and rest and all(map(is_a_value, rest)):
            has_gaps = any(not cell for n, cell in enumerate(cells) if n in self._never_empty)
            if is_misplaced or has_gaps or self._adds_up(row, cells):
                return A_TOTAL
            return MAYBE_A_TOTAL
        if at > min(self._never_empty, default=at) and self._adds_up(row, cells):
            return A_TOTAL if all(map(is_a_value, [first, *rest])) else ""
        is_alone = not rest and len(self._never_empty) > 1 and not is_a_value(first)
        if is_alone and (is_misplaced or (follows_a_gap and " " in first)):
            return A_NOTE
        return A_HEADER if self._sample[:1] == [row] and self._are_units(cells) else ""

    def _are_units(self, cells: list[str]) -> bool:
        above_values = [cells[n] for n in self._of_values]
        words = [cell for cell in above_values if cell not in BLANKS]
        return len(words) > 1 and not any(map(is_a_value, cells))

    def _adds_up(self, total: Row, cells: list[str]) -> bool:
        """Whether a column of the rows above it, if they are all at hand, has its sum there."""
        if total not in self._sample[_FEWEST_ROWS:]:
            return False
        above = [row.cells or [] for row in self._sample if row.line < total.line]
        above = [row for row in above if not _TOTAL.fullmatch(_first(row)[1])]
        return any(
            (wanted := _amount(cell)) and wanted == sum(_amount(row[n]) for row in above)
            for n, cell in enumerate(cells)
        )


def _first(cells: list[str]) -> tuple[int, str]:
    return next(((at, cell) for at, cell in enumerate(cells) if cell), (0, ""))


def _folded(cells: list[str]) -> list[str]:
    return [cell.casefold().lstrip("\ufeff").strip('"') for cell in cells if cell]


def _are_values(cells: Sequence[str]) -> bool:
    given = [cell for cell in cells if cell not in BLANKS]
    return bool(given) and all(map(is_a_value, given))


def _amount(cell: str) -> Decimal:
    """Zero for what is none."""
    readings = (written_numbers.as_xsd(cell, way) for way in written_numbers.WAYS)
    return Decimal(next(filter(None, readings), 0))
