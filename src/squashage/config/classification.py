"""The `classification` section."""

from typing import Annotated, Any, Literal

import msgspec

from squashage.config.section import NOT_EMPTY, Iri, Origin, Pointer, Section, Share, Text

Sanitize = Literal["verbatim", "pascalCase", "kebabToPascal", "singular"]
Priority = int | float


class Discriminator(Section):
    pointer: Pointer = msgspec.field(name="from", default="/_type")
    fallback: Pointer | None = None
    priority: Priority = 50
    sanitize: Sanitize = "verbatim"
    match: str | None = None
    names: dict[str, Text] = {}
    every_item: bool = False
    files: Text | list[Text] | None = None
    records: Origin | list[Origin] | None = None


class Pattern(Section):
    match: str
    class_name: Text | None = None
    priority: Priority = 35
    sanitize: Sanitize | None = None


class PathPattern(Pattern):
    records: Origin | None = None


class UrlPatterns(Section):
    patterns: list[Pattern]
    sanitize: Sanitize = "verbatim"


class PathPatterns(Section):
    patterns: list[PathPattern]
    sanitize: Sanitize = "verbatim"


class PredicateRule(Section):
    class_name: Text
    priority: Priority
    predicate: dict[str, Any]
    reasons: list[str] = []


class SchemaRule(Section):
    class_name: Text
    priority: Priority
    schema_path: Text


class ShaclShape(Section):
    shapes_from: Text
    priority: Priority = 45


class PropertyFingerprint(Section):
    fingerprints_from: Text
    min_match_score: Share = 0.85
    priority: Priority = 32


class Fingerprint(Section):
    keys: Annotated[list[str], NOT_EMPTY]


class TokenPattern(Section):
    name: Text
    patterns: Annotated[list[Text], NOT_EMPTY]
    class_name: Text
    priority: Priority = 28


class TokenPatterns(Section):
    patterns: list[TokenPattern]
    fields: list[str] = msgspec.field(default_factory=lambda: ["description"])


class ClassMap(Section):
    classes: Annotated[dict[str, Iri], NOT_EMPTY]


class Narrowing(Section):
    tbox_from: Text
    enabled: bool = True


class Conflict(Section):
    on_conflict: Literal["quarantine", "pickPriority"] = "quarantine"
    on_unknown: Literal["generic", "quarantine"] = "generic"
    evidence: bool = True


class Reclass(Section):
    """Gives the records of a class another, or several by the values of a field."""

    class_name: Text = msgspec.field(name="class")
    to: Text | dict[str, Text]
    pointer: Pointer | None = msgspec.field(name="from", default=None)


class Classification(Section):
    discriminator: Discriminator | list[Discriminator] | None = None
    source: bool = False
    url_pattern: UrlPatterns | None = None
    source_path: PathPatterns | None = None
    structural: list[PredicateRule] = []
    rules: list[PredicateRule] = []
    schemas: list[SchemaRule] = []
    shacl_shape: ShaclShape | None = None
    property_fingerprint: PropertyFingerprint | None = None
    winknlp_entities: TokenPatterns | None = None
    ontology_classifier: ClassMap | None = None
    ontology: ClassMap | None = None
    taxonomic_narrowing: Narrowing | None = None
    conflict: Conflict = msgspec.field(default_factory=Conflict)
    reclass: list[Reclass] = []

    @property
    def class_map(self) -> ClassMap | None:
        return self.ontology_classifier or self.ontology
