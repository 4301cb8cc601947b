"""Aggregates for numbers of any size and values of any kinds."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from pyoxigraph import Literal

from squashage.querying.numbers import INTEGER, Number, combined, number_of, term_of
from squashage.querying.ordering import sort_key


class Total:
    """The sum or the mean of one group."""

    def __init__(self, is_mean: bool, is_distinct: bool, refuse: Callable[[Any], None]) -> None:
        """`refuse` is told of a value that is no number."""
        self._is_mean = is_mean
        self._seen: set[Any] | None = set() if is_distinct else None
        self._refuse = refuse
        self._sum: Number | None = Number(INTEGER, Decimal(0))
        self._count = 0

    def accumulate(self, term: Any) -> None:
        if self._sum is None or (self._seen is not None and term in self._seen):
            return
        if self._seen is not None:
            self._seen.add(term)
        number = number_of(term)
        if number is None:
            self._refuse(term)
        self._sum = number and combined("+", self._sum, number)
        self._count += 1

    def finish(self) -> Any:
        if self._is_mean and self._sum and self._count:
            return term_of(combined("/", self._sum, Number(INTEGER, Decimal(self._count))))
        return term_of(self._sum)


class Extreme:
    """The first or the last of one group, in the order that ORDER BY gives."""

    def __init__(self, is_last: bool) -> None:
        self._is_last = is_last
        self._key = ""
        self._term: Any = None

    def accumulate(self, term: Any) -> None:
        key = sort_key(term)
        if self._term is None or (key > self._key if self._is_last else key < self._key):
            self._key, self._term = key, term

    def finish(self) -> Any:
        return self._term


class Joined:
    """GROUP_CONCAT. The engine's joins only what is text already."""

    def __init__(self, separator: str, is_distinct: bool) -> None:
        self._separator, self._is_distinct = separator, is_distinct
        self._terms: list[Any] = []

    def accumulate(self, term: Any) -> None:
        self._terms.append(term)

    def finish(self) -> Literal:
        terms = dict.fromkeys(self._terms) if self._is_distinct else self._terms
        return Literal(self._separator.join(str(getattr(term, "value", term)) for term in terms))


class Count:
    """COUNT of an expression. The engine's has no value if that fails for one row."""

    def __init__(self, no_value: Any, is_distinct: bool) -> None:
        self._no_value = no_value
        self._seen: set[Any] | None = set() if is_distinct else None
        self._count = 0

    def accumulate(self, term: Any) -> None:
        if term == self._no_value:
            return
        if self._seen is not None:
            self._seen.add(term)
        self._count += 1

    def finish(self) -> Literal:
        return Literal(self._count if self._seen is None else len(self._seen))
