"""The files of a dump's folders and archives that a run passes over."""

import posixpath
from collections import Counter

HIDDEN = "hidden"
# Beside most dumps, and never what their users miss.
_ABOUT_THE_DUMP = (HIDDEN, "with no ending", ".md", ".txt")


class NotRead:
    """Counts them by their endings."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def add(self, name: str, *, is_hidden: bool = False) -> None:
        ending = HIDDEN if is_hidden else posixpath.splitext(name)[1].lower() or "with no ending"
        self.counts[ending] += 1
        self._first[ending] = min(name, self._first.get(ending, name))

    def _ranked(self) -> list[str]:
        return sorted(self.counts, key=lambda e: (e in _ABOUT_THE_DUMP, -self.counts[e], e))

    @property
    def example(self) -> str:
        return self._first[self._ranked()[0]] if self.counts else ""

    def __str__(self) -> str:
        counted = ", ".join(f"{self.counts[ending]:,} {ending}" for ending in self._ranked()[:8])
        return counted and f"{counted}, such as {self.example}"
