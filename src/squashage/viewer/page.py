"""Writes the page for a graph."""

import json
import os
from pathlib import Path

from squashage.errors import OutputError
from squashage.graphs.graph_files import instance_base_of, prefixes_of
from squashage.graphs.reports import report_of
from squashage.output.staging import not_ours, refuse_special, write_whole
from squashage.rdf.syntaxes import GraphName
from squashage.storage.addresses import is_url
from squashage.text.names import count
from squashage.viewer.contents import Contents, contents_of, packed
from squashage.viewer.library import Library, drawing_library
from squashage.viewer.markup import is_a_page, markup
from squashage.viewer.names import Names
from squashage.viewer.reading import read_statements
from squashage.viewer.run_summary import run_summary, why_not_its_report
from squashage.workers.scatter import without_collection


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
    if page.is_file() and page.stat().st_size and not is_a_page(page):
        raise not_ours(str(page), "Move it, or name another file with --out.")
    return page


def _read(graph: str, is_served: bool) -> tuple[Contents, list[str]]:
    """The page's data, and what to tell the user about it."""
    report = report_of(graph)
    statements = read_statements(graph)
    notes = []
    if reason := why_not_its_report(graph, statements.count, report):
        report = {}
        notes.append(
            f"The page has no Run view: {GraphName.of(graph).stem}.report.json is another graph's, "
            f"as {reason}. To have one, build this graph again, under a name of its own."
        )
    reported = report.get("classes")
    prefixes, classes = prefixes_of(graph), reported if isinstance(reported, dict) else ()
    names = Names(prefixes, instance_base_of(graph))
    contents = contents_of(statements, names, classes, prefixes if is_served else None)
    contents.outline["run"] = run_summary(graph, report)
    return contents, notes


def _as_html(contents: Contents, title: str, library: Library) -> bytes:
    # `json` escapes the lone surrogates that a file's name can bring into a report.
    index = packed(json.dumps(contents.outline, separators=(",", ":")).encode())
    text = markup(title, index, contents.chunks, library, "queryHelp" in contents.outline)
    return text.encode(errors="replace")


def served_page(graph: str) -> bytes:
    """The page with a query box, which asks the server that it came from."""
    contents, _ = without_collection(_read, graph, True)
    return _as_html(contents, GraphName.of(graph).stem, drawing_library())


def write_page(graph: str, out: str | None, title: str | None) -> list[str]:
    """Returns what to tell the user."""
    page = _destination(graph, out)
    contents, notes = without_collection(_read, graph, False)
    library, index = drawing_library(), contents.outline
    content = _as_html(contents, title or GraphName.of(graph).stem, library)
    # It holds all of the graph, so a new page is as private as that.
    is_private = os.path.isfile(graph) and not os.stat(graph).st_mode & 0o044
    write_whole(page, content, is_private=is_private and not page.exists())

    sizes = [group["size"] for group in index["classes"] if group["kind"] == "record"]
    lines = [
        f"{page}: {count(sum(sizes), 'record')} in "
        f"{count(len(sizes), 'class', 'classes')}, {len(content) / 1e6:.1f} MB",
        *notes,
    ]
    if library.source is None:
        lines.append(
            "This installation has no copy of cosmos.gl, so the page loads it from a CDN "
            f"({library.url}). For a page that draws offline, install npm and then install "
            "Squashage again."
        )
    return lines
