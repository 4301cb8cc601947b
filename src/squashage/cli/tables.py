"""A query's results as a table, CSV, JSON or RDF."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

import pyoxigraph as ox

from squashage.cli.terminal import safe
from squashage.rdf.namespaces import Names
from squashage.rdf.syntaxes import EXTENSIONS, FORMAT_BY_SPELLING

_WIDEST_PADDED = 60
_NUMBER = r"(?:[-+]?[\d.]+(?:[eE][-+]?\d+)?|-INF)"
_FORMULA = re.compile(rf"(?!{_NUMBER}\Z)[=+\-@\t\r]")
_FORMULA_INSIDE = re.compile(rf'(?<=;)(?!{_NUMBER}(?:;|\Z))(?="*[=+\-@])')
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def render(results: Any, format_name: str, prefixes: Mapping[str, str]) -> bytes:
    if isinstance(results, ox.QueryTriples):
        header: list[str] = ["subject", "predicate", "object"]
        if format_name != "csv":
            return _graph(results, format_name, prefixes)
    elif format_name == "json":
        return bytes(results.serialize(format=ox.QueryResultsFormat.JSON)) + b"\n"
    elif isinstance(results, ox.QueryBoolean):
        return b"true\n" if results else b"false\n"
    else:
        header = [variable.value for variable in results.variables]
    if format_name == "csv":
        cells = ([_shown(term, None) for term in row] for row in results)
        return "".join(map(_csv_row, [header, *cells])).encode()
    names = Names(prefixes)
    rows = [[safe(_shown(term, names)) for term in row] for row in results]
    return "".join(f"{line.rstrip()}\n" for line in _table(header, rows)).encode()


def _graph(triples: ox.QueryTriples, format_name: str, prefixes: Mapping[str, str]) -> bytes:
    spelling = {"table": "turtle", "json": "jsonld"}.get(format_name, format_name)
    syntax = ox.RdfFormat.from_extension(EXTENSIONS[FORMAT_BY_SPELLING[spelling]][1:])
    return ox.serialize(triples, format=syntax, prefixes=dict(prefixes)) or b""


def _csv_row(texts: list[str]) -> str:
    """A spreadsheet would run a text that starts like a formula, so that gets a quote in front.

    In many countries it splits at semicolons, and there only the first cell's quotes hold.
    """
    cells = [_FORMULA_INSIDE.sub("'", text) if n else text for n, text in enumerate(texts)]
    cells = [f"'{text}" if _FORMULA.match(text) else text for text in cells]
    cells = ['"' + c.replace('"', '""') + '"' if _NEEDS_QUOTES.search(c) else c for c in cells]
    # An empty line would be no row.
    return (",".join(cells) or '""' * len(cells)) + "\r\n"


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
