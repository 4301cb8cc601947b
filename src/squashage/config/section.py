"""What every part of a config has in common."""

from typing import Annotated

import msgspec


class Section(msgspec.Struct, rename="camel", forbid_unknown_fields=True, omit_defaults=True):
    pass


Text = Annotated[str, msgspec.Meta(min_length=1)]
Positive = Annotated[int, msgspec.Meta(ge=1)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
NOT_EMPTY = msgspec.Meta(min_length=1)

# The loader checks each value whose type carries one of these formats.
Pointer = Annotated[str, msgspec.Meta(extra_json_schema={"format": "json-pointer"})]
Pointers = Pointer | Annotated[list[Pointer], NOT_EMPTY]
Origin = Annotated[str, msgspec.Meta(extra_json_schema={"format": "table-pointer"})]
"""The pointer of a table. The empty one is that of the records at a file's top level."""
Iri = Annotated[str, msgspec.Meta(extra_json_schema={"format": "iri"})]


def as_list(value: str | list[str] | None) -> list[str]:
    return [value] if isinstance(value, str) else list(value or ())
