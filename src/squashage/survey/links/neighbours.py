"""A field that says what its neighbour refers to: `parent_type` beside `parent_id`."""

from typing import NamedTuple

from squashage.linking.reference import classes_named
from squashage.schemas.summary import Summary
from squashage.survey import lexicon
from squashage.survey.lexicon import nouns
from squashage.survey.profile.class_names import ClassNames
from squashage.survey.profile.fields import Field


class TypeField(NamedTuple):
    key: str
    classes: list[str]
    """Those of the dump's that its values name."""
    varies: bool
    is_only_for_that: bool
    """It can mean nothing else, so a value that names no class rules the dump's classes out."""


def type_field_of(field: Field, names: ClassNames) -> TypeField | None:
    own = nouns(field.keys[-1])
    stem = own[:-1] if field.says_key else own
    found = []
    for key in _type_keys(field, stem):
        place = field.holder.fields[key]
        said = [value for value in (place.items or place).sample if type(value) is str]
        classes = sorted({name for text in said for name in classes_named(text, names.called)})
        are_a_pair = len(field.holder.fields) == 2 and _come_together(field.holder)
        is_only_for_that = (bool(stem) and nouns(key)[:-1] == stem) or are_a_pair
        if not lexicon.REFERENCE_TYPES.issuperset(text.lower() for text in said):
            found.append(TypeField(key, classes, len(said) > 1, is_only_for_that))
    return max(found, key=lambda one: (bool(one.classes), one.is_only_for_that), default=None)


def _come_together(holder: Summary) -> bool:
    return holder.presence.total() > 1.5 * holder.types["object"]


def _type_keys(field: Field, stem: tuple[str, ...]) -> list[str]:
    if len(field.holder.fields) > 200:
        return []
    keys = []
    for key in field.holder.fields:
        words = nouns(key)
        is_a_type = key == "$ref" or (bool(words) and words[-1] in lexicon.TYPES)
        is_about_it = field.is_a_stubs_key or (bool(stem) and words[:-1] == stem)
        if is_a_type and is_about_it and key != field.keys[-1]:
            keys.append(key)
    return keys
