"""Giving a value a datatype. Its text is respelt only as far as validity needs."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

from squashage.errors import ConfigError
from squashage.model.values import text_of
from squashage.rdf import temporal
from squashage.rdf.namespaces import RDF, XSD
from squashage.rdf.triples import Term, typed
from squashage.text import written_dates, written_numbers
from squashage.text.late_patterns import late_pattern
from squashage.text.names import known_name, suggestion

_Spelling = Callable[[str], str | None]
"""The text as the datatype has it, or `None` if it has no such value."""

_DECIMAL = r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)"
_NUMBER = _DECIMAL + r"(?:[eE][+-]?\d{1,9})?"
_ZONE = r"(?:Z|[+-](?:(?:0\d|1[0-3]):[0-5]\d|14:00))?"
_MONTH, _DAY = "(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_YEAR = r"(-?)(\d{1,4}|[1-9]\d{4,8})"
_LOOSE_DATE = late_pattern(rf"(?=-?\d\d\d){_YEAR}-(\d\d?)-(\d\d?)({_ZONE})", re.ASCII)
_LOOSE_TIME = late_pattern(
    r"(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)? ?(?:(Z|UTC|GMT)|([+-]\d\d):?(\d\d)?)?",
    re.ASCII | re.IGNORECASE,
)
_LOOSE_YEAR = late_pattern(rf"{_YEAR}((?:-\d\d?)?)({_ZONE})", re.ASCII)
_MONTH_DAY = late_pattern(rf"--(\d\d-\d\d){_ZONE}", re.ASCII)
_END_OF_DAY = late_pattern(r"\A24(?=:00:00(?:\.0+)?(?:[Z+-]|\Z))")
_MOST_ZEROS = 100
_EPOCH = datetime(1970, 1, 1)


def _matching(pattern: str) -> _Spelling:
    compiled = late_pattern(pattern, re.ASCII)
    return lambda text: text if compiled.fullmatch(text) else None


_number, _plain_decimal, _digits = map(_matching, (_NUMBER, _DECIMAL, r"[+-]?\d{1,4000}"))


def _decimal(text: str) -> str | None:
    if _plain_decimal(text) or not _number(text):
        return _plain_decimal(text)
    return f"{Decimal(text):f}" if abs(Decimal(text).adjusted()) <= _MOST_ZEROS else None


def _double(text: str) -> str | None:
    special = {"NaN": "NaN", "Infinity": "INF", "-Infinity": "-INF"}
    return text if text in ("INF", "+INF", "-INF") else special.get(text) or _number(text)


def _integer(least: int | None, most: int | None, text: str) -> str | None:
    whole, _, fraction = (_decimal(text) or "").partition(".")
    if fraction.strip("0") or not _digits(whole):
        return None
    is_too_small = least is not None and int(whole) < least
    is_too_large = most is not None and int(whole) > most
    return None if is_too_small or is_too_large else whole


def _boolean(text: str) -> str | None:
    return text.lower() if text.lower() in ("true", "false", "1", "0") else None


def _date(text: str) -> str | None:
    found = _LOOSE_DATE.fullmatch(text)
    if found is None:
        return None
    sign, year, month, day, zone = found.groups()
    in_the_year = f"{month:0>2}-{day:0>2}"
    # The calendar repeats every 400 years, before the year 0 too.
    is_a_day = temporal.format_of(f"{2000 + int(sign + year) % 400}-{in_the_year}") == "date"
    return f"{sign}{year:0>4}-{in_the_year}{zone}" if is_a_day else None


def _time(text: str) -> str | None:
    found = _LOOSE_TIME.fullmatch(text)
    if found is None:
        return None
    hours, minutes, seconds, utc, offset, offset_minutes = found.groups("")
    zone = f"{offset}:{offset_minutes or '00'}" if offset else "Z" if utc else ""
    time = f"{hours:0>2}:{minutes}{seconds.replace(',', '.') or ':00'}{zone}"
    return time if temporal.format_of(_END_OF_DAY.sub("00", time, 1)) == "time" else None


def date_time(text: str) -> str | None:
    parts = re.split("[Tt ]", text, maxsplit=1)
    if len(parts) < 2 or temporal.has_zone(parts[0]):
        return None
    date, time = _date(parts[0]), _time(parts[1])
    return f"{date}T{time}" if date and time else None


def _date_time_stamp(text: str) -> str | None:
    found = date_time(text)
    return found if found and temporal.has_zone(found) else None


def _year(has_month: bool, text: str) -> str | None:
    found = _LOOSE_YEAR.fullmatch(text)
    # A bare 0 stands for "unknown" far more often than for the year before 1.
    if found is None or bool(found[3]) != has_month or found[2] in ("0", "00", "000"):
        return None
    sign, year, month, zone = found.groups()
    month = month and f"-{month[1:]:0>2}"
    return f"{sign}{year:0>4}{month}{zone}" if re.fullmatch(f"(-{_MONTH})?", month) else None


def _duration(not_in_it: str, text: str) -> str | None:
    is_of_another_kind = not_in_it and re.search(not_in_it, text)
    return text if temporal.format_of(text) == "duration" and not is_of_another_kind else None


def _month_day(text: str) -> str | None:
    found = _MONTH_DAY.fullmatch(text)
    return text if found and temporal.format_of(f"2000-{found[1]}") == "date" else None


def _sized(bits: int, name: str) -> dict[str, _Spelling]:
    half = 1 << (bits - 1)
    signed, unsigned = partial(_integer, -half, half - 1), partial(_integer, 0, 2 * half - 1)
    return {name: signed, f"unsigned{name.title()}": unsigned}


_XSD: dict[str, _Spelling] = {
    "string": str,
    "normalizedString": _matching(r"[^\t\n\r]*"),
    "token": _matching(r"(?:[^\t\n\r ]+(?: [^\t\n\r ]+)*)?"),
    "language": _matching(r"[a-zA-Z]{1,8}(?:-[a-zA-Z0-9]{1,8})*"),
    "anyURI": _matching(r"\S*"),
    "hexBinary": _matching(r"(?:[0-9a-fA-F]{2})*"),
    "base64Binary": _matching(
        r"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/][AQgw]==|[A-Za-z0-9+/]{2}[AEIMQUYcgkosw048]=)?"
    ),
    "boolean": _boolean,
    "decimal": _decimal,
    "double": _double,
    "float": _double,
    "integer": partial(_integer, None, None),
    "nonNegativeInteger": partial(_integer, 0, None),
    "positiveInteger": partial(_integer, 1, None),
    "nonPositiveInteger": partial(_integer, None, 0),
    "negativeInteger": partial(_integer, None, -1),
    **_sized(64, "long"),
    **_sized(32, "int"),
    **_sized(16, "short"),
    **_sized(8, "byte"),
    "date": _date,
    "time": _time,
    "dateTime": date_time,
    "dateTimeStamp": _date_time_stamp,
    "gYear": partial(_year, False),
    "gYearMonth": partial(_year, True),
    "gMonthDay": _month_day,
    "gMonth": _matching(f"--{_MONTH}{_ZONE}"),
    "gDay": _matching(f"---{_DAY}{_ZONE}"),
    "duration": partial(_duration, ""),
    "dayTimeDuration": partial(_duration, "^[^T]*[YM]"),
    "yearMonthDuration": partial(_duration, "[DT]"),
}


def _since_1970(digits_in_a_second: int, text: str) -> str | None:
    """With every digit of the seconds' fraction, but for zeros at its end."""
    whole, _, fraction = (_decimal(text) or "x").partition(".")
    if not _digits(whole + fraction):
        return None
    places = len(fraction) + digits_in_a_second
    seconds, rest = divmod(int(whole + fraction), 10**places)
    try:
        moment = _EPOCH + timedelta(seconds=seconds)
    except OverflowError:
        return None
    return moment.isoformat() + f".{rest:0{places}}".rstrip("0").rstrip(".") + "Z"


_TIMES = ("dateTime", "dateTimeStamp")
_NUMBERS = ("decimal", "integer", "double", "float")
SOURCES: dict[str, tuple[_Spelling, tuple[str, ...]]] = {
    "epoch-s": (partial(_since_1970, 0), _TIMES),
    "epoch-ms": (partial(_since_1970, 3), _TIMES),
    **{
        order: (partial(written_dates.as_xsd, order=order), ("date", *_TIMES))
        for order in written_dates.ORDERS
    },
    **{way: (partial(written_numbers.as_xsd, way=way), _NUMBERS) for way in written_numbers.WAYS},
}
"""How else a value may be written, with the datatypes that it can then have."""


def _reader(source: str, datatype: str, place: str) -> _Spelling:
    if source not in SOURCES:
        cause = f"{source!r} is no way to write a date or a number"
        raise ConfigError("DATATYPE_INVALID", cause, place, f"Choose from: {'; '.join(SOURCES)}.")
    read, datatypes = SOURCES[source]
    if datatype not in datatypes:
        cause, fix = f"{source} gives no {datatype}", f"Make the type xsd:{datatypes[0]}."
        raise ConfigError("DATATYPE_INVALID", cause, place, fix)
    return read


def datatype_called(typed: str) -> str:
    """`xsd:dateTime` for `datetime`. Any other name with a prefix stays as it is."""
    if ":" in typed and not typed.startswith("xsd:"):
        return typed
    return "xsd:" + known_name(typed.removeprefix("xsd:"), _XSD, "datatype")


class Retyping:
    """Turns values into literals of one datatype."""

    def __init__(self, iri: str, source: str | None = None, place: str = "datatype") -> None:
        self.iri = iri
        name = iri.removeprefix(XSD)
        if iri == f"{RDF}langString":
            raise ConfigError("DATATYPE_INVALID", "a tag gives this type", place, "Use 'language'.")
        if iri.startswith(XSD) and name not in _XSD:
            cause, fix = f"xsd:{name} is not a datatype of RDF", suggestion(name, _XSD)
            raise ConfigError("DATATYPE_INVALID", cause, place, fix)
        self._reads_numbers = source not in written_numbers.WAYS
        self._read = _reader(source, name, place) if source else None
        self._spell = _XSD[name] if iri.startswith(XSD) else str

    def term(self, value: Any) -> Term | None:
        """`None` if the datatype has no such value."""
        text: str | None = text_of(value)
        # A number of JSON's own has a point, however the texts beside it are written.
        if text and self._read and (type(value) is str or self._reads_numbers):
            text = self._read(text)
        text = None if text is None else self._spell(text)
        # These two have one form as terms, so that a repeat shows.
        if text is None or self.iri == f"{XSD}string":
            return text
        if self.iri == f"{XSD}integer" and str(int(text)) == text:
            return int(text)
        return typed(text, self.iri.encode())
