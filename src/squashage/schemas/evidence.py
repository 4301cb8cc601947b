"""What a summary is evidence for: formats, enums, bounds."""

import re
from decimal import Decimal

from squashage.schemas.summary import NOT_TEMPORAL, WITHOUT_ZONE, Summary
from squashage.text.names import singular, words

MOST_ENUM_VALUES = 16
_LEAST_SIGHTINGS = 20
_ENUM_VALUE = re.compile(r"(?!.*\d{3})(?=.{1,32}\Z)[^\W\d][\w+/-]*( [\w+/-]+){0,2}|")
ID_WORDS = frozenset({"id", "uuid", "guid", "pk", "fk", "ref", "reference", "key", "slug", "sku"})
_NEVER_ENUMS = ID_WORDS | frozenset(
    "index url uri href sha hash token name title label display login email text description desc "
    "summary comment note message body".split()
)


def last_word(key: str) -> str:
    return singular(([""] + words(key))[-1].lower())


def json_types(place: Summary) -> list[str]:
    kinds = set(place.types) - ({"integer"} if "number" in place.types else set())
    return sorted(kinds, key=lambda kind: (kind == "null", kind))


def required_keys(place: Summary) -> list[str]:
    """A key that is always null says nothing about what it should hold."""
    return [
        key
        for key, field in place.fields.items()
        if place.presence[key] == place.types["object"] and set(field.types) != {"null"}
    ]


def temporal_formats(place: Summary) -> list[str]:
    formats = sorted(place.formats - {WITHOUT_ZONE})
    fits = len(formats) == 1 or formats == ["date", "date-time"]
    return formats if fits and NOT_TEMPORAL not in formats else []


def is_iri_candidate(place: Summary) -> bool:
    return place.web_addresses > 0.9 * place.types["string"]


def enum_of(place: Summary, key: str) -> list[str] | None:
    if set(place.types) - {"null"} != {"string"} or not place.sample_is_whole:
        return None
    values = sorted(map(str, place.sample))
    if (
        len(values) > MOST_ENUM_VALUES
        or place.types["string"] < max(_LEAST_SIGHTINGS, 5 * len(values))
        or min(place.sample.values()) < 3
        or last_word(key) in _NEVER_ENUMS
        or temporal_formats(place)
        or not any(values)
        or not all(map(_ENUM_VALUE.fullmatch, values))
    ):
        return None
    return values


def few_values(place: Summary, key: str) -> list[str | int] | None:
    """Every value seen, when there are few enough for `closedEnum` to close on."""
    values = sorted(place.sample, key=lambda value: (type(value) is str, value))
    if (
        not place.sample_is_whole
        or not 0 < len(values) <= 2 * MOST_ENUM_VALUES
        or set(place.types) & {"number", "boolean"}
        or any(len(str(value)) > 48 for value in values)
        or temporal_formats(place)
        or is_iri_candidate(place)
        or last_word(key) in ID_WORDS
        or (last_word(key) in _NEVER_ENUMS and place.types.total() < 2 * len(values))
        or ("string" not in place.types and len(values) > MOST_ENUM_VALUES)
    ):
        return None
    return values


def bounds_of(place: Summary, key: str) -> tuple[int | Decimal, int | Decimal] | None:
    sightings = place.types["integer"] + place.types["number"]
    if place.has_non_finite or sightings < _LEAST_SIGHTINGS or last_word(key) in ID_WORDS:
        return None
    # Validators hold bounds as doubles, and a rounded bound would fail the value that set it.
    exact = all(Decimal(repr(float(str(bound)))) == bound for bound in place.bounds or ())
    return place.bounds if exact else None
