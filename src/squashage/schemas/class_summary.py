"""Summarising a class's records.

It goes column by column, which leaves most of the work to the loops of `columns.py`.
"""

from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, islice
from typing import Any

from squashage.model.values import TYPE_NAMES, is_whole
from squashage.rdf import temporal
from squashage.schemas import readings
from squashage.schemas.columns import by_key, by_type, measure
from squashage.schemas.summary import (
    LONGEST_SAMPLED,
    MOST_KEYS,
    NO_CUTOFF,
    NOT_TEMPORAL,
    WITHOUT_ZONE,
    Summary,
    first_keys,
    keep_first_keys,
    make_map,
    unite,
)

DEEPEST_OWN_PLACE = 6
"""Deeper containers are pooled by their key, so that a tree's many paths cost no memory."""
MOST_PLACES_IN_A_LEVEL = 3000
"""Where a tree branches into more, pooling starts higher up."""
_SHALLOWEST_POOLING = 2
_FIRST_RUN = 64

_Path = tuple[str | None, ...]
"""Keys, and `None` for an array's items."""
Cutoffs = dict[_Path, int]


class ClassSummary:
    """The summary of a class's records, and of the deep containers under each key."""

    def __init__(self) -> None:
        self.root = Summary()
        self.pools: dict[str, Summary] = {}
        self._deepest = DEEPEST_OWN_PLACE
        self._for_pools: dict[str, list[Any]] = {}

    @property
    def records(self) -> int:
        return self.root.types["object"]

    def absorb(self, other: "ClassSummary") -> None:
        self._pool_from(other._deepest)
        other._pool_from(self._deepest)
        unite(self.root, other.root, is_record=True)
        for key, pool in other.pools.items():
            unite(self.pools.setdefault(key, pool), pool)
        self._pool_where_crowded()

    def cutoffs(self) -> Cutoffs:
        """Of the samples that are full."""
        return {path: one.cutoff for path, one in self._never_pooled() if one.cutoff < NO_CUTOFF}

    def cut_off_at(self, cutoffs: Cutoffs) -> None:
        """Drops the values that a summary with those would, on absorbing this one."""
        for path, place in self._never_pooled() if cutoffs else ():
            if path in cutoffs:
                place.cut_off_at(cutoffs[path])

    def _never_pooled(self) -> list[tuple[_Path, Summary]]:
        places: list[tuple[_Path, Summary]] = [((), self.root)]
        for path, place in places:
            if place.items:
                places.append(((*path, None), place.items))
            if len(path) - path.count(None) < _SHALLOWEST_POOLING:
                places += [((*path, key), field) for key, field in place.fields.items()]
        return places

    def observe(self, records: list[dict[str, Any]]) -> None:
        self.root.types["object"] += len(records)
        # A few go first, so that a crowded level shows before it has cost much.
        for run in filter(None, (records[:_FIRST_RUN], records[_FIRST_RUN:])):
            self._objects(self.root, run, 0)
            self._fill_pools()
            self._pool_where_crowded()

    def _levels(self) -> Iterator[list[Summary]]:
        """The places of the objects at each depth, from the record's own."""
        level = [self.root]
        while level:
            yield level
            inside = [inner for place in level for inner in (*place.fields.values(), place.entry)]
            level = [found for inner in inside for found in _objects_at(inner)]

    def _pool_where_crowded(self) -> None:
        for depth, level in enumerate(self._levels()):
            if depth > _SHALLOWEST_POOLING and len(level) > MOST_PLACES_IN_A_LEVEL:
                self._pool_from(depth - 1)
                return

    def _pool_from(self, deepest: int) -> None:
        """Makes it as if containers had been pooled from this depth all along."""
        if deepest < self._deepest:
            self._deepest = deepest
            for place in next(islice(self._levels(), deepest, None), ()):
                self._pool_fields(place)

    def _pool_fields(self, holder: Summary) -> None:
        for inner in filter(None, (holder.items, holder.entry)):
            self._pool_fields(inner)
        for key, field in holder.fields.items():
            if field.types["object"] or field.types["array"]:
                self._pool_fields(field)
                holder.fields[key] = Summary()
                holder.fields[key].pools.add(key)
                unite(self.pools.setdefault(key, field), field)

    def _column(self, summary: Summary, values: list[Any], depth: int) -> None:
        for kind, column in by_type(values).items():
            summary.types[TYPE_NAMES[kind]] += len(column)
            if kind is str:
                _strings(summary, column)
            elif kind is dict:
                self._objects(summary, column, depth)
            elif kind is list:
                self._arrays(summary, column, depth)
            elif kind is int:
                summary.widen(min(column), max(column))
                summary.add_values(column)
            elif kind is Decimal:
                finite = list(filter(Decimal.is_finite, column))
                summary.has_non_finite |= len(finite) < len(column)
                if finite:
                    summary.widen(min(finite), max(finite))
                if all(map(is_whole, finite)):
                    summary.add_values(list(map(int, finite)))
                else:
                    summary.has_fractions = True

    def _arrays(self, summary: Summary, arrays: list[list[Any]], depth: int) -> None:
        summary.longest_array = max(summary.longest_array, *map(len, arrays))
        if summary.longest_array:
            summary.items = summary.items or Summary()
            self._column(summary.items, list(chain.from_iterable(arrays)), depth)

    def _objects(self, summary: Summary, objects: list[dict[str, Any]], depth: int) -> None:
        columns = by_key(objects)
        is_map = depth and (summary.entry or len(columns) > MOST_KEYS)
        if is_map and depth < self._deepest:
            make_map(summary)
            entries = list(chain.from_iterable(columns.values()))
            self._column(summary.entry or Summary(), entries, depth + 1)
            return
        for key in columns if depth else first_keys(columns):
            column = columns[key]
            summary.presence[key] += len(column)
            field = summary.fields.get(key) or summary.fields.setdefault(key, Summary())
            if depth >= self._deepest:
                column = self._pool(field, key, column)
            self._column(field, column, depth + 1)
        if not depth:
            keep_first_keys(summary)
        elif summary.entry or len(summary.fields) > MOST_KEYS:
            make_map(summary)

    def _pool(self, field: Summary, key: str, column: list[Any]) -> list[Any]:
        """Sends a deep column's containers to their pool, and returns the rest."""
        containers = [value for value in column if type(value) in (dict, list)]
        if not containers:
            return column
        field.pools.add(key)
        self._for_pools.setdefault(key, []).extend(containers)
        return [value for value in column if type(value) not in (dict, list)]

    def _fill_pools(self) -> None:
        """A level at a time, so that the columns are long."""
        while self._for_pools:
            level, self._for_pools = self._for_pools, {}
            for key, containers in level.items():
                pool = Summary()
                self._column(pool, containers, self._deepest)
                unite(self.pools.setdefault(key, pool), pool)


def _objects_at(place: Summary | None) -> Iterator[Summary]:
    """The place if it has objects, and so for its arrays' items."""
    while place is not None:
        if place.types["object"]:
            yield place
        place = place.items


def _strings(summary: Summary, strings: list[str]) -> None:
    characters, longest, addresses = measure(strings)
    summary.characters += characters
    summary.web_addresses += addresses
    if NOT_TEMPORAL not in summary.formats:
        summary.formats |= _formats(strings)
    if summary.readings:
        _narrow_readings(summary, strings)
    if longest > LONGEST_SAMPLED:
        summary.sample_is_whole = False
        strings = [text for text in strings if len(text) <= LONGEST_SAMPLED]
    summary.add_values(strings)


def _narrow_readings(summary: Summary, texts: list[str]) -> None:
    formats = summary.formats - {WITHOUT_ZONE}
    if len(formats) == 1 and (known := readings.OF_FORMATS.get(min(formats))):
        summary.readings &= known
    else:
        summary.readings = readings.that_fit(texts, summary.readings)
        summary.blanks |= readings.BLANKS.intersection(texts)


def _formats(strings: list[str]) -> set[str]:
    formats = set()
    for text in set(strings) if temporal.format_of(strings[0]) else strings:
        found = temporal.format_of(text)
        if found is None:
            return {NOT_TEMPORAL}
        formats.add(found)
        if found.endswith("time") and not temporal.has_zone(text):
            formats.add(WITHOUT_ZONE)
    return formats
