"""A field that may be a link, and how its values lead to records."""

import dataclasses
from dataclasses import dataclass
from typing import NamedTuple

from squashage.records.pointers import Steps
from squashage.survey.fields import Field


class Way(NamedTuple):
    """How a field's values lead to records."""

    form: str
    lead: str
    by: Steps
    to: str = ""
    """The one class that a bare id is looked for in."""


@dataclass
class Finding:
    field: Field
    way: Way
    hits: list[str | int] = dataclasses.field(default_factory=list)
    misses: list[str | int] = dataclasses.field(default_factory=list)
    targets: set[str] = dataclasses.field(default_factory=set)
    doubt: str = ""
    match: str | None = None
