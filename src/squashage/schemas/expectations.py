"""Which values surely fit their place's schemas, so that the validator need not see their record.

Only the keywords that induction writes are known here. Any other leaves the value to the validator,
which alone finds and words a mismatch.
"""

from typing import Any

from squashage.schemas import keywords
from squashage.schemas.keywords import Schema
from squashage.schemas.view import View

# A view follows `$ref`, `allOf` and `anyOf`. The walk counts `required` keys, and goes inside.
_UNDERSTOOD = {"$ref", "allOf", "anyOf", "type", "enum", "required", "properties", "items"}
_WITHOUT_EFFECT = {"$defs", "$comment", "definitions", "title", "description", "format"}


def surely_fitting(view: View, kind: str) -> bool | frozenset[Any]:
    """Of the values of that type: all, none, or those in a set. What is inside one is left open.

    A value is held to every branch of an `anyOf` that takes its type, which errs on the safe side.
    """
    schemas = view.schemas(kind)
    if not view.all_take(kind) or not all(map(_is_understood, schemas)):
        return False
    lists = [schema["enum"] for schema in schemas if "enum" in schema]
    if not lists:
        return True
    # Python takes 1 for `true`, so numbers are left to the validator.
    listed = [{one for one in choices if type(one) is str or one is None} for choices in lists]
    return kind in ("string", "null") and frozenset(set.intersection(*listed))


def _is_understood(schema: Schema) -> bool:
    # A view has no place for the schema `false`.
    inside = [schema.get("items", {}), *schema.get("properties", {}).values()]
    return all(type(one) is dict for one in inside) and all(
        keyword in _UNDERSTOOD or _has_no_effect(keyword, schema) for keyword in schema
    )


def _has_no_effect(keyword: str, schema: Schema) -> bool:
    if keyword == "additionalProperties":
        return schema[keyword] is True
    is_a_hint = keyword in keywords.HINTS and bool(schema.get(keywords.OBSERVED))
    return is_a_hint or keyword in _WITHOUT_EFFECT or keyword.startswith("x-")
