"""The config file's root, and its smaller sections."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from squashage.config.classification import Classification
from squashage.config.enrichment import Enrichment
from squashage.config.output import Output
from squashage.config.section import Iri, Pointer, Pointers, Positive, Section, Text


class Tree(Section):
    """Records that hold more records like themselves."""

    children: Text
    pointer: Pointer = msgspec.field(name="from", default="/id")


class Rows(Section):
    """Where some records lie, and what makes plain records of them."""

    at: Pointer | None = None
    columns: Pointer | list[str] | None = None
    by_column: bool = False
    unwrap: Pointer | list[Pointer] | None = None
    typed_values: Literal["mongodb", "dynamodb", "json-ld"] | None = None
    prefixes: dict[str, Text] = {}
    add: dict[str, Text] = {}
    holds: "list[Pointer | InnerTable]" = []


class InnerTable(Rows):
    """Records that lie inside other records. Its pointers start at the record that holds them."""

    edge: Text | None = None
    recursive: bool = False


class Table(Rows):
    """Records that lie in a file. Its pointers start at the file's top level."""

    files: Text | list[Text] | None = None
    envelope: list[Pointer] | None = None
    tree: Tree | None = None


LineNumber = Annotated[int, Meta(ge=0)]


class Input(Section):
    base_path: Text | list[Text] | dict[Text, Text]
    format: Literal["json", "jsonl"] | None = None
    records: Pointer | Table | list[Pointer | Table] | None = None
    include: Text | list[Text] | None = None
    exclude: Text | list[Text] | None = None
    endings: list[Text] = []
    encoding: Text | dict[Text, Text] | None = None
    separator: Text | dict[Text, Text] | None = None
    header_line: LineNumber | dict[Text, LineNumber] | None = None
    keep_envelope: bool | None = None
    """Only `false` leaves it out."""
    where: dict[str, Any] | None = None


class SchemaFile(Section):
    schema_path: Text


class Emit(Section):
    tbox: Text | None = None
    shacl: Text | None = None


class Ontology(Section):
    engine: Literal["map", "json-tology"] = "map"
    base_iri: Iri | None = None
    base_iri_in_capitals: Iri | None = msgspec.field(name="baseIRI", default=None)
    instance_base: Iri | None = None
    schemas: list[Text | SchemaFile] = []
    on_mismatch: Literal["project", "quarantine"] = "project"
    prefixes: dict[str, Iri] = {}
    classes: dict[str, Iri] = {}
    emit: Emit | None = None
    terms_from: Text | list[Text] = []
    core_thing: bool = True


class SubjectPolicy(Section):
    pointer: Pointers | None = msgspec.field(name="from", default=None)
    sanitize: Literal["verbatim", "url-tail", "url-host-path", "slug", "integer"] = "verbatim"
    fallback: Pointer | None = None
    scope: Literal["run", "class", "parent", "file", "folder"] = "run"


OnCollision = Literal["separate", "merge", "latest", "quarantine"]


class ClassPolicy(SubjectPolicy):
    """One class's own."""

    # Not `None`, which would be in the digest by which a stored final knows its refinement.
    on_collision: OnCollision | msgspec.UnsetType = msgspec.UNSET


class SubjectIri(SubjectPolicy):
    on_collision: OnCollision | None = None
    """With none they stay apart."""
    latest_by: Pointer | None = None
    on_repeat: Literal["keep", "drop"] = "keep"


class Quarantine(Section):
    dir: Text | None = None
    limit: Positive = 10_000


class SchemaPaths(Section):
    inferred: Text = "schemas/inferred"
    refinements: Text = "schemas/refinements"
    finals: Text = "schemas"


class Config(Section):
    input: Input
    output: Output
    schema: str | None = msgspec.field(name="$schema", default=None)
    name: Text | None = None
    concurrency: Positive | None = None
    graphs: dict[str, Iri] = {}
    ontology: Ontology = msgspec.field(default_factory=Ontology)
    classification: Classification = msgspec.field(default_factory=Classification)
    enrichment: Enrichment = msgspec.field(default_factory=Enrichment)
    subject_iri: SubjectIri = msgspec.field(default_factory=SubjectIri)
    quarantine: Quarantine = msgspec.field(default_factory=Quarantine)
    schema_paths: SchemaPaths = msgspec.field(default_factory=SchemaPaths)
    plugins: list[Text] = []
