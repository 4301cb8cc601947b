"""Which files a dump is made of, and in what order."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import msgspec

from squashage.errors import InputError, reason, without_secrets
from squashage.sources.not_read import NotRead
from squashage.sources.own_files import OwnFiles
from squashage.storage import compression
from squashage.storage.locations import (
    file_system,
    is_url,
    is_web,
    last_segment,
    local_path,
    store_errors,
    version_of,
    without_query,
)
from squashage.text.names import for_the_system, portable

STANDARD_INPUT = "-"
DATA_ENDINGS = (".json", ".jsonl", ".ndjson", ".geojson")
MORE_ENDINGS = (".jsonld", ".json-seq", ".geojsonl", ".geojsons", ".tar", ".tgz")
"""In a folder these are read only if `input.endings` lists them, as the survey's config does."""
_ENDING = re.compile(
    rf"({'|'.join(map(re.escape, (*DATA_ENDINGS, *MORE_ENDINGS, '.zip')))})?(\.(gz|bz2|xz|zst))?$",
    re.IGNORECASE,
)
_HIDDEN = re.compile(r"(?:^|/)(?:\.[^/]*/|__MACOSX/|\._[^/]*\Z)")
_MAGIC = re.compile(r"[*?[]")


class InputFile(msgspec.Struct, array_like=True, gc=False):
    name: str
    """Relative to the dump, written with `/`."""
    folder: str
    entry: str
    """With `folder`, where its bytes are. Split, so that a million files share the first half."""
    size: int
    stamp: int = 0
    """When it was last changed, if that is known."""
    offset: int = 0
    """Where it starts, for a file that was unpacked into the spool."""
    content: bytes | None = None
    """The bytes from `offset` on, for a worker that cannot reach the file."""
    version: str = ""
    """On a store, what changes when it is replaced."""

    @property
    def location(self) -> str:
        return self.folder + self.entry


class Listing(NamedTuple):
    """What a dump's sources hold."""

    files: list[InputFile]
    empty_sources: list[str]
    """The folders and globs that gave no file."""


def without_compression(name: str) -> str:
    return name[: len(name) - len(compression.ending_of(name))]


def stem_of(name: str) -> str:
    """`users` for `users.jsonl.gz`."""
    return _ENDING.sub("", name, 1)


def tells_its_format(name: str) -> bool:
    return stem_of(name) != name


def has_ending(name: str, endings: tuple[str, ...]) -> bool:
    return name.endswith(endings) or without_compression(name).lower().endswith(endings)


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_tar(name: str) -> bool:
    return has_ending(name, (".tar", ".tgz"))


def is_archive(name: str) -> bool:
    return is_zip(name) or is_tar(name)


class Wanted:
    """Chooses among the files of a folder or an archive, and counts those that it passes over."""

    def __init__(
        self, include: Sequence[str], exclude: Sequence[str], endings: Sequence[str]
    ) -> None:
        self._include, self._exclude = include, exclude
        self._endings = (*DATA_ENDINGS, *("." + ending.lower().lstrip(".") for ending in endings))
        self.not_read = NotRead()

    def is_chosen(self, name: str) -> bool:
        """By `input.include` and `input.exclude`. What those rule out needs no mention."""
        return (not self._include or matches(name, self._include)) and not matches(
            name, self._exclude
        )

    def in_folder(self, name: str, *, has_any_ending: bool = False) -> bool:
        """A hidden folder, whose name ends with a slash, is counted as one."""
        is_read = has_any_ending or self._is_data(name) or is_zip(name)
        return self._counted(name, is_read)

    def in_archive(self, name: str) -> bool:
        """An archive inside an archive is not opened."""
        is_read = self._is_data(name) and not is_archive(name)
        return self._counted(name, is_read) and self.is_chosen(name)

    def _counted(self, name: str, is_read: bool) -> bool:
        hidden = is_hidden(name)
        if (hidden or not is_read) and self.is_chosen(name):
            self.not_read.add(portable(name), is_hidden=hidden)
        return is_read and not hidden

    def _is_data(self, name: str) -> bool:
        return has_ending(name, self._endings) or self._is_included(name)

    def _is_included(self, name: str) -> bool:
        """Whether a glob such as `*.log` asks for this file by an ending that is not JSON's."""
        if not self._include:
            return False
        ending = os.path.splitext(name)[1]
        globs = [glob for glob in self._include if glob.endswith(ending)]
        return bool(ending) and matches(name, globs)


def is_hidden(name: str) -> bool:
    """In a hidden folder, or one of the files in which macOS keeps its own notes."""
    return _HIDDEN.search(name) is not None


@cache
def _glob(pattern: str) -> re.Pattern[str]:
    def translate(token: re.Match[str]) -> str:
        text = token[0]
        if len(text) > 2 and text[0] == "[":
            members = re.sub(r"[\\\[&|~^]", r"\\\g<0>", text[1:-1])
            return "[^" + members[1:] + "]" if members[0] == "!" else f"[{members}]"
        return {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}.get(text, re.escape(text))

    try:
        return re.compile(re.sub(r"\*\*/?|\[!?[^\]!][^\]]*\]|.", translate, pattern), re.DOTALL)
    except re.error as error:
        raise InputError("GLOB_INVALID", error.msg, pattern, "Mend the glob.") from None


def matches(name: str, globs: Sequence[str]) -> bool:
    """As in .gitignore: a glob with no slash fits at any depth, and a folder's fits its files."""
    for glob in globs:
        bare = glob.removeprefix("./").strip("/")
        anchored = bare if "/" in glob.rstrip("/") else f"**/{bare}"
        if _glob(anchored).fullmatch(name) or _glob(f"{anchored}/**").fullmatch(name):
            return True
    return False


def is_selected(name: str, globs: Sequence[str]) -> bool:
    """`matches`, where a glob that starts with `!` rules files out, and no glob means all."""
    wanted = [glob for glob in globs if not glob.startswith("!")]
    unwanted = [glob[1:] for glob in globs if glob.startswith("!")]
    return (not wanted or matches(name, wanted)) and not matches(name, unwanted)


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
        if _glob(pattern).fullmatch(name):
            return wanted.in_folder(name, has_any_ending=names_an_ending)
        return bool(_glob(pattern.rstrip("/") + "/**").fullmatch(name)) and wanted.in_folder(name)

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
