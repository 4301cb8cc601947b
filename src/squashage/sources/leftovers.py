"""What is left of the envelopes: kept for the provenance up to a size, or else counted."""

from collections import Counter
from collections.abc import Iterable

from squashage.model import pointers
from squashage.model.pointers import ABSENT, ANY
from squashage.model.values import encode
from squashage.sources.envelopes import Leftover

LARGEST_KEPT = 256 << 10
"""Of one file's envelope, in bytes of JSON."""


class Leftovers:
    """A batch's, or the run's while it folds its batches. Files come one after the other."""

    def __init__(self, *, keeps_values: bool) -> None:
        self._keeps_values = keeps_values
        self.left_out: Counter[str] = Counter()
        self.members = 0
        """Kept or not, but for those that the records took."""
        self.example = ""
        self.kept: dict[str, list[Leftover]] = {}
        """By file."""
        self._file = ""
        self._room = 0
        self._seen: set[tuple[str, bytes]] = set()

    def add(self, file: str, leftovers: Iterable[Leftover]) -> None:
        if file != self._file:
            self._file, self._room, self._seen = file, LARGEST_KEPT, set()
        for leftover in leftovers:
            self.members += 0 if leftover.is_taken else leftover.times
            is_kept = self._keeps_values and self._keep(leftover)
            if not is_kept and not leftover.is_taken:
                self.left_out[leftover.path] += leftover.times
                self.example = self.example or f"{file}, {leftover.path}"

    def _keep(self, leftover: Leftover) -> bool:
        """False if there is no room for it."""
        if leftover.value is ABSENT:
            return False
        if leftover.value in (None, [], {}):
            return True
        key = leftover.key or _last_key(leftover.path)
        text = encode(leftover.value)
        if (key, text) in self._seen:
            return True
        if len(key) + len(text) > self._room:
            return False
        self._room -= len(key) + len(text)
        self._seen.add((key, text))
        self.kept.setdefault(self._file, []).append(leftover._replace(key=key))
        return True


def _last_key(path: str) -> str:
    return next((step for step in reversed(pointers.parse(path or "/*")) if step != ANY), "value")
