"""Fields whose texts plainly are times or numbers, or in the languages that their keys name."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import ANY, ANY_DEPTH, Steps
from squashage.model.values import is_number
from squashage.rdf.datatypes import date_time
from squashage.rdf.languages import has_two_letters, language_tag
from squashage.schemas import evidence
from squashage.schemas.summary import Summary
from squashage.survey import lexicon
from squashage.survey.layouts.tables import Table
from squashage.survey.likeness import share

_TIMESTAMP = re.compile(r"-?\d{4,}-\d\d-\d\d[T ]\d\d:\d\d")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
_NO_VALUE = frozenset(("", "NULL", "null", "None", "N/A", "n/a", "NA", "\\N"))
# `id`, `to`, `no` and `lat` are languages too, so some key must be one that means nothing else.
_ONLY_LANGUAGES = frozenset("en de fr es pt ru zh ja ko nl pl sv".split())

# Languages that have no code of two letters, and that programs are often translated into.
_WITH_THREE_LETTERS = frozenset(
    "ast ceb chr ckb cmn fil gsw haw hsb kab kok nan nds sco yue".split()
)
_LIKE_A_CODE = re.compile(r"[!-~]*(?:[\d_]|\.\w)[!-~]*")
_MANY_LANGUAGES = 6
_OF_CODES = lexicon.IDS | lexicon.CODES | lexicon.ADDRESS_CODES | {"version", "name", "year"}


def places(root: Summary) -> Iterator[tuple[Steps, Summary]]:
    """Each by the shortest way to it. A recursive shape is met once."""
    seen = {root}
    waiting: list[tuple[Steps, Summary]] = [((), root)]
    for steps, place in waiting:
        named = [(key, field) for key, field in place.fields.items() if key not in (ANY, ANY_DEPTH)]
        for step, inner in (*named, (ANY, place.items), (ANY, place.entry)):
            if inner is not None and inner not in seen:
                seen.add(inner)
                waiting.append(((*steps, step), inner))
    return iter(waiting[1:])


def find_timestamps(root: Summary) -> dict[str, str]:
    """A refinement's `datatype`, for those that XSD spells otherwise: `2024-05-10 08:00:00`."""
    found = {}
    for steps, place in places(root):
        is_text = place.sample and set(place.types) <= {"string", "null"}
        if is_text and not evidence.temporal_formats(place):
            texts = map(str, place.sample)
            if all(_TIMESTAMP.match(text) and date_time(text) for text in texts):
                found[pointers.spell(steps)] = "xsd:dateTime"
    return found


def _type_of_amounts(name: str, values: Iterable[Any]) -> str:
    """Empty unless all are numbers that measure something: no codes, versions or postcodes."""
    texts, words = list(map(str, values)), lexicon.nouns(name)
    if not texts or not all(map(_NUMBER.fullmatch, texts)) or not _OF_CODES.isdisjoint(words):
        return ""
    if any("." in text for text in texts):
        # `1.9` and `1.10` are sections or versions. Prices and positions have two digits or more.
        are_measured = share(len(text.partition(".")[2]) > 1 for text in texts) >= 0.9
        return "xsd:decimal" if are_measured or lexicon.last_noun(name) in lexicon.AMOUNTS else ""
    return "xsd:integer" if lexicon.last_noun(name) in lexicon.AMOUNTS else ""


def find_no_values(records: Sequence[Mapping[str, Any]]) -> dict[str, list[str]]:
    """A table's `noValue`: texts such as `NULL` in a field of amounts."""
    found = {}
    for key in {
        key for one in records for key in one if type(one[key]) is str and one[key] in _NO_VALUE
    }:
        values = [one[key] for one in records if one.get(key) is not None]
        texts = {value for value in values if type(value) is str and value in _NO_VALUE}
        others = [value for value in values if type(value) is not str or value not in texts]
        if others and (all(map(is_number, others)) or _type_of_amounts(key, others)):
            found[key] = sorted(texts)
    return dict(sorted(found.items()))


def find_numbers(root: Summary, keys: Container[Summary]) -> dict[str, str]:
    """A refinement's `datatype`, for amounts that are kept as text. `keys` are ids and links."""
    found = {}
    for steps, place in places(root):
        is_text = place.types["string"] and set(place.types) <= {"string", "null"}
        name = next(step for step in reversed(("", *steps)) if step != ANY)
        if is_text and place not in keys and (kind := _type_of_amounts(name, place.sample)):
            found[pointers.spell(steps)] = kind
    return found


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
