"""Which key identifies each class's records. It is chosen after the links, as the one they use."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from squashage.config.section import as_list
from squashage.model import pointers
from squashage.schemas.summary import Summary
from squashage.sources.shaping.credentials import is_credential
from squashage.survey import lexicon
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.readings import Form
from squashage.survey.profile.key_names import KeyKind, is_a_page
from squashage.survey.profile.keys import Key
from squashage.survey.profile.partial_keys import repeats_in_parents
from squashage.survey.profile.places import are_whole_with_points, given, place_at
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.store import Column
from squashage.survey.profile.value_kinds import ValueKind, is_address
from squashage.survey.weights import Answer, Identifies, rising

_NO_KEYS = lexicon.OF_AN_ADDRESS | lexicon.GIVEN_NAMES | lexicon.FAMILY_NAMES | lexicon.TIMES
_NO_KEYS |= (lexicon.AMOUNTS - lexicon.CODES) | lexicon.QUALITIES | {"icon", "image", "photo"}
_PAGES = ("href", "permalink")
_LIKE_CODES = ValueKind.LETTERS, ValueKind.RANDOM, ValueKind.CODE


class Identity(NamedTuple):
    """A key that may be the identity."""

    key: Key
    answer: Answer


def given_identities(profile: Profile, pointer: str) -> dict[str, Key | None]:
    """As `--id-from` says, whatever the evidence, for the classes that have that field."""
    steps = pointers.parse(pointer)
    having = {owner: place_at(root, steps) for owner, root in profile.roots.items()}
    chosen: dict[str, Key | None] = {}
    for owner, found in having.items():
        if found is None and any(having.values()):
            continue
        place, records = found or Summary(), profile.roots[owner].types["object"]
        keys = (key for key in profile.keys[owner] if key.steps == steps and key.is_whole)
        key = chosen[owner] = next(keys, None) or Key(
            owner, steps, KeyKind.ID, place, records, profile.store
        )
        are_addresses = bool(place.sample) and all(map(is_address, place.sample))
        key.kind = KeyKind.ADDRESS if are_addresses else KeyKind.ID
    return chosen


def choose_identities(
    profile: Profile, weighed: Mapping[str, list[Identity]]
) -> dict[str, Key | None]:
    chosen = {}
    for owner, ranked in weighed.items():
        best = next((one.key for one in ranked if one.answer and one.key.is_unique), None)
        chosen[owner] = best and (None if _loses_to_a_local_key(best, profile) else best)
    return chosen


def weigh_identities(profile: Profile, links: Sequence[Candidate]) -> dict[str, list[Identity]]:
    """For each class, the likeliest first."""
    uses = Counter(key.column for link in links for key in link.targets for _ in link.hits)
    referring = {link.field.column for link in links}
    found = {}
    for owner in profile.keys:
        if declared := [key for key in profile.keys[owner] if key.is_declared]:
            found[owner] = [Identity(declared[0], Answer({Identifies.DECLARED: 1}))]
            continue
        own = [key for key in profile.keys[owner] if _may_name(key, profile)]
        # A field that is a link may still be the record's id, or a part of its key.
        own = [k for k in own if k.column not in referring or k.within or k.kind is KeyKind.ID]
        if any(key.kind <= KeyKind.ID and _is_faultless(key) for key in own):
            # No other can win unless links use it, and each takes a pass over its column.
            own = [key for key in own if key.kind <= KeyKind.ID or uses[key.column]]
        own = [key for key in own if uses[key.column] or not _may_hide_repeats(key)]
        most = max((uses[key.column] for key in own), default=0) or 1
        ranked = [Identity(key, _weigh(key, uses[key.column] / most, profile)) for key in own]
        ranked += _joining(owner, links, profile)
        found[owner] = sorted(ranked, key=lambda one: -round(one.answer.margin, 1))
    return found


def _may_name(key: Key, profile: Profile) -> bool:
    table = profile.tables.get(key.owner)
    is_in_a_parent = key.is_in_parent and table is not None and table.parent is not None
    if key.kind is KeyKind.FILE or any(key.around) or key.is_in_rows or is_in_a_parent:
        return False
    # An IRI goes into every output, and stays when its field is dropped.
    if key.kind > KeyKind.ID and is_credential(key.name, list(key.summary.sample)):
        return False
    # A `sku` or a `url` that equal rows share is what was sold or seen, and names no sale or visit.
    is_called_an_id = key.kind is KeyKind.ID or lexicon.plain(key.name) in lexicon.IDS
    has_label = any(lexicon.plain(one) in lexicon.LABELS for one in profile.roots[key.owner].fields)
    if key.within and not is_called_an_id:
        return not key.copies
    return is_called_an_id or has_label or key.copies <= key.records // 50


def _is_faultless(key: Key) -> bool:
    return key.is_whole and key.present == key.records and not key.clashes


def _may_hide_repeats(key: Key) -> bool:
    """Equal records with an identity count once, so a mere name must be in no two."""
    return key.kind > KeyKind.CODE and lexicon.plain(key.name) not in _PAGES and key.copies > 0


def _weigh(key: Key, used: float, profile: Profile) -> Answer:
    root, table = profile.roots[key.owner], profile.tables.get(key.owner)
    words, is_a_number = lexicon.nouns(key.name), key.value_kind is ValueKind.NUMBER
    is_a_code = key.kind is KeyKind.CODE and not key.is_first_column
    is_a_code |= key.kind is KeyKind.ATTRIBUTE and lexicon.plain(key.name) in _PAGES
    label = next((one for one in profile.labels[key.owner] if one.steps == key.steps), None)
    has_pages = key.value_kind is ValueKind.ADDRESS and is_a_page(key.summary)
    looks_so = (key.value_kind in _LIKE_CODES and not key.summary.readings) or has_pages
    missing, clashes = 1 - key.present / key.records, key.clashes / key.records
    has_an_id = any(
        lexicon.plain(name) in lexicon.IDS and given(place) for name, place in root.fields.items()
    )
    is_plain = key.kind > KeyKind.CODE
    # A record's own `id` goes before the key that it lies under.
    lies_under = table is not None and key.name == table.key_field and key.name not in table.keys
    return Answer(
        {
            Identifies.AT_FIRST: 1,
            Identifies.OWN_ADDRESS: key.kind is KeyKind.ADDRESS,
            Identifies.CALLED_AN_ID: (key.kind is KeyKind.ID) * (0.98 if lies_under else 1),
            Identifies.CALLED_A_CODE: is_a_code,
            Identifies.REFERRED_TO: bool(used) * (0.9 + used / 10) * (0.6 if is_plain else 1),
            Identifies.ITS_NAME: (key.kind is KeyKind.LABEL)
            * (
                1
                if label and label.answer and label.is_called_so
                else 0.6 * rising(key.records, 10, 40)
            ),
            Identifies.FIRST_COLUMN: key.is_first_column or (is_plain and bool(key.within)) * 2,
            Identifies.LOOKS_LIKE_A_KEY: is_plain and looks_so and not is_a_code,
            Identifies.MANY_RECORDS: (key.kind > KeyKind.ID) * rising(key.records, 3, 6),
            Identifies.ONLY_IN_PART: bool(key.within),
            Identifies.MAY_BE_ANOTHERS: is_a_code
            and (is_a_number or (len(words) > 1 and words[-1] in lexicon.IDS)),
            Identifies.CLASHES: bool(clashes) * (0.4 + 0.6 * rising(clashes, 0, 0.02)),
            Identifies.MISSING: bool(missing) * (0.2 + 0.8 * rising(missing, 0.02, 0.2)),
            Identifies.LONG: (key.kind > KeyKind.ID and not has_pages)
            * rising(key.summary.characters / max(key.present, 1), 50, 90),
            Identifies.NESTED: (not key.is_the_records_own) * (len(key.steps) - 1),
            Identifies.ID_REPEATS: is_plain and has_an_id,
            Identifies.SAYS_WHAT_ELSE: _says_what_else(key),
        }
    )


def _says_what_else(key: Key) -> bool:
    words, is_a_number = lexicon.nouns(key.name), key.value_kind is ValueKind.NUMBER
    if key.kind is KeyKind.CODE and not key.is_first_column:
        return is_a_number and words[-1:] == ("index",)
    if key.kind <= KeyKind.ID or key.within:
        return False
    if key.value_kind is ValueKind.ADDRESS:
        # One that is called `url`, and still is no address of the record, was only told of.
        return not is_a_page(key.summary) or lexicon.plain(key.name) == "url"
    has_mail = any("@" in str(value) for value in key.summary.sample)
    is_first_amount = key.is_first_column and not lexicon.AMOUNTS.isdisjoint(words)
    return has_mail or is_first_amount or not _NO_KEYS.isdisjoint((*words, lexicon.plain(key.name)))


def _joining(owner: str, links: Sequence[Candidate], profile: Profile) -> Iterator[Identity]:
    """A row that is little more than two or three links is known by them."""
    root, order = profile.roots[owner], profile.order(owner)
    linked = {link.field.steps for link in links if link.field.owner == owner}
    records = root.types["object"]
    names = [name for name in order if (name,) in linked and given(root.fields[name]) == records]
    if not 2 <= len(names) <= 3 or len(root.fields) > len(names) + 2:
        return
    if all(profile.store.has_whole(owner, (name,)) for name in names):
        *within, last = [(name,) for name in names]
        key = Key(owner, last, KeyKind.CODE, root.fields[last[0]], records, profile.store)
        key.within = tuple(within)
        if not key.clashes and not key.copies:
            yield Identity(key, Answer({Identifies.AT_FIRST: 1, Identifies.JOINS: 1}))


def _loses_to_a_local_key(key: Key, profile: Profile) -> bool:
    """A key within the parent beats one that is unique by chance, or only nearly."""
    table = profile.tables.get(key.owner)
    if table is None or not table.key_in_parent:
        return False
    if key.name != table.key_in_parent or key.within:
        return key.kind > KeyKind.CODE or bool(key.within)
    return repeats_in_parents(key, table)


def within_parents(
    profile: Profile, chosen: Mapping[str, Key | None], links: Sequence[Candidate]
) -> dict[str, dict[str, Any]]:
    """The policies of the classes whose key holds only in the record that they lie in."""
    policies = {}
    for owner, table in profile.tables.items():
        key = table.key_in_parent
        if key in profile.roots[owner].fields and chosen[owner] is None:
            pointer, is_a_link = pointers.spell([key]), _is_a_link(Column(owner, (key,)), links)
            policies[owner] = {"from": [pointer] if is_a_link else pointer, "scope": "parent"}
    return policies


def policy_of(key: Key, links: Sequence[Candidate]) -> dict[str, Any]:
    has_points = "number" in key.summary.types or are_whole_with_points(key.summary)
    sanitize = "integer" if has_points else "verbatim"
    if key.kind is KeyKind.ADDRESS and not key.within:
        by_tail = any(link.way.form is Form.TAIL for link in links)
        return {"from": key.pointer, "sanitize": "url-tail" if by_tail else sanitize}
    if key.is_in_parent:
        return {"from": key.pointer, "sanitize": sanitize, "scope": "file"}
    fields = [pointers.spell(steps) for steps in (*key.within, key.steps)]
    return {
        "from": fields if key.within or _is_a_link(key.column, links) else key.pointer,
        "sanitize": sanitize,
        "scope": "folder" if key.is_in_several_databases else "class",
    }


def _is_a_link(column: Column, links: Sequence[Candidate]) -> bool:
    """Only the fields of an identity that is a list may be links too."""
    return any(link.field.column == column for link in links)


def in_words(policy: Mapping[str, Any] | None) -> str:
    if not policy:
        return "content"
    within = (
        f" in the {policy['scope']}" if policy.get("scope") in ("parent", "file", "folder") else ""
    )
    return " + ".join(as_list(policy["from"])) + within
