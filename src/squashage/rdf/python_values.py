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

_FINER_THAN_MICROSECONDS = re.compile(r"\.\d{6}\d*[1-9]")
_DAYS_AND_TIME = re.compile(r"(-?)P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?)?")


def _temporal(read: Callable[[str], Any], text: str) -> Any:
    return text if _FINER_THAN_MICROSECONDS.search(text) else read(text)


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
    # The store has respelt `xsd:int` and its like as `xsd:integer`, and `1` as `true`.
    f"{XSD}integer": int,
    f"{XSD}decimal": Decimal,
    f"{XSD}double": float,
    f"{XSD}float": float,
    f"{XSD}boolean": lambda text: {"true": True, "false": False}.get(text, text),
    f"{XSD}date": partial(_temporal, date.fromisoformat),
    f"{XSD}dateTime": partial(_temporal, datetime.fromisoformat),
    f"{XSD}time": partial(_temporal, time.fromisoformat),
    f"{XSD}duration": partial(_temporal, _duration),
    f"{XSD}dayTimeDuration": partial(_temporal, _duration),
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
    except (ValueError, ArithmeticError):
        return term.value
