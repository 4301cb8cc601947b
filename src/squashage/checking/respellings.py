"""Values that a store takes for one, such as 1.1 and 1.10.

If a field had both and keeps one, deleting the other takes both out of the store. So an update
inserts the one that stays again.
"""

from bisect import bisect_left

from pyoxigraph import RdfFormat, Store, parse

from squashage.checking.comparison import Stretch
from squashage.checking.spelling import Line
from squashage.rdf.namespaces import XSD

_TYPED = f'"^^<{XSD}'.encode()


class Respellings:
    """Follows the stretches, and holds the typed values of one field of one subject at a time."""

    def __init__(self) -> None:
        self._field = b""
        self._kept: list[Line] = []
        self._removed: list[Line] = []

    def lost_in(self, stretch: Stretch) -> list[Line]:
        """The kept quads that a store would lose. The last field's come with a later stretch."""
        fields = {_field_of(line) for line in stretch.removed if _TYPED in line}
        # The first field may have begun in the stretch before, and the last may go on.
        fields.update(map(_field_of, stretch.kept[:1] + stretch.kept[-1:]))
        lost = []
        for field in sorted(fields):
            if field != self._field:
                lost += self.lost_at_the_end()
                self._field, self._kept, self._removed = field, [], []
            self._kept += _typed_values(stretch.kept, field)
            self._removed += _typed_values(stretch.removed, field)
        return lost

    def lost_at_the_end(self) -> list[Line]:
        if not (self._kept and self._removed):
            return []
        # A store knows best what a store takes for equal.
        removed = Store()
        removed.load(_document(self._removed), RdfFormat.N_QUADS, lenient=True)
        quads = parse(_document(self._kept), RdfFormat.N_QUADS, lenient=True)
        return [line for line, quad in zip(self._kept, quads, strict=True) if quad in removed]


def _field_of(line: Line) -> bytes:
    """The subject and the predicate, each with its space."""
    return line[: line.index(b" ", line.index(b" ") + 1) + 1]


def _typed_values(lines: list[Line], field: bytes) -> list[Line]:
    # A literal starts with a quote, and `#` is the character after that.
    literals = lines[bisect_left(lines, field + b'"') : bisect_left(lines, field + b"#")]
    return [line for line in literals if _TYPED in line]


def _document(lines: list[Line]) -> bytes:
    return b"".join(line + b" .\n" for line in lines)
