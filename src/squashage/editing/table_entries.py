"""The entries of `input.records`, and of the `holds` inside them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from squashage.config.section import as_list
from squashage.editing.census import FileTable
from squashage.editing.document import Document
from squashage.editing.link_rules import Keys
from squashage.sources.globs import is_selected

RECORDS = ("input", "records")


class Entry(NamedTuple):
    """One table. `above` is the one whose records hold it."""

    keys: Keys
    said: dict[str, Any]
    origin: str
    above: "Entry | None"

    @property
    def outermost(self) -> "Entry":
        return self.above.outermost if self.above else self

    def with_all_held(self) -> Iterator["Entry"]:
        """A recursive one is read as its holder is, and so is no table of its own."""
        yield self
        for number, inner in enumerate(self.said.get("holds") or ()):
            said = _as_a_table(inner)
            if not said.get("recursive"):
                held = Entry((*self.keys, "holds", number), said, self.origin + said["at"], self)
                yield from held.with_all_held()


def _as_a_table(entry: Any) -> dict[str, Any]:
    return {"at": entry} if isinstance(entry, str) else entry


def entry_of(config: Document, table: FileTable) -> Entry | None:
    """`None` for a file's top level that the config says nothing of."""
    given = config.get(*RECORDS)
    placed: list[tuple[Keys, Any]] = [] if given is None else [(RECORDS, given)]
    if isinstance(given, list):
        placed = [((*RECORDS, number), entry) for number, entry in enumerate(given)]
    for keys, entry in placed:
        said = _as_a_table(entry)
        if is_selected(table.file, as_list(said.get("files"))):
            for one in Entry(keys, said, said.get("at") or "", None).with_all_held():
                if one.origin == table.origin:
                    return one
    return None


def spell_out(config: Document, entry: Entry) -> None:
    """Makes a table of a bare pointer, so that it can take more keys."""
    config.put(entry.keys, entry.said)


def set_apart(config: Document, entry: Entry, globs: list[str]) -> None:
    """Gives some of its files a copy of their own."""
    outer = entry.outermost
    spell_out(config, outer)
    config.add_items((*outer.keys, "files"), [f"!{glob}" for glob in globs])
    config.add_items(RECORDS, [outer.said | {"files": globs}], first=True)
