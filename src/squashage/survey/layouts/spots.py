"""A place in some like files, and a table that was found there."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.model.values import encode, key_text
from squashage.survey.likeness import share, spread

ROWS_KEPT = 200
TABLE_FIELD = "_table"


class Holders(Enum):
    """How the like values at one place stand to each other."""

    ONE = "there is just one"
    FILES = "each is a file, or the only one in its file"
    ROWS = "they are an array's elements, or a file's lines"


class Place(NamedTuple):
    """Where the search for tables has got to."""

    steps: Steps
    holders: Holders
    around: tuple[tuple[Steps, Any], ...] = ()
    """One example of each object on the way here, the nearest last."""

    def into(self, step: str, holders: Holders | None = None) -> "Place":
        return Place((*self.steps, step), holders or self.holders, self.around)

    def pointer_to(self, step: str) -> str:
        return pointers.spell((*self.steps, step))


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

    @classmethod
    def of_objects(cls, steps: Steps, objects: list[dict[str, Any]]) -> "Spot":
        return cls(steps, len(objects), size_of(objects), spread(objects, ROWS_KEPT))

    @property
    def pointer(self) -> str:
        return pointers.spell(self.steps)

    def add(self, names: Sequence[str], source: str, values: Sequence[Any] = ()) -> str:
        """Gives each record a field, under the first of the names that is free.

        `values` are those that `rows` would get. If a field holds them already, that is used.
        """
        added = self.lines.setdefault("add", {})
        name = repeating_field(self.rows, values)
        if name is None or name in added:
            taken = {key for row in self.rows for key in row} | added.keys()
            name = next((name for name in names if name not in taken), names[-1])
            while name in taken:
                name = "_" + name
        added[name] = source
        return name


def repeating_field(rows: Sequence[dict[str, Any]], values: Sequence[Any]) -> str | None:
    """The field in which each row has its value."""
    if not rows or len(rows) != len(values):
        return None
    texts = list(map(key_text, values))
    for name in rows[0]:
        if all(key_text(row.get(name)) == text for row, text in zip(rows, texts, strict=True)):
            return name
    return None


def size_of(values: Sequence[Any]) -> int:
    sample = spread(values, 30)
    return len(encode(sample)) * len(values) // max(len(sample), 1)


def mostly(kind: type, values: Iterable[Any], least: float = 0.8) -> bool:
    """Nulls do not count."""
    return share(type(value) is kind for value in values if value is not None) >= least


def of_type(kind: type, values: Iterable[Any]) -> list[Any]:
    return [value for value in values if type(value) is kind]


def elements_of(values: Iterable[Any]) -> list[Any]:
    """The values, with each array's elements in its place."""
    return [item for value in values for item in (value if type(value) is list else [value])]


def found_at(steps: Steps, values: Iterable[Any]) -> list[Any]:
    return [found for value in values for found in pointers.find_all(value, steps)]
