"""SPARQL over a graph file."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from squashage.errors import InputError
from squashage.rdf.graph_files import address_of, opened
from squashage.rdf.long_terms import is_too_long
from squashage.text.names import suggestion

if TYPE_CHECKING:
    from pyoxigraph import QueryBoolean, QuerySolutions, QueryTriples, Store

# Strings, IRIs, comments, variables and prefixed names are matched first so that they are skipped.
_TOKENS = re.compile(
    r'''"""(?:\\.|.)*?"""|\'\'\'(?:\\.|.)*?\'\'\'|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*\''''
    r"|<[^<>\s\"]*>|#[^\n]*|[?$]\w+|(?<!\w)(SERVICE)(?![\w.-]*:)"
    r"|((?:\w[\w.-]*)?):(?:(?:\\.|[\w%:-])(?:\\.|[\w%:-]|\.+(?=[\w%:-]))*)?",
    re.DOTALL | re.IGNORECASE,
)


def _load(files: Sequence[str], *, whole: bool = False) -> "Store":
    """A store whose default graph is the union of all graphs, each triple once."""
    from pyoxigraph import Store

    store = Store()
    for location in files:
        with opened(location) as (file, syntax):
            try:
                store.bulk_load(
                    file.read() if whole else file, syntax, base_iri=address_of(location)
                )
            except MemoryError as error:
                if whole or not is_too_long(error):
                    raise
                # A store that is given bytes, and not a file, takes a term of any length.
                store.clear()
                return _load(files, whole=True)
    if next(store.named_graphs(), None) is not None:
        store.update("INSERT { ?s ?p ?o } WHERE { GRAPH ?g { ?s ?p ?o } }")
    return store


def _unknown_prefix(text: str, prefixes: Mapping[str, str]) -> str | None:
    known = {*prefixes, "_", *re.findall(r"(?i)\bPREFIX\s*([\w.-]*):", text)}
    used = [token[2] for token in _TOKENS.finditer(text) if token[2] is not None]
    return next((label for label in used if label not in known), None)


def query(
    files: Sequence[str], text: str, prefixes: Mapping[str, str]
) -> "QuerySolutions | QueryBoolean | QueryTriples":
    from pyoxigraph import Store

    if any(token[1] for token in _TOKENS.finditer(text)):
        fix = "Load the graph into a triple store to query other endpoints with it."
        raise InputError("QUERY_REMOTE", "SERVICE is not supported", "the query", fix)
    try:
        # An empty store finds a syntax error before a large graph is loaded for nothing.
        Store().query(text, prefixes=dict(prefixes))
    except SyntaxError as error:
        cause = re.sub(
            r"expected (one of .{120,}|\[_\])", "unexpected text", str(error), flags=re.DOTALL
        )
        unknown = _unknown_prefix(text, prefixes)
        if unknown is not None:
            cause = (
                f"the prefix {unknown}: is not declared. {suggestion(unknown, prefixes)}".strip()
            )
        fix = (
            "Write a SELECT, ASK, CONSTRUCT or DESCRIBE query, with these prefixes or your own: "
            + " ".join(f"{label}:" for label in prefixes)
        )
        raise InputError("QUERY_INVALID", cause, "the query", fix) from None
    except RuntimeError as error:
        fix = "Keep to the functions of SPARQL 1.1."
        raise InputError("QUERY_INVALID", str(error), "the query", fix) from None
    return _load(files).query(text, prefixes=dict(prefixes))
