"""The general rule: a table is many objects of a like shape, by position or by key, that hold
most of the bytes of what lies around them.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from squashage.records import pointers
from squashage.records.pointers import ANY, Steps
from squashage.sources.leftovers import LARGEST_KEPT
from squashage.sources.tables import KEY
from squashage.survey import lexicon
from squashage.survey.layouts import grids
from squashage.survey.layouts.envelopes import Holders, Rest, is_about_the_response, is_envelope
from squashage.survey.layouts.spots import Spot, mostly, of_type, size_of
from squashage.survey.likeness import (
    are_alike,
    are_data,
    are_kinds,
    id_key,
    shape_of,
    share,
    similarity,
    spread,
    tree_key_of,
    usual_keys,
)
from squashage.survey.name_worth import Says, how_much_says

_DEEPEST = 7
_ROWS_KEPT = 200
_MOST_POINTERS = 100
"""More tables than this in one object are found by one pointer, and carry their table's name."""
_MOST_FIELDS_FROM_AROUND = 4


class Place(NamedTuple):
    """A place in some like files."""

    steps: Steps
    how: Holders
    around: tuple[tuple[Steps, Any], ...] = ()
    """One example of each object on the way here."""

    def into(self, step: str, how: Holders | None = None) -> "Place":
        return Place((*self.steps, step), how or self.how, self.around)


class TableFinder:
    """Looks through the outlines of one group of like files."""

    def __init__(self) -> None:
        self.passed_over: list[Spot] = []
        """Arrays that hold the bulk of what was taken for one record."""

    def in_files(self, outlines: Sequence[list[Any]]) -> list[Spot]:
        """None at all if the records are the top-level objects, or the top-level arrays' elements."""
        values = [value for outline in outlines for value in outline]
        how = Holders.FILES if len(values) > 1 else Holders.ONE
        if any(len(outline) > 1 for outline in outlines):
            how = Holders.ROWS
        top, arrays, objects = Place((), how), of_type(list, values), of_type(dict, values)
        if (
            how is Holders.ROWS
            and len(arrays) > len(objects)
            and (spot := grids.rows_at((), arrays, ()))
        ):
            return [spot]
        spots = self._in_objects(objects, top) if objects else []
        if len(arrays) > len(objects):
            spots = self._in_arrays(arrays, top)
            elements = [element for array in arrays for element in array]
            if not spots and (spot := grids.single_values_at((ANY,), elements)):
                return [spot]
            if [(spot.steps, spot.lines) for spot in spots] == [((ANY,), {})]:
                return []
        return spots

    def at_pointer(self, outlines: Sequence[list[Any]], steps: Steps) -> Spot:
        """The table that a user has pointed at."""
        values = [value for outline in outlines for value in outline]
        found = [one for value in values for one in pointers.find_all(value, steps)]
        if steps[-1] == ANY:
            holders = [one for value in values for one in pointers.find_all(value, steps[:-1])]
            around = [((), values[0])] if values else []
            if holders and mostly(dict, holders) and mostly(dict, found):
                return _keyed_by_id(holders, steps[:-1])
            if mostly(list, found) and (spot := grids.rows_at(steps, found, around)):
                return spot
        rows = [row for one in found for row in (one if type(one) is list else [one])]
        return _of_objects(steps, of_type(dict, rows))

    def _in_arrays(self, arrays: list[list[Any]], place: Place) -> list[Spot]:
        elements = [element for array in arrays for element in array]
        objects, inner = of_type(dict, elements), of_type(list, elements)
        each = place.into(ANY, place.how if max(map(len, arrays)) == 1 else Holders.ROWS)
        if len(place.steps) > _DEEPEST:
            return []
        if inner and size_of(inner) > size_of(objects):
            if mostly(dict, [element for array in inner for element in array[:20]]):
                # As in `[{"page": 1}, [records]]`: an object beside them would be a record too.
                position = (
                    str(arrays[0].index(inner[0])) if objects and len(inner) == len(arrays) else ANY
                )
                return self._in_arrays(inner, place.into(position))
            # Like files may each have columns of their own, and the first one's lie around.
            spot = grids.rows_at(each.steps, next(filter(None, arrays)), place.around)
            if spot is not None:
                spot.count, spot.size = len(elements), size_of(elements)
            return [spot] if spot else []
        if not objects or not mostly(dict, elements, 0.5):
            return []
        return self._in_objects(spread(objects, 300), each) or [_of_objects(each.steps, objects)]

    def _in_objects(self, holders: list[dict[str, Any]], place: Place) -> list[Spot]:
        if len(place.steps) > _DEEPEST:
            return []
        if place.how is not Holders.ROWS and (spot := grids.columns_at(place.steps, holders[0])):
            return [spot]
        return self._keyed(holders, place) or self._in_envelopes(holders, place)

    def _keyed(self, holders: list[dict[str, Any]], place: Place) -> list[Spot]:
        """The table, if the holders' keys are data and their members are its records."""
        keys = [key for holder in holders for key in holder]
        members = [member for holder in holders for member in holder.values()]
        count, is_data = len(set(keys)), are_data(keys)
        # In `"rooms": {"North": [talks]}` the keys are rooms, however few they are.
        parent = "".join(place.steps[-1:])
        names_them = how_much_says(parent) is Says.THE_CLASS and all(
            key[:1].isupper() for key in keys
        )
        are_groups = (is_data or names_them) and mostly(list, members)
        if (
            len(keys) > 1.5 * count
            and not are_groups
            and not (place.how is Holders.FILES and count >= 20)
        ):
            return []
        if place.how is Holders.ROWS and not is_data and not are_groups:
            return []
        each = place.into(ANY, Holders.FILES)
        if mostly(dict, members):
            objects = of_type(dict, members)
            if (is_data or count >= 20) and (spots := self._under_keys(objects, each)):
                return spots
            spot = _keyed_by_id(holders, place.steps)
            repeats_its_key = any(spot.key_field in row for row in spot.rows)
            if (
                any(are_data(member) and len(member) > 1 for member in objects[:20])
                and not is_data
                and count < 20
            ):
                return []
            enough = (
                2
                if repeats_its_key
                else (2 if is_data else 8)
                if are_alike(objects)
                else (5 if is_data else 50)
            )
            is_one_of_the_tables = is_data and bool(place.steps) and place.how is Holders.ONE
            return (
                [spot]
                if count >= enough or (is_one_of_the_tables and are_alike(objects * 2))
                else []
            )
        if mostly(list, members) and count >= (2 if are_groups else 8):
            return self._grouped(holders, each)
        is_a_dictionary = count >= (50 if is_data else 200) and len(set(map(type, members))) == 1
        if is_a_dictionary and (entries := grids.single_values_at(each.steps, members)):
            entries.key_field = entries.add(["id"], KEY)
            return [entries]
        return []

    def _under_keys(self, objects: list[dict[str, Any]], each: Place) -> list[Spot]:
        """Records two keys down, such as messages by room and by id."""
        if not all(mostly(dict, list(member.values())) for member in spread(objects, 20) if member):
            return []
        inner = [key for member in objects for key in member]
        if not are_data(inner) and len(inner) > 1.5 * len(set(inner)):
            return []
        spot = _keyed_by_id(objects, each.steps)
        if not are_alike(spot.rows):
            return []
        spot.add(["group"], pointers.spell((*each.steps, KEY)))
        return [spot]

    def _grouped(self, holders: list[dict[str, Any]], each: Place) -> list[Spot]:
        """One table in several arrays, as in `{"2023": [...], "2024": [...]}`; or keyed rows."""
        arrays = [pair for holder in holders for pair in holder.items() if type(pair[1]) is list]
        elements = [element for _, array in arrays for element in array]
        if not mostly(dict, elements):
            rows = [array for _, array in arrays]
            spot = grids.rows_at(each.steps, rows, each.around) if len(rows) >= 20 else None
            if spot is not None:
                spot.key_field = spot.add(["id"], KEY)
            return [spot] if spot else []
        tables = {key: of_type(dict, array) for key, array in arrays if array}
        if not _are_one_shape(list(tables.values())) or (
            not are_data(tables) and are_kinds(tables)
        ):
            return []
        keys = spread([key for key, array in arrays for _ in of_type(dict, array)], _ROWS_KEPT)
        spot = _of_objects((*each.steps, ANY), of_type(dict, elements))
        parent = "".join(each.steps[-2:-1])
        field = (
            "group"
            if are_data(tables) or how_much_says(parent) < Says.THE_CLASS
            else "".join(lexicon.nouns(parent))
        )
        spot.add([field], pointers.spell((*each.steps, KEY)), keys)
        spot.has_no_name = field != "group"
        return [spot]

    def _in_envelopes(self, holders: list[dict[str, Any]], place: Place) -> list[Spot]:
        members: dict[str, list[Any]] = defaultdict(list)
        first: dict[str, Any] = {}
        for holder in holders:
            for key, member in holder.items():
                if key != ANY and member not in (None, [], {}):
                    members[key].append(member)
                    first.setdefault(key, holder)
        if id_key(holders) and tree_key_of(holders):
            return []
        if place.how is Holders.ROWS and _are_plainly_records(holders):
            return []
        with_tables = holders
        found = {
            key: self._in_member(
                key, values, place._replace(around=(*place.around, (place.steps, first[key])))
            )
            for key, values in members.items()
        }
        size = sum(spot.size for spots in found.values() for spot in spots)
        found = {key: spots for key, spots in found.items() if _counts(key, spots, size)}
        for spot in [spot for spots in found.values() for spot in spots]:
            # What describes a table's columns is no table, and neither is what lies with it.
            if type(names := spot.lines.get("columns")) is str:
                holder_key = pointers.parse(names)[len(place.steps) :][:1]
                if holder_key != spot.steps[len(place.steps) :][:1]:
                    found.pop("".join(holder_key), None)
        if not found:
            return []
        if place.how is Holders.ROWS:
            # Beside the elements that hold tables there may be a few small ones: a header.
            with_tables = [holder for holder in holders if not found.keys().isdisjoint(holder)]
            if (
                size_of([holder for holder in holders if found.keys().isdisjoint(holder)])
                > size / 10 + 500
            ):
                return []
        spots = [spot for listed in found.values() for spot in listed]
        others = {
            key: values
            for key in members
            if key not in found
            and (values := [h[key] for h in with_tables if h.get(key) not in (None, [], {})])
        }
        rest = Rest.of(with_tables, others)
        how = Holders.ONE if len(with_tables) == 1 else place.how
        if (
            how is Holders.ROWS
            and len(spots) == 1
            and _names_its_tables(with_tables, spots[0], place, rest)
        ):
            return spots
        if not is_envelope(with_tables, how, spots, rest):
            if how is Holders.ONE and size > 2 * rest.size:
                self.passed_over += spots
            return []
        if how is Holders.ONE:
            spots += _overlooked(others, place, has_keyed=any(spot.key_field for spot in spots))
        else:
            _add_from_around(spots, rest, place)
        _name(spots, with_tables[0] if how is Holders.ONE else {}, place)
        return _under_one_pointer(spots, place)

    def _in_member(self, key: str, values: list[Any], place: Place) -> list[Spot]:
        if mostly(dict, values):
            return self._in_objects(of_type(dict, values), place.into(key))
        if not mostly(list, values):
            return []
        spots = self._in_arrays(of_type(list, values), place.into(key))
        # Rows with no names may be one record's coordinates, or a matrix.
        is_data = lexicon.plain(key).removesuffix("s") in lexicon.SAYS_NOTHING
        return [spot for spot in spots if is_data or not spot.doubt]


def _are_plainly_records(rows: list[dict[str, Any]]) -> bool:
    """With so many fields of their own, whatever arrays they hold need no look."""
    own = [sum(not is_about_the_response(key) for key in row) for row in spread(rows, 10)]
    return len(rows) > 1 and min(own) > 6


def _of_objects(steps: Steps, objects: list[dict[str, Any]]) -> Spot:
    return Spot(steps, len(objects), size_of(objects), spread(objects, _ROWS_KEPT))


def _keyed_by_id(holders: Sequence[dict[str, Any]], steps: Steps) -> Spot:
    keyed = [
        (k, row)
        for holder in of_type(dict, holders)
        for k, row in holder.items()
        if type(row) is dict
    ]
    spot = _of_objects((*steps, ANY), [row for _, row in keyed])
    keys = [key for key, _ in spread(keyed, _ROWS_KEPT)]
    spot.key_field = spot.add(["key"] if id_key(spot.rows) else ["id", "key"], KEY, keys)
    return spot


def _are_one_shape(tables: Sequence[Sequence[dict[str, Any]]]) -> bool:
    usual = [usual_keys([shape_of(row) for row in spread(rows, 20)]) for rows in spread(tables, 30)]
    common = usual_keys(usual)
    return share(similarity(keys, common) >= 0.6 for keys in usual) >= 0.8


def _counts(key: str, spots: list[Spot], size_of_all: int) -> bool:
    """A response's `links` or `errors` are no table, though a network's `links` are."""
    if not spots or not is_about_the_response(key):
        return bool(spots)
    describes_columns = lexicon.plain(key) in (
        "columns",
        "cols",
        "fields",
        "schema",
        "meta",
        "metadata",
    )
    if lexicon.PAGING.fullmatch(lexicon.plain(key)) and id_key(spots[0].rows):
        return True
    least = 0.5 if describes_columns else 0.1
    return sum(s.count for s in spots) >= 5 and sum(s.size for s in spots) >= least * size_of_all


def _names_its_tables(holders: list[dict[str, Any]], spot: Spot, place: Place, rest: Rest) -> bool:
    """Whether each holder is one table with its name beside it. If so, its rows get that name."""
    key = next(
        (
            key
            for key in holders[0]
            if lexicon.plain(key) in ("name", "table", "tablename", "collection")
        ),
        None,
    )
    if (
        key is None
        or rest.has_id
        or len(rest.own) > 2
        or not all(type(h.get(key)) is str for h in holders)
    ):
        return False
    to_rows = spot.steps[len(place.steps) :]
    tables = {h[key]: of_type(dict, pointers.find_all(h, to_rows)) for h in holders}
    is_plain_data = "".join(lexicon.nouns(to_rows[0])) in lexicon.TABLE_DATA
    says_so = rest.says_collection or lexicon.plain(key) != "name" or "columns" in spot.lines
    if not says_so and not (is_plain_data and are_kinds(tables)):
        return False
    spot.class_field = spot.add(["_table"], pointers.spell((*place.steps, key)))
    return True


def _overlooked(others: dict[str, list[Any]], place: Place, *, has_keyed: bool) -> list[Spot]:
    """In an envelope: small tables like the others, and what is too large for the provenance."""
    spots = []
    for key, (value, *_) in others.items():
        if type(value) is not dict or is_about_the_response(key):
            continue
        members = list(value.values())
        if has_keyed and mostly(dict, members, 1) and (are_alike(members) or are_data(value)):
            spots.append(_keyed_by_id([value], (*place.steps, key)))
        elif size_of([value]) > LARGEST_KEPT // 8:
            spots.append(_of_objects((*place.steps, key), [value]))
    return spots


def _add_from_around(spots: list[Spot], rest: Rest, place: Place) -> None:
    """What tells the holders apart goes with their records, so that it can be queried."""
    single = [
        key for key in rest.varying if all(type(v) not in (dict, list) for v in rest.own[key])
    ]
    holder = next((step for step in reversed(place.steps) if step != ANY), "")
    prefix = "".join(lexicon.nouns(holder)[-1:]) or "group"
    prefix = "group" if prefix in lexicon.SAYS_NOTHING else prefix
    for key in single[:_MOST_FIELDS_FROM_AROUND]:
        for spot in spots:
            spot.add([f"{prefix}_{key}"], pointers.spell((*place.steps, key)))


def _name(spots: list[Spot], holder: dict[str, Any], place: Place) -> None:
    """Each is named by its key, or, where that is just `data`, by a name beside it."""
    beside = next(
        (
            v
            for key, v in holder.items()
            if lexicon.plain(key) in ("name", "table") and type(v) is str
        ),
        "",
    )
    says_table = "table" in holder or holder.get("type") == "table"
    for spot in spots:
        key = spot.steps[len(place.steps)]
        spot.is_one_of_several |= len(spots) > 1
        # `posts` says more than the `nodes` inside it, and `log` no more than its `entries`.
        inner, outer = how_much_says(spot.name), how_much_says(key)
        says_more = not spot.name or (outer > inner and (not inner or outer is Says.THE_CLASS))
        if says_more and not spot.has_no_name:
            spot.name = key
        is_a_table_name = says_table or (lexicon.is_plural(beside) and " " not in beside)
        if (
            len(spots) == 1
            and is_a_table_name
            and "".join(lexicon.nouns(spot.name)) in lexicon.SAYS_NOTHING
        ):
            spot.name = beside or spot.name


def _under_one_pointer(spots: list[Spot], place: Place) -> list[Spot]:
    depth = len(place.steps)
    ways = {(spot.steps[depth + 1 :], repr(spot.lines)) for spot in spots}
    if len(spots) <= _MOST_POINTERS or len(ways) > 1:
        return spots
    rows = [row for spot in spots for row in spot.rows[:2]]
    count, size = sum(spot.count for spot in spots), sum(spot.size for spot in spots)
    steps = (*place.steps, ANY, *spots[0].steps[depth + 1 :])
    every = Spot(steps, count, size, rows, spots[0].lines, key_field=spots[0].key_field)
    every.class_field = every.add(["_table"], pointers.spell((*place.steps, ANY, KEY)))
    return [every]
