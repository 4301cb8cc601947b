"""`input.records`: finding the records inside a decoded value."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from squashage.records import pointers
from squashage.records.pointers import ANY, Steps

MEMBER_NAMES = "(the names of its members)"


class Route(NamedTuple):
    """What is left of one pointer, some way into a value."""

    steps: Steps
    origin: str


Routes = tuple[Route, ...]
TOP_LEVEL: Routes = (Route((), ""),)
"""No pointer: an object is a record, and an array is its elements."""


def routes_of(record_pointers: Iterable[str]) -> Routes:
    return tuple(Route(pointers.parse(pointer), pointer) for pointer in record_pointers)


def arrived(routes: Routes) -> Route | None:
    return next((route for route in routes if not route.steps), None)


def step_into(routes: Routes, key: str) -> Routes:
    return tuple(
        Route(route.steps[1:], route.origin) for route in routes if route.steps[0] in (ANY, key)
    )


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
        self.left_out: Counter[str] = Counter()

    def records(self, value: Any, routes: Routes, path: str) -> Iterator[tuple[str, Any]]:
        """Each record, with the pointer that led to it."""
        route = arrived(routes)
        if route is None:
            if type(value) in (dict, list) and routes:
                yield from self.children(value, routes, path)
            else:
                self.left_out[path] += 1
        elif value is None and route.origin and not route.origin.endswith(ANY):
            self.left_out[path] += 1
        else:
            self.fits = True
            for record in value if type(value) is list else (value,):
                yield route.origin, record

    def children(self, holder: Any, routes: Routes, path: str) -> Iterator[tuple[str, Any]]:
        in_array = type(holder) is list
        if has_wildcard(routes):
            self.fits |= not holder
            if holder and not in_array:
                self.left_out[f"{path}/{MEMBER_NAMES}"] += len(holder)
        if in_array and not has_index(routes):
            inside = step_into(routes, ANY)
            for element in holder:
                yield from self.records(element, inside, f"{path}/{ANY}")
            return
        for key, child in enumerate(holder) if in_array else holder.items():
            label = label_of(routes, str(key), in_array=in_array)
            yield from self.records(child, step_into(routes, str(key)), path + label)
