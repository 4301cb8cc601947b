"""Finding the report and the prefixes of the run that wrote a graph.

They are `<stem>.report.json` and `<stem>.prefixes.json`. If a later graph has taken that stem,
the earlier one's go by its whole name, as in `shop.nq.report.json`.
"""

import os
from collections.abc import Mapping

from squashage.rdf.syntaxes import GraphName
from squashage.storage.locations import json_object
from squashage.text.names import portable

REPORT_ENDING, PREFIXES_ENDING = ".report.json", ".prefixes.json"
Report = Mapping[str, object]


def is_report(content: Report) -> bool:
    return "formatVersion" in content and "duplicateQuads" in content


def listed_in(report: Report) -> list[str]:
    """The files that the run wrote beside its report."""
    files = report.get("files") if is_report(report) else None
    listed = files if isinstance(files, list) else []
    return [file for file in listed if isinstance(file, str) and "/" not in file]


def tells_of(report: Report, graph: str) -> bool:
    """A graph that was compressed or unpacked afterwards is still the run's."""
    name = GraphName.of(graph)
    own = (portable(name.stem), portable(name.extension))
    return own in [GraphName.of(file)[1:3] for file in listed_in(report)]


def find_report(graph: str) -> tuple[str, Report]:
    """What its name starts with, and its content. It may be empty, or another graph's."""
    name = GraphName.of(graph)
    usual = name.folder + name.stem
    report = json_object(usual + REPORT_ENDING)
    plain = usual + name.extension
    if report and portable(plain + name.compression).removeprefix(name.folder) not in listed_in(
        report
    ):
        for start in dict.fromkeys((plain + name.compression, plain)):
            if tells_of(set_aside := json_object(start + REPORT_ENDING), graph):
                return start, set_aside
    return usual, report


def report_of(graph: str) -> Report:
    return find_report(graph)[1]


def quarantine_stem(graph: str, report: Report) -> str:
    """What the names of the graph's files in quarantine start with."""
    return str(report.get("quarantineStem") or GraphName.of(graph).stem)


def behind_a_link(graph: str) -> str:
    """A link to a run's graph stands for that, so that the files beside it stay in step."""
    target = os.path.realpath(graph) if os.path.islink(graph) else ""
    return target if target and tells_of(report_of(target), target) else graph
