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
from squashage.model.values import encode, exact
from squashage.rdf import terms
from squashage.rdf.iris import escape_name, escape_subject, is_iri, is_web_or_urn
from squashage.rdf.namespaces import DAG, PROV, RDF, SQUASHAGE, XSD
from squashage.rdf.terms import TYPE, Node, quote

_DERIVED = f"<{PROV}wasDerivedFrom> "
_CLASSIFIER = f"<{SQUASHAGE}classifiedBy> "
_INFORMED = f"<{PROV}wasInformedBy> "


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
        self._facts = (
            set(config.include or ("confidence", "reasons", "timestamp"))
            if config.enabled
            else set()
        )
        self._activities = f"<{SQUASHAGE}activity:{started}:"
        self._run = f"{self._activities}run:0>"
        self._agent = f"<{SQUASHAGE}agent:squashage%2F{escape_name(settings.name)}>"
        self._file_tail = lru_cache(maxsize=4)(escape_subject)
        self._template = lru_cache(maxsize=1024)(self._activity)

    def _time(self, name: str, seconds: float | None) -> str:
        text = self._started if seconds is None else timestamp(seconds)
        return f"<{PROV}{name}> {terms.typed(text, f'{XSD}dateTime')}"

    def _activity(self, passage: Passage) -> tuple[str, list[str]]:
        """The start of the activity's IRI, and what does not depend on the record."""
        return f"{self._activities}{escape_name(passage.node)}:", [
            f"{TYPE}<{PROV}Activity>",
            f"{TYPE}<{DAG}NodeExecution>",
            f"<{DAG}nodeName> {quote(passage.node)}",
            f"<{DAG}output> {quote(passage.output)}",
            self._time("startedAtTime", passage.started),
            self._time("endedAtTime", passage.ended),
            f"<{PROV}wasAssociatedWith> {self._agent}",
        ]

    def _chain(self, route: Sequence[Passage], tail: str, ties: list[str]) -> list[Node]:
        nodes, before = [], self._run
        for passage in route:
            start, pairs = self._template(passage)
            activity = f"{start}{tail}>"
            nodes.append((activity, [*pairs, _INFORMED + before, *ties]))
            before = activity
        return nodes

    def of_record(
        self,
        record: Record,
        subject: str | None,
        won: Classification | None,
        route: Sequence[Passage],
    ) -> list[Node]:
        """A quarantined record has no subject, and a duplicate no classification of its own."""
        file = self._file_tail(record.file)
        position = f"record={record.number}" if record.line is None else f"line={record.line}"
        source = f"<{self._settings.instances}source/{file}#{position}>"
        nodes: list[Node] = []
        ties = [f"<{PROV}used> {source}"]
        if subject is not None:
            pairs = [_DERIVED + source]
            if won is not None:
                pairs += self._origin(record, subject, won)
            nodes.append((f"<{subject}>", pairs))
            ties.append(f"<{DAG}record> <{subject}>")
        return nodes + self._chain(route, f"{file}:{record.number}", ties) if route else nodes

    def of_file(self, file: str, envelope: Sequence[tuple[str, Any]]) -> Node:
        """What a file says around its records. Each value is one literal, under its key."""
        pairs = []
        for key, value in envelope:
            if type(value) in (dict, list):
                term = terms.typed(encode(value).decode(), f"{RDF}JSON")
            else:
                term = terms.literal(value)
            pairs.append(f"<{self._settings.vocabulary}{escape_name(key)}> {term}")
        return f"<{self._settings.instances}source/{self._file_tail(file)}>", pairs

    def _origin(self, record: Record, subject: str, won: Classification) -> list[str]:
        pairs = [_CLASSIFIER + quote(won.engine)]
        block = record.data.get("_source")
        url = block.get("url") if type(block) is dict else None
        if type(url) is str and url != subject and is_iri(url):
            pairs.append(f"{_DERIVED}<{url}>")
        if self._facts:
            facts = {
                "confidence": f"<{PROV}value> {terms.literal(exact(float(won.confidence)))}",
                "reasons": f"<{SQUASHAGE}reason> {quote(','.join(won.reasons))}",
                "timestamp": self._time("generatedAtTime", None),
            }
            pairs += [pair for name, pair in facts.items() if name in self._facts]
        return pairs

    def of_run(self, flow: str, route: Sequence[Passage], version: str) -> list[Node]:
        run = [
            f"{TYPE}<{PROV}Activity>",
            f"{TYPE}<{DAG}Run>",
            f"<{DAG}dagName> {quote(flow)}",
            f'<{DAG}lifecycle> "completed"',
            self._time("startedAtTime", None),
            self._time("endedAtTime", route[-1].ended if route else None),
            f"<{PROV}wasAssociatedWith> {self._agent}",
            f"<{SQUASHAGE}configHash> {quote(self._settings.fingerprint())}",
        ]
        agent = [
            f"{TYPE}<{PROV}SoftwareAgent>",
            f'{terms.LABEL}"Squashage"',
            f"<{SQUASHAGE}version> {quote(version)}",
        ]
        return [(self._run, run), (self._agent, agent), *self._chain(route, "0", [])]
