"""What the dump's format says of a field."""

from collections.abc import Iterator

from squashage.survey.evidence import Case
from squashage.survey.links.candidate import Candidate
from squashage.survey.profile.value_kinds import ValueKind
from squashage.survey.weights import NamesAKey, Sign


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    field = candidate.field
    table = case.profile.tables.get(field.owner)
    if table is None:
        return
    if table.holds_references(field.steps):
        yield NamesAKey.FORMAT_SAYS.shown()
    elif table.format and table.format.has_bare_keys:
        is_bare = candidate.value_kind is ValueKind.NUMBER and not field.says_key
        if is_bare and not field.is_nested:
            yield NamesAKey.BARE_IN_FORMAT.shown(format=table.format.name)
