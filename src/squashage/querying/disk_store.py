"""An Oxigraph store on disk that is loaded once, and again only when its graph has changed."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from filelock import FileLock
from pyoxigraph import DefaultGraph, Quad, Store

from squashage.errors import InputError, OutputError, reason
from squashage.graphs.graph_files import address_of, digest_of, opened, quads_in
from squashage.querying.derived_types import watched
from squashage.storage.addresses import is_pipe, is_url
from squashage.storage.locations import json_object

_RECEIPT, _LOCK = "squashage.json", "squashage.lock"
_ROCKSDB_FILE = re.compile(
    r"(bulk-)?\d+\.(sst|log|blob|dbtmp)|CURRENT|IDENTITY|LOCK|LOG(\.old\.\d+)?|(MANIFEST|OPTIONS)-\d+"
)
_HOLDS_QUADS = re.compile(r"\d+\.(sst|log|blob)|CURRENT|MANIFEST-\d+")
_HELD_BY_ANOTHER = re.compile(r"lock (file|hold)")
# The loader holds all that it is given at once, at about 1 KB a quad.
QUADS_LOADED_AT_ONCE = 250_000


class Kept(NamedTuple):
    """A store as one load left it. Its default graph is the union of all graphs."""

    folder: str
    load: bytes
    """Its files' stamps, as JSON."""
    derived_types: tuple[str, ...]

    @classmethod
    def of(cls, folder: str, receipt: dict[str, Any]) -> "Kept":
        load = msgspec.json.encode(receipt.get("files"))
        return cls(folder, load, tuple(receipt.get("derivedTypes", ())))

    def open(self) -> Store:
        with store_faults(self.folder):
            found = _open_if(Path(self.folder), "files", msgspec.json.decode(self.load))
        if found is None:
            cause, fix = "another graph has been loaded into it meanwhile", "Run the command again."
            raise OutputError("QUERY_STORE_FAILED", cause, self.folder, fix)
        return found[0]


def keep(files: Sequence[str], folder: str) -> Kept:
    """Loads these files, unless the store has them."""
    if is_url(folder):
        fix = "Name a folder on this machine."
        raise OutputError("QUERY_STORE_FAILED", "a store cannot lie at a URL", folder, fix)
    home = Path(folder)
    # Taken before the files are read, so a change in between is noticed next time.
    stamps = _stamps(files)
    with store_faults(folder):
        # With no lock, so that a store which is up to date may lie in a read-only folder.
        if stamps and (found := _open_if(home, "stamps", stamps)):
            return Kept.of(folder, found[1])
        # A pipe can be read only once, so it is loaded every time.
        digests = None if any(map(is_pipe, files)) else list(map(digest_of, files))
        _claim(home)
        with FileLock(home / _LOCK):
            if digests is not None and _open_if(home, "sha256", digests) is not None:
                receipt = _receipt(home)
            else:
                _clear(home)
                seen: set[str] = set()
                receipt = {"quads": _load(files, home, seen), "files": _own_stamps(home)}
                receipt["derivedTypes"] = sorted(seen)
            _write_receipt(home, receipt | {"sha256": digests, "stamps": stamps})
            return Kept.of(folder, receipt)


def _open_if(home: Path, key: str, wanted: object) -> tuple[Store, dict[str, Any]] | None:
    """The store and its receipt, if it is whole and that has this value."""
    receipt = _receipt(home)
    if receipt.get(key) != wanted:
        return None
    try:
        store = Store.read_only(str(home))
        # A store with a file cut short may open as an earlier, emptier one.
        is_whole = receipt.get("files") == _own_stamps(home) or (
            _cannot_be_cleared(home) and len(store) == receipt.get("quads")
        )
    except (OSError, RuntimeError):
        return None
    # Another query may have begun to load another graph meanwhile.
    return (store, receipt) if is_whole and _receipt(home).get(key) == wanted else None


def _own_stamps(home: Path) -> dict[str, list[int]]:
    """Of the files that hold the quads. Reading a store changes none of them."""
    files = {path.name: path.stat() for path in home.iterdir() if _HOLDS_QUADS.fullmatch(path.name)}
    return {name: [status.st_size, status.st_mtime_ns] for name, status in files.items()}


def _cannot_be_cleared(home: Path) -> bool:
    """As when it is being served, which also rewrites its files."""
    if not os.access(home, os.W_OK):
        return True
    try:
        # Opening it to write is the way to learn whether another program has it.
        Store(home)
    except (OSError, RuntimeError) as error:
        # Any other fault is damage, such as a killed load leaves, and goes with the files.
        return _HELD_BY_ANOTHER.search(str(error)) is not None
    return False


@contextmanager
def store_faults(folder: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, RuntimeError) as error:
        cause = reason(error) if isinstance(error, OSError) else str(error)
        fix = "Check that the folder can be written and has room. If it is damaged, remove it."
        raise OutputError("QUERY_STORE_FAILED", cause, folder, fix) from None


def _stamps(files: Sequence[str]) -> list[list[int]] | None:
    """What tells, without reading them, that local files are the very ones that were loaded."""
    if not all(map(os.path.isfile, files)):
        return None
    return [[s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns] for s in map(os.stat, files)]


def _receipt(home: Path) -> dict[str, object]:
    """Which graph the store holds. It is empty until all of that is loaded."""
    return json_object(str(home / _RECEIPT))


def _write_receipt(home: Path, receipt: dict[str, object]) -> None:
    (home / _RECEIPT).write_bytes(msgspec.json.encode({"formatVersion": 1} | receipt))


def _claim(home: Path) -> None:
    """Loading clears the folder, which must never happen to somebody's own store."""
    names = os.listdir(home) if home.is_dir() else []
    # Somebody's config may have the receipt's name.
    if names and _LOCK not in names and "formatVersion" not in _receipt(home):
        cause = "this folder has other files, and is no store that 'query --store' made"
        raise InputError("QUERY_STORE_FOREIGN", cause, str(home), "Name a new or empty folder.")
    home.mkdir(parents=True, exist_ok=True)


def _clear(home: Path) -> None:
    if os.access(home, os.W_OK) and _cannot_be_cleared(home):
        cause = "the graph or its store has changed, and another program has the store open"
        fix = "Stop that program, such as 'oxigraph serve', or name another folder."
        raise OutputError("QUERY_STORE_FAILED", cause, str(home), fix)
    _write_receipt(home, {})
    for path in home.iterdir():
        if _ROCKSDB_FILE.fullmatch(path.name):
            path.unlink()


def _load(files: Sequence[str], home: Path, seen: set[str]) -> int:
    """Returns the number of quads."""
    store = Store(home)
    try:
        quads = _with_union(chain.from_iterable(_quads_of(file, seen) for file in files))
        for first in quads:
            store.bulk_extend(chain([first], islice(quads, QUADS_LOADED_AT_ONCE)))
        store.optimize()
        return len(store)
    finally:
        # A store has no `close`, and a traceback would keep it open and locked.
        del store


def _quads_of(location: str, seen: set[str]) -> Iterator[Quad]:
    with opened(location) as (file, syntax):
        yield from quads_in(watched(file, syntax, seen), syntax, address_of(location))


def _with_union(quads: Iterator[Quad]) -> Iterator[Quad]:
    unnamed = DefaultGraph()
    for quad in quads:
        yield quad
        if quad.graph_name != unnamed:
            yield Quad(quad.subject, quad.predicate, quad.object)
