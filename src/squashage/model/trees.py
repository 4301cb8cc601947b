"""Walks through whole JSON values. Compiled, they would crash on one that holds itself."""

from decimal import Decimal
from typing import Any

from squashage.model.values import encode_sorted, is_number


def same(left: Any, right: Any) -> bool:
    """JSON equality: 1 equals 1.0, and never `true`."""
    if is_number(left) and is_number(right):
        return bool(left == right)
    if type(left) is not type(right):
        return False
    if type(left) is list:
        return len(left) == len(right) and all(map(same, left, right))
    if type(left) is dict:
        return left.keys() == right.keys() and all(same(left[key], right[key]) for key in left)
    return bool(left == right)


def exact(value: Any) -> Any:
    """A copy in which each float is the decimal that it prints as, and each set is in order."""
    if isinstance(value, float):
        return Decimal(float.__repr__(value))
    if isinstance(value, dict):
        return {key: exact(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [exact(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(exact, value), key=encode_sorted)
    return value


def values_in(value: Any) -> int:
    """Strings, numbers, booleans, nulls, and objects and arrays that are empty."""
    if type(value) not in (dict, list) or not value:
        return 1
    return sum(map(values_in, value.values() if type(value) is dict else value))
