"""The tables of some like files: those that only envelopes hold, and all that lie inside them."""

from collections.abc import Iterator, Sequence
from typing import Any

from squashage.config.section import as_list
from squashage.model import pointers
from squashage.model.pointers import ANY, Steps
from squashage.sources.shaping.tables import KEY
from squashage.survey import lexicon
from squashage.survey.layouts import grids
from squashage.survey.layouts.holders import Holder
from squashage.survey.layouts.places import KnownRows, Place
from squashage.survey.layouts.responses import collection_type, says_much
from squashage.survey.layouts.rows import by_key, table_in
from squashage.survey.layouts.samples import RowSample
from squashage.survey.layouts.tables import TABLE_FIELD, Table
from squashage.survey.layouts.things import Weighing
from squashage.survey.layouts.wrappers import as_records, reshape, tree_key
from squashage.survey.name_worth import Says, how_much_says

_MOST_POINTERS = 100


def outer_tables(outlines: Sequence[list[Any]], *, has_named_files: bool = False) -> list[Table]:
    top = Place.top(outlines)
    if all(isinstance(outline, KnownRows) for outline in outlines) and top.has(dict, 1):
        return [Table.at(top.only(dict))]
    table = grids.rows_at(top, top.values) if top.is_in_rows and top.has(list) else None
    table = table or table_in(top, is_alone=True)
    if table is None and top.has(list):
        table = grids.single_values_at(top.items) or Table.at(top.items.only(dict))
    tables = list(_without_envelopes(table or Table.at(top.only(dict)), has_named_files))
    for one in tables:
        one.name = one.name or ("" if one.is_grouped else name_of(one.steps))
        if one.steps == (ANY,) and not one.lines:
            # With no pointer, the elements of a file's array are its records.
            one.steps = ()
    return _under_one_pointer(tables) if len(tables) > _MOST_POINTERS else tables


def table_at(steps: Steps, outlines: Sequence[list[Any]]) -> Table:
    """The table that a user has pointed at."""
    above = place = Place.top(outlines)
    for step in steps:
        above = place
        if step == ANY or place.has(list):
            place = place.items if step == ANY else place.items.only(list, step)
        else:
            place = place.members.get(step) or Place((*place.steps, step), [], 0)
    table = None
    if steps[-1:] == (ANY,) and above.has(dict) and place.has(dict):
        table = by_key(above, is_one_level=True)
    elif steps[-1:] == (ANY,) and place.has(list):
        table = grids.rows_at(place, place.values)
    table = table or Table.at((place.items if place.has(list) else place).only(dict))
    table.steps, table.name = steps, name_of(steps)
    return table


def name_of(steps: Steps) -> str:
    """`posts` says more than the `nodes` inside it, and `log` no more than its `entries`."""
    keys = [step for step in steps if step != ANY and not step.isdigit()]
    name = keys.pop() if keys else ""
    while keys and lexicon.joined(name) in lexicon.SAYS_NOTHING | lexicon.VAGUE:
        inner, outer = how_much_says(name), how_much_says(key := keys.pop())
        if outer > inner and (inner is Says.NOTHING or outer is Says.THE_CLASS):
            name = key
    return name


def _without_envelopes(table: Table, has_named_files: bool) -> Iterator[Table]:
    if not table.place.objects or table.lines or says_much(table.rows) or tree_key(table):
        yield table
        return
    holder = Holder(table.place)
    if not holder.tables and not holder.objects:
        yield _empty_page(holder) or table
        return
    if not holder.only_carries(has_named_files=has_named_files):
        yield table
        return
    if key := holder.table_name_key:
        (rows,) = holder.tables
        if table.place.count > 1:
            rows.class_field = rows.add([TABLE_FIELD], table.place.pointer_to(key))
        else:
            rows.name = table.rows[0][key]
    elif (kind := collection_type(table.rows[0])).endswith("List") and len(holder.tables) == 1:
        holder.tables[0].name = kind.removesuffix("List").rpartition("#")[2]
    for inner in (*holder.tables, *(Table.at(one.place) for one in holder.objects)):
        yield from _without_envelopes(inner, has_named_files)


def _empty_page(holder: Holder) -> Table | None:
    """`{"kind": "JobList", "items": []}` has no record."""
    first = holder.place.objects[0]
    empty = [
        key for key, value in first.items() if value in ([], None) and not lexicon.is_paging(key)
    ]
    keys = [
        key
        for key in empty
        if how_much_says(key) <= Says.LITTLE and lexicon.joined(key) in lexicon.ROWS
    ]
    if holder.own or not holder.about or not keys or holder.place.is_in_rows:
        return None
    return Table.at(Place((*holder.place.steps, keys[0], ANY), [], 0))


def _under_one_pointer(tables: list[Table]) -> list[Table]:
    """Very many tables in one object are found by one pointer, and carry their table's name."""
    first = tables[0]
    depth = next(n for n, step in enumerate(first.steps) if step != tables[1].steps[n])
    ways = {(one.steps[:depth], one.steps[depth + 1 :], repr(one.lines)) for one in tables}
    if len(ways) > 1:
        return tables
    steps = (*first.steps[:depth], ANY, *first.steps[depth + 1 :])
    rows = [row for table in tables for row in table.place.values[:2]]
    every = Table.at(Place(steps, rows, len(rows)))
    every.lines, every.key_field = first.lines, first.key_field
    every.class_field = every.add([TABLE_FIELD], pointers.spell([*steps[: depth + 1], KEY]))
    return [every]


def explore(
    tables: Sequence[Table],
    above: tuple[Weighing, Holder] | None = None,
    *,
    looks_inside: bool = True,
) -> Iterator[Weighing]:
    """These tables, and those in them at any depth. Parents come first."""
    neighbours = {table.name: table.rows for table in tables}
    for table in tables:
        reshape(table, neighbours, may_be_a_tree=looks_inside)
        sample = RowSample(table, as_records(table))
        weighing = Weighing(sample)
        if above:
            weighing.add_signs_of_its_parent(*above)
        yield weighing
        if looks_inside and table.place.objects and table.lines.get("typedValues") != "dynamodb":
            holder = Holder(table.place.without(sample.copies()), but=table.tree_key)
            _find_inner_tables(table, holder)
            yield from explore(table.inner, (weighing, holder))


def _find_inner_tables(table: Table, holder: Holder) -> None:
    depth, lead = len(table.place.steps), pointers.spell(table.place.steps)
    wrappers = [pointers.parse(one)[0] for one in as_list(table.lines.get("unwrap"))]
    for inner in holder.tables_held(wrappers):
        inner.parent, inner.group, inner.way = table, table.group, inner.steps[depth:]
        keys = [step for step in inner.way if step != ANY]
        name = name_of(inner.way) if inner in holder.main_tables else keys[-1]
        inner.name = "" if inner.is_grouped else name
        columns = inner.lines.get("columns")
        has_its_columns = type(columns) is not str or columns.startswith(lead + "/")
        if has_its_columns and inner.way[: len(keys)] == tuple(keys):
            table.inner.append(inner)
            if inner.name not in ("", keys[-1]):
                inner.lines["edge"] = inner.name
    if table.parent is None and table.inner and holder.envelope is not None:
        table.lines["envelope"] = [pointer.removeprefix(lead) for pointer in holder.envelope]
