"""Which field identifies each class's records."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from squashage.rdf import temporal
from squashage.records.names import name_key, words
from squashage.records.pointers import Steps
from squashage.schemas.summary import Summary
from squashage.survey.fields import site_of
from squashage.survey.question import Column, Facts
from squashage.survey.sampling import Sampled

OWN_URL, OWN_ID, NATURAL_KEY, OTHER = range(4)
USUAL: Sequence[Steps] = (("url",), ("id",), ("_id",), ("uuid",))
LABELS = ("name", "title", "label", "displayname", "fullname", "headline", "login", "username")

_URL_KEYS = {"url", "uri", "href", "self", "link", "permalink", "canonicalurl", "iri", "id"}
_ID_KEYS = {"id", "uuid", "uid", "guid", "pk", "oid"}
_NATURAL_KEYS = {"slug", "key", "index", "code", "sku", "isbn", "doi", "identifier"}
_HOLDERS = {"_source", "_id", "properties", "sys", "meta", "metadata", "links"}
_OF_A_CLIENT = {"clientip", "remoteaddr", "remoteip", "useragent"}
_NEVER = {*LABELS[:6], "text", "description", "body", "message", "summary"}
_LOOKS_LIKE_URL = re.compile(r"(https?://|urn:|/)\S+")
_MOST_CANDIDATES = 4


def plain(key: str) -> str:
    return "".join(words(key)).lower()


def is_url(value: object) -> bool:
    return type(value) is str and _LOOKS_LIKE_URL.fullmatch(value) is not None


def kind_of(steps: Steps, owner: str, values: Collection[object]) -> int:
    key, parts = plain(steps[-1]), words(steps[-1])
    if key in _URL_KEYS and values and all(map(is_url, values)):
        return OWN_URL
    names_class = len(parts) > 1 and name_key(owner).endswith(name_key(" ".join(parts[:-1])))
    if key in _ID_KEYS or (
        names_class and parts[-1].lower() in (*_ID_KEYS, "key", "no", "number", "code")
    ):
        return OWN_ID
    return NATURAL_KEY if key in _NATURAL_KEYS and all(type(v) is str for v in values) else OTHER


def candidates(owner: str, sample: Sequence[Sampled]) -> list[Steps]:
    """The few fields that are worth checking in every record."""
    present = Counter(steps for record in sample for steps in record.scalars)
    ranked = []
    for steps, count in present.items():
        values = {record.scalars[steps] for record in sample if steps in record.scalars}
        kind = kind_of(steps, owner, values)
        is_own = len(steps) == 1 or (steps[0] in _HOLDERS and kind != OTHER)
        is_code = all(
            type(v) is str and len(v) <= 100 and " " not in v and not temporal.format_of(v)
            for v in values
        )
        may_be_unique = kind != OTHER or (is_code and len(values) >= 0.9 * count and count > 1)
        if (
            is_own
            and may_be_unique
            and count >= 0.8 * len(sample)
            and plain(steps[-1]) not in _NEVER
        ):
            ranked.append((kind, len(steps), steps))
    return [steps for *_, steps in sorted(ranked)[:_MOST_CANDIDATES]]


class Key(NamedTuple):
    """A field that is present and unique."""

    steps: Steps
    kind: int
    missing: int
    clashes: int
    is_elsewhere: bool = False
    """A URL that the record tells of, such as a homepage or a request's, and not its own."""


def keys_of(owner: str, root: Summary, facts: Facts) -> list[Key]:
    """The best first."""
    records, found = root.types["object"], []
    for column, present in facts.present.items():
        if column.owner != owner or column.is_tail:
            continue
        key = describe(column, root, facts)
        is_present = records - present <= max(records // 50, min(3, records // 10))
        is_a_handful = key.clashes <= max(3, records // 100) and 2 * key.clashes < records
        if is_present and (is_a_handful or not key.clashes):
            found.append(key)
    return sorted(
        found,
        key=lambda k: (
            k.kind == OTHER,
            bool(k.missing or k.clashes),
            k.kind,
            len(k.steps),
            k.steps,
        ),
    )


def describe(column: Column, root: Summary, facts: Facts) -> Key:
    place: Summary | None = root
    for step in column.steps:
        place = place and place.fields.get(step)
    kind = kind_of(column.steps, column.owner, place.sample if place else ())
    clashes = facts.clashes[column] + facts.foreign_clashes[column] * (kind == OWN_URL)
    missing = root.types["object"] - facts.present[column]
    is_elsewhere = kind == OWN_URL and place is not None and _is_elsewhere(column, place, root)
    return Key(column.steps, kind, missing, clashes, is_elsewhere)


def _is_elsewhere(column: Column, place: Summary, root: Summary) -> bool:
    keys = set(map(plain, root.fields))
    if len(column.steps) > 1 or plain(column.steps[0]) in _ID_KEYS:
        return False
    sites = Counter(map(site_of, place.sample))
    is_scattered = 2 * max(sites.values()) <= sites.total()
    is_request = "method" in keys and keys.isdisjoint(LABELS)
    return is_request or bool(keys & _OF_A_CLIENT) or (is_scattered and bool(keys & _ID_KEYS))


def choose(keys: Sequence[Key], pointed_at: Counter[Steps]) -> Key | None:
    """The one that links point at, else the record's URL, else its id."""
    linked = [key for key in keys if pointed_at[key.steps] and plain(key.steps[-1]) not in LABELS]
    own = [key for key in keys if key.kind != OTHER and not key.is_elsewhere]
    return max(linked, key=lambda key: pointed_at[key.steps]) if linked else next(iter(own), None)


def label_of(root: Summary) -> str | None:
    by_plain = {plain(key): key for key in reversed(root.fields)}
    for key in filter(None, map(by_plain.get, LABELS)):
        types = root.fields[key].types
        if set(types) - {"null"} == {"string"} and 2 * types["string"] >= root.types["object"]:
            return key
    return None
