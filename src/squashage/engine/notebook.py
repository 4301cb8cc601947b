"""What happened at the fields of one batch's records."""

from collections import Counter

from squashage.model.record import Record
from squashage.model.sizes import Size
from squashage.model.tally import Note, Tally
from squashage.plan.rule import Rule


class Notebook:
    """A list, so that a failed record's notes can be taken back. It is counted once, at the end."""

    def __init__(self) -> None:
        self.notes: list[Note] = []
        self.examples: dict[str, str] = {}
        """The first of each code."""
        self.repeats: Size = 0
        """The triples that were given twice."""
        self.holders: list[Rule] = []
        """The rules whose objects have been counted."""
        self._notes_before: Size = 0
        self._repeats_before: Size = 0

    def count_object(self, rule: Rule) -> None:
        if not rule.objects:
            self.holders.append(rule)
        rule.objects += 1

    def start_record(self) -> None:
        self._notes_before, self._repeats_before = len(self.notes), self.repeats

    def take_back_record(self, kept_codes: tuple[str, ...]) -> None:
        own = self.notes[self._notes_before :]
        self.notes[self._notes_before :] = [note for note in own if note.code in kept_codes]
        self.repeats = self._repeats_before

    def warn(self, code: str, class_name: str, record: Record, subject: str) -> None:
        """Of a record as a whole."""
        self.notes.append(Note(code, class_name))
        if code not in self.examples:
            self.examples[code] = f"{record.place}: <{subject}>" if subject else record.place

    def warn_of_file(self, code: str, class_name: str, record: Record) -> None:
        """The report will name the files."""
        self.notes.append(Note(code, class_name, detail=record.file))
        if code not in self.examples:
            self.examples[code] = record.place

    def add_to(self, tally: Tally) -> None:
        for note, count in Counter(self.notes).items():
            tally.add(note, count)
        tally.examples |= self.examples
