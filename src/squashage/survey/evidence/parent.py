"""A field of an inner record that has one value in each parent, and another in the next."""

from collections.abc import Iterator

from squashage.survey.evidence import Case
from squashage.survey.links.candidate import Candidate
from squashage.survey.weights import NamesAKey, Sign, rising


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    field, tables = candidate.field, case.profile.tables
    own, theirs = tables.get(field.owner), tables.get(candidate.target.owner)
    if not (own and theirs and own.parent is theirs) or field.steps[1:] or candidate.share < 0.9:
        return
    sightings = case.profile.sightings(field)
    # The last of a record's scopes is its file, and those before are of what it lies in.
    depth = 1 + sum(1 for _ in own.tables_above())
    pairs = {(seen.record.scopes[-depth:][0], seen.text) for seen in sightings}
    if pairs and len(pairs) == len({mark for mark, _ in pairs}) == len({text for _, text in pairs}):
        strength = rising(len(pairs), 1, 4) * rising(len(sightings) - len(pairs), 0, 4)
        yield NamesAKey.NAMES_ITS_PARENT.shown(strength, target=candidate.target.owner)
