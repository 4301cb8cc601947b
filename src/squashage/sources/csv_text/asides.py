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

_UNIT = re.compile(
    r"[(\[].+[)\]]|[%°$€£].*|[kcmµn]?[gmlsWVAJ](?:[/²³23].*)?|k?Wh|[hk]?Pa|h|min|t|ha|ft|lbs?|pcs"
    r"|EUR|USD|GBP|CHF|(?i:units?|percent|years|days|count|number|string|text|integer|float)"
)

A_HEADER, A_TOTAL, A_NOTE = "a second header", "a total", "a note"
MAYBE_A_TOTAL, MAYBE_A_HEADER = "perhaps a total", "perhaps another table's header"
DOUBTFUL = (MAYBE_A_TOTAL, MAYBE_A_HEADER)
"""Such a row stays a record."""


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

    def kind_of(self, row: Row, cells: list[str], above: list[str] | None, *, is_last: bool) -> str:
        """Empty for a record. `above` is the row before a gap; `is_last` if no record follows."""
        at, first = _first(cells)
        is_the_header = (
            first.casefold().lstrip("\ufeff") in self._header[:1] and _folded(cells) == self._header
        )
        if is_the_header and self._header[1:]:
            return A_HEADER
        rest = [cell for cell in cells[at + 1 :] if cell]
        is_misplaced = at in self._of_values and not is_a_value(first)
        if _TOTAL.fullmatch(first) and rest and all(map(is_a_value, rest)):
            has_gaps = any(not cell for n, cell in enumerate(cells) if n in self._never_empty)
            is_one = is_misplaced or (is_last and (has_gaps or self._adds_up(row, cells)))
            return A_TOTAL if is_one else MAYBE_A_TOTAL
        if is_last and at > min(self._never_empty, default=at) and self._adds_up(row, cells):
            return A_TOTAL if all(map(is_a_value, [first, *rest])) else ""
        is_alone = not rest and len(self._never_empty) > 1 and not is_a_value(first)
        if is_alone and (is_misplaced or (is_last and above is not None and " " in first)):
            return A_NOTE
        if self._header and self._sample[:1] == [row] and self._are_units(cells):
            return A_HEADER
        starts_anew = above and any(map(is_a_value, above)) and all(cells) and rest
        return MAYBE_A_HEADER if starts_anew and not any(map(is_a_value, cells)) else ""

    def may_be_a_record(self, cells: list[str]) -> bool:
        return sum(map(bool, cells)) > 1 and not _TOTAL.fullmatch(_first(cells)[1])

    def _are_units(self, cells: list[str]) -> bool:
        """`unknown` or `..` in a column of numbers is no proof. A unit is, or a word for an id."""
        words = [cells[n] for n in self._of_values if cells[n] not in BLANKS]
        if not words or any(map(is_a_value, cells)):
            return False
        is_above_ids = self._of_values[0] == 0 and len(words) > 1 and cells[0][:1].isalpha()
        return is_above_ids or 2 * sum(bool(_UNIT.fullmatch(word)) for word in words) >= len(words)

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
