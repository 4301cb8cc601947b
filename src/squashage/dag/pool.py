"""Workers on this machine.

loky starts them afresh, without `fork` and without importing the caller's `__main__`. So a script
that calls `squashage.build` needs no `if __name__ == "__main__"`, and a notebook works.
"""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _prepare(parent: int, preload: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with, args=(parent,), daemon=True).start()
    import_module(preload)


def _leave_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


class Pool:
    crash: type[BaseException] | tuple[type[BaseException], ...] = BrokenExecutor

    def __init__(self, count: int, folder: Path, preload: str) -> None:
        """The workers start at once, and import `preload` while the caller cuts the input."""
        self.count = count
        self._folder = folder
        self._preload = preload
        self._start()

    def _start(self) -> None:
        from loky import ProcessPoolExecutor

        self._executor = ProcessPoolExecutor(
            self.count, initializer=_prepare, initargs=(os.getpid(), self._preload)
        )
        self._executor.submit(os.getpid)

    def share(self, files: list[Path]) -> None:
        pass

    def can_see(self, location: str) -> bool:
        return not location.startswith("memory://")

    def submit(self, function: Callable[..., Result], *arguments: Any) -> "Future[Result]":
        future: Future[Result] = self._executor.submit(function, self._folder, *arguments)
        return future

    def recover(self) -> None:
        self.close()
        self._start()

    def close(self) -> None:
        self._executor.shutdown(wait=True, kill_workers=True)
