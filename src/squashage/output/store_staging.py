"""A store cannot rename, so files are uploaded to a hidden folder, and copied into place there."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from squashage.errors import OutputError
from squashage.storage.addresses import is_s3
from squashage.storage.locations import file_system, store_errors, version_of


class StoreFolder:
    """One run's hidden folder on a store, inside the one that all runs of its output share."""

    def __init__(self, destination: str, stem: str) -> None:
        self._destination = destination
        self._shared = f"{destination}.{stem}.squashage/"
        self.url = f"{self._shared}{os.urandom(6).hex()}/"
        self.earlier = f"{self.url}earlier/"
        """Copies of the files that the run replaces or removes."""
        self.is_needed = False
        """Some of those copies could not be put back."""

    def probe(self) -> None:
        """A store that will not take the result should say so before the work is done."""
        with store_errors(self._destination, OutputError):
            system, path = file_system(f"{self.url}probe")
            try:
                system.pipe_file(path, b"")
            except BaseException:
                self.clear_own()
                raise

    def change(self, staged: Path | None, target: str) -> "StoreChange":
        name = target.removeprefix(self._destination)
        return StoreChange(staged, target, f"{self.url}new/{name}", self.earlier + name)

    def clear_own(self) -> None:
        if not self.is_needed:
            _clear(self.url)

    def clear_all(self) -> None:
        """Also what killed runs of this output left."""
        _clear(self._shared)


def _clear(folder: str) -> None:
    """A failure here changes no output, and the next run tries again."""
    from squashage.storage.s3 import abort_uploads

    with suppress(Exception):
        system, path = file_system(folder)
        if any(character in path for character in "*?["):
            # `rm` would take the name for a glob, which may fit another output's folder.
            for file in system.find(path):
                system.rm_file(file)
        else:
            system.rm(path, recursive=True)
        if is_s3(folder):
            abort_uploads(system, path.rstrip("/"))


class StoreChange:
    """One file on a store that a run writes or, with nothing staged, removes."""

    def __init__(self, staged: Path | None, target: str, upload: str, spare: str) -> None:
        self.target = target
        self._staged = staged
        with store_errors(target, OutputError):
            self._system, self._path = file_system(target)
            self._upload, self._spare = file_system(upload)[1], file_system(spare)[1]
        self._earlier: dict[str, Any] | None = None

    def _in_place(self) -> dict[str, Any] | None:
        try:
            info: dict[str, Any] = self._system.info(self._path)
        except FileNotFoundError:
            return None
        return info if info["type"] == "file" else None

    def prepare(self) -> None:
        with store_errors(self.target, OutputError):
            if self._staged:
                self._system.put_file(str(self._staged), self._upload)
            self._earlier = self._in_place()
            if self._earlier:
                self._system.cp_file(self._path, self._spare)

    def make(self) -> None:
        with store_errors(self.target, OutputError):
            if self._staged:
                self._system.cp_file(self._upload, self._path)
            elif self._earlier:
                self._system.rm_file(self._path)

    def undo(self) -> None:
        """A request that failed may have been carried out all the same, so this looks first."""
        with store_errors(self.target, OutputError):
            now = self._in_place()
            if self._earlier is None:
                if now:
                    self._system.rm_file(self._path)
            elif not now or not version_of(now) or version_of(now) != version_of(self._earlier):
                self._system.cp_file(self._spare, self._path)
