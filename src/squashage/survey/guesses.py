"""What the survey was unsure of, and why it guessed as it did. It changes no triple.

`init` keeps it beside the schemas, so that a build can say it with no survey of its own.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec

from squashage.config import jsonc
from squashage.config.checking import convert
from squashage.config.section import Section
from squashage.errors import ConfigError
from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.model.values import pretty
from squashage.text.names import with_name_changed

IDENTITY, LABEL = "identity", "label"
_OPPOSITES = {"unlink": "link"}
_ONE_FOR_EACH_CLASS = ("id", "label", "embed", "merge", "split")


class Doubt(Section):
    """A guess that was close, whether or not it was made."""

    question: str
    now: Literal["yes", "no"]
    reasons_for: list[str] = msgspec.field(name="for")
    against: list[str]
    command: list[str]
    """It follows `squashage`, and turns the answer round."""
    weight: float
    """The chance that the answer is wrong, by how much of the graph it touches."""


class Guesses(Section):
    format_version: Literal[1]
    doubts: list[Doubt]
    """The weightiest first."""
    reasons: dict[str, dict[str, list[str]]]
    """By class: for its identity, for its label, and for each field that is a link."""
    notes: list[str]
    """Where the survey fell back, and no one command would help."""
    settled: list[list[str]]
    """The doubts that the user has answered, by the start of their commands."""

    @classmethod
    def none(cls) -> "Guesses":
        return cls(1, [], {}, [], [])

    @classmethod
    def read(cls, path: Path) -> "Guesses | None":
        if not path.is_file():
            return None
        try:
            return convert(jsonc.read(path), cls, str(path))
        except ConfigError as error:
            fix = "Mend it or delete it: it only holds the survey's doubts and reasons."
            raise ConfigError(error.code, error.cause, error.place, fix) from None

    @property
    def content(self) -> bytes:
        return pretty(self)

    def explain(self, class_name: str, topic: str, reasons: list[str]) -> None:
        if reasons:
            self.reasons.setdefault(class_name, {})[topic] = reasons

    def add(self, doubts: Iterable[Doubt]) -> None:
        by_command = {tuple(doubt.command): doubt for doubt in (*self.doubts, *doubts)}
        still_open = (one for one in by_command.values() if not self.is_settled(one.command))
        self.doubts = sorted(still_open, key=lambda doubt: -doubt.weight)

    def is_settled(self, command: list[str]) -> bool:
        words = _plain(command[1:])
        return any(words[: len(start)] == start for start in self.settled)

    def leave(self, command: list[str]) -> None:
        """The user wants it as it is. Another answer to the same question may still be right."""
        self._settle([command[1:]])

    def answer(self, verb: str, class_name: str, field: str = "") -> None:
        """The user has said what holds there, so no doubt about it is left."""
        verbs = dict.fromkeys(
            [verb, *(v for pair in _OPPOSITES.items() if verb in pair for v in pair)]
        )
        topic = {"id": IDENTITY, "label": LABEL}.get(verb, field)
        if verb in ("id", "label", "link", "unlink"):
            self.explain(class_name, topic, ["you said so"])
        place = [class_name] if verb in _ONE_FOR_EACH_CLASS else [class_name, field]
        self._settle([[one, *place] for one in verbs])

    def rename_class(self, old: str, new: str) -> None:
        def in_command(words: list[str]) -> list[str]:
            verb = 1 + (words[0] == "edit")
            lists = (word.split(",") for word in words[verb:])
            return words[:verb] + [",".join(new if n == old else n for n in one) for one in lists]

        def in_texts(texts: list[str]) -> list[str]:
            return [with_name_changed(text, old, new) for text in texts]

        for doubt in self.doubts:
            (doubt.question,) = in_texts([doubt.question])
            doubt.command = in_command(doubt.command)
            doubt.reasons_for, doubt.against = in_texts(doubt.reasons_for), in_texts(doubt.against)
        self.settled = list(map(in_command, self.settled))
        self.reasons = {
            new if name == old else name: {topic: in_texts(why) for topic, why in topics.items()}
            for name, topics in self.reasons.items()
        }

    def _settle(self, starts: list[list[str]]) -> None:
        self.settled += [start for start in map(_plain, starts) if start not in self.settled]
        self.doubts = [doubt for doubt in self.doubts if not self.is_settled(doubt.command)]


def field_name(steps: Steps) -> str:
    """As `reasons` and `settled` have it: `/lines/sku` for `/lines/*/sku`."""
    return pointers.spell(pointers.keys_in(steps))


def _plain(words: list[str]) -> list[str]:
    return [field_name(pointers.parse(word)) if word.startswith("/") else word for word in words]


def as_typed(steps: Steps) -> str:
    """A field in a command."""
    return pointers.spell(pointers.without_last_stars(steps))
