"""A query's terms as Python values. One that Python's type cannot hold exactly stays text."""

import json
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

from pyoxigraph import Literal, NamedNode

from squashage.rdf.namespaces import RDF, XSD
from squashage.rdf.temporal import format_of

_FINER_THAN_MICROSECONDS = re.compile(r"\.\d{6}\d*[1-9]")
_DAYS_AND_TIME = re.compile(r"(-?)P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?)?")
_NUMBER = re.compile(r"[+-]?(?:[0-9.]+(?:[eE][+-]?[0-9]+)?|INF)|NaN")
_INTEGERS_OF_ANY_SIZE = (
    "integer positiveInteger negativeInteger nonNegativeInteger nonPositiveInteger unsignedLong"
).split()


def _number(read: Callable[[str], Any], text: str) -> Any:
    """Python reads more than XSD allows, such as `1_000`."""
    return read(text) if _NUMBER.fullmatch(text) else text


def _temporal(format_name: str, read: Callable[[str], Any], text: str) -> Any:
    """Python reads more than XSD allows, such as a date alone for midnight."""
    if format_of(text) != format_name or _FINER_THAN_MICROSECONDS.search(text):
        return text
    return read(text)


def _duration(text: str) -> timedelta | str:
    """Months and years have no fixed length."""
    found = _DAYS_AND_TIME.fullmatch(text)
    if found is None:
        return text
    days, hours, minutes, seconds = (Decimal(part or 0) for part in found.groups()[1:])
    length = timedelta(
        int(days), hours=int(hours), minutes=int(minutes), microseconds=int(seconds * 1_000_000)
    )
    return -length if found[1] else length


_READERS: dict[str, Callable[[str], Any]] = {
    # The store has respelt `1` as `true`, and `xsd:int` and its like as `xsd:integer`, unless the
    # number is past 64 bits.
    **{XSD + name: partial(_number, int) for name in _INTEGERS_OF_ANY_SIZE},
    f"{XSD}decimal": partial(_number, Decimal),
    f"{XSD}double": partial(_number, float),
    f"{XSD}float": partial(_number, float),
    f"{XSD}boolean": lambda text: {"true": True, "false": False}.get(text, text),
    f"{XSD}date": partial(_temporal, "date", date.fromisoformat),
    f"{XSD}dateTime": partial(_temporal, "date-time", datetime.fromisoformat),
    f"{XSD}time": partial(_temporal, "time", time.fromisoformat),
    f"{XSD}duration": partial(_temporal, "duration", _duration),
    f"{XSD}dayTimeDuration": partial(_temporal, "duration", _duration),
    f"{RDF}JSON": partial(json.loads, parse_float=Decimal),
}


def python_value(term: object) -> Any:
    """An IRI is its text, and an unbound variable is `None`."""
    if isinstance(term, NamedNode):
        return term.value
    if not isinstance(term, Literal):
        return None if term is None else str(term)
    try:
        return _READERS.get(term.datatype.value, str)(term.value)
    except (ValueError, ArithmeticError, RecursionError):
        return term.value
