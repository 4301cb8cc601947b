"""What a plugin may import. docs/plugins.md shows it in use."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from squashage.classify import cascade
from squashage.classify.proposal import Proposal
from squashage.config.checking import convert
from squashage.config.classification import Classification
from squashage.errors import ConfigError
from squashage.nodes.emitter import Iri, Literal
from squashage.nodes.record_nodes import classifier_node, reviewer_node, squash
from squashage.nodes.record_state import RecordState
from squashage.nodes.registry import Registry
from squashage.schemas.bundle import read_source
from squashage.schemas.catalogue import Catalogue, extracted_files
from squashage.schemas.keywords import DIALECT
from squashage.schemas.validation import Validator

__all__ = [
    "Iri",
    "Literal",
    "Proposal",
    "RecordState",
    "Registry",
    "classifier_node_for",
    "load_schema",
    "squash",
]


def classifier_node_for(
    slot: str, config: Any, folder: str | Path = "."
) -> Callable[[RecordState], str]:
    """A built-in classifier as a node. `config` is what `classification.<slot>` would hold."""
    section = convert({slot: config}, Classification, "classifier_node_for")
    materials = cascade.Materials()
    materials.read_files(section, Path(folder))
    for classifier in filter(None, cascade.classifiers(section, materials).values()):
        return classifier_node(classifier)
    for name, reviewer in cascade.reviewers(section, materials).items():
        if reviewer is not None:
            return reviewer_node(reviewer, cascade.REVIEWER_OUTPUTS[name])
    raise ConfigError("PLUGIN_INVALID", f"{slot!r} with this config is no classifier")


def load_schema(path: str | Path) -> Callable[[Any], Sequence[str]]:
    """A check that lists a record's faults. The schema may use core and shared ones."""
    shared: Iterable[Path] = extracted_files([Path(path).parent])
    bundle, (document,) = Catalogue.bundle_only([read_source(Path(path))], map(read_source, shared))
    validator = Validator(bundle, document, dialect=DIALECT)
    validator.check()
    return lambda record: [
        f"{mismatch.field}: {mismatch.message}"
        for mismatch in validator.mismatches(record)
        if not mismatch.only_observed
    ]
