"""Two sorted graphs, walked side by side."""

from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from squashage.checking.sorted_quads import sort_graphs
from squashage.checking.spelling import Line


class Stretch(NamedTuple):
    """Some neighbouring quads of the two graphs. Each list is sorted, and has no repeats."""

    kept: list[Line]
    removed: list[Line]
    added: list[Line]


class Comparison:
    """The stretches of two graphs, in order. It can be walked once, and counts as it goes."""

    def __init__(self, old: str, new: str, work: Path, *, may_fork: bool = False) -> None:
        self._old, self._new = sort_graphs([old, new], work, may_fork=may_fork)
        self.kept = self.removed = self.added = 0

    @property
    def differs(self) -> bool:
        return bool(self.removed or self.added)

    def __iter__(self) -> Iterator[Stretch]:
        for old, new in _side_by_side(self._old.blocks(), self._new.blocks()):
            # A file may have a quad twice, and that is no difference.
            in_old = dict.fromkeys(old)
            if old == new:
                stretch = Stretch(list(in_old), [], [])
            else:
                in_new = dict.fromkeys(new)
                stretch = Stretch(
                    [line for line in in_old if line in in_new],
                    [line for line in in_old if line not in in_new],
                    [line for line in in_new if line not in in_old],
                )
            self.kept += len(stretch.kept)
            self.removed += len(stretch.removed)
            self.added += len(stretch.added)
            yield stretch


def _side_by_side(
    old_blocks: Iterator[list[Line]], new_blocks: Iterator[list[Line]]
) -> Iterator[tuple[list[Line], list[Line]]]:
    """Cuts both at the same places, so that a line and its equal come together."""
    old: list[Line] = []
    new: list[Line] = []
    while True:
        old = old or next(old_blocks, [])
        new = new or next(new_blocks, [])
        if not old and not new:
            return
        last = min(old[-1:] + new[-1:])
        old_cut, new_cut = bisect_right(old, last), bisect_right(new, last)
        yield old[:old_cut], new[:new_cut]
        old, new = old[old_cut:], new[new_cut:]
