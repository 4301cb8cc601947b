"""SUM, AVG, MIN and MAX, for numbers of any size and values of any kinds."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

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
