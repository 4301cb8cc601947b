"""Mapping a function over items in order, in this process or on workers.

The workers' common knowledge is a *job*: plain data, pickled to a file once. Each worker turns it
into whatever is costly to build, once, and is then sent only the items.
"""

import gc
import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Protocol, TypeVar

import cloudpickle
import msgspec

Item = TypeVar("Item")
Result = TypeVar("Result")


class Job(Protocol):
    def start(self, folder: Path) -> Any:
        """What the mapped function gets beside each item. The shared files are in `folder`."""


class Workers(Protocol):
    """Processes that are not this one."""

    count: int
    crash: type[BaseException] | tuple[type[BaseException], ...]
    """What a future raises when its worker has died."""

    def share(self, files: list[Path]) -> None:
        """Makes files of the work folder readable by every worker."""

    def can_see(self, location: str) -> bool:
        """Whether the workers see the file that this process sees there."""

    def submit(self, function: Callable[..., Result], *arguments: Any) -> "Future[Result]":
        """Calls `function(work_folder, *arguments)`."""

    def recover(self) -> None: ...

    def close(self) -> None: ...


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


_started = threading.local()


def _call(folder: Path, job_name: str, function: Callable[[Any, Any], Any], item: Any) -> bytes:
    """The result stays packed until it is wanted, so that the next item need not wait for that."""
    if getattr(_started, "name", None) != job_name:
        _started.name = _started.context = None
        _started.context = pickle.loads((folder / job_name).read_bytes()).start(folder)
        _started.name = job_name
    return without_collection(lambda: pickle.dumps(function(_started.context, item)))


def without_collection(function: Callable[..., Result], *arguments: Any) -> Result:
    """Decoding makes a great many containers, which a collection meanwhile would only walk."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return function(*arguments)
    finally:
        # What the work left in cycles may be large, and too few objects to set a collection off.
        gc.collect(0)
        if was_enabled:
            gc.enable()


class Scatter:
    def __init__(self, folder: Path, workers: Workers | None) -> None:
        self.folder = folder
        self.workers = workers
        self.most_at_once: int | None = None
        """A limit on the items in flight, below what the workers could take."""

    def map(
        self,
        function: Callable[[Any, Item], Result],
        job: Job,
        items: Iterable[Item],
        mend: Callable[[Item, Callable[[Item], bool]], Item],
    ) -> Iterator[Result]:
        """Results in the order of the items.

        An item that kills a worker twice is replaced by `mend(item, kills)`, where `kills` tries
        a variant of it.
        """
        if self.workers is None:
            context = job.start(self.folder)
            return (without_collection(function, context, item) for item in items)
        path = self.folder / f"job-{os.urandom(8).hex()}"
        path.write_bytes(cloudpickle.dumps(job))
        self.workers.share([path])
        size = min(4 * self.workers.count, self.most_at_once or 4 * self.workers.count)
        return _Window(self.workers, path.name, function, mend).results(iter(items), size)


class _Window(msgspec.Struct):
    """A bounded number of items in flight, so that results never pile up."""

    _workers: Workers
    _job_name: str
    _function: Callable[[Any, Any], Any]
    _mend: Callable[[Any, Callable[[Any], bool]], Any]

    def _submit(self, item: Any) -> "Future[bytes]":
        return self._workers.submit(_call, self._job_name, self._function, item)

    def results(self, items: Iterator[Any], size: int) -> Iterator[Any]:
        flying: deque[tuple[Any, Future[bytes]]] = deque()
        while True:
            for item in items:
                flying.append((item, self._submit(item)))
                if len(flying) >= size:
                    break
            if not flying:
                return
            try:
                result = flying[0][1].result()
            except self._workers.crash:
                # Any item in flight may be the cause, so each is tried alone.
                self._workers.recover()
                while flying:
                    item, future = flying.popleft()
                    future.cancel()
                    yield self._alone(item)
            else:
                flying.popleft()
                yield pickle.loads(result)

    def _alone(self, item: Any) -> Any:
        while True:
            for _ in range(2):
                try:
                    return pickle.loads(self._submit(item).result())
                except self._workers.crash:
                    self._workers.recover()
            item = self._mend(item, self._kills)

    def _kills(self, item: Any) -> bool:
        try:
            self._submit(item).result()
        except self._workers.crash:
            self._workers.recover()
            return True
        return False
