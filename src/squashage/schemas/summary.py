"""What was seen at one place in a class's records.

Merging summaries gives the same result in any order, so nothing here is "the first N".
"""

import heapq
from collections import Counter
from collections.abc import Collection
from decimal import Decimal
from typing import Any

from squashage.schemas import readings
from squashage.schemas.columns import (
    add_counts,
    count_into,
    hash_of,
    merge_samples,
    nth_smallest,
    up_to,
)

SAMPLE_SIZE = 256
_MOST_UNTRIMMED = 2 * SAMPLE_SIZE
NO_CUTOFF = 1 << 32
LONGEST_SAMPLED = 300
MOST_KEYS = 1024
"""An object with more different keys than this is a map, whatever they look like."""
MOST_RECORD_KEYS = 10_000
_ENDINGS_OF_FIELDS = ("id", "url", "uri", "key", "code", "name", "title", "label", "type")

NOT_TEMPORAL = "text"
WITHOUT_ZONE = "no zone"


class _Counts(Counter[str]):
    """Each batch sends two for each place, and a plain `Counter` is slow to make and unpickle."""

    __init__ = dict.__init__

    def __reduce__(self) -> tuple[Any, ...]:
        return _Counts, (dict(self),)


class Summary:
    """The types, a sample of the values, and the summaries of the places inside."""

    def __init__(self) -> None:
        self.types: Counter[str] = _Counts()
        self.sample: dict[str | int, int] = {}
        """The strings and integers with the smallest hashes, and how often each was seen."""
        self._hashes: list[int] = []
        self.cutoff = NO_CUTOFF
        """A value whose hash is above it will never be in the sample."""
        self.sample_is_whole = True
        self.characters = 0
        self.web_addresses = 0
        self.formats: set[str] = set()
        self.readings = readings.ALL
        """Those that all of its texts allow, but for the blanks."""
        self.blanks: set[str] = set()
        self.bounds: tuple[int | Decimal, int | Decimal] | None = None
        self.has_non_finite = False
        self.has_fractions = False
        """If it has none, numbers such as `1.0` are in the sample, as integers."""
        self.items: Summary | None = None
        self.longest_array = 0
        self.fields: dict[str, Summary] = {}
        self.presence: Counter[str] = _Counts()
        self.entry: Summary | None = None
        """For a map, in place of `fields`."""
        self.pools: set[str] = set()
        self.merged_into: Summary | None = None

    def current(self) -> "Summary":
        summary = self
        while summary.merged_into is not None:
            # Skipping a step for the next caller keeps long chains of merges short.
            summary.merged_into = summary.merged_into.merged_into or summary.merged_into
            summary = summary.merged_into
        return summary

    def add_values(self, values: list[Any]) -> None:
        """Strings and integers, for the sample."""
        done, overflows = 0, False
        while True:
            most = len(self.sample) + 2 * _MOST_UNTRIMMED
            done = count_into(self.sample, self._hashes, values, done, self.cutoff, most)
            overflows |= len(self.sample) > _MOST_UNTRIMMED
            if overflows:
                self.trim_sample()
            if done == len(values):
                return

    def add_sample(self, counts: dict[Any, int], hashes: list[int] | None = None) -> None:
        hashes = hashes or list(map(hash_of, counts))
        merge_samples(self.sample, self._hashes, counts, hashes, self.cutoff)
        if len(self.sample) > _MOST_UNTRIMMED:
            self.trim_sample()

    def trim_sample(self) -> None:
        """Between trims the sample holds some values too many, which depend on the order."""
        if len(self.sample) > SAMPLE_SIZE:
            self.sample_is_whole = False
            self.cut_off_at(nth_smallest(self._hashes, SAMPLE_SIZE, self.cutoff))

    def cut_off_at(self, cutoff: int) -> None:
        self.cutoff = min(self.cutoff, cutoff)
        self.sample, self._hashes = up_to(self.cutoff, self.sample, self._hashes)

    def widen(self, low: int | Decimal, high: int | Decimal) -> None:
        # Normalising makes 1 and 1.0 the same bound, whichever came first.
        known = self.bounds or (low, high)
        self.bounds = _plain(min(low, known[0])), _plain(max(high, known[1]))

    def absorb_values(self, other: "Summary") -> None:
        """Takes in everything but the other's children."""
        add_counts(self.types, other.types)
        if other.sample:
            self.add_sample(other.sample, other._hashes)
        self.sample_is_whole &= other.sample_is_whole
        self.characters += other.characters
        self.web_addresses += other.web_addresses
        self.formats |= other.formats
        self.readings &= other.readings
        self.blanks |= other.blanks
        if other.bounds:
            self.widen(*other.bounds)
        self.has_non_finite |= other.has_non_finite
        self.has_fractions |= other.has_fractions
        self.longest_array = max(self.longest_array, other.longest_array)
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
        add_counts(kept.presence, other.presence)
        for key, field in other.fields.items():
            pending.append((kept.fields.setdefault(key, field), field))
        if other.items:
            kept.items = kept.items or other.items
            pending.append((kept.items, other.items))
        if other.entry:
            kept.entry = kept.entry or other.entry
            pending.append((kept.entry, other.entry))
        if kept is record:
            keep_first_keys(kept)
        elif kept.entry or len(kept.fields) > MOST_KEYS:
            pending += _as_entries(kept)


def _as_entries(summary: Summary) -> list[tuple[Summary, Summary]]:
    entry = summary.entry = summary.entry or Summary()
    fields, summary.fields, summary.presence = summary.fields, {}, Counter()
    return [(entry, field) for field in fields.values()]


def make_map(summary: Summary) -> None:
    for entry, field in _as_entries(summary):
        unite(entry, field)


def first_keys(keys: Collection[str]) -> Collection[str]:
    """As many as a record may declare. They are chosen by name, whatever the records' order."""
    if len(keys) <= MOST_RECORD_KEYS:
        return sorted(keys)
    return heapq.nsmallest(MOST_RECORD_KEYS, keys, _likeness_to_data)


def _likeness_to_data(key: str) -> tuple[bool, bool, str]:
    """A key with a digit is likelier to be data, and one that ends as `user_id` does a field."""
    return any(map(str.isdigit, key)), not key.lower().endswith(_ENDINGS_OF_FIELDS), key


def keep_first_keys(record: Summary) -> None:
    """A record's own keys cannot become a map. Those left out here are projected undeclared."""
    if len(record.fields) > MOST_RECORD_KEYS:
        keys = first_keys(record.fields)
        record.fields = {key: record.fields[key] for key in keys}
        record.presence = Counter({key: record.presence[key] for key in keys})
