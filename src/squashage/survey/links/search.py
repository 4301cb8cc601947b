"""For each field, the few keys that it might refer to.

The fields' sampled values are looked for in every key, once. A value that many keys have, as
every table has a record 1, suggests none of them: there the names must. So the work grows with
the number of fields, and not with fields times classes.
"""

from collections import defaultdict
from collections.abc import Iterator
from math import gcd

from squashage.linking.reference import classes_named, file_at
from squashage.records.pointers import ANY
from squashage.sources.files import DATA_ENDINGS, MORE_ENDINGS
from squashage.survey.likeness import share
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.neighbours import TypeField, type_field_of
from squashage.survey.links.readings import WHOLE, Form, Reading, Way, readings, tail_of
from squashage.survey.profile.fields import Field
from squashage.survey.profile.keys import Key, KeyKind
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.value_kinds import ValueKind, kind_of, numbers_in

_MOST_KEYS_OF_A_VALUE = 30
_MOST_TARGETS = 30


def neighbours_of(numbers: list[int]) -> list[str]:
    """The numbers that a field might as well have had. Amounts in tens have no odd neighbours."""
    step = gcd(*numbers) if len(numbers) > 2 else 1
    return [str(number + way * (step or 1)) for number in numbers for way in (-1, 1)]


class Search:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._keys_with: dict[str, list[Key]] = defaultdict(list)
        keys = [key for own in profile.keys.values() for key in own]
        own_ids = {key.column for key in keys if key.kind <= KeyKind.ID}
        self.fields = [
            field
            for field in profile.fields
            if (field.owner, tuple("0" if step == ANY else step for step in field.steps))
            not in own_ids
            and not _is_a_class_field(field, profile)
        ]
        wanted = {text for field in profile.fields for text in self._wanted_by(field)}
        wants_tails = any(text.startswith("\0") for text in wanted)
        for key in keys:
            for (texts,) in profile.store.rows(key.owner, key.steps):
                key.found |= wanted.intersection(texts)
                if wants_tails and key.kind is KeyKind.ADDRESS:
                    key.found |= wanted.intersection(map(tail_of, filter(None, texts)))
            for text in key.found:
                self._keys_with[text].append(key)
        for key in keys:
            key.is_borrowed = self._is_borrowed(key)

    def _wanted_by(self, field: Field) -> Iterator[str]:
        yield from (reading.key for value in field.values for reading in readings(value))
        yield from neighbours_of(numbers_in(field.values))
        yield from self._paths(field).values()
        is_a_bare_stub = field.is_a_stubs_key and not field.has_an_address_beside
        if is_a_bare_stub or type_field_of(field, self._profile.names):
            yield from (seen.text for seen in self._profile.sightings(field))

    def _paths(self, field: Field) -> dict[str, str]:
        if not any(
            value.partition("#")[0].endswith((*DATA_ENDINGS, *MORE_ENDINGS))
            for value in field.values
        ):
            return {}
        paths = {
            seen.text: file_at(seen.text, seen.record.file)
            for seen in self._profile.sightings(field)
        }
        return {text: path for text, path in paths.items() if path}

    def _is_borrowed(self, key: Key) -> bool:
        """Of two classes with the same keys, the one that says more of its records owns them.

        Within a class, `url` does, and not a `replaces` that happens to be unique.
        """
        if key.kind is KeyKind.FILE:
            return False
        values = [str(value) for value in key.summary.sample if value != ""]
        others = {
            other
            for value in values[:3]
            for other in self._keys_with[value][:_MOST_KEYS_OF_A_VALUE]
        }
        return any(
            (
                other.kind < key.kind
                if other.owner == key.owner
                else self._claim(other) > self._claim(key)
            )
            # All tables count from 1, so numbers are shared only under one telling name.
            and (
                key.value_kind is not ValueKind.NUMBER
                or (key.kind > KeyKind.ID and key.name == other.name)
            )
            and share(value in other.found for value in values) >= 0.9
            for other in others
        )

    def _claim(self, key: Key) -> tuple[int, int, int]:
        return -max(key.kind, KeyKind.ID), key.present, len(self._profile.roots[key.owner].fields)

    def candidates(self, field: Field) -> list[Candidate]:
        by_way: dict[Way, dict[str, list[Reading]]] = defaultdict(lambda: defaultdict(list))
        for value in field.values:
            for reading in readings(value):
                by_way[reading.way][value].append(reading)
        for value, path in self._paths(field).items():
            by_way[Way(Form.PATH)][value].append(Reading(Way(Form.PATH), path))
        found = []
        for way, read in by_way.items():
            if way.form is Form.CLASS_AND_KEY:
                found += self._with_class_in_value(field, way, read)
            else:
                found += self._in_keys(field, way, read)
        beside = type_field_of(field, self._profile.names)
        if beside is not None and beside.classes and beside.varies:
            found += self._with_class_beside(field, beside)
        return found

    def _in_keys(self, field: Field, way: Way, read: dict[str, list[Reading]]) -> list[Candidate]:
        tried = list(read) if way.form is Form.PATH else field.values
        texts = {reading.key for listed in read.values() for reading in listed}
        reached = []
        for key in self._suggested(field, way, texts):
            is_a_file = key.kind is KeyKind.FILE
            is_itself = key.summary is field.summary
            if not is_itself and is_a_file == (way.form is Form.PATH):
                reached.append((len(texts & key.found), key))
        singles: list[Candidate] = []
        for count, key in sorted(reached, key=lambda pair: (-pair[0], pair[1].kind)):
            if count and len(singles) < _MOST_TARGETS + 20 * (key.value_kind is ValueKind.NUMBER):
                hits = {
                    v: r.key for v, listed in read.items() for r in listed if r.key in key.found
                }
                singles.append(Candidate(field, (key,), hits, tried, way))
        return [one for one in singles if not self._is_hopeless(one)] + self._joined(singles)

    def _is_hopeless(self, candidate: Candidate) -> bool:
        """A stray word or small number in common is worth no weighing."""
        is_short = all(len(key) < 7 for key in candidate.hits.values())
        return (
            is_short
            and len(candidate.hits) < 0.1 * len(candidate.tried)
            and candidate.value_kind.is_guessable
        )

    def _suggested(self, field: Field, way: Way, texts: set[str]) -> list[Key]:
        profile, keys = self._profile, []
        is_common = False
        for text in sorted(texts):
            holders = self._keys_with.get(text, [])
            is_common |= len(holders) > _MOST_KEYS_OF_A_VALUE
            keys += (
                holders
                if len(holders) <= _MOST_KEYS_OF_A_VALUE
                else holders[: 3 * (kind_of(text) is ValueKind.ADDRESS)]
            )
        if is_common:
            beside = type_field_of(field, profile.names)
            named = [
                field.owner,
                *profile.names.suggested_by(field.name, field.nouns, field.owner),
                *(beside.classes if beside else ()),
            ]
            keys += [key for name in named for key in profile.keys[name]]
        return list(dict.fromkeys(keys))

    def _joined(self, singles: list[Candidate]) -> list[Candidate]:
        """Keys that no two classes share lead each value to its own class."""
        usable = [
            one
            for one in singles
            if one.target.kind in (KeyKind.ADDRESS, KeyKind.ID, KeyKind.CODE, KeyKind.FILE)
            and not one.target.is_borrowed
            and (
                not one.value_kind.is_guessable
                or one.way.form is Form.PATH
                or self._is_vouched_for(one.field)
            )
        ]
        hits: dict[str, str] = {}
        targets: dict[str, Key] = {}
        for one in usable:
            if one.target.owner not in targets and hits.keys().isdisjoint(one.hits):
                hits |= one.hits
                targets[one.target.owner] = one.target
        if len(targets) < 2:
            return []
        return [
            Candidate(
                usable[0].field, tuple(targets.values()), hits, usable[0].tried, usable[0].way
            )
        ]

    def _is_vouched_for(self, field: Field) -> bool:
        part = self._profile.parts.get(field.owner)
        return part is not None and part.holds_references(field.steps)

    def _with_class_in_value(
        self, field: Field, way: Way, read: dict[str, list[Reading]]
    ) -> list[Candidate]:
        """`users/7` is looked for among the users alone: one candidate for each name of a key."""
        by_steps: dict[tuple[str, ...], tuple[dict[str, str], dict[Key, None]]] = defaultdict(
            lambda: ({}, {})
        )
        for value, (reading, *_) in read.items():
            for name in self._profile.names.called(reading.class_text):
                for key in self._profile.keys[name]:
                    if reading.key in key.found and key.kind is not KeyKind.FILE:
                        by_steps[key.steps][0][value] = reading.key
                        by_steps[key.steps][1][key] = None
        return [
            Candidate(field, tuple(keys), hits, field.values, way)
            for hits, keys in by_steps.values()
        ]

    def _with_class_beside(self, field: Field, beside: TypeField) -> list[Candidate]:
        profile = self._profile
        by_class: dict[str, list[str]] = defaultdict(list)
        for seen in profile.sightings(field):
            for name in classes_named(seen.holder.get(beside.key), profile.names.called):
                by_class[name].append(seen.text)
        hits: dict[str, str] = {}
        targets = []
        for name in beside.classes:
            texts = by_class.get(name, [])
            ids = [key for key in profile.keys[name] if key.kind <= KeyKind.CODE]
            if ids:
                targets.append(
                    max(
                        ids,
                        key=lambda key: (
                            len(key.found.intersection(texts)),
                            key.kind is KeyKind.ID,
                        ),
                    )
                )
                hits |= {text: text for text in texts if text in targets[-1].found}
        tried = sorted({text for texts in by_class.values() for text in texts})
        return [Candidate(field, tuple(targets), hits, tried, WHOLE, beside.key)] if hits else []


def _is_a_class_field(field: Field, profile: Profile) -> bool:
    """One that holds the class as a word. `/contentType/id` is a reference as well."""
    return tuple(field.keys) in profile.class_fields and not field.is_a_stubs_key
