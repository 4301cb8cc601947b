"""All that a build writes, from its first part to its report."""

import os
from typing import Any

from squashage.config.settings import Settings
from squashage.errors import RunError
from squashage.model.values import pretty
from squashage.output import buckets
from squashage.output.assembly import Assembly
from squashage.output.catalog import render_catalog
from squashage.output.layout import Layout, Place
from squashage.output.quarantine import FINDINGS, Causes, Quarantine
from squashage.output.report import Counts, make_report
from squashage.output.staging import Staging
from squashage.rdf.graph_files import as_triples, report_of
from squashage.rdf.iris import escape_name
from squashage.rdf.shacl import Shapes
from squashage.rdf.triples import Node
from squashage.rdf.validation.graph import Graph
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
        own = settings.config.quarantine
        folder = (
            os.path.join(settings.path(own.dir), "") if own.dir else f"{layout.folder}quarantine/"
        )
        self.quarantine = Quarantine(staging, folder, layout.name.stem, own.limit)
        self.is_finished = False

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
        self.is_finished = True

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
            self._staging.publish(self.quarantine.moves("output"), ())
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

    def publish(self) -> dict[str, Any]:
        """Moves the files into place, and returns the report."""
        layout, staging = self._layout, self._staging
        quads = sum(self.assembly.quads[file] for file in self._data_files())
        report = make_report(self._settings.name, self.counts, self.quarantine.causes, quads)
        if self._settings.config.input.where is not None or self.counts.filtered:
            report["records"]["filtered"] = self.counts.filtered
        report |= {"format": layout.format, "files": []}
        if layout.bucket_stems is not None:
            report["buckets"] = self._buckets()
        moves = list(self.quarantine.moves())
        if self._config.dry_run:
            staging.publish(moves, ())
        elif layout.to_standard_output:
            staging.publish(moves, self.quarantine.stale())
            staging.to_standard_output(layout.graph_file)
        else:
            staging.path(layout.prefixes_file).write_bytes(pretty(layout.prefixes))
            files = [*staging.names(), layout.report_file]
            report["files"] = list(map(portable, files))
            staging.path(layout.report_file).write_bytes(pretty(report))
            moves += [(staging.path(file), layout.folder + file) for file in files]
            staging.publish(moves, [*self.quarantine.stale(), *self._stale(files)])
        return report

    def _stale(self, current: list[str]) -> list[str]:
        """What the last run of this graph wrote and this one did not, as its report lists it."""
        layout = self._layout
        earlier = report_of(layout.folder + layout.graph_file).get("files")
        ending = layout.name.extension + layout.name.compression
        own = (layout.provenance_file, layout.ontology_file)
        return [
            layout.folder + file
            for file in dict.fromkeys([*own, *(earlier if isinstance(earlier, list) else ())])
            if isinstance(file, str) and file not in current and os.path.basename(file) == file
            if file in own or (layout.bucket_stems is not None and file.endswith((ending, ".xml")))
        ]
