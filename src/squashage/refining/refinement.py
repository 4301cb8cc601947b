"""A refinement: reading one, and applying it to a draft."""

import copy
import hashlib
from typing import Any, get_origin

import msgspec

from squashage.config.checking import convert
from squashage.config.section import Section
from squashage.model.values import encode_sorted
from squashage.operations import OPERATIONS
from squashage.operations.refiner import Refiner, RefineWarning, Surroundings
from squashage.schemas import keywords
from squashage.schemas.keywords import Schema

SCHEMA_ID = "https://squashage.dev/schemas/refinement.schema.json"
Refinement = dict[str, Any]
"""The keys of the file that say something, each with a value of its operation's type."""


def _optional(key: str, kind: Any) -> tuple[str, Any, Any]:
    container = get_origin(kind)
    return (key, kind, container()) if container in (list, dict) else (key, kind | None, None)


RefinementFile: Any = msgspec.defstruct(
    "Refinement",
    [
        ("schema", str | None, msgspec.field(name="$schema", default=None)),
        _optional("appliesTo", str),
        *[_optional(operation.key, operation.settings) for operation in OPERATIONS],
    ],
    bases=(Section,),
)
KEYS: tuple[str, ...] = RefinementFile.__struct_encode_fields__


def parse_refinement(content: object, place: str) -> Refinement:
    values = msgspec.structs.astuple(convert(content, RefinementFile, place))
    return {k: value for k, value in zip(KEYS, values, strict=True) if value not in (None, [], {})}


def refine(
    draft: Schema, refinement: Refinement, around: Surroundings
) -> tuple[Schema, list[RefineWarning]]:
    """A missing field gets a warning, and the rest goes on."""
    refiner = Refiner(copy.deepcopy(draft), refinement, around)
    for operation in OPERATIONS:
        if operation.key in refinement:
            refiner.operation = operation.key
            operation.refine(refiner, refinement[operation.key])
    final = refiner.schema
    if keywords.CLASS in final:
        final["$id"] = final[keywords.CLASS]
    final[keywords.REFINEMENT] = digest_of(refinement)
    if refinement.get("appliesTo") not in (None, draft.get("title")):
        message = f"appliesTo says {refinement['appliesTo']!r}, but the file's name decides."
        refiner.warnings.append(RefineWarning("APPLIES_TO_MISMATCH", message))
    return final, refiner.warnings


def digest_of(refinement: Refinement) -> str:
    return hashlib.sha256(encode_sorted(refinement)).hexdigest()[:12]
