"""Counts that workers make and the run adds up, in the order of the input."""

from collections import Counter

import msgspec

MOST_FIELDS = 20_000
OTHER_FIELDS = "(others)"


class Note(msgspec.Struct, frozen=True, cache_hash=True):
    """Something that happened at a field. The code is a warning's or a link outcome's."""

    code: str
    owner: str = ""
    """The record's class."""
    path: str = ""
    predicate: str = ""
    detail: str = ""

    @property
    def field(self) -> str:
        return f"{self.owner} {self.path}".strip()


class Tally:
    def __init__(self) -> None:
        self.notes: Counter[Note] = Counter()
        self.examples: dict[str, str] = {}
        self._fields: Counter[str] = Counter()

    def add(self, note: Note, count: int = 1, example: str = "") -> None:
        if note not in self.notes:
            # Keys that are data would otherwise grow the tally with the dump.
            self._fields[note.code] += 1
            if self._fields[note.code] > MOST_FIELDS:
                note = Note(note.code, path=OTHER_FIELDS)
        self.notes[note] += count
        if example:
            self.examples.setdefault(note.code, example)

    def absorb(self, later: "Tally") -> None:
        for note, count in later.notes.items():
            self.add(note, count)
        self.examples = later.examples | self.examples

    def by_field(self, code: str) -> dict[str, int]:
        """One code's counts, the largest first."""
        counts: Counter[str] = Counter()
        for note, count in self.notes.items():
            if note.code == code:
                counts[note.field] += count
        return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))
