"""The engine, in a process of its own.

It sees no signal while it works, and ends its process if it runs out of memory or stack.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from squashage.errors import RunError
from squashage.graphs.graph_files import prefixes_of, with_buckets
from squashage.querying import engine
from squashage.querying.disk_store import Kept, keep
from squashage.querying.results import check_format
from squashage.storage.addresses import is_pipe, is_url
from squashage.workers.pool import Pool, WorkerDiedError, may_have_children

Result = TypeVar("Result")


def _call(_: Path, function: Callable[..., Result], *arguments: Any) -> Result:
    return function(*arguments)


class EngineProcess:
    """Runs one call at a time. Closing it stops the call."""

    def __init__(self, *, may_fork: bool = False) -> None:
        self._pool = Pool(1, Path(), __name__, may_fork=may_fork) if may_have_children() else None

    def start(self, function: Callable[..., Result], *arguments: Any) -> "Future[Result]":
        if self._pool is not None:
            return self._pool.submit(_call, function, *arguments)
        done: Future[Result] = Future()
        done.set_result(function(*arguments))
        return done

    def is_free(self, call: "Future[Any]") -> bool:
        """Whether it has come through that call alive."""
        has_ended = call.done() and not call.cancelled()
        return has_ended and not isinstance(call.exception(), WorkerDiedError)

    def end(self) -> None:
        """From any thread. It still has to be closed."""
        if self._pool is not None:
            self._pool.kill()

    def close(self) -> None:
        if self._pool is not None:
            self._pool.close()


@contextmanager
def engine_deaths(
    place: str = "the query",
    fix: str = "Add a LIMIT, check that its patterns share variables, or use --store.",
) -> Iterator[None]:
    try:
        yield
    except WorkerDiedError:
        cause = "the process that worked on it has died, most likely for want of memory"
        raise RunError("QUERY_FAILED", cause, place, fix) from None


@contextmanager
def on_disk(graph: str, folder: str | None) -> Iterator[Kept]:
    """With no folder, for as long as it is open."""
    files = with_buckets(graph)[1]
    if folder is not None:
        yield keep(files, folder)
        return
    with TemporaryDirectory(prefix="squashage-", ignore_cleanup_errors=True) as temporary:
        yield keep(files, temporary)


def ask(
    graph: str, text: str, format_name: str, store: str | None, *, may_fork: bool = False
) -> engine.Answer:
    question = engine.Question(text, prefixes_of(graph))
    with closing(EngineProcess(may_fork=may_fork)) as process, engine_deaths():
        check_format(format_name, process.start(engine.check, question).result())
        files = tuple(with_buckets(graph)[1])
        # A pipe or a URL may be open to this process alone.
        if store is None and not any(
            is_url(file) or file.startswith("/dev/") or is_pipe(file) for file in files
        ):
            return process.start(engine.answer, files, question, format_name).result()
        with on_disk(graph, store) as kept:
            return process.start(engine.answer, kept, question, format_name).result()
