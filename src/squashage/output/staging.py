"""Files are made in a hidden folder beside the output, and renamed only when the run succeeds."""

import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from filelock import FileLock, Timeout

from squashage.errors import OutputError, os_errors
from squashage.output.standard_output import write_all
from squashage.output.store_staging import StoreChange, StoreFolder
from squashage.sources.own_files import is_own
from squashage.storage.addresses import is_url
from squashage.text.names import few, for_the_system

_MOST_FAILED_UNDOS = 3
_NAMES_SHOWN = 8


def output_errors(place: str) -> AbstractContextManager[None]:
    fix = "Free some space, or write to a place that you may change. Earlier output is intact."
    return os_errors(OutputError, "OUTPUT_FAILED", place, fix, "cannot write: ")


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C while files are put in place would leave some files old and some new."""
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


class Move(NamedTuple):
    """A staged file, and its place."""

    staged: Path
    target: str
    like: str = ""
    """If there is no file to replace, it takes its permissions from this one."""


def not_ours(path: str, fix: str) -> OutputError:
    cause = "this file is not one that this command wrote, and would be overwritten"
    return OutputError("OUTPUT_NOT_OURS", cause, path, fix)


def _take_permissions(new: Path, model: str | Path) -> None:
    if os.path.isfile(model):
        status = os.stat(model)
        for owner in (status.st_uid, -1) if hasattr(os, "chown") else ():
            # Only root may give a file away. A member of its group may still keep that.
            with suppress(OSError):
                os.chown(new, owner, status.st_gid)
        shutil.copymode(model, new)


@contextmanager
def _replacing(path: Path, like: str | Path, *, is_private: bool = False) -> Iterator[IO[bytes]]:
    partial = path.with_name(f".{os.getpid()}.partial")
    try:
        partial.touch(0o600 if is_private or os.path.isfile(like) else 0o666)
        with partial.open("wb") as file:
            yield file
        if not is_private:
            _take_permissions(partial, like)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes, *, is_private: bool = False) -> None:
    """For a file that stands alone, such as a schema: a reader sees the old one or the new."""
    real = Path(os.path.realpath(for_the_system(str(path))))
    with output_errors(str(path)):
        real.parent.mkdir(parents=True, exist_ok=True)
        with _replacing(real, real, is_private=is_private) as file:
            file.write(content)


def write_own(path: Path, content: bytes) -> None:
    """The same, for a kind of file that is told from a user's by its content."""
    there = for_the_system(str(path))
    if os.path.isfile(there) and os.path.getsize(there) and not is_own(there):
        raise not_ours(os.path.relpath(there), "Move it, or keep the schemas in another folder.")
    write_whole(path, content)


class Staging:
    """Where a run keeps its work and its files, until it publishes them."""

    def __init__(self, root: Path, destination: str, stem: str = "") -> None:
        self.destination = destination
        self.work = root / "work"
        self.on_store = StoreFolder(destination, stem)
        self.remote_work = self.on_store.url
        """Where a cluster's workers put their parts, when the destination is a store."""
        self._files = root / "files"
        for folder in (self.work, self._files):
            # What a killed run left behind.
            shutil.rmtree(folder, ignore_errors=True)
            # They hold the dump as it came, and files that have yet to get their permissions.
            folder.mkdir(0o700)

    def path(self, name: str) -> Path:
        return self._files / name

    def names(self) -> list[str]:
        return sorted(os.listdir(self._files))

    def publish(self, moves: Iterable[Move], stale: Iterable[str]) -> None:
        """The last move is made after the stale files are gone."""
        moves = list(moves)
        steps = [*moves[:-1], *[(None, target, "") for target in stale], *moves[-1:]]
        changes: list[_LocalChange | StoreChange] = []
        for number, (staged, target, like) in enumerate(steps):
            if is_url(target):
                changes.append(self.on_store.change(staged, target))
            else:
                changes.append(_LocalChange(staged, target, like, self.work / f"replaced-{number}"))
            changes[-1].prepare()
        with _uninterrupted():
            for number, change in enumerate(changes):
                try:
                    change.make()
                except OutputError as error:
                    if left := _undo(changes[: number + 1]):
                        raise self._mixed(error, left) from error
                    raise

    def _mixed(self, error: OutputError, left: Sequence[str]) -> OutputError:
        names = few([target.removeprefix(self.destination) for target in left], _NAMES_SHOWN)
        cause = (
            f"{error.cause.rstrip('.')}. The earlier output could not all be put back, "
            f"so these may be new or gone, while the rest is as it was: {names}"
        )
        fix = "Run again before you use the output."
        if any(map(is_url, left)):
            self.on_store.is_needed = True
            fix += f" Until a run succeeds, any earlier files are kept in {self.on_store.earlier}"
        return OutputError("OUTPUT_MIXED", cause, error.place, fix)

    def to_standard_output(self, name: str) -> None:
        with self.path(name).open("rb") as staged:
            write_all(iter(lambda: staged.read(1 << 20), b""))


def refuse_special(target: str) -> None:
    if os.path.exists(target) and not os.path.isfile(target):
        fix = "Name a file, or '-' for standard output."
        raise OutputError("OUTPUT_FAILED", "this is a folder or a device", target, fix)


class _LocalChange:
    """One local file that a run writes or, with nothing staged, removes."""

    def __init__(self, staged: Path | None, target: str, like: str, spare: Path) -> None:
        # A link is written through, and is itself what is removed.
        self.target = os.path.realpath(target) if staged and os.path.islink(target) else target
        self._like = like
        self._staged = staged
        self._spare = spare
        self._is_new = not os.path.exists(target)
        self._is_made = False

    def prepare(self) -> None:
        if self._staged:
            refuse_special(self.target)
            with output_errors(self.target):
                os.makedirs(os.path.dirname(self.target), exist_ok=True)
                _take_permissions(self._staged, self._like if self._is_new else self.target)
        # A disk that has no hard links still gets its output, with no way back.
        with suppress(OSError):
            if _on_one_disk(self.target, self._spare):
                os.link(self.target, self._spare)
            else:
                shutil.copy(self.target, self._spare)

    def make(self) -> None:
        with output_errors(self.target):
            if self._staged:
                _move(self._staged, self.target)
            else:
                Path(self.target).unlink(missing_ok=True)
        self._is_made = True

    def undo(self) -> None:
        if not self._is_made:
            return
        with output_errors(self.target):
            if self._is_new:
                Path(self.target).unlink(missing_ok=True)
            else:
                _move(self._spare, self.target)


def _undo(changes: Sequence[_LocalChange | StoreChange]) -> list[str]:
    """Returns the files that could not be put back."""
    left: list[str] = []
    for change in reversed(changes):
        # A store that is down would otherwise be waited for once for each quarantine file.
        if isinstance(change, StoreChange) and len(left) >= _MOST_FAILED_UNDOS:
            left.append(change.target)
            continue
        try:
            change.undo()
        except OutputError:
            left.append(change.target)
    return left


def _on_one_disk(target: str, staged: Path) -> bool:
    return os.stat(os.path.dirname(target)).st_dev == staged.parent.stat().st_dev


def _move(staged: Path, target: str) -> None:
    if _on_one_disk(target, staged):
        staged.replace(target)
    else:
        with _replacing(Path(target), staged) as file, staged.open("rb") as content:
            shutil.copyfileobj(content, file)


@contextmanager
def temporary_staging(destination: str = "", stem: str = "") -> Iterator[Staging]:
    """For output that does not go to a local folder."""
    with output_errors(tempfile.gettempdir()):
        with tempfile.TemporaryDirectory(prefix="squashage-", ignore_cleanup_errors=True) as root:
            staging = Staging(Path(root), destination, stem)
            if not is_url(destination):
                yield staging
                return
            staging.on_store.probe()
            try:
                yield staging
            except BaseException:
                staging.on_store.clear_own()
                raise
            # The new output is in place, so an interrupt could no longer promise the earlier one.
            with _uninterrupted():
                staging.on_store.clear_all()


@contextmanager
def staging_beside(folder: str, stem: str) -> Iterator[Staging]:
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
