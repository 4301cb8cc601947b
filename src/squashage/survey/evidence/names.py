"""What a field's name says: its target's name, a part that a record plays, or an amount."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from os.path import commonprefix
from unicodedata import combining, normalize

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
from squashage.survey.weights import NamesAKey, Sign
from squashage.text.names import words as split_words


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    field = candidate.field
    signs = [_sign_for(field, key, case.profile) for key in candidate.targets]
    best = max(filter(None, signs), key=lambda sign: sign.weight, default=None)
    if best is not None:
        yield best
    if field.says_key:
        yield NamesAKey.LIKE_A_KEY.shown(2 if plain(field.keys[-1]) == "ref" else 1)
    if candidate.value_kind.is_guessable and not candidate.type_field:
        yield from _against(candidate, case.profile, says_its_class=best is not None)


def _against(candidate: Candidate, profile: Profile, *, says_its_class: bool) -> Iterator[Sign]:
    field, key = candidate.field, candidate.target
    is_its_own_id = (
        _is_called_as_its_own_class(field) and field.says_key and key.owner != field.owner
    )
    if not (says_its_class or is_its_own_id or field.is_a_stubs_key) and field.nouns:
        if others := profile.names.called(" ".join(field.nouns)):
            yield NamesAKey.CALLED_AS_OTHER.shown(other=others[0])
        elif field.nouns[-1] in lexicon.QUALITIES:
            yield NamesAKey.QUALITY.shown()
        elif field.says_key and plain(field.keys[-1]) != "ref":
            yield NamesAKey.NOT_CALLED.shown(target=key.owner)
    if not says_its_class and not lexicon.TAGS.isdisjoint(map(joined, field.keys[:-1])):
        yield NamesAKey.FREE_TAG.shown()
    foreign_words = lexicon.OTHER_SYSTEMS.intersection(field.nouns)
    foreign_words |= lexicon.OF_AUTHORITIES.intersection(field.nouns[-1:])
    foreign_words -= set(nouns(key.owner))
    if foreign_words and plain(field.keys[-1]) != plain(key.name):
        yield NamesAKey.OTHER_SYSTEM.shown()
    if candidate.value_kind is ValueKind.NUMBER and _is_an_amount(field, key):
        yield NamesAKey.AMOUNT.shown(1.5 if _stays_small(field, key) else 1)


def _stays_small(field: Field, key: Key) -> bool:
    """Beside a table of days, a `day` that ends at 31 is still the month's."""
    return len(field.numbers) > 9 and 10 * max(field.numbers) < key.present


def _is_an_amount(field: Field, key: Key) -> bool:
    words = nouns(field.name)
    ends_as_the_key_does = key.kind <= KeyKind.CODE and words[-1:] == nouns(key.name)[-1:]
    # `numero_hijos` counts them, and `numero_cliente` names one.
    first, second, *_ = *split_words(field.name), "", ""
    if first.lower() in ("numero", "número", "nombre", "nb", "nr") and lexicon.is_plural(second):
        return True
    if field.says_key or (ends_as_the_key_does and words[-1:] in (("number",), ("num",))):
        return False
    # `likes` counts them, even beside a class of likes.
    is_one_value = field.array is None and field.has_single_values and not field.is_a_stubs_key
    is_a_count = lexicon.is_plural(field.name) and is_one_value
    if is_a_count and _root(joined(key.owner)) not in "".join(words[:-1]):
        return True
    of_the_class = () if _stays_small(field, key) else nouns(key.owner)
    return not lexicon.AMOUNTS.isdisjoint({*words[:1], *words[-1:]}.difference(of_the_class))


def _is_called_as_its_own_class(field: Field) -> bool:
    return len(field.steps) == 1 and _root("".join(field.nouns)) == _root(joined(field.owner))


def _sign_for(field: Field, key: Key, profile: Profile) -> Sign | None:
    """The first that holds, from the plainest on."""
    # A film's `film_code` is another name for itself.
    is_its_own = _is_called_as_its_own_class(field)
    # Numbers count where they tell classes apart.
    has_namesakes = len(profile.names.called(joined(key.owner))) > 1
    may_say_it = not is_its_own and (
        digits_of(key.owner) in digits_of(field.name) or not has_namesakes
    )
    words = field.nouns
    if words[1:] and words[-1] in (*lexicon.NAME_WORDS, "list", *nouns(key.name)[-1:]):
        words = words[:-1]
    kind = may_say_it and (
        _as_its_key(field, key) or _as_its_class(field, words, key) or _nearly(field, words, key)
    )
    kind = kind or as_its_table(field, key, profile)
    if not kind:
        by_a_root = _by_a_root(field, key) if may_say_it else None
        kinds = [one for one in (_as_a_role(field, words, key, profile), by_a_root) if one]
        kind = max(kinds, key=lambda one: one.weight, default=None)
    return kind.shown(owner=field.owner, target=key.owner) if kind else None


def _as_its_key(field: Field, key: Key) -> NamesAKey | None:
    """`o_custkey` for `c_custkey`, and `rID` for `rID`."""
    stem, ending = split_key_name(field.keys[-1])
    if key.kind <= KeyKind.CODE and stem and ending and (stem, ending) == split_key_name(key.name):
        return NamesAKey.CALLED_AS_KEY
    name = plain(key.name)
    is_its_main_key = (
        key.kind <= KeyKind.CODE or key.within or (key.comes_first and key.records > 1)
    )
    is_telling = name not in lexicon.SAYS_NO_NOUN and name not in lexicon.LABELS
    if (
        is_its_main_key
        and is_telling
        and key.owner != field.owner
        and name == plain(field.keys[-1])
    ):
        return NamesAKey.CALLED_AS_KEY
    return None


def _by_a_root(field: Field, key: Key) -> NamesAKey | None:
    """Other languages join words, and change their ends: `lieferantenfirma_id`, `drittfirmen`."""
    if key.owner == field.owner:
        return None
    own, theirs = nouns(field.keys[-1]), nouns(key.name)
    stem = _root(split_key_name(key.name)[0])
    has_stem = (
        len(stem) > 3 and _root(split_key_name(field.keys[-1])[0]).endswith(stem) and field.says_key
    )
    if key.kind <= KeyKind.CODE and (has_stem or (theirs[1:] and own[-len(theirs) :] == theirs)):
        return NamesAKey.ENDS_AS_KEY
    name, target = _bare(split_key_name(field.name)[0]), _bare(joined(key.owner))
    is_in_name = len(_root(target)) > 3 and _root(target) in name
    is_in_target = len(_root(name)) > 3 and _root(name) in target[-len(name) - 3 :]
    differ_in_ending = len(commonprefix([name, target])) >= max(5, len(name) - 3, len(target) - 3)
    return NamesAKey.SHARES_A_ROOT if is_in_name or is_in_target or differ_in_ending else None


@lru_cache(maxsize=16384)
def _bare(word: str) -> str:
    return "".join(one for one in normalize("NFD", word) if not combining(one))


@lru_cache(maxsize=16384)
def _root(word: str) -> str:
    return re.sub(r"(?<=...)(?:e[nrs]?|[aios])$", "", _bare(word))


def _spellings(field: Field, words: tuple[str, ...]) -> list[str]:
    """What it may call its target. `userid` is one word to the eye."""
    stem, ending = split_key_name(field.keys[-1])
    return list(filter(None, ["".join(words), stem if ending and not field.says_key else ""]))


def _as_its_class(field: Field, words: tuple[str, ...], key: Key) -> NamesAKey | None:
    target, own = joined(key.owner), nouns(field.owner)
    for name in _spellings(field, words):
        if name == target:
            return NamesAKey.CALLED_AS_CLASS
        # A site's `group` is a SiteGroup, and a port template's `port` may be a PortTemplate.
        for cut in range(len(own)) if key.owner != field.owner else ():
            if target == "".join(own[: cut + 1]) + name:
                return NamesAKey.CALLED_AS_RELATIVE
            if target == name + "".join(own[cut:]):
                return NamesAKey.CALLED_AS_CLASS
    for cut in range(1, len(words)):
        if "".join(words[cut:]) == target:
            # `billing_address_id` is an address's. `acme_user_id` may be a user's at Acme.
            may_be_a_role = not field.says_key and key.owner != field.owner
            is_clear = may_be_a_role or lexicon.QUALIFIERS.issuperset(words[:cut])
            return NamesAKey.HAS_CLASS if is_clear else NamesAKey.MAY_HAVE_CLASS
        if "".join(words[:cut]) == target and lexicon.QUALIFIERS.issuperset(words[cut:]):
            return NamesAKey.HAS_CLASS
    return None


def _nearly(field: Field, words: tuple[str, ...], key: Key) -> NamesAKey | None:
    target, theirs = joined(key.owner), nouns(key.owner)
    if words and theirs[1:] and words[-1] == theirs[-1]:
        is_clear = theirs[-len(words) :] == words
        return NamesAKey.NEARLY_CLASS if is_clear else NamesAKey.MAY_HAVE_CLASS
    if words[1:] and words[-1] in ("via", "by", "to"):
        words = words[:-1]
    for name in _spellings(field, words):
        if _is_misspelt(name, target) or (_is_short_for(name, target) and name not in theirs):
            return NamesAKey.NEARLY_CLASS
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


def as_its_table(field: Field, key: Key, profile: Profile) -> NamesAKey | None:
    """Records of the type `attachment` may lie in `media/`, and be referred to as that."""
    table, own = profile.tables.get(key.owner), profile.tables.get(field.owner)
    if table and own and table is not own and field.nouns:
        path = [
            segment.name for segment in table.group.segments if segment not in own.group.segments
        ]
        if field.nouns[-1] in map(joined, (table.name, *path)):
            return NamesAKey.CALLED_AS_TABLE
    # `/sessions/items` are sessions.
    outer = "".join(field.keys[: field.keys.index(field.name)][-1:])
    if "".join(field.nouns) in lexicon.VAGUE and joined(outer) == joined(key.owner):
        return NamesAKey.CALLED_AS_TABLE
    return None


def _as_a_role(field: Field, said: tuple[str, ...], key: Key, profile: Profile) -> NamesAKey | None:
    words, people = set(said), profile.names.people
    if not words or said[-1] not in lexicon.QUALIFIERS:
        return None
    if len(field.steps) == 1 and words < set(nouns(field.owner)):
        # The `author_id` of a CourseAuthor is its own.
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
        fits = field.is_an_end and (not is_own or field.is_nested) and key.kind <= KeyKind.LABEL
    return NamesAKey.ROLE if fits else None


def _lies_in_another_record(field: Field) -> bool:
    """The `parent_id` of a post's comment is a comment's id, and not a post's."""
    has_an_id = not lexicon.IDS.isdisjoint(map(plain, field.holder.fields))
    return field.is_nested and has_an_id and not field.is_a_stubs_key


def _has_a_top(field: Field, key: Key) -> bool:
    """Whether some record names no other."""
    given = field.summary.types.total() - field.summary.types["null"]
    return given < key.records or not key.found.issuperset(field.values)
