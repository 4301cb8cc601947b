"""A field that repeats its own record's key, such as a second URL, refers to no other record."""

from collections.abc import Iterator

from squashage.linking.reference import file_at
from squashage.model import pointers
from squashage.model.values import whole_key_text
from squashage.survey.evidence import Case
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.readings import Form, Way, readings, tail_of
from squashage.survey.profile.keys import Key
from squashage.survey.profile.partial_keys import inside
from squashage.survey.profile.profile import Profile, Sighting
from squashage.survey.weights import NamesAKey, Sign


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    # An edge that lies in a record starts there.
    is_an_end = candidate.field.is_nested and candidate.field.is_an_end
    if not (candidate.type_field or is_an_end) and share_of_its_own(candidate, case.profile) >= 0.5:
        yield NamesAKey.NAMES_ITSELF.shown()


def share_of_its_own(candidate: Candidate, profile: Profile) -> float:
    """Of the values that name a record, those that name the one that they stand in."""
    key = next((key for key in candidate.targets if key.owner == candidate.field.owner), None)
    if key is None:
        return 0
    sightings = profile.sightings(candidate.field)
    own = sum(_names_its_record(seen, candidate.way, key, profile) for seen in sightings)
    if candidate.field.summary.sample_is_whole:
        return own / max(sum(seen.text in candidate.hits for seen in sightings), own, 1)
    return own / max(candidate.share * len(sightings), own, 1)


def _names_its_record(seen: Sighting, way: Way, key: Key, profile: Profile) -> bool:
    if way.form is Form.PATH:
        return file_at(seen.text, seen.record.file) == seen.record.file
    own = whole_key_text(pointers.resolve(seen.record.data, key.steps)) or ""
    own = inside(own, key.around) or own
    return any(
        reading.way == way
        and reading.key in (own, tail_of(own))
        and (not reading.class_text or key.owner in profile.names.called(reading.class_text))
        for reading in readings(seen.text)
    )
