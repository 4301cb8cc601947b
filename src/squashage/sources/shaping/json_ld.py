"""JSON-LD's ids and value objects, as plain values. No context is fetched, and no key changes."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from squashage.rdf.languages import language_tag

_XSD_TYPE = re.compile(r"(?:xsd:|http://www\.w3\.org/2001/XMLSchema#)(\w+)")
# A date or a time is known by its spelling, and so needs no type beside it.
_AS_TEXT = ("string", "date", "dateTime", "time")
_NUMBERS = {"integer": re.compile(r"-?\d{1,99}"), "decimal": re.compile(r"-?\d{1,99}\.\d{1,99}")}


def plain_node(value: Any, prefixes: Mapping[str, str], file: str) -> Any:
    if type(value) is list:
        return [plain_node(item, prefixes, file) for item in value]
    if type(value) is not dict:
        return value
    if "@value" in value:
        return _literal(value)
    node = {key: plain_node(member, prefixes, file) for key, member in value.items()}
    if "@context" in value:
        node["@context"] = value["@context"]
    if type(own := value.get("@id")) is str:
        prefix, colon, rest = own.partition(":")
        if prefix == "_" and colon:
            # A blank node's label holds in its own file.
            node["@id"] = f"_:{file}/{rest}"
        elif prefix in prefixes and colon and not rest.startswith("//"):
            node["@id"] = prefixes[prefix] + rest
    return node


def _literal(value: dict[str, Any]) -> Any:
    """A text in a language becomes a map by language. One with no plain form stays as it is."""
    content, tag, kind = value["@value"], value.get("@language"), value.get("@type")
    if len(value) == 1:
        return content
    if len(value) > 2 or type(content) is not str:
        return value
    if type(tag) is str and language_tag(tag):
        return {tag: content}
    name = found[1] if type(kind) is str and (found := _XSD_TYPE.fullmatch(kind)) else ""
    if name in _NUMBERS and _NUMBERS[name].fullmatch(content):
        return int(content) if name == "integer" else Decimal(content)
    if name == "boolean" and content in ("true", "false"):
        return content == "true"
    return content if name in _AS_TEXT else value
