"""What a worker takes from each class's records for the survey, beside their summary."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from squashage.identity.content import content_digest
from squashage.model import pointers
from squashage.model.pointers import ANY, Steps
from squashage.model.record import Record
from squashage.model.values import encode, encode_sorted, key_text, whole_key_text
from squashage.schemas.summary import LONGEST_SAMPLED, Summary
from squashage.survey import lexicon
from squashage.survey.profile.value_kinds import ValueKind, usual_kind

FILE_NAME: Steps = ("$file",)
"""Stands for a record's file, which is a key like any other if each record has its own."""
EXAMPLES = 200
_LARGEST_EXAMPLE, _BYTES_OF_EXAMPLES = 256 << 10, 512 << 10
_NO_PARENT = {spelling for text in lexicon.STAND_INS for spelling in (text, text.upper())}
_LARGEST_EMBEDDED = 8 << 10
_MOST_COLUMNS, _MOST_EMBEDDED = 300, 60


class Example(NamedTuple):
    """A record as JSON. Those with the smallest digests are a fair sample."""

    digest: bytes
    file: str
    origin: str
    text: bytes


class Extract(NamedTuple):
    """Of one class in one batch. Records that repeat another are left out."""

    digests: bytes
    columns: dict[Steps, bytes]
    """The fields that may be keys or lead to a parent: a JSON array of each record's text."""
    repeating: set[Steps]
    """The fields that have the same value too often to be keys."""
    embedded: dict[Steps, list[tuple[str, bytes, bytes]]]
    """By the path of its id: each different nested object's id and JSON, and a record's digest."""
    examples: list[Example]


def extract(owner: str, records: Sequence[Record], root: Summary) -> Extract:
    by_digest = {content_digest(owner, record.data): record for record in records}
    data = [record.data for record in by_digest.values()]
    found = Extract(b"".join(by_digest), {}, set(), {}, _examples(by_digest))
    _add_column(found, FILE_NAME, [record.file for record in by_digest.values()], False)
    for steps, place in list(_single_valued(root, (), len(records)))[:_MOST_COLUMNS]:
        may_lead_up = len(steps) == 1 and _holds_numbers(place)
        if _may_be_unique(place, len(records) - len(data)) or may_lead_up:
            _add_column(found, steps, _texts(data, steps), may_lead_up)
        else:
            found.repeating.add(steps)
    for steps in list(_paths_of_ids(root, ()))[:_MOST_EMBEDDED]:
        found.embedded[steps] = list(_embedded(steps, by_digest))
    return found


def _embedded(steps: Steps, records: dict[bytes, Record]) -> Iterator[tuple[str, bytes, bytes]]:
    """Two records are enough to show that an object is shared."""
    holders: dict[tuple[str, bytes], set[bytes]] = defaultdict(set)
    for digest, record in records.items():
        for inner in pointers.find_all(record.data, steps[:-1]):
            if type(inner) is dict and (key := key_text(inner.get(steps[-1]))):
                text = encode_sorted(inner)
                if len(text) > _LARGEST_EMBEDDED:
                    text = encode({ANY: content_digest("", inner).hex()})
                if len(seen := holders[key, text]) < 2:
                    seen.add(digest)
    return ((*embedded, digest) for embedded, seen in holders.items() for digest in sorted(seen))


def _examples(by_digest: dict[bytes, Record]) -> list[Example]:
    examples, size = [], 0
    for digest in heapq.nsmallest(EXAMPLES, by_digest):
        record = by_digest[digest]
        text = encode(record.data)
        text = text if len(text) <= _LARGEST_EXAMPLE else b"{}"
        examples.append(Example(digest, record.file, record.origin, text))
        size += len(text)
        if size > _BYTES_OF_EXAMPLES:
            break
    return examples


def _single_valued(holder: Summary, path: Steps, records: int) -> Iterator[tuple[Steps, Summary]]:
    """A record's own fields, and those of an object such as `meta` or `name`."""
    for key, place in holder.fields.items():
        if place.sample and not place.has_fractions:
            yield (*path, key), place
        elif place.longest_array == 1 and place.items and place.items.sample:
            yield (*path, key, "0"), place.items
        is_the_records = lexicon.plain(key) in (*lexicon.ID_HOLDERS, *lexicon.LABELS)
        if is_the_records and len(path) < 2 and 2 * place.types["object"] >= records:
            yield from _single_valued(place, (*path, key), records)


def _holds_numbers(place: Summary) -> bool:
    texts = (value.lower() for value in place.sample if type(value) is str)
    return all(text.isdigit() or not text or text in lexicon.STAND_INS for text in texts)


def _may_be_unique(place: Summary, duplicates: int) -> bool:
    """By the summary's sample, which spares a look at most columns."""
    counts = [count for value, count in place.sample.items() if value != ""]
    is_short = place.characters <= LONGEST_SAMPLED * place.types["string"]
    return is_short and (duplicates > 0 or sum(counts) <= 1.3 * len(counts) + 3)


def _texts(records: list[dict[str, Any]], steps: Steps) -> list[str | None]:
    if len(steps) == 1:
        values = [record.get(steps[0]) for record in records]
    else:
        values = [pointers.resolve(record, steps) for record in records]
    kinds = set(map(type, values))
    if kinds == {str} and "" not in values:
        return values
    if kinds == {int}:
        return list(map(str, values))
    return [whole_key_text(v) if type(v) is Decimal else key_text(v) for v in values]


def _add_column(found: Extract, steps: Steps, texts: list[Any], may_lead_up: bool) -> None:
    missing = texts.count(None)
    distinct = len(set(texts)) - bool(missing)
    repeats = len(texts) - missing > 1.1 * distinct + 3
    if repeats:
        found.repeating.add(steps)
    # In a tree some record has no parent. A field that only claims to be one must be seen too.
    claims_so = bool(steps) and not lexicon.ONE_WAY.isdisjoint(lexicon.nouns(steps[-1]))
    if not repeats or (may_lead_up and (missing or claims_so or not _NO_PARENT.isdisjoint(texts))):
        found.columns[steps] = encode(texts)


def _id_of(holder: Summary) -> str | None:
    """`id`; or a lone `artist_id`; or a `name` that is a code, such as a package's."""
    by_plain = {lexicon.plain(key): key for key in reversed(holder.fields)}
    if ids := [key for key in holder.fields if lexicon.plain(key) in lexicon.IDS]:
        return ids[0]
    words = list(map(lexicon.last_noun, holder.fields))
    if words.count("id") == 1 and {"name", "title"}.intersection(words):
        return list(holder.fields)[words.index("id")]
    if "name" not in by_plain or not lexicon.ADDRESSES.isdisjoint(by_plain):
        return None
    names = list(map(str, islice(holder.fields[by_plain["name"]].sample, 20)))
    return by_plain["name"] if names and usual_kind(names) is ValueKind.CODE else None


def _paths_of_ids(holder: Summary, path: Steps) -> Iterator[Steps]:
    if path and len(holder.fields) > 1 and (key := _id_of(holder)) is not None:
        yield (*path, key)
    if holder.items and path:
        yield from _paths_of_ids(holder.items, (*path, ANY))
    for key, place in holder.fields.items() if len(holder.fields) <= _MOST_COLUMNS else ():
        if (place.fields or place.items) and key not in (ANY, pointers.ANY_DEPTH):
            yield from _paths_of_ids(place, (*path, key))
