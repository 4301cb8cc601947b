"""Which files of a folder or an archive are read, and the count of those that are not."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Sequence

from squashage.sources.formats import JSON, USUAL_ENDINGS, format_of, has_ending
from squashage.sources.globs import matches
from squashage.text.names import portable

_HIDDEN = re.compile(r"(?:^|/)(?:\.[^/]*/|__MACOSX/|\._[^/]*\Z)")
HIDDEN = "hidden"
# Beside most dumps, and never what their users miss.
_ABOUT_THE_DUMP = (HIDDEN, "with no ending", ".md", ".txt")


class NotRead:
    """Counts them by their endings."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}
        self.readable: list[str] = []
        """Those that a reader is there for, and that the config does not ask for."""

    def add(self, name: str, *, is_hidden: bool = False) -> None:
        ending = HIDDEN if is_hidden else posixpath.splitext(name)[1].lower() or "with no ending"
        self.counts[ending] += 1
        if not is_hidden and format_of(name) is not JSON and not format_of(name).is_archive:
            self.readable.append(name)
        self._first[ending] = min(name, self._first.get(ending, name))

    def _ranked(self) -> list[str]:
        return sorted(self.counts, key=lambda e: (e in _ABOUT_THE_DUMP, -self.counts[e], e))

    @property
    def example(self) -> str:
        return self._first[self._ranked()[0]] if self.counts else ""

    def __str__(self) -> str:
        counted = ", ".join(f"{self.counts[ending]:,} {ending}" for ending in self._ranked()[:8])
        return counted and f"{counted}, such as {self.example}"


class Wanted:
    """Chooses among the files of a folder or an archive, and counts those that it passes over."""

    def __init__(
        self, include: Sequence[str], exclude: Sequence[str], endings: Sequence[str]
    ) -> None:
        self._include, self._exclude = include, exclude
        self._endings = (*USUAL_ENDINGS, *("." + ending.lower().lstrip(".") for ending in endings))
        self.not_read = NotRead()

    def is_chosen(self, name: str) -> bool:
        """By `input.include` and `input.exclude`. What those rule out needs no mention."""
        return (not self._include or matches(name, self._include)) and not matches(
            name, self._exclude
        )

    def in_folder(self, name: str, *, has_any_ending: bool = False) -> bool:
        """A hidden folder, whose name ends with a slash, is counted as one."""
        return self._counted(name, has_any_ending or self._is_data(name))

    def in_archive(self, name: str) -> bool:
        """An archive inside an archive is not opened."""
        is_read = self._is_data(name) and not format_of(name).is_archive
        return self._counted(name, is_read) and self.is_chosen(name)

    def _counted(self, name: str, is_read: bool) -> bool:
        hidden = is_hidden(name)
        if (hidden or not is_read) and self.is_chosen(name):
            self.not_read.add(portable(name), is_hidden=hidden)
        return is_read and not hidden

    def _is_data(self, name: str) -> bool:
        return has_ending(name, self._endings) or self._is_included(name)

    def _is_included(self, name: str) -> bool:
        """Whether a glob such as `*.log` asks for this file by an ending that is not JSON's."""
        if not self._include:
            return False
        ending = os.path.splitext(name)[1]
        globs = [glob for glob in self._include if glob.endswith(ending)]
        return bool(ending) and matches(name, globs)


def is_hidden(name: str) -> bool:
    """In a hidden folder, or one of the files in which macOS keeps its own notes."""
    return _HIDDEN.search(name) is not None
