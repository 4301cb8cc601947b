"""Workers on a `dask.distributed` cluster, which is the extra `cluster`."""

import logging
import os
import shutil
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from squashage.errors import RunError
from squashage.storage.addresses import is_url
from squashage.workers.fresh_code import forget_users_modules

Result = TypeVar("Result")
PATIENCE_SECONDS = 4
RETURN_SECONDS = 60
_CHUNK = 64 << 20
_DASKS_LOG = logging.getLogger("distributed.client")


def _to_our_log(entry: logging.LogRecord) -> bool:
    """Dask prints a traceback for a lost scheduler, which `Cluster.check` reports in a line."""
    logging.getLogger(__name__).debug("dask: %s", entry.getMessage(), exc_info=entry.exc_info)
    return False


def _local_folder(worker: Any, run: str) -> Path:
    return Path(worker.local_directory, f"squashage-{run}")


class _SharedChunk(WorkerPlugin):  # type: ignore[misc]
    """Part of a shared file. As a plugin it reaches each worker once, also one that joins later."""

    def __init__(self, run: str, file: str, offset: int, content: bytes) -> None:
        self.run, self.file, self.offset, self.content = run, file, offset, content

    def setup(self, worker: Any) -> None:
        folder = _local_folder(worker, self.run)
        folder.mkdir(exist_ok=True)
        (folder / self.file).touch()
        with (folder / self.file).open("r+b") as file:
            file.seek(self.offset)
            file.write(self.content)

    def teardown(self, worker: Any) -> None:
        shutil.rmtree(_local_folder(worker, self.run), ignore_errors=True)


def _with_own_copy(run: str, function: Callable[..., Result], *arguments: Any) -> Result:
    return function(_local_folder(get_worker(), run), *arguments)


def _describe(location: str) -> tuple[int, int] | None:
    try:
        status = os.stat(location)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _version() -> str:
    from squashage import __version__

    return __version__


class Cluster:
    crash: type[BaseException] | tuple[type[BaseException], ...] = KilledWorker

    def __init__(self, address: str, folder: Path) -> None:
        self._address = address
        self._folder = folder
        self._run = os.urandom(8).hex()
        self._plugins: list[str] = []
        try:
            self._client = Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise self._fault(f"cannot be reached: {error}", "Check that it is up.") from None
        try:
            self._greet()
        except BaseException:
            self._client.close()
            raise
        _DASKS_LOG.addFilter(_to_our_log)

    def _fault(self, cause: str, fix: str) -> RunError:
        return RunError("CLUSTER_UNAVAILABLE", f"the cluster {cause}", self._address, fix)

    def _greet(self) -> None:
        self._wait_for_a_worker(PATIENCE_SECONDS)
        fix = f"Install Squashage {_version()} on each."
        try:
            versions = set(self._client.run(_version).values())
        except ImportError:
            raise self._fault("has workers without Squashage", fix) from None
        if versions != {_version()}:
            raise self._fault(f"has workers with Squashage {', '.join(sorted(versions))}", fix)
        self._client.run(forget_users_modules)
        self.count = sum(self._client.nthreads().values())
        self._executor = self._client.get_executor(pure=False)
        marker = self._folder / f"marker-{self._run}"
        marker.touch()
        self._sees_folder = self.can_see(str(marker))

    def _wait_for_a_worker(self, seconds: int) -> None:
        try:
            self._client.wait_for_workers(1, timeout=seconds)
        except TimeoutError:
            raise self._fault("has no workers", "Start one with 'dask worker'.") from None

    def can_see(self, location: str) -> bool:
        if is_url(location):
            return not location.startswith("memory://")
        seen = self._client.run(_describe, location, on_error="ignore")
        return set(seen.values()) == {_describe(location)}

    def share(self, files: list[Path]) -> None:
        for path in [] if self._sees_folder else files:
            with path.open("rb") as file:
                for offset in range(0, path.stat().st_size or 1, _CHUNK):
                    self._plugins.append(f"squashage-{self._run}-{path.name}-{offset}")
                    chunk = _SharedChunk(self._run, path.name, offset, file.read(_CHUNK))
                    self._client.register_plugin(chunk, name=self._plugins[-1])

    def submit(self, function: Callable[..., Result], *arguments: Any) -> "Future[Result]":
        # Dask looks through lists and tuples for tasks and keys; it leaves a partial alone.
        if self._sees_folder:
            call = partial(function, self._folder, *arguments)
        else:
            call = partial(_with_own_copy, self._run, function, *arguments)
        return _Watched(self._executor.submit(call), self)

    def check(self) -> None:
        """Dask waits for ever for a worker to come back, and for minutes for its scheduler."""
        if self._client.status != "running":
            raise self._fault("was lost during the run", "Run again once it is back.")
        if not self._client.nthreads():
            self._wait_for_a_worker(RETURN_SECONDS)

    def recover(self) -> None:
        self.check()

    def close(self) -> None:
        try:
            self._executor.shutdown(wait=False)
            for name in self._plugins if self._client.status == "running" else ():
                self._client.unregister_worker_plugin(name)
        finally:
            self._client.close(timeout=PATIENCE_SECONDS)
            _DASKS_LOG.removeFilter(_to_our_log)


class _Watched(Future[Any]):
    """A future that checks on the cluster while it waits."""

    def __init__(self, inner: "Future[Any]", cluster: Cluster) -> None:
        super().__init__()
        self._inner, self._cluster = inner, cluster

    def cancel(self) -> bool:
        return self._inner.cancel()

    def result(self, timeout: float | None = None) -> Any:
        while not wait([self._inner], timeout=1).done:
            self._cluster.check()
        if self._inner.cancelled() or self._inner.exception():
            self._cluster.check()
        return self._inner.result()
