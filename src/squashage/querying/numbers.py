"""Arithmetic past the engine's bounds, which are 64 bits and 18 digits after the point.

As in SPARQL, what has no value is `None`.
"""

import math
import operator
import re
from collections.abc import Callable
from decimal import MAX_PREC, ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from pyoxigraph import Literal, NamedNode

from squashage.rdf.namespaces import XSD

PLACES = 18
"""Of a quotient, as the engine has them."""
INTEGER, DECIMAL, FLOAT, DOUBLE = range(4)
"""Two numbers give one of the higher rank."""
DERIVED_INTEGERS = (
    "long int short byte unsignedLong unsignedInt unsignedShort unsignedByte "
    "positiveInteger negativeInteger nonNegativeInteger nonPositiveInteger"
).split()

_NAMES = ("integer", "decimal", "float", "double")
_DATATYPES = [NamedNode(XSD + name) for name in _NAMES]
_RANKS = {XSD + name: rank for rank, name in enumerate(_NAMES)} | {
    XSD + name: INTEGER for name in DERIVED_INTEGERS
}
_POINTED = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)"
_FLOATING = rf"{_POINTED}(?:[eE][+-]?[0-9]+)?|[+-]?INF|NaN"
_FORMS = [re.compile(form) for form in ("[+-]?[0-9]+", _POINTED, _FLOATING, _FLOATING)]
_EXACT = Context(prec=MAX_PREC)
_OPERATIONS: dict[str, tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]] = {
    "+": (_EXACT.add, operator.add),
    "-": (_EXACT.subtract, operator.sub),
    "*": (_EXACT.multiply, operator.mul),
}


class Number(NamedTuple):
    rank: int
    value: Any
    """A `Decimal`, or from the rank `FLOAT` on a `float`."""


_BOOLEANS = {Literal(bool(n)): Number(INTEGER, Decimal(n)) for n in (0, 1)}


def _read(text: str, rank: int | None) -> Number | None:
    if rank is None or not _FORMS[rank].fullmatch(text):
        return None
    return Number(rank, float(text) if rank >= FLOAT else Decimal(text))


def number_of(term: Any) -> Number | None:
    return _read(term.value, _RANKS.get(term.datatype.value)) if type(term) is Literal else None


def is_text(term: Any) -> bool:
    return type(term) is Literal and (term.datatype.value == f"{XSD}string" or bool(term.language))


def term_of(number: Number | None) -> Literal | None:
    if number is None:
        return None
    if number.rank >= FLOAT:
        text = repr(number.value).replace("inf", "INF").replace("nan", "NaN")
    else:
        text = f"{_EXACT.normalize(number.value):f}" if number.value else "0"
    return Literal(text, datatype=_DATATYPES[number.rank])


def promoted(one: Number, other: Number) -> tuple[int, Any, Any]:
    rank = max(one.rank, other.rank)
    if rank < FLOAT:
        return rank, one.value, other.value
    return rank, float(one.value), float(other.value)


def combined(sign: str, one: Number, other: Number) -> Number | None:
    rank, left, right = promoted(one, other)
    if sign != "/":
        return Number(rank, _OPERATIONS[sign][rank >= FLOAT](left, right))
    if rank >= FLOAT:
        return Number(rank, left / right if right else left * math.copysign(math.inf, right))
    if not right:
        return None
    digits = int(Fraction(left) / Fraction(right) * 10**PLACES)
    return Number(DECIMAL, _EXACT.scaleb(Decimal(digits), -PLACES))


def _arithmetic(sign: str, *terms: Any) -> Literal | None:
    """A sign before one number is as if there were a zero before it."""
    *_, one, other = Number(INTEGER, Decimal(0)), *map(number_of, terms)
    return term_of(one and other and combined(sign, one, other))


def _whole(rounding: str, added: str, term: Any) -> Literal | None:
    return _changed(lambda n: _EXACT.add(n, Decimal(added)).to_integral_value(rounding), term)


def _changed(change: Callable[[Decimal], Decimal], term: Any) -> Literal | None:
    number = number_of(term)
    if number is None:
        return None
    value = change(Decimal(number.value))
    return term_of(Number(number.rank, float(value) if number.rank >= FLOAT else value))


def _cast(rank: int, term: Any) -> Literal | None:
    if is_text(term):
        return None if term.language else term_of(_read(term.value.strip(" \t\r\n"), rank))
    number = _BOOLEANS.get(term) or number_of(term)
    if number is None or rank >= FLOAT:
        return term_of(number and Number(rank, float(number.value)))
    value = Decimal(str(number.value))
    if not value.is_finite():
        return None
    return term_of(Number(rank, value.to_integral_value(ROUND_DOWN) if rank == INTEGER else value))


FUNCTIONS: dict[str, Callable[..., Literal | None]] = {
    **{sign: partial(_arithmetic, sign) for sign in "+-*/"},
    **{str(datatype): partial(_cast, rank) for rank, datatype in enumerate(_DATATYPES)},
    "ABS": partial(_changed, Decimal.copy_abs),
    "CEIL": partial(_whole, ROUND_CEILING, "0"),
    "FLOOR": partial(_whole, ROUND_FLOOR, "0"),
    "ROUND": partial(_whole, ROUND_FLOOR, "0.5"),
}
"""By the name of what each stands in for."""
