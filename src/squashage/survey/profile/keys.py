"""The fields that may identify a class's records. Any that is unique may; names only rank them."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.schemas import evidence
from squashage.schemas.summary import Summary
from squashage.survey import lexicon
from squashage.survey.lexicon import last_noun, nouns, plain
from squashage.survey.profile.class_names import ClassNames
from squashage.survey.profile.extracts import FILE_NAME
from squashage.survey.profile.key_names import KeyKind, kind_by_name, kind_of_id
from squashage.survey.profile.store import Column, Store
from squashage.survey.profile.value_kinds import ValueKind, is_address, numbers_in, usual_kind

_MOST_OF_A_CLASS = 10
_LIKE_KEYS = (ValueKind.NUMBER, ValueKind.RANDOM, ValueKind.CODE, ValueKind.LETTERS)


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
    def _distinct(self) -> tuple[int, int]:
        return self.store.distinct([self.column])

    @property
    def clashes(self) -> int:
        """The records that share their value with an earlier, different one."""
        return self._distinct[0] - self._distinct[1]

    @property
    def copies(self) -> int:
        """The records that equal an earlier one. With this identity they would count once."""
        return self.present - self._distinct[0]

    @property
    def is_unique(self) -> bool:
        """But for a handful of records. Among few, only a field called an id has that credit."""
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
    records, keys = root.types["object"], []
    for steps in store.unique_looking(owner):
        place = place_at(root, steps)
        if place and place.sample and (pointers.spell(steps) in own_ids or _may_identify(place)):
            key = Key(owner, steps, KeyKind.ATTRIBUTE, place, records, store)
            kind = _kind_of(key, root, names, is_vouched_for=key.pointer in own_ids)
            if kind is not None and 2 * key.present >= records:
                key.kind = kind
                keys.append(key)
    if all(key.kind > KeyKind.ID for key in keys):
        _trust_the_first_column(keys, next(store.examples(owner)).data)
    keys.sort(key=_rank)
    del keys[_MOST_OF_A_CLASS:]
    if FILE_NAME in store.unique_looking(owner):
        keys.append(Key(owner, FILE_NAME, KeyKind.FILE, Summary(), records, store))
    return keys


def _may_identify(place: Summary) -> bool:
    """Measurements and times are unique by accident."""
    return not place.has_fractions and not evidence.temporal_formats(place)


def _rank(key: Key) -> tuple[object, ...]:
    plainness = len(key.steps), len(nouns(key.name))
    return key.kind, not key.is_first_column, key.present < key.records, plainness, key.steps


def _trust_the_first_column(keys: list[Key], example: dict[str, object]) -> None:
    """In any language, a table's key tends to come first."""
    for key in keys:
        is_first = key.steps == tuple(example)[:1]
        is_like_a_key = key.value_kind in _LIKE_KEYS and not _are_decimals(key.summary)
        if is_first and key.kind is KeyKind.ATTRIBUTE and is_like_a_key:
            key.kind, key.is_first_column = KeyKind.CODE, True


def _are_decimals(place: Summary) -> bool:
    return all(re.fullmatch(r"-?\d+\.\d+", str(value)) for value in place.sample)


def _kind_of(key: Key, root: Summary, names: ClassNames, *, is_vouched_for: bool) -> KeyKind | None:
    name = plain(key.name)
    is_in_a_list = key.name != key.steps[-1]
    if is_in_a_list and (last_noun(key.name) not in lexicon.IDS or lexicon.is_plural(key.name)):
        return None
    if name in ("uid", "gid", "oid") and not is_vouched_for and "id" in map(plain, root.fields):
        # Beside an `id`, a `uid` is as often a user's.
        return KeyKind.CODE
    is_a_url = name in lexicon.ADDRESSES and key.value_kind is ValueKind.ADDRESS
    if (
        is_vouched_for
        or name in lexicon.IDS
        or (is_a_url and all(map(is_address, key.summary.sample)))
    ):
        return kind_of_id(key.name, key.summary, root, is_nested=len(key.steps) > 1)
    return kind_by_name(key.name, key.steps, key.owner, names)
