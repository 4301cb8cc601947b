"""Tables whose records are no objects: rows of cells, columns, and single values."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import ANY, Steps
from squashage.sources.json_text.columns import as_rows
from squashage.sources.json_text.decoding import NOT_JSON
from squashage.sources.shaping.tables import KEY
from squashage.survey import lexicon
from squashage.survey.layouts.places import Place, mostly, of_type
from squashage.survey.layouts.tables import Table
from squashage.survey.likeness import are_data, id_key, share, similarity, spread
from squashage.survey.name_worth import how_much_says

_FEWEST_CELLS = 5


def _is_single(value: Any) -> bool:
    """A caller's record that could not be written is a text here, and must reach quarantine."""
    if type(value) is str:
        return not value.startswith(NOT_JSON)
    return type(value) not in (dict, list)


def width_of(rows: Sequence[Any]) -> int:
    """How many cells the rows have; 0 if they are not rows."""
    sample = spread(of_type(list, rows), 60)
    if not sample or share(_is_single(cell) for row in sample for cell in row) < 0.6:
        return 0
    width, count = Counter(map(len, sample)).most_common(1)[0]
    # Spreadsheets leave out a row's last cells if they are empty.
    return width if count >= 0.8 * len(sample) else len(sample[0]) * _is_header(sample[0], sample)


def rows_at(each: Place, rows: list[Any]) -> Table | None:
    """Like files may each have columns of their own, so `rows` are of the first one."""
    steps, width = each.steps, width_of(rows)
    if not width:
        return None
    table, around = Table(steps, each, []), each.above
    while around := around and around.above:
        for holder in around.objects[:1]:
            for pointer in _lists_of_names(holder, around.steps, width, skip=steps):
                table.lines["columns"] = pointer
                return table
    if _is_header(rows[0], rows):
        table.lines["columns"] = pointers.spell((*steps[:-1], "0")) if steps else rows[0]
        return table
    table.lines["columns"] = [f"column{number}" for number in range(1, width + 1)]
    table.note = (
        "its rows have no names for their cells, which are called column1, column2 and so on. "
        "To name them, run 'squashage init' and edit 'columns' under input.records"
    )
    # Under another key, rows with no names may be one record's coordinates, or a matrix.
    return None if any(how_much_says(step) for step in steps[-2:-1]) else table


def pairs_at(each: Place) -> Table | None:
    """`[["a1", {...}], ...]`, as a map is saved by languages that have no other way."""
    pairs = of_type(list, each.values)
    if len(pairs) < len(each.values) or not all(
        len(pair) == 2 and _is_single(pair[0]) and type(pair[1]) is dict for pair in pairs
    ):
        return None
    rows = [{"key": key, "value": value} for key, value in pairs]
    return Table(each.steps, each, rows, {"columns": ["key", "value"], "unwrap": "/value"})


def _lists_of_names(value: Any, path: Steps, width: int, skip: Steps) -> Iterator[str]:
    if type(value) is dict and len(path) < len(skip) + 3:
        # `columns` before `index`, if the table is square.
        for key in sorted(value, key=lambda key: "col" not in key.lower()):
            is_beside = len(path) == len(skip) - 2 or lexicon.joined(key) in lexicon.DESCRIPTIONS
            if is_beside and key != ANY and (*path, key) != skip[: len(path) + 1]:
                yield from _lists_of_names(value[key], (*path, key), width, skip)
    elif type(value) is list and len(value) == width:
        if all(type(name) is str for name in value):
            yield pointers.spell(path)
        elif all(type(column) is dict for column in value):
            by_plain = {lexicon.plain(key): key for key in value[0]}
            for key in filter(None, map(by_plain.get, lexicon.COLUMN_NAMES)):
                if all(type(column.get(key)) is str and column[key] for column in value):
                    yield pointers.spell((*path, ANY, key))


def _is_header(first: Any, rows: Sequence[Any]) -> bool:
    """Different words, one at least of which stands above numbers, ids or repeated values."""
    if type(first) is not list or not all(type(name) is str and name for name in first):
        return False
    below = of_type(list, rows[1:60])
    if len(set(first)) < len(first) or not below or any(name[0].isdigit() for name in first):
        return False
    columns = [[row[n] for row in below if n < len(row)] for n in range(len(first))]
    if any(name in column for name, column in zip(first, columns, strict=True)):
        return False
    is_called_as_a_field = any(
        lexicon.plain(name) in (*lexicon.IDS, *lexicon.LABELS) for name in first
    )
    return is_called_as_a_field or any(
        column and not any(type(cell) is str and not cell[:1].isdigit() for cell in column)
        for column in columns
    )


def columns_at(place: Place) -> Table | None:
    """A table saved column by column: equally long arrays, or objects with the same keys."""
    holder = place.objects[0]
    columns = [member for member in holder.values() if not _is_single(member)]
    if len(columns) < max(2, 0.8 * len(holder)) or are_data(holder):
        return None
    cells = [list(c.values()) if type(c) is dict else c for c in columns]
    shortest = min(map(len, cells))
    is_long_enough = shortest >= _FEWEST_CELLS or all(map(_counts_its_cells, columns))
    if not is_long_enough or share(all(map(_is_single, c[:20])) for c in cells) < 0.7:
        return None
    if mostly(list, columns, 1):
        # Of a large file the outline has only the start of each column.
        is_even = len(set(map(len, cells))) == 1 or shortest >= 100
        if not is_even or len(columns) > 2 * shortest:
            return None
    elif mostly(dict, columns, 1):
        keys = [list(column)[:shortest] for column in columns]
        are_rows = are_data(keys[0]) or shortest >= max(50, 3 * len(columns))
        if not are_rows or not all(_name_one_set_of_rows(keys[0], other) for other in keys):
            return None
    else:
        return None
    rows, _ = as_rows(holder)
    sample = list(rows.values() if type(rows) is dict else rows)[:shortest]
    table = Table(place.steps, Place(place.steps, [], shortest), sample, {"byColumn": True})
    table.place.size = place.size
    if type(rows) is dict:
        only_counts = list(rows)[:shortest] == list(map(str, range(shortest)))
        names = ["index"] if only_counts or id_key(sample) else ["id", "key"]
        added = table.add(names, KEY, list(rows)[:shortest])
        table.key_field = "" if only_counts else added
    return table


def _counts_its_cells(column: Any) -> bool:
    """As pandas writes a frame, however few its rows."""
    return type(column) is dict and list(column) == list(map(str, range(max(len(column), 1))))


def _name_one_set_of_rows(keys: list[str], others: list[str]) -> bool:
    """Of a large file the outline has only each column's start, which may be any of its rows."""
    if similarity(keys, others) >= 0.6:
        return True
    forms = [{re.sub(r"\d+", "0", key) for key in some} for some in (keys, others)]
    return len(keys) >= 100 and forms[0] == forms[1] and len(forms[0]) == 1


def single_values_at(each: Place) -> Table | None:
    """A list of plain values, each of which becomes a record with one field."""
    are_single = each.values and all(map(_is_single, each.values))
    return Table(each.steps, each, [], {"columns": ["value"]}) if are_single else None


def dictionary_at(place: Place) -> Table | None:
    """The same, for very many values of one type under keys."""
    each = place.items
    keys = set(map(str, each.keys))
    if len(keys) < (50 if are_data(keys) else 200) or len(set(map(type, each.values))) > 1:
        return None
    table = single_values_at(each)
    if table is not None:
        table.key_field = table.add(["id"], KEY)
    return table
