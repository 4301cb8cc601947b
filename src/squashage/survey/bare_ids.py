"""Weighing a field whose values are bare ids. Integers and short codes match by accident."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from squashage.records.names import name_key, singular, words
from squashage.schemas.evidence import ID_WORDS
from squashage.survey.fields import Field

RANDOM_ID = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w:.-]{12,}|\d{9,}")
SURE = ""

_CODE = re.compile(r"[A-Za-z]+[-_:]?\d+\w*")
_SAYS_ID = ID_WORDS | {"code", "oid", "uid"}
_RELATIVES = frozenset(
    "parent child children previous next manager reply related root successor predecessor".split()
)
# These say what part a record plays. Another word, as in `stripe_user_id`, may name another system.
_ROLES = _RELATIVES | frozenset(
    "owner author creator created updated by from to in of source target billing "
    "shipping primary main "
    "default home away assigned first last current sender recipient original base".split()
)


class Clues:
    """What a field's name, and a type field beside it, say of its target."""

    def __init__(self, one: Field) -> None:
        parts = [word.lower() for word in words(one.names[-1])]
        self.is_at_id = one.names[-1] == "@id" and one.holder is not None
        self.says_id = bool(parts) and singular(parts[-1]) in _SAYS_ID
        is_count = bool(parts) and singular(parts[-1]) != parts[-1] and not one.array
        own = parts[:-1] if self.says_id else [] if is_count else parts
        self.nouns = own if own or not self.says_id else [word.lower() for word in words(one.noun)]
        if one.noun == one.names[-1] and self.says_id and not own:
            self.nouns = []
        self.declared: set[str] = set()
        """The classes that `parent_type` beside `parent_id`, or `type` beside `id`, names."""
        for key, sibling in one.siblings.items() if self.says_id and (own or one.holder) else ():
            if [word.lower() for word in words(key)] == [*own, "type"]:
                self.declared = {name_key(str(value)) for value in sibling.sample}

    def fits(self, target: str) -> bool:
        """Whether the name says the class, or a part that a record plays."""
        is_a_role = bool(self.nouns) and _ROLES.issuperset(map(singular, self.nouns))
        return is_a_role or self.leading_words(target) is not None

    def leading_words(self, target: str) -> list[str] | None:
        """What comes before the class's name in the field's; `None` if the name is not there."""
        spellings = [words(target)[start:] for start in range(len(words(target)))]
        names = {name_key(" ".join(parts)) for parts in spellings}
        for start in range(len(self.nouns)):
            if name_key(" ".join(self.nouns[start:])) in names:
                return self.nouns[:start]
        return None


class Candidate(NamedTuple):
    field: Field
    target: str
    hits: Sequence[str]
    share: float
    """Of the field's values, those that the target has."""
    by_own_id: bool
    rivals: int
    """How many classes have all of the values."""


def weigh(candidate: Candidate, clues: Clues) -> str | None:
    """`SURE`, or the doubt; `None` if it is not worth writing down."""
    one, target, hits, share, by_own_id, rivals = candidate
    is_own_class = target == one.owner
    leading = clues.leading_words(target)
    if is_own_class and leading == [] and len(one.steps) == 1:
        return None
    is_relative = is_own_class and not _RELATIVES.isdisjoint(clues.nouns)
    is_named = leading is not None or is_relative or clues.is_at_id
    if name_key(target) in clues.declared:
        if len(clues.declared) > 1 and not all(map(RANDOM_ID.fullmatch, hits)):
            return "a field beside it says that its targets are of several classes"
        return SURE if share >= 0.5 else None
    if is_own_class and not is_named and not clues.says_id:
        return None
    if all(map(RANDOM_ID.fullmatch, hits)) and (clues.says_id or is_named or not hits[0].isdigit()):
        return (
            SURE
            if share >= 0.5 or is_named
            else "few of its values are ids"
            if share >= 0.2
            else None
        )
    is_numeric = all(text.lstrip("-").isdigit() for text in hits)
    is_sparse = not is_numeric or min(map(int, hits)) >= 1000
    if clues.declared and (is_relative or not is_named):
        return None
    if is_named and (clues.says_id or one.array or not is_numeric):
        if not is_sparse and not is_relative and not _ROLES.issuperset(leading or ()):
            return "small numbers match by accident, and its name may be of another system's id"
        is_enough = share >= (0.5 if clues.says_id else 0.8)
        return SURE if is_enough else "many of its values are no ids" if share >= 0.3 else None
    if all(map(_CODE.fullmatch, hits)) and by_own_id and share >= 0.8 and rivals < 2:
        return SURE if clues.says_id or len(hits) >= 3 else "it has too few values to tell"
    if clues.says_id and by_own_id and share == 1 and rivals == 1 and not is_own_class:
        return SURE if is_sparse and len(hits) >= 3 else f"its name does not say {target}"
    if is_named and share >= 0.9:
        return "small numbers match by accident, and its name does not say that it is an id"
    return None


def may_link(one: Field, clues: Clues, classes: Sequence[str]) -> bool:
    """Most integers are amounts, and are not worth trying against every class."""
    if "string" in one.values.types or clues.says_id or not _RELATIVES.isdisjoint(clues.nouns):
        return True
    return any(clues.leading_words(name) is not None for name in classes)
