"""The `*.dag.jsonld` format."""

from pathlib import Path
from typing import Any

import msgspec

from squashage.config import jsonc
from squashage.config.checking import convert


class _Placement(msgspec.Struct, tag_field="@type", rename="camel", kw_only=True):
    name: str
    iri: str = msgspec.field(name="@id", default="")


class SingleNode(_Placement, tag=True):
    node: str
    outputs: dict[str, str | None]


class Body(msgspec.Struct):
    dag: str


class Gather(msgspec.Struct):
    strategy: str


class ScatterNode(_Placement, tag=True):
    body: Body
    gather: Gather
    outputs: dict[str, str | None]
    source: str = ""
    item_key: str = ""
    reducer: str = "aggregate"
    concurrency: int | None = None
    container: Any = None


class EmbeddedDAGNode(_Placement, tag=True):
    dag: str
    outputs: dict[str, str | None]
    state_mapping: Any = None


class TerminalNode(_Placement, tag=True):
    outcome: str = "completed"


Placement = SingleNode | ScatterNode | EmbeddedDAGNode | TerminalNode


class Document(msgspec.Struct):
    name: str
    entrypoint: str
    nodes: list[Placement]
    context: Any = msgspec.field(name="@context", default=None)
    iri: str = msgspec.field(name="@id", default="")
    kind: str = msgspec.field(name="@type", default="DAG")
    version: str = "1.0"


def load(path: Path) -> Document:
    return convert(jsonc.read(path), Document, str(path))


def inner_flow(placement: Placement) -> str | None:
    if isinstance(placement, ScatterNode):
        return placement.body.dag
    return placement.dag if isinstance(placement, EmbeddedDAGNode) else None


def routes_of(placement: Placement) -> dict[str, str | None]:
    return {} if isinstance(placement, TerminalNode) else placement.outputs
