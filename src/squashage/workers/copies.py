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
        """A result may refer to objects in `own`, and then has those and no copies of them."""
        if self._pool is not None and len(items) > 1:
            with self._pool.without_threads() as can_fork, suppress(WorkerDiedError):
                if can_fork:
                    return self._in_forks(function, items, {id(one): one for one in own})
        return list(map(function, items))

    def _in_forks(
        self, function: Callable[[Item], Result], items: Sequence[Item], own: dict[int, Any]
    ) -> list[Result]:
        _inherited[:] = [lambda number: _packed(function(items[number]), own)]
        try:
            with closing(Pool(self.count, Path(), __name__, may_fork=True)) as forks:
                answers = [forks.submit(_answer, number) for number in range(len(items))]
                return [_unpacked(answer.result(), own) for answer in answers]
        finally:
            _inherited.clear()


def _packed(result: Any, own: dict[int, Any]) -> bytes:
    class Packer(pickle.Pickler):
        def persistent_id(self, one: Any) -> int | None:
            # In a fork an object has the address that it has in its parent.
            return id(one) if id(one) in own else None

    packed = io.BytesIO()
    Packer(packed).dump(result)
    return packed.getvalue()


def _unpacked(packed: bytes, own: dict[int, Any]) -> Any:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, address: int) -> Any:
            return own[address]

    return Unpacker(io.BytesIO(packed)).load()
