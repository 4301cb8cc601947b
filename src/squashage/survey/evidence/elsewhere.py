"""A field of the same name, or URLs of the same pattern, lead to that class in other places."""

from collections.abc import Iterator

from squashage.survey.evidence import Case
from squashage.survey.links.candidate import Candidate
from squashage.survey.weights import NamesAKey, Sign


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    owner = candidate.target.owner
    if candidate.way.lead and candidate.way in case.settled:
        yield NamesAKey.KNOWN_PATTERN.shown()
    elif candidate.field.nouns and owner in case.settled.get(candidate.field.nouns, ()):
        yield NamesAKey.KNOWN_NAME.shown(target=owner)
