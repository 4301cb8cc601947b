"""A field beside the key that names a class, as in `{"type": "user", "id": 7}`."""

from collections.abc import Iterator

from squashage.survey.evidence import Case
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.neighbours import type_field_of
from squashage.survey.links.readings import Form
from squashage.survey.weights import Sign, Weight


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    beside = type_field_of(candidate.field, case.profile.names)
    if beside is None or candidate.way.form is not Form.WHOLE:
        return
    is_named = candidate.target.owner in beside.classes
    if candidate.type_field or (is_named and not beside.varies):
        yield Sign(
            Weight.CONCLUSIVE, f"{beside.key} beside it names the class", names_the_class=True
        )
    elif candidate.value_kind.is_guessable and (beside.classes or beside.is_only_for_that):
        yield Sign(-Weight.CONCLUSIVE, f"{beside.key} beside it says other classes")
