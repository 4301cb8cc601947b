"""What a worker takes from each class's records for the survey, beside their summary."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from squashage.identity.content import DIGEST_BYTES, content_digest
from squashage.model import pointers
from squashage.model.pointers import ANY, Steps, resolve
from squashage.model.record import Parent, Record
from squashage.model.sizes import Size
from squashage.model.values import encode, encode_sorted, key_text, whole_key_text
from squashage.rdf.buffer import Buffer
from squashage.schemas.summary import LONGEST_SAMPLED, Summary
from squashage.survey import lexicon
from squashage.survey.profile.value_kinds import ValueKind, usual_kind
from squashage.workers.keyed_rows import BETWEEN, START_OF_ROW

FILE_NAME: Steps = ("$file",)
"""Stands for a record's file, which is a key like any other if each record has its own."""
PARENT: Steps = ("$parent",)
"""Stands for what a record lies in: another record, or else its file."""
EXAMPLES = 200
_FIRST_COLUMNS = 4
_LARGEST_EXAMPLE, _BYTES_OF_EXAMPLES = 256 << 10, 512 << 10
_NO_PARENT = {spelling for text in lexicon.STAND_INS for spelling in (text, text.upper())}
_LARGEST_EMBEDDED = 8 << 10
_OF_KEYS = lexicon.IDS | lexicon.CODES | lexicon.SCOPES | {"name", "file", "folder", "group"}
_OF_A_RECORD = lexicon.IDS | lexicon.ADDRESSES | set(lexicon.LABELS)
_MOST_COLUMNS, _MOST_EMBEDDED = 300, 60
_FEW_CELLS = 10_000


class Example(NamedTuple):
    """A record as JSON. Those with the smallest digests are a fair sample."""

    digest: bytes
    file: str
    origin: str
    scopes: tuple[str, ...]
    """Its own mark as a parent, and those of all that it lies in."""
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


def extract(
    owner: str, records: list[Record], root: Summary, batch: int, worst: bytes | None
) -> Extract:
    """`worst` is the digest of the last example, once the survey has enough of them."""
    by_digest: dict[bytes, Record] = {}
    have_parents: bool = False
    record: Record
    for record in records:
        by_digest[content_digest(owner, record.data)] = record
        have_parents = have_parents or record.inside is not None
    data: list[dict[str, Any]] = []
    files: list[str] = []
    for record in by_digest.values():
        data.append(record.data)
        files.append(record.file)
    found = Extract(b"".join(by_digest), {}, set(), {}, _examples(by_digest, batch, worst))
    _add_column(found, FILE_NAME, files, False)
    if have_parents:
        files = [_marks(_parent_of(one), one.file, batch)[0] for one in by_digest.values()]
    found.columns[PARENT] = encode(files)
    has_an_id = not lexicon.IDS.isdisjoint(map(lexicon.plain, root.fields))
    leading = list(islice(data[0], _FIRST_COLUMNS))
    places = dict(_single_valued(root, (), len(records), has_an_id))
    for steps in _least_like_keys(places, leading, len(records)):
        if not _may_be_unique(places.pop(steps), len(records) - len(data)):
            found.repeating.add(steps)
    for steps, place in places.items():
        may_lead_up = len(steps) == 1 and _holds_numbers(place)
        if not steps[1:] and _may_be_part_of_a_key(steps[0], place, steps[0] in leading):
            texts = _texts(data, steps)
            _add_column(found, steps, texts, False)
            found.columns[steps] = found.columns.get(steps) or encode(texts)
        elif _may_be_unique(place, len(records) - len(data)) or may_lead_up:
            _add_column(found, steps, _texts(data, steps), may_lead_up)
        else:
            found.repeating.add(steps)
    for steps in list(_paths_of_ids(root, ()))[:_MOST_EMBEDDED]:
        found.embedded[steps] = list(_embedded(steps, by_digest))
    return found


def with_digests(texts: list[str | None], digests: bytes) -> bytes:
    """A column as rows, whose keys are each value together with its record's digest."""
    rows: Buffer = Buffer()
    spelt: bytes = digests.hex().encode()
    width: Size = 2 * DIGEST_BYTES
    number: Size
    text: str | None
    for number, text in enumerate(texts):
        if text is not None:
            rows.add(START_OF_ROW)
            rows.add(text.encode())
            rows.add(BETWEEN)
            rows.add_part(spelt, number * width, (number + 1) * width)
    return rows.content()


def _parent_of(record: Record) -> Parent | None:
    return record.inside.parent if record.inside else None


def _marks(parent: Parent | None, file: str, batch: int) -> tuple[str, ...]:
    """Texts that are equal for one parent and different for two, the nearest first."""
    if parent is None:
        return (file,)
    mark = parent.contents if parent.is_elsewhere else f"{batch} {id(parent)}"
    return (mark, *_marks(parent.above, file, batch))


def _may_be_part_of_a_key(key: str, place: Summary, comes_early: bool) -> bool:
    """Such a field repeats, and is unique only with another, or within a parent."""
    if place.characters > 60 * place.types["string"]:
        return False
    return comes_early or lexicon.last_noun(key) in _OF_KEYS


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


def _examples(by_digest: dict[bytes, Record], batch: int, worst: bytes | None) -> list[Example]:
    examples, size = [], 0
    # Digests are spread evenly, so the smallest nearly always lie among the few that start low.
    most: Size = 512 * EXAMPLES // len(by_digest)
    digest: bytes
    low = [digest for digest in by_digest if digest[0] <= most]
    for digest in sorted(low if len(low) >= EXAMPLES else by_digest)[:EXAMPLES]:
        if worst is not None and digest >= worst:
            break
        record = by_digest[digest]
        text = encode(record.data)
        text = text if len(text) <= _LARGEST_EXAMPLE else b"{}"
        scopes = _marks(record.as_parent or _parent_of(record), record.file, batch)
        examples.append(Example(digest, record.file, record.origin, scopes, text))
        size += len(text)
        if size > _BYTES_OF_EXAMPLES:
            break
    return examples


def _single_valued(
    holder: Summary, path: Steps, records: int, has_an_id: bool
) -> Iterator[tuple[Steps, Summary]]:
    """A record's own fields, and those of an object such as `meta` or `name`.

    With no id at the top, one may lie in any object that most records have just one of.
    """
    inner = []
    for key, place in holder.fields.items():
        if place.sample and not place.has_fractions:
            yield (*path, key), place
        elif place.longest_array == 1 and place.items and place.items.sample:
            yield (*path, key, "0"), place.items
        if lexicon.plain(key) in (*lexicon.OWN_OBJECTS, *lexicon.LABELS) or not has_an_id:
            inner.append(((*path, key), place))
        are_few = not has_an_id and place.items and place.items.types["object"] <= 2 * records
        if place.items and (are_few or lexicon.plain(key) in lexicon.IDENTIFIERS):
            inner.append(((*path, key, "0"), place.items))
    for steps, place in inner if len(path) - path.count("0") < 2 else ():
        if 2 * place.types["object"] >= records and len(place.fields) <= _MOST_COLUMNS:
            yield from _single_valued(place, steps, records, has_an_id)


def _least_like_keys(places: dict[Steps, Summary], leading: list[str], records: int) -> list[Steps]:
    """The fields of a wide table that there is no room for."""

    def likeness(steps: Steps) -> tuple[bool, ...]:
        place = places[steps]
        return (
            steps[0] in leading or lexicon.plain(steps[-1]) in _OF_A_RECORD,
            _may_be_unique(place, 0),
            2 * place.types.total() >= records,
            lexicon.last_noun(steps[-1]) in _OF_KEYS,
        )

    # In a few records every field looks unique, and all can be kept.
    room: Size = max(_MOST_COLUMNS, _FEW_CELLS // records)
    return sorted(places, key=likeness, reverse=True)[room:] if len(places) > room else []


def _holds_numbers(place: Summary) -> bool:
    texts = (value.lower() for value in place.sample if type(value) is str)
    return all(text.isdigit() or not text or text in lexicon.STAND_INS for text in texts)


def _may_be_unique(place: Summary, duplicates: int) -> bool:
    """By the summary's sample, which spares a look at most columns."""
    counts = [count for value, count in place.sample.items() if value != ""]
    is_short = place.characters <= LONGEST_SAMPLED * place.types["string"]
    return is_short and (duplicates > 0 or sum(counts) <= 1.3 * len(counts) + 3)


def _texts(records: list[dict[str, Any]], steps: Steps) -> list[str | None]:
    texts: list[str | None] = []
    for record in records:
        value = resolve(record, steps)
        texts.append(whole_key_text(value) if type(value) is Decimal else key_text(value))
    return texts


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
    """`id`; a lone `artist_id`; a code beside a name; or a `name` that is a code."""
    by_plain = {lexicon.plain(key): key for key in reversed(holder.fields)}
    if ids := [key for key in holder.fields if lexicon.plain(key) in lexicon.IDS]:
        return ids[0]
    words = list(map(lexicon.last_noun, holder.fields))
    if words.count("id") == 1 and {"name", "title"}.intersection(words):
        return list(holder.fields)[words.index("id")]
    codes = [key for word, key in by_plain.items() if word in lexicon.CODES_OF_THINGS]
    if codes and not by_plain.keys().isdisjoint(lexicon.LABELS):
        return codes[-1]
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
