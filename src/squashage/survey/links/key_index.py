"""Which keys have the values that the fields might be looking for. Each key is read once."""

from collections import defaultdict

from squashage.linking.reference import file_at
from squashage.survey.lexicon import IDS, OWN_OBJECTS, plain
from squashage.survey.likeness import share
from squashage.survey.links.neighbours import type_field_of
from squashage.survey.links.readings import is_a_tail_key, readings, tail_of
from squashage.survey.profile.fields import Field
from squashage.survey.profile.key_names import KeyKind
from squashage.survey.profile.keys import Key
from squashage.survey.profile.partial_keys import inside
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.value_kinds import ValueKind

MOST_KEYS_OF_A_VALUE = 30
"""A value that more keys have, as every table has a record 1, suggests none of them."""


def paths_in(field: Field, profile: Profile) -> dict[str, str]:
    """For some of a field's values, the file that they lead to from their record's own."""
    if not field.may_hold_paths:
        return {}
    paths = {seen.text: file_at(seen.text, seen.record.file) for seen in profile.sightings(field)}
    return {text: path for text, path in paths.items() if path}


def index_keys(profile: Profile) -> dict[str, list[Key]]:
    """The keys that have each value. It fills in their `found` and `lenders`."""
    wanted = {text for field in profile.fields for text in _wanted_by(field, profile)}
    wants_tails = any(map(is_a_tail_key, wanted))
    keys = [key for own in profile.keys.values() for key in own if _may_be_named(key)]
    keys_with: dict[str, list[Key]] = defaultdict(list)
    for key in keys:
        for (texts,) in profile.store.rows(key.owner, key.steps):
            if any(key.around):
                texts = [inside(text, key.around) for text in texts]
            key.found |= wanted.intersection(texts)
            if wants_tails and key.kind is KeyKind.ADDRESS:
                key.found |= wanted.intersection(map(tail_of, filter(None, texts)))
        for text in key.found:
            keys_with[text].append(key)
    for key in keys:
        values = [str(value) for value in key.summary.sample if value != ""]
        others = {
            other for value in values[:3] for other in keys_with[value][:MOST_KEYS_OF_A_VALUE]
        }
        key.lenders = frozenset(
            other.owner
            for other in others
            if key.is_whole
            and other.is_whole
            and share(value in other.found for value in values) >= 0.9
            and _has_more_right(other, key)
        )
    return keys_with


def _may_be_named(key: Key) -> bool:
    """The `id` in a post's `user` is no key of posts, however unique."""
    is_an_id = plain(key.name) in IDS and plain("".join(key.steps[-2:-1])) in OWN_OBJECTS
    return key.is_the_records_own or is_an_id


def _wanted_by(field: Field, profile: Profile) -> list[str]:
    wanted = [*field.neighbours_of(field.numbers), *paths_in(field, profile).values()]
    if field.has_texts:
        wanted += [reading.key for value in field.values for reading in readings(value)]
    else:
        wanted += field.values
    is_a_bare_stub = field.is_a_stubs_key and not field.has_an_address_beside
    if is_a_bare_stub or type_field_of(field, profile.names):
        wanted += [seen.text for seen in profile.sightings(field)]
    return wanted


def _are_scattered(key: Key) -> bool:
    numbers = key.sampled_numbers
    return len(numbers) > 3 and numbers[-1] - numbers[0] > 10 * key.present


def _has_more_right(other: Key, key: Key) -> bool:
    """Of two classes with the same keys, the one that says more of its records owns them.

    Within a class, `url` does, and not a `replaces` that happens to be unique.
    """
    # All tables count from 1, so numbers are shared only under one telling name.
    is_namesake = key.kind > KeyKind.ID and key.name == other.name
    if key.value_kind is ValueKind.NUMBER and not (is_namesake or _are_scattered(other)):
        return False
    if other.owner == key.owner:
        return other.kind < key.kind
    return other.claim > key.claim and other.is_unique
