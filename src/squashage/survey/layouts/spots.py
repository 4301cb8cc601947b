"""A place in a file where a table was found."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from squashage.records import pointers
from squashage.records.pointers import Steps
from squashage.records.values import encode, key_text
from squashage.survey.likeness import share, spread


@dataclass
class Spot:
    """Where a table's records lie, and the lines of `input.records` that read them."""

    steps: Steps
    """To each record; for a table that is saved by column, to the object of its columns."""
    count: int
    size: int
    """In bytes. Both figures are of the outlines, and so may be too low."""
    rows: list[dict[str, Any]] = field(default_factory=list)
    """Some of its records, where they are objects."""
    lines: dict[str, Any] = field(default_factory=dict)
    name: str = ""
    """What the file calls the table."""
    has_no_name: bool = False
    """The keys on the way name what it is grouped by."""
    is_one_of_several: bool = False
    key_field: str = ""
    """The field that gets the key that each record lies under."""
    class_field: str = ""
    """The field that gets the name of each record's table, where one pointer finds several."""
    tree_key: str = ""
    """The field in which records hold more like themselves."""
    doubt: str = ""

    @property
    def pointer(self) -> str:
        return pointers.spell(self.steps)

    def add(self, names: Sequence[str], source: str, values: Sequence[Any] = ()) -> str:
        """Gives each record a field. `values` are those of `rows`, which may hold them already."""
        added = self.lines.setdefault("add", {})
        name = repeating_field(self.rows, values)
        if name is None or name in added:
            taken = {key for row in self.rows for key in row} | added.keys()
            name = unused_name(names, taken | set(self.lines.get("columns", ())))
        added[name] = source
        return name


def repeating_field(rows: Sequence[dict[str, Any]], values: Sequence[Any]) -> str | None:
    """The field in which each row has its value."""
    if not rows or len(rows) != len(values):
        return None
    for name in rows[0]:
        pairs = zip(rows, values, strict=True)
        if all(key_text(row.get(name)) == key_text(value) is not None for row, value in pairs):
            return name
    return None


def unused_name(names: Sequence[str], taken: Iterable[str]) -> str:
    taken = set(taken)
    name = next((name for name in names if name not in taken), names[-1])
    while name in taken:
        name = "_" + name
    return name


def size_of(values: Sequence[Any]) -> int:
    sample = spread(values, 30)
    return len(encode(sample)) * len(values) // max(len(sample), 1)


def mostly(kind: type, values: Sequence[Any], least: float = 0.8) -> bool:
    """Nulls do not count."""
    return share(type(value) is kind for value in values if value is not None) >= least


def of_type(kind: type, values: Iterable[Any]) -> list[Any]:
    return [value for value in values if type(value) is kind]
