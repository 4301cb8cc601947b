"""What all doubts share: how close a guess was, and which are worth the user's time."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from squashage.config.section import as_list
from squashage.model import pointers
from squashage.survey.guesses import Doubt
from squashage.text.templates import pointers_in

WORTH_ASKING = 0.2
"""The least chance that a guess is wrong."""


def chance_of(margin: float, spread: float) -> float:
    """That an answer with this margin is wrong. The odds halve with each `spread` points."""
    return 1 / (1 + math.pow(2, min(max(margin / spread, -30), 30)))


def doubt(
    question: str,
    command: Sequence[str],
    reasons: tuple[list[str], list[str]],
    *,
    is_so: bool,
    chance: float,
    touches: int,
) -> Iterator[Doubt]:
    """One or none. `reasons` are for and against, and `touches` counts the values at stake."""
    if chance >= WORTH_ASKING:
        # A small class is a whole part of the model, so size counts for less than in proportion.
        weight = round(chance * math.log2(3 + touches), 2)
        against = reasons[1] or ["that is too little to be sure"]
        reasons_for = reasons[0] or ["nothing else fits better"]
        now: Any = "yes" if is_so else "no"
        yield Doubt(question, now, reasons_for, against, ["edit", *command], weight)


@dataclass
class Taken:
    """What a config and its refinements say now, as they would lie in their files."""

    subject_iri: Mapping[str, Any]
    refinements: Mapping[str, Mapping[str, Any]]

    def identity(self, owner: str) -> list[str]:
        policy = self.refinements.get(owner, {}).get("subjectIriPolicy")
        return as_list((self.subject_iri if policy is None else policy).get("from"))

    def label(self, owner: str) -> list[str]:
        refinement = self.refinements.get(owner, {})
        if field := refinement.get("rdfsLabel"):
            return [pointers.spell(pointers.parse_field(field))]
        added = (one for one in refinement.get("add", ()) if one["predicate"] == "rdfs:label")
        return [pointer for one in added for pointer in pointers_in(one.get("text", ""))]
