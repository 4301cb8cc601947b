"""From the `classification` section to its classifiers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from squashage.classify import (
    class_map,
    discriminator,
    fingerprint,
    json_schema,
    narrowing,
    patterns,
    shacl_shape,
    source,
    token_patterns,
)
from squashage.classify.proposal import Classifier, Proposal
from squashage.classify.rules import PredicateClassifier
from squashage.config import jsonc
from squashage.config.checking import convert
from squashage.config.classification import Classification, Fingerprint
from squashage.rdf.graph_files import as_triples

Reviewer = Callable[[list[Proposal]], list[Proposal]]
"""A classifier that reads the others' proposals. It returns the same list if it changes nothing."""

FROM_ONTOLOGY = "ontology"
REVIEWER_OUTPUTS = {
    class_map.NODE: ("validated", "no-match"),
    narrowing.NODE: ("narrowed", "no-op"),
}
"""For when it changes the proposals, and for when it does not."""


@dataclass
class Materials:
    """What the classifiers' files hold, as plain data that can go to a worker."""

    names: dict[str, str] = field(default_factory=dict)
    """The class of each IRI that the run knows."""
    shapes: bytes = b""
    hierarchy: list[tuple[str, str]] = field(default_factory=list)
    schemas: json_schema.RuleSchemas | None = None
    fingerprints: Mapping[str, Fingerprint] = field(default_factory=dict)

    def read_files(self, config: Classification, folder: Path) -> None:
        if config.schemas:
            self.schemas = json_schema.RuleSchemas.load(config.schemas, folder)
        if config.property_fingerprint:
            path = folder / config.property_fingerprint.fingerprints_from
            self.fingerprints = convert(jsonc.read(path), dict[str, Fingerprint], str(path))
        if config.shacl_shape and config.shacl_shape.shapes_from != FROM_ONTOLOGY:
            self.shapes = as_triples(str(folder / config.shacl_shape.shapes_from))
        tbox = config.taxonomic_narrowing
        if tbox and tbox.enabled and tbox.tbox_from != FROM_ONTOLOGY:
            self.hierarchy = narrowing.read_hierarchy(str(folder / tbox.tbox_from), self.names)


def classifiers(config: Classification, materials: Materials) -> dict[str, Classifier | None]:
    """By node name; `None` where the config has no slot."""
    shape = config.shacl_shape
    return {
        discriminator.NODE: config.discriminator
        and discriminator.DiscriminatorClassifier(config.discriminator),
        source.NODE: source.source_classifier if config.source else None,
        patterns.URL_NODE: config.url_pattern and patterns.UrlPatternClassifier(config.url_pattern),
        patterns.PATH_NODE: config.source_path
        and patterns.SourcePathClassifier(config.source_path),
        "classify:structural": PredicateClassifier(config.structural, "structural")
        if config.structural
        else None,
        "classify:rules": PredicateClassifier(config.rules, "rules") if config.rules else None,
        json_schema.NODE: json_schema.SchemaClassifier(config.schemas, materials.schemas)
        if materials.schemas
        else None,
        shacl_shape.NODE: shape
        and shacl_shape.ShaclShapeClassifier(
            materials.shapes, shape.priority, shape.shapes_from, materials.names
        ),
        fingerprint.NODE: config.property_fingerprint
        and fingerprint.FingerprintClassifier(config.property_fingerprint, materials.fingerprints),
        token_patterns.NODE: config.winknlp_entities
        and token_patterns.TokenPatternClassifier(config.winknlp_entities),
    }


def reviewers(config: Classification, materials: Materials) -> dict[str, Reviewer | None]:
    tbox = config.taxonomic_narrowing
    return {
        class_map.NODE: config.class_map and class_map.ClassMapCheck(config.class_map.classes),
        narrowing.NODE: narrowing.TaxonomicNarrowing(materials.hierarchy)
        if tbox and tbox.enabled
        else None,
    }
