"""The kinds of file that are read, a file for each. docs/architecture.md shows how to add one."""

import re

from squashage.sources.formats.csv import Csv
from squashage.sources.formats.format import Format
from squashage.sources.formats.json import Json
from squashage.sources.formats.parquet import Parquet
from squashage.sources.formats.sqlite import Sqlite
from squashage.sources.formats.tar import Tar
from squashage.sources.formats.yaml import Yaml
from squashage.sources.formats.zip import Zip
from squashage.storage import compression

JSON, CSV = Json(), Csv()
FORMATS: tuple[Format, ...] = (
    JSON,
    Zip(),
    Tar(),
    CSV,
    Sqlite(),
    Parquet(),
    Yaml(),
)

ENDINGS = tuple(ending for one in FORMATS for ending in one.endings)
USUAL_ENDINGS = (".json", ".jsonl", ".ndjson", ".geojson", ".zip")
"""In a folder, any other is read only if `input.endings` lists it, as the survey's config does.
So a new format leaves a stored config the files that it had.
"""
_ENDING = re.compile(rf"({'|'.join(map(re.escape, ENDINGS))})?(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)


def format_of(name: str) -> Format:
    """A file whose ending no format has is taken for JSON."""
    return next((one for one in FORMATS if has_ending(name, one.endings)), JSON)


def has_ending(name: str, endings: tuple[str, ...]) -> bool:
    plain = name[: len(name) - len(compression.ending_of(name))]
    return name.endswith(endings) or plain.lower().endswith(endings)


def stem_of(name: str) -> str:
    """`users` for `users.jsonl.gz`."""
    return _ENDING.sub("", name, 1)


def tells_its_format(name: str) -> bool:
    return stem_of(name) != name
