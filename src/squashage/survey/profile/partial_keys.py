"""Keys that are not the whole story: unique only within something, or wrapped in fixed text."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from squashage.model.pointers import Steps
from squashage.schemas.summary import Summary
from squashage.survey import lexicon
from squashage.survey.layouts.tables import Table
from squashage.survey.profile.class_names import ClassNames
from squashage.survey.profile.extracts import PARENT
from squashage.survey.profile.key_names import KeyKind, split_key_name
from squashage.survey.profile.keys import Key, key_at, may_identify
from squashage.survey.profile.places import given, uniqueness
from squashage.survey.profile.store import Column, Store
from squashage.survey.profile.value_kinds import ValueKind
from squashage.survey.weights import IsAThing

_MOST_TRIED = 6
_LEAD = re.compile(r".*[/:#]", re.DOTALL)


class PartialKeys:
    """Finds one class's. `order` is that of a record's fields."""

    def __init__(
        self, owner: str, root: Summary, store: Store, table: Table | None, order: Sequence[str]
    ) -> None:
        self._owner, self._root, self._store, self._table = owner, root, store, table
        self._order = [key for key in order if store.has_whole(owner, (key,))]

    def within_something(self, keys: Sequence[Key], names: ClassNames) -> Iterator[Key]:
        """At most one: an id that starts again in each parent, file or tenant, or two columns."""
        if any(key.kind <= KeyKind.ID and not self._repeats(key) for key in keys):
            return
        table = self._table
        local = table.key_in_parent if table else ""
        own_ids = table.own_ids if table else []
        possible = []
        for name in self._order:
            column = Column(self._owner, (name,))
            key = key_at(column, self._root, self._store, names, own_ids)
            if key and self._repeats(key):
                stem = split_key_name(name)[0]
                if key.kind is KeyKind.ID and stem not in ("", lexicon.joined(self._owner)):
                    key.kind = KeyKind.CODE
                possible += [replace(key, found=set(), within=w) for w in self._scopes(key, local)]
        possible.sort(key=lambda key: (key.name != local, min(key.kind, KeyKind.CODE)))
        for key in possible[:_MOST_TRIED]:
            if not key.clashes:
                yield key
                return

    def _repeats(self, key: Key) -> bool:
        return bool(key.clashes or repeats_in_parents(key, self._table))

    def _scopes(self, key: Key, local: str) -> Iterator[tuple[Steps, ...]]:
        is_inside = bool(self._table and self._table.parent)
        if key.name == local:
            yield (PARENT,)
            return
        position = self._order.index(key.name)
        if key.kind <= KeyKind.CODE and uniqueness(key.summary) < 0.9:
            others = [name for name in self._order if self._may_be_a_scope(name, key, position)]
            yield from (((name,),) for name in others)
            if not is_inside and key.kind <= KeyKind.ID:
                yield (PARENT,)
        elif position == 1 and self._are_two_columns_of_a_key(self._order[0], key):
            yield ((self._order[0],),)

    def _may_be_a_scope(self, name: str, key: Key, position: int) -> bool:
        place = self._root.fields.get(name)
        if name == key.name or place is None or given(place) < key.present:
            return False
        is_added = self._table is not None and self._table.only_says_where_it_lay(name)
        is_called_so = bool(split_key_name(name)[1]) or lexicon.joined(name) in lexicon.SCOPES
        stands_so = is_added or self._order.index(name) < position or is_called_so
        return stands_so and uniqueness(place) <= 0.7 and may_identify(place)

    def _are_two_columns_of_a_key(self, name: str, key: Key) -> bool:
        """Their values are so few that by chance some records would have the same pair."""
        place = self._root.fields.get(name)
        if place is None or not self._may_be_a_scope(name, key, 1):
            return False
        amounts = lexicon.AMOUNTS - lexicon.POSITIONS - {"year", "month", "day", "week", "round"}
        if lexicon.last_noun(key.name) in amounts:
            return False
        pairs = uniqueness(place) * uniqueness(key.summary)
        return key.records >= 4 and pairs <= 0.3


def repeats_in_parents(key: Key, table: Table | None) -> bool:
    """Two chapters may each have a verse 1 of the same words. Those are two verses."""
    if table is None or key.name != table.key_in_parent or key.within:
        return False
    is_local = IsAThing.KEY_IN_PARENT in table.is_a_thing.strengths
    is_local |= key.value_kind in (ValueKind.WORD, ValueKind.PHRASE)
    return key.value_kind.is_guessable and bool(key.clashes or (is_local and key.copies))


def without_fixed_text(keys: Sequence[Key]) -> Iterator[Key]:
    """`left-pad`, for the key `node_modules/left-pad`. Most values must have that text."""
    for key in keys:
        texts = sorted(value for value in key.summary.sample if type(value) is str and value)
        if key.kind > KeyKind.ID or key.within or len(texts) < 2:
            continue
        cut = len(texts) // 10
        lead = _LEAD.match(os.path.commonprefix(texts[cut : len(texts) - cut]))
        tail = "/" if all(text.endswith("/") for text in texts) else ""
        if lead:
            inner = Summary()
            parts = (inside(text, (lead[0], tail)) for text in texts)
            inner.add_sample({part: 1 for part in parts if part})
            inner.types, inner.sample_is_whole = key.summary.types, key.summary.sample_is_whole
            yield replace(
                key, kind=KeyKind.CODE, summary=inner, found=set(), around=(lead[0], tail)
            )


def inside(text: str | None, around: tuple[str, str]) -> str | None:
    lead, tail = around
    fits = text and text.startswith(lead) and text.endswith(tail)
    return text[len(lead) :].removesuffix(tail) if text and fits else None
