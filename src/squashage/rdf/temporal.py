"""Which XSD date or time type a string is valid for."""

import re
from calendar import monthrange

from squashage.text.late_patterns import late_pattern

FORMATS = {"date": "date", "date-time": "dateTime", "time": "time", "duration": "duration"}
"""JSON Schema's formats, and the XSD type of each."""

_DAY = r"(?!0000)(\d{4})-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])"
# Jena reads a time's fraction into a 32-bit integer.
_TIME = r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?"
# The SHACL engine holds 18 digits after the point, and calls a longer value ill-typed.
_FRACTION = r"(?:\.\d{1,18})?"
_ZONE = r"(?:Z|[+-](?:(?:0\d|1[0-3]):[0-5]\d|14:00))"
_DATED = late_pattern(f"{_DAY}(T{_TIME}{_ZONE}?)?", re.ASCII)
_CLOCK = late_pattern(f"{_TIME}{_ZONE}?", re.ASCII)
_ZONED = late_pattern(f"{_ZONE}\\Z", re.ASCII)
_DURATION = late_pattern(
    r"-?P(?=.)(\d{1,9}Y)?(\d{1,9}M)?(\d{1,9}D)?"
    r"(T(?=.)(\d{1,9}H)?(\d{1,9}M)?(\d{1,9}" + _FRACTION + "S)?)?",
    re.ASCII,
)


def format_of(text: str) -> str | None:
    """The key of `FORMATS` that the text is valid for."""
    dated = _DATED.fullmatch(text)
    if dated is not None:
        year, month, day, time = dated.groups()
        if day > "28" and int(day) > monthrange(int(year), int(month))[1]:
            return None
        return "date-time" if time else "date"
    if _CLOCK.fullmatch(text):
        return "time"
    return "duration" if _DURATION.fullmatch(text) else None


def has_zone(text: str) -> bool:
    return _ZONED.search(text) is not None
