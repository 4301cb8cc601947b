"""Following edges from some nodes, in a graph that may have cycles."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def reachable(starts: Iterable[T], neighbours: Callable[[T], Iterable[T]]) -> list[T]:
    """The starts and all that they lead to, each once and the nearest first.

    A dict, such as a schema, is the same node only as the same object.
    """
    found: dict[object, T] = {}
    waiting = list(starts)
    for node in waiting:
        if (key := id(node) if type(node) is dict else node) not in found:
            found[key] = node
            waiting += neighbours(node)
    return list(found.values())
