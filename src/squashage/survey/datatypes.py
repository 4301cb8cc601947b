"""Dates and numbers that are kept as text, and times that are kept as numbers.

A reading must fit every value of its field. Where two do, and differ, the field stays as it is.
"""

import re
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from squashage.model.pointers import ANY, Steps
from squashage.schemas import evidence, readings
from squashage.schemas.summary import Summary
from squashage.survey import lexicon
from squashage.survey.likeness import share
from squashage.survey.profile.places import are_whole_with_points, places
from squashage.survey.weights import Answer, IsAnAmount, IsATime
from squashage.text import written_dates, written_numbers
from squashage.text.written_numbers import PLAIN, WHOLE

_OF_CODES = lexicon.IDS | lexicon.CODES | lexicon.OF_AN_ADDRESS | lexicon.VERSIONS
_OF_CODES |= {
    *lexicon.NAME_WORDS,
    "iban",
    "ean",
    "gtin",
    "pin",
    "account",
    "fip",
    "color",
    "colour",
}
_SINGLE_VALUES = {"string", "integer", "number", "null", "array"}
_DIGITS_OF_A_CODE = 5
# No item of a list has a zero in front, as the cents of `3,05` have.
_LIST_OF_NUMBERS = re.compile(r" *\d+(,(0|[1-9]\d*))? *")
_SECONDS = range(100_000_000, 10_000_000_000)
"""From 1973 to 2286."""
_LAST_MILLISECOND = 253_402_300_799_999
_RECENT = range(1_000_000_000_000, 2_000_000_000_000)

Datatype = str | dict[str, str]
"""As a refinement's `datatype` has it."""


class Typed(NamedTuple):
    """What a field's values are."""

    steps: Steps
    choices: list[Datatype]
    """More than one, if its values cannot tell which."""
    no_values: list[str]
    example: str
    is_a_time: bool


def find_datatypes(root: Summary, keys: Container[Summary], *, is_untyped: bool) -> Iterator[Typed]:
    """`keys` are the places of ids and links. They stay as they are, unless all is text."""
    for steps, place in places(root):
        if is_untyped and (plain := _as_json_would_have_it(steps, place, place in keys)):
            blanks = place.blanks | readings.BLANKS.intersection(place.sample)
            yield Typed(steps, [plain], sorted(blanks), "", False)
            continue
        if place in keys or not set(place.types) <= _SINGLE_VALUES:
            continue
        *outer, name = ["", *(step for step in steps if step != ANY)]
        if name == "value" and lexicon.last_noun(outer[-1]) in _OF_CODES:
            name = outer[-1]
        texts = [v for v in place.sample if type(v) is str and v not in readings.BLANKS]
        times = _as_dates(place, texts) or _as_times_since_1970(name, place)
        if choices := times or _as_numbers(name, place, texts):
            example = next(iter(texts), "")
            yield Typed(steps, choices, sorted(place.blanks), example, bool(times))


def _as_json_would_have_it(steps: Steps, place: Summary, is_a_key: bool) -> str:
    """In CSV nobody chose to make a text of `true`, or of an id."""
    texts = {str(text).lower() for text in place.sample if text not in readings.BLANKS}
    if not texts or not place.types["string"]:
        return ""
    if place.sample_is_whole and texts <= {"true", "false"}:
        return "xsd:boolean"
    noun = lexicon.last_noun(steps[-1])
    is_an_id = noun in lexicon.IDS or (is_a_key and noun not in _OF_CODES)
    are_whole = WHOLE in place.readings or are_whole_with_points(place)
    return "xsd:integer" if is_an_id and are_whole else ""


def _has_numbers(place: Summary) -> bool:
    return bool(place.types["integer"] or place.types["number"])


def _as_dates(place: Summary, texts: list[str]) -> list[Datatype]:
    if not texts or _has_numbers(place) or evidence.temporal_formats(place):
        return []
    if plain := sorted(place.readings & {readings.PLAIN_DATE, readings.PLAIN_TIME}):
        return [plain[0]]
    has_times = not place.readings.isdisjoint(readings.TIMES)
    datatype = "xsd:dateTime" if has_times else "xsd:date"
    fitting = {reading.removesuffix(readings.WITH_A_TIME) for reading in place.readings}
    by_result: dict[tuple[str | None, ...], str] = {}
    for order in filter(fitting.__contains__, written_dates.ORDERS):
        by_result.setdefault(tuple(written_dates.as_xsd(text, order) for text in texts), order)
    return [{"type": datatype, "from": order} for order in by_result.values()]


def _as_times_since_1970(name: str, place: Summary) -> list[Datatype]:
    is_text = place.types["string"] > sum(place.sample.get(text, 0) for text in place.blanks)
    if is_text and not (WHOLE in place.readings and place.sample_is_whole):
        # Nothing is known of the least and the greatest of such texts.
        return []
    numbers = [int(value) for value in place.sample if value not in readings.BLANKS]
    ends = [*numbers, *map(int, place.bounds or ())]
    if not ends or place.has_non_finite:
        return []
    are_seconds = min(ends) in _SECONDS and max(ends) in _SECONDS
    are_milliseconds = min(ends) // 1000 in _SECONDS and max(ends) <= _LAST_MILLISECOND
    if not (are_seconds or are_milliseconds):
        return []
    words, an_hour = lexicon.nouns(name), 3600 if are_seconds else 3_600_000
    last = set(words[-1:]) - lexicon.TIMES
    is_a_time = Answer(
        {
            IsATime.AT_FIRST: 1,
            IsATime.CALLED_A_TIME: not lexicon.TIMES.isdisjoint(words)
            or lexicon.plain(name).endswith(("date", "time", "stamp", "datum")),
            IsATime.WHOLE_HOURS: len(numbers) > 2 and all(n % an_hour == 0 for n in numbers),
            IsATime.CLOSE_TOGETHER: len(numbers) > 4 and all(end in _RECENT for end in ends),
            IsATime.CALLED_OTHERWISE: bool(last & (_OF_CODES | lexicon.AMOUNTS | {"byte"}))
            and not last & {"second", "value"},
        }
    )
    source = "epoch-s" if are_seconds else "epoch-ms"
    return [{"type": "xsd:dateTime", "from": source}] if is_a_time else []


def _as_numbers(name: str, place: Summary, texts: list[str]) -> list[Datatype]:
    ways = [way for way in written_numbers.WAYS if way in place.readings]
    if not ways or not place.types["string"] or place.has_non_finite:
        return []
    by_result: dict[tuple[Any, ...], str] = {}
    for way in ways:
        by_result.setdefault(tuple(written_numbers.as_xsd(text, way) for text in texts), way)
    if not (_is_an_amount(name, texts, next(iter(by_result))) if texts else _has_numbers(place)):
        return []
    return [_number_type(place, way, numbers, texts) for numbers, way in by_result.items()]


def _number_type(place: Summary, way: str, numbers: tuple[str, ...], texts: list[str]) -> Datatype:
    are_whole = way == WHOLE or (place.sample_is_whole and "." not in "".join(numbers))
    datatype = "xsd:integer" if are_whole and not place.types["number"] else "xsd:decimal"
    is_as_xsd_has_it = way in (WHOLE, PLAIN) and list(numbers) == texts
    return datatype if is_as_xsd_has_it else {"type": datatype, "from": way}


def _is_an_amount(name: str, texts: list[str], numbers: tuple[str, ...]) -> Answer:
    words = lexicon.nouns(name)
    fractions = [number.partition(".")[2] for number in numbers]
    widths = {len(text) for text in texts}
    # `number_of_guests` counts them, and `guest_number` names one.
    counts = words[1:] and words[0] in ("number", "num", "no", "nr") and "of" in words
    is_called_a_code = not counts and (
        not _OF_CODES.isdisjoint((*words[:1], *words[-1:]))
        or lexicon.plain(name).endswith(("code", "nummer", "version"))
    )
    has_short_and_padded = any(len(one) == 1 for one in fractions) and any(
        len(one) == 2 and one.endswith("0") and one != "00" for one in fractions
    )
    may_be_lists = "," in "".join(texts) and share(fractions) > 0
    may_be_lists &= all(_LIST_OF_NUMBERS.fullmatch(text) for text in texts)
    return Answer(
        {
            IsAnAmount.AT_FIRST: 1,
            IsAnAmount.CALLED_AN_AMOUNT: lexicon.last_noun(name) in lexicon.AMOUNTS - _OF_CODES,
            IsAnAmount.FRACTIONS: share(fractions) > 0,
            IsAnAmount.CALLED_A_CODE: is_called_a_code,
            IsAnAmount.ONE_WIDTH: all(map(str.isdigit, texts))
            and (len(widths) == 1 or min(widths) > 8)
            and min(widths) >= _DIGITS_OF_A_CODE,
            IsAnAmount.LIKE_SECTIONS: has_short_and_padded,
            IsAnAmount.LIKE_A_LIST: may_be_lists and _names_several(name),
        }
    )


def _names_several(name: str) -> bool:
    return lexicon.is_plural(name) or lexicon.last_noun(name) == "list"
