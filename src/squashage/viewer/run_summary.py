"""The run that wrote a graph, from the report and the quarantine folder beside it."""

import json
import os
import re
from collections.abc import Mapping
from itertools import chain, zip_longest
from typing import Any, get_args

from squashage.errors import InputError
from squashage.graphs.reports import listed_in, quarantine_stem, tells_of
from squashage.model.record import Bucket
from squashage.rdf.syntaxes import GraphName
from squashage.storage.addresses import is_url
from squashage.storage.locations import file_system, open_file, store_errors

MOST_QUARANTINED = 500
_EXCERPT_CHARACTERS = 2000
# A quarantine file has a member on each line, so a huge record need not be read whole.
_MEMBER = re.compile(rb'  "(source|error|input|text)": (.*?),?\r?\n?', re.DOTALL)
_LONGEST_LINE = 1 << 16
_STRING_START = re.compile(r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9A-Fa-f]{4})*+')


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _counts(value: object) -> dict[str, int]:
    return {name: count for name, count in _mapping(value).items() if type(count) is int}


def _rows(value: object, *keys: str) -> list[dict[str, str]]:
    rows = value if isinstance(value, list) else []
    return [{key: str(_mapping(row).get(key, "")) for key in keys} for row in rows]


def _own_files(folder: str, stem: str) -> list[str]:
    own = re.compile(re.escape(stem) + r"-[0-9a-f]{16}\.json")
    with store_errors(folder, InputError):
        try:
            if is_url(folder):
                system, path = file_system(folder)
                names = [name.rpartition("/")[2] for name in system.ls(path, detail=False)]
            else:
                names = os.listdir(folder)
        except OSError:
            return []
    return [f"{folder}/{name}" for name in sorted(names) if own.fullmatch(name)]


def _raw_text(spelt: str) -> str:
    """The text that a JSON string stands for. A long one was read only in part, and has no end."""
    whole_characters = _STRING_START.match(spelt)
    text: str = json.loads(f'{whole_characters[0]}"') if whole_characters else spelt
    return text


def _quarantined(location: str) -> dict[str, Any]:
    members: dict[bytes, bytes] = {}
    try:
        with store_errors(location, InputError), open_file(location) as file:
            while not members.keys() & {b"input", b"text"} and (
                line := file.readline(_LONGEST_LINE)
            ):
                if found := _MEMBER.fullmatch(line):
                    members[found[1]] = found[2]
        source, error = (_mapping(json.loads(members[key])) for key in (b"source", b"error"))
    except (OSError, ValueError, KeyError):
        source = {"path": location.rpartition("/")[2]}
        error = {"message": "This quarantine file cannot be read."}
    if b"text" in members:
        excerpt = _raw_text(members[b"text"].decode(errors="replace"))
    else:
        excerpt = members.get(b"input", b"").decode(errors="replace")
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
        "quarantined": sorted(quarantined, key=lambda record: (record["file"], record["line"])),
    }
