"""JSON Pointers (RFC 6901), and patterns made of them with `*` and `**`."""

import re
from collections.abc import Iterable
from typing import Any, Final
from urllib.parse import unquote

from squashage.errors import ConfigError
from squashage.model.sizes import Size
from squashage.model.values import are_plain_digits

Steps = tuple[str, ...]
ABSENT: Final = object()
ANY: Final = "*"
ANY_DEPTH: Final = "**"

_BAD_ESCAPE = re.compile(r"~(?![01])")


def parse(pointer: str, place: str = "") -> Steps:
    if not pointer.startswith("/"):
        fix = f"Start it with a slash, as in '/{pointer or 'id'}'."
        raise ConfigError("POINTER_INVALID", f"{pointer!r} is not a JSON Pointer", place, fix)
    if _BAD_ESCAPE.search(pointer):
        cause = f"{pointer!r} has a '~' that is not an escape"
        raise ConfigError("POINTER_INVALID", cause, place, "Write '~0' for '~' and '~1' for '/'.")
    return tuple(step.replace("~1", "/").replace("~0", "~") for step in pointer[1:].split("/"))


def step_of_fragment(text: str) -> str:
    """The key that one step of a pointer in a URL stands for: `~1pets` is `/pets`."""
    return unquote(text).replace("~1", "/").replace("~0", "~")


def parse_field(name: str, place: str = "") -> Steps:
    """A field given as a pointer or as a bare top-level name."""
    return parse(name, place) if name.startswith("/") else (name,)


def spell(steps: Iterable[str]) -> str:
    return "".join(["/" + step.replace("~", "~0").replace("/", "~1") for step in steps])


def is_index(step: str) -> bool:
    return are_plain_digits(step)


def resolve(value: Any, steps: Steps) -> Any:
    """The value at a pointer, or `ABSENT`."""
    for step in steps:
        if type(value) is dict:
            members: dict[str, Any] = value
            value = members.get(step, ABSENT)
        elif type(value) is list and is_index(step) and int(step) < len(value):
            value = value[int(step)]
        else:
            return ABSENT
    return value


def find_all(value: Any, steps: Steps) -> list[Any]:
    """Every value at a pointer in which `*` is each element or member, and `**` any depth."""
    found = [value]
    for step in steps:
        if step == ANY_DEPTH:
            found = [inner for outer in found for inner in _at_any_depth(outer)]
        elif step == ANY:
            found = [child for outer in found for child in _children(outer)]
        else:
            inside = [resolve(outer, (step,)) for outer in found]
            found = [inner for inner in inside if inner is not ABSENT]
    return found


def single_values(start: dict[str, Any], steps: Steps, most: Size) -> list[tuple[Any, Any]]:
    """The first strings and numbers at a pointer with `*`, each after the object that has it."""
    found: list[tuple[Any, Any]] = []
    _add_single_values(start, start, steps, found, most)
    return found


def _add_single_values(holder: Any, value: Any, steps: Steps, found: list[Any], most: Size) -> None:
    kind = type(value)
    if not steps:
        if value is not None and kind is not dict and kind is not list and kind is not bool:
            found.append((holder, value))
    elif steps[0] == ANY:
        for child in _children(value):
            if len(found) == most:
                break
            _add_single_values(holder, child, steps[1:], found, most)
    elif kind is dict and steps[0] in value:
        _add_single_values(value, value[steps[0]], steps[1:], found, most)


def _children(value: Any) -> list[Any]:
    if type(value) is dict:
        return list(value.values())
    return value if type(value) is list else []


def _at_any_depth(value: Any) -> list[Any]:
    found, waiting = [], [value]
    while waiting:
        found.append(waiting.pop())
        waiting += reversed(_children(found[-1]))
    return found


def into_member(pattern: Steps, key: str | None) -> list[Steps]:
    """What is left of a pattern inside an object's member. `None` is a key that is data."""
    if not pattern:
        return []
    head, rest = pattern[0], pattern[1:]
    if head == ANY_DEPTH:
        return [pattern, *into_member(rest, key)]
    return [rest] if head in (ANY, key) else []


def into_element(pattern: Steps) -> list[Steps]:
    """What is left of a pattern inside an array. A pattern may leave an array's `*` out."""
    if pattern[:1] == (ANY_DEPTH,):
        return [pattern, *into_element(pattern[1:])]
    return [pattern[1:] if pattern[:1] == (ANY,) else pattern]


def left_of(pattern: Steps, path: Steps) -> list[Steps]:
    """What is left of a pattern at the end of a path, in which `*` is an element or a member."""
    left = [pattern]
    for step in path:
        in_array = [rest for steps in left if step == ANY for rest in into_element(steps)]
        left = list({*in_array, *[rest for steps in left for rest in into_member(steps, step)]})
    return left


def has_arrived(pattern: Steps) -> bool:
    return pattern.count(ANY_DEPTH) == len(pattern)


def without_last_stars(steps: Steps) -> Steps:
    """What is said of a field holds for its items, so `/tags/*` is `/tags`."""
    while len(steps) > 1 and steps[-1] == ANY:
        steps = steps[:-1]
    return steps


def keys_in(steps: Steps) -> Steps:
    """What `/lines/*/sku` and `/lines/sku`, two ways to name one field, have in common."""
    return tuple([step for step in steps if step != ANY])
