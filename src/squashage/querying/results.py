"""A query's results as a table, in a file format, or as Python values."""

import unicodedata
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import Any

import pyoxigraph as ox

from squashage.errors import ConfigError
from squashage.querying.python_values import python_value
from squashage.rdf.namespaces import Names
from squashage.rdf.syntaxes import EXTENSIONS, FORMAT_BY_SPELLING
from squashage.text.csv_rows import csv_row
from squashage.text.terminals import safe

_WIDEST_PADDED = 60


PYTHON = "python"
_OF_THE_ENGINE = {
    "json": ox.QueryResultsFormat.JSON,
    "xml": ox.QueryResultsFormat.XML,
    "tsv": ox.QueryResultsFormat.TSV,
}


class Form(Enum):
    """What a query gives."""

    ROWS = auto()
    BOOLEAN = auto()
    TRIPLES = auto()


def check_format(format_name: str, form: Form) -> None:
    if format_name in FORMAT_BY_SPELLING and form is not Form.TRIPLES:
        cause = f"only CONSTRUCT and DESCRIBE give triples to write as {format_name}"
        raise ConfigError("USAGE", cause, "--format", "Choose table, csv or json.")


def render(results: Any, format_name: str, prefixes: Mapping[str, str]) -> Any:
    """Bytes, but for the format `PYTHON`."""
    if isinstance(results, ox.QueryTriples):
        header: list[str] = ["subject", "predicate", "object"]
        if format_name not in ("csv", PYTHON):
            return _graph(results, format_name, prefixes)
    elif format_name in _OF_THE_ENGINE:
        text = bytes(results.serialize(format=_OF_THE_ENGINE[format_name]))
        return text if text.endswith(b"\n") else text + b"\n"
    elif isinstance(results, ox.QueryBoolean):
        return bool(results) if format_name == PYTHON else b"true\n" if results else b"false\n"
    else:
        header = [variable.value for variable in results.variables]
    if format_name == PYTHON:
        return [dict(zip(header, map(python_value, row), strict=True)) for row in results]
    if format_name == "csv":
        cells = ([_shown(term, None) for term in row] for row in results)
        return "".join(map(csv_row, [header, *cells])).encode()
    names = Names(prefixes)
    rows = [[safe(_shown(term, names)) for term in row] for row in results]
    return "".join(f"{line.rstrip()}\n" for line in _table(header, rows)).encode()


def _graph(triples: ox.QueryTriples, format_name: str, prefixes: Mapping[str, str]) -> bytes:
    spelling = {"table": "turtle", "json": "jsonld"}.get(format_name, format_name)
    ending = ".rdf" if spelling == "xml" else EXTENSIONS[FORMAT_BY_SPELLING[spelling]]
    syntax = ox.RdfFormat.from_extension(ending[1:])
    return ox.serialize(triples, format=syntax, prefixes=dict(prefixes)) or b""


def _shown(term: Any, names: Names | None) -> str:
    if isinstance(term, ox.NamedNode):
        return (names is not None and names.shorten(term.value)) or term.value
    if isinstance(term, ox.Literal):
        return term.value
    return "" if term is None else str(term)


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(unicodedata.combining(character) > 0 for character in text)


def _table(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    columns = zip(header, *rows, strict=True)
    widths = [min(max(map(_width, column)), _WIDEST_PADDED) for column in columns]
    for row in (header, ["-" * width for width in widths], *rows):
        yield "  ".join(
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
        )
