"""Records from a Python program, with values such as `datetime`, as JSON.

pandas and NumPy are never imported here. Their values are known by the names of their classes.
"""

import math
from collections.abc import Mapping
from datetime import MAXYEAR, MINYEAR, UTC, datetime, timedelta
from decimal import Decimal
from pathlib import PurePath
from typing import Any

import msgspec

from squashage.model.values import encode, encode_sorted
from squashage.sources.from_python.exact_times import duration, span
from squashage.sources.from_python.frames import PandasRow, is_frame, kinds_of, members_of, rows_of
from squashage.sources.json_text.decoding import NOT_JSON

_PLAIN = frozenset({str, int, bool, type(None)})
_MINUTE = timedelta(minutes=1)


def encoded(record: Any) -> bytes:
    if isinstance(record, tuple) and hasattr(record, "_asdict"):
        is_from_pandas = type(record).__module__.startswith("pandas")
        record = PandasRow(record._asdict()) if is_from_pandas else record._asdict()
    try:
        return encode(_as_json(record, nan_is_missing=False))
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        # As a string it is quarantined, with the cause in its text.
        return encode(f"{NOT_JSON} ({error!a}): {_describe(record)}")


def _describe(record: Any) -> str:
    try:
        return ascii(record)
    except (RecursionError, ValueError):
        return type(record).__name__


def _as_json(value: Any, nan_is_missing: bool) -> Any:
    """A copy that our JSON encoder takes. That spells dates, UUIDs, bytes and enums by itself."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, float):
        return None if nan_is_missing and math.isnan(value) else Decimal(float.__repr__(value))
    if isinstance(value, Mapping):
        return _as_object(value, nan_is_missing or isinstance(value, PandasRow))
    if isinstance(value, list | tuple):
        return [_as_json(item, nan_is_missing) for item in value]
    if isinstance(value, set | frozenset):
        return sorted((_as_json(item, nan_is_missing) for item in value), key=encode_sorted)
    if isinstance(value, PurePath):
        return value.as_posix()
    if type(value).__module__.startswith(("pandas", "numpy", "polars", "pyarrow")):
        plain = _without_its_library(value)
        return plain if plain is value else _as_json(plain, nan_is_missing)
    if isinstance(value, datetime) and (value.utcoffset() or _MINUTE) % _MINUTE:
        # Zones once had offsets such as +00:53:28, which XSD can only round.
        return value.astimezone(UTC)
    return value


def _as_object(members: Mapping[Any, Any], nan_is_missing: bool) -> dict[str, Any]:
    copy = {
        key if type(key) is str else _as_key(key): _as_json(value, nan_is_missing)
        for key, value in members.items()
    }
    if len(copy) < len(members):
        raise ValueError("two keys of a dict have the same text")
    return copy


def _as_key(key: Any) -> str:
    """`1` for 1 and `true` for True, as Python's `json` has it."""
    plain = str.__str__(key) if isinstance(key, str) else _as_json(key, nan_is_missing=False)
    text = encode(plain)
    if text.startswith((b"[", b"{")):
        raise TypeError(f"a {type(key).__name__} cannot be a key")
    return msgspec.json.decode(text, type=str) if text.startswith(b'"') else text.decode()


def _without_its_library(value: Any) -> Any:
    kinds = kinds_of(value)
    if ("pandas", "Series") in kinds or ("polars", "Series") in kinds:
        return members_of(value)
    if is_frame(value):
        return list(rows_of(value))
    if ("pandas", "NAType") in kinds or ("pandas", "NaTType") in kinds:
        return None
    # These two may have nanoseconds or far years, which Python's own types do not.
    if ("pandas", "Timestamp") in kinds:
        fits = not value.nanosecond and MINYEAR <= value.year <= MAXYEAR
        return value.to_pydatetime() if fits else value.isoformat()
    if ("pandas", "Timedelta") in kinds:
        return value.to_numpy() if value.nanoseconds else value.to_pytimedelta()
    if ("pandas", "Period") in kinds:
        return span(value)
    if ("pandas", "Interval") in kinds:
        return str(value)
    if ("numpy", "ndarray") in kinds:
        return list(value) if value.ndim else value[()]
    if ("numpy", "datetime64") in kinds:
        # `item` gives a bare number where nanoseconds are the unit.
        return str(value) if isinstance(value.item(), int) else value.item()
    if ("numpy", "timedelta64") in kinds:
        return _duration(value) if isinstance(value.item(), int) else value.item()
    if ("numpy", "floating") in kinds:
        # Widened at once, a 32-bit 0.1 becomes 0.10000000149011612.
        return float(str(value))
    return value.item() if ("numpy", "generic") in kinds else value


def _duration(length: Any) -> str:
    """Of a `timedelta64` that Python's `timedelta` cannot hold."""
    if length.dtype.name.endswith(("[Y]", "[M]")):
        # Months and years have no fixed length.
        count = length.item()
        return f"{'-' if count < 0 else ''}P{abs(count)}{length.dtype.name[-2]}"
    return duration(int(length.astype("timedelta64[ns]").astype("int64")))
