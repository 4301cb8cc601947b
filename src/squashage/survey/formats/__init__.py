"""Published formats. Each file here knows one, by its documentation, and no other code does.

To add one, add a file with `recognise(table: Sample) -> Format | None`.
"""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from squashage.survey.likeness import share, spread

Row = Mapping[str, Any]


class Sample(NamedTuple):
    """What a recogniser is shown."""

    rows: Sequence[Row]
    """Some records, as they lie in the file."""
    name: str
    neighbours: Mapping[str, Sequence[Row]]
    """The tables of the same file, by name."""
    around: Sequence[Row] = ()
    """The objects that hold it."""

    def mostly(self, holds: Callable[[Row], object]) -> bool:
        # Most tables are of no format, which a few rows show.
        return any(map(holds, spread(self.rows, 5))) and share(map(holds, self.rows)) >= 0.9


@dataclass(frozen=True)
class Format:
    """The config that a format needs, and what it tells the rest of the survey."""

    name: str
    lines: Mapping[str, Any] = field(default_factory=dict)
    """For the table's entry in `input.records`."""
    class_field: str = ""
    identity: str = ""
    """Both are pointers."""
    reference_keys: frozenset[str] = frozenset()
    """In a nested object, these keys always hold a reference."""
    has_bare_keys: bool = False
    """A foreign key is a bare value, in a field that is named for its target and has no `_id`."""
    stub_keys: frozenset[str] = frozenset()
    """A nested object with no other keys stands for its target."""
    names_the_rest: str = ""
    """For a manifest, what the records in and below its folder are called."""
    note: str = ""
    refusal: tuple[str, str] | None = None
    """The cause and the fix, if it cannot be read as it is."""


@cache
def _recognisers() -> list[Callable[[Sample], Format | None]]:
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    return [import_module(f"{__name__}.{name}").recognise for name in names]


def format_of(table: Sample) -> Format | None:
    return next(filter(None, (recognise(table) for recognise in _recognisers())), None)
