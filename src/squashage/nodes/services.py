"""What every node may know about its run. All of it is public, and none of it can be changed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any

import msgspec

from squashage.plan.plan import Plan


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return MappingProxyType({key: _frozen(member) for key, member in value.items()})
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


@dataclass(frozen=True)
class Services:
    name: str
    config: Mapping[str, Any]
    """The config's keys that differ from their defaults."""
    folder: Path
    """What the config's paths are relative to."""
    vocabulary: str
    instances: str
    prefixes: Mapping[str, str]
    class_iri: Callable[[str], str]

    @classmethod
    def of(cls, plan: Plan) -> "Services":
        settings = plan.settings
        return cls(
            settings.name,
            _frozen(msgspec.to_builtins(settings.config)),
            settings.folder,
            settings.vocabulary,
            settings.instances,
            _frozen(settings.prefixes),
            plan.vocabulary.class_iri,
        )
