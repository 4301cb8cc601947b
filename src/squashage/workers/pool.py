"""Workers on this machine.

Each has a pipe of its own. The standard pools share one, and wait for ever if a worker is killed
while it writes to it.

loky starts them afresh, without `fork` and without importing the caller's `__main__`. So a script
that calls `squashage.build` needs no `if __name__ == "__main__"`, and a notebook works. Only a
caller that owns its whole process may allow forking, which saves each worker its imports.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

Result = TypeVar("Result")
_STOPS = {signal.SIGINT, signal.SIGTERM}


class WorkerDiedError(Exception):
    pass


def may_have_children() -> bool:
    """A worker of somebody else's pool may not."""
    return not multiprocessing.current_process().daemon


def _serve(pipe: Any, parent: int, preload: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform == "linux":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
    # A collection would touch, and so copy, all that a fork has from its parent.
    gc.freeze()
    threading.Thread(target=_leave_with, args=(parent,), daemon=True).start()
    import_module(preload)
    with suppress(EOFError, OSError):
        while True:
            pipe.send_bytes(_answer(pipe.recv_bytes()))


def _answer(request: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(request)
        return pickle.dumps((function(*arguments), None))
    except Exception as error:
        error.add_note(f"In the worker:\n{traceback.format_exc()}")
        return pickle.dumps((None, error))


def _leave_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(1)


class Pool:
    crash: type[BaseException] | tuple[type[BaseException], ...] = WorkerDiedError

    def __init__(self, count: int, folder: Path, preload: str, *, may_fork: bool) -> None:
        """The workers start at once, and import `preload` while the caller cuts the input."""
        self.count = count
        self._folder = folder
        self._preload = preload
        self._may_fork = may_fork and sys.platform == "linux"
        self._start()

    def _can_fork(self) -> bool:
        return self._may_fork and threading.active_count() == 1

    def _start(self) -> None:
        if not self._can_fork():
            # Else a `random.py` in the working directory would be imported for the standard one.
            context = import_module("loky.backend").get_context("loky")
            self._start_workers(context, env={"PYTHONSAFEPATH": "1"})
            return
        # Python drops what is raised while it forks, and so would lose a Ctrl-C.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
        try:
            self._start_workers(multiprocessing.get_context("fork"))
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def _start_workers(self, context: Any, **options: Any) -> None:
        self._idle: SimpleQueue[Any] = SimpleQueue()
        self._workers = []
        for _ in range(self.count):
            ours, theirs = context.Pipe()
            arguments = (theirs, os.getpid(), self._preload)
            process = context.Process(target=_serve, args=arguments, daemon=True, **options)
            process.start()
            theirs.close()
            self._workers.append((process, ours))
            self._idle.put(ours)
        self._start_couriers()

    def _start_couriers(self) -> None:
        self._couriers = ThreadPoolExecutor(self.count)

    @contextmanager
    def without_threads(self) -> Iterator[bool]:
        """While nothing is submitted. Tells whether this process may be forked meanwhile."""
        self._couriers.shutdown()
        try:
            yield self._can_fork()
        finally:
            self._start_couriers()

    def share(self, files: list[Path]) -> None:
        pass

    def can_see(self, location: str) -> bool:
        return not location.startswith("memory://")

    def submit(self, function: Callable[..., Result], *arguments: Any) -> "Future[Result]":
        return self._couriers.submit(
            self._ask, pickle.dumps((function, (self._folder, *arguments)))
        )

    def _ask(self, request: bytes) -> Any:
        pipe = self._idle.get()
        try:
            pipe.send_bytes(request)
            answer = pipe.recv_bytes()
        except (EOFError, OSError):
            raise WorkerDiedError from None
        finally:
            self._idle.put(pipe)
        result, error = pickle.loads(answer)
        if error is not None:
            raise error
        return result

    def recover(self) -> None:
        self.close()
        self._start()

    def kill(self) -> None:
        for process, _ in self._workers:
            with suppress(OSError):
                if process.is_alive():
                    os.kill(process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))

    def close(self) -> None:
        self.kill()
        self._couriers.shutdown(cancel_futures=True)
        for process, pipe in self._workers:
            process.join()
            pipe.close()
