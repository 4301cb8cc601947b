"""JSON-LD's node objects: `@id` names a node, and alone in an object it refers to one."""

from typing import Any

from squashage.sources.shaping.json_ld import plain_node
from squashage.survey.formats import Format, Sample


def _prefixes(table: Sample) -> dict[str, str]:
    """Those on which all the contexts seen agree."""
    said: dict[str, set[str]] = {}
    for holder in (*table.around, *table.rows):
        contexts = holder.get("@context")
        for context in contexts if type(contexts) is list else [contexts]:
            for term, iri in context.items() if type(context) is dict else ():
                if type(iri) is str and iri.endswith(("/", "#", ":")) and term[:1] != "@":
                    said.setdefault(term, set()).add(iri)
    return {term: min(iris) for term, iris in said.items() if len(iris) == 1}


def recognise(table: Sample) -> Format | None:
    if not table.mostly(lambda row: type(row.get("@id")) is str):
        return None
    prefixes = _prefixes(table)
    lines: dict[str, Any] = {}
    if any(plain_node(row, prefixes, "") != row for row in table.rows):
        lines = {"typedValues": "json-ld"} | ({"prefixes": prefixes} if prefixes else {})
    class_field = "/@type" if any("@type" in row for row in table.rows) else ""
    return Format("JSON-LD", lines, class_field, "/@id", reference_keys=frozenset({"@id"}))
