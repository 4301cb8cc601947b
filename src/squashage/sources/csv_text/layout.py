"""What the first rows of a CSV file show: its separator, and which row names the columns."""

import re
from collections import Counter
from collections.abc import Sequence

from squashage.schemas.readings import BLANKS
from squashage.sources.csv_text.rows import Row, RowReader
from squashage.text.names import numbered

# Of two that fit equally well, the earlier is the less likely to be there by chance.
_SEPARATORS = "\t;|,"
_ROWS_JUDGED = 200
_MOST_ROWS_ABOVE, _MOST_WIDE_NOTES, _ROWS_BELOW = 30, 6, 4
_NUMBER = r"[-+(<>$€£\u2212]{0,2} ?(?:\d[\d., '\u00a0]*|[.,]\d+)(?:[eE][-+]?\d+)?[-%)€]?"
_KINDS_OF_VALUE = re.compile(
    r"(?P<year>(?:19|20)\d\d)"
    r"|(?P<day>\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[T ][\d:.+Z-]+)?|\d{4}-\d\d)"
    rf"|(?P<number>{_NUMBER})"
    r"|(?P<digits>[+\d][\d:/ ()+-]*)"
    r"|(?P<address>\w+://\S+|\S+@\S+\.\w+)"
)
_NAME_OF_A_FIELD = re.compile(r"(?:.*[ _])?(?:id|name|code|title|date)", re.IGNORECASE)


def _kind_of(cell: str) -> str | None:
    found = _KINDS_OF_VALUE.fullmatch(cell)
    return found and found.lastgroup


def is_a_value(cell: str) -> bool:
    """A number, an amount, a date or an address."""
    return _kind_of(cell) is not None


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
    counts = sorted(_filled(cells) for _, cells in filled if len(cells) == width) or [1]
    least, usual = max(min(2, counts[-1]), 0.6 * counts[-1]), counts[len(counts) // 2]
    first, *later = [n for n, (_, cells) in enumerate(filled) if _filled(cells) >= least] or [0]

    def below(n: int) -> list[list[str]]:
        return [cells for _, cells in filled[n + 1 : n + 1 + _ROWS_BELOW]]

    def stands_out(n: int) -> bool:
        """It has a word above a column of values."""
        columns = zip(filled[n][1], *below(n), strict=False)
        return any(
            _is_a_word(top) and rest and all(map(is_a_value, rest)) for top, *rest in columns
        )

    at, cells = filled[first]
    is_a_note = cells[0].endswith(":") or cells[0].startswith("# ") or _filled(cells) < usual
    is_plainly_one = not cells[0].startswith("# ") and (
        stands_out(first) or _has_a_known_name(cells)
    )
    # A note such as `Source,Census` may be as wide as the table below it.
    for n in later[:_MOST_ROWS_ABOVE] if not is_plainly_one else ():
        other_at, other = filled[n]
        follows_a_gap = other_at > filled[n - 1][0] + 1 and n - first <= _MOST_WIDE_NOTES
        is_likelier = stands_out(n) or (is_a_note and _has_a_known_name(other))
        if (is_a_note or follows_a_gap) and is_likelier and _are_names(other, below(n)):
            return other_at, True
    return at, _are_names(cells, below(first))


def _filled(cells: list[str]) -> int:
    """pandas writes no name above its index."""
    return len(cells) - cells.count("") + (not cells[0] and len(cells) > 1 and all(cells[1:]))


def _has_a_known_name(cells: list[str]) -> bool:
    return any(map(_NAME_OF_A_FIELD.fullmatch, cells))


def _are_names(cells: list[str], below: list[list[str]]) -> bool:
    """`2020` or `0-14` is a name above amounts, and a value above its like."""
    alike = [
        top
        for n, top in enumerate(cells)
        if (kind := _kind_of(top))
        and (
            kind in ("number", "address")
            or any(_kind_of(row[n]) == kind for row in below if row[n:])
        )
    ]
    counted = [[str(start + n) for n in range(len(alike))] for start in (0, 1)]
    is_numbered = alike in counted and (alike[4:] or not cells[0] or _has_a_known_name(cells))
    return not alike or bool(is_numbered and alike[1:])


def column_names(header: list[str], width: int) -> list[str]:
    """`column3` for one with no name, and `price_2` for a second `price`."""
    names: dict[str, None] = {}
    for number, given in enumerate([*header, *[""] * (width - len(header))], 1):
        choices = numbered(given or f"column{number}", "_")
        name = next(n for n in choices if n not in names and (n == given or n not in header))
        names[name] = None
    return list(names)
