"""The ways in which all of a field's texts can be read as dates or numbers."""

import re
from collections.abc import Collection

from squashage.rdf import temporal
from squashage.rdf.datatypes import date_time
from squashage.text import written_dates, written_numbers

BLANKS = frozenset(
    spelling
    for text in ("", " ", "-", "--", "?", "null", "none", "n/a", "na", "nan", "nil", "\\n", "#n/a")
    for spelling in (text, text.upper(), text.title())
) | {"NaN", "0000-00-00", "0000-00-00 00:00:00", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"}
"""Among dates or numbers, these stand for no value."""

WITH_A_TIME = " with a time"
DATES = frozenset(written_dates.ORDERS)
TIMES = frozenset(order + WITH_A_TIME for order in DATES)
PLAIN_DATE, PLAIN_TIME = "xsd:date", "xsd:dateTime"
"""As XSD has them, or so nearly that the datatype is all that there is to say."""
OF_FORMATS = {"date": DATES | {PLAIN_DATE}, "date-time": TIMES | {PLAIN_TIME}}
OF_DAYS = OF_FORMATS["date"] | OF_FORMATS["date-time"]
ALL = OF_DAYS.union(written_numbers.WAYS)
_MAY_BE_ONE = re.compile(r"(?!http)(?=\D*\d).{1,80}", re.DOTALL)
_TIMESTAMP = re.compile(r"-?\d{4,}-\d\d-\d\d[T ]\d\d:\d\d")


def that_fit(texts: Collection[str], readings: frozenset[str]) -> frozenset[str]:
    """Most fields are prose or codes, and their first text rules out every reading."""
    first = next((text for text in texts if text not in BLANKS), None)
    if first is None:
        return readings
    if not _MAY_BE_ONE.fullmatch(first):
        return frozenset()
    said = [text for text in dict.fromkeys(texts) if text not in BLANKS]
    if _all_fit(said, written_numbers.WHOLE):
        return readings - OF_DAYS
    if all(temporal.format_of(text) == "date" for text in said):
        return readings & OF_FORMATS["date"]
    if all(_TIMESTAMP.match(text) and date_time(text) for text in said):
        return readings & OF_FORMATS["date-time"]
    readings -= {PLAIN_DATE, PLAIN_TIME}
    return frozenset(reading for reading in readings if _all_fit(said, reading))


def _all_fit(texts: list[str], reading: str) -> bool:
    if reading in written_numbers.WAYS:
        return all(map(written_numbers.WAYS[reading].fullmatch, texts))
    order, has_a_time = reading.removesuffix(WITH_A_TIME), reading in TIMES
    spelt = (written_dates.as_xsd(text, order) for text in texts)
    return all(date is not None and ("T" in date) == has_a_time for date in spelt)
