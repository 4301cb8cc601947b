"""Tables whose records lie under keys that are data: ids, codes, dates or names."""

from collections.abc import Sequence
from typing import Any

from squashage.model.pointers import ANY, Steps
from squashage.sources.shaping.tables import KEY
from squashage.survey import lexicon
from squashage.survey.layouts import grids
from squashage.survey.layouts.spots import (
    ROWS_KEPT,
    TABLE_FIELD,
    Holders,
    Place,
    Spot,
    elements_of,
    mostly,
    of_type,
)
from squashage.survey.likeness import (
    are_alike,
    are_data,
    are_kinds,
    id_key,
    shape_of,
    share,
    similarity,
    spread,
    usual_keys,
)
from squashage.survey.name_worth import Says, how_much_says

_MANY = 20
"""So many keys are data, even if they are words."""


def table_in(holders: list[dict[str, Any]], place: Place) -> Spot | None:
    """The table, if the holders' keys are data and their members are its records."""
    keys = [key for holder in holders for key in holder]
    members = [member for holder in holders for member in holder.values()]
    count, is_data = len(set(keys)), are_data(keys)
    if mostly(list, members) and (is_data or _name_groups(keys, place)):
        return _in_groups(holders, place) if count >= 2 else None
    # Keys that come again in other holders are fields, unless each file is one translation.
    come_again = len(keys) > 1.5 * count and not (place.holders is Holders.FILES and count >= _MANY)
    if come_again or (place.holders is Holders.ROWS and not is_data):
        return None
    if mostly(dict, members):
        return _of_objects(holders, place, count, is_data=is_data)
    if mostly(list, members):
        return (
            _in_groups(holders, place) if count >= (3 if mostly(list, members, 1) else 8) else None
        )
    if count < (50 if is_data else 200) or len(set(map(type, members))) > 1:
        return None
    dictionary = grids.single_values_at((*place.steps, ANY), members)
    if dictionary is not None:
        dictionary.key_field = dictionary.add(["id"], KEY)
    return dictionary


def under_their_class(holders: list[dict[str, Any]], place: Place) -> Spot | None:
    """Lines such as `{"user": {...}}` and `{"post": {...}}`."""
    if place.holders is not Holders.ROWS or any(len(holder) != 1 for holder in holders):
        return None
    keys = {key for holder in holders for key in holder}
    rows = of_type(dict, (member for holder in holders for member in holder.values()))
    if len(rows) < len(holders) or not 2 <= len(keys) <= len(rows) / 3 or are_data(keys):
        return None
    spot = Spot.of_objects((*place.steps, ANY), rows)
    spot.class_field = spot.add([TABLE_FIELD], KEY)
    return spot


def by_id(holders: Sequence[dict[str, Any]], steps: Steps) -> Spot:
    """The table of the objects in these holders. Each gets its key as a field."""
    keyed = [pair for holder in holders for pair in holder.items() if type(pair[1]) is dict]
    spot = Spot.of_objects((*steps, ANY), [row for _, row in keyed])
    keys = [key for key, _ in spread(keyed, ROWS_KEPT)]
    spot.key_field = spot.add(["key"] if id_key(spot.rows) else ["id", "key"], KEY, keys)
    return spot


def _of_objects(
    holders: list[dict[str, Any]], place: Place, count: int, *, is_data: bool
) -> Spot | None:
    objects = of_type(dict, (member for holder in holders for member in holder.values()))
    if is_data or count >= _MANY:
        if nested := _two_keys_down(objects, place.into(ANY)):
            return nested
    elif any(len(member) > 1 and are_data(member) for member in objects):
        # Its members are keyed tables themselves, and these keys are their names.
        return None
    spot = by_id(holders, place.steps)
    if any(spot.key_field in row for row in spot.rows):
        fewest = 2
    elif is_data and place.steps and place.holders is Holders.ONE and len(objects) == 1:
        fewest = 1
    elif are_alike(objects):
        fewest = 2 if is_data else 8
    else:
        fewest = 5 if is_data else 50
    return spot if count >= fewest else None


def _two_keys_down(objects: list[dict[str, Any]], each: Place) -> Spot | None:
    """Such as messages by room and by id."""
    if not all(mostly(dict, member.values()) for member in spread(objects, 20) if member):
        return None
    inner = [key for member in objects for key in member]
    if not are_data(inner) and len(inner) > 1.5 * len(set(inner)):
        return None
    spot = by_id(objects, each.steps)
    if not are_alike(spot.rows):
        return None
    spot.add(["group"], each.pointer_to(KEY))
    return spot


def _name_groups(keys: list[str], place: Place) -> bool:
    """In `"rooms": {"North": [talks]}` the keys are rooms, however few they are."""
    is_called_so = how_much_says("".join(place.steps[-1:])) is Says.THE_CLASS
    return is_called_so and all(key[:1].isupper() for key in keys)


def _in_groups(holders: list[dict[str, Any]], place: Place) -> Spot | None:
    """One table in several arrays, as in `{"2023": [...], "2024": [...]}`; or keyed rows."""
    pairs = [pair for holder in holders for pair in holder.items() if type(pair[1]) is list]
    arrays, each = [array for _, array in pairs], place.into(ANY)
    if not mostly(dict, elements_of(arrays)):
        rows = grids.rows_at(each.steps, arrays, place.around) if len(arrays) >= _MANY else None
        if rows is not None:
            rows.key_field = rows.add(["id"], KEY)
        return rows
    tables = {key: of_type(dict, array) for key, array in pairs if array}
    if not _are_one_shape(list(tables.values())) or (not are_data(tables) and are_kinds(tables)):
        return None
    spot = Spot.of_objects((*each.steps, ANY), of_type(dict, elements_of(arrays)))
    spot.has_no_name = not are_data(tables) and _name_groups(list(tables), place)
    field = lexicon.joined(place.steps[-1]) if spot.has_no_name else "group"
    keys = [key for key, array in pairs for _ in of_type(dict, array)]
    spot.add([field], each.pointer_to(KEY), spread(keys, ROWS_KEPT))
    return spot


def _are_one_shape(tables: Sequence[Sequence[dict[str, Any]]]) -> bool:
    usual = [usual_keys(list(map(shape_of, spread(rows, 20)))) for rows in spread(tables, 30)]
    common = usual_keys(usual)
    return share(similarity(keys, common) >= 0.6 for keys in usual) >= 0.8
