"""From a value as it lies in its file to the plain record that every later step sees."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import ABSENT, Steps
from squashage.model.record import Failure
from squashage.model.trees import exact, same
from squashage.model.values import TYPE_NAMES, key_text
from squashage.sources.formats import stem_of
from squashage.sources.shaping.tables import FILE, FOLDER, Route, Table, added_place, wrapper_place
from squashage.sources.shaping.typed_values import plain_record

HEADER = object()
"""A row that repeats the names of the columns, and is no record."""


class Reshaper:
    """Names a row's cells, opens wrappers, reads typed values and adds fields, in that order."""

    def __init__(self) -> None:
        self.used: set[str] = set()
        """The places in the config that had an effect."""
        self.not_added: Counter[str] = Counter()
        """By place: the records that had another value in a field that was to be added."""

    def record(self, value: Any, route: Route, file: str) -> Any:
        table = route.table
        if table.has_rows and type(value) is not dict:
            value = _named_cells(value, dict(route.taken).get(None, list(table.columns)), table)
        if type(value) is not dict:
            return value
        for wrapper in table.wrappers:
            if _open_wrappers(value, wrapper):
                self.used.add(wrapper_place(table.place, wrapper))
        if table.typed_values:
            typed, value = value, plain_record(value, table.typed_values, table.prefixes, file)
            if (place := f"{table.place}.typedValues") not in self.used and value != typed:
                self.used.add(place)
        for field, taken in route.taken:
            if field is not None:
                self._add(value, field, taken, table)
        for field, source in table.from_path:
            if part := part_of_path(file, source):
                self._add(value, field, part, table)
        return value

    def branches(self, root: dict[str, Any], table: Table) -> Iterator[dict[str, Any]]:
        """A record and all below it, parents first. A child's id takes its place in its parent."""
        assert table.tree is not None
        field, to_id = table.tree
        waiting = [root]
        while waiting:
            record, children = waiting.pop(), []
            for position, child in enumerate(
                record[field] if type(record.get(field)) is list else ()
            ):
                own_id = pointers.resolve(child, to_id)
                if type(child) is dict and key_text(own_id) is not None:
                    self.used.add(f"{table.place}.tree")
                    record[field][position] = own_id
                    children.append(child)
            waiting += reversed(children)
            yield record

    def _add(self, record: dict[str, Any], field: str, value: Any, table: Table) -> None:
        place = added_place(table.place, field)
        self.used.add(place)
        own = record.get(field)
        if own is None:
            # Each record gets its own copy, which a tree or a plugin may change.
            record[field] = exact(value) if type(value) in (dict, list) else value
        elif not same(own, value) and (key_text(own) is None or key_text(own) != key_text(value)):
            self.not_added[place] += 1
            while field in record:
                field = f"_{field}"
            record[field] = exact(value)


def _named_cells(row: Any, names: Any, table: Table) -> Any:
    """A single value is a row of one cell."""
    if type(names) is not list or not names or not all(map(_is_a_name, names)):
        message = f"{table.place}.columns leads to no list of names. Mend it, or list the names."
        return Failure("parse", "COLUMNS_MISSING", message)
    if row == names and _is_header(row, table):
        return HEADER
    cells = row if type(row) is list else [row]
    record: dict[str, Any] = {}
    for position, cell in enumerate(cells):
        name = str(names[position]) if position < len(names) else "column"
        # A cell with no name, or with one that is taken, is named by its position.
        while name in record or (name == "column" and position >= len(names)):
            name += str(position + 1)
        record[name] = cell
    return record


def _is_header(row: list[Any], table: Table) -> bool:
    """pandas numbers columns that have no names, and `[0, 1]` is then a row like any other."""
    if any(type(cell) is str for cell in row):
        return True
    lies_among_rows = table.steps[-1:] == (pointers.ANY,) and any(
        take.field is None and take.depth == len(table.steps) - 1 for take in table.takes
    )
    return lies_among_rows and all(map(_is_a_name, row))


def _is_a_name(name: Any) -> bool:
    return TYPE_NAMES[type(name)] in ("string", "integer")


def _open_wrappers(record: dict[str, Any], wrapper: Steps) -> bool:
    """Moves the members of each wrapper to the object that holds it. True if there was one."""
    *to_holder, key = wrapper
    found = False
    for holder in list(pointers.find_all(record, tuple(to_holder))):
        if type(holder) is dict and type(holder.get(key)) is dict:
            _move_members(holder, key)
            found = True
    if to_holder:
        found |= _replace_bare_holders(record, tuple(to_holder), key)
    return found


def _move_members(holder: dict[str, Any], key: str) -> None:
    members = holder[key]
    clashing = {name: members[name] for name in members if name in holder}
    if clashing:
        holder[key] = clashing
    else:
        del holder[key]
    holder.update({name: members[name] for name in members if name not in clashing})


def _replace_bare_holders(record: dict[str, Any], to_holder: Steps, key: str) -> bool:
    """An array has no members to move, so `"tags": {"data": [1]}` becomes `"tags": [1]`."""
    found = False
    for parent in pointers.find_all(record, to_holder[:-1]):
        for name, holder in parent.items() if type(parent) is dict else ():
            if to_holder[-1] not in (pointers.ANY, name) or type(holder) is not dict:
                continue
            inner = holder.get(key, ABSENT)
            if len(holder) == 1 and (inner is None or type(inner) is list):
                parent[name] = inner
                found = True
    return found


def part_of_path(file: str, source: str) -> str:
    """What `$file`, `$folder` or `$folders` stands for."""
    folders, _, name = file.rpartition("/")
    if source == FILE:
        return stem_of(name)
    return folders.rpartition("/")[2] if source == FOLDER else folders
