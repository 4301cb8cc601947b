"""Which files a dump is made of, and in what order."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from squashage.errors import InputError, reason, without_secrets
from squashage.sources.files import STANDARD_INPUT, InputFile
from squashage.sources.formats import tells_its_format
from squashage.sources.globs import glob_regex
from squashage.sources.own_files import OwnFiles
from squashage.sources.wanted import Wanted, is_hidden
from squashage.storage.addresses import is_url, is_web, last_segment, local_path, without_query
from squashage.storage.locations import file_system, store_errors, version_of
from squashage.text.names import for_the_system, portable

_MAGIC = re.compile(r"[*?[]")


class Listing(NamedTuple):
    """What a dump's sources hold."""

    files: list[InputFile]
    empty_sources: list[str]
    """The folders and globs that gave no file."""


def _split_glob(source: str) -> tuple[str, str]:
    magic = _MAGIC.search(source)
    cut = max(source.rfind(slash, 0, magic.start() if magic else None) for slash in {"/", os.sep})
    return source[: cut + 1], source[cut + 1 :].replace(os.sep, "/")


def _walk(root: str, own: OwnFiles, wanted: Callable[[str], bool]) -> Iterator[InputFile]:
    seen: set[tuple[int, int | str]] = set()
    real = [""]
    linked: list[str] = []
    # Real folders go first, so that a link to one of them never names its files.
    while real or linked:
        if not real:
            linked.sort(reverse=True)
        relative = (real or linked).pop()
        status = os.stat(root + relative)
        # Some network drives give every file the number 0.
        folder = (status.st_dev, status.st_ino or os.path.realpath(root + relative))
        if folder in seen:
            continue
        seen.add(folder)
        with os.scandir(root + relative) as listing:
            entries = {entry.name: entry for entry in listing}
        for name in own.others(root + relative, entries):
            entry, path = entries[name], relative + name
            if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
                if is_hidden(name + "/"):
                    wanted(path + "/")
                else:
                    (linked if entry.is_symlink() else real).append(path + "/")
            elif wanted(path):
                status = entry.stat()
                if entry.is_file():
                    yield InputFile(portable(path), root, path, status.st_size, status.st_mtime_ns)


def _local(source: str, own: OwnFiles, wanted: Wanted) -> tuple[str, list[InputFile]]:
    source = for_the_system(source)
    path = os.path.abspath(source)
    if os.path.isdir(path):
        root = os.path.join(path, "")
        return root, list(_walk(root, own, wanted.in_folder))
    if os.path.exists(path):
        root, entry = os.path.join(os.path.dirname(path), ""), os.path.basename(path)
        status = os.stat(path)
        # A pipe can be read only once; no size sends it to the spool.
        size = status.st_size if os.path.isfile(path) else -1
        return root, [InputFile(portable(entry), root, entry, size, status.st_mtime_ns)]
    folder, pattern = _split_glob(source)
    if not _MAGIC.search(pattern) or not os.path.isdir(folder or "."):
        raise _missing(source)
    root = os.path.join(os.path.abspath(folder), "")
    return root, list(_walk(root, own, _fits_glob(pattern, wanted)))


def _missing(source: str) -> InputError:
    return InputError("INPUT_MISSING", "no such file or folder", source, "Check the path.")


def _fits_glob(pattern: str, wanted: Wanted) -> Callable[[str], bool]:
    names_an_ending = not pattern.endswith(("*", "/"))

    def fits(name: str) -> bool:
        if glob_regex(pattern).fullmatch(name):
            return wanted.in_folder(name, has_any_ending=names_an_ending)
        return bool(glob_regex(pattern.rstrip("/") + "/**").fullmatch(name)) and wanted.in_folder(
            name
        )

    return fits


def _web(source: str) -> tuple[str, list[InputFile]]:
    root = without_query(source).rpartition("/")[0] + "/"
    return root, [InputFile(last_segment(source), root, source.removeprefix(root), -1)]


def _on_a_store(source: str, own: OwnFiles, wanted: Wanted) -> tuple[str, list[InputFile]]:
    with store_errors(source, InputError):
        system, path = file_system(source)
        doubt: Exception | None = None
        # Not `isfile`, which says no on any error.
        try:
            info = system.info(path)
        except FileNotFoundError:
            doubt = _missing(source)
        except PermissionError as error:
            # One who may read only `dump/*` is refused when asking about `dump`.
            doubt = error
        if doubt is None and info["type"] == "file":
            root, _, entry = source.rpartition("/")
            return root + "/", [_stored_file(root + "/", entry, info)]
        root = source.rstrip("/") + "/"
        is_wanted: Callable[[str], bool] = wanted.in_folder
        if _MAGIC.search(source):
            root, pattern = _split_glob(source)
            path, is_wanted = file_system(root)[1], _fits_glob(pattern, wanted)
        listing = _objects_under(system, path)
        if doubt is not None and not listing:
            raise doubt
    names = filter(is_wanted, own.others(root, listing))
    return root, [_stored_file(root, name, listing[name]) for name in names]


def _objects_under(system: Any, folder: str) -> dict[str, Any]:
    prefix = folder.rstrip("/") + "/"
    try:
        found = system.find(folder, detail=True)
    except FileNotFoundError:
        return {}
    return {key[len(prefix) :]: info for key, info in found.items() if len(key) >= len(prefix)}


def _stored_file(root: str, name: str, info: Mapping[str, Any]) -> InputFile:
    size = -1 if info["size"] is None else info["size"]
    return InputFile(name, root, name, size, version=version_of(info))


def _listed(source: str, wanted: Wanted, own: OwnFiles) -> tuple[str, list[InputFile]]:
    """A source's folder, and its files by their names in there."""
    if source == STANDARD_INPUT:
        return "", [InputFile("stdin", "", STANDARD_INPUT, -1)]
    if is_web(source):
        return _web(source)
    source = local_path(source)
    try:
        return (_on_a_store if is_url(source) else _local)(source, own, wanted)
    except OSError as error:
        place, fix = str(error.filename or source), "Mend it, or name other files."
        raise InputError("INPUT_UNREADABLE", reason(error), place, fix) from None


def _under_given_names(found: Mapping[str, list[InputFile]]) -> list[InputFile]:
    files: dict[str, InputFile] = {}
    for name, listed in found.items():
        for file in listed:
            # A source that is one file takes the name. A folder's files go under it.
            is_the_source = name.rpartition("/")[2] == file.name or (
                is_web(file.folder) and tells_its_format(name)
            )
            file.name = name if is_the_source else f"{name}/{file.name}"
            files.setdefault(file.location, file)
    return list(files.values())


def list_files(
    sources: Sequence[str] | Mapping[str, str], wanted: Wanted, own: OwnFiles
) -> Listing:
    """Every candidate, packed or not."""
    locations = list(sources.values() if isinstance(sources, Mapping) else sources)
    found = [_listed(location, wanted, own) for location in locations]
    each = [files for _, files in found]
    empty = [
        without_secrets(source) for source, files in zip(locations, each, strict=True) if not files
    ]
    if isinstance(sources, Mapping):
        return Listing(_under_given_names(dict(zip(sources, each, strict=True))), empty)
    return Listing(_under_common_root(found), empty)


def _under_common_root(found: Sequence[tuple[str, list[InputFile]]]) -> list[InputFile]:
    """Named relative to what the sources have in common."""
    roots = [without_secrets(root).replace(os.sep, "/") for root, _ in found]
    shared = os.path.commonprefix([root for root in roots if root]).rfind("/") + 1
    files: dict[str, InputFile] = {}
    for root, (_, listed) in zip(roots, found, strict=True):
        for file in listed:
            if root[shared:]:
                file.name = portable(root[shared:].lstrip("/")) + file.name
            # Pages of one web address differ only in their queries, which are not in their names.
            if files.get(file.name, file).location != file.location:
                file.name = f"{len(files)}/{file.name}"
            files.setdefault(file.name, file)
    return list(files.values())
