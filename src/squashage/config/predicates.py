"""The predicate language of `structural`, `rules` and `input.where`."""

import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from squashage.errors import ConfigError
from squashage.model import pointers
from squashage.model.pointers import ABSENT
from squashage.model.trees import exact, same
from squashage.model.values import TYPE_NAMES, is_number
from squashage.text.names import suggestion
from squashage.text.regexes import Regex

Test = Callable[[Any], bool]

_COMBINERS = ("all", "any", "not")
_TYPES = ("string", "number", "boolean", "object", "array", "null")
_COMPARISONS = {
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
    "eq": operator.eq,
}


def _fault(place: str, cause: str, fix: str) -> ConfigError:
    return ConfigError("PREDICATE_INVALID", cause, place, fix)


def compile_predicate(predicate: Any, place: str) -> Test:
    if not isinstance(predicate, dict):
        raise _fault(place, "a predicate is an object", 'Write {"path": "/id", "exists": true}.')
    known = ("path", *_COMBINERS, *_OPERATORS)
    for key in predicate:
        if key not in known:
            raise _fault(f"{place}.{key}", "unknown key", suggestion(str(key), known))
    operators = [key for key in predicate if key != "path"]
    if len(operators) != 1:
        cause = f"a predicate has one operator, and this has {len(operators)}"
        raise _fault(place, cause, "Join several tests with 'all' or 'any'.")
    name = operators[0]
    if (name in _COMBINERS) == ("path" in predicate):
        cause = f"{name!r} takes no 'path'" if name in _COMBINERS else f"{name!r} needs a 'path'"
        raise _fault(place, cause, "Give each single test its own 'path'.")
    if name in _COMBINERS:
        return _combine(name, predicate[name], f"{place}.{name}")
    steps = pointers.parse(str(predicate["path"]), f"{place}.path")
    test = _OPERATORS[name](exact(predicate[name]), f"{place}.{name}")
    when_absent = name == "missing"

    def leaf(record: Any) -> bool:
        value = pointers.resolve(record, steps)
        return when_absent if value is ABSENT else test(value)

    return leaf


def paths_in(predicate: Mapping[str, Any]) -> Iterator[str]:
    """The pointers that a predicate tests. It must have compiled."""
    if "path" in predicate:
        yield predicate["path"]
    elif "not" in predicate:
        yield from paths_in(predicate["not"])
    else:
        for part in predicate.get("all") or predicate.get("any") or ():
            yield from paths_in(part)


def _combine(name: str, operand: Any, place: str) -> Test:
    if name == "not":
        inner = compile_predicate(operand, place)
        return lambda record: not inner(record)
    parts = [compile_predicate(p, f"{place}[{n}]") for n, p in enumerate(_array(operand, place))]
    decisive = name == "any"

    def combined(record: Any) -> bool:
        for part in parts:
            if part(record) is decisive:
                return decisive
        return not decisive

    return combined


def _array(operand: Any, place: str) -> list[Any]:
    if not isinstance(operand, list):
        raise _fault(place, "this takes an array", "Put it in square brackets.")
    return operand


def _equals(operand: Any, _: str) -> Test:
    if type(operand) is str:
        return lambda value: value == operand
    return lambda value: same(value, operand)


def _among(operand: Any, place: str) -> Test:
    choices = _array(operand, place)
    strings = {choice for choice in choices if type(choice) is str}
    return lambda v: v in strings if type(v) is str else any(same(v, c) for c in choices)


def _negated(make: Callable[[Any, str], Test]) -> Callable[[Any, str], Test]:
    def make_negated(operand: Any, place: str) -> Test:
        test = make(operand, place)
        return lambda value: not test(value)

    return make_negated


def _present(operand: Any, place: str) -> Test:
    if operand is not True:
        raise _fault(place, "this takes only true", "Use 'exists' and 'missing' for each other.")
    return lambda _: True


def _of_type(operand: Any, place: str) -> Test:
    if operand not in _TYPES:
        fix = "Use 'number'." if operand == "integer" else suggestion(str(operand), _TYPES)
        raise _fault(place, f"{operand!r} is not one of {', '.join(_TYPES)}", fix)
    names = {operand, "integer"} if operand == "number" else {operand}
    return lambda value: TYPE_NAMES.get(type(value)) in names


def _matches(operand: Any, place: str) -> Test:
    if not (isinstance(operand, str) and operand.startswith("^") and operand.endswith("$")):
        raise _fault(place, "the regex is not anchored", "Begin it with ^ and end it with $.")
    regex = Regex(operand, place)
    return lambda value: type(value) is str and regex.search(value) is not None


def _within(operand: Any, place: str, allowed: tuple[str, ...]) -> Test:
    if not isinstance(operand, Mapping):
        raise _fault(place, "this takes an object of bounds", 'Write, for example, {"gte": 1}.')
    for name, bound in operand.items():
        if name not in allowed:
            raise _fault(f"{place}.{name}", "unknown key", suggestion(name, allowed))
        if not is_number(bound):
            raise _fault(f"{place}.{name}", "a bound is a number", "Change the value.")
    names = ["eq"] if "eq" in operand else list(operand)
    bounds = [(_COMPARISONS[name], operand[name]) for name in names]
    return lambda number: all(compare(number, bound) for compare, bound in bounds)


def _length(operand: Any, place: str) -> Test:
    fits = _within(operand, place, ("gte", "lte", "eq"))

    def test(value: Any) -> bool:
        if type(value) is str:
            return fits(len(value.encode("utf-16-le")) // 2)
        return type(value) is list and fits(len(value))

    return test


def _range(operand: Any, place: str) -> Test:
    fits = _within(operand, place, ("gt", "gte", "lt", "lte"))
    return lambda value: is_number(value) and fits(value)


_OPERATORS: dict[str, Callable[[Any, str], Test]] = {
    "equals": _equals,
    "notEquals": _negated(_equals),
    "in": _among,
    "notIn": _negated(_among),
    "exists": _present,
    "missing": _negated(_present),
    "type": _of_type,
    "regex": _matches,
    "length": _length,
    "range": _range,
}
