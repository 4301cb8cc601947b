"""A piece: a stretch of a file that a worker can decode alone."""

from enum import Enum
from typing import NamedTuple

from squashage.model import pointers
from squashage.sources.json_text.columns import Cells
from squashage.sources.json_text.decoding import LONGEST_KEPT_TEXT
from squashage.sources.json_text.scanner import Scanner
from squashage.sources.shaping.tables import Routes, Skeleton


class Kind(Enum):
    """What a piece holds."""

    FILE = "a whole small file"
    LINES = "whole lines of JSON Lines"
    VALUES = "whole top-level values"
    ELEMENTS = "a run of an array's elements"
    MEMBERS = "a run of an object's members"
    COLUMNS = "the same run of rows from each of a table's columns"
    TOP = "one top-level value"
    CHILD = "one value inside an envelope"
    RECORD = "one element of an array of records"
    PARENT = "a record's own members. The records that it holds are in the next pieces"
    LEFT_OUT = "a value that no pointer leads into"
    TOO_LARGE = "a record over the limit on bytes"
    TOO_MANY_VALUES = "a record over the limit on values"
    OUT_OF_STEP = "columns whose keys differ, and that are too large to decode whole"
    UNCLOSED = "the place where a container should have closed"
    FOREIGN = "a file in another encoding or language"


REFUSED = (Kind.TOO_LARGE, Kind.TOO_MANY_VALUES, Kind.OUT_OF_STEP, Kind.UNCLOSED, Kind.FOREIGN)
"""These go to quarantine without being decoded."""


class Piece(NamedTuple):
    """A stretch of a file, and what a worker must know to read it alone."""

    kind: Kind
    start: int
    end: int
    line: int
    routes: Routes = ()
    path: str = ""
    first: int = 0
    """The position of its first element, where records get their positions."""
    cells: tuple[Cells, ...] = ()
    """For `COLUMNS`, whose bytes lie apart. `end` then only tells their number."""
    under: str = ""
    """The last key on the way here, which `path` may spell as `*`."""
    picked: tuple[pointers.Steps, ...] = ()
    """For `LEFT_OUT`: the ways to what the records take from it."""
    skeleton: Skeleton | None = None
    """For `PARENT`, whose bytes lie apart."""

    def read(self, text: Scanner) -> bytes:
        """Its bytes; of a piece that will not be decoded, as many as quarantine keeps."""
        if self.skeleton:
            return self.skeleton.text
        if self.cells:
            return b",".join([run.read(text) for run in self.cells])
        size = self.end - self.start
        if self.kind is Kind.LEFT_OUT or self.kind in REFUSED:
            size = min(size, LONGEST_KEPT_TEXT)
        return text.read(self.start, size)


def wrapped(piece: Piece, text: bytes) -> bytes:
    """A piece's text as one JSON value."""
    if piece.kind is Kind.ELEMENTS:
        return b"[%b]" % text
    return b"{%b}" % text if piece.kind in (Kind.MEMBERS, Kind.COLUMNS) else text
