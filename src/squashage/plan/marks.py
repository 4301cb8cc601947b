"""Handing marks down from a class to the fields that they name."""

from collections.abc import Iterable
from typing import Any

from squashage.model import pointers
from squashage.operations.effects import ON_VALUES, Effect, Mark

Marks = tuple[Mark, ...]
_OF_LINK_RULES = (Effect.LINK, Effect.TEXT_LINK)


def _unique(marks: Iterable[Mark]) -> Marks:
    return tuple(dict.fromkeys(marks))


def into_member(marks: Marks, key: str, name: str) -> Marks:
    """Link rules name a field as the records do; refinements name it as it was renamed."""
    return _unique(
        mark._replace(steps=rest)
        for mark in marks
        for rest in pointers.into_member(mark.steps, key if mark.effect in _OF_LINK_RULES else name)
    )


def into_item(marks: Marks) -> Marks:
    return _unique(
        mark._replace(steps=rest)
        for mark in marks
        if mark.steps or mark.effect in ON_VALUES
        for rest in pointers.into_element(mark.steps)
    )


def into_entry(marks: Marks) -> Marks:
    return _unique(
        mark._replace(steps=rest)
        for mark in marks
        if mark.steps or mark.effect in ON_VALUES
        for rest in (pointers.into_member(mark.steps, None) if mark.steps else [()])
    )


def arrived(marks: Marks, effect: Effect) -> list[Any]:
    if not marks:
        return []
    here = [m.operand for m in marks if m.effect is effect and pointers.has_arrived(m.steps)]
    return list(dict.fromkeys(here))
