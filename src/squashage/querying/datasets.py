"""The graphs that a query is asked of.

Given several default graphs, the engine finds a triple once for each that has it. SPARQL
merges them.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from pyoxigraph import DefaultGraph, NamedNode, Quad, Store

from squashage.querying.outline import Outline


def dataset_for(
    store: Store, outline: Outline, default_graphs: Sequence[str], named_graphs: Sequence[str]
) -> tuple[Store, dict[str, Any]]:
    """The store to ask, and the arguments for that. A request's graphs replace the query's own."""
    if default_graphs or named_graphs:
        default, named = ([*map(NamedNode, given)] for given in (default_graphs, named_graphs))
    elif outline.default_graphs[1:]:
        default, named = (
            _resolved(outline.default_graphs, outline),
            _resolved(outline.named_graphs, outline),
        )
    else:
        return store, {}
    default, named = list(dict.fromkeys(default)), list(dict.fromkeys(named))
    if not any(_overlap(store, *two) for two in combinations(default, 2)):
        return store, {"default_graph": default, "named_graphs": named}
    merged = Store()
    for graph in default:
        quads = store.quads_for_pattern(None, None, None, graph)
        merged.bulk_extend(Quad(quad.subject, quad.predicate, quad.object) for quad in quads)
    for graph in named:
        merged.bulk_extend(store.quads_for_pattern(None, None, None, graph))
    return merged, {"default_graph": DefaultGraph(), "named_graphs": named}


def _resolved(names: list[str], outline: Outline) -> list[NamedNode]:
    text = f"{outline.prologue} SELECT ?graph {{ VALUES ?graph {{ {' '.join(names)} }} }}"
    rows: Any = Store().query(text, prefixes=outline.given_prefixes)
    return [row[0] for row in rows]


def _overlap(store: Store, one: NamedNode, other: NamedNode) -> bool:
    return bool(store.query(f"ASK {{ GRAPH {one} {{ ?s ?p ?o }} GRAPH {other} {{ ?s ?p ?o }} }}"))
