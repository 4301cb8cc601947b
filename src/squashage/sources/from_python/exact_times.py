"""The times of frames that Python's own types cannot hold, as ISO 8601 text."""

from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import Any

_SAY_THEIR_SPAN = ("D", "M", "Q-DEC", "Y-DEC", "A-DEC")


def with_nanoseconds(value: Any, count: Any) -> Any:
    """`count` is the same value, with the number of nanoseconds in the place of each time."""
    if isinstance(value, list):
        return list(map(with_nanoseconds, value, count))
    if isinstance(value, dict):
        return dict(zip(value, map(with_nanoseconds, value.values(), count.values()), strict=True))
    if (
        not isinstance(value, datetime | time | timedelta)
        or type(count) is not int
        or not count % 1000
    ):
        return value
    if isinstance(value, timedelta):
        return duration(count)
    start, _, rest = value.isoformat(timespec="microseconds").partition(".")
    return f"{start}.{rest[:6]}{count % 1000:03}{rest[6:]}"


def duration(nanoseconds: int) -> str:
    seconds = Decimal(nanoseconds).scaleb(-9)
    return f"{'-' if seconds < 0 else ''}PT{abs(seconds).normalize():f}S"


def span(period: Any) -> str:
    """Of a pandas `Period`: `2024-05`, or where no name tells the span, `2023-07-01/2024-06-30`."""
    if period.freqstr in _SAY_THEIR_SPAN:
        return str(period)
    start, end = period.start_time, (period + 1).start_time
    if start == start.normalize() and end == end.normalize():
        return f"{start.date()}/{period.end_time.date()}"
    return f"{start.isoformat()}/{end.isoformat()}"
