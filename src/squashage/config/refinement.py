"""A refinement file. Its keys stand in the order in which they are applied."""

from typing import Annotated, Literal

import msgspec

from squashage.config.model import SubjectPolicy
from squashage.config.section import NOT_EMPTY, Iri, Pointer, Section, Text

SCHEMA_ID = "https://squashage.dev/schemas/refinement.schema.json"


class Skolem(Section):
    fragment: Text
    type: Text
    properties: dict[str, Literal["xsd:string", "xsd:integer", "xsd:number", "xsd:boolean"]] = {}


class ProvenanceIri(Section):
    predicate: Text
    pointer: Pointer = msgspec.field(name="from")


class Entity(Section):
    class_name: Text = msgspec.field(name="class")
    pointers: Annotated[list[Pointer], NOT_EMPTY] = msgspec.field(name="from")
    label: Pointer | None = None


class Addition(Section):
    """One more triple about each record."""

    predicate: Text
    text: Text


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
