"""`input.records` and `input.where`, compiled: which tables each file has, and how to read them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from squashage.config import model
from squashage.config.predicates import compile_predicate, paths_in
from squashage.config.section import as_list
from squashage.errors import ConfigError
from squashage.model import pointers
from squashage.model.pointers import ANY, Steps
from squashage.model.record import Parent
from squashage.sources.globs import is_selected

KEY, FILE, FOLDER, FOLDERS = "$key", "$file", "$folder", "$folders"
_OF_THE_PATH = (FILE, FOLDER, FOLDERS)


class Take(NamedTuple):
    """Something to pick up on the way down to a table's records."""

    field: str | None
    """The field that it becomes. `None` stands for the names of the columns."""
    depth: int
    """How many steps of the table's pointer lead to where it lies."""
    steps: Steps
    """The way on from there. No step means the key that the last one went through."""


class Table(NamedTuple):
    """One entry of `input.records`."""

    origin: str = ""
    """The pointer as it was written, by which a classifier may name the table."""
    steps: Steps = ()
    place: str = ""
    """In the config, for messages."""
    takes: tuple[Take, ...] = ()
    from_path: tuple[tuple[str, str], ...] = ()
    """Fields that get `$file`, `$folder` or `$folders`."""
    has_rows: bool = False
    columns: tuple[str, ...] = ()
    by_column: bool = False
    wrappers: tuple[Steps, ...] = ()
    typed_values: str | None = None
    tree: tuple[str, Steps] | None = None
    """The field that holds a record's children, and the way to a child's id."""
    reshapes: bool = False
    """Whether a record is anything but the value as it lies in the file."""
    envelope: tuple[Steps, ...] | None = None
    """Set if each record is a response's envelope too: the members that only carry it."""
    holds: Sequence["Table"] = ()
    """The tables inside each record. A recursive one is among its own."""
    edge: str = ""
    """For a table inside a record, the predicate that leads from there to its records."""
    has_family: bool = False
    """Whether it has any of those three."""
    prefixes: Mapping[str, str] = {}
    """By field, the texts that stand for null."""

    @property
    def lead(self) -> Steps:
        """For a table inside a record, the keys that lead to its array, map or one object."""
        return self.steps[: self.steps.index(ANY)] if ANY in self.steps else self.steps


class Route(NamedTuple):
    """What is left of a table's pointer some way into a value, and what was picked up so far."""

    steps: Steps
    table: Table
    taken: tuple[tuple[str | None, Any], ...] = ()
    parent: "Parent | Skeleton | None" = None
    way: tuple[str | int, ...] = ()
    """The keys and positions that it has gone through since its parent."""

    @property
    def depth(self) -> int:
        return len(self.table.steps) - len(self.steps)


@dataclass(eq=False)
class Skeleton:
    """A record that is too large for one piece, without the records that it holds."""

    route: Route
    offset: int
    line: int
    text: bytes = b""
    contents: bytes = b""
    """A hash of all its bytes."""


Routes = tuple[Route, ...]
TOP_LEVEL = Route((), Table())
"""No pointer: an object is a record, and an array is its elements."""


class FileLayout(NamedTuple):
    """Where one file's records lie."""

    routes: Routes = ()
    otherwise: Route = TOP_LEVEL
    """For a top-level value that no pointer fits."""

    @property
    def has_bare_records(self) -> bool:
        """Whether its records are its top-level objects, or those of its array, as they stand."""
        table = self.otherwise.table
        return not (self.routes or table.reshapes or table.has_family or table.tree)


class Reading:
    """How a run turns its files' values into records."""

    def __init__(self, config: model.Input, most_failures: float = math.inf) -> None:
        self.most_failures = most_failures
        """One more stops the run, so there is no use in reading on."""
        self.keeps_envelope = config.keep_envelope is not False
        self.where = None
        self.where_paths: dict[str, Steps] = {}
        if config.where is not None:
            self.where = compile_predicate(config.where, "input.where")
            self.where_paths = {
                f"input.where {path}": pointers.parse(path) for path in paths_in(config.where)
            }
        self.expected = list(self.where_paths)
        """What the config asks for. Whatever no record makes use of gets a warning."""
        self._tables: list[tuple[Table, list[str]]] = []
        entries = config.records if isinstance(config.records, list) else [config.records]
        for number, entry in enumerate(entries):
            place = f"input.records[{number}]" if entries is config.records else "input.records"
            if isinstance(entry, str):
                self._tables.append((Table(entry, pointers.parse(entry), place), []))
            elif entry is not None:
                self._tables.append((_in_a_file(entry, place), as_list(entry.files)))
                self.expected += _expectations(entry, place)
        self.edges = sorted({edge for table, _ in self._tables for edge in _edges(table)})
        """The predicates that lead from records to those inside them."""
        self.has_pointers = any(table.origin for table, _ in self._tables)
        self._by_file = any(globs for _, globs in self._tables)
        self._layout = lru_cache(maxsize=4)(self._make_layout)

    def layout_of(self, file: str) -> FileLayout:
        return self._layout(file if self._by_file else "")

    def _make_layout(self, file: str) -> FileLayout:
        routes = [
            Route(table.steps, table) for table, globs in self._tables if is_selected(file, globs)
        ]
        otherwise = next((route for route in routes if not route.steps), TOP_LEVEL)
        pointed = tuple(route for route in routes if route.steps)
        return FileLayout(pointed, otherwise)


def _in_a_file(entry: model.Table, place: str) -> Table:
    table = _compile(entry, place, entry.at or "")
    if entry.tree and entry.holds:
        fix = "Remove 'tree', and list its children in 'holds' with 'recursive'."
        raise ConfigError("CONFIG_INVALID", "it has both 'tree' and 'holds'", place, fix)
    return table._replace(
        tree=(entry.tree.children, pointers.parse(entry.tree.pointer)) if entry.tree else None,
        envelope=None if entry.envelope is None else tuple(map(pointers.parse, entry.envelope)),
        has_family=bool(entry.holds) or entry.envelope is not None,
    )


def _inner_entries(entry: model.Rows, place: str) -> Iterator[tuple[model.InnerTable, str]]:
    for number, inner in enumerate(entry.holds):
        table = model.InnerTable(at=inner) if isinstance(inner, str) else inner
        yield table, f"{place}.holds[{number}]"


def _in_a_record(entry: model.InnerTable, place: str, outer: Table) -> Table:
    table = _compile(entry, place, outer.origin + (entry.at or ""))
    if not table.lead or set(table.steps[len(table.lead) :]) - {ANY}:
        fix = "Write it as /tracks/*. If a * comes before a key, give that place a table too."
        raise ConfigError("CONFIG_INVALID", "'at' must be keys, and then only *", place, fix)
    for other in outer.holds:
        if all(map(str.__eq__, other.lead, table.lead)):
            cause = f"its records are among those of {other.place}"
            raise ConfigError("CONFIG_INVALID", cause, place, "Remove one of the two.")
    table = table._replace(edge=entry.edge or table.lead[-1], has_family=True)
    if not entry.recursive:
        return table
    if entry.holds or entry.unwrap or entry.typed_values:
        cause = "'recursive' reads these records as the one that holds them is read"
        fix = "Remove 'holds', 'unwrap' and 'typedValues' here."
        raise ConfigError("CONFIG_INVALID", cause, place, fix)
    return table._replace(
        origin=outer.origin,
        holds=outer.holds,
        wrappers=outer.wrappers,
        typed_values=outer.typed_values,
        prefixes=outer.prefixes,
        reshapes=table.reshapes or outer.reshapes,
    )


def _edges(table: Table) -> Iterator[str]:
    for inner in table.holds:
        yield inner.edge
        if inner.holds is not table.holds:
            yield from _edges(inner)


def _compile(entry: model.Rows, place: str, origin: str) -> Table:
    steps = pointers.parse(entry.at) if entry.at else ()
    if entry.prefixes and entry.typed_values != "json-ld":
        fix = 'Add "typedValues": "json-ld", or remove them.'
        raise ConfigError("CONFIG_INVALID", "'prefixes' are for JSON-LD's ids", place, fix)
    if entry.by_column:
        if entry.columns is not None:
            cause = "with 'byColumn' the columns name themselves"
            raise ConfigError("CONFIG_INVALID", cause, place, "Remove 'columns'.")
        # Once the columns are turned into rows, each row is a member like any other.
        steps = (*steps, ANY)
    takes = [
        _take(field, source, steps, f"{place}.add.{field}")
        for field, source in entry.add.items()
        if source not in _OF_THE_PATH
    ]
    if isinstance(entry.columns, str):
        takes.append(_take(None, entry.columns, steps, f"{place}.columns"))
    has_rows = entry.columns is not None
    holds: list[Table] = []
    table = Table(
        origin,
        steps,
        place,
        tuple(takes),
        tuple((field, source) for field, source in entry.add.items() if source in _OF_THE_PATH),
        has_rows,
        tuple(entry.columns) if isinstance(entry.columns, list) else (),
        entry.by_column,
        tuple(map(pointers.parse, as_list(entry.unwrap))),
        entry.typed_values,
        reshapes=bool(entry.add or has_rows or entry.unwrap or entry.typed_values),
        holds=holds,
        prefixes=entry.prefixes,
    )
    for inner, inner_place in _inner_entries(entry, place):
        holds.append(_in_a_record(inner, inner_place, table))
    return table


def _take(field: str | None, source: str, to_records: Steps, place: str) -> Take:
    """`/*/name` beside the records at `/*/data/*` is `name`, one step in."""
    if source == KEY:
        if ANY not in to_records:
            fix = "Put a * in 'at', as in /items/*."
            raise ConfigError("CONFIG_INVALID", "these records lie under no key", place, fix)
        return Take(field, len(to_records) - to_records[::-1].index(ANY), ())
    if source.startswith("$"):
        fix = f"Use {KEY}, {FILE}, {FOLDER} or a pointer."
        raise ConfigError("CONFIG_INVALID", f"{source!r} stands for nothing", place, fix)
    steps = pointers.parse(source, place)
    depth = 0
    while depth < min(len(steps), len(to_records)) and steps[depth] == to_records[depth]:
        depth += 1
    rest = steps[depth:]
    if depth and rest == (KEY,):
        return Take(field, depth, ())
    if depth == len(to_records) or not rest or rest[0] == ANY or KEY in rest:
        fix = "Start it as 'at' starts, and go on with the key of a value beside the records."
        raise ConfigError("CONFIG_INVALID", f"{source} does not lie around the records", place, fix)
    return Take(field, depth, rest)


def _expectations(entry: model.Rows, place: str) -> list[str]:
    expected = [place, *(added_place(place, field) for field in entry.add)]
    expected += [wrapper_place(place, pointers.parse(w)) for w in as_list(entry.unwrap)]
    if entry.typed_values:
        expected.append(f"{place}.typedValues")
    if isinstance(entry, model.Table) and entry.tree:
        expected.append(f"{place}.tree")
    for inner, its_place in _inner_entries(entry, place):
        expected += _expectations(inner, its_place)
        if inner.typed_values and inner.typed_values == entry.typed_values:
            # It is said of the whole dump, and need not show in each table.
            expected.remove(f"{its_place}.typedValues")
    return expected


def added_place(table_place: str, field: str) -> str:
    return f"{table_place}.add.{field}"


def wrapper_place(table_place: str, wrapper: Steps) -> str:
    return f"{table_place}.unwrap {pointers.spell(wrapper)}"
