"""Whether the target is the sort of field that references use, and the source one that refers."""

from collections.abc import Iterator

from squashage.survey import lexicon
from squashage.survey.evidence import Case
from squashage.survey.lexicon import nouns, plain
from squashage.survey.links.candidate import Candidate
from squashage.survey.profile.key_names import KeyKind
from squashage.survey.profile.value_kinds import ValueKind
from squashage.survey.weights import Sign, Weight

_ENOUGH_TO_SHOW_A_KEY = 8


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    field, key = candidate.field, candidate.target
    is_number = candidate.value_kind is ValueKind.NUMBER
    if key.kind <= KeyKind.CODE:
        yield Sign(Weight.SLIGHT, f"{key.pointer} is a key of {key.owner}")
    elif key.kind is KeyKind.ATTRIBUTE:
        yield Sign(
            -(Weight.STRONG if is_number else Weight.SOME), f"{key.pointer} is not named like a key"
        )
    if key.is_borrowed and field.nouns != nouns(key.owner):
        yield Sign(-Weight.CONCLUSIVE, f"{key.owner} {key.pointer} only repeats another key")
    first = case.profile.keys[key.owner][0]
    is_spare = key is not first and key.kind not in (KeyKind.ID, KeyKind.LABEL, KeyKind.FILE)
    if is_spare and key.records < _ENOUGH_TO_SHOW_A_KEY and nouns(key.name)[:-1]:
        yield Sign(-Weight.STRONG, f"among {key.records} records any field may be unique")
    if key.kind is KeyKind.ATTRIBUTE and key.owner == field.owner:
        yield Sign(-Weight.FAIR, "two of its own attributes may well have like values")
    is_a_second_numbering = is_number and first is not key and first.value_kind is ValueKind.NUMBER
    if is_a_second_numbering and nouns(field.keys[-1])[-1:] != nouns(key.name)[-1:]:
        yield Sign(-Weight.SOME, f"{key.owner} is numbered by {first.pointer}")
    own_words = nouns(field.keys[-1])
    is_plain = key.kind is KeyKind.ATTRIBUTE or (key.kind is KeyKind.CODE and first.kind < key.kind)
    if is_plain and own_words == nouns(key.name) and not field.is_a_stubs_key:
        yield Sign(-Weight.STRONG, f"both classes merely have a {key.name}")
    elif key.kind is KeyKind.ATTRIBUTE and own_words[-len(nouns(key.name)) :] == nouns(key.name):
        yield Sign(-Weight.GOOD, f"both classes merely have a {key.name}")
    is_its_own = all(
        plain(step) in (*lexicon.ID_HOLDERS, *lexicon.LABELS) for step in field.keys[:-1]
    )
    if is_its_own and any(plain(step) in lexicon.LABELS for step in field.keys):
        yield Sign(-Weight.STRONG, "it is the record's own name")
    elif own_words[-1:] and own_words[-1] in lexicon.PROSE and not field.says_key:
        yield Sign(-Weight.STRONG, "it is named like a text")
    if (
        is_number
        and field.array is not None
        and not field.array.has_repeats
        and field.array.longest_array > 1
    ):
        yield Sign(Weight.SOME, "it lists numbers, and none twice")
