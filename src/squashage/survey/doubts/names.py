"""Doubts about what names a class's records: its identity, and its label."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from squashage.model import pointers
from squashage.survey.doubts.asking import WORTH_ASKING, chance_of, doubt
from squashage.survey.guesses import Doubt
from squashage.survey.identities import Identity
from squashage.survey.labels import Label
from squashage.survey.lexicon import IDS, plain
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.store import Column
from squashage.survey.weights import Answer, IsItsLabel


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


def namesake_doubts(profile: Profile, owner: str, taken: list[str]) -> Iterator[Doubt]:
    """A list and its detail pages, or two scrapes, have one thing twice, and differently."""
    root, table = profile.roots[owner], profile.tables.get(owner)
    ids = [pointers.spell([key]) for key in root.fields if plain(key) in IDS]
    field = "".join(taken[:1] if set(taken) & set(ids) else ids[:1] or taken[:1])
    if not field or taken[1:] or (table and table.key_in_parent):
        return
    steps = pointers.parse(field)
    if not profile.store.has_whole(owner, steps):
        return
    records, values = profile.store.distinct([Column(owner, steps)])
    # An id that most records share with many others counts rows, or names something else.
    if records > values and 50 * (records - values) >= records and 3 * values >= records:
        yield from doubt(
            f"Are the {owner} records with the same {field} one thing?",
            ["id", owner, field, "--same", "merge"],
            (
                [f"{records - values:,} of {records:,} repeat another's id"],
                ["they differ in other fields"],
            ),
            is_so=False,
            chance=0.3 if taken == [field] else 0.5,
            touches=records - values if taken == [field] else records,
        )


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
        if chosen is None and _is_better_than_no_label(rival.answer):
            chance = max(chance, WORTH_ASKING + 0.02)
        if chosen is not None:
            chance = min(chance, chance_of(chosen.answer.margin - margin + lead, 2))
        yield from ask(rival, rival.fields, chance * 0.7**number)
    if chosen is not None:
        yield from ask(chosen, ["--none"], chance_of(chosen.answer.margin + lead, 1))


def _is_better_than_no_label(answer: Answer) -> bool:
    """A name that many records lack, or short words that many share."""
    shown = {sign for sign, strength in answer.strengths.items() if strength > 0.5}
    is_something_else = not shown.isdisjoint(
        (IsItsLabel.SAYS_WHAT_ELSE, IsItsLabel.OF_ANOTHER_CLASS, IsItsLabel.JOB_TITLE)
    )
    is_a_name = IsItsLabel.CALLED_A_NAME in shown and answer.margin > -12
    is_wordy = IsItsLabel.WORDS in shown and IsItsLabel.LONG not in shown and answer.margin > -7
    return (is_a_name or is_wordy) and not is_something_else
