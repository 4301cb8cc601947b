"""All that a build writes, from its first part to its report."""

import os
from typing import Any

from squashage.config.settings import Settings
from squashage.errors import RunError
from squashage.graphs.graph_files import as_triples
from squashage.graphs.reports import Report
from squashage.graphs.shacl import Shapes
from squashage.graphs.validation.graph import Graph
from squashage.model.values import pretty
from squashage.output import buckets
from squashage.output.assembly import Assembly
from squashage.output.catalog import render_catalog
from squashage.output.earlier_output import EarlierOutput
from squashage.output.layout import Layout, Place
from squashage.output.quarantine import FINDINGS, Causes, Quarantine
from squashage.output.report import Counts, make_report
from squashage.output.staging import Move, Staging
from squashage.rdf.iris import escape_name
from squashage.rdf.node import Node
from squashage.text.names import file_stem, portable

VIOLATIONS = "SHACL_VIOLATIONS"


def nothing_projected(causes: Causes, filtered: int = 0) -> RunError:
    if filtered:
        cause = f"it holds for none of the {filtered:,} records that could be read"
        return RunError("NO_RECORDS", cause, "input.where", "Check its path and its value.")
    if causes.counts:
        return RunError("NO_RECORDS", f"no record could be used. {causes.commonest()}")
    return RunError(
        "NO_RECORDS", "the input holds no record", fix="Check the files and input.records."
    )


class Publication:
    def __init__(self, settings: Settings, layout: Layout, staging: Staging) -> None:
        self._settings = settings
        self._config = settings.config.output
        self._layout = layout
        self._staging = staging
        self.assembly = Assembly(layout, staging)
        self.counts = Counts()
        self._is_published = not (self._config.dry_run or layout.to_standard_output)
        self.earlier = EarlierOutput(layout, staging, is_published=self._is_published)
        self.quarantine = self._quarantine()

    def _quarantine(self) -> Quarantine:
        settings, layout, config = self._settings, self._layout, self._settings.config.quarantine
        folder = f"{layout.folder}quarantine/"
        if config.dir:
            folder = os.path.join(settings.path(config.dir), "")
        stems = [layout.name.stem] * (not self.earlier.stem_is_taken)
        stems += [layout.graph_file] * self._is_published + [f"{layout.name.stem}.unpublished"]
        runs = {settings.name, str(self.earlier.own.get("name"))}
        return Quarantine(self._staging, folder, stems, runs, config.limit)

    def check_destination(self, *, has_ontology: bool) -> None:
        """Before the work is done. `publish` looks at all the files, once they are known."""
        layout = self._layout
        files = [layout.report_file, layout.prefixes_file, *[layout.ontology_file] * has_ontology]
        if self._is_published:
            self.earlier.check(files + [layout.graph_file] * (layout.bucket_stems is None))

    @property
    def _graph(self) -> str:
        """The file that new ones take their permissions from."""
        layout = self._layout
        return layout.folder + (layout.report_file if layout.bucket_stems else layout.graph_file)

    @property
    def ontology_graph(self) -> str:
        return f"urn:graph:{escape_name(self._settings.name)}/ontology"

    def _data_files(self) -> list[str]:
        sidecars = (self._layout.provenance_file, self._layout.ontology_file)
        return sorted(file for file in self.assembly.quads if file not in sidecars)

    def add_ontology(self, nodes: list[Node]) -> None:
        layout = self._layout
        self.assembly.add_nodes(
            Place(layout.ontology_file, layout.written(self.ontology_graph)), nodes
        )
        self.assembly.close(layout.ontology_file)

    def finish_graph(self) -> None:
        if not self.counts.classes:
            raise nothing_projected(self.quarantine.causes)
        self.counts.duplicate_quads += self.assembly.write_shared()
        self.assembly.write_sorted()
        if not self._data_files():
            raise RunError(
                "NO_QUADS", "the records gave no quad", fix="Check the plugins and buckets."
            )
        for file in self._data_files():
            self.assembly.close(file)

    def validate(self, shapes: Shapes | None) -> None:
        """By default against the run's own shapes. A failure publishes only its findings."""
        layout, staged = self._layout, self._staging.path
        if shapes is None:
            triples = as_triples(str(staged(layout.ontology_file)), layout.format)
            shapes = Shapes(triples, layout.ontology_file)
        data = Graph.of_files([str(staged(file)) for file in self._data_files()], layout.format)
        violations = shapes.violations(data)
        if violations:
            text = "".join(f"{violation}\n" for violation in violations).encode()
            place = self.quarantine.stage("output", f"{FINDINGS}.txt", text)
            self.quarantine.stage("output", f"{FINDINGS}.ttl", shapes.report(data))
            self._staging.publish(self.quarantine.moves(self._graph, "output"), ())
            cause = (
                f"the graph breaks its shapes {len(violations):,} times, first at {violations[0]}"
            )
            raise RunError(
                VIOLATIONS, cause, fix=f"No graph was written; all findings are in {place}"
            )

    def _buckets(self) -> list[dict[str, Any]]:
        found = []
        for graph, stem in (self._layout.bucket_stems or {}).items():
            file = stem + self._layout.name.extension
            if stem and file in self.assembly.quads:
                key = "__other__" if stem == buckets.OTHER else graph or "__default__"
                quads = self.assembly.quads[file]
                found.append(
                    {"bucketKey": key, "graphIri": graph, "path": file, "quadCount": quads}
                )
        return found

    def add_catalog(self) -> None:
        config, layout = self._config.catalog, self._layout
        default = self._config.bucketing.default_graph_catalog_iri
        listed = [bucket for bucket in self._buckets() if bucket["bucketKey"] != "__other__"]
        files = [(bucket["graphIri"] or default, bucket["path"]) for bucket in listed]
        if (
            config.include_ontologies or config.include_shapes
        ) and layout.ontology_file in self.assembly.quads:
            files.append((self.ontology_graph, layout.ontology_file))
        name = config.filename or f"{layout.name.stem}.catalog.xml"
        content = render_catalog(config, [(iri, file) for iri, file in files if iri])
        self._staging.path(".".join(map(file_stem, name.split(".")))).write_bytes(content)

    def report(self) -> dict[str, Any]:
        quads = sum(self.assembly.quads[file] for file in self._data_files())
        return make_report(self._settings.name, self.counts, self.quarantine.causes, quads)

    def last_report(self) -> Report:
        """Of the graph that this run replaces, or would if it were no dry run."""
        if self._layout.to_standard_output:
            return {}
        return EarlierOutput(self._layout, self._staging, is_published=True).replaced

    def publish(self, description: dict[str, Any]) -> dict[str, Any]:
        """Moves the files into place, and returns the report."""
        layout, staging = self._layout, self._staging
        report = self.report() | {"format": layout.format, "files": []}
        report["quarantineStem"] = portable(self.quarantine.stem)
        if layout.bucket_stems is not None:
            report["buckets"] = self._buckets()
        report["description"] = description
        moves, stale = list(self.quarantine.moves(self._graph)), list(self.quarantine.stale())
        if self._is_published:
            staging.path(layout.prefixes_file).write_bytes(pretty(layout.prefixes))
            files = [*staging.names(), layout.report_file]
            report["files"] = list(map(portable, files))
            staging.path(layout.report_file).write_bytes(pretty(report))
            # Anew, since a run may take long.
            earlier = EarlierOutput(layout, staging, is_published=True)
            earlier.check(files)
            moves += earlier.set_aside()
            moves += [Move(staging.path(file), layout.folder + file, self._graph) for file in files]
            stale += earlier.stale(files)
        staging.publish(moves, stale)
        if layout.to_standard_output and not self._config.dry_run:
            staging.to_standard_output(layout.graph_file)
        return report
