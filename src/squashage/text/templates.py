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

    def texts(
        self, record: Any, escape: Callable[[str], str] = str
    ) -> Iterator[tuple[str, str | None]]:
        """One for each combination of the pointers' values, so none if a value is missing.

        Each comes with the key that a `*` stood for on the way to it.
        """
        choices = [
            [(escape(text_of(one)), key) for one, key in _with_keys(record, steps) if _is_text(one)]
            for steps in self._pointers
        ]
        for values in product(*choices):
            texts = [text for text, _ in values]
            key = next((key for _, key in values if key is not None), None)
            yield "".join(map(str.__add__, self._between, (*texts, ""))), key


def _with_keys(record: Any, steps: pointers.Steps) -> list[tuple[Any, str | None]]:
    found: list[tuple[Any, str | None]] = [(record, None)]
    for step in steps:
        outers, found = found, []
        for outer, key in outers:
            if step == pointers.ANY and type(outer) is dict:
                found += [(member, name) for name, member in outer.items()]
            else:
                found += [(inner, key) for inner in pointers.find_all(outer, (step,))]
    return found


def _is_text(value: Any) -> bool:
    return value is not None and value != "" and type(value) not in (dict, list)
