"""From the `classification` section to its classifiers."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import msgspec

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
from squashage.graphs.graph_files import as_triples
from squashage.model.pointers import Steps, parse

Slot = TypeVar("Slot")
Made = TypeVar("Made")
Reviewer = Callable[[list[Proposal]], list[Proposal]]
"""A classifier that reads the others' proposals. It returns the same list if it changes nothing."""

NODE_PREFIX = "classify:"
FROM_ONTOLOGY = "ontology"
REVIEWER_OUTPUTS = {
    class_map.NODE: ("validated", "no-match"),
    narrowing.NODE: ("narrowed", "no-op"),
}
"""For when it changes the proposals, and for when it does not."""


class Materials(msgspec.Struct):
    """What the classifiers' files hold, as plain data that can go to a worker."""

    names: dict[str, str] = {}
    """The class of each IRI that the run knows."""
    shapes: bytes = b""
    hierarchy: list[tuple[str, str]] = []
    schemas: json_schema.RuleSchemas | None = None
    fingerprints: Mapping[str, Fingerprint] = {}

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


def _if_set(slot: Slot | None, make: Callable[[Slot], Made]) -> Made | None:
    return make(slot) if slot else None


def classifiers(config: Classification, materials: Materials) -> dict[str, Classifier | None]:
    """By node name; `None` where the config has no slot."""
    return {
        discriminator.NODE: _if_set(config.discriminator, discriminator.DiscriminatorClassifier),
        source.NODE: source.source_classifier if config.source else None,
        patterns.URL_NODE: _if_set(config.url_pattern, patterns.UrlPatternClassifier),
        patterns.PATH_NODE: _if_set(config.source_path, patterns.SourcePathClassifier),
        "classify:structural": _if_set(
            config.structural, lambda rules: PredicateClassifier(rules, "structural")
        ),
        "classify:rules": _if_set(config.rules, lambda rules: PredicateClassifier(rules, "rules")),
        json_schema.NODE: _if_set(
            materials.schemas, lambda loaded: json_schema.SchemaClassifier(config.schemas, loaded)
        ),
        shacl_shape.NODE: _if_set(
            config.shacl_shape,
            lambda slot: shacl_shape.ShaclShapeClassifier(
                materials.shapes, slot.priority, slot.shapes_from, materials.names
            ),
        ),
        fingerprint.NODE: _if_set(
            config.property_fingerprint,
            lambda slot: fingerprint.FingerprintClassifier(slot, materials.fingerprints),
        ),
        token_patterns.NODE: _if_set(
            config.winknlp_entities, token_patterns.TokenPatternClassifier
        ),
    }


def reviewers(config: Classification, materials: Materials) -> dict[str, Reviewer | None]:
    narrows = config.taxonomic_narrowing and config.taxonomic_narrowing.enabled
    return {
        class_map.NODE: _if_set(
            config.class_map, lambda slot: class_map.ClassMapCheck(slot.classes)
        ),
        narrowing.NODE: narrowing.TaxonomicNarrowing(materials.hierarchy) if narrows else None,
    }


def clues(config: Classification) -> list[Steps] | None:
    """The fields that decide a record's class, with its table. `None` if any field may."""
    reads_more = (
        *(config.source, config.url_pattern, config.structural, config.rules, config.schemas),
        *(config.shacl_shape, config.property_fingerprint, config.winknlp_entities),
    )
    given = config.discriminator or []
    listed = given if isinstance(given, list) else [given]
    fields = [field for one in listed for field in (one.pointer, one.fallback)]
    fields += [step.pointer for step in config.reclass]
    return None if any(reads_more) else list(map(parse, dict.fromkeys(filter(None, fields))))
