"""Texts that are filled in from a record, such as `{/name/given} {/name/family}`."""

import re
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from squashage.model import pointers
from squashage.model.values import text_of

_POINTER = re.compile(r"\{(/[^{}]*)\}")


def pointers_in(template: str) -> list[str]:
    return _POINTER.findall(template)


class Template:
    """A text with pointers in braces."""

    def __init__(self, template: str) -> None:
        parts = _POINTER.split(template)
        self._between = parts[::2]
        self._pointers = [pointers.parse(pointer, "add") for pointer in parts[1::2]]
        self.constant = None if self._pointers else template
        self.is_one_value = self._between == ["", ""]

    def texts(self, record: Any, escape: Callable[[str], str] = str) -> Iterator[str]:
        """One for each combination of the pointers' values, so none if a value is missing."""
        choices = [
            [escape(text_of(one)) for one in pointers.find_all(record, steps) if _is_text(one)]
            for steps in self._pointers
        ]
        for values in product(*choices):
            yield "".join(map(str.__add__, self._between, (*values, "")))


def _is_text(value: Any) -> bool:
    return value is not None and value != "" and type(value) not in (dict, list)
