"""A field beside the key that names a class, as in `{"type": "user", "id": 7}`."""

from collections.abc import Iterator

from squashage.survey.evidence import Case
from squashage.survey.lexicon import nouns
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.neighbours import TypeField, type_field_of
from squashage.survey.links.readings import Form
from squashage.survey.weights import NamesAKey, Sign


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    beside = type_field_of(candidate.field, case.profile.names)
    if beside is None or candidate.way.form is not Form.WHOLE:
        return
    is_named = candidate.target.owner in beside.classes
    if candidate.type_field or (is_named and not beside.varies):
        yield NamesAKey.TYPE_BESIDE.shown(key=beside.key)
    elif candidate.value_kind.is_guessable and (beside.classes or _rules_out(beside, candidate)):
        yield NamesAKey.OTHER_TYPE_BESIDE.shown(key=beside.key)


def _rules_out(beside: TypeField, candidate: Candidate) -> bool:
    """An `address_type` beside an `address_id` says what kind of address it is."""
    return beside.is_only_for_that and candidate.field.nouns != nouns(candidate.target.owner)
