"""SPARQL over a graph file."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from squashage.errors import InputError
from squashage.rdf.graph_files import opened

if TYPE_CHECKING:
    from pyoxigraph import QueryBoolean, QuerySolutions, QueryTriples, Store

# Strings, IRIs, comments, variables and prefixed names are matched first so that they are skipped.
_TOKENS = re.compile(
    r'''"""(?:\\.|.)*?"""|\'\'\'(?:\\.|.)*?\'\'\'|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*\''''
    r"|<[^<>\s\"]*>|#[^\n]*|[?$]\w+|(?<!\w)(SERVICE)(?![\w.-]*:)|[\w-]*:(?:\\.|[\w%:-])*",
    re.DOTALL | re.IGNORECASE,
)


def _load(graph: str) -> "Store":
    """A store whose default graph is the union of all graphs, each triple once."""
    from pyoxigraph import Store

    store = Store()
    with opened(graph) as (file, syntax):
        store.bulk_load(file, syntax)
    if next(store.named_graphs(), None) is not None:
        store.update("INSERT { ?s ?p ?o } WHERE { GRAPH ?g { ?s ?p ?o } }")
    return store


def query(
    graph: str, text: str, prefixes: Mapping[str, str]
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
        fix = (
            "Write a SELECT, ASK, CONSTRUCT or DESCRIBE query, with these prefixes or your own: "
            + " ".join(f"{label}:" for label in prefixes)
        )
        raise InputError("QUERY_INVALID", cause, "the query", fix) from None
    return _load(graph).query(text, prefixes=dict(prefixes))
