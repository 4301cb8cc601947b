"""`closedEnum` and `openVocabulary`: whether the shapes hold a field to the values seen."""

from collections.abc import Iterator, Mapping
from typing import Any

from squashage.model import pointers
from squashage.model.values import excerpt
from squashage.operations.operation import Operation, Refiner
from squashage.operations.refiner import RefineWarning, forget_hints, kinds_of
from squashage.schemas import keywords
from squashage.schemas.editing import Editor
from squashage.schemas.keywords import Schema

_CLOSED, _OPEN = "x-squashage-closed-enum", "x-squashage-open-vocab"
_SCALARS = {"string", "integer", "number", "boolean"}


class ClosedEnum(Operation):
    key = "closedEnum"
    settings = list[str]

    def refine(self, refiner: Refiner, said: list[str]) -> None:
        for name, field in refiner.each(said):
            leaves = [leaf for leaf in refiner.leaves(field.schema) if kinds_of(leaf) & _SCALARS]
            if not leaves or not all(map(_known_values, leaves)):
                cause = f"{name!r} has no short list of single values to close on."
                refiner.warn("NO_VALUES", f"{cause} Remove it here.")
                continue
            for leaf in leaves:
                values = _known_values(leaf)
                forget_hints(leaf)
                leaf["enum"] = values + [None] * ("null" in kinds_of(leaf) and None not in values)
            field.schema[_CLOSED] = True


class OpenVocabulary(Operation):
    key = "openVocabulary"
    settings = list[str]

    def refine(self, refiner: Refiner, said: list[str]) -> None:
        for _, field in refiner.each(said):
            for leaf in refiner.leaves(field.schema):
                leaf.pop("enum", None)
                leaf.pop(_CLOSED, None)
            field.schema[_OPEN] = True


def _known_values(leaf: Schema) -> list[Any]:
    if kinds_of(leaf) & {"array", "object"}:
        return []
    return list(leaf.get("enum") or leaf.get(keywords.DISTINCT) or leaf.get("examples") or ())


def widenings(
    earlier: Schema, final: Schema, refinement: Mapping[str, Any]
) -> Iterator[RefineWarning]:
    """Of each list that has taken in values since its final was last written."""
    for name in refinement.get(ClosedEnum.key, ()):
        before, now = _closed_values(earlier, name), _closed_values(final, name)
        new = [excerpt(value) for value in now if value not in before and value is not None]
        if before and new:
            message = (
                f"closedEnum: {name!r} now also allows {', '.join(new)}, which the dump has. If "
                "that is a fault, mend the dump and run this again. 'squashage build' alone holds "
                "a dump to the list as it is."
            )
            yield RefineWarning("CLOSED_ENUM_WIDENED", message)


def _closed_values(final: Schema, name: str) -> list[Any]:
    editor = Editor(final, {})
    return [
        value
        for field in editor.fields(pointers.parse_field(name))
        if field.schema.get(_CLOSED)
        for leaf in editor.leaves(field.schema)
        for value in leaf.get("enum", ())
    ]
