"""The run that wrote a graph, from the report and the quarantine folder beside it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain, zip_longest
from typing import Any, get_args

from jiter import from_json

from squashage.errors import InputError
from squashage.graphs.descriptions import as_command, classes_in, description_in
from squashage.graphs.reports import listed_in, quarantine_stem, tells_of
from squashage.model.record import Bucket
from squashage.model.values import encode
from squashage.rdf.syntaxes import GraphName
from squashage.storage.locations import names_in, open_file, store_errors

MOST_QUARANTINED = 500
_EXCERPT_CHARACTERS = 2000
# A record may be huge, and its file has all else before it.
_BYTES_READ = 1 << 16


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _counts(value: object) -> dict[str, int]:
    return {name: count for name, count in _mapping(value).items() if type(count) is int}


def _rows(value: object, *keys: str) -> list[dict[str, str]]:
    rows = value if isinstance(value, list) else []
    return [{key: str(_mapping(row).get(key, "")) for key in keys} for row in rows]


def _own_files(folder: str, stem: str) -> list[str]:
    own = re.compile(re.escape(stem) + r"-[0-9a-f]{16}\.json")
    with suppress(OSError):
        return [
            f"{folder}/{n}" for n in sorted(filter(own.fullmatch, names_in(folder, InputError)))
        ]
    return []


def _quarantined(location: str) -> dict[str, Any]:
    try:
        with store_errors(location, InputError), open_file(location) as file:
            start = file.read(_BYTES_READ)
        found = _mapping(from_json(start, partial_mode="trailing-strings", float_mode="decimal"))
        source, error = _mapping(found["source"]), _mapping(found["error"])
    except (OSError, ValueError, KeyError):
        found, source = {}, {"path": location.rpartition("/")[2]}
        error = {"message": "This quarantine file cannot be read."}
    excerpt = encode(found["input"]).decode() if "input" in found else str(found.get("text", ""))
    line_number = source.get("line")
    return {
        "file": str(source.get("path", "")),
        "line": line_number if type(line_number) is int else 0,
        "code": str(error.get("code", "")),
        "message": str(error.get("message", "")),
        "excerpt": excerpt[:_EXCERPT_CHARACTERS] + "…" * (len(excerpt) > _EXCERPT_CHARACTERS),
    }


def why_not_its_report(graph: str, quads: int, report: Mapping[str, object]) -> str | None:
    reported_quads = report.get("quads")
    if listed_in(report) and not tells_of(report, graph):
        return "it does not list this graph among the run's files"
    if type(reported_quads) is int and reported_quads != quads:
        return f"it counts {reported_quads:,} quads, and this graph has {quads:,}"
    return None


def _guesses(report: Mapping[str, object]) -> dict[str, Any]:
    """What was guessed of each class, and the doubts. The page counts the fields itself."""
    try:
        description = description_in(report)
    except InputError:
        return {"described": [], "doubts": []}
    shown = ("name", "iri", "identity", "label", "links")
    doubts = [
        doubt | {"command": as_command(doubt["command"]), "classes": classes_in(doubt)}
        for doubt in description["doubts"]
    ]
    return {
        "described": [{key: one[key] for key in shown} for one in description["classes"]],
        "doubts": doubts,
    }


def run_summary(graph: str, report: Mapping[str, object]) -> dict[str, Any] | None:
    """Only known parts of the report go to the page, in known types: anyone may have edited it."""
    if not report:
        return None
    folder, stem = GraphName.of(graph).folder, quarantine_stem(graph, report)
    # If none of its records failed, the files with its stem are another graph's.
    buckets = () if report.get("quarantine") == [] else get_args(Bucket)
    by_bucket = [_own_files(f"{folder}quarantine/{bucket}", stem) for bucket in buckets]
    # Buckets take turns, so that a flood of one kind does not hide the others.
    files = list(filter(None, chain.from_iterable(zip_longest(*by_bucket))))
    quarantined = map(_quarantined, files[:MOST_QUARANTINED])
    return {
        "records": _counts(report.get("records")),
        "links": _counts(report.get("links")),
        "totals": _counts(dict(report)),
        "warnings": _rows(report.get("warnings"), "code", "count", "message", "example"),
        "causes": _rows(report.get("quarantine"), "code", "count", "example"),
        **_guesses(report),
        "quarantined": sorted(quarantined, key=lambda record: (record["file"], record["line"])),
    }
