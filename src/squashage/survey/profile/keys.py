"""The fields that may identify a class's records. Any that is unique may; names only rank them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

from squashage.records import pointers
from squashage.records.pointers import Steps
from squashage.schemas import evidence
from squashage.schemas.summary import Summary
from squashage.survey import lexicon
from squashage.survey.lexicon import nouns, plain
from squashage.survey.profile.class_names import ClassNames, joined
from squashage.survey.profile.extracts import FILE_NAME
from squashage.survey.profile.store import Column, Store
from squashage.survey.profile.value_kinds import (
    ValueKind,
    is_address,
    numbers_in,
    site_of,
    usual_kind,
)

_MOST_OF_A_CLASS = 10
_LIKE_KEYS = (ValueKind.NUMBER, ValueKind.RANDOM, ValueKind.CODE, ValueKind.LETTERS)
_MEDIA = re.compile(r"\.(jpe?g|png|gif|svg|webp|mp[34])(\?|$)", re.IGNORECASE)


class KeyKind(IntEnum):
    """The likeliest identity first."""

    ADDRESS = 0
    ID = 1
    """`id`, `customer_id` in Customer, or the key that a record lies under."""
    CODE = 2
    """`slug`, `isbn`, `bom-ref`."""
    LABEL = 3
    ATTRIBUTE = 4
    """Unique, perhaps by accident: an e-mail address, a city."""
    FILE = 5


@dataclass(eq=False)
class Key:
    """A field that most of a class's records have, and that seldom repeats."""

    owner: str
    steps: Steps
    kind: KeyKind
    summary: Summary
    records: int
    """Of the class."""
    store: Store
    found: set[str] = field(default_factory=set)
    """Of the values that other fields might look for, those that it has."""
    is_first_column: bool = False
    """It counts as a code for its place alone."""
    is_borrowed: bool = False
    """Its values are those of a better key, which it repeats or refers to."""

    @property
    def column(self) -> Column:
        return Column(self.owner, self.steps)

    @property
    def name(self) -> str:
        return self.steps[-2] if self.steps[-1] == "0" and self.steps[1:] else self.steps[-1]

    @property
    def pointer(self) -> str:
        return pointers.spell(self.steps)

    @cached_property
    def present(self) -> int:
        if self.kind is KeyKind.FILE:
            return self.records
        given = sum(self.summary.types[kind] for kind in ("string", "integer", "number"))
        return given - self.summary.sample.get("", 0)

    @cached_property
    def clashes(self) -> int:
        return self.store.clashes([self.column])

    @property
    def is_unique(self) -> bool:
        """But for a handful of records. Only a field that is called an id has that credit in few."""
        handful = max(3 if self.kind <= KeyKind.ID else 0, self.records // 50)
        if self.kind is KeyKind.LABEL:
            # Namesakes are common. A reference to one of them is ambiguous, and stays as it is.
            handful = self.records // 12
        return self.clashes <= handful and 2 * self.clashes < self.present

    @cached_property
    def sampled_numbers(self) -> list[int]:
        return sorted(numbers_in(map(str, self.summary.sample)))

    @cached_property
    def value_kind(self) -> ValueKind:
        return usual_kind(map(str, self.summary.sample))


def place_at(root: Summary, steps: Steps) -> Summary | None:
    place: Summary | None = root
    for step in steps:
        if place is not None:
            is_item = step in (pointers.ANY, "0") and place.items is not None
            place = place.items if is_item else place.fields.get(step)
    return place


def keys_of(
    owner: str, root: Summary, store: Store, names: ClassNames, own_ids: Collection[str]
) -> list[Key]:
    """The best first. `own_ids` are pointers that the layout or the format vouches for."""
    keys = list(_keys(owner, root, store, names, own_ids))
    if all(key.kind > KeyKind.ID for key in keys):
        # In any language, a table's key tends to be its first column.
        first = tuple(next(store.examples(owner)).data)[:1]
        for key in keys:
            if (
                key.steps == first
                and key.kind is KeyKind.ATTRIBUTE
                and key.value_kind in _LIKE_KEYS
            ):
                key.kind, key.is_first_column = KeyKind.CODE, True
    keys.sort(
        key=lambda key: (
            key.kind,
            not key.is_first_column,
            key.present < key.records,
            len(key.steps),
            len(nouns(key.name)),
            key.steps,
        )
    )
    return keys[:_MOST_OF_A_CLASS] + [
        key for key in keys[_MOST_OF_A_CLASS:] if key.kind is KeyKind.FILE
    ]


def _keys(
    owner: str, root: Summary, store: Store, names: ClassNames, own_ids: Collection[str]
) -> Iterator[Key]:
    records = root.types["object"]
    for steps in store.unique_looking(owner):
        if steps == FILE_NAME:
            yield Key(owner, steps, KeyKind.FILE, Summary(), records, store)
            continue
        place = place_at(root, steps)
        if (
            place is None
            or not place.sample
            or place.has_fractions
            or evidence.temporal_formats(place)
        ):
            continue
        key = Key(owner, steps, KeyKind.ATTRIBUTE, place, records, store)
        kind = _kind_of(key, root, names, is_vouched_for=key.pointer in own_ids)
        if kind is not None and 2 * key.present >= records:
            key.kind = kind
            yield key


def _kind_of(key: Key, root: Summary, names: ClassNames, *, is_vouched_for: bool) -> KeyKind | None:
    """`None` for a field that is no key of this class, however unique."""
    name, words = plain(key.name), nouns(key.name)
    if key.steps[-1] == "0" and not (
        words and words[-1] in lexicon.IDS and not lexicon.is_plural(key.name)
    ):
        return None
    is_called_so = is_vouched_for or name in lexicon.ADDRESSES or name in lexicon.IDS
    if is_called_so and all(map(is_address, key.summary.sample)):
        return (
            KeyKind.ATTRIBUTE
            if name not in lexicon.IDS and _is_elsewhere(key, root)
            else KeyKind.ADDRESS
        )
    if is_vouched_for or name in lexicon.IDS:
        # Beside an `id`, a `uid` is as often a user's.
        is_second = name in ("uid", "gid", "oid") and "id" in map(plain, root.fields)
        return KeyKind.CODE if is_second and not is_vouched_for else KeyKind.ID
    if name in lexicon.LABELS or plain(key.steps[0]) in lexicon.LABELS:
        return KeyKind.LABEL
    if not words or words[-1] in lexicon.PROSE:
        return None
    stem, ending = split_key_name(words)
    if not ending:
        return (
            KeyKind.LABEL
            if words[-1] in ("name", "title") and _spells(stem[: -len(words[-1])], key.owner)
            else KeyKind.ATTRIBUTE
        )
    named = names.called(stem) if stem else []
    if named and key.owner not in named:
        return None
    if _spells(stem, key.owner):
        return KeyKind.ID
    if stem in lexicon.ADDRESS_CODES:
        return KeyKind.ATTRIBUTE
    return KeyKind.CODE if ending in words else KeyKind.ATTRIBUTE


def split_key_name(words: Sequence[str]) -> tuple[str, str]:
    """`c_custkey` is cust and key. A name that does not end like a key's is all stem."""
    telling = [word for word in words if len(word) > 1] or list(words)
    if telling and telling[-1] in lexicon.IDS | lexicon.CODES:
        return "".join(telling[:-1]), telling[-1]
    if telling[1:] and telling[0] == "id":
        return "".join(telling[1:]), "id"
    whole = "".join(telling)
    for ending in ("uuid", "id", "key", "code", "ref"):
        if whole.endswith(ending) and len(whole) >= len(ending) + 3:
            return whole.removesuffix(ending), ending
    return whole, ""


def _spells(stem: str, owner: str) -> bool:
    """Whether it is the class's name, its last words, or its first letters."""
    name = joined(owner)
    return len(stem) >= 3 and (
        name.endswith(stem) or (name.startswith(stem) and stem not in nouns(owner)[:-1])
    )


def _is_elsewhere(key: Key, root: Summary) -> bool:
    """Whether a URL is one that the record tells of, such as a homepage or a request's."""
    if len(key.steps) > 1:
        return False
    beside = set(map(plain, root.fields))
    sites = Counter(map(site_of, key.summary.sample))
    is_scattered = 2 * max(sites.values()) <= sites.total()
    is_request = bool(beside & lexicon.OF_A_REQUEST) and beside.isdisjoint(lexicon.LABELS)
    is_a_picture = all(_MEDIA.search(str(value)) for value in key.summary.sample)
    is_a_uuid = all(str(value).startswith("urn:uuid:") for value in key.summary.sample)
    return is_request or (
        (is_scattered or is_a_picture or is_a_uuid) and bool(beside & lexicon.IDS)
    )
