"""Kinds of evidence for "this field refers to that key". Each file here is one.

To add one, give `NamesAKey` its signs, and add a file with
`weigh(candidate: Candidate, case: Case) -> Iterator[Sign]`.
"""

import pkgutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module

from squashage.survey.links.candidate import Candidate
from squashage.survey.profile.fields import Field
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.store import Column
from squashage.survey.weights import Sign


@dataclass
class Case:
    """What evidence may draw on."""

    profile: Profile
    settled: dict[object, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The classes that sure links lead to, by their fields' nouns and by their URLs' patterns."""
    linked: set[Column] = field(default_factory=set)
    """The fields that are sure links, and so are others' keys."""
    weighed: dict[Field, list[Candidate]] = field(default_factory=dict)


@cache
def _kinds() -> list[Callable[[Candidate, Case], Iterator[Sign]]]:
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    return [import_module(f"{__name__}.{name}").weigh for name in names]


def signs_of(candidate: Candidate, case: Case) -> list[Sign]:
    return [sign for weigh in _kinds() for sign in weigh(candidate, case) if sign.strength]
