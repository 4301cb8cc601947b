"""A record and the records inside it, at any depth, parents first."""

from collections.abc import Callable, Iterator
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import ANY
from squashage.model.record import Failure, Inside, Parent, Record
from squashage.sources.json_text.decoding import decode, explain
from squashage.sources.shaping import credentials
from squashage.sources.shaping.envelopes import Unwrapping
from squashage.sources.shaping.leftovers import Leftovers
from squashage.sources.shaping.nesting import (
    Taken,
    picked_up,
    route_into,
    take_envelope,
    take_tables,
)
from squashage.sources.shaping.reshaping import HEADER, Reshaper
from squashage.sources.shaping.tables import Route, Skeleton, Table

Meeting = Callable[[Record, int], None]
"""Takes a parent that lies in an earlier batch, and its offset in the file."""


class Families:
    """Makes the records of the tables that hold others, or lie in others. It numbers none."""

    def __init__(self, reshaper: Reshaper, leftovers: Leftovers, meet: Meeting) -> None:
        self._reshaper = reshaper
        self._leftovers = leftovers
        self._meet = meet
        self._known: dict[Skeleton, tuple[Parent, dict[str, Taken]]] = {}

    def records(self, file: str, line: int | None, route: Route, value: Any) -> Iterator[Record]:
        """It waits after a parent, since what its reader finds out is needed for its children."""
        if type(value) is Skeleton:
            yield self._of_skeleton(file, value, self._leftovers)
            return
        table = route.table
        inner = take_tables(value, table) if type(value) is dict else []
        taken = [picked_up(value, one) for one, _ in inner]
        record = self._record(file, line, route, value, self._leftovers)
        is_only_an_envelope = table.envelope is not None and record.data == {} and not inner
        if record.data is HEADER or is_only_an_envelope or (value is None and route.parent):
            return
        if not inner:
            yield record
            return
        parent = record.as_parent = Parent([rows for _, rows in inner], _parent_of(record), False)
        yield record
        for (one, rows), beside in zip(inner, taken, strict=True):
            self._reshaper.used.add(one.place)
            if _are_records_as_they_lie(rows, one):
                yield from _rows_of(rows, one, record)
                continue
            walk, routes = Unwrapping(), (route_into(one, parent)._replace(taken=beside),)
            for way, child in walk.records(rows, routes, pointers.spell(one.lead)):
                yield from self.records(file, line, way, child)
            self._leftovers.add(file, walk.leftovers)

    def _record(
        self, file: str, line: int | None, route: Route, value: Any, leftovers: Leftovers
    ) -> Record:
        table, parent = route.table, route.parent
        record = Record(file, 0, line, table.origin, value)
        if isinstance(parent, Skeleton):
            if parent not in self._known:
                unseen = self._of_skeleton(file, parent, Leftovers(keeps_values=False))
                self._meet(unseen, parent.offset)
            parent, beside = self._known[parent]
            route = route._replace(taken=beside.get(table.place, ()) + route.taken)
        if parent is not None:
            record.inside = Inside(parent, table.edge, route.way[:-1], route.way[-1])
            if type(value) not in (dict, Failure) and not table.has_rows:
                # It was a part of a good record, and must not fail for having been taken out.
                record.data = value = {"value": value}
        if table.envelope is not None and type(value) is dict:
            leftovers.add(file, list(take_envelope(value, table.envelope)))
        if table.reshapes and type(value) is not Failure:
            record.data = self._reshaper.record(value, route, file)
        if type(record.data) is Failure:
            record.failure, record.data = record.data, None if record.data is value else value
        return record

    def _of_skeleton(self, file: str, skeleton: Skeleton, leftovers: Leftovers) -> Record:
        table = skeleton.route.table
        try:
            value = decode(skeleton.text)
        except ValueError as error:
            text = skeleton.text
            if table.envelope is not None:
                text = credentials.masked(text.decode(errors="backslashreplace")).encode()
            value = explain(error, text, skeleton.line)
        beside = {one.place: picked_up(value, one) for one in table.holds}
        record = self._record(file, None, skeleton.route, value, leftovers)
        record.as_parent = Parent(skeleton.contents.hex(), _parent_of(record), True)
        self._known[skeleton] = record.as_parent, beside
        return record


def _are_records_as_they_lie(rows: Any, table: Table) -> bool:
    is_one_array = type(rows) is list and table.steps == (*table.lead, ANY) and not table.by_column
    return is_one_array and not (table.reshapes or table.holds) and set(map(type, rows)) <= {dict}


def _rows_of(rows: list[Any], table: Table, holder: Record) -> list[Record]:
    origin: str = table.origin
    edge: str = table.edge
    array: tuple[str | int, ...] = table.lead
    parent: Any = holder.as_parent
    records: list[Record] = []
    for position, row in enumerate(rows):
        record: Record = Record(holder.file, 0, holder.line, origin, row)
        record.inside = Inside(parent, edge, array, position)
        records.append(record)
    return records


def _parent_of(record: Record) -> Parent | None:
    return record.inside.parent if record.inside else None
