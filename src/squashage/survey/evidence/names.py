"""What a field's name says: its target's name, a part that a record plays, or an amount."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from squashage.survey import lexicon
from squashage.survey.evidence import Case
from squashage.survey.lexicon import joined, nouns, plain
from squashage.survey.links.candidate import Candidate
from squashage.survey.profile.class_names import digits_of
from squashage.survey.profile.fields import Field
from squashage.survey.profile.key_names import KeyKind, split_key_name
from squashage.survey.profile.keys import Key
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.value_kinds import ValueKind
from squashage.survey.weights import Sign, Weight


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    field = candidate.field
    signs = [_sign_for(field, key, case.profile) for key in candidate.targets]
    best = max(filter(None, signs), default=None)
    if best is not None:
        yield best._replace(names_the_class=best.weight >= Weight.STRONG)
    if field.says_key:
        yield Sign(Weight.SOME, "it is named like a key")
    if candidate.value_kind.is_guessable and not candidate.type_field:
        yield from _against(candidate, case.profile, says_its_class=best is not None)


def _against(candidate: Candidate, profile: Profile, *, says_its_class: bool) -> Iterator[Sign]:
    field, key = candidate.field, candidate.target
    if not says_its_class and field.nouns and not field.is_a_stubs_key:
        if others := profile.names.called(" ".join(field.nouns)):
            yield Sign(-Weight.GOOD, f"its name says {others[0]}")
        elif field.nouns[-1] in lexicon.QUALITIES:
            yield Sign(-Weight.STRONG, "it is named like a quality, with words of its own")
        elif field.says_key:
            yield Sign(-Weight.FAIR, f"its name does not say {key.owner}")
    foreign_words = lexicon.OTHER_SYSTEMS.intersection(field.nouns) - set(nouns(key.owner))
    if foreign_words and plain(field.keys[-1]) != plain(key.name):
        yield Sign(-Weight.GOOD, "it is named like another system's id")
    if candidate.value_kind is ValueKind.NUMBER and _is_an_amount(field, key):
        yield Sign(-Weight.STRONG, "it is named like an amount")


def _is_an_amount(field: Field, key: Key) -> bool:
    words = nouns(field.name)
    ends_as_the_key_does = key.kind <= KeyKind.CODE and words[-1:] == nouns(key.name)[-1:]
    if field.says_key or (ends_as_the_key_does and words[-1:] in (("number",), ("num",))):
        return False
    if lexicon.is_plural(field.name) and field.array is None and not field.is_a_stubs_key:
        return True
    return not lexicon.AMOUNTS.isdisjoint({*words[:1], *words[-1:]} - set(nouns(key.owner)))


def _sign_for(field: Field, key: Key, profile: Profile) -> Sign | None:
    """The first that holds, from the plainest on."""
    # A film's `film_code` is another name for itself.
    is_its_own = (
        key.owner == field.owner
        and len(field.steps) == 1
        and "".join(field.nouns) == joined(key.owner)
    )
    if not is_its_own and digits_of(key.owner) in digits_of(field.name):
        words = field.nouns
        if words[1:] and words[-1] in ("name", "title", *nouns(key.name)[-1:]):
            words = words[:-1]
        sign = (
            _as_its_key(field, key)
            or _as_its_class(field, words, key)
            or _nearly(field, words, key)
        )
        if sign is not None:
            return sign
    return _as_its_table(field, key, profile) or _as_a_role(field, key, profile)


def _as_its_key(field: Field, key: Key) -> Sign | None:
    """`o_custkey` for `c_custkey`."""
    stem, ending = split_key_name(field.keys[-1])
    if key.kind <= KeyKind.CODE and stem and ending and (stem, ending) == split_key_name(key.name):
        return Sign(Weight.ENOUGH, f"it is named as the key of {key.owner} is")
    if key.is_first_column and key.owner != field.owner and field.keys[-1] == key.name:
        return Sign(Weight.STRONG, f"it is named as the first column of {key.owner} is")
    return None


def _spellings(field: Field, words: tuple[str, ...]) -> list[str]:
    """What it may call its target. `userid` is one word to the eye."""
    stem, ending = split_key_name(field.keys[-1])
    return list(filter(None, ["".join(words), stem if ending and not field.says_key else ""]))


def _as_its_class(field: Field, words: tuple[str, ...], key: Key) -> Sign | None:
    target, own = joined(key.owner), nouns(field.owner)
    for name in _spellings(field, words):
        if name == target:
            return Sign(Weight.ENOUGH, f"its name says {key.owner}")
        # A site's `group` is a SiteGroup, and a port template's `port` may be a PortTemplate.
        for cut in range(len(own)) if key.owner != field.owner else ():
            if target == "".join(own[: cut + 1]) + name:
                return Sign(Weight.CONCLUSIVE, f"in {field.owner}, its name says {key.owner}")
            if target == name + "".join(own[cut:]):
                return Sign(Weight.ENOUGH, f"in {field.owner}, its name may say {key.owner}")
    for cut in range(1, len(words)):
        if "".join(words[cut:]) == target:
            # `billing_address_id` is an address's. `acme_user_id` may be a user's at Acme.
            is_clear = not field.says_key or lexicon.QUALIFIERS.issuperset(words[:cut])
            return Sign(Weight.STRONG if is_clear else Weight.GOOD, f"its name ends in {key.owner}")
        if "".join(words[:cut]) == target and lexicon.QUALIFIERS.issuperset(words[cut:]):
            return Sign(Weight.STRONG, f"its name starts with {key.owner}")
    return None


def _nearly(field: Field, words: tuple[str, ...], key: Key) -> Sign | None:
    target, theirs = joined(key.owner), nouns(key.owner)
    if words and theirs[1:] and words[-1] == theirs[-1]:
        weight = Weight.STRONG if theirs[-len(words) :] == words else Weight.GOOD
        return Sign(weight, f"{key.owner} ends as its name does")
    if words[1:] and words[-1] in ("via", "by", "to"):
        words = words[:-1]
    for name in _spellings(field, words):
        if _is_misspelt(name, target):
            return Sign(Weight.STRONG, f"its name is nearly {key.owner}")
        if _is_short_for(name, target) and name not in theirs:
            return Sign(Weight.STRONG, f"its name is short for {key.owner}")
    return None


def _is_misspelt(name: str, target: str) -> bool:
    """`upazilla` for Upazila."""
    if len(name) < 5 or abs(len(name) - len(target)) > 2 or name[0] != target[:1]:
        return False
    return SequenceMatcher(None, name, target).ratio() >= 0.88


def _is_short_for(name: str, target: str) -> bool:
    """`cust` for Customer, and `dept` for Department."""
    if not 3 <= len(name) <= 5 or name[:2] != target[:2]:
        return False
    letters = iter(target)
    return target.startswith(name) or (
        name[-1] == target[-1] and all(one in letters for one in name)
    )


def _as_its_table(field: Field, key: Key, profile: Profile) -> Sign | None:
    """Records of the type `attachment` may lie in `media/`, and be referred to as that."""
    table, own = profile.tables.get(key.owner), profile.tables.get(field.owner)
    if table and own and table is not own and field.nouns:
        path = [
            segment.name for segment in table.group.segments if segment not in own.group.segments
        ]
        if field.nouns[-1] in map(joined, (table.name, *path)):
            return Sign(Weight.STRONG, f"its name says where {key.owner} lies")
    # `/sessions/items` are sessions.
    outer = "".join(field.keys[: field.keys.index(field.name)][-1:])
    if "".join(field.nouns) in lexicon.VAGUE and joined(outer) == joined(key.owner):
        return Sign(Weight.STRONG, f"it lies in {outer}")
    return None


def _as_a_role(field: Field, key: Key, profile: Profile) -> Sign | None:
    words, people = set(field.nouns), profile.names.people
    if not words or field.nouns[-1] not in lexicon.QUALIFIERS:
        return None
    is_own = key.owner == field.owner
    if words & lexicon.RELATIVES:
        fits = is_own and not _lies_in_another_record(field)
    elif words & lexicon.KIN and not people:
        # If every shop has a manager, then shops are not each other's managers.
        fits = is_own and (words.isdisjoint(lexicon.ONE_WAY) or _has_a_top(field, key))
    elif words & lexicon.KIN and field.owner in people:
        fits = is_own
    elif words & (lexicon.KIN | lexicon.AGENTS):
        fits = key.owner in people
    else:
        fits = words <= lexicon.ENDS and not is_own
    return (
        Sign(Weight.STRONG, f"its name is of a part that a {key.owner} may play") if fits else None
    )


def _lies_in_another_record(field: Field) -> bool:
    """The `parent_id` of a post's comment is a comment's id, and not a post's."""
    has_an_id = not lexicon.IDS.isdisjoint(map(plain, field.holder.fields))
    return field.is_nested and has_an_id and not field.is_a_stubs_key


def _has_a_top(field: Field, key: Key) -> bool:
    """Whether some record names no other."""
    given = field.summary.types.total() - field.summary.types["null"]
    return given < key.records or not key.found.issuperset(field.values)
