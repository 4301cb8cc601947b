"""A dict that makes what it lacks."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")


class OnDemand(dict[str, Value]):
    """Unlike a cached function, a hit costs only what any dict's does."""

    def __init__(self, make: Callable[[str], Value]) -> None:
        self._make = make

    def __missing__(self, key: str) -> Value:
        value = self[key] = self._make(key)
        return value
