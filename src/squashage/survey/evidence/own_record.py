"""A field that repeats its own record's key, such as a second URL, refers to no other record."""

from collections.abc import Iterator

from squashage.linking.reference import file_at
from squashage.records import pointers
from squashage.records.values import whole_key_text
from squashage.survey.evidence import Case
from squashage.survey.likeness import share
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.readings import Form, readings, tail_of
from squashage.survey.links.signs import Sign, Weight
from squashage.survey.profile.profile import Profile


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    if share_of_its_own(candidate, case.profile) >= 0.5 and not candidate.type_field:
        yield Sign(-3 * Weight.ENOUGH, "it mostly names its own record")


def share_of_its_own(candidate: Candidate, profile: Profile) -> float:
    """Of the values that name a record, those that name the one that they stand in."""
    field = candidate.field
    key = next((key for key in candidate.targets if key.owner == field.owner), None)
    verdicts = []
    for seen in profile.sightings(field) if key else ():
        assert key is not None
        if candidate.way.form is Form.PATH:
            verdicts.append(file_at(seen.text, seen.record.file) == seen.record.file)
            continue
        own = whole_key_text(pointers.resolve(seen.record.data, key.steps)) or ""
        for reading in readings(seen.text):
            is_its_class = not reading.class_text or field.owner in profile.names.called(
                reading.class_text
            )
            if reading.way == candidate.way and is_its_class and reading.key in (own, tail_of(own)):
                verdicts.append(True)
                break
        else:
            if seen.text in candidate.hits or not field.summary.sample_is_whole:
                verdicts.append(False)
    return share(verdicts)
