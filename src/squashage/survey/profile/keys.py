"""The fields that may identify a class's records. Any that is unique may; names only rank them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.schemas import evidence, readings
from squashage.schemas.summary import Summary
from squashage.survey import lexicon
from squashage.survey.lexicon import joined, last_noun, nouns, plain
from squashage.survey.profile.class_names import ClassNames
from squashage.survey.profile.extracts import FILE_NAME, PARENT
from squashage.survey.profile.key_names import KeyKind, kind_by_name, kind_of_id, split_key_name
from squashage.survey.profile.places import given, place_at
from squashage.survey.profile.store import Column, Store
from squashage.survey.profile.value_kinds import ValueKind, is_address, numbers_in, usual_kind

_MOST_OF_A_CLASS = 10
_CLOCK = re.compile(r"[0-2]?\d:[0-5]\d(:\d\d)?( ?[aApP][mM])?")
_OF_OTHERS = lexicon.AGENTS | lexicon.PEOPLE | lexicon.RELATIVES | lexicon.OF_AN_ADDRESS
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
    comes_first: bool = False
    described_by: int = 0
    """How many fields of its class are neither keys nor times. A label counts thrice."""
    lenders: frozenset[str] = frozenset()
    """The classes that have a better key with its values, which it repeats or refers to."""
    within: tuple[Steps, ...] = ()
    """It is unique only together with these fields, or with `PARENT`."""
    around: tuple[str, str] = ("", "")
    """The text before and after the part of its values that other fields would use."""
    is_declared: bool = False
    """A database says that it is unique, which is believed."""
    is_in_several_databases: bool = False

    @property
    def column(self) -> Column:
        return Column(self.owner, self.steps)

    @property
    def name(self) -> str:
        return self.steps[-2] if self.steps[-1] == "0" and self.steps[1:] else self.steps[-1]

    @property
    def is_borrowed(self) -> bool:
        return bool(self.lenders)

    @property
    def is_whole(self) -> bool:
        """Whether one value, as it is, names a record."""
        return not self.within and not any(self.around)

    @property
    def is_in_parent(self) -> bool:
        """Whether it is unique only in the record, or else the file, that its record lies in."""
        return self.within == (PARENT,)

    @property
    def is_in_rows(self) -> bool:
        """Whether it lies in an array's objects, of which the survey has seen the first."""
        return "0" in self.steps[1:-1]

    @property
    def is_the_records_own(self) -> bool:
        """Whether no object on the way to it may be about something else."""
        way = [plain(step) for step in self.steps[:-1] if step not in ("0", self.name)]
        return all(step in lexicon.OWN_OBJECTS or step in lexicon.LABELS for step in way)

    @property
    def pointer(self) -> str:
        return pointers.spell(self.steps)

    @cached_property
    def present(self) -> int:
        if self.kind is KeyKind.FILE:
            return self.records
        return given(self.summary)

    @property
    def _distinct(self) -> tuple[int, int]:
        if self.is_declared:
            return self.present, self.present
        return self.store.distinct([self.column], self.within)

    @property
    def clashes(self) -> int:
        """The records that share their value with an earlier, different one."""
        return self._distinct[0] - self._distinct[1]

    @property
    def copies(self) -> int:
        """The records that equal an earlier one. With this identity they would count once."""
        return self.present - self._distinct[0]

    @property
    def claim(self) -> tuple[int, ...]:
        """Of two classes with the same keys, the one with the greater claim owns them."""
        standing = 2 if self.kind <= KeyKind.ID else int(self.kind <= KeyKind.LABEL)
        return (
            standing,
            self._distinct[1],
            self.comes_first and self.described_by > 1,
            self.described_by,
        )

    @property
    def is_unique(self) -> bool:
        """But for a handful of records. Among few, only a field called an id has that credit."""
        if self.is_declared:
            return True
        handful = max(3 if self.kind <= KeyKind.ID else 0, self.records // 50)
        if self.kind is KeyKind.ID and _are_long_codes(self.summary):
            # Such ids do not meet by chance: a scrape has taken some records twice.
            return self.clashes <= 0.6 * self.present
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


def keys_of(
    owner: str,
    root: Summary,
    store: Store,
    names: ClassNames,
    own_ids: Collection[str],
    label: Steps | None,
) -> list[Key]:
    """The best first. `own_ids` are pointers that the layout or the format vouches for."""
    records, keys = root.types["object"], []
    ids = [(name,) for name in root.fields if plain(name) in lexicon.IDS]
    repeating = [steps for steps in ids if _are_long_codes(root.fields[steps[0]])]
    repeating = [steps for steps in repeating if store.has_whole(owner, steps)]
    for steps in dict.fromkeys([*store.unique_looking(owner), *repeating]):
        if key := key_at(Column(owner, steps), root, store, names, own_ids):
            is_its_label = steps == label and key.kind is KeyKind.ATTRIBUTE
            key.kind = KeyKind.LABEL if is_its_label else key.kind
            keys.append(key)
    example = next(store.examples(owner)).data
    # A frame's `index` only counts its rows.
    first = tuple(name for name in example if name != "index" or type(example[name]) is not int)[:1]
    described_by = 2 * bool(label) + sum(
        not split_key_name(name)[1] and not evidence.temporal_formats(place)
        for name, place in root.fields.items()
    )
    for key in keys:
        key.comes_first, key.described_by = key.steps == first, described_by
        if key.kind is KeyKind.ID and key.pointer not in own_ids and _may_be_anothers(key, root):
            key.kind = KeyKind.CODE
    if all(key.kind > KeyKind.ID for key in keys):
        _trust_the_first_column(keys)
    keys.sort(key=lambda key: _rank(key, example))
    del keys[_MOST_OF_A_CLASS:]
    if FILE_NAME in store.unique_looking(owner):
        keys.append(Key(owner, FILE_NAME, KeyKind.FILE, Summary(), records, store))
    return keys


def declared_key(
    owner: str, root: Summary, store: Store, columns: Sequence[str], databases: int
) -> Key:
    *within, last = [(column,) for column in columns]
    place = root.fields.get(last[0]) or Summary()
    key = Key(owner, last, KeyKind.ID, place, root.types["object"], store, within=tuple(within))
    key.is_declared, key.is_in_several_databases = True, databases > 1
    return key


def key_at(
    column: Column, root: Summary, store: Store, names: ClassNames, own_ids: Collection[str]
) -> Key | None:
    """`None` if that field is no key, however unique."""
    place, is_vouched_for = place_at(root, column.steps), pointers.spell(column.steps) in own_ids
    if not (place and place.sample and (is_vouched_for or may_identify(place))):
        return None
    key = Key(*column, KeyKind.ATTRIBUTE, place, root.types["object"], store)
    kind = _kind_of(key, root, names, is_vouched_for=is_vouched_for)
    if kind is None or 2 * key.present < key.records or key.name == "$schema":
        return None
    whose = [step for step in key.steps[:-1] if not key.is_the_records_own]
    if any(names.called(step) or last_noun(step) in _OF_OTHERS for step in whose):
        return None
    if key.is_in_rows and plain(key.name) not in (*lexicon.IDS, "value"):
        return None
    key.kind = kind if key.is_the_records_own or is_vouched_for else max(kind, KeyKind.CODE)
    if kind is KeyKind.LABEL and not key.is_the_records_own:
        key.kind = KeyKind.ATTRIBUTE
    return key


def may_identify(place: Summary) -> bool:
    """Measurements and times are unique by accident."""
    is_a_time = evidence.temporal_formats(place) or (
        place.readings & readings.OF_DAYS and place.readings is not readings.ALL
    )
    is_a_time = is_a_time or all(_CLOCK.fullmatch(str(value)) for value in place.sample)
    return not place.has_fractions and not (is_a_time and not place.types["integer"])


def _rank(key: Key, example: dict[str, Any]) -> tuple[object, ...]:
    holder = pointers.resolve(example, key.steps[:-1])
    beside = list(holder) if type(holder) is dict else []
    position = beside.index(key.steps[-1]) if key.steps[-1] in beside else len(beside)
    plainness = len(key.steps), len(nouns(key.name)) > 1, position
    return key.kind, not key.is_first_column, key.present < key.records, plainness, key.steps


def _may_be_anothers(key: Key, root: Summary) -> bool:
    """`game_id` in PlaysGame only ends as its class does. It is its id if nothing else is."""
    stem = split_key_name(key.name)[0]
    if not stem or plain(key.name) in lexicon.IDS | lexicon.ADDRESSES or stem == joined(key.owner):
        return False
    others = [name for name, place in root.fields.items() if name != key.name and place.sample]
    if any(plain(name) == "id" for name in others):
        return True
    return any(split_key_name(name)[1] for name in others) and (
        not key.comes_first or key.clashes > 0
    )


def _trust_the_first_column(keys: list[Key]) -> None:
    """In any language, a table's key tends to come first."""
    for key in keys:
        is_like_a_key = key.value_kind in _LIKE_KEYS and not _are_decimals(key.summary)
        if key.comes_first and key.kind is KeyKind.ATTRIBUTE and is_like_a_key:
            key.kind, key.is_first_column = KeyKind.CODE, True


def _are_long_codes(place: Summary) -> bool:
    texts = list(map(str, place.sample))
    return all(len(text) > 5 for text in texts) and not usual_kind(texts).is_guessable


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
