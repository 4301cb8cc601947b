"""SPARQL over a graph file."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from pyoxigraph import QueryBoolean, QuerySolutions, QueryTriples, Store

from squashage.errors import InputError
from squashage.graphs.disk_store import open_store, store_faults
from squashage.graphs.graph_files import address_of, opened, prefixes_of, with_buckets
from squashage.graphs.long_terms import is_too_long
from squashage.text.names import suggestion

Results = QuerySolutions | QueryBoolean | QueryTriples

# Strings, IRIs, comments, variables and prefixed names are matched first so that they are skipped.
_TOKENS = re.compile(
    r'''"""(?:\\.|.)*?"""|\'\'\'(?:\\.|.)*?\'\'\'|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*\''''
    r"|<[^<>\s\"]*>|#[^\n]*|[?$]\w+|(?<!\w)(SERVICE)(?![\w.-]*:)"
    r"|((?:\w[\w.-]*)?):(?:(?:\\.|[\w%:-])(?:\\.|[\w%:-]|\.+(?=[\w%:-]))*)?",
    re.DOTALL | re.IGNORECASE,
)


def _load(files: Sequence[str], *, whole: bool = False) -> Store:
    """A store whose default graph is the union of all graphs, each triple once."""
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


def _try_out(text: str, prefixes: Mapping[str, str]) -> Results:
    """An empty store finds a fault before a large graph is loaded for nothing."""
    if any(token[1] for token in _TOKENS.finditer(text)):
        fix = "Load the graph into a triple store to query other endpoints with it."
        raise InputError("QUERY_REMOTE", "SERVICE is not supported", "the query", fix)
    try:
        return Store().query(text, prefixes=dict(prefixes))
    except SyntaxError as error:
        cause = re.sub(
            r"expected (one of .{120,}|\[_\])", "unexpected text", str(error), flags=re.DOTALL
        )
        unknown = _unknown_prefix(text, prefixes)
        if unknown is not None:
            cause = (
                f"the prefix {unknown}: is not declared. {suggestion(unknown, prefixes)}".strip()
            )
        if unknown in ("", "vocab"):
            cause = (
                f"the prefix {unknown}: is not known, as no prefixes beside the graph are its own"
            )
        fix = (
            "Write a SELECT, ASK, CONSTRUCT or DESCRIBE query, with these prefixes or your own: "
            + " ".join(f"{label}:" for label in prefixes)
        )
        raise InputError("QUERY_INVALID", cause, "the query", fix) from None
    except UnicodeEncodeError as error:
        cause = f"character {error.start + 1} is not valid Unicode"
        raise InputError("QUERY_INVALID", cause, "the query", "Write it in UTF-8.") from None
    except RuntimeError as error:
        fix = "Keep to the functions of SPARQL 1.1."
        raise InputError("QUERY_INVALID", str(error), "the query", fix) from None


class Query:
    """A query that is known to be valid, with the prefixes of its graph's run."""

    def __init__(self, graph: str, text: str) -> None:
        self._graph, self._text = graph, text
        self.prefixes = prefixes_of(graph)
        shorthand = {"": self.prefixes["vocab"]} if "vocab" in self.prefixes else {}
        self._known = shorthand | self.prefixes
        self.gives_triples = isinstance(_try_out(text, self._known), QueryTriples)

    @contextmanager
    def results(self, store_folder: str | None) -> Iterator[Results]:
        """They are worked out as they are read. With no folder, the graph is held in memory."""
        files = with_buckets(self._graph)[1]
        if store_folder is None:
            yield _load(files).query(self._text, prefixes=self._known)
            return
        store = open_store(files, store_folder)
        with store_faults(store_folder):
            yield store.query(self._text, prefixes=self._known)
