"""PROV-O: the run, each record's source, and each node that ran."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from squashage.classify.proposal import Classification
from squashage.config.settings import Settings
from squashage.errors import ConfigError
from squashage.model.record import Record
from squashage.model.trees import exact
from squashage.model.values import encode
from squashage.rdf.buffer import Buffer
from squashage.rdf.iris import escape_name, escape_subject, is_iri, is_web_or_urn
from squashage.rdf.namespaces import DAG, PROV, SQUASHAGE, XSD
from squashage.rdf.node import Node, new_node
from squashage.rdf.triples import JSON, LABEL, TYPE, Pair, literal, node_of, typed

_DERIVED, _INFORMED = f"{PROV}wasDerivedFrom".encode(), f"{PROV}wasInformedBy".encode()
_CLASSIFIER = f"{SQUASHAGE}classifiedBy".encode()


def _name(namespace: str, local: str) -> bytes:
    return (namespace + local).encode()


def timestamp(seconds: float | None = None) -> str:
    moment = datetime.now(UTC) if seconds is None else datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def start_of_run() -> str:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return timestamp(int(epoch) if epoch else None)
    except (ValueError, OverflowError, OSError):
        cause, fix = f"{epoch!r} is not a time", "Set it to whole seconds since 1970, or unset it."
        raise ConfigError("CONFIG_INVALID", cause, "SOURCE_DATE_EPOCH", fix) from None


class Passage(NamedTuple):
    """A node that ran. The times are there only if the config asks for real ones."""

    node: str
    output: str
    started: float | None = None
    ended: float | None = None


class Provenance:
    """Makes the nodes of the provenance file."""

    def __init__(self, settings: Settings, started: str) -> None:
        config = self._config = settings.config.output.provenance
        self._settings = settings
        self._started = started
        self.detail = (
            "record" if config.enabled and config.detail in ("none", "run") else config.detail
        )
        self.timings = config.timings
        self.graph = f"{SQUASHAGE}prov:{started}"
        if config.graph:
            named = config.graph
            self.graph = (
                named if is_web_or_urn(named) else settings.instances + escape_subject(named)
            )
        self._facts: set[str] = (
            set(config.include or ("confidence", "reasons", "timestamp"))
            if config.enabled
            else set()
        )
        self._activities = f"{SQUASHAGE}activity:{started}:"
        self._run = _name(self._activities, "run:0")
        self._agent = _name(SQUASHAGE, f"agent:squashage%2F{escape_name(settings.name)}")
        self._file = ""
        self._source = b""
        """The IRI of the last file that was asked for."""
        self._scratch = Buffer()
        self._template = lru_cache(maxsize=1024)(self._activity)

    def _time(self, name: str, seconds: float | None) -> Pair:
        text = self._started if seconds is None else timestamp(seconds)
        return _name(PROV, name), typed(text, _name(XSD, "dateTime"))

    def _source_of(self, file: str) -> bytes:
        if file != self._file or not self._source:
            self._file = file
            self._source = f"{self._settings.instances}source/{escape_subject(file)}".encode()
        return self._source

    def _activity(self, passage: Passage) -> tuple[bytes, list[Pair]]:
        """The start of the activity's IRI, and what does not depend on the record."""
        return _name(self._activities, f"{escape_name(passage.node)}:"), [
            (TYPE, _name(PROV, "Activity")),
            (TYPE, _name(DAG, "NodeExecution")),
            (_name(DAG, "nodeName"), passage.node),
            (_name(DAG, "output"), passage.output),
            self._time("startedAtTime", passage.started),
            self._time("endedAtTime", passage.ended),
            (_name(PROV, "wasAssociatedWith"), self._agent),
        ]

    def _chain(self, route: Sequence[Passage], tail: bytes, ties: list[Pair]) -> list[Node]:
        nodes: list[Node] = []
        before = self._run
        for passage in route:
            start, pairs = self._template(passage)
            nodes.append(node_of(start + tail, [*pairs, (_INFORMED, before), *ties]))
            before = start + tail
        return nodes

    def of_record(
        self,
        record: Record,
        subject: bytes,
        won: Classification | None,
        route: Sequence[Passage],
    ) -> list[Node]:
        """A quarantined record has no subject, and a duplicate no classification of its own."""
        self._scratch.clear()
        self._scratch.add(self._source_of(record.file))
        self._scratch.add(b"#record=" if record.line is None else b"#line=")
        self._scratch.add_integer(record.number if record.line is None else record.line)
        source: bytes = self._scratch.content()
        nodes: list[Node] = []
        if subject:
            node: Node = new_node(subject)
            node.add(_DERIVED, source)
            if won is not None:
                self._add_origin(record.data, won, node)
            nodes.append(node)
        if route:
            ties: list[Pair] = [(_name(PROV, "used"), source)]
            if subject:
                ties.append((_name(DAG, "record"), subject))
            nodes += self._chain(
                route, _name(escape_subject(record.file), f":{record.number}"), ties
            )
        return nodes

    def _add_origin(self, data: dict[str, Any], won: Classification, node: Node) -> None:
        node.add(_CLASSIFIER, won.engine)
        block = data.get("_source")
        url = block.get("url") if type(block) is dict else None
        if type(url) is str and url.encode() != node.subject and is_iri(url):
            node.add(_DERIVED, url.encode())
        if not self._facts:
            return
        if "confidence" in self._facts:
            node.add(_name(PROV, "value"), literal(exact(float(won.confidence))))
        if "reasons" in self._facts:
            node.add(_name(SQUASHAGE, "reason"), ",".join(won.reasons))
        if "timestamp" in self._facts:
            node.add_all([self._time("generatedAtTime", None)])

    def of_file(self, file: str, envelope: Sequence[tuple[str, Any]]) -> Node:
        """What a file says around its records. Each value is one literal, under its key."""
        pairs: list[Pair] = []
        for key, value in envelope:
            is_nested = type(value) in (dict, list)
            term = typed(encode(value).decode(), JSON) if is_nested else literal(value)
            pairs.append((_name(self._settings.vocabulary, escape_name(key)), term))
        return node_of(self._source_of(file), pairs)

    def of_run(self, flow: str, route: Sequence[Passage], version: str) -> list[Node]:
        run: list[Pair] = [
            (TYPE, _name(PROV, "Activity")),
            (TYPE, _name(DAG, "Run")),
            (_name(DAG, "dagName"), flow),
            (_name(DAG, "lifecycle"), "completed"),
            self._time("startedAtTime", None),
            self._time("endedAtTime", route[-1].ended if route else None),
            (_name(PROV, "wasAssociatedWith"), self._agent),
            (_name(SQUASHAGE, "configHash"), self._settings.fingerprint()),
        ]
        agent: list[Pair] = [
            (TYPE, _name(PROV, "SoftwareAgent")),
            (LABEL, "Squashage"),
            (_name(SQUASHAGE, "version"), version),
        ]
        return [node_of(self._run, run), node_of(self._agent, agent), *self._chain(route, b"0", [])]
