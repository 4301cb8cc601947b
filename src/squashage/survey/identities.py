"""Which key identifies each class's records. It is chosen after the links, as the one they use."""

from collections import Counter
from collections.abc import Sequence

from squashage.records import pointers
from squashage.records.pointers import ANY
from squashage.schemas.summary import Summary
from squashage.survey import lexicon
from squashage.survey.links.candidate import Candidate
from squashage.survey.profile.keys import Key, KeyKind, place_at
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.store import Column
from squashage.survey.profile.value_kinds import ValueKind, is_address

_LONGEST_NAME = 60
_FEWEST_FOR_A_NAME = 5


def given_identities(profile: Profile, pointer: str) -> dict[str, Key | None]:
    """As `--id-from` says, whatever the evidence."""
    steps, chosen = pointers.parse(pointer), {}
    for owner, root in profile.roots.items():
        place = place_at(root, steps) or Summary()
        kind = (
            KeyKind.ADDRESS if place.sample and all(map(is_address, place.sample)) else KeyKind.ID
        )
        key = next((key for key in profile.keys[owner] if key.steps == steps), None)
        key = key or Key(owner, steps, kind, place, root.types["object"], profile.store)
        key.kind = kind
        chosen[owner] = key
    return dict(sorted(chosen.items()))


def choose_identities(profile: Profile, links: Sequence[Candidate]) -> dict[str, Key | None]:
    sure = [link for link in links if link.is_acted_on]
    uses: Counter[Key] = Counter()
    for link in sure:
        uses.update(dict.fromkeys(link.targets, len(link.hits)))
    referring = {
        Column(link.field.owner, tuple("0" if s == ANY else s for s in link.field.steps))
        for link in sure
    }
    return {
        owner: _identity([key for key in keys if key.column not in referring], uses, profile)
        for owner, keys in profile.keys.items()
    }


def _identity(keys: list[Key], uses: Counter[Key], profile: Profile) -> Key | None:
    usable = [key for key in keys if _is_nearly_everywhere(key) and key.kind is not KeyKind.FILE]
    used = [
        key
        for key in usable
        if uses[key]
        and (
            key.kind <= KeyKind.CODE
            or not key.value_kind.is_guessable
            or key.value_kind is ValueKind.LETTERS
        )
    ]
    named_so = [
        key
        for key in usable
        if key.kind <= KeyKind.CODE and not _is_of_another_record(key, profile)
    ]
    ranked = [
        *sorted(used, key=lambda key: (key.kind > KeyKind.CODE, -uses[key])),
        *sorted(
            named_so,
            key=lambda key: (
                key.present < key.records,
                key.kind,
                _is_only_where_it_lay(key, profile),
            ),
        ),
    ]
    unique = [key for key in ranked[:4] if key.is_unique]
    if unique:
        return next((key for key in unique if not key.clashes or uses[key]), unique[0])
    if not usable or any(
        lexicon.plain(name) in lexicon.IDS for name in profile.roots[usable[0].owner].fields
    ):
        return None
    return next(
        (key for key in sorted(usable, key=lambda key: key.kind) if _may_stand_in(key, uses)), None
    )


def _is_only_where_it_lay(key: Key, profile: Profile) -> bool:
    """A record's own `id` goes before the key that it lies under."""
    part = profile.parts.get(key.owner)
    return part is not None and key.name == part.spot.key_field


def _is_nearly_everywhere(key: Key) -> bool:
    return key.records - key.present <= max(key.records // 50, min(3, key.records // 10))


def _is_of_another_record(key: Key, profile: Profile) -> bool:
    """`session_id` may be unique in a few log lines by accident, and `number` may be an amount."""
    words = lexicon.nouns(key.name)
    if key.kind is not KeyKind.CODE:
        return False
    if key.is_first_column and not lexicon.AMOUNTS.isdisjoint(words):
        return True
    if key.value_kind is ValueKind.NUMBER or key.is_first_column:
        return key.records < _FEWEST_FOR_A_NAME or words[-1] == "index"
    return bool(words[1:]) and words[-1] in lexicon.IDS and key.records < _FEWEST_FOR_A_NAME


def _may_stand_in(key: Key, uses: Counter[Key]) -> bool:
    """With no id at all, a short name or code that is unique makes a stable IRI."""
    is_short = key.summary.characters <= _LONGEST_NAME * key.present
    is_a_name = key.kind is KeyKind.LABEL
    is_a_code = key.value_kind in (ValueKind.LETTERS, ValueKind.RANDOM) and len(key.steps) == 1
    is_known = bool(uses[key]) or ((is_a_name or is_a_code) and key.records >= _FEWEST_FOR_A_NAME)
    if not is_known or not is_short:
        return False
    return key.is_unique if uses[key] else key.present == key.records and not key.clashes


def policy_of(key: Key, *, has_relative_links: bool) -> dict[str, str]:
    policy = {
        "from": key.pointer,
        "sanitize": "integer" if "number" in key.summary.types else "verbatim",
    }
    if key.kind is not KeyKind.ADDRESS:
        return policy | {"scope": "class"}
    return policy | {"sanitize": "url-tail"} if has_relative_links else policy
