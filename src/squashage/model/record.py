"""A record as it leaves the reader: its place in the dump, and its data or why it has none."""

from typing import Any, Literal

import msgspec

JsonObject = dict[str, Any]
Bucket = Literal["parse", "unknown", "conflicts", "projection", "output"]

GENERIC = "Generic"
"""The class of a record for which none was proposed."""


class Failure(msgspec.Struct, frozen=True):
    """Why a record goes to quarantine."""

    bucket: Bucket
    code: str
    message: str
    text: str | None = None
    """The raw text, for a record that did not decode."""
    span: tuple[int, int] | None = None
    """The byte range in the file, when `text` is only its start."""


class Parent(msgspec.Struct, gc=False):
    """What the records inside a record know of it. Each pass fills in as much as it works out."""

    contents: Any
    """All that it holds, or a hash of that."""
    above: "Parent | None" = None
    """Of the record that it lies in itself."""
    is_left_out: bool = False
    class_name: str = ""
    scope: str = ""
    """Its part of the IRIs of the records that are identified within it."""
    subject: str = ""
    """Empty unless it is in the graph."""
    anchor: str = ""
    copy: int = 1
    """A record that comes again with other contents has an order of them for each time."""
    is_a_copy: bool = False
    """An earlier record equals it, contents and all."""
    is_elsewhere: bool = False
    """It was too large for one batch."""
    ordered: set[tuple[str | int, ...]] = set()
    """The arrays whose order it has been given an edge to."""


class Inside(msgspec.Struct, gc=False):
    """Where a record lies in another."""

    parent: Parent
    edge: str
    way: tuple[str | int, ...]
    """Its keys and positions, from the parent on."""


class Record(msgspec.Struct, gc=False):
    file: str
    """Relative to the dump, written with `/`."""
    number: int
    """Its position among the file's records, from 1."""
    line: int | None
    """Known for JSON Lines, and for text that did not decode."""
    origin: str
    """The `input.records` pointer that led to it, if any."""
    data: Any
    failure: Failure | None = None
    inside: Inside | None = None
    as_parent: Parent | None = None
    """Set if records were taken out of it."""

    @property
    def place(self) -> str:
        if self.line is not None:
            return f"{self.file}, line {self.line}"
        return f"{self.file}, record {self.number}"


def own_url(data: JsonObject) -> str | None:
    """The address that a record came from: `_source.url`, else `url`."""
    source = data.get("_source")
    url = source.get("url") if type(source) is dict else None
    if type(url) is not str or not url:
        url = data.get("url")
    return url if type(url) is str and url else None
