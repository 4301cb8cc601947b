"""Our annotations in JSON Schemas, and the standard's keywords that hold subschemas.

An annotation that only one operation reads is named in that operation's file.
"""

import pickle
from collections.abc import Iterator
from typing import Any

Schema = dict[str, Any]
DIALECT = "https://json-schema.org/draft/2020-12/schema"

# On a class.
CLASS = "x-squashage-class"
LABEL = "x-squashage-rdfs-label"
SUBJECT = "x-squashage-subject-iri"
REFINEMENT = "x-squashage-refinement"
"""A digest of the refinement that a final was made with."""
# On an object.
DROPPED = "x-squashage-dropped"
MAP = "x-squashage-map"
# On a field.
SOURCE_KEY = "x-squashage-source-key"
NAME = "x-squashage-name"
IRI = "x-squashage-iri-promotion"
ORDERED = "x-squashage-ordered"
FORMAT = "x-squashage-format"
DISTINCT = "x-squashage-distinct-values"
DISCRIMINATOR = "x-squashage-discriminator"
OBSERVED = "x-squashage-observed"
"""The `HINTS` beside it are what induction saw, and are not enforced."""
HINTS = ("enum", "minimum", "maximum")

_ONE = (
    "additionalItems additionalProperties contains contentSchema else if items not propertyNames "
    "then unevaluatedItems unevaluatedProperties allOf anyOf oneOf prefixItems"
).split()
_BY_NAME = "$defs definitions dependencies dependentSchemas patternProperties properties".split()
_HOLDING = frozenset(_ONE + _BY_NAME)


def subschemas(schema: Schema) -> Iterator[tuple[tuple[str, ...], Schema]]:
    """The schemas directly inside, each with the steps to it. A key named `$ref` stays data."""
    if _HOLDING.isdisjoint(schema):
        return
    for keyword in filter(schema.__contains__, _ONE):
        value = schema[keyword]
        if isinstance(value, dict):
            yield (keyword,), value
        elif isinstance(value, list):
            yield from (((keyword, str(n)), s) for n, s in enumerate(value) if isinstance(s, dict))
    for keyword in filter(schema.__contains__, _BY_NAME):
        value = schema[keyword]
        if isinstance(value, dict):
            yield from (((keyword, key), s) for key, s in value.items() if isinstance(s, dict))


def all_schemas(schema: Schema) -> Iterator[Schema]:
    yield schema
    for _, inner in list(subschemas(schema)):
        yield from all_schemas(inner)


def copy_of(schema: Schema) -> Schema:
    # Far quicker than `deepcopy`.
    copy: Schema = pickle.loads(pickle.dumps(schema))
    return copy
