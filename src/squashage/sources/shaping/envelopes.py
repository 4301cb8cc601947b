"""Following the tables' pointers to the records inside a decoded value."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from squashage.model import pointers
from squashage.model.pointers import ABSENT, ANY, Steps
from squashage.model.trees import exact
from squashage.sources.json_text.columns import as_rows
from squashage.sources.shaping.tables import Route, Routes

MEMBER_NAMES = "(the names of its members)"


class Leftover(NamedTuple):
    """A part of an envelope that is not itself a record."""

    path: str
    value: Any = ABSENT
    """Absent where it was too large to decode, or is only the members' names."""
    key: str = ""
    times: int = 1
    is_taken: bool = False
    """Whether `add` or `columns` brings all of it into records, so that nothing is lost."""


def arrived(routes: Routes) -> Route | None:
    return next((route for route in routes if not route.steps), None)


def step_into(routes: Routes, key: str | int) -> Routes:
    """The routes that go on into a member, or into the element at a position."""
    inside = []
    for steps, table, taken, parent, way in routes:
        if steps[0] == ANY or steps[0] == str(key):
            depth = len(table.steps) - len(steps) + 1
            for take in table.takes:
                if take.depth == depth and not take.steps:
                    taken = (*taken, (take.field, key))
            inside.append(Route(steps[1:], table, taken, parent, (*way, key) if parent else ()))
    return tuple(inside)


def look_around(routes: Routes, child_at: Callable[[str], Any]) -> Routes:
    """The routes, with what they pick up in the object or array that they have reached."""
    if not any(route.table.takes for route in routes):
        return routes
    looked = []
    for route in routes:
        taken = route.taken
        for take in route.table.takes:
            if take.depth == route.depth and take.steps:
                child, rest = child_at(take.steps[0]), take.steps[1:]
                found = list(pointers.find_all(child, rest))
                if found and child is not ABSENT:
                    # A copy, since it may be a record too, and those are reshaped in place.
                    taken = (*taken, (take.field, exact(found if ANY in rest else found[0])))
        looked.append(route._replace(taken=taken))
    return tuple(looked)


def picked_from(routes: Routes, key: str | int) -> tuple[Steps, ...]:
    """The ways on from a child to what the routes pick up in it."""
    return tuple(
        take.steps[1:]
        for route in routes
        for take in route.table.takes
        if take.depth == route.depth and take.steps[:1] == (str(key),)
    )


def is_all_picked(value: Any, ways: tuple[Steps, ...]) -> bool:
    """Whether the ways lead to the value, or to each of its parts."""
    if () in ways:
        return True
    if not ways or type(value) not in (dict, list) or not value:
        return False
    return all(
        is_all_picked(child, tuple(way[1:] for way in ways if way[0] in (ANY, str(key))))
        for key, child in (value.items() if type(value) is dict else enumerate(value))
    )


def _tables_that_pick_up(routes: Routes) -> set[str]:
    return {
        route.table.place
        for route in routes
        for take in route.table.takes
        if take.depth == route.depth and take.steps
    }


def takes_keys(routes: Routes) -> bool:
    """Whether the names or positions of the children here end up in the records."""
    return any(route.parent for route in routes) or any(
        take.depth == route.depth + 1 and not take.steps
        for route in routes
        for take in route.table.takes
    )


def at_columns(routes: Routes) -> bool:
    return any(route.table.by_column and len(route.steps) == 1 for route in routes)


def at_rows(routes: Routes) -> bool:
    """Whether a single value here may be a row of one cell."""
    return any(route.table.has_rows or route.parent for route in routes)


def among_records(routes: Routes) -> bool:
    """Whether a last `*` has led here."""
    return any(not route.steps and route.table.steps[-1:] == (ANY,) for route in routes)


def has_wildcard(routes: Routes) -> bool:
    return any(route.steps[:1] == (ANY,) for route in routes)


def has_index(routes: Routes) -> bool:
    return any(route.steps and pointers.is_index(route.steps[0]) for route in routes)


def label_of(routes: Routes, key: str, *, in_array: bool) -> str:
    """How the report spells a child's step: what `*` stands for is data, and is not repeated."""
    named = any(route.steps[0] == key for route in routes)
    return pointers.spell([ANY if not named and (in_array or has_wildcard(routes)) else key])


class Unwrapping:
    """One walk through an envelope. It notes what it leaves out, and whether any pointer fit."""

    def __init__(self) -> None:
        self.fits = False
        self.leftovers: list[Leftover] = []

    def records(
        self, value: Any, routes: Routes, path: str, key: str = ""
    ) -> Iterator[tuple[Route, Any]]:
        """Each record, with the route that led to it. `key` is the last key on the way here."""
        route = arrived(routes)
        if route is None:
            if type(value) in (dict, list) and routes:
                yield from self._enter(value, routes, path, key)
            else:
                self.leftovers.append(Leftover(path, value, key))
        elif value is None and route.table.steps[-1:] not in ((), (ANY,)):
            self.leftovers.append(Leftover(path, value, key))
        else:
            self.fits = True
            is_many = type(value) is list and not route.table.has_rows
            for record in value if is_many else (value,):
                yield route, record

    def _enter(
        self, holder: Any, routes: Routes, path: str, key: str
    ) -> Iterator[tuple[Route, Any]]:
        """`children`, for a whole container whose routes have not yet picked up what lies in it."""
        routes = look_around(routes, lambda step: pointers.resolve(holder, (step,)))
        tables, start = _tables_that_pick_up(routes), len(self.leftovers)
        has_records = False
        for found in self.children(holder, routes, path, key=key):
            has_records = has_records or found[0].table.place in tables
            yield found
        if tables and not has_records:
            # What was picked up beside an empty table reaches no record after all.
            left = self.leftovers[start:]
            self.leftovers[start:] = [part._replace(is_taken=False) for part in left]

    def _leave(self, path: str, value: Any, key: str, picked: tuple[Steps, ...]) -> None:
        self.leftovers.append(Leftover(path, value, key, is_taken=is_all_picked(value, picked)))

    def children(
        self, holder: Any, routes: Routes, path: str, first: int = 0, key: str = ""
    ) -> Iterator[tuple[Route, Any]]:
        """The same for a container's children, or a run of them that starts at `first`."""
        if type(holder) is dict and at_columns(routes):
            rows, others = as_rows(holder, first)
            for name, other in others.items():
                self._leave(path + pointers.spell([name]), other, name, picked_from(routes, name))
            if others and len(others) == len(holder):
                # With no column it is no table, not even an empty one.
                return
            holder = rows
        in_array = type(holder) is list
        keys_are_kept = takes_keys(routes)
        if has_wildcard(routes):
            self.fits |= not holder
            if holder and not in_array and not keys_are_kept:
                self.leftovers.append(Leftover(f"{path}/{MEMBER_NAMES}", times=len(holder)))
        if in_array and not has_index(routes) and not keys_are_kept:
            inside = step_into(routes, ANY)
            for element in holder:
                yield from self.records(element, inside, f"{path}/{ANY}", key)
            return
        children: Iterable[tuple[Any, Any]] = (
            enumerate(holder, first) if in_array else holder.items()
        )
        for name, child in children:
            inside = step_into(routes, name)
            if type(child) is dict and len(inside) == 1 and not inside[0].steps:
                # The commonest case, a record in a keyed table, needs no label.
                self.fits = True
                yield inside[0], child
                continue
            if not in_array and _is_about_the_table(child, inside):
                if child is None and not has_wildcard(routes):
                    # A page with `"results": null` is as empty as one with `[]`.
                    self.fits |= any(route.steps == (ANY,) for route in inside)
                inside = ()
            label = label_of(routes, str(name), in_array=in_array)
            under = key if in_array else name
            if inside:
                yield from self.records(child, inside, path + label, under)
            else:
                self._leave(path + label, child, under, picked_from(routes, name))


def _is_about_the_table(member: Any, routes: Routes) -> bool:
    """Such as `"version": 2`, or `"order": ["b", "a"]`, among records that are keyed by id."""
    if type(member) is list and member and among_records(routes):
        member = member[0]
    return type(member) not in (dict, list) and not at_rows(routes)
