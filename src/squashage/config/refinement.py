"""A refinement file. Its keys stand in the order in which they are applied."""

from typing import Annotated, Literal

import msgspec

from squashage.config.model import SubjectPolicy
from squashage.config.section import NOT_EMPTY, Iri, Pointer, Section, Text

SCHEMA_ID = "https://squashage.dev/schemas/refinement.schema.json"
KEY = "$key"
"""Stands for the key of the nearest entry of a map."""


class Skolem(Section):
    """A typed node, at a fragment of the record's subject."""

    fragment: Text
    type: Text
    properties: dict[str, Literal["xsd:string", "xsd:integer", "xsd:number", "xsd:boolean"]] = {}


class ProvenanceIri(Section):
    predicate: Text
    pointer: Pointer = msgspec.field(name="from")


class Entity(Section):
    """An embedded object that several records may share."""

    class_name: Text = msgspec.field(name="class")
    pointers: Annotated[list[Text], NOT_EMPTY] = msgspec.field(name="from")
    label: Text | None = None


class Tree(Entity, kw_only=True):
    """Entities that lie inside each other."""

    children: Text


class Datatype(Section):
    """The long form, for a value that must be worked out first."""

    type: Text
    source: Literal["epoch-s", "epoch-ms"] | None = msgspec.field(name="from", default=None)


class LanguageField(Section):
    """The language is what a field beside the text says."""

    pointer: Text = msgspec.field(name="from")


class Addition(Section):
    """One more triple about each record."""

    predicate: Text
    text: Text | None = None
    iri: Text | None = None
    datatype: Text | None = None
    language: Text | None = None


class Refinement(Section):
    schema: str | None = msgspec.field(name="$schema", default=None)
    applies_to: str | None = None
    drop: list[str] = []
    rename: dict[str, Text] = {}
    closed_enum: list[str] = []
    open_vocabulary: list[str] = []
    promote_iri: list[str] = []
    range: dict[str, Text] = {}
    rdfs_label: str | None = None
    rdfs_comment: str | None = None
    subject_iri_policy: SubjectPolicy | None = None
    array_enum_iri: dict[str, Text] = {}
    skolem_subject: dict[str, Skolem] = {}
    provenance_iri: ProvenanceIri | None = None
    predicate_override: dict[str, Text] = {}
    inverse_of: dict[str, Text] = {}
    parents: list[str] = []
    parents_base: Iri | None = None
    ordered: list[str] = []
    unordered: list[str] = []
    map: list[str] = []
    record: list[str] = []
    entities: dict[str, Entity] = {}
    add: list[Addition] = []
    datatype: dict[str, Text | Datatype] = {}
    language: dict[str, Text | LanguageField] = {}
    tree: dict[str, Tree] = {}
    item_key: dict[str, Text] = {}
