"""A file of JSON with comments, while it is being changed. Nothing is written here."""

import codecs
from collections.abc import Callable
from pathlib import Path
from typing import Any

from squashage.config import jsonc, jsonc_editing
from squashage.config.jsonc_editing import Path as Keys
from squashage.model import pointers


class Document:
    """`value` is what its text says now. Change it through the methods, which keep comments."""

    def __init__(self, file: Path, content: bytes) -> None:
        self.file = file
        self._mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        self._become(content.decode("utf-8-sig"))

    @property
    def content(self) -> bytes:
        return self._mark + self.text.encode()

    def get(self, *keys: str | int) -> Any:
        """`None` if it is not there."""
        found = pointers.resolve(self.value, tuple(map(str, keys)))
        return None if found is pointers.ABSENT else found

    def put(self, keys: Keys, value: Any) -> None:
        if self.get(*keys) != value:
            self._become(jsonc_editing.with_value(self.text, keys, self._as_written(value)))

    def add_items(self, keys: Keys, items: list[Any], *, first: bool = False) -> None:
        if items:
            written = self._as_written(items)
            self._become(jsonc_editing.with_items(self.text, keys, written, first=first))

    def make_list(self, keys: Keys) -> None:
        self._become(jsonc_editing.as_a_list(self.text, keys))

    def rename_key(self, keys: Keys, key: str) -> None:
        self._become(jsonc_editing.with_key(self.text, keys, key))

    def remove(self, keys: Keys, *, with_holder: bool = False) -> None:
        """`with_holder`, the list or object that held it goes too, if that is then empty."""
        self._become(jsonc_editing.without(self.text, keys))
        if with_holder and keys[1:] and not self.get(*keys[:-1]):
            self.remove(keys[:-1])

    def change_evidence(self, change: Callable[[str], str]) -> None:
        self._become(jsonc_editing.with_evidence_changed(self.text, change))

    def _as_written(self, value: Any) -> Any:
        # Other programs may read a `.json` file.
        return jsonc.without_notes(value) if self.file.suffix == ".json" else value

    def _become(self, text: str) -> None:
        self.text: str = text
        self.value: dict[str, Any] = jsonc.loads(text, str(self.file))
