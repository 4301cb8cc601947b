"""Files are made in a hidden folder beside the output, and renamed only when the run succeeds."""

import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from squashage.errors import OutputError, reason
from squashage.records.names import for_the_system
from squashage.records.storage import file_system, is_url, store_errors


@contextmanager
def output_errors(place: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        fix = "Free some space, or write to a place that you may change. Earlier output is intact."
        raise OutputError("OUTPUT_FAILED", f"cannot write: {reason(error)}", place, fix) from None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Renaming takes a moment, and Ctrl-C in it would leave some files old and some new."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handlers = {
        kind: signal.signal(kind, signal.SIG_IGN) for kind in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for kind, handler in handlers.items():
            signal.signal(kind, signal.SIG_DFL if handler is None else handler)


def write_whole(path: Path, content: bytes) -> None:
    """For a file that stands alone, such as a schema: a reader sees the old one or the new."""
    path = Path(for_the_system(str(path)))
    with output_errors(str(path)):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{os.getpid()}.partial")
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


class Staging:
    def __init__(self, root: Path, destination: str) -> None:
        self.destination = destination
        self.work = root / "work"
        self.remote_work = f"{destination}.squashage-{os.urandom(6).hex()}/"
        """Where a cluster's workers put their parts, when the destination is a store."""
        self._files = root / "files"
        for folder in (self.work, self._files):
            # What a killed run left behind.
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()

    def path(self, name: str) -> Path:
        return self._files / name

    def names(self) -> list[str]:
        return sorted(os.listdir(self._files))

    def listing(self, folder: str) -> list[str]:
        """The names in a folder that is already published."""
        with store_errors(folder, OutputError), suppress(FileNotFoundError, NotADirectoryError):
            if not is_url(folder):
                return os.listdir(folder)
            system, path = file_system(folder)
            return [name.rpartition("/")[2] for name in system.ls(path, detail=False)]
        return []

    def publish(self, moves: Iterable[tuple[Path, str]], stale: Iterable[str]) -> None:
        """The last move is made after the stale files are gone."""
        moves = list(moves)
        for _, target in moves:
            _prepare(target)
        steps = [*moves[:-1], *[(None, target) for target in stale], *moves[-1:]]
        with _uninterrupted(), ExitStack() as undo:
            for number, (staged, target) in enumerate(steps):
                undo.callback(_undoing(target, self.work / f"replaced-{number}"))
                with output_errors(target):
                    _move(staged, target) if staged else _remove(target)
            undo.pop_all()

    def to_standard_output(self, name: str) -> None:
        with self.path(name).open("rb") as staged:
            shutil.copyfileobj(staged, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _prepare(target: str) -> None:
    if not is_url(target):
        refuse_special(target)
        os.makedirs(os.path.dirname(target), exist_ok=True)


def refuse_special(target: str) -> None:
    if os.path.exists(target) and not os.path.isfile(target):
        fix = "Name a file, or '-' for standard output."
        raise OutputError("OUTPUT_FAILED", "this is a folder or a device", target, fix)


def _undoing(target: str, spare: Path) -> Callable[[], None]:
    """What puts a local file back as it is now, should a later file refuse to be replaced."""
    is_new = not is_url(target) and not os.path.exists(target)
    with suppress(OSError):
        os.link(target, spare)

    def undo() -> None:
        with suppress(OSError):
            os.unlink(target) if is_new else spare.replace(target)

    return undo


def _move(staged: Path, target: str) -> None:
    if is_url(target):
        with store_errors(target, OutputError):
            system, path = file_system(target)
            system.put_file(str(staged), path)
    elif os.stat(os.path.dirname(target)).st_dev == staged.stat().st_dev:
        staged.replace(target)
    else:
        write_whole(Path(target), staged.read_bytes())


def _remove(target: str) -> None:
    with store_errors(target, OutputError), suppress(FileNotFoundError):
        if is_url(target):
            system, path = file_system(target)
            system.rm_file(path)
        else:
            os.unlink(target)


@contextmanager
def temporary_staging(destination: str = "") -> Iterator[Staging]:
    """For output that does not go to a local folder."""
    with output_errors(destination or tempfile.gettempdir()):
        with tempfile.TemporaryDirectory(prefix="squashage-", ignore_cleanup_errors=True) as root:
            staging = Staging(Path(root), destination)
            if not is_url(destination):
                yield staging
                return
            with store_errors(destination, OutputError):
                system, path = file_system(staging.remote_work)
                # A store that will not take the result should say so before the work is done.
                system.pipe_file(f"{path}/probe", b"")
            try:
                yield staging
            finally:
                with suppress(Exception):
                    system.rm(path, recursive=True)


@contextmanager
def staging_beside(folder: str, stem: str) -> Iterator[Staging]:
    from filelock import FileLock, Timeout

    root = Path(folder, f".{stem}.squashage")
    made = [parent for parent in root.parents if not parent.exists()]
    with output_errors(folder):
        root.mkdir(parents=True, exist_ok=True)
        lock = FileLock(root / "lock", blocking=False, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            cause, fix = "another run is writing this output", "Wait for it, or name another file."
            raise OutputError("OUTPUT_LOCKED", cause, folder + stem, fix) from None
        try:
            yield Staging(root, folder)
        finally:
            for name in ("work", "files"):
                shutil.rmtree(root / name, ignore_errors=True)
            with suppress(OSError):
                (root / "lock").unlink()
            lock.release()
            with suppress(OSError):
                for empty in (root, *made):
                    empty.rmdir()
