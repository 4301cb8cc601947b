"""Whether the target is the sort of field that references use, and the source one that refers."""

from collections.abc import Iterator

from squashage.survey import lexicon
from squashage.survey.evidence import Case
from squashage.survey.evidence.names import as_its_table
from squashage.survey.labels import whose_name
from squashage.survey.lexicon import nouns, plain
from squashage.survey.links.candidate import Candidate
from squashage.survey.profile.key_names import KeyKind, split_key_name
from squashage.survey.profile.keys import Key
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.value_kinds import ValueKind
from squashage.survey.weights import NamesAKey, Sign

_ENOUGH_TO_SHOW_A_KEY = 8
_MAY_BE_SPARE = KeyKind.ADDRESS, KeyKind.CODE, KeyKind.ATTRIBUTE


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    key = candidate.target
    is_borrowed = key.is_borrowed or (key.column in case.linked and key.kind > KeyKind.ID)
    is_named = candidate.field.nouns == nouns(key.owner)
    if is_borrowed and not (is_named or as_its_table(candidate.field, key, case.profile)):
        yield NamesAKey.BORROWED.shown(target=key.owner, key=key.pointer)
    yield from _of_the_target(candidate, case.profile)
    yield from _of_the_source(candidate, case.profile)


def _of_the_target(candidate: Candidate, profile: Profile) -> Iterator[Sign]:
    field, key, kind = candidate.field, candidate.target, candidate.value_kind
    is_number, said = kind is ValueKind.NUMBER, {"target": key.owner, "key": key.pointer}
    is_plain = key.kind is KeyKind.ATTRIBUTE
    if key.kind <= KeyKind.CODE:
        yield NamesAKey.TO_A_KEY.shown(1, **said)
    elif is_plain and (kind.is_guessable or key.owner != field.owner):
        yield (NamesAKey.TO_A_NUMBER if is_number else NamesAKey.TO_A_TEXT).shown(1, **said)
    if candidate.targets[1:] and is_number and not candidate.type_field:
        is_of_anything = not (lexicon.OF_ANYTHING | lexicon.OF_ANY_TYPE).isdisjoint(
            field.nouns[-1:]
        )
        yield NamesAKey.ONE_SPACE.shown(2.5 if is_of_anything else 1)
    first = profile.keys[key.owner][0]
    is_spare = (
        (key is not first or not key.comes_first) and key.is_whole and key.kind in _MAY_BE_SPARE
    )
    if is_spare and key.records < _ENOUGH_TO_SHOW_A_KEY and _may_be_anothers(key):
        yield NamesAKey.FEW_RECORDS.shown()
    own_words, theirs = nouns(field.keys[-1]), nouns(key.name)
    if key.within or key.comes_first:
        return
    is_no_key = is_plain or (
        key.kind is KeyKind.CODE and (first.kind < key.kind or first.comes_first)
    )
    if is_no_key and own_words == theirs and not field.is_a_stubs_key:
        yield NamesAKey.BOTH_HAVE.shown(key=key.name)
    elif is_plain and own_words[-len(theirs) :] == theirs and own_words[:-1] != nouns(key.owner):
        # A billing city may happen to be some office's. Long codes say whose they are.
        is_a_code = (
            kind in (ValueKind.RANDOM, ValueKind.CODE) and len(min(candidate.hits, key=len)) > 15
        )
        yield NamesAKey.BOTH_HAVE.shown(0.75 * (not is_a_code), key=key.name)


def _may_be_anothers(key: Key) -> bool:
    return bool(nouns(key.name)[:-1]) or all(split_key_name(key.name)) or key.records == 1


def _of_the_source(candidate: Candidate, profile: Profile) -> Iterator[Sign]:
    field = candidate.field
    is_its_own = all(
        plain(step) in (*lexicon.OWN_OBJECTS, *lexicon.LABELS) for step in field.keys[:-1]
    )
    is_a_name = any(plain(step) in lexicon.LABELS for step in field.keys)
    if is_its_own and (is_a_name or whose_name(field.keys[-1]) in lexicon.VAGUE):
        yield NamesAKey.OWN_NAME.shown()
    own = next(
        (key for key in profile.keys[field.owner] if key.steps == field.steps and key.is_whole),
        None,
    )
    key = candidate.target
    is_named = field.nouns == nouns(key.owner)
    if not own or own.kind > KeyKind.CODE or not key.is_whole or is_named:
        return
    leads = own.kind <= KeyKind.ID or own.comes_first
    # Whether it is unique takes a pass over its column, so that is asked last.
    if (leads or key.kind > KeyKind.ID) and own.is_unique:
        if own.claim > key.claim:
            yield NamesAKey.OWN_KEY.shown()
        elif leads:
            yield NamesAKey.OWN_ID.shown(1 + 10 * (1 - candidate.share))
