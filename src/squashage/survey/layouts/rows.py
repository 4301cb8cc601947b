"""Whether the values at a place hold rows: in arrays, or under keys that are data."""

import os
from math import log2
from typing import Any

from squashage.model.pointers import ANY
from squashage.sources.shaping.tables import KEY
from squashage.survey import lexicon
from squashage.survey.layouts import grids
from squashage.survey.layouts.places import Place, of_type
from squashage.survey.layouts.tables import TABLE_FIELD, Table, repeating_field
from squashage.survey.likeness import (
    are_data,
    are_kinds,
    id_key,
    likeness_of,
    shape_of,
    share,
    spread,
    usual_keys,
)
from squashage.survey.name_worth import Says, how_much_says
from squashage.survey.weights import Answer, KeysAreData, rising


def table_in(place: Place, *, is_alone: bool) -> Table | None:
    """`is_alone` if nothing of any weight lies beside these values."""
    if len(of_type(list, place.values)) > len(place.objects):
        return _in_arrays(place.only(list))
    if not place.objects:
        return None
    place = place.only(dict)
    if not place.is_in_rows and (columns := grids.columns_at(place)):
        return columns
    if place.items.has(dict) or place.items.has(list):
        if keys_are_data(place, is_alone=is_alone):
            return by_key(place)
        return _under_their_class(place)
    return grids.dictionary_at(place) if is_alone and not place.is_in_rows else None


def _in_arrays(place: Place) -> Table | None:
    each = place.items
    arrays, objects = each.only(list), each.only(dict)
    if arrays.size <= objects.size or not arrays.values:
        return Table.at(objects) if each.has(dict, 0.5) else None
    if pairs := grids.pairs_at(each):
        return pairs
    if not arrays.items.has(dict):
        rows = next(filter(None, place.values))
        return grids.rows_at(each, rows) if each.has(list, 0.5) else None
    if objects.values and len(arrays.values) == len(place.values):
        # In `[{"page": 1}, [records]]` a `*` would make a record of the first element too.
        arrays = each.only(list, str(arrays.keys[0]))
    return _in_arrays(arrays)


def keys_are_data(place: Place, *, is_alone: bool) -> Answer:
    each = place.items
    keys = list(map(str, each.keys))
    names = list(dict.fromkeys(keys))
    holders = [holder for holder in place.objects if holder]
    keyed = each.only(dict)
    if each.has(dict):
        members = [[member] for member in keyed.objects]
    else:
        members = [of_type(dict, value) for value in each.values if type(value) is list]
    by_name = {name: rows for name, rows in zip(names, members, strict=False) if rows}
    shapes = [usual_keys(list(map(shape_of, spread(rows, 10)))) for rows in spread(members, 40)]
    alike = (
        likeness_of(shapes) if shapes[1:] else bool(place.steps) and (is_alone or each.has(list))
    )
    look_like_ids = are_data(names) or _name_groups(place, names)
    # With few keys, the same ones in every holder are fields. With many, they are a translation's.
    own = sum(map(len, holders)) / len(holders) / len({key for one in holders for key in one})
    is_repeated = len(holders) > 1 and not look_like_ids and (place.is_in_rows or len(names) < 20)
    are_tables = each.has(list) or are_data([key for one in keyed.objects[:20] for key in one])
    have_lists = any(list in map(type, one.values()) for one in keyed.objects[:20])
    return Answer(
        {
            KeysAreData.AT_FIRST: 1,
            KeysAreData.LOOK_LIKE_IDS: look_like_ids
            * (1 if alike > 0.5 or not any(members) else 0.4 + len(names) / 20),
            KeysAreData.REPEATED_INSIDE: bool(repeating_field(keyed.objects, keyed.keys)),
            KeysAreData.MEMBERS_ALIKE: rising(alike, 0.3, 0.7) * rising(len(names), 1, 3.5),
            KeysAreData.MANY: any(members) * max(log2(len(names) / (4 if alike > 0.5 else 12)), 0),
            KeysAreData.SHARED_PREFIX: len(names) > 1
            and os.path.commonprefix(names)[-1:] in ("-", "_", ":", ".", "/"),
            KeysAreData.NAMED_AS_A_TABLE: each.has(dict)
            * rising(alike, 0.5, 0.9)
            * (how_much_says("".join(place.steps[-1:])) is Says.THE_CLASS),
            KeysAreData.ALL_THERE_IS: is_alone and not place.is_in_rows,
            KeysAreData.SAME_EVERYWHERE: is_repeated
            * max(rising(own, 0.5, 0.9), rising(len(keys) / len(names), 1.5, 4)),
            KeysAreData.NAME_TABLES: not look_like_ids
            and (
                (are_tables and (alike < 0.5 or bool(each.has(list) and are_kinds(by_name))))
                or (have_lists and len(names) < 20 and share(map(lexicon.is_plural, names)) > 0.5)
            ),
        }
    )


def _name_groups(place: Place, keys: list[str]) -> bool:
    """In `"rooms": {"North": [talks]}` the keys are rooms, however few they are."""
    is_called_so = how_much_says("".join(place.steps[-1:])) is Says.THE_CLASS
    return is_called_so and place.items.has(list) and all(key[:1].isupper() for key in keys)


def by_key(place: Place, *, is_one_level: bool = False) -> Table | None:
    """The table of the members. Each gets its key as a field, or that of its group."""
    each = place.items
    if each.has(list) and not each.only(list).items.has(dict):
        table = grids.rows_at(each, of_type(list, each.values)) if each.count >= 20 else None
        if table is not None:
            table.key_field = table.add(["id"], KEY)
        return table
    objects = each.only(dict)
    if each.has(list):
        groups = each.only(list)
        table = Table.at(groups.items.only(dict))
        table.is_grouped = _name_groups(place, list(map(str, each.keys)))
        named = lexicon.joined(place.steps[-1]) if table.is_grouped else "group"
        keys = {
            id(row): key
            for key, rows in zip(groups.keys, groups.values, strict=True)
            for row in rows
        }
        table.add([named], each.pointer_to(KEY), [keys[id(row)] for row in table.rows])
    elif not is_one_level and objects.items.has(dict) and keys_are_data(objects, is_alone=False):
        # Such as messages by room and by id.
        table = _with_their_keys(objects.items.only(dict))
        table.add(["group"], each.pointer_to(KEY))
    else:
        table = _with_their_keys(objects)
    return table


def _with_their_keys(each: Place) -> Table:
    table = Table.at(each)
    names = ["key"] if id_key(table.rows) else ["id", "key"]
    table.key_field = table.add(names, KEY, each.keys)
    return table


def _under_their_class(place: Place) -> Table | None:
    """Lines such as `{"user": {...}}` and `{"post": {...}}`."""
    holders: list[dict[str, Any]] = place.objects
    keys = {key for holder in holders for key in holder}
    is_a_row = place.is_in_rows and place.steps in ((), (ANY,))
    if not is_a_row or set(map(len, holders)) != {1} or not 2 <= len(keys) <= len(holders) / 3:
        return None
    table = Table.at(place.items)
    table.class_field = table.add([TABLE_FIELD], KEY)
    return table if place.items.has(dict, 1) else None
