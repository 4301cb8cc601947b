"""What to call a record that has no label, and an id that no one can read."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice

from squashage.model.pointers import Steps
from squashage.survey import lexicon
from squashage.viewer.folding import Fields, Value
from squashage.viewer.statements import Text

_UNREADABLE = re.compile(r"[0-9a-f]{8}-?(?:[0-9a-f]-?){12,}", re.IGNORECASE)
_SAYS_WHAT_IT_IS = {*lexicon.LABELS, "display", "text", "description", "summary", "message"}
_LONGEST = 120
_MOST_LOOKED_AT = 200


class Captions:
    """Such as `Checkup, 2024-03-01`, or else `Visit 7d1e0c2a`. Empty where the id will do."""

    def __init__(self) -> None:
        self._found: dict[int, tuple[str, str, dict[str, str], str]] = {}
        self._texts: dict[tuple[str, str], set[str]] = defaultdict(set)

    def add(self, number: int, short_name: str, class_name: str, fields: Fields) -> None:
        if unreadable := _UNREADABLE.search(short_name):
            texts, day = _texts_and_day(fields)
            self._found[number] = class_name, unreadable[0][:8], texts, day
            for field, text in texts.items():
                self._texts[class_name, field].add(text)

    def of(self, number: int) -> str:
        """By the field that tells most of its class's records apart."""
        if number not in self._found:
            return ""
        class_name, start, texts, day = self._found[number]
        best = max(texts, key=lambda field: len(self._texts[class_name, field]), default=None)
        words = f"{class_name} {start}".strip() if best is None else texts[best]
        return f"{words}, {day}" if day else words


def _texts_and_day(fields: Fields) -> tuple[dict[str, str], str]:
    """The shallowest texts that say what it is, by the field that they lie in. Its first date."""
    texts: dict[str, str] = {}
    day, shallowest = "", None
    for path, value in islice(_own_values(fields), _MOST_LOOKED_AT):
        if isinstance(value, Text) and value.kind in ("date", "dateTime"):
            day = day or value.value.partition("T")[0]
        is_short = isinstance(value, str) and 0 < len(value.strip()) <= _LONGEST
        if is_short and shallowest in (None, len(path)) and _says_what_it_is(path[-1]):
            texts.setdefault(path[0], str(value).strip())
            shallowest = len(path)
    return texts, day


@cache
def _says_what_it_is(key: str) -> bool:
    return lexicon.plain(key) in _SAYS_WHAT_IT_IS


def _own_values(fields: Fields) -> Iterator[tuple[Steps, Value]]:
    """The shallowest first. An object that holds a link speaks of that other record."""
    waiting: list[tuple[Steps, Fields]] = [((), fields)]
    for path, members in waiting:
        values = [((*path, name), item) for name, listed in members for item in _items(listed)]
        if not path or not any(type(value) is int for _, value in values):
            waiting += [(at, one.get("fields", [])) for at, one in values if isinstance(one, dict)]
            yield from values


def _items(values: list[Value]) -> Iterator[Value]:
    for value in values:
        yield from _items(value["list"]) if isinstance(value, dict) and "list" in value else [value]
