"""A table: like rows at one place of some like files, and the config that reads them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from squashage.config.jsonc import Noted, without_notes
from squashage.model import pointers
from squashage.model.pointers import ANY, Steps
from squashage.model.values import key_text
from squashage.survey.formats import Format
from squashage.survey.layouts.paths import FileGroup
from squashage.survey.layouts.places import Place
from squashage.survey.weights import Answer

TABLE_FIELD = "_table"


@dataclass(eq=False)
class Table:
    """Every place that has objects in an array or a map may be one, and so may a single object."""

    steps: Steps
    """To each row; for a table that is saved by column, to the object of its columns."""
    place: Place
    rows: list[dict[str, Any]]
    """Some of them, where they are objects."""
    lines: dict[str, Any] = field(default_factory=dict)
    """Of its entry in `input.records`. Their pointers start at the file's top level."""
    group: FileGroup = field(init=False)
    name: str = ""
    """What the file calls it."""
    is_grouped: bool = False
    """The keys on the way name what its rows are grouped by, and not the rows."""
    is_one_of_several: bool = False
    key_field: str = ""
    """The field that gets the key that each row lies under."""
    class_field: str = ""
    """The field that gets the name of each row's table, where one pointer finds several."""
    tree_key: str = ""
    """The field in which rows hold more like themselves."""
    format: Format | None = None
    keys: frozenset[str] = frozenset()
    """Those that its rows were seen to have, as they lie in the file."""
    parent: "Table | None" = None
    """The table whose records hold this one's."""
    way: Steps = ()
    """To its rows from one of those records."""
    inner: list["Table"] = field(default_factory=list)
    """The tables in its rows, whether or not theirs are things."""
    is_a_thing: Answer = field(default_factory=lambda: Answer({}))
    """Asked of a table with a parent. Any other is one."""
    own_key: str = ""
    """The field that seems to be its rows' id or code."""
    key_in_parent: str = ""
    """That field, or else their name, if it tells apart the rows of one parent."""
    note: str = ""
    """Where the survey fell back: a sentence for the user, with what to try."""

    @classmethod
    def at(cls, place: Place) -> "Table":
        return cls(place.steps, place, place.objects)

    @property
    def pointer(self) -> str:
        """As a classifier's `records` names it."""
        if self.parent is None:
            return pointers.spell(self.steps)
        return self.parent.pointer + pointers.spell(self.way)

    @property
    def holds(self) -> list["Table"]:
        return [table for table in self.inner if table.is_a_thing]

    @property
    def has_a_file_each(self) -> bool:
        """Whether each row is all of its file, but for envelopes."""
        return self.parent is None and not self.place.is_in_rows and ANY not in self.place.steps

    def tables_above(self) -> Iterator["Table"]:
        if self.parent is not None:
            yield self.parent
            yield from self.parent.tables_above()

    def with_all_held(self) -> Iterator["Table"]:
        yield self
        for table in self.holds:
            yield from table.with_all_held()

    def with_all_inside(self) -> Iterator["Table"]:
        """Things or not."""
        yield self
        for table in self.inner:
            yield from table.with_all_inside()

    @property
    def own_ids(self) -> list[str]:
        """The pointers that the layout or the format says are ids."""
        ids = [self.format.identity] if self.format and self.format.identity else []
        return [*ids, pointers.spell([self.key_field])] if self.key_field else ids

    def holds_references(self, steps: Steps) -> bool:
        """Whether the format says so of the field at these steps."""
        return (
            len(steps) > 1 and self.format is not None and steps[-1] in self.format.reference_keys
        )

    def only_says_where_it_lay(self, key: str) -> bool:
        """Whether the survey added this field, and not as the record's id."""
        is_added = key in self.lines.get("add", ()) and key not in self.keys
        return is_added and pointers.spell([key]) not in self.own_ids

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

    def entry(self) -> dict[str, Any]:
        """For `input.records`, or for its parent's `holds`."""
        at = self.way if self.parent else self.steps
        lead = pointers.spell(self.steps[: len(self.steps) - len(at)]) if self.parent else ""
        entry = ({"at": pointers.spell(at)} if at else {}) | _from_inside(self.lines, lead)
        holds: list[Any] = [
            Noted(shortest(one.entry()), _why(one.is_a_thing)) for one in self.holds
        ]
        if self.tree_key:
            tree = {"at": pointers.spell([self.tree_key, ANY]), "recursive": True}
            holds.append(Noted(tree, "A tree: these are like the record that holds them."))
        return entry | {"holds": holds} if holds else entry


def shortest(entry: dict[str, Any]) -> Any:
    return entry["at"] if list(without_notes(entry)) == ["at"] else entry


def _from_inside(lines: dict[str, Any], lead: str) -> dict[str, Any]:
    """The pointers of a table inside a record start at that record."""
    inside = dict(lines)
    if type(lines.get("columns")) is str:
        inside["columns"] = lines["columns"].removeprefix(lead)
    if "add" in lines:
        inside["add"] = {name: source.removeprefix(lead) for name, source in lines["add"].items()}
    return inside


def _why(answer: Answer) -> str:
    reasons, against = ("; ".join(answer.reasons(side)) for side in (1, -1))
    against = against and f"\n  Against: {against}."
    return f"Records, by {answer.margin:.0f} points.\n  For: {reasons}.{against}"


def repeating_field(rows: Sequence[dict[str, Any]], values: Sequence[Any]) -> str | None:
    """The field in which each row has its value."""
    if not rows or len(rows) != len(values):
        return None
    texts = list(map(key_text, values))
    for name in rows[0]:
        if all(key_text(row.get(name)) == text for row, text in zip(rows, texts, strict=True)):
            return name
    return None
