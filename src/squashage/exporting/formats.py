"""A table as the bytes of a CSV or a Parquet file."""

import io
from contextlib import suppress
from decimal import Decimal
from importlib import import_module
from typing import Any

from pyoxigraph import Literal, NamedNode

from squashage.exporting.tables import Table
from squashage.querying.python_values import python_value
from squashage.rdf.namespaces import XSD
from squashage.text.csv_rows import csv_row
from squashage.viewer.statements import Text

_TYPED = ({"integer", "decimal"}, {"double", "float"}, {"boolean"}, {"date"}, {"dateTime"})


def as_csv(table: Table) -> bytes:
    rows = (
        [row[name].value if name in row else "" for name in table.columns] for row in table.rows
    )
    return "".join(map(csv_row, [table.columns, *rows])).encode()


def as_parquet(table: Table) -> bytes:
    arrow, content = import_module("pyarrow"), io.BytesIO()
    columns = {
        name: _column(arrow, [row.get(name) for row in table.rows]) for name in table.columns
    }
    import_module("pyarrow.parquet").write_table(arrow.table(columns), content)
    return content.getvalue()


def _column(arrow: Any, cells: list[Text | None]) -> Any:
    """Of the type that holds every value exactly, or else of texts."""
    kinds = {cell.kind for cell in cells if cell}
    if kinds and any(kinds <= alike for alike in _TYPED):
        values = [cell and _value_of(cell) for cell in cells]
        if "decimal" in kinds:
            values = [Decimal(value) if type(value) is int else value for value in values]
        have_zones = {getattr(value, "tzinfo", None) is None for value in values if value}
        if len(have_zones) < 2 and str not in map(type, values):
            has_zones = kinds == {"dateTime"} and have_zones == {False}
            with suppress(arrow.ArrowException, OverflowError):
                return arrow.array(values, arrow.timestamp("us", "UTC") if has_zones else None)
    return arrow.array([cell and cell.value for cell in cells], arrow.string())


def _value_of(cell: Text) -> Any:
    return python_value(Literal(cell.value, datatype=NamedNode(XSD + cell.kind)))
