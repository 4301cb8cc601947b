"""The rows of a pandas or Polars frame, or of an Arrow table.

None of these libraries is imported here. Whoever has a frame has imported its library.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from squashage.errors import InputError
from squashage.sources.from_python.exact_times import with_nanoseconds

_ROWS_AT_ONCE = 10_000
_NO_PYTHON_FORM = (ValueError, KeyError, OverflowError, NotImplementedError)
_FRAMES = {
    ("pandas", "DataFrame"),
    ("pandas", "Series"),
    ("polars", "DataFrame"),
    ("polars", "LazyFrame"),
    ("pyarrow", "Table"),
    ("pyarrow", "RecordBatch"),
    ("pyarrow", "RecordBatchReader"),
}


class PandasRow(dict[str, Any]):
    """A row in which NaN stands for a missing value."""


def kinds_of(value: object) -> list[tuple[str, str]]:
    """The library and the name of its class, and of each base class."""
    return [(kind.__module__.partition(".")[0], kind.__name__) for kind in type(value).__mro__]


def is_frame(value: object) -> bool:
    return not _FRAMES.isdisjoint(kinds_of(value))


def rows_of(frame: Any) -> Iterator[dict[str, Any]]:
    library = next(library for library, name in kinds_of(frame) if (library, name) in _FRAMES)
    return {"pandas": _pandas_rows, "polars": _polars_rows, "pyarrow": _arrow_rows}[library](frame)


def _pandas_rows(frame: Any) -> Iterator[dict[str, Any]]:
    if frame.ndim == 1 and _only_counts(frame.index) and _holds_records(frame):
        yield from frame
        return
    if frame.ndim == 1:
        # What `value_counts` counted may happen to be 0, 1 and 2.
        has_keys = not isinstance(frame.index, sys.modules["pandas"].RangeIndex)
        frame = frame.to_frame("value" if frame.name is None else frame.name)
        frame = _with_index_as_columns(frame) if has_keys else frame
    if not _only_counts(frame.index):
        frame = _with_index_as_columns(frame)
    names = list(map(_column_name, frame.columns))
    _refuse_repeats(names)
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        with _conversion_faults():
            some = frame.iloc[start : start + _ROWS_AT_ONCE]
            columns = [_pandas_values(column) for _, column in some.items()]
        for row in zip(*columns, strict=True):
            yield PandasRow(zip(names, row, strict=True))


def _holds_records(series: Any) -> bool:
    return any(isinstance(item, Mapping) for item in series)


def _only_counts(index: Any) -> bool:
    is_plain = index.nlevels == 1 and index.name is None and index.dtype.kind in "iu"
    return is_plain and bool(index.equals(sys.modules["pandas"].RangeIndex(len(index))))


def members_of(series: Any) -> list[Any] | dict[str, Any]:
    """A series inside a record: its values, by their keys unless those only count them."""
    if ("polars", "Series") in kinds_of(series):
        return _polars_values(series)
    values = _pandas_values(series)
    if _only_counts(series.index):
        return values
    if not series.index.is_unique:
        raise ValueError("a series has a key twice")
    return PandasRow(zip(map(_column_name, series.index), values, strict=True))


def _with_index_as_columns(frame: Any) -> Any:
    index = frame.index
    # By position, since levels may have no name, the same name, or a number for a name.
    levels = index.set_names(range(index.nlevels))
    kept = []
    for position, name in enumerate(index.names):
        level = levels.get_level_values(position).rename(name)
        if not _is_also_a_column(level, frame):
            kept.append(level)
    return frame.set_index(kept).reset_index(allow_duplicates=True) if kept else frame


def _is_also_a_column(level: Any, frame: Any) -> bool:
    """As after `set_index(drop=False)`. A column may also share the name and hold other values."""
    namesakes = (column for label, column in frame.items() if label == level.name)
    return any(level.equals(sys.modules["pandas"].Index(column)) for column in namesakes)


def _column_name(label: object) -> str:
    """`price_max` for `("price", "max")`, which is what `agg` makes."""
    parts = label if isinstance(label, tuple) else (label,)
    return "_".join(str(part) for part in parts if part != "")


def _pandas_values(column: Any) -> list[Any]:
    if hasattr(column.dtype, "categories"):
        categories = _pandas_values(column.dtype.categories.to_series())
        return [categories[code] if code >= 0 else None for code in column.cat.codes]
    if hasattr(column.dtype, "pyarrow_dtype"):
        return _arrow_values(sys.modules["pyarrow"].array(column))
    if str(column.dtype).lower() in ("float16", "float32"):
        # As NumPy's scalars they keep their width, and so the digits that they print with.
        return list(column.array)
    return list(column)


def _polars_rows(frame: Any) -> Iterator[dict[str, Any]]:
    errors = sys.modules["polars"].exceptions
    try:
        frame = frame.lazy().collect()
    except (errors.PolarsError, OSError) as error:
        cause = f"it cannot be collected: {str(error).splitlines()[0]}"
        fix = "Call its collect() to see the whole fault."
        raise InputError("FRAME_INVALID", cause, "the frame", fix) from error
    names = frame.columns
    for some in frame.iter_slices(_ROWS_AT_ONCE):
        with _conversion_faults(errors.PolarsError, errors.PanicException):
            columns = list(map(_polars_values, some.get_columns()))
        for row in zip(*columns, strict=True):
            yield dict(zip(names, row, strict=True))


def _polars_values(column: Any) -> list[Any]:
    polars = sys.modules["polars"]
    # Polars would take a name such as `^a$` for a pattern.
    column, kind = column.rename(""), column.dtype
    if isinstance(kind, polars.Datetime) and kind.time_unit == "ns":
        zone = "%:z" if kind.time_zone else ""
        return list(column.dt.to_string(f"%Y-%m-%dT%H:%M:%S%.f{zone}").to_list())

    def retyped(is_meant: Callable[[Any], bool], new: Any) -> Any:
        return _polars_type(column.dtype, lambda leaf: new if is_meant(leaf) else leaf)

    if (with_text := retyped(polars.Float32.is_, polars.String)) != kind:
        # Widened at once, a 32-bit 0.1 becomes 0.10000000149011612. By way of text it stays 0.1.
        column = column.cast(with_text).cast(retyped(polars.Float32.is_, polars.Float64))
    counts = retyped(
        lambda k: k == polars.Time or getattr(k, "time_unit", "") == "ns", polars.Int64
    )
    if counts == column.dtype:
        return list(column.to_list())
    return list(with_nanoseconds(column.to_list(), column.cast(counts).to_list()))


def _polars_type(kind: Any, change: Callable[[Any], Any]) -> Any:
    """The type, with that of each single value changed, however deep."""
    polars = sys.modules["polars"]
    if isinstance(kind, polars.List):
        return polars.List(_polars_type(kind.inner, change))
    if isinstance(kind, polars.Array):
        return polars.Array(_polars_type(kind.inner, change), kind.size)
    if isinstance(kind, polars.Struct):
        return polars.Struct({f.name: _polars_type(f.dtype, change) for f in kind.fields})
    return change(kind)


def _arrow_rows(table: Any) -> Iterator[dict[str, Any]]:
    if isinstance(table, sys.modules["pyarrow"].RecordBatchReader):
        return arrow_rows(table.schema, table, None)
    return arrow_rows(table.schema, [table], len(table))


def arrow_rows(schema: Any, batches: Iterable[Any], count: int | None) -> Iterator[dict[str, Any]]:
    names = schema.names
    _refuse_repeats(names)
    index = _range_index(schema, count)
    for batch in batches:
        for start in range(0, len(batch), _ROWS_AT_ONCE):
            with _conversion_faults():
                columns = list(map(_arrow_values, batch.slice(start, _ROWS_AT_ONCE).columns))
            for row in zip(*columns, strict=True):
                yield next(index, {}) | dict(zip(names, row, strict=True))


def _range_index(schema: Any, rows: int | None) -> Iterator[dict[str, int]]:
    """`Table.from_pandas` keeps an index that is a named range only in its metadata."""
    for index in (schema.pandas_metadata or {}).get("index_columns", ()):
        if type(index) is dict and index["name"] is not None:
            numbers = range(index["start"], index["stop"], index["step"])
            # A table that was filtered since still has the metadata, and other rows.
            if len(numbers) == rows:
                return ({str(index["name"]): number} for number in numbers)
    return iter(())


def _arrow_values(column: Any) -> list[Any]:
    arrow = sys.modules["pyarrow"]

    def retyped(old: Any, new: Any) -> Any:
        return _arrow_type(column.type, lambda leaf: new if leaf == old else leaf)

    if (with_text := retyped(arrow.float32(), arrow.string())) != column.type:
        # By way of text, as for Polars.
        plain, wide = (retyped(arrow.float32(), new) for new in (arrow.float32(), arrow.float64()))
        column = column.cast(plain).cast(with_text).cast(wide)
    column = _without_nanosecond_stamps(column)
    values = list(column.to_pylist(maps_as_pydicts="strict"))
    if (counts := retyped(arrow.time64("ns"), arrow.int64())) == column.type:
        return values
    return list(with_nanoseconds(values, column.cast(counts).to_pylist(maps_as_pydicts="strict")))


def _without_nanosecond_stamps(column: Any) -> Any:
    """Arrow needs pandas for those. A file must give the same with it and without."""
    arrow = sys.modules["pyarrow"]
    if not (arrow.types.is_timestamp(column.type) and column.type.unit == "ns"):
        return column
    try:
        return column.cast(arrow.timestamp("us", column.type.tz))
    except arrow.ArrowInvalid:
        texts = column.cast(arrow.string()).to_pylist()
        return arrow.array([text and _as_xsd_has_it(text) for text in texts], arrow.string())


def _as_xsd_has_it(stamp: str) -> str:
    """As `datetime` would be written, but for its finer digits."""
    stamp = re.sub(r"([+-]\d\d)(\d\d)$", r"\1:\2", stamp.replace(" ", "T"))
    return re.sub(r"\.0{9}|(?<=\.\d{6})000", "", stamp)


def _arrow_type(kind: Any, change: Callable[[Any], Any]) -> Any:
    """The type, with that of each single value changed, however deep, and with no dictionary."""
    arrow = sys.modules["pyarrow"]

    def changed(field: Any) -> Any:
        return field.with_type(_arrow_type(field.type, change))

    if arrow.types.is_map(kind):
        return arrow.map_(kind.key_field, changed(kind.item_field), kind.keys_sorted)
    if arrow.types.is_list(kind):
        return arrow.list_(changed(kind.value_field))
    if arrow.types.is_large_list(kind):
        return arrow.large_list(changed(kind.value_field))
    if arrow.types.is_fixed_size_list(kind):
        return arrow.list_(changed(kind.value_field), kind.list_size)
    if arrow.types.is_struct(kind):
        return arrow.struct(list(map(changed, kind)))
    return _arrow_type(kind.value_type, change) if arrow.types.is_dictionary(kind) else change(kind)


@contextmanager
def _conversion_faults(*of_the_library: type[BaseException]) -> Iterator[None]:
    try:
        yield
    except _NO_PYTHON_FORM + of_the_library as error:
        cause = f"a value has no Python form: {error}"
        fix = "Cast its column to strings."
        raise InputError("FRAME_INVALID", cause, "the frame", fix) from None


def _refuse_repeats(names: list[str]) -> None:
    if len(set(names)) < len(names):
        name = next(name for name in names if names.count(name) > 1)
        cause = f"two columns are called {name!r}"
        fix = "Rename one of them. A pandas index counts as a column."
        raise InputError("FRAME_INVALID", cause, "the frame", fix)
