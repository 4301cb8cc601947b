"""Objects whose texts are in the languages that their keys name."""

import re

from squashage.model.pointers import Steps
from squashage.rdf.languages import has_two_letters, language_tag
from squashage.schemas.summary import Summary
from squashage.survey.layouts.tables import Table
from squashage.survey.likeness import share
from squashage.survey.profile.places import places

# `id`, `to`, `no` and `lat` are languages too, so some key must be one that means nothing else.
_ONLY_LANGUAGES = frozenset("en de fr es pt ru zh ja ko nl pl sv".split())

# Languages that have no code of two letters, and that programs are often translated into.
_WITH_THREE_LETTERS = frozenset(
    "ast ceb chr ckb cmn fil gsw haw hsb kab kok nan nds sco yue".split()
)
_LIKE_A_CODE = re.compile(r"[!-~]*(?:[\d_]|\.\w)[!-~]*")
_MANY_LANGUAGES = 6


def find_language_maps(root: Summary, table: Table | None) -> list[Steps]:
    """JSON-LD's value objects are read as such maps, with just one language."""
    are_declared = table is not None and table.lines.get("typedValues") == "json-ld"
    return [
        steps
        for steps, place in places(root)
        if _is_by_language(place) or (are_declared and _has_only_languages(place))
    ]


def _has_only_languages(place: Summary) -> bool:
    are_languages = all(_names_a_language(key, language_tag(key) or "") for key in place.fields)
    return bool(place.fields) and are_languages and all(map(_is_text, place.fields.values()))


def _is_by_language(place: Summary) -> bool:
    tags = [language_tag(key) or "" for key in place.fields]
    if len(set(tags)) < 2 or _ONLY_LANGUAGES.isdisjoint(tag.partition("-")[0] for tag in tags):
        return False
    are_languages = all(map(_names_a_language, place.fields, tags))
    return are_languages and _agree(place.fields) and all(map(_is_text, place.fields.values()))


def _names_a_language(key: str, tag: str) -> bool:
    # Country codes are upper case, and often are languages' too.
    is_known = has_two_letters(tag) or tag.partition("-")[0] in _WITH_THREE_LETTERS
    return is_known and key[:2].islower()


def _agree(fields: dict[str, Summary]) -> bool:
    """`lat` is no Latin beside `en` and `de`. Nor is `id` Indonesian, unless among many."""
    codes = {re.split("[-_]", key)[0] for key in fields} - _WITH_THREE_LETTERS
    longer = {code for code in codes if len(code) > 2}
    if longer != codes and not _ONLY_LANGUAGES.issuperset(map(language_tag, longer)):
        return False
    if "id" not in fields:
        return True
    are_ids = share(_LIKE_A_CODE.fullmatch(str(value)) for value in fields["id"].sample) > 0.5
    return len(fields) >= _MANY_LANGUAGES and not are_ids


def _is_text(place: Summary) -> bool:
    if place.items is not None:
        return set(place.types) <= {"array", "string", "null"} and _is_text(place.items)
    has_words = any(not str(value).isdigit() for value in place.sample) or not place.sample
    return set(place.types) <= {"string", "array", "null"} and has_words and not place.web_addresses
