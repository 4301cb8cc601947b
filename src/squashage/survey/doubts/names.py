"""Doubts about what names a class's records: its identity, and its label."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from squashage.model import pointers
from squashage.survey.doubts.asking import chance_of, doubt
from squashage.survey.guesses import Doubt
from squashage.survey.identities import Identity
from squashage.survey.labels import Label
from squashage.survey.weights import Answer


class Option(NamedTuple):
    """Some fields that may be the identity, or the label."""

    fields: list[str]
    answer: Answer


def identity_options(ranked: Sequence[Identity]) -> list[Option]:
    return [
        Option([pointers.spell(steps) for steps in (*key.within, key.steps)], answer)
        for key, answer in ranked[:4]
        if key.is_unique and not key.is_in_parent
    ]


def label_options(ranked: Sequence[Label]) -> list[Option]:
    return [Option([pointers.spell(steps)], answer) for steps, answer in ranked]


def reasons_for(taken: list[str], options: Sequence[Option]) -> list[str]:
    return next((one.answer.reasons() for one in options if one.fields == taken), [])


def identity_doubts(
    owner: str, records: int, taken: list[str], options: Sequence[Option]
) -> Iterator[Doubt]:
    question = f"Is each {owner} identified by {{}}?"
    # Of two unique keys, either gives sound IRIs. So a rival must come closer.
    return _doubts(["id", owner], question, records, taken, options, lead=5)


def label_doubts(
    owner: str, records: int, taken: list[str], options: Sequence[Option]
) -> Iterator[Doubt]:
    question = f"Is each {owner} called by its {{}}?"
    return _doubts(["label", owner], question, records, taken, options, lead=1)


def _doubts(
    start: list[str],
    question: str,
    records: int,
    taken: list[str],
    options: Sequence[Option],
    lead: float,
) -> Iterator[Doubt]:
    """`lead` is the points that the choice has over its rivals for having been made."""

    def ask(option: Option, words: list[str], chance: float) -> Iterator[Doubt]:
        reasons = option.answer.reasons(), option.answer.reasons(-1)
        said = question.replace("{}", " and ".join(option.fields))
        is_so = option.fields == taken
        return doubt(said, [*start, *words], reasons, is_so=is_so, chance=chance, touches=records)

    chosen = next((one for one in options if one.fields == taken), None)
    if records < 2 or (taken and not (chosen and chosen.answer)):
        # The layout, a flag or the user has said it.
        return
    for number, rival in enumerate([one for one in options if one is not chosen][:2]):
        margin = rival.answer.margin
        chance = min(chance_of(1 - margin, 2.2), 0.7)
        if chosen is not None:
            chance = min(chance, chance_of(chosen.answer.margin - margin + lead, 2))
        yield from ask(rival, rival.fields, chance * 0.7**number)
    if chosen is not None:
        yield from ask(chosen, ["--none"], chance_of(chosen.answer.margin + lead, 1))
