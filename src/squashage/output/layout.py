"""Which files a run writes, in which format, and which quads go in each."""

import os
from typing import Any, NamedTuple

import msgspec

from squashage.config import jsonc
from squashage.config.settings import Settings
from squashage.engine.json_ld_writer import JsonLdWriter
from squashage.engine.writers import TurtleWriter, Writer
from squashage.errors import OutputError, without_secrets
from squashage.graphs.reports import behind_a_link
from squashage.output import buckets
from squashage.rdf.json_ld_context import Context, check_context
from squashage.rdf.namespaces import DAG, SQUASHAGE
from squashage.rdf.syntaxes import EXTENSIONS, FORMAT_BY_SPELLING, WITH_GRAPHS, GraphName
from squashage.storage.addresses import is_url, is_web, local_path
from squashage.storage.compression import ending_of
from squashage.text.names import file_stem, for_the_system

STANDARD_OUTPUT = "-"


class Place(NamedTuple):
    """Where quads go."""

    file: str
    graph: str | None


class Layout(msgspec.Struct):
    """The names and the format of a run's files."""

    folder: str
    """With its last slash. It may be a URL."""
    name: GraphName
    format: str
    prefixes: dict[str, str]
    instances: str
    to_standard_output: bool
    canonical: bool
    bucket_stems: dict[str | None, str] | None = None
    context: dict[str, Any] = {}
    context_is_given: bool = False

    @classmethod
    def of(cls, settings: Settings, more_prefixes: dict[str, str]) -> "Layout":
        output = settings.config.output
        path = local_path(output.path)
        if is_web(path):
            fix = "Name a local file, or one on a store such as S3."
            raise OutputError("OUTPUT_FAILED", "a web address can only be read", path, fix)
        name = GraphName.of(behind_a_link(for_the_system(path)))
        given = FORMAT_BY_SPELLING.get(output.format or "")
        streams = path == STANDARD_OUTPUT
        if output.bucketing.enabled or streams:
            given = given or "nquads"
            folder = "" if streams else path.rstrip("/\\") + "/"
            name = GraphName(folder, file_stem(settings.name), EXTENSIONS[given], "")
        format_name, is_folder = given or name.format, output.bucketing.enabled
        if format_name is None or (path.endswith(("/", os.sep)) and not is_folder):
            cause = f"{without_secrets(path)!r} is not a file name that tells a format"
            fix = f"End it with one of {', '.join(EXTENSIONS.values())}, or give the format."
            raise OutputError("FORMAT_UNKNOWN", cause, fix=fix)
        if ending_of(path) not in ("", name.compression.lower()) and not is_folder:
            cause = f"{without_secrets(path)!r} names a compression that is only read"
            raise OutputError("FORMAT_UNKNOWN", cause, fix="Use .gz or .zst.")
        folder = (
            name.folder if is_url(name.folder) else os.path.join(os.path.abspath(name.folder), "")
        )
        prefixes = (
            settings.prefixes | {"sq": settings.prefixes.get("sq", SQUASHAGE)} | more_prefixes
        )
        layout = cls(
            folder, name, format_name, prefixes, settings.instances, streams, output.canonicalize
        )
        if output.bucketing.enabled:
            layout._add_buckets(settings)
        layout._add_context(settings)
        return layout

    def _add_buckets(self, settings: Settings) -> None:
        if self.to_standard_output:
            raise settings.fault(
                "output.bucketing", "buckets are files", "Give a folder as the path."
            )
        graphs = set(settings.config.graphs.values())
        taken = [f"{self.name.stem}.{kind}" for kind in ("prov", "ontology")]
        self.bucket_stems = buckets.stems(settings.config.output.bucketing, graphs, taken)

    def _add_context(self, settings: Settings) -> None:
        given = settings.config.output.jsonld_context
        if given == "auto":
            self.context = {"@vocab": settings.vocabulary} | self._json_ld_prefixes()
        elif self.format == "jsonld":
            path = settings.path(given) if isinstance(given, str) else None
            place = str(path or f"{settings.label}, output.jsonldContext")
            context = jsonc.read(path) if path else given
            self.context = check_context(context, place, self.prefixes.values())
            self.context_is_given = True

    def _json_ld_prefixes(self) -> dict[str, str]:
        """A label that is also the scheme of the run's own IRIs would change their meaning."""
        schemes = {iri.partition(":")[0] for iri in self.prefixes.values()}
        return {
            label: iri
            for label, iri in self.prefixes.items()
            if label and label not in schemes and iri.endswith(("/", "#", ":"))
        }

    @property
    def graph_file(self) -> str:
        return f"{self.name.stem}{self.name.extension}{self.name.compression}"

    @property
    def report_file(self) -> str:
        return f"{self.name.stem}.report.json"

    @property
    def prefixes_file(self) -> str:
        return f"{self.name.stem}.prefixes.json"

    @property
    def provenance_file(self) -> str:
        return self.name.beside("prov")

    @property
    def ontology_file(self) -> str:
        return self.name.beside("ontology")

    def is_sorted(self, file: str) -> bool:
        return self.canonical and file not in (self.provenance_file, self.ontology_file)

    def written(self, graph: str | None) -> str | None:
        return graph if self.format in WITH_GRAPHS else None

    def place_of(self, graph: str | None) -> Place | None:
        """Where a graph's quads go; `None` if the bucketing drops them."""
        if self.bucket_stems is None:
            return Place(self.graph_file, self.written(graph))
        if graph not in self.bucket_stems:
            cause, fix = f"the graph <{graph}> has no bucket", "Add it to output.bucketing.buckets."
            raise OutputError("BUCKET_UNMAPPED", cause, fix=fix)
        stem = self.bucket_stems[graph]
        return Place(stem + self.name.extension, self.written(graph)) if stem else None

    def writer(self, file: str) -> Writer:
        if self.format in ("nquads", "ntriples"):
            return Writer()
        own = {"dag": DAG} if file == self.provenance_file else {}
        if self.format != "jsonld":
            return TurtleWriter(own | self.prefixes, self.instances)
        is_data = file not in (self.provenance_file, self.ontology_file)
        return JsonLdWriter(Context(self.context if is_data else own | self._json_ld_prefixes()))
