"""One order for all terms, and comparing by it.

The engine's own order is not total, and a sort by it can end the process.
"""

import operator
import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal, localcontext
from functools import partial
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode

from squashage.querying.numbers import number_of, promoted
from squashage.rdf.namespaces import XSD

_BLANK, _IRI, _NUMBER, _BOOLEAN, _MOMENT, _TIME, _DURATION, _TEXT, _OTHER, _TRIPLE = "abcdefghij"
_CLOCK = r"(?P<hour>\d\d):(?P<minute>\d\d):(?P<second>\d\d(?:\.\d+)?)"
_YEAR, _MONTH, _DAY = r"(?P<year>-?\d{4,99})", r"-(?P<month>\d\d)", r"-(?P<day>\d\d)"
_ZONE = r"(?:Z|(?P<zone>[+-]\d\d:\d\d))?"
_MOMENTS = {
    XSD + name: re.compile(form + _ZONE, re.ASCII)
    for name, form in {
        "dateTime": f"{_YEAR}{_MONTH}{_DAY}T{_CLOCK}",
        "date": _YEAR + _MONTH + _DAY,
        "gYearMonth": _YEAR + _MONTH,
        "gYear": _YEAR,
        "time": _CLOCK,
    }.items()
}
_DURATIONS = {XSD + name for name in ("duration", "dayTimeDuration", "yearMonthDuration")}
_LENGTH = re.compile(
    r"-?P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d*\.?\d+)S)?)?", re.ASCII
)
# A year and a month are the calendar's mean ones, which agrees with XSD wherever that has an order.
_SECONDS = (31_556_952, 2_629_746, 86_400, 3600, 60, 1)
_DAYS_IN_400_YEARS = 146_097
_NINES = str.maketrans("0123456789", "9876543210")
_TESTS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}


def _spelt_to_sort(number: Decimal) -> str:
    """Texts that are in the order of their numbers. NaN comes last."""
    if not number.is_finite():
        return "5" if number.is_nan() else "4" if number > 0 else "0"
    if not number:
        return "2"
    digits = f"{number.copy_abs():e}".partition("e")[0].replace(".", "").rstrip("0")
    size = f"{number.adjusted() + 10**9:010}{digits}"
    return f"3{size}" if number > 0 else f"1{size.translate(_NINES)}~"


def _instant(found: re.Match[str]) -> Decimal | None:
    """In seconds. A time with no zone is taken as UTC, so that it is the same on any machine."""
    parts = {name: text for name, text in found.groupdict().items() if text}
    cycles, year = divmod(int(parts.get("year", 0)), 400)
    try:
        day = date(400 + year, int(parts.get("month", 1)), int(parts.get("day", 1))).toordinal()
    except ValueError:
        return None
    zone = parts.get("zone", "+00:00")
    hours = (cycles * _DAYS_IN_400_YEARS + day) * 24 + int(parts.get("hour", 0)) - int(zone[:3])
    minutes = hours * 60 + int(parts.get("minute", 0)) - int(zone[0] + zone[4:])
    with localcontext(prec=200):
        return minutes * 60 + Decimal(parts.get("second", 0))


def _length(found: re.Match[str]) -> Decimal:
    with localcontext(prec=200):
        parts = zip(found.groups("0"), _SECONDS, strict=True)
        seconds = sum((Decimal(count) * unit for count, unit in parts), Decimal(0))
        return -seconds if found[0].startswith("-") else seconds


def sort_key(term: Any) -> str:
    """Its first letter is for the kind of term. Those of one kind are in the order of values."""
    if type(term) is not Literal:
        return {BlankNode: _BLANK, NamedNode: _IRI}.get(type(term), _TRIPLE) + str(
            getattr(term, "value", term)
        )
    text, datatype = term.value, term.datatype.value
    if datatype == f"{XSD}string":
        return _TEXT + text
    if term.language:
        return f"{_TEXT}{text}\0{term.language}"
    if number := number_of(term):
        return _NUMBER + _spelt_to_sort(Decimal(number.value))
    if datatype == f"{XSD}boolean":
        return _BOOLEAN + text
    found = _MOMENTS[datatype].fullmatch(text) if datatype in _MOMENTS else None
    if found and (instant := _instant(found)) is not None:
        return (_TIME if datatype == f"{XSD}time" else _MOMENT) + _spelt_to_sort(instant)
    if datatype in _DURATIONS and (found := _LENGTH.fullmatch(text)):
        return _DURATION + _spelt_to_sort(_length(found))
    return f"{_OTHER}{datatype}\0{text}"


def is_ill_formed(term: Literal) -> bool:
    """Whether it has the datatype of a number or a time, and is none."""
    is_known = term.datatype.value in (*_MOMENTS, *_DURATIONS, f"{XSD}integer", f"{XSD}decimal")
    return is_known and sort_key(term)[0] == _OTHER


def _holds(sign: str, one: Any, other: Any) -> bool | None:
    if (left := number_of(one)) and (right := number_of(other)):
        return bool(_TESTS[sign](*promoted(left, right)[1:]))
    first, second = sort_key(one), sort_key(other)
    if sign in ("=", "!="):
        is_unknown = _OTHER in (first[0], second[0]) and type(one) is type(other) and one != other
        is_equal = first == second and (first[0] != _MOMENT or one.datatype == other.datatype)
        return None if is_unknown else is_equal == (sign == "=")
    if first[0] != second[0] or first[0] not in (_BOOLEAN, _MOMENT, _TIME, _TEXT):
        return None
    are_alike = (one.datatype, one.language) == (other.datatype, other.language)
    return bool(_TESTS[sign](first, second)) if are_alike else None


def _compare(sign: str, one: Any, other: Any) -> Literal | None:
    holds = _holds(sign, one, other)
    return None if holds is None else Literal(holds)


def _among(is_wanted: bool, term: Any, *members: Any) -> Literal | None:
    answers = {_holds("=", term, member) for member in members}
    return (
        None if None in answers and True not in answers else Literal((True in answers) == is_wanted)
    )


FUNCTIONS: dict[str, Callable[..., Literal | None]] = {
    **{sign: partial(_compare, sign) for sign in _TESTS},
    "IN": partial(_among, True),
    "NOT IN": partial(_among, False),
}
"""By the name of what each stands in for."""
