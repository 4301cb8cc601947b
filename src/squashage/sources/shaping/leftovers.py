"""What is left of the envelopes: kept for the provenance up to a size, or else counted."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import ABSENT, ANY
from squashage.model.values import encode
from squashage.sources.shaping.credentials import without_credentials
from squashage.sources.shaping.envelopes import Leftover
from squashage.text.late_patterns import late_pattern

LARGEST_KEPT = 256 << 10
"""Of one file's envelope, in bytes of JSON."""

_RELATION = ("rel", "relation")
_NEXT_PAGE = late_pattern(
    r"(@odata\.)?next_?(page|cursor|link|offset)?_?(token|url)?|has_?(more|next_?page|next)",
    re.IGNORECASE,
)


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
        self.credentials: list[str] = []
        """The names of the members that were left out for being secret."""
        self.with_next_page: set[str] = set()
        """The files whose envelopes say that more is to come."""
        self._file = ""
        self._room = 0
        self._seen: set[tuple[str, bytes]] = set()

    def add(self, file: str, leftovers: Iterable[Leftover]) -> None:
        if file != self._file:
            self._file, self._room, self._seen = file, LARGEST_KEPT, set()
        for leftover in leftovers:
            self.members += 0 if leftover.is_taken else leftover.times
            if _says_there_is_more(leftover.key, leftover.value):
                self.with_next_page.add(file)
            is_kept = self._keeps_values and self._keep(leftover)
            if not is_kept and not leftover.is_taken:
                self.left_out[leftover.path] += leftover.times
                self.example = self.example or f"{file}, {leftover.path}"

    def _keep(self, leftover: Leftover) -> bool:
        """False if there is no room for it."""
        if leftover.value is ABSENT:
            return False
        key = leftover.key or _last_key(leftover.path)
        safe = without_credentials({key: leftover.value}, self.credentials)
        key, value = next(iter(safe.items()), (key, None))
        if value in (None, [], {}):
            return True
        text = encode(value)
        if (key, text) in self._seen:
            return True
        if len(key) + len(text) > self._room:
            return False
        self._room -= len(key) + len(text)
        self._seen.add((key, text))
        self.kept.setdefault(self._file, []).append(leftover._replace(key=key, value=value))
        return True


def _says_there_is_more(key: str, value: Any) -> bool:
    if _NEXT_PAGE.fullmatch(key):
        return bool(value) and value is not ABSENT
    if type(value) is list and key in ("link", "links"):
        return any(type(one) is dict and "next" in map(one.get, _RELATION) for one in value)
    inside = value.items() if type(value) is dict else ()
    return any(_says_there_is_more(name, member) for name, member in inside)


def _last_key(path: str) -> str:
    return next((step for step in reversed(pointers.parse(path or "/*")) if step != ANY), "value")
