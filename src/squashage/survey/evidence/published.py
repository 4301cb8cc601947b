"""What the dump's format, or the config that reads it, says of a field."""

from collections.abc import Iterator

from squashage.survey.evidence import Case
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.signs import Sign, Weight
from squashage.survey.profile.value_kinds import ValueKind


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    field = candidate.field
    part = case.profile.parts.get(field.owner)
    if part is None:
        return
    if part.holds_references(field.steps):
        is_of_its_table = all(
            case.profile.parts.get(key.owner) is part for key in candidate.targets
        )
        is_sure = is_of_its_table and field.steps[0] == part.spot.tree_key
        yield Sign(
            2 * Weight.ENOUGH if is_sure else Weight.GOOD, "the format says that it is a reference"
        )
    elif part.format and part.format.has_bare_keys:
        is_bare = candidate.value_kind is ValueKind.NUMBER and not field.says_key
        if is_bare and not field.is_nested:
            yield Sign(Weight.SOME, f"in {part.format.name} a foreign key is a bare number")
