"""The general rule: a table is many objects of a like shape, by position or by key, that hold
most of the bytes of what lies around them.

The search goes down from the top of some like files. At each place it asks whether the values
there are a table's records, or only an envelope around tables further in.
"""

from collections.abc import Sequence
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import ANY, Steps
from squashage.model.values import encode
from squashage.sources.shaping.leftovers import LARGEST_KEPT
from squashage.survey import lexicon
from squashage.survey.layouts import grids, keyed, table_names
from squashage.survey.layouts.envelopes import Envelopes, is_about_the_response
from squashage.survey.layouts.spots import (
    Holders,
    Place,
    Spot,
    elements_of,
    found_at,
    mostly,
    of_type,
    size_of,
)
from squashage.survey.likeness import are_alike, are_data, id_key, spread, tree_key_of

_DEEPEST = 7
_MOST_BESIDE_A_TABLE = 6
"""Elements with more fields of their own are records, whatever arrays they hold."""
_LARGEST_HEADER = 500
_LARGE_TABLE = 100


class TableFinder:
    """Looks through the outlines of one group of like files."""

    def __init__(self) -> None:
        self.passed_over: list[Spot] = []
        """Large tables inside what was taken for one record."""

    def in_files(self, outlines: Sequence[list[Any]]) -> list[Spot]:
        """Nothing if the records are the top-level objects, or the top-level arrays' elements."""
        values = [value for outline in outlines for value in outline]
        if any(len(outline) > 1 for outline in outlines):
            top = Place((), Holders.ROWS)
        else:
            top = Place((), Holders.FILES if len(values) > 1 else Holders.ONE)
        arrays, objects = of_type(list, values), of_type(dict, values)
        if len(objects) >= len(arrays) or (objects and top.holders is Holders.ROWS):
            return self._in_objects(objects, top) if objects else []
        if top.holders is Holders.ROWS and (lines := grids.rows_at((), arrays, ())):
            return [lines]
        spots = self._in_arrays(arrays, top)
        if not spots and (singles := grids.single_values_at((ANY,), elements_of(arrays))):
            return [singles]
        return [spot for spot in spots if spot.steps != (ANY,) or spot.lines]

    def _in_arrays(self, arrays: list[list[Any]], place: Place) -> list[Spot]:
        if len(place.steps) > _DEEPEST:
            return []
        elements = elements_of(arrays)
        objects, inner = of_type(dict, elements), of_type(list, elements)
        each = place.into(ANY, place.holders if max(map(len, arrays)) == 1 else Holders.ROWS)
        if not inner or size_of(inner) <= size_of(objects):
            if not objects or not mostly(dict, elements, 0.5):
                return []
            further_in = self._in_objects(spread(objects, 300), each)
            return further_in or [Spot.of_objects(each.steps, objects)]
        if mostly(dict, elements_of(array[:20] for array in inner)):
            # In `[{"page": 1}, [records]]` a `*` would make a record of the first element too.
            has_a_header = bool(objects) and len(inner) == len(arrays) and inner[0] in arrays[0]
            return self._in_arrays(
                inner, place.into(str(arrays[0].index(inner[0])) if has_a_header else ANY)
            )
        # Like files may each have columns of their own, and the first one's lie around.
        rows = grids.rows_at(each.steps, next(filter(None, arrays)), place.around)
        if rows is None:
            return []
        rows.count, rows.size = len(elements), size_of(elements)
        return [rows]

    def _in_objects(self, holders: list[dict[str, Any]], place: Place) -> list[Spot]:
        if len(place.steps) > _DEEPEST:
            return []
        spot = (
            grids.columns_at(place.steps, holders[0]) if place.holders is not Holders.ROWS else None
        )
        spot = spot or keyed.table_in(holders, place) or keyed.under_their_class(holders, place)
        if spot is not None:
            return [spot]
        return [] if _are_plainly_records(holders, place) else self._in_envelopes(holders, place)

    def _in_envelopes(self, holders: list[dict[str, Any]], place: Place) -> list[Spot]:
        found = self._in_members(holders, place)
        if not found:
            return []
        spots = [spot for listed in found.values() for spot in listed]
        if place.holders is Holders.ROWS:
            headers = [holder for holder in holders if found.keys().isdisjoint(holder)]
            if size_of(headers) > sum(spot.size for spot in spots) / 10 + _LARGEST_HEADER:
                return []
            holders = [holder for holder in holders if not found.keys().isdisjoint(holder)]
        envelopes = Envelopes(holders, place, found.keys(), spots)
        if table_names.give_rows_their_tables_name(envelopes):
            return spots
        if not envelopes.are_only_that():
            is_large = max(spot.count for spot in spots) >= _LARGE_TABLE
            if envelopes.is_single and (envelopes.tables_hold_the_bulk or is_large):
                self.passed_over += spots
            return []
        if envelopes.is_single:
            spots += _overlooked(envelopes)
            spots[0].doubt = spots[0].doubt or envelopes.doubt()
        else:
            table_names.give_rows_what_tells_envelopes_apart(envelopes)
        table_names.name_tables(envelopes)
        return table_names.under_one_pointer(spots, place)

    def _in_members(self, holders: list[dict[str, Any]], place: Place) -> dict[str, list[Spot]]:
        """The tables under each key."""
        by_key: dict[str, list[dict[str, Any]]] = {}
        for holder in holders:
            for key, member in holder.items():
                if key != ANY and type(member) in (dict, list) and member:
                    by_key.setdefault(key, []).append(holder)
        found = {}
        for key, with_it in by_key.items():
            inside = place._replace(around=(*place.around, (place.steps, with_it[0]))).into(key)
            found[key] = self._in_member([holder[key] for holder in with_it], inside)
        size = sum(spot.size for spots in found.values() for spot in spots)
        describing = {_key_of_its_names(spot, place) for spots in found.values() for spot in spots}
        return {
            key: spots
            for key, spots in found.items()
            if spots and key not in describing and _is_data(key, spots, size)
        }

    def _in_member(self, values: list[Any], place: Place) -> list[Spot]:
        if mostly(dict, values):
            return self._in_objects(of_type(dict, values), place)
        if not mostly(list, values):
            return []
        spots = self._in_arrays(of_type(list, values), place)
        if lexicon.joined(place.steps[-1]) in lexicon.SAYS_NOTHING:
            return spots
        # Elsewhere, rows with no names may be one record's coordinates, or a matrix.
        return [spot for spot in spots if type(spot.lines.get("columns")) is not list]


def table_at(steps: Steps, outlines: Sequence[list[Any]]) -> Spot:
    """The table that a user has pointed at."""
    values = [value for outline in outlines for value in outline]
    found = found_at(steps, values)
    if steps[-1] == ANY and found:
        holders = found_at(steps[:-1], values)
        if mostly(dict, holders) and mostly(dict, found):
            return keyed.by_id(of_type(dict, holders), steps[:-1])
        if mostly(list, found) and (rows := grids.rows_at(steps, found, [((), values[0])])):
            return rows
    return Spot.of_objects(steps, of_type(dict, elements_of(found)))


def _are_plainly_records(holders: list[dict[str, Any]], place: Place) -> bool:
    if tree_key_of(holders):
        return True
    if place.holders is not Holders.ROWS or len(holders) < 2:
        return False
    own = [sum(not is_about_the_response(key) for key in row) for row in spread(holders, 10)]
    return min(own) > _MOST_BESIDE_A_TABLE


def _key_of_its_names(spot: Spot, place: Place) -> str | None:
    """The member that describes a table's columns, where that is not the table's own."""
    names, depth = spot.lines.get("columns"), len(place.steps)
    if type(names) is not str:
        return None
    steps = pointers.parse(names)
    lies_here = steps[:depth] == place.steps and len(steps) > depth
    return steps[depth] if lies_here and steps[depth] != spot.steps[depth] else None


def _is_data(key: str, spots: list[Spot], size_of_all: int) -> bool:
    """A response's `links` or `errors` are no table, though a network's `links` are."""
    if not is_about_the_response(key):
        return True
    if lexicon.PAGING.fullmatch(lexicon.plain(key)) and id_key(spots[0].rows):
        return True
    least_share = 0.5 if lexicon.plain(key) in lexicon.DESCRIPTIONS else 0.1
    count, size = sum(spot.count for spot in spots), sum(spot.size for spot in spots)
    return count >= 5 and size >= least_share * size_of_all


def _overlooked(envelope: Envelopes) -> list[Spot]:
    """Small keyed tables beside large ones, and what is too large for the provenance."""
    has_keyed_tables = any(spot.key_field for spot in envelope.tables)
    spots: list[Spot] = []
    for key, (value,) in envelope.own.items():
        steps, is_large = (*envelope.place.steps, key), size_of([value]) > LARGEST_KEPT // 8
        # A series has repeats and an order, which records would lose.
        if type(value) is list and is_large and len(set(map(encode, value))) == len(value):
            spots += filter(None, [grids.single_values_at((*steps, ANY), value)])
        if type(value) is not dict:
            continue
        members = list(value.values())
        if (
            has_keyed_tables
            and mostly(dict, members, 1)
            and (are_alike(of_type(dict, members)) or are_data(value))
        ):
            spots.append(keyed.by_id([value], steps))
        elif is_large:
            spots.append(Spot.of_objects(steps, [value]))
    return spots
