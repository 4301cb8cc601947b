"""Which key identifies each class's records. It is chosen after the links, as the one they use."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from squashage.model import pointers
from squashage.schemas.summary import Summary
from squashage.sources.shaping.credentials import is_credential
from squashage.survey import lexicon
from squashage.survey.links.candidate import Candidate
from squashage.survey.profile.key_names import KeyKind
from squashage.survey.profile.keys import Key, place_at
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.value_kinds import ValueKind, is_address
from squashage.survey.weights import IsAThing

_LONGEST_NAME = 60
_FEWEST_TO_SHOW = 5
"""Among fewer records than this, a field that is not called an id is unique by accident."""


def given_identities(profile: Profile, pointer: str) -> dict[str, Key | None]:
    """As `--id-from` says, whatever the evidence."""
    steps = pointers.parse(pointer)
    chosen: dict[str, Key | None] = {}
    for owner, keys in profile.keys.items():
        root = profile.roots[owner]
        place = place_at(root, steps) or Summary()
        key = next((key for key in keys if key.steps == steps), None)
        key = chosen[owner] = key or Key(
            owner, steps, KeyKind.ID, place, root.types["object"], profile.store
        )
        are_addresses = bool(place.sample) and all(map(is_address, place.sample))
        key.kind = KeyKind.ADDRESS if are_addresses else KeyKind.ID
    return chosen


def choose_identities(profile: Profile, links: Sequence[Candidate]) -> dict[str, Key | None]:
    uses: Counter[Key] = Counter()
    referring = set()
    for link in links:
        if link.is_acted_on:
            uses.update(dict.fromkeys(link.targets, len(link.hits)))
            referring.add(link.field.column)
    chosen = {}
    for owner, keys in profile.keys.items():
        own = [key for key in keys if key.column not in referring and _may_name(key, profile)]
        best = next(_identities(owner, own, uses, profile), None)
        chosen[owner] = best and (None if _loses_to_a_local_key(best, profile) else best)
    return chosen


def _loses_to_a_local_key(key: Key, profile: Profile) -> bool:
    """A key within the parent beats one that is unique by chance, or only nearly."""
    table = profile.tables.get(key.owner)
    if table is None or not table.key_in_parent:
        return False
    if key.name != table.key_in_parent:
        return key.kind > KeyKind.CODE
    is_local = IsAThing.KEY_IN_PARENT in table.is_a_thing.strengths
    is_local |= key.value_kind in (ValueKind.WORD, ValueKind.PHRASE)
    return key.value_kind.is_guessable and bool(key.clashes or (is_local and key.copies))


def within_parents(profile: Profile, chosen: Mapping[str, Key | None]) -> dict[str, dict[str, str]]:
    """The policies of the classes whose key holds only in the record that they lie in."""
    policies = {}
    for owner, table in profile.tables.items():
        key = table.key_in_parent
        if key in profile.roots[owner].fields and chosen[owner] is None:
            policies[owner] = {"from": pointers.spell([key]), "scope": "parent"}
    return policies


def _may_name(key: Key, profile: Profile) -> bool:
    values = list(key.summary.sample)
    # An IRI goes into every output, and stays when its field is dropped.
    if key.kind is KeyKind.FILE or (key.kind > KeyKind.ID and is_credential(key.name, values)):
        return False
    # A `sku` or a `url` that equal rows share is what was sold or seen, and names no sale or visit.
    is_called_an_id = key.kind is KeyKind.ID or lexicon.plain(key.name) in lexicon.IDS
    has_label = any(lexicon.plain(one) in lexicon.LABELS for one in profile.roots[key.owner].fields)
    return is_called_an_id or has_label or key.copies <= key.records // 50


def _identities(owner: str, keys: list[Key], uses: Counter[Key], profile: Profile) -> Iterator[Key]:
    """The best first."""
    usable = [
        key
        for key in keys
        if key.records - key.present <= max(key.records // 50, min(3, key.records // 10))
    ]
    used = [key for key in usable if uses[key] and _is_like_a_key(key)]
    used.sort(key=lambda key: (key.kind > KeyKind.CODE, -uses[key]))
    yield from (key for key in used if key.is_unique)

    # A record's own `id` goes before the key that it lies under.
    lies_under = profile.tables[owner].key_field if owner in profile.tables else ""
    called_so = [key for key in usable if key.kind <= KeyKind.ID or _is_its_own_code(key)]
    called_so.sort(key=lambda key: (key.present < key.records, key.kind, key.name == lies_under))
    yield from (key for key in called_so if not key.clashes)
    yield from (key for key in called_so if key.is_unique)
    # An id that only most records have is still theirs.
    yield from (key for key in keys if key.kind is KeyKind.ID and key.is_unique)

    # Where an `id` repeats, the records are rows or versions of something, and have no name.
    if lexicon.IDS.isdisjoint(map(lexicon.plain, profile.roots[owner].fields)):
        yield from (key for key in usable if _may_stand_in(key, is_used=bool(uses[key])))


def _is_like_a_key(key: Key) -> bool:
    is_like_a_code = key.value_kind is ValueKind.LETTERS or not key.value_kind.is_guessable
    return key.kind <= KeyKind.CODE or is_like_a_code


def _is_its_own_code(key: Key) -> bool:
    """`session_id` may be unique in a few log lines, and a first column may be an amount."""
    if key.kind is not KeyKind.CODE or key.copies > key.records // 50:
        return False
    words, is_a_number = lexicon.nouns(key.name), key.value_kind is ValueKind.NUMBER
    if (key.is_first_column and not lexicon.AMOUNTS.isdisjoint(words)) or (
        is_a_number and words[-1:] == ("index",)
    ):
        return False
    may_be_anothers = len(words) > 1 and words[-1] in lexicon.IDS
    return key.records >= _FEWEST_TO_SHOW or not (
        is_a_number or key.is_first_column or may_be_anothers
    )


def _may_stand_in(key: Key, *, is_used: bool) -> bool:
    """With no id at all, a short name or code that is unique makes a stable IRI."""
    if key.summary.characters > _LONGEST_NAME * key.present:
        return False
    if is_used:
        return key.is_unique
    is_a_code = key.value_kind in (ValueKind.LETTERS, ValueKind.RANDOM) and len(key.steps) == 1
    is_everywhere = key.present == key.records >= _FEWEST_TO_SHOW
    return (
        (key.kind is KeyKind.LABEL or is_a_code) and is_everywhere and not key.clashes + key.copies
    )


def policy_of(key: Key, *, has_relative_links: bool) -> dict[str, str]:
    sanitize = "integer" if "number" in key.summary.types else "verbatim"
    if key.kind is not KeyKind.ADDRESS:
        return {"from": key.pointer, "sanitize": sanitize, "scope": "class"}
    return {"from": key.pointer, "sanitize": "url-tail" if has_relative_links else sanitize}
