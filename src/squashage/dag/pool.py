"""Workers on this machine.

loky starts them afresh, without `fork` and without importing the caller's `__main__`. So a script
that calls `squashage.build` needs no `if __name__ == "__main__"`, and a notebook works.
Only a caller that owns its whole process may allow forking, which saves each worker its imports.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")


def _prepare(parent: int, preload: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_leave_with, args=(parent,), daemon=True).start()
    import_module(preload)


def _leave_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


class Pool:
    crash: type[BaseException] | tuple[type[BaseException], ...] = BrokenExecutor

    def __init__(self, count: int, folder: Path, preload: str, *, may_fork: bool) -> None:
        """The workers start at once, and import `preload` while the caller cuts the input."""
        self.count = count
        self._folder = folder
        self._options: dict[str, Any] = {
            "initializer": _prepare,
            "initargs": (os.getpid(), preload),
        }
        self._may_fork = may_fork and sys.platform == "linux"
        self._start()

    def _start(self) -> None:
        self._executor: Any
        if self._may_fork and threading.active_count() == 1:
            self._executor = ProcessPoolExecutor(self.count, get_context("fork"), **self._options)
        else:
            import loky

            self._executor = loky.ProcessPoolExecutor(self.count, **self._options)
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
        # A worker may be deep in a batch, and before Python 3.14 no public call stops it.
        for process in list((self._executor._processes or {}).values()):
            with suppress(ProcessLookupError):
                os.kill(process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        self._executor.shutdown(wait=True)
