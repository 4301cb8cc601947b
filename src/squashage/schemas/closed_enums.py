"""Noticing that a `closedEnum` has taken in values since its final was last written."""

from collections.abc import Iterator
from typing import Any

from squashage.config.refinement import Refinement
from squashage.model import pointers
from squashage.model.values import excerpt
from squashage.schemas import keywords
from squashage.schemas.editing import Editor
from squashage.schemas.keywords import Schema
from squashage.schemas.refiner import RefineWarning


def widenings(earlier: Schema, final: Schema, refinement: Refinement) -> Iterator[RefineWarning]:
    for name in refinement.closed_enum:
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
        if field.schema.get(keywords.CLOSED)
        for leaf in editor.leaves(field.schema)
        for value in leaf.get("enum", ())
    ]
