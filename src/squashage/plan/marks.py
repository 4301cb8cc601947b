"""Handing marks down from a class to the fields that they name."""

from collections.abc import Callable, Iterable
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.operations.effects import ON_VALUES, Effect, Mark

Marks = tuple[Mark, ...]
_OF_LINK_RULES = (Effect.LINK, Effect.TEXT_LINK, Effect.KEY_LINK)


def _unique(marks: Iterable[Mark]) -> Marks:
    return tuple(dict.fromkeys(marks))


def into_member(marks: Marks, key: str, name: str) -> Marks:
    """Link rules name a field as the records do; refinements name it as it was renamed."""
    return _unique(
        Mark(rest, mark.effect, mark.operand)
        for mark in marks
        for rest in pointers.into_member(mark.steps, key if mark.effect in _OF_LINK_RULES else name)
    )


def into_item(marks: Marks) -> Marks:
    return _into_values(marks, pointers.into_element)


def into_entry(marks: Marks) -> Marks:
    return _into_values(marks, lambda steps: pointers.into_member(steps, None) if steps else [()])


def _into_values(marks: Marks, step_in: Callable[[Steps], list[Steps]]) -> Marks:
    going_on = [mark for mark in marks if mark.steps or mark.effect in ON_VALUES]
    return _unique(
        Mark(rest, mark.effect, mark.operand) for mark in going_on for rest in step_in(mark.steps)
    )


def arrived(marks: Marks, effect: Effect) -> list[Any]:
    here: dict[Any, None] = {}
    for mark in marks:
        if mark.effect is effect and pointers.has_arrived(mark.steps):
            here[mark.operand] = None
    return list(here)
