"""The ten core classes, which any class may extend."""

from squashage.rdf.namespaces import CORE
from squashage.schemas import keywords
from squashage.schemas.keywords import Schema


def core_id(name: str) -> str:
    return f"{CORE}{name}.schema.json"


# A dump's nulls say nothing, so a core class never fails a record for one.
_TEXT = {"type": ["string", "null"]}
_IRI = {"anyOf": [{"$ref": core_id("primitives/IriString")}, {"type": "null"}]}
_CLASSES: dict[str, tuple[str | None, str, Schema]] = {
    "Thing": (None, "Any record.", {}),
    "NamedThing": ("Thing", "A thing that has a name.", {"name": _TEXT}),
    "Identified": (
        "Thing",
        "A thing that has a stable id.",
        {"id": {"type": ["string", "integer", "null"]}},
    ),
    "Provenance": ("Thing", "A thing that says where it came from.", {"source": _IRI}),
    "Reference": ("Thing", "A pointer to another thing.", {"href": _IRI}),
    "Mechanic": ("Thing", "A rule that has an effect.", {"effect": _TEXT}),
    "Container": (
        "Thing",
        "A collection of other things.",
        {"members": {"type": ["array", "null"], "items": {"$ref": core_id("Reference")}}},
    ),
    "DocumentSegment": ("NamedThing", "A part of a longer text.", {"text": _TEXT}),
    "ContentEntry": (
        "NamedThing",
        "An entry in a catalogue.",
        {"description": _TEXT, "rarity": _TEXT},
    ),
    "Vocabulary": ("NamedThing", "A term of a closed list.", {"category": _TEXT}),
}
CORE_CLASSES = tuple(_CLASSES)


def core_parent(name: str) -> str | None:
    return _CLASSES[name][0]


def core_schemas() -> dict[str, Schema]:
    """Each core schema by its `$id`."""
    helper = core_id("primitives/IriString")
    schemas: dict[str, Schema] = {
        helper: {"$schema": keywords.DIALECT, "$id": helper, "type": "string", "format": "iri"}
    }
    for name, (parent, description, properties) in _CLASSES.items():
        schemas[core_id(name)] = {
            "$schema": keywords.DIALECT,
            "$id": core_id(name),
            "title": name,
            "description": description,
            "type": "object",
            "additionalProperties": True,
            "properties": properties,
            **({"allOf": [{"$ref": core_id(parent)}]} if parent else {}),
        }
    schemas[core_id("NamedThing")][keywords.LABEL] = "/name"
    return schemas
