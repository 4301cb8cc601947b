"""Sharing out work that needs all that this process holds, which would be slow to pickle.

Forks of the process have it already, so only their results are sent.
"""

import io
import pickle
from collections.abc import Callable, Collection, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from squashage.workers.pool import Pool, WorkerDiedError
from squashage.workers.scatter import without_collection

Item = TypeVar("Item")
Result = TypeVar("Result")

_inherited: list[Callable[[int], bytes]] = []
_own: dict[int, Any] = {}


def _answer(_: Path, number: int) -> bytes:
    return without_collection(_inherited[0], number)


class Copies:
    """As many as a pool has workers. Where it cannot fork, this process does the work itself."""

    def __init__(self, pool: Pool | None = None) -> None:
        self._pool = pool
        self.count = pool.count if pool else 1

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], own: Collection[Any] = ()
    ) -> list[Result]:
        """A result may refer to instances in `own`, and then has those and no copies of them."""
        if self._pool is not None and len(items) > 1:
            with self._pool.without_threads() as can_fork, suppress(WorkerDiedError):
                if can_fork:
                    return self._in_forks(function, items, {id(one): one for one in own})
        return list(map(function, items))

    def _in_forks(
        self, function: Callable[[Item], Result], items: Sequence[Item], own: dict[int, Any]
    ) -> list[Result]:
        _inherited[:] = [lambda number: _packed(function(items[number]))]
        _own.update(own)
        try:
            with closing(Pool(self.count, Path(), __name__, may_fork=True)) as forks:
                answers = [forks.submit(_answer, number) for number in range(len(items))]
                return [pickle.loads(answer.result()) for answer in answers]
        finally:
            _inherited.clear()
            _own.clear()


class _Packer(pickle.Pickler):
    def reducer_override(self, one: Any) -> Any:
        # In a fork an object has the address that it has in its parent.
        return (_own_object, (id(one),)) if id(one) in _own else NotImplemented


def _own_object(address: int) -> Any:
    return _own[address]


def _packed(result: Any) -> bytes:
    packed = io.BytesIO()
    _Packer(packed).dump(result)
    return packed.getvalue()
