"""What lies where a run will write: its own earlier files, other graphs', and its user's."""

import os
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice

from pyoxigraph import Quad

from squashage.errors import InputError, OutputError
from squashage.graphs.graph_files import read_quads
from squashage.graphs.reports import PREFIXES_ENDING, REPORT_ENDING, Report, is_report, listed_in
from squashage.output.layout import Layout
from squashage.output.staging import Move, Staging, not_ours, refuse_special
from squashage.rdf.namespaces import CORE, RDF, RDFS, SQUASHAGE
from squashage.rdf.syntaxes import GraphName
from squashage.sources.own_files import is_own
from squashage.storage.addresses import is_url
from squashage.storage.locations import json_object, names_in, open_file, store_errors
from squashage.text.names import for_the_system, portable

_QUADS_LOOKED_AT = 200_000
_FIX = "Move it, or name another output."


class EarlierOutput:
    """A run replaces and removes only what an earlier run of the same graph wrote."""

    def __init__(self, layout: Layout, staging: Staging, *, is_published: bool) -> None:
        """A dry run, or one to standard output, is no run of any graph that lies here."""
        self._layout = layout
        self._staging = staging
        self._names = set(names_in(layout.folder, OutputError))
        self.own: Report = {}
        self._others: dict[str, Report] = {}
        """The reports of the other graphs with this stem, by their graphs' files."""
        self._displaced = ""
        """The one of those whose report lies where this run's will."""
        same_stem = re.compile(rf"{re.escape(layout.name.stem)}(\.\w+){{0,2}}\.report\.json")
        for name in sorted(filter(same_stem.fullmatch, self._names), key=len, reverse=True):
            report = json_object(layout.folder + name)
            graph = self._graph_of(report)
            if graph == layout.graph_file and is_published:
                self.own = report
            elif graph and self._is_still_there(graph, is_published):
                self._others[graph] = report
                self._displaced = graph if name == layout.report_file else ""
            elif graph and name == layout.report_file:
                # Its graph is gone, so this run takes over what is left.
                self.own = self.own or report

    def _graph_of(self, report: Report) -> str:
        if "buckets" in report and self._layout.bucket_stems is not None:
            return self._layout.graph_file
        names = map(for_the_system, listed_in(report))
        return next((n for n in names if GraphName.of(n).stem == self._layout.name.stem), "")

    def _is_still_there(self, graph: str, is_published: bool) -> bool:
        spellings = {graph, f"{graph}.gz", f"{graph}.zst"}
        return bool(
            spellings & self._names - ({self._layout.graph_file} if is_published else set())
        )

    @property
    def replaced(self) -> Report:
        """The report of this very graph, and not that of one whose files it only takes over."""
        return self.own if self._graph_of(self.own) == self._layout.graph_file else {}

    @property
    def stem_is_taken(self) -> bool:
        """Whether another graph has files in quarantine under the stem that it shares."""
        stem = portable(self._layout.name.stem)
        holding = [report for report in self._others.values() if report.get("quarantine")]
        return any(report.get("quarantineStem", stem) == stem for report in holding)

    def check(self, files: Collection[str]) -> None:
        """Refuses to go on if one of these is there, and is not this graph's."""
        layout = self._layout
        for file in sorted(self._names.intersection(files)):
            path = layout.folder + file
            if not is_url(path):
                refuse_special(path)
                if not os.path.exists(path) or not os.path.getsize(path):
                    continue
            if file in (layout.report_file, layout.prefixes_file):
                is_ours = is_own(path) or (file == layout.prefixes_file and bool(self.own))
            elif portable(file) in listed_in(self.own) and file != layout.ontology_file:
                is_ours = True
            elif owner := self._owners.get(portable(file)):
                cause = f"it belongs to another graph, as {owner} says, and would be overwritten"
                raise OutputError("OUTPUT_NOT_OURS", cause, path, _FIX)
            else:
                is_ours = self._has_our_mark(file)
            if not is_ours:
                raise not_ours(path, _FIX)

    @cached_property
    def _owners(self) -> dict[str, str]:
        """The other graphs' files, each with the report that lists it."""
        found: dict[str, str] = {}
        for name in sorted(name for name in self._names if name.endswith(REPORT_ENDING)):
            report = json_object(self._layout.folder + name)
            if is_report(report) and not self._is_of_this_graph(name, report):
                found |= dict.fromkeys(listed_in(report), name)
        return found

    def _is_of_this_graph(self, name: str, report: Report) -> bool:
        layout = self._layout
        return report == self.own or name == layout.graph_file + REPORT_ENDING

    def _has_our_mark(self, file: str) -> bool:
        """For a file that no report lists, or an ontology, which its user may have replaced."""
        layout = self._layout
        marks = {layout.ontology_file: _is_in_an_ontology, layout.provenance_file: _traces_a_run}
        try:
            quads = islice(read_quads(layout.folder + file, layout.format), _QUADS_LOOKED_AT)
            return any(map(marks.get(file, _is_a_record), quads))
        except InputError as error:
            if error.code == "STORE_FAILED":
                raise
            return False

    def set_aside(self) -> Iterator[Move]:
        """Another graph with this stem keeps its report and prefixes, under its whole name."""
        layout = self._layout
        for ending in (PREFIXES_ENDING, REPORT_ENDING) if self._displaced else ():
            source = layout.folder + layout.name.stem + ending
            target = layout.folder + self._displaced + ending
            if self._displaced + ending in self._names and not is_own(target):
                raise not_ours(target, _FIX)
            if layout.name.stem + ending in self._names:
                staged = self._staging.work / f"set-aside{ending}"
                with store_errors(source, OutputError), open_file(source) as file:
                    staged.write_bytes(file.read())
                yield Move(staged, target, like=source)

    def stale(self, current: Collection[str]) -> list[str]:
        """What the last run of this graph wrote, and this one did not."""
        layout = self._layout
        ending = layout.name.extension + layout.name.compression
        found = [
            file
            for file in map(for_the_system, listed_in(self.own))
            if file in self._names and file not in current and file.endswith((ending, ".xml"))
            if file != layout.ontology_file or self._has_our_mark(file)
        ]
        set_aside = [layout.graph_file + end for end in (PREFIXES_ENDING, REPORT_ENDING)]
        found += [
            file for file in set_aside if file in self._names and is_own(layout.folder + file)
        ]
        return [layout.folder + file for file in found]


def _is_a_record(quad: Quad) -> bool:
    return (str(quad.predicate), str(quad.object)) == (f"<{RDF}type>", f"<{CORE}Thing>")


def _is_in_an_ontology(quad: Quad) -> bool:
    labels_thing = (str(quad.subject), str(quad.predicate)) == (f"<{CORE}Thing>", f"<{RDFS}label>")
    return labels_thing or quad.predicate.value == f"{SQUASHAGE}writtenBy"


def _traces_a_run(quad: Quad) -> bool:
    return quad.predicate.value in (f"{SQUASHAGE}configHash", f"{SQUASHAGE}classifiedBy")
