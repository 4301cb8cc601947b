"""What stands between a row and its plain record: a format, a wrapper, or more rows like it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from squashage.config.section import as_list
from squashage.model import pointers
from squashage.model.values import encode
from squashage.sources.shaping.typed_values import plain_record
from squashage.survey import formats, lexicon
from squashage.survey.layouts.places import mostly, of_type
from squashage.survey.layouts.tables import Table
from squashage.survey.likeness import are_data, id_key, ids_of, share, similarity, spread
from squashage.survey.name_worth import Says, how_much_says

_MOST_BESIDE = 8


def reshape(
    table: Table, neighbours: Mapping[str, Sequence[dict[str, Any]]], *, may_be_a_tree: bool = True
) -> None:
    """Gives the table the lines that make plain records of its rows."""
    if may_be_a_tree and table.place.objects and (key := tree_key(table)):
        table.tree_key, table.place = key, table.place.with_descendants(key).only(dict)
        table.rows = table.place.objects
    table.keys = frozenset(key for row in table.rows for key in row)
    shown = formats.Sample(table.rows, table.name, neighbours, table.place.objects_around())
    table.format = formats.format_of(shown) if table.rows else None
    table.note = table.note or (table.format.note if table.format else "")
    for key, line in (table.format.lines if table.format else {}).items():
        table.lines[key] = table.lines.get("add", {}) | line if key == "add" else line
    for key in ("typedValues", "prefixes"):
        if table.parent and key in table.parent.lines:
            table.lines[key] = table.parent.lines[key]
    if table.lines.keys().isdisjoint(("unwrap", "typedValues")) and (key := _wrapper(table.rows)):
        table.lines["unwrap"] = pointers.spell([key])
        if lexicon.plain(key) not in lexicon.WRAPPERS:
            table.name = key


def as_records(table: Table) -> list[dict[str, Any]]:
    """Its rows, near enough as those lines will make them."""
    records = table.rows
    for wrapper in as_list(table.lines.get("unwrap")):
        key = pointers.parse(wrapper)[0]
        records = [
            row[key] | {k: v for k, v in row.items() if k != key}
            if type(row.get(key)) is dict
            else row
            for row in records
        ]
    if typed := table.lines.get("typedValues"):
        records = [
            plain_record(record, typed, table.lines.get("prefixes", {})) for record in records
        ]
    if not id_key(records):
        # As in `"metadata": {"uid": ...}`.
        for key in sorted(key for key in table.keys if lexicon.plain(key) in lexicon.ID_HOLDERS):
            holders = of_type(dict, (record.get(key) for record in records))
            if len(holders) == len(records) and (own := id_key(holders)):
                records = [one | {own: one[key].get(own)} for one in records]
    if table.key_field and len(records) == len(table.place.keys):
        keys = table.place.keys
        records = [{table.key_field: key} | row for key, row in zip(keys, records, strict=True)]
    return records


def _wrapper(rows: Sequence[dict[str, Any]]) -> str:
    """Beside it stand only things that are said of any record: an id, a type, a time."""
    counts = Counter(key for row in rows for key in row)
    usual = [key for key, count in counts.items() if 2 * count >= len(rows)]
    if len(usual) > _MOST_BESIDE + 1 or not {"name", "title"}.isdisjoint(map(lexicon.plain, usual)):
        return ""
    sizes = {}
    for key, count in counts.items():
        if (lexicon.plain(key) not in lexicon.WRAPPERS and len(counts) > 1) or key == "*":
            continue
        objects = of_type(dict, (row.get(key) for row in rows))
        if any(objects) and len(objects) >= max(0.9 * count, 0.3 * len(rows)):
            beside = [lexicon.last_noun(other) for other in usual if other != key]
            is_thin = not beside or share(word in lexicon.ABOUT_A_RECORD for word in beside) >= 0.7
            is_a_table = are_data([name for inner in objects[:20] for name in inner]) or (
                how_much_says(key) is Says.THE_CLASS
                and lexicon.plain(key) not in lexicon.WRAPPERS
                and mostly(dict, objects[0].values())
            )
            if is_thin and not is_a_table:
                sizes[key] = len(encode(spread(objects, 20)))
    return max(sizes, key=sizes.__getitem__, default="")


def tree_key(table: Table) -> str:
    """The key of an array whose items are more rows of the same table."""
    for key, member in table.place.members.items():
        if key == "*" or not member.has(list) or not member.items.has(dict):
            continue
        theirs = {name for item in member.items.objects for name in item}
        alike = similarity({name for row in table.rows for name in row}, theirs | {key})
        is_open = how_much_says(key) <= Says.LITTLE or lexicon.plain(key).startswith("sub")
        # Counties and parishes have the same fields too.
        is_of_another_kind = not is_open and how_much_says(table.name) is Says.THE_CLASS
        least = 0.8 if is_of_another_kind and key != table.name else 0.5
        is_its_own_key = table.steps[-2:] == (key, "*") and is_open
        if is_its_own_key or (alike >= least and (key in theirs or (is_open and alike >= 0.9))):
            nodes = table.place.with_descendants(key).objects
            ids = ids_of(nodes) if id_key(nodes) else []
            # Ids that come again are local to their parents, or stand for other records.
            if table.parent or len(set(ids)) >= 0.9 * len(ids):
                return key
    return ""
