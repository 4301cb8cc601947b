"""Records from a Python program: dicts with values such as `datetime`, and the rows of frames.

pandas, Polars, Arrow and NumPy are never imported here. Whoever has a frame has its library.
"""

import math
from collections.abc import Iterator, Mapping
from decimal import Decimal
from pathlib import PurePath
from typing import Any

from squashage.errors import InputError
from squashage.model.values import encode_sorted

_ROWS_AT_ONCE = 10_000
_PLAIN = frozenset({str, int, bool, type(None)})
_FRAMES = {
    ("pandas", "DataFrame"),
    ("polars", "DataFrame"),
    ("polars", "LazyFrame"),
    ("pyarrow", "Table"),
    ("pyarrow", "RecordBatch"),
    ("pyarrow", "RecordBatchReader"),
}


def _kinds(value: object) -> list[tuple[str, str]]:
    """The library and the name of its class, and of each base class."""
    return [(kind.__module__.partition(".")[0], kind.__name__) for kind in type(value).__mro__]


def is_frame(value: object) -> bool:
    return not _FRAMES.isdisjoint(_kinds(value))


def rows_of(frame: Any) -> Iterator[dict[str, Any]]:
    library = next(library for library, name in _kinds(frame) if (library, name) in _FRAMES)
    return {"pandas": _pandas_rows, "polars": _polars_rows, "pyarrow": _arrow_rows}[library](frame)


def _pandas_rows(frame: Any) -> Iterator[dict[str, Any]]:
    index = frame.index
    # An index of unnamed integers only numbers the rows.
    is_data = index.nlevels > 1 or index.name is not None or index.dtype.kind not in "iu"
    levels = [
        level for level, name in enumerate(index.names) if is_data and name not in frame.columns
    ]
    if levels:
        frame = frame.reset_index(levels, allow_duplicates=True)
    names = list(map(_column_name, frame.columns))
    _refuse_repeats(names)
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        for row in frame.iloc[start : start + _ROWS_AT_ONCE].itertuples(index=False, name=None):
            yield as_json(dict(zip(names, row, strict=True)), nan_is_missing=True)


def _column_name(label: object) -> str:
    """`price_max` for `("price", "max")`, which is what `agg` makes."""
    parts = label if isinstance(label, tuple) else (label,)
    return "_".join(str(part) for part in parts if part != "")


def _polars_rows(frame: Any) -> Iterator[dict[str, Any]]:
    frame = frame.lazy().collect()
    for name, kind in frame.schema.items():
        # Python's `datetime` would cut nanoseconds off.
        if getattr(kind, "time_unit", None) == "ns" and hasattr(kind, "time_zone"):
            pattern = "%Y-%m-%dT%H:%M:%S%.f" + ("%:z" if kind.time_zone else "")
            frame = frame.with_columns(frame[name].dt.to_string(pattern))
    yield from frame.iter_rows(named=True)


def _arrow_rows(table: Any) -> Iterator[dict[str, Any]]:
    _refuse_repeats(table.schema.names)
    batches = table.to_batches() if hasattr(table, "to_batches") else table
    for batch in [table] if hasattr(batches, "to_pylist") else batches:
        for start in range(0, len(batch), _ROWS_AT_ONCE):
            try:
                yield from batch.slice(start, _ROWS_AT_ONCE).to_pylist(maps_as_pydicts="strict")
            except (ValueError, KeyError, OverflowError) as error:
                cause = f"a value has no Python form: {error}"
                fix = "Cast its column to strings."
                raise InputError("FRAME_INVALID", cause, "the frame", fix) from None


def _refuse_repeats(names: list[str]) -> None:
    if len(set(names)) < len(names):
        name = next(name for name in names if names.count(name) > 1)
        cause = f"two columns are called {name!r}"
        raise InputError("FRAME_INVALID", cause, "the frame", "Rename one of them.")


def as_json(value: Any, *, nan_is_missing: bool = False) -> Any:
    """A copy that our JSON encoder takes. That spells dates, UUIDs, bytes and enums by itself."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, float):
        return None if nan_is_missing and math.isnan(value) else Decimal(float.__repr__(value))
    if isinstance(value, Mapping):
        return {key: as_json(one, nan_is_missing=nan_is_missing) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item, nan_is_missing=nan_is_missing) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(as_json, value), key=encode_sorted)
    if isinstance(value, PurePath):
        return value.as_posix()
    if type(value).__module__.startswith(("pandas", "numpy", "polars", "pyarrow")):
        plain = _without_its_library(value)
        return plain if plain is value else as_json(plain, nan_is_missing=nan_is_missing)
    return value


def _without_its_library(value: Any) -> Any:
    kinds = _kinds(value)
    if is_frame(value):
        return list(rows_of(value))
    if ("pandas", "NAType") in kinds or ("pandas", "NaTType") in kinds:
        return None
    # These two may have nanoseconds, which Python's own types do not.
    if ("pandas", "Timestamp") in kinds:
        return value.isoformat() if value.nanosecond else value.to_pydatetime()
    if ("pandas", "Timedelta") in kinds:
        return value.to_numpy() if value.nanoseconds else value.to_pytimedelta()
    if ("pandas", "Period") in kinds or ("pandas", "Interval") in kinds:
        return str(value)
    if ("numpy", "ndarray") in kinds:
        return list(value) if value.ndim else value[()]
    if ("numpy", "datetime64") in kinds:
        # `item` gives a bare number where nanoseconds are the unit.
        return str(value) if isinstance(value.item(), int) else value.item()
    if ("numpy", "timedelta64") in kinds:
        return _duration(value) if isinstance(value.item(), int) else value.item()
    if ("numpy", "floating") in kinds:
        return float(value)
    return value.item() if ("numpy", "generic") in kinds else value


def _duration(length: Any) -> str:
    """Of a `timedelta64` that Python's `timedelta` cannot hold."""
    seconds = Decimal(int(length.astype("timedelta64[ns]").astype("int64"))).scaleb(-9)
    return f"{'-' if seconds < 0 else ''}PT{abs(seconds).normalize():f}S"
