"""What the first rows of a CSV file show: its separator, and which row names the columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from squashage.schemas.readings import BLANKS
from squashage.sources.csv_text.rows import Row, RowReader

# Of two that fit equally well, the earlier is the less likely to be there by chance.
_SEPARATORS = "\t;|,"
_ROWS_JUDGED = 200
_MOST_ROWS_ABOVE = 30
_VALUE = re.compile(r"[-+($€£]{0,2} ?\d[\d.,:/ '\u00a0TZ+-]*(?:[eE][-+]?\d+)?[%)€]?")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d?){0,2}|\d\d?/\d\d?/\d\d(?:\d\d)?")
_NAME_OF_A_FIELD = re.compile(r"(?:.*[ _])?(?:id|name|code|title|date)", re.IGNORECASE)


def is_a_value(cell: str) -> bool:
    """A number, an amount or a date."""
    return _VALUE.fullmatch(cell) is not None


def _is_a_word(cell: str) -> bool:
    return cell not in BLANKS and not is_a_value(cell)


def usual_width(rows: Sequence[list[str]]) -> tuple[int, int]:
    """The commonest number of cells, and how many rows have it. A title's one cell is no width."""
    widths = [len(cells) for cells in rows]
    counts = Counter(width for width in widths if width > 1)
    width = max(counts, key=lambda one: (counts[one], -widths.index(one)), default=1)
    if width > 1 and 2 * counts[width] >= len(widths) - widths.index(width) and counts[width] > 1:
        return width, counts[width]
    return (width, 1) if width > 1 and widths[0] == width else (1, 0)


def separator_of(lines: list[str], name: str) -> str:
    """The one that gives the most rows of one width."""

    def fit(separator: str) -> int:
        rows = RowReader(iter([lines]), separator).rows(_ROWS_JUDGED)
        return usual_width([row.cells for row in rows if row.cells and any(row.cells)])[1]

    fits = {separator: fit(separator) for separator in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    if ".tsv" in name.lower()[-8:] and (fits["\t"] or fits[best] < len(lines[:_ROWS_JUDGED])):
        return "\t"
    return best if fits[best] else ","


def header_among(rows: Sequence[Row]) -> tuple[int, bool]:
    """The position of the table's first row, and whether that names the columns."""
    filled = [(at, row.cells) for at, row in enumerate(rows) if row.cells and any(row.cells)]
    if not filled:
        return len(rows), False
    width = usual_width([cells for _, cells in filled])[0]
    most = max((_filled(cells) for _, cells in filled if len(cells) == width), default=1)
    least = max(min(2, most), 0.6 * most)
    # pandas writes no name above its index.
    full = [n for n, (_, one) in enumerate(filled) if _filled(one) + _has_an_index(one) >= least]
    first, *later = full or [0]

    def stands_out(n: int) -> tuple[bool, bool]:
        cells, below = filled[n][1], filled[n + 1][1] if filled[n + 1 :] else []
        is_above_a_value = any(map(lambda a, b: _is_a_word(a) and is_a_value(b), cells, below))
        is_called_so = any(map(_NAME_OF_A_FIELD.fullmatch, cells))
        return _are_names(cells) and is_above_a_value, _are_names(cells) and is_called_so

    at, cells = filled[first]
    # A note such as `Source,Census` may be as wide as the table below it.
    for n in () if any(stands_out(first)) else later[:_MOST_ROWS_ABOVE]:
        is_above_a_value, is_called_so = stands_out(n)
        follows_a_note = cells[0].endswith(":") or _filled(filled[n][1]) > _filled(cells)
        follows_a_gap = is_above_a_value and filled[n][0] - at > n - first
        signs = is_above_a_value + is_called_so + follows_a_note + follows_a_gap
        if signs > 1 and filled[n][1] != cells:
            return filled[n][0], True
    return at, _are_names(cells)


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _has_an_index(cells: list[str]) -> bool:
    return not cells[0] and all(cells[1:])


def _are_names(cells: list[str]) -> bool:
    """Words, or words and then years, days or counted columns."""
    values = list(filter(is_a_value, cells))
    are_periods = all(map(_PERIOD.fullmatch, values))
    count_up = all(map(str.isdecimal, values)) and all(
        int(b) - int(a) == 1 for a, b in pairwise(one for one in values if len(one) < 9)
    )
    if not values or (are_periods and any(map(_NAME_OF_A_FIELD.fullmatch, cells))):
        return True
    is_a_series = len(set(values)) == len(values) > 1 and (
        are_periods or (count_up and values[2:] != [])
    )
    return is_a_series and not is_a_value(cells[0])


def column_names(header: list[str], width: int) -> list[str]:
    """`column3` for one with no name, and `price_2` for a second `price`."""
    names: dict[str, None] = {}
    for number, given in enumerate([*header, *[""] * (width - len(header))], 1):
        name = first = given or f"column{number}"
        count = 1
        while name in names or (name != given and name in header):
            name = f"{first}_{(count := count + 1)}"
        names[name] = None
    return list(names)
