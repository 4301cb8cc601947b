"""Whether the target is the sort of field that references use, and the source one that refers."""

from collections.abc import Iterator

from squashage.survey import lexicon
from squashage.survey.evidence import Case
from squashage.survey.lexicon import nouns, plain
from squashage.survey.links.candidate import Candidate
from squashage.survey.profile.key_names import KeyKind
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.value_kinds import ValueKind
from squashage.survey.weights import NamesAKey, Sign

_ENOUGH_TO_SHOW_A_KEY = 8
_MAY_BE_SPARE = KeyKind.ADDRESS, KeyKind.CODE, KeyKind.ATTRIBUTE


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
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
    table = profile.tables.get(key.owner)
    if table and key.name == table.position_field:
        yield NamesAKey.TO_A_POSITION.shown(1, **said)
    if key.is_borrowed and field.nouns != nouns(key.owner):
        yield NamesAKey.BORROWED.shown(1, **said)
    first = profile.keys[key.owner][0]
    is_spare = key is not first and key.is_whole and key.kind in _MAY_BE_SPARE
    if is_spare and key.records < _ENOUGH_TO_SHOW_A_KEY and nouns(key.name)[:-1]:
        yield NamesAKey.FEW_RECORDS.shown()
    if is_plain and key.owner == field.owner:
        yield NamesAKey.OWN_ATTRIBUTE.shown(1 if len(field.steps) == 1 else 0.5)
    own_words, theirs = nouns(field.keys[-1]), nouns(key.name)
    is_second = is_number and first.steps != key.steps and first.value_kind is ValueKind.NUMBER
    if is_second and own_words[-1:] != theirs[-1:]:
        yield NamesAKey.SECOND_NUMBERING.shown(target=key.owner, key=first.pointer)
    if key.within or key.comes_first:
        return
    is_no_key = is_plain or (key.kind is KeyKind.CODE and first.kind < key.kind)
    if is_no_key and own_words == theirs and not field.is_a_stubs_key:
        yield NamesAKey.BOTH_HAVE.shown(key=key.name)
    elif is_plain and own_words[-len(theirs) :] == theirs and own_words[:-1] != nouns(key.owner):
        yield NamesAKey.BOTH_HAVE.shown(0.75, key=key.name)


def _of_the_source(candidate: Candidate, profile: Profile) -> Iterator[Sign]:
    field = candidate.field
    is_its_own = all(
        plain(step) in (*lexicon.ID_HOLDERS, *lexicon.LABELS) for step in field.keys[:-1]
    )
    if is_its_own and any(plain(step) in lexicon.LABELS for step in field.keys):
        yield NamesAKey.OWN_NAME.shown()
    elif lexicon.last_noun(field.keys[-1]) in lexicon.PROSE and not field.says_key:
        yield NamesAKey.PROSE.shown()
    own = next((key for key in profile.keys[field.owner] if key.steps == field.steps), None)
    if own and (own.kind <= KeyKind.ID or own.comes_first) and not own.clashes:
        # Of two tables with the same keys, the one that has more of them is the one to be named.
        is_a_part = own.present < candidate.target.present
        yield NamesAKey.OWN_ID.shown(1 if is_a_part else 2.5 if own.kind <= KeyKind.ID else 1.5)
    is_a_list = field.array is not None and field.array.longest_array > 1
    if is_a_list and field.array and not field.array.has_repeats:
        yield NamesAKey.LISTS_NUMBERS.shown(candidate.value_kind is ValueKind.NUMBER)
