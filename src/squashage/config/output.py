"""The `output` section."""

from typing import Any, Literal

import msgspec

from squashage.config.section import Iri, Positive, Section, Text

Format = Literal["nquads", "ntriples", "turtle", "trig", "jsonld", "nq", "nt", "ttl"]
Detail = Literal["none", "run", "record", "node"]
ProvenanceFact = Literal["classifier", "confidence", "reasons", "timestamp"]


class Provenance(Section):
    detail: Detail = "node"
    timings: bool = False
    enabled: bool = False
    graph: Text | None = None
    include: list[ProvenanceFact] | None = None
    encoding: Literal["named-graph", "rdf-star"] = "named-graph"


class Validate(Section):
    shapes: Text | None = None


class Bucketing(Section):
    enabled: bool = False
    strategy: Literal["per-graph-iri", "per-config-bucket"] = "per-graph-iri"
    buckets: dict[str, Text] = {}
    on_unmapped: Literal["other", "drop", "fail"] = "other"
    default_graph_filename: Text = "default"
    default_graph_catalog_iri: Iri | None = None
    max_open_files: Positive = 256


class RewriteRoot(Section):
    uri_start_string: Text
    rewrite_prefix: Text


class Catalog(Section):
    enabled: bool = False
    filename: Text | None = None
    prefer: Literal["public", "system"] = "public"
    rewrite_roots: list[RewriteRoot] = []
    include_ontologies: bool = True
    include_contexts: bool = True
    include_shapes: bool = True


class Output(Section):
    path: Text
    kind: Literal["file"] = "file"
    type: Literal["file"] = "file"
    format: Format | None = None
    mode: Literal["dataset", "stream"] = "stream"
    encoding: Literal["atomic", "stream"] = "atomic"
    drop_in_memory: bool = False
    prefixes: dict[str, Iri] = {}
    base_iri: Iri | None = msgspec.field(name="baseIRI", default=None)
    graph: Iri | None = None
    canonicalize: bool = False
    validate: Validate | None = None
    dry_run: bool = False
    jsonld_context: Text | dict[str, Any] = "auto"
    provenance: Provenance = msgspec.field(default_factory=Provenance)
    bucketing: Bucketing = msgspec.field(default_factory=Bucketing)
    catalog: Catalog = msgspec.field(default_factory=Catalog)
