"""JSON: one value, several in a row, or one on each line."""

from squashage.sources.files import InputFile
from squashage.sources.formats.format import Format, Source

IN_JSON = (
    *(".gltf", ".tfstate", ".har", ".topojson", ".cityjson", ".sarif"),
    *(".ijson", ".ldjson", ".jsons", ".jsonlines"),
    *("composer.lock", "pipfile.lock", "flake.lock"),
)
"""Other formats that are written in JSON. The survey looks for these too."""


class Json(Format):
    """A plain file needs no copy, and is read where it lies."""

    endings = (
        *(".json", ".jsonl", ".ndjson", ".geojson"),
        *(".jsonld", ".json-seq", ".geojsonl", ".geojsons"),
    )

    def read(self, source: Source) -> list[InputFile]:
        return source.json(source.blocks())
