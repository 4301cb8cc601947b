"""An Oxigraph store on disk that is loaded once, and again only when its graph has changed."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

import msgspec
from filelock import FileLock
from pyoxigraph import DefaultGraph, Quad, Store

from squashage.errors import InputError, OutputError, reason
from squashage.graphs.graph_files import digest_of, read_quads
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


def open_store(files: Sequence[str], folder: str) -> Store:
    """A read-only store of these files, whose default graph is the union of all graphs."""
    if is_url(folder):
        fix = "Name a folder on this machine."
        raise OutputError("QUERY_STORE_FAILED", "a store cannot lie at a URL", folder, fix)
    home = Path(folder)
    # Taken before the files are read, so a change in between is noticed next time.
    stamps = _stamps(files)
    with store_faults(folder):
        # With no lock, so that a store which is up to date may lie in a read-only folder.
        if stamps and (store := _open_if(home, "stamps", stamps)) is not None:
            return store
        # A pipe can be read only once, so it is loaded every time.
        digests = None if any(map(is_pipe, files)) else list(map(digest_of, files))
        _claim(home)
        with FileLock(home / _LOCK):
            if digests is not None and _open_if(home, "sha256", digests) is not None:
                receipt = _receipt(home)
            else:
                _clear(home)
                receipt = {"quads": _load(files, home), "files": _own_stamps(home)}
            _write_receipt(home, receipt | {"sha256": digests, "stamps": stamps})
            return Store.read_only(str(home))


def _open_if(home: Path, key: str, wanted: object) -> Store | None:
    """The store, if it is whole and its receipt has this value."""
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
    return store if is_whole and _receipt(home).get(key) == wanted else None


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


def _load(files: Sequence[str], home: Path) -> int:
    """Returns the number of quads."""
    store = Store(home)
    try:
        quads = _with_union(chain.from_iterable(map(read_quads, files)))
        for first in quads:
            store.bulk_extend(chain([first], islice(quads, QUADS_LOADED_AT_ONCE)))
        store.optimize()
        return len(store)
    finally:
        # A store has no `close`, and a traceback would keep it open and locked.
        del store


def _with_union(quads: Iterator[Quad]) -> Iterator[Quad]:
    unnamed = DefaultGraph()
    for quad in quads:
        yield quad
        if quad.graph_name != unnamed:
            yield Quad(quad.subject, quad.predicate, quad.object)
