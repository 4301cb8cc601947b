"""A dump with no config, and what its user has said of it."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from squashage.errors import ConfigError, without_secrets
from squashage.model import pointers
from squashage.rdf.iris import is_iri
from squashage.sources.files import STANDARD_INPUT
from squashage.sources.formats import ENDINGS, USUAL_ENDINGS, stem_of
from squashage.sources.formats.json import IN_JSON
from squashage.storage.addresses import is_url, is_web, last_segment, local_path
from squashage.survey.name_worth import how_much_says
from squashage.text.names import portable


@dataclass(frozen=True)
class Request:
    """A dump, and the guesses that its user has made already."""

    sources: Sequence[str]
    out: str | None = None
    name: str | None = None
    base: str | None = None
    records: Sequence[str] = ()
    class_from: str | None = None
    id_from: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_line: int | None = None

    def config(self) -> dict[str, Any]:
        """What is known before any record is read."""
        for flag, given in (
            # The empty pointer is the whole value, and so says that there is no envelope.
            ("--records", filter(None, self.records)),
            ("--class-from", [self.class_from]),
            ("--id-from", [self.id_from]),
        ):
            for pointer in given:
                if pointer is not None:
                    pointers.parse(pointer, flag)
        sources = list(map(local_path, self.sources))
        name = self.name or _name_of(sources[0])
        config: dict[str, Any] = {
            "name": name,
            "input": {
                "basePath": base_path(sources),
                "endings": [one for one in (*ENDINGS, *IN_JSON) if one not in USUAL_ENDINGS],
            },
            "output": {
                "path": self.out or re.sub(r"[/\\\0]", "_", name) + ".nq",
                "provenance": {"detail": "record"},
            },
        }
        of_text = {
            "encoding": self.encoding,
            "separator": self.separator,
            "headerLine": self.header_line,
        }
        config["input"] |= {key: said for key, said in of_text.items() if said is not None}
        config["input"]["endings"] += [".txt"] if self.separator else []
        if self.base is not None:
            if not is_iri(self.base) or "#" in self.base:
                fix = "Give one such as https://example.org/mine/."
                raise ConfigError(
                    "IRI_INVALID", f"{self.base!r} is not an IRI without '#'", "--base", fix
                )
            base = self.base if self.base.endswith(("/", ":")) else self.base + "/"
            config["ontology"] = {"baseIri": f"{base}vocab/", "instanceBase": f"{base}id/"}
        return config


def _without_glob(source: str) -> str:
    magic = re.search(r"[*?[]", source)
    if magic and not is_web(source) and not os.path.exists(source):
        return source[: max(source.rfind(slash, 0, magic.start()) for slash in "/\\") + 1] or "."
    return source


def _name_of(source: str) -> str:
    if source == STANDARD_INPUT:
        return "dump"
    source = without_secrets(_without_glob(source))
    last = portable(last_segment(source) if is_url(source) else Path(source).resolve().name)
    stem = stem_of(last)
    return (Path(last).stem if stem == last and os.path.isfile(source) else stem) or "dump"


def base_path(sources: Sequence[str]) -> str | list[str] | dict[str, str]:
    """Sources from unrelated folders get names, so that no local path ends up in an IRI."""
    if len(sources) == 1:
        return sources[0]
    if any(is_web(source) or source == STANDARD_INPUT for source in sources):
        return list(sources)
    plain = [without_secrets(_without_glob(source)) for source in sources]
    paths = [
        source.rstrip("/").split("/") if is_url(source) else Path(os.path.abspath(source)).parts[1:]
        for source in plain
    ]
    folders = Counter(tuple(path[:-1]) for path in paths)
    if len(folders) == 1:
        return list(sources)
    for kept in range(1, max(map(len, paths)) + 1):
        names = []
        for path in paths:
            # A shell spells out `users/*.json`, and `users/data.json` says nothing by its own name.
            needs_folder = folders[tuple(path[:-1])] > 1 or not how_much_says(
                stem_of("".join(path[-1:]))
            )
            names.append(portable("/".join(path[-max(kept, 1 + needs_folder) :])))
        if len(set(names)) == len(names) and all(names):
            return dict(zip(names, sources, strict=True))
    return list(sources)
