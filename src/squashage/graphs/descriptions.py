"""The description of a graph, as its run's report has it."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from squashage.errors import InputError
from squashage.graphs.reports import Report, report_of, tells_of
from squashage.rdf.syntaxes import GraphName
from squashage.text.names import known_name

Description = dict[str, Any]
_EARLIER = "An earlier release built this graph, and noted less of it. Build it again to see all."


class Source(msgspec.Struct):
    """A table of the dump: the first of its files, their number, and its pointer."""

    file: str
    files: int
    at: str


class Naming(msgspec.Struct, omit_defaults=True):
    """An identity or a label."""

    fields: list[str]
    why: list[str]
    scope: str = ""
    on_collision: str = msgspec.field(name="onCollision", default="")


class Held(msgspec.Struct):
    """The records of another class that lie inside those of this one."""

    edge: str
    class_name: str = msgspec.field(name="class")
    count: int


class Link(msgspec.Struct):
    field: str
    to: list[str]
    references: int
    resolved: int
    why: list[str]


class Field(msgspec.Struct, omit_defaults=True):
    field: str
    count: int
    type: str
    share: float | None = None
    renamed: str | None = None
    example: str | None = None
    secret: bool = False


class Class(msgspec.Struct):
    name: str
    iri: str
    count: int
    sources: list[Source] = msgspec.field(name="from")
    identity: Naming | None
    label: Naming | None
    holds: list[Held]
    links: list[Link]
    fields: list[Field]


class OpenDoubt(msgspec.Struct):
    question: str
    now: str
    reasons_for: list[str] = msgspec.field(name="for")
    against: list[str]
    command: list[str]


class _Described(msgspec.Struct):
    classes: list[Class]
    notes: list[str]
    doubts: list[OpenDoubt]


class _Counted(msgspec.Struct):
    resolved: int = 0
    dangling: int = 0
    ambiguous: int = 0


class _Links(msgspec.Struct):
    fields: dict[str, _Counted] = {}


class _Report(msgspec.Struct):
    """The parts that are read. Anyone may have edited the file, so their types are checked."""

    name: str
    classes: dict[str, int]
    links: _Links = msgspec.field(default_factory=_Links)
    description: _Described | None = None


def is_a_graph(path: str) -> bool:
    """JSON-LD may be a dump too. It is a graph if a report says so."""
    syntax = GraphName.of(path).format
    return syntax not in (None, "jsonld") or tells_of(report_of(path), path)


def description_of(graph: str) -> Description:
    report = report_of(graph)
    if not tells_of(report, graph):
        cause = "no report of the run that wrote it lies beside it"
        fix = "Check the path, or describe its dump or its config."
        raise InputError("REPORT_MISSING", cause, graph, fix)
    return description_in(report, graph)


def description_in(report: Report, graph: str = "") -> Description:
    try:
        checked = msgspec.convert(report, _Report)
    except msgspec.ValidationError as error:
        cause = f"its report is damaged: {error}"
        raise InputError("REPORT_INVALID", cause, graph, "Build the graph again.") from None
    described = checked.description or _from_counts(checked)
    return {"name": checked.name, **msgspec.to_builtins(described)}


def _from_counts(report: _Report) -> _Described:
    ranked = sorted(report.classes.items(), key=lambda pair: -pair[1])
    classes = {name: Class(name, "", count, [], None, None, [], [], []) for name, count in ranked}
    for place, counted in report.links.fields.items():
        name, _, field = place.partition(" /")
        if name in classes:
            references = counted.resolved + counted.dangling + counted.ambiguous
            classes[name].links.append(Link(f"/{field}", [], references, counted.resolved, []))
    return _Described(list(classes.values()), [_EARLIER], [])


def of_one_class(description: Description, name: str) -> Description:
    classes = {one["name"]: one for one in description["classes"]}
    name = known_name(name, classes, "class")
    doubts = [one for one in description["doubts"] if name in classes_in(one)]
    return description | {"classes": [classes[name]], "doubts": doubts}


def classes_in(doubt: Mapping[str, Any]) -> list[str]:
    """With the other words of its command."""
    return ",".join(doubt["command"][2:]).split(",")


def as_command(words: Sequence[str]) -> str:
    return shlex.join(["squashage", *words])
