"""Writes the page for a graph."""

import json
import os
from pathlib import Path

from squashage.errors import OutputError
from squashage.output.staging import refuse_special, write_whole
from squashage.rdf.graph_files import prefixes_of, read_quads, report_of
from squashage.rdf.syntaxes import GraphName
from squashage.storage.locations import is_url
from squashage.viewer.contents import contents_of, packed
from squashage.viewer.library import drawing_library
from squashage.viewer.markup import markup
from squashage.viewer.names import Names
from squashage.viewer.run_summary import run_summary
from squashage.viewer.statements import Statements


def _destination(graph: str, out: str | None) -> Path:
    name = GraphName.of(graph)
    if out is None:
        out = "." if is_url(graph) else name.folder or "."
    if is_url(out) or out == "-":
        cause, fix = "the page can only be written to a local file", "Name one with --out."
        raise OutputError("OUTPUT_FAILED", cause, out, fix)
    is_folder = os.path.isdir(out) or out.endswith(("/", os.sep))
    page = Path(out, f"{name.stem}.html") if is_folder else Path(out)
    if os.path.exists(page) and os.path.exists(graph) and page.samefile(graph):
        cause, fix = "the page would replace the graph", "Name another file with --out."
        raise OutputError("OUTPUT_FAILED", cause, str(page), fix)
    refuse_special(str(page))
    return page


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def write_page(graph: str, out: str | None, title: str | None) -> list[str]:
    """Returns what to tell the user."""
    page = _destination(graph, out)
    report = report_of(graph)
    reported = report.get("classes")
    index, chunks = contents_of(
        Statements(read_quads(graph)),
        Names(prefixes_of(graph)),
        reported if isinstance(reported, dict) else (),
    )
    index["run"] = run_summary(graph, report)
    library = drawing_library()
    # `json` escapes the lone surrogates that a file's name can bring into a report.
    packed_index = packed(json.dumps(index, separators=(",", ":")).encode())
    text = markup(title or GraphName.of(graph).stem, packed_index, chunks, library)
    content = text.encode(errors="replace")
    write_whole(page, content)

    sizes = [group["size"] for group in index["classes"] if group["kind"] == "record"]
    lines = [
        f"{page}: {_counted(sum(sizes), 'record', 'records')} in "
        f"{_counted(len(sizes), 'class', 'classes')}, {len(content) / 1e6:.1f} MB"
    ]
    if library.source is None:
        lines.append(
            "This installation has no copy of cosmos.gl, so the page loads it from a CDN "
            f"({library.url}). For a page that draws offline, install npm and then install "
            "Squashage again."
        )
    return lines
