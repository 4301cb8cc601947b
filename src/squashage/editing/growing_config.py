"""A config file's text while lines are added to it, and what to tell its user of them."""

import codecs
from dataclasses import replace
from pathlib import Path
from typing import Any

from squashage.config import jsonc, jsonc_editing
from squashage.config.settings import Settings


class GrowingConfig:
    """Nothing is written to the file here."""

    def __init__(self, settings: Settings, file: Path) -> None:
        self.settings = settings
        """As the text reads now."""
        self.file = file
        self.takes_comments = file.suffix != ".json"
        """Other programs may read a `.json` file."""
        self._earlier = file.read_bytes()
        self.text = self._earlier.decode("utf-8-sig")
        self.added: list[tuple[str, str]] = []
        """Each with its topic, such as `class`."""
        self.left_alone: list[str] = []
        """What might be new, and how to add it if it is."""

    @property
    def content(self) -> bytes:
        mark = codecs.BOM_UTF8 if self._earlier.startswith(codecs.BOM_UTF8) else b""
        return mark + self.text.encode()

    @property
    def has_changed(self) -> bool:
        return self.content != self._earlier

    def add_items(self, path: jsonc_editing.Path, items: list[Any], *, first: bool = False) -> None:
        if items := items if self.takes_comments else jsonc.without_notes(items):
            self._become(jsonc_editing.with_items(self.text, path, items, first=first))

    def _become(self, text: str) -> None:
        loaded = Settings.load(jsonc.loads(text, self.settings.label, exact=True))
        self.text, self.settings = text, replace(self.settings, config=loaded.config)
