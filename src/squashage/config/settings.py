"""A config with its defaults worked out: the run's name, bases, prefixes and folders."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from squashage.config import jsonc
from squashage.config.checking import convert
from squashage.config.model import Config
from squashage.errors import ConfigError
from squashage.model.values import encode_sorted
from squashage.rdf.iris import escape_name
from squashage.rdf.namespaces import WELL_KNOWN, expand_if_known, instance_label
from squashage.rdf.syntaxes import GraphName
from squashage.storage.addresses import local_path
from squashage.text.names import class_name, portable

CONFIG_NAMES = ("squashage.config.jsonc", "squashage.config.json")
_PREFIX_LABEL = re.compile(r"([A-Za-z]([A-Za-z0-9_.-]*[A-Za-z0-9_-])?)?")


def _as_base(iri: str) -> str:
    return iri if iri.endswith(("/", "#", ":")) else iri + "/"


def _as_json(value: Any) -> Any:
    """A config that is written in Python may hold paths and tuples."""
    if isinstance(value, Mapping):
        return {key: _as_json(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


@dataclass(frozen=True)
class Settings:
    config: Config
    name: str
    folder: Path
    """What the config's own paths are relative to."""
    file: Path | None = None

    @classmethod
    def load(cls, source: Path | Mapping[str, Any]) -> "Settings":
        file = source if isinstance(source, Path) else None
        content = jsonc.read(source, exact=True) if isinstance(source, Path) else _as_json(source)
        config = convert(content, Config, str(file or "the config"))
        path = local_path(config.output.path)
        name = portable(config.name or ("dump" if path == "-" else GraphName.of(path).stem))
        settings = cls(config, name, (file.parent if file else Path()).absolute(), file)
        settings._check()
        config.graphs = {k: expand_if_known(v, settings.prefixes) for k, v in config.graphs.items()}
        return settings

    @property
    def label(self) -> str:
        """How messages name the config."""
        return str(self.file or "the config")

    @cached_property
    def vocabulary(self) -> str:
        ontology = self.config.ontology
        default = f"https://squashage.dev/vocabulary/{escape_name(self.name)}#"
        return _as_base(ontology.base_iri or ontology.base_iri_in_capitals or default)

    @cached_property
    def instances(self) -> str:
        default = f"https://squashage.dev/instance/{escape_name(self.name)}/"
        return _as_base(self.config.ontology.instance_base or default)

    @cached_property
    def prefixes(self) -> dict[str, str]:
        given = self.config.ontology.prefixes | self.config.output.prefixes
        own = {"vocab": self.vocabulary, instance_label(self.name): self.instances}
        return own | WELL_KNOWN | given

    @cached_property
    def class_map(self) -> dict[str, str]:
        section = self.config.classification.class_map
        given = self.config.ontology.classes | (section.classes if section else {})
        return {
            class_name(name): expand_if_known(iri, self.prefixes) for name, iri in given.items()
        }

    def path(self, relative: str) -> Path:
        return self.folder / local_path(relative)

    def fingerprint(self) -> str:
        """A hash of what shapes the graph. Where files lie and how many workers ran do not."""
        content = msgspec.to_builtins(self.config)
        del content["input"]["basePath"], content["output"]["path"]
        for key in ("concurrency", "plugins", "$schema"):
            content.pop(key, None)
        return hashlib.sha256(encode_sorted(content)).hexdigest()

    def _check(self) -> None:
        config = self.config
        if "#" in self.instances:
            fix = "End it with '/': nested nodes need the fragment for themselves."
            raise self.fault("ontology.instanceBase", "it cannot hold '#'", fix)
        for section in ("ontology", "output"):
            for label in getattr(config, section).prefixes:
                if not _PREFIX_LABEL.fullmatch(label):
                    fix = "Use ASCII letters, digits, '-' and '_', starting with a letter."
                    raise self.fault(f"{section}.prefixes", f"{label!r} cannot be a prefix", fix)
        if config.subject_iri.fallback and not config.subject_iri.pointer:
            raise self.fault("subjectIri", "it has a fallback and no 'from'", "Add 'from'.")
        if config.output.bucketing.enabled and config.output.graph:
            cause = "it puts everything in one graph, which leaves bucketing nothing to split"
            raise self.fault("output.graph", cause, "Remove one of the two.")
        if config.output.catalog.enabled and not config.output.bucketing.enabled:
            fix = "Set output.bucketing.enabled."
            raise self.fault("output.catalog", "a catalog lists buckets, and there are none", fix)

    def fault(self, key: str, cause: str, fix: str) -> ConfigError:
        return ConfigError("CONFIG_INVALID", cause, f"{self.label}, {key}", fix)


def find_config() -> Path:
    for name in CONFIG_NAMES:
        if Path(name).is_file():
            return Path(name)
    fix = "Name a dump, as in 'squashage build data/', or a config with --config."
    raise ConfigError("CONFIG_MISSING", f"there is no {CONFIG_NAMES[0]} in this folder", fix=fix)


def is_a_config(path: str) -> bool:
    """By its name, since a dump is JSON too."""
    return path.endswith((".config.jsonc", ".config.json")) and os.path.isfile(path)
