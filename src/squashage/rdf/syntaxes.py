"""The RDF formats, and how a file's name tells them."""

import re
from typing import NamedTuple

from squashage.storage.addresses import without_query

EXTENSIONS = {
    "nquads": ".nq",
    "ntriples": ".nt",
    "turtle": ".ttl",
    "trig": ".trig",
    "jsonld": ".jsonld",
}
FORMAT_BY_SPELLING = {name: name for name in EXTENSIONS} | {
    extension[1:]: name for name, extension in EXTENSIONS.items()
}
WITH_GRAPHS = frozenset({"nquads", "trig", "jsonld"})

_NAME = re.compile(r"(.*?[/\\])??([^/\\]+?)(\.[^./\\]*?)??(\.gz|\.zst)?", re.IGNORECASE | re.DOTALL)


class GraphName(NamedTuple):
    """A graph's path in parts: `out/`, `dump`, `.nq`, `.gz`."""

    folder: str
    stem: str
    extension: str
    compression: str

    @classmethod
    def of(cls, path: str) -> "GraphName":
        found = _NAME.fullmatch(without_query(path).rstrip("/\\") or "_")
        return cls(*found.groups("")) if found else cls("", path, "", "")

    @property
    def format(self) -> str | None:
        return FORMAT_BY_SPELLING.get(self.extension[1:].lower())

    def beside(self, kind: str) -> str:
        """The name of a sibling in the same format, such as `dump.prov.nq.gz`."""
        return f"{self.stem}.{kind}{self.extension}{self.compression}"
