"""A record as it leaves the reader: its place in the dump, and its data or why it has none."""

from typing import Any, Literal

import msgspec

from squashage.model.sizes import Size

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


class Parent:
    """What the records inside a record know of it. Each pass fills in as much as it works out."""

    def __init__(self, contents: Any, above: "Parent | None", is_elsewhere: bool) -> None:
        self.contents = contents
        """All that it holds, or a hash of that."""
        self.above = above
        """Of the record that it lies in itself."""
        self.is_elsewhere = is_elsewhere
        """It was too large for one batch."""
        self.is_left_out = False
        self.class_name = ""
        self.scope = ""
        """Its part of the IRIs of the records that are identified within it."""
        self.subject = ""
        """Empty unless it is in the graph."""
        self.anchor = ""
        self.copy: Size = 1
        """A record that comes again with other contents has an order of them for each time."""
        self.is_a_copy = False
        """An earlier record equals it, contents and all."""
        self.ordered: set[tuple[str | int, ...]] = set()
        """The arrays whose order it has been given an edge to."""


class Inside:
    """Where a record lies in another."""

    def __init__(
        self, parent: Parent, edge: str, array: tuple[str | int, ...], position: str | int
    ) -> None:
        self.parent = parent
        self.edge = edge
        self.array = array
        """The keys and positions from the parent to the array or object that it is a member of."""
        self.position = position
        """Or its key."""


class Record:
    """One JSON object of the dump, or what stands in the place of one."""

    def __init__(
        self,
        file: str,
        number: Size,
        line: int | None,
        origin: str,
        data: Any,
        failure: Failure | None = None,
    ) -> None:
        self.file = file
        """Relative to the dump, written with `/`."""
        self.number = number
        """Its position among the file's records, from 1."""
        self.line = line
        """Known for JSON Lines, and for text that did not decode."""
        self.origin = origin
        """The `input.records` pointer that led to it, if any."""
        self.data = data
        self.failure = failure
        self.inside: Inside | None = None
        self.as_parent: Parent | None = None
        """Set if records were taken out of it."""
        self.digest: bytes | None = None
        """Set if `data` is only a part of what this is the hash of."""

    def __reduce__(self) -> tuple[Any, ...]:
        """It goes to another process without its family."""
        return Record, (self.file, self.number, self.line, self.origin, self.data, self.failure)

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
