"""Numbers as people write them. Each way is named by an example."""

import re


def _pattern(between_thousands: str, point: str) -> re.Pattern[str]:
    grouped = rf"|[1-9]\d{{0,2}}(?:{between_thousands}\d{{3}})+" if between_thousands else ""
    fraction = rf"(?:{point}(\d+))?" if point else "()"
    # A zero in front makes a code of it, and so do more digits than any amount has.
    return re.compile(rf" *(-?)(0|[1-9]\d{{0,14}}{grouped}){fraction} *", re.ASCII)


WHOLE, PLAIN = "1234", "1234.5"
WAYS = {
    WHOLE: _pattern("", ""),
    PLAIN: _pattern("", r"\."),
    "1,234.5": _pattern(",", r"\."),
    "1.234,5": _pattern(r"\.", ","),
    "1 234,5": _pattern("[ \u00a0\u202f]", ","),
    "1'234.5": _pattern("['\u2019]", r"\."),
}


def as_xsd(text: str, way: str) -> str | None:
    """As `xsd:decimal` spells it, with every digit."""
    found = WAYS[way].fullmatch(text)
    if found is None:
        return None
    sign, whole, fraction = found.groups("")
    return sign + "".join(filter(str.isdigit, whole)) + (fraction and f".{fraction}")
