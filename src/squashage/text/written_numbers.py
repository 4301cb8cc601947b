"""Numbers as people write them. Each way is named by an example."""

import re
from decimal import Decimal

from squashage.text.late_patterns import late_pattern


def _pattern(between_thousands: str, point: str) -> re.Pattern[str]:
    grouped = rf"|[1-9]\d{{0,2}}(?:{between_thousands}\d{{3}})+" if between_thousands else ""
    fraction = rf"(?:{point}(?P<fraction>\d+))?" if point else "(?P<fraction>)"
    # A zero in front makes a code of it, and so do more digits than any amount has.
    number = rf"(?P<whole>0|[1-9]\d{{0,14}}{grouped}){fraction}"
    if not between_thousands:
        return late_pattern(rf" *-?{number} *", re.ASCII)
    # Accountants' negatives count only with a fraction: `(1)` is a footnote, and `1990-` a life.
    after = r"(?(bracket)(?(fraction)\)|(?!))|(?(minus)|(?(fraction)-?)))"
    return late_pattern(rf" *(?:(?P<bracket>\()|(?P<minus>[-\u2212]))?{number}{after} *", re.ASCII)


WHOLE, PLAIN, SCIENTIFIC = "1234", "1234.5", "1.2e+3"
WAYS = {
    WHOLE: _pattern("", ""),
    PLAIN: _pattern("", r"\."),
    "1,234.5": _pattern(",", r"\."),
    "1.234,5": _pattern(r"\.", ","),
    "1 234,5": _pattern("[ \u00a0\u202f]", ","),
    "1'234.5": _pattern("['\u2019]", r"\."),
    # With no sign in its exponent, `12E3` is as likely a code.
    SCIENTIFIC: late_pattern(r" *-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][-+]\d{1,3})? *", re.ASCII),
}


def as_xsd(text: str, way: str) -> str | None:
    """As `xsd:decimal` spells it, with every digit."""
    found = WAYS[way].fullmatch(text)
    if found is None:
        return None
    if way == SCIENTIFIC:
        return f"{Decimal(text):f}"
    sign = "-" if re.search("[-(\u2212]", text) else ""
    whole, fraction = found["whole"], found["fraction"] or ""
    return sign + "".join(filter(str.isdigit, whole)) + (fraction and f".{fraction}")
