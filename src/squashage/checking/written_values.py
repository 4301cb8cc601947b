"""Whether a typed value still says all that the dump's own spelling of it said.

It counts digits, and knows nothing of how the engine reads a date or a number.
"""

import re
from collections import Counter
from datetime import datetime
from decimal import Decimal

_DIGITS = re.compile("[0-9]+")
_IN_A_SECOND = {"epoch-s": 1, "epoch-ms": 1000}


def says_the_same(written: str, typed: str, source: str) -> bool:
    """`source` is the refinement's word for how it was written."""
    if source in _IN_A_SECOND:
        whole, _, fraction = typed.removesuffix("Z").partition(".")
        since = datetime.fromisoformat(whole) - datetime(1970, 1, 1)
        seconds = since.days * 86_400 + since.seconds + Decimal(f"0.{fraction}0")
        return seconds * _IN_A_SECOND[source] == +Decimal(written)
    if source[0].isdigit():
        return _digits_of(written) == _digits_of(typed) and ("-" in written) == ("-" in typed)
    numbers = Counter(int(run) for run in _DIGITS.findall(typed))
    # 15 o'clock may have been written as `3 pm`, and a zone as `+0530`.
    if "T" in typed:
        numbers[int(typed[11:13]) % 12 or 12] += 1
    if re.search(r"T.*[+-]", typed):
        numbers[int(typed[-5:].replace(":", ""))] += 1
    return not Counter(int(run) for run in _DIGITS.findall(written)) - numbers


def _digits_of(number: str) -> str:
    """Zeros at the end of a fraction go when a number is made an integer."""
    return "".join(_DIGITS.findall(number)).strip("0")
