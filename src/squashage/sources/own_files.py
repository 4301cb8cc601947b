"""Squashage's own files, which are never input: `build .` must not read its last run.

A name only says where to look. A file is ours if its content, or a report beside it, says so.
"""

import os
import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

from squashage.config import jsonc
from squashage.errors import ConfigError, InputError
from squashage.graphs.reports import REPORT_ENDING, is_report, listed_in
from squashage.refining.refinement import KEYS
from squashage.storage.locations import json_object, open_file, store_errors

EXPORT_LIST = "squashage.export.json"
_LARGEST = 64 << 20
_QUARANTINED = re.compile(
    r"(.*/)?(parse|unknown|conflicts|projection|output)/[^/]+-[0-9a-f]{16}\.json", re.DOTALL
)
_HEAD_OF_QUARANTINED = re.compile(
    rb'\{\s*"formatVersion": \d+,\s*"id": "[0-9a-f]{16}",'
    rb'\s*"target": ("(?:[^"\\]|\\.)*"),\s*"bucket"'
)
_WORK_FOLDER = re.compile(r"(^|/)\.[^/]+\.squashage(/|$)")


def _is_config(content: dict[str, Any]) -> bool:
    return type(content.get("input")) is dict and "output" in content


def _is_induced(content: dict[str, Any]) -> bool:
    return "x-squashage-class" in content or "schemas/inferred/" in str(content.get("$id"))


def _is_refinement(content: dict[str, Any]) -> bool:
    return content.keys() <= {*KEYS}


def _are_fingerprints(content: dict[str, Any]) -> bool:
    return all(type(one) is dict and list(one) == ["keys"] for one in content.values())


_BY_ENDING: dict[str, Callable[[dict[str, Any]], bool]] = {
    "squashage.config.json": _is_config,
    "squashage.config.jsonc": _is_config,
    "squashage.json": lambda content: "formatVersion" in content,
    EXPORT_LIST: lambda content: {"formatVersion", "tables"} <= content.keys(),
    ".draft.json": _is_induced,
    ".schema.json": _is_induced,
    ".refine.json": _is_refinement,
    "fingerprints.json": _are_fingerprints,
    "guesses.json": lambda content: {"formatVersion", "doubts", "settled"} <= content.keys(),
    ".prefixes.json": lambda content: {"vocab", "core", "sq"} <= content.keys(),
    REPORT_ENDING: is_report,
}
_ENDINGS = tuple(_BY_ENDING)


def _start_of(location: str, size: int) -> bytes:
    with store_errors(location, InputError):
        try:
            with open_file(location) as file:
                return file.read(size)
        except (FileNotFoundError, IsADirectoryError, PermissionError):
            return b""


def is_own(location: str) -> bool:
    """Whether a JSON file is of a kind that Squashage writes, by its content."""
    if not location.endswith(_ENDINGS):
        return bool(_QUARANTINED.fullmatch(location)) and quarantined_by(location) is not None
    try:
        content = jsonc.loads(_start_of(location, _LARGEST).decode("utf-8-sig"), location)
    except (ConfigError, UnicodeDecodeError):
        return False
    fits = next(fits for ending, fits in _BY_ENDING.items() if location.endswith(ending))
    return type(content) is dict and fits(content)


def exported_to(folder: str) -> set[str]:
    """The tables that `export` has written there. The folder's name ends with a slash."""
    listed = json_object(folder + EXPORT_LIST).get("tables")
    names = [name for name in listed if isinstance(name, str)] if isinstance(listed, list) else []
    return {name for name in names if re.fullmatch(r"[^/\\]+\.(csv|parquet)", name)}


def quarantined_by(location: str) -> str | None:
    """The name of the run that wrote a quarantine file, if it is one."""
    head = _HEAD_OF_QUARANTINED.match(_start_of(location, 4096))
    return head and str(jsonc.loads(head[1].decode(errors="replace"), location))


class OwnFiles:
    """Tells a dump's files from ours."""

    def __init__(self, known: Iterable[Path] = ()) -> None:
        """`known` are the files that this run's config names."""
        self._known: dict[str, set[str]] = {}
        for path in known:
            self._known.setdefault(os.path.realpath(path.parent), set()).add(path.name)
        self._known_names = {name for names in self._known.values() for name in names}

    def others(self, folder: str, names: Collection[str]) -> list[str]:
        """Those that are not ours, of the names in a local folder or the paths under a URL."""
        ours: set[str] = set()
        if not self._known_names.isdisjoint(names):
            ours.update(self._known.get(os.path.realpath(folder), ()))
        prefix = folder.replace(os.sep, "/")
        for name in names:
            if name.endswith(REPORT_ENDING):
                beside = name[: name.rfind("/") + 1]
                ours.update(beside + file for file in listed_in(json_object(folder + name)))
            elif name.rpartition("/")[2] == EXPORT_LIST:
                beside = name.removesuffix(EXPORT_LIST)
                ours.update(beside + file for file in exported_to(folder + beside))
            elif ".squashage" in name and _WORK_FOLDER.search(name):
                ours.add(name)
        return [
            name
            for name in names
            if name not in ours and not (_may_be_own(name) and is_own(prefix + name))
        ]


def _may_be_own(name: str) -> bool:
    return name.endswith(_ENDINGS) or name[-22:-21] == "-"
