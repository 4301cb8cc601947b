"""The class is the one whose JSON Schema the record passes."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from squashage.classify.proposal import Proposal, strongest
from squashage.config.classification import SchemaRule
from squashage.model.record import Record
from squashage.schemas.bundle import DRAFT_7, Bundle, read_source
from squashage.schemas.catalogue import Catalogue, extracted_files
from squashage.schemas.validation import Validator, with_finite_numbers
from squashage.text.names import class_name

NODE = "classify:schema"


class RuleSchemas(NamedTuple):
    bundle: Bundle
    documents: list[str]
    """One for each rule."""

    @classmethod
    def load(cls, rules: list[SchemaRule], folder: Path) -> "RuleSchemas":
        paths = [folder / rule.schema_path for rule in rules]
        shared = extracted_files(path.parent for path in paths)
        return cls(*Catalogue.bundle_only(map(read_source, paths), map(read_source, shared)))


class SchemaClassifier:
    def __init__(self, rules: list[SchemaRule], schemas: RuleSchemas) -> None:
        self._tests = []
        for rule, document in zip(rules, schemas.documents, strict=True):
            name = class_name(rule.class_name)
            validator = Validator(schemas.bundle, document, dialect=DRAFT_7, formats=True)
            proposal = Proposal(name, rule.priority, (f"schema:{name} matched",), source=NODE)
            self._tests.append((validator.accepts, proposal))

    def __call__(self, record: Record) -> Sequence[Proposal]:
        data = with_finite_numbers(record.data)
        return strongest([proposal for accepts, proposal in self._tests if accepts(data)])
