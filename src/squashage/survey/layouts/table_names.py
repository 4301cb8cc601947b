"""What an envelope says of its tables: their names, and the values that go with their records."""

from typing import Any

from squashage.model import pointers
from squashage.model.pointers import ANY, Steps
from squashage.sources.shaping.credentials import without_credentials
from squashage.sources.shaping.tables import KEY
from squashage.survey import lexicon
from squashage.survey.layouts.envelopes import Envelopes
from squashage.survey.layouts.spots import TABLE_FIELD, Place, Spot, found_at, mostly, of_type
from squashage.survey.lexicon import joined, plain
from squashage.survey.likeness import are_kinds
from squashage.survey.name_worth import Says, how_much_says

_MOST_POINTERS = 100
_MOST_FIELDS_FROM_AROUND = 4


def _name_key(holder: dict[str, Any]) -> str | None:
    keys = [key for key in holder if plain(key) in lexicon.TABLE_NAMES and type(holder[key]) is str]
    return next(iter(keys), None)


def give_rows_their_tables_name(envelopes: Envelopes) -> bool:
    """For `[{"name": "towns", "data": [...]}, ...]`. False if the holders are not like that."""
    holders, spot = envelopes.holders, envelopes.tables[0]
    key = _name_key(holders[0])
    if key is None or envelopes.is_single or envelopes.tables[1:] or envelopes.have_an_id:
        return False
    if len(envelopes.own) > 2 or any(_name_key(holder) != key for holder in holders):
        return False
    to_rows = spot.steps[len(envelopes.place.steps) :]
    says_so = (
        envelopes.call_themselves_collections or plain(key) != "name" or "columns" in spot.lines
    )
    if not says_so:
        tables = {holder[key]: of_type(dict, found_at(to_rows, [holder])) for holder in holders}
        if joined(to_rows[0]) not in lexicon.TABLE_DATA or not are_kinds(tables):
            return False
    spot.class_field = spot.add([TABLE_FIELD], envelopes.place.pointer_to(key))
    if len({holder[key] for holder in holders}) < len(holders):
        give_rows_what_tells_envelopes_apart(envelopes)
    return True


def give_rows_what_tells_envelopes_apart(envelopes: Envelopes) -> None:
    """So that it can be queried: the `date` of each of some `days` becomes `day_date`."""
    place = envelopes.place
    holder = lexicon.last_noun(next((step for step in reversed(place.steps) if step != ANY), ""))
    prefix = holder if how_much_says(holder) else "group"
    telling: list[Steps] = []
    for key in envelopes.varying:
        values = envelopes.own[key]
        if mostly(dict, values, 1):
            # A series of readings is told from the others by its `tags`.
            names = dict.fromkeys(name for value in values for name in value if name != ANY)
            telling += [(key, name) for name in names if _are_single(found_at((name,), values))]
        elif _are_single(values):
            telling.append((key,))
    # In a record it would be data, and be published.
    telling = [steps for steps in telling if not _has_credentials(steps, envelopes.holders)]
    for steps in sorted(telling, key=len)[:_MOST_FIELDS_FROM_AROUND]:
        name = "_".join(steps) if steps[1:] else f"{prefix}_{steps[0]}"
        for spot in envelopes.tables:
            spot.add([name], pointers.spell((*place.steps, *steps)))


def _has_credentials(steps: Steps, holders: list[dict[str, Any]]) -> bool:
    members = [{steps[-1]: value} for value in found_at(steps, holders)]
    return bool(without_credentials(members, []) != members)


def _are_single(values: list[Any]) -> bool:
    return not any(type(value) in (dict, list) for value in values)


def name_tables(envelopes: Envelopes) -> None:
    """Each is named by its key, or, where that is just `data`, by a name beside it."""
    tables, holder = envelopes.tables, envelopes.holders[0]
    for spot in tables:
        key = spot.steps[len(envelopes.place.steps)]
        spot.is_one_of_several |= len(tables) > 1
        # `posts` says more than the `nodes` inside it, and `log` no more than its `entries`.
        inner, outer = how_much_says(spot.name), how_much_says(key)
        says_more = outer > inner and (inner is Says.NOTHING or outer is Says.THE_CLASS)
        if not spot.has_no_name and (not spot.name or says_more):
            spot.name = key
    name_key = _name_key(holder)
    if name_key and envelopes.is_single and len(tables) == 1 and not how_much_says(tables[0].name):
        name = holder[name_key]
        says_table = plain(name_key) != "name" or holder.get("type") == "table"
        if says_table or (lexicon.is_plural(name) and " " not in name):
            tables[0].name = name


def under_one_pointer(spots: list[Spot], place: Place) -> list[Spot]:
    """Very many tables in one object are found by one pointer, and carry their table's name."""
    depth = len(place.steps)
    ways = {(spot.steps[depth + 1 :], repr(spot.lines)) for spot in spots}
    if len(spots) <= _MOST_POINTERS or len(ways) > 1:
        return spots
    rows = [row for spot in spots for row in spot.rows[:2]]
    count, size = sum(spot.count for spot in spots), sum(spot.size for spot in spots)
    steps = (*place.steps, ANY, *spots[0].steps[depth + 1 :])
    every = Spot(steps, count, size, rows, spots[0].lines, key_field=spots[0].key_field)
    every.class_field = every.add([TABLE_FIELD], place.into(ANY).pointer_to(KEY))
    return [every]
