"""What was seen at one place in a class's records.

Summaries are made column by column, which lets `Counter`, `map` and `set` do most of the work.
Merging them gives the same result in any order, so nothing here is "the first N".
"""

import heapq
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from itertools import chain, compress, repeat
from operator import itemgetter
from typing import Any
from zlib import crc32

from squashage.rdf import temporal
from squashage.records.values import TYPE_NAMES, is_whole

SAMPLE_SIZE = 256
LONGEST_SAMPLED = 300
MOST_KEYS = 1024
"""An object with more different keys than this is a map, whatever they look like."""
MOST_RECORD_KEYS = 10_000
DEEPEST_OWN_PLACE = 6
"""Deeper containers are pooled by their key, so that a tree's many paths cost no memory."""

NOT_TEMPORAL = "text"
WITHOUT_ZONE = "no zone"


class Summary:
    def __init__(self) -> None:
        self.types: Counter[str] = Counter()
        self.sample: dict[str | int, int] = {}
        """The strings and integers with the smallest hashes, and how often each was seen."""
        self._hashes: list[int] = []
        self._cutoff = 1 << 32
        self.sample_is_whole = True
        self.characters = 0
        self.web_addresses = 0
        self.formats: set[str] = set()
        self.bounds: tuple[int | Decimal, int | Decimal] | None = None
        self.has_non_finite = False
        self.has_fractions = False
        """If it has none, numbers such as `1.0` are in the sample, as integers."""
        self.items: Summary | None = None
        self.longest_array = 0
        self.has_repeats = False
        self.fields: dict[str, Summary] = {}
        self.presence: Counter[str] = Counter()
        self.entry: Summary | None = None
        """For a map, in place of `fields`."""
        self.pools: set[str] = set()
        self.merged_into: Summary | None = None

    def current(self) -> "Summary":
        summary = self
        while summary.merged_into is not None:
            summary = summary.merged_into
        return summary

    def add_sample(self, counts: dict[Any, int], hashes: Iterable[int] | None = None) -> None:
        sample, own_hashes, cutoff = self.sample, self._hashes, self._cutoff
        if hashes is None:
            hashes = map(crc32, map(str.encode, map(str, counts)))
        for (value, count), hashed in zip(counts.items(), hashes, strict=True):
            if hashed > cutoff:
                continue
            if value in sample:
                sample[value] += count
            else:
                sample[value] = count
                own_hashes.append(hashed)
        if len(sample) > 2 * SAMPLE_SIZE:
            self.trim_sample()

    def trim_sample(self) -> None:
        """Between trims the sample holds some values too many, which depend on the order."""
        if len(self.sample) > SAMPLE_SIZE:
            self.sample_is_whole = False
            cutoff = self._cutoff = sorted(self._hashes)[SAMPLE_SIZE - 1]
            kept = [hashed <= cutoff for hashed in self._hashes]
            self.sample = dict(compress(self.sample.items(), kept))
            self._hashes = list(compress(self._hashes, kept))

    def has(self, text: str) -> bool | None:
        """Whether the text was seen; `None` if the sample cannot tell."""
        if text in self.sample or self.sample_is_whole:
            return text in self.sample
        would_be_kept = crc32(text.encode()) < max(self._hashes, default=0)
        return False if would_be_kept and len(text) <= LONGEST_SAMPLED else None

    def widen(self, low: int | Decimal, high: int | Decimal) -> None:
        # Normalising makes 1 and 1.0 the same bound, whichever came first.
        known = self.bounds or (low, high)
        self.bounds = _plain(min(low, known[0])), _plain(max(high, known[1]))

    def absorb_values(self, other: "Summary") -> None:
        """Takes in everything but the other's children."""
        self.types.update(other.types)
        self.add_sample(other.sample, other._hashes)
        self.sample_is_whole &= other.sample_is_whole
        self.characters += other.characters
        self.web_addresses += other.web_addresses
        self.formats |= other.formats
        if other.bounds:
            self.widen(*other.bounds)
        self.has_non_finite |= other.has_non_finite
        self.has_fractions |= other.has_fractions
        self.longest_array = max(self.longest_array, other.longest_array)
        self.has_repeats |= other.has_repeats
        self.pools |= other.pools


def _plain(number: int | Decimal) -> int | Decimal:
    if isinstance(number, int) or abs(number.adjusted()) > 100:
        return number
    return int(number) if number == int(number) else Decimal(f"{number:f}".rstrip("0"))


def unite(kept: Summary, other: Summary, *, is_record: bool = False) -> None:
    """Makes two summaries one, and so their children. They may lie on cycles."""
    record = kept if is_record else None
    pending = [(kept, other)]
    while pending:
        kept, other = (summary.current() for summary in pending.pop())
        if kept is other:
            continue
        other.merged_into = kept
        kept.absorb_values(other)
        kept.presence.update(other.presence)
        for key, field in other.fields.items():
            pending.append((kept.fields.setdefault(key, field), field))
        if other.items:
            kept.items = kept.items or other.items
            pending.append((kept.items, other.items))
        if other.entry:
            kept.entry = kept.entry or other.entry
            pending.append((kept.entry, other.entry))
        if kept is record:
            _keep_first_keys(kept)
        elif kept.entry or len(kept.fields) > MOST_KEYS:
            pending += _as_entries(kept)


def _as_entries(summary: Summary) -> list[tuple[Summary, Summary]]:
    entry = summary.entry = summary.entry or Summary()
    fields, summary.fields, summary.presence = summary.fields, {}, Counter()
    return [(entry, field) for field in fields.values()]


def make_map(summary: Summary) -> None:
    for entry, field in _as_entries(summary):
        unite(entry, field)


def _keep_first_keys(record: Summary) -> None:
    """A record's own keys cannot become a map. Those left out here are projected undeclared."""
    if len(record.fields) > MOST_RECORD_KEYS:
        keys = heapq.nsmallest(MOST_RECORD_KEYS, record.fields)
        record.fields = {key: record.fields[key] for key in keys}
        record.presence = Counter({key: record.presence[key] for key in keys})


class ClassSummary:
    def __init__(self) -> None:
        self.root = Summary()
        self.pools: dict[str, Summary] = {}

    @property
    def records(self) -> int:
        return self.root.types["object"]

    def absorb(self, other: "ClassSummary") -> None:
        unite(self.root, other.root, is_record=True)
        for key, pool in other.pools.items():
            unite(self.pools.setdefault(key, pool), pool)

    def observe(self, records: list[dict[str, Any]]) -> None:
        self.root.types["object"] += len(records)
        self._objects(self.root, records, 0)

    def _column(self, summary: Summary, values: list[Any], depth: int) -> None:
        kinds = set(map(type, values))
        for kind in kinds:
            column: list[Any] = (
                values if len(kinds) == 1 else [v for v in values if type(v) is kind]
            )
            summary.types[TYPE_NAMES[kind]] += len(column)
            if kind is str:
                _strings(summary, column)
            elif kind is dict:
                self._objects(summary, column, depth)
            elif kind is list:
                self._arrays(summary, column, depth)
            elif kind is int:
                counts = Counter(column)
                summary.widen(min(counts), max(counts))
                summary.add_sample(counts)
            elif kind is Decimal:
                finite = list(filter(Decimal.is_finite, column))
                summary.has_non_finite |= len(finite) < len(column)
                if finite:
                    summary.widen(min(finite), max(finite))
                if all(map(is_whole, finite)):
                    summary.add_sample(Counter(map(int, finite)))
                else:
                    summary.has_fractions = True

    def _arrays(self, summary: Summary, arrays: list[list[Any]], depth: int) -> None:
        summary.longest_array = max(summary.longest_array, *map(len, arrays))
        if summary.longest_array:
            summary.has_repeats = summary.has_repeats or any(map(_repeats, arrays))
            summary.items = summary.items or Summary()
            self._column(summary.items, list(chain.from_iterable(arrays)), depth)

    def _objects(self, summary: Summary, objects: list[dict[str, Any]], depth: int) -> None:
        columns = _columns(objects)
        is_map = depth and (summary.entry or len(columns) > MOST_KEYS)
        if is_map and depth < DEEPEST_OWN_PLACE:
            make_map(summary)
            entries = list(chain.from_iterable(columns.values()))
            self._column(summary.entry or Summary(), entries, depth + 1)
            return
        for key in heapq.nsmallest(MOST_RECORD_KEYS, columns) if not depth else columns:
            column = columns[key]
            summary.presence[key] += len(column)
            field = summary.fields.get(key) or summary.fields.setdefault(key, Summary())
            if depth >= DEEPEST_OWN_PLACE:
                column = self._pool(field, key, column, depth)
            self._column(field, column, depth + 1)
        if not depth:
            _keep_first_keys(summary)
        elif summary.entry or len(summary.fields) > MOST_KEYS:
            make_map(summary)

    def _pool(self, field: Summary, key: str, column: list[Any], depth: int) -> list[Any]:
        """Sends a deep column's containers to their pool, and returns the rest."""
        containers = [value for value in column if type(value) in (dict, list)]
        if not containers:
            return column
        field.pools.add(key)
        pool = Summary()
        self._column(pool, containers, depth)
        unite(self.pools.setdefault(key, pool), pool)
        return [value for value in column if type(value) not in (dict, list)]


def _columns(objects: list[dict[str, Any]]) -> dict[str, list[Any]]:
    first = objects[0]
    if len(objects) * len(first) == sum(map(len, objects)):
        try:
            return {key: list(map(itemgetter(key), objects)) for key in first}
        except KeyError:
            pass
    columns: dict[str, list[Any]] = {key: [] for key in chain.from_iterable(objects)}
    for members in objects:
        for key, value in members.items():
            columns[key].append(value)
    return columns


def _repeats(array: list[Any]) -> bool:
    """Whether a value, or a flat object, is there twice."""
    if len(array) < 2:
        return False
    first = array[0]
    try:
        if type(first) is not dict:
            return len(set(array)) < len(array)
        # One key that tells the objects apart settles it, at a fraction of the cost.
        if len(set(map(dict.get, array, repeat(next(iter(first), ""))))) == len(array):
            return False
        return len(set(map(frozenset, map(dict.items, array)))) < len(array)
    except TypeError:
        return False


def _strings(summary: Summary, strings: list[str]) -> None:
    counts = Counter(strings)
    summary.characters += sum(map(len, strings))
    is_address = map(str.startswith, counts, repeat(("http://", "https://")))
    summary.web_addresses += sum(compress(counts.values(), is_address))
    if NOT_TEMPORAL not in summary.formats:
        summary.formats |= _formats(counts)
    if max(map(len, counts)) > LONGEST_SAMPLED:
        summary.sample_is_whole = False
        summary.add_sample({s: n for s, n in counts.items() if len(s) <= LONGEST_SAMPLED})
    else:
        summary.add_sample(counts)


def _formats(strings: Iterable[str]) -> set[str]:
    formats = set()
    for text in strings:
        found = temporal.format_of(text)
        if found is None:
            return {NOT_TEMPORAL}
        formats.add(found)
        if found.endswith("time") and not temporal.has_zone(text):
            formats.add(WITHOUT_ZONE)
    return formats
