"""From a node and a predicate back to the field of the record, such as `/actions/*/name`."""

from collections.abc import Container
from functools import lru_cache
from urllib.parse import unquote

from squashage.model import pointers
from squashage.rdf.namespaces import RDF, SQUASHAGE, WELL_KNOWN, local_name

MAP_KEY = f"{SQUASHAGE}key"
_INSIDE_AN_ENTRY = "~value"


@lru_cache(maxsize=4096)
def short_name(iri: str) -> str:
    """The dump's own names are bare, and those of well-known vocabularies keep their prefix."""
    for label, namespace in WELL_KNOWN.items():
        if iri.startswith(namespace):
            return f"{label}:{iri.removeprefix(namespace)}"
    return unquote(local_name(iri)) or iri


def field_name(fragment: str, predicate: str, map_entries: Container[str]) -> str:
    """`fragment` is the node's, such as `#/actions/0`. Positions and a map's keys become `*`."""
    path = _path_of(fragment, map_entries)
    is_structure = predicate.startswith((SQUASHAGE, f"{RDF}_", f"{RDF}value"))
    if is_structure and path:
        return path
    name = short_name(predicate.removesuffix(":seq"))
    if predicate.startswith(tuple(WELL_KNOWN.values())) or is_structure:
        return f"{path} {name}".strip()
    return path + pointers.spell([name])


def _path_of(fragment: str, map_entries: Container[str]) -> str:
    if not fragment:
        return ""
    walked, *steps = fragment.split("/")
    path = []
    if walked.startswith("#~"):
        # A long path is a hash in the graph.
        path.append(pointers.ANY_DEPTH)
    elif walked != "#":
        path.append(unquote(walked[1:]))
    for step in steps:
        walked += f"/{step}"
        if pointers.is_index(step) or walked in map_entries:
            path.append(pointers.ANY)
        elif step != _INSIDE_AN_ENTRY:
            path.append(unquote(step))
    return pointers.spell(path)
