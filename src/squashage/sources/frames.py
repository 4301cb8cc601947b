"""The rows of a pandas or Polars frame, or of an Arrow table.

None of these libraries is imported here. Whoever has a frame has imported its library.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from squashage.errors import InputError

_ROWS_AT_ONCE = 10_000
_NO_PYTHON_FORM = (ValueError, KeyError, OverflowError, NotImplementedError)
_FRAMES = {
    ("pandas", "DataFrame"),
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
    frame = _with_index_as_columns(frame)
    names = list(map(_column_name, frame.columns))
    _refuse_repeats(names)
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        with _conversion_faults():
            some = frame.iloc[start : start + _ROWS_AT_ONCE]
            columns = [_pandas_values(column) for _, column in some.items()]
        for row in zip(*columns, strict=True):
            yield PandasRow(zip(names, row, strict=True))


def _with_index_as_columns(frame: Any) -> Any:
    index = frame.index
    if index.nlevels == 1 and index.name is None and index.dtype.kind in "iu":
        # It only numbers the rows.
        return frame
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
        # Python's `datetime` would cut nanoseconds off.
        column = column.dt.to_string("%Y-%m-%dT%H:%M:%S%.f" + ("%:z" if kind.time_zone else ""))
    elif (with_text := _polars_type(kind, polars.String)) != kind:
        # Widened at once, a 32-bit 0.1 becomes 0.10000000149011612. By way of text it stays 0.1.
        column = column.cast(with_text).cast(_polars_type(kind, polars.Float64))
    return list(column.to_list())


def _polars_type(kind: Any, for_float32: Any) -> Any:
    """The type with another in the place of each 32-bit float, however deep."""
    polars = sys.modules["polars"]
    if isinstance(kind, polars.List):
        return polars.List(_polars_type(kind.inner, for_float32))
    if isinstance(kind, polars.Array):
        return polars.Array(_polars_type(kind.inner, for_float32), kind.size)
    if isinstance(kind, polars.Struct):
        return polars.Struct({f.name: _polars_type(f.dtype, for_float32) for f in kind.fields})
    return for_float32 if kind == polars.Float32 else kind


def _arrow_rows(table: Any) -> Iterator[dict[str, Any]]:
    names = table.schema.names
    _refuse_repeats(names)
    is_stream = isinstance(table, sys.modules["pyarrow"].RecordBatchReader)
    for batch in table if is_stream else [table]:
        for start in range(0, len(batch), _ROWS_AT_ONCE):
            with _conversion_faults():
                columns = list(map(_arrow_values, batch.slice(start, _ROWS_AT_ONCE).columns))
            for row in zip(*columns, strict=True):
                yield dict(zip(names, row, strict=True))


def _arrow_values(column: Any) -> list[Any]:
    arrow, kind = sys.modules["pyarrow"], column.type
    if kind == arrow.time64("ns"):
        try:
            column = column.cast(arrow.time64("us"))
        except arrow.ArrowInvalid:
            # Python's `time` would cut nanoseconds off.
            column = column.cast(arrow.string())
    elif (with_text := _arrow_type(kind, arrow.string())) != kind:
        # By way of text, as for Polars.
        column = column.cast(with_text).cast(_arrow_type(kind, arrow.float64()))
    return list(column.to_pylist(maps_as_pydicts="strict"))


def _arrow_type(kind: Any, for_float32: Any) -> Any:
    """The type with another in the place of each 32-bit float, however deep."""
    arrow = sys.modules["pyarrow"]

    def changed(field: Any) -> Any:
        return field.with_type(_arrow_type(field.type, for_float32))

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
    return for_float32 if kind == arrow.float32() else kind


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
