"""Squashage's own files, which are never input: `build .` must not read its last run."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from squashage.storage.locations import json_object

_CONFIG = re.compile(r"squashage\.config\.jsonc?")
_IN_SCHEMAS = re.compile(r".*\.(draft|refine)\.json")
_QUARANTINED = re.compile(
    r"(.*/)?(parse|unknown|conflicts|projection|output)/[^/]+-[0-9a-f]{16}\.json"
)
_SCHEMAS = re.compile(r"((?:.*/)?schemas/)(?:primitives/|objects/)?", re.DOTALL)
_FINAL = re.compile(r".*\.schema\.json|fingerprints\.json", re.DOTALL)
_MARKS_OF_SCHEMAS = ("inferred", "refinements")


class OwnFiles:
    def __init__(self, known: Iterable[Path] = ()) -> None:
        """`known` are the files that this run's config names."""
        self._known: dict[str, set[str]] = {}
        for path in known:
            self._known.setdefault(os.path.realpath(path.parent), set()).add(path.name)
        self._known_names = {name for names in self._known.values() for name in names}

    def others(self, folder: str, names: Collection[str]) -> list[str]:
        """The names in a local folder that are not ours."""
        prefix = folder.replace(os.sep, "/")
        named: Collection[str] = ()
        if not self._known_names.isdisjoint(names):
            named = self._known.get(os.path.realpath(folder), ())
        ours = {*named, *_outputs(folder, names)}
        if (schemas := _SCHEMAS.fullmatch(prefix)) and _holds_schemas(folder[: schemas.end(1)]):
            ours.update(filter(_FINAL.fullmatch, names))
        return [name for name in names if name not in ours and not _is_own(prefix, name, names)]

    def others_in_tree(self, root: str, paths: Collection[str]) -> list[str]:
        """The same, for a store's listing of whole paths, relative to the URL `root`."""
        outputs = set(_outputs(root, paths))
        with_drafts = {p.partition("inferred/")[0] for p in paths if p.endswith(".draft.json")}
        kept = []
        for path in paths:
            name = path.rpartition("/")[2]
            folder = path.removesuffix(name)
            sidecars = [other for other in _sidecars(name) if folder + other in paths]
            schemas = _SCHEMAS.fullmatch(folder)
            is_final = schemas and schemas[1] in with_drafts and _FINAL.fullmatch(name)
            if not is_final and path not in outputs and not _is_own(folder, name, sidecars):
                kept.append(path)
        return kept


def _outputs(folder: str, names: Collection[str]) -> Iterator[str]:
    """What the reports here list: `--format jsonld` can put a graph under `.json`."""
    for name in names:
        if name.endswith(".report.json") and _sidecars(name)[1] in names:
            files = json_object(folder + name).get("files")
            beside = name[: name.rfind("/") + 1]
            yield from (f"{beside}{file}" for file in files) if isinstance(files, list) else ()


def _sidecars(name: str) -> list[str]:
    for ending in (".report.json", ".prefixes.json"):
        if name.endswith(ending):
            stem = name.removesuffix(ending)
            return [f"{stem}.report.json", f"{stem}.prefixes.json"]
    return []


def _is_own(folder: str, name: str, siblings: Collection[str]) -> bool:
    if name.count(".") < 2:
        return "-" in name and _QUARANTINED.fullmatch(folder[-16:] + name) is not None
    # A report and its prefixes come as a pair; a user's `sales.report.json` alone is data.
    sidecars = _sidecars(name)
    return bool(
        (sidecars and all(sidecar in siblings for sidecar in sidecars))
        or _CONFIG.fullmatch(name)
        or _IN_SCHEMAS.fullmatch(name)
        or _QUARANTINED.fullmatch(folder[-16:] + name)
    )


def _holds_schemas(folder: str) -> bool:
    return any(os.path.isdir(os.path.join(folder, mark)) for mark in _MARKS_OF_SCHEMAS)
