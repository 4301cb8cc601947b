"""Within one class: numbers that lead up to roots with no cycle, or that lead back in pairs."""

from collections.abc import Iterator
from math import log2

from squashage.survey.evidence import Case
from squashage.survey.likeness import share
from squashage.survey.links.candidate import Candidate
from squashage.survey.profile.value_kinds import ValueKind
from squashage.survey.weights import NamesAKey, Sign

_MOST_RECORDS = 100_000


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    field, key = candidate.field, candidate.target
    if (
        key.owner != field.owner
        or len(field.steps) > 1
        or not key.is_whole
        or candidate.value_kind is not ValueKind.NUMBER
    ):
        return
    leads_to: dict[str | None, str | None] = {}
    for keys, values in case.profile.store.rows(key.owner, key.steps, field.steps):
        leads_to |= zip(keys, values, strict=True)
        if len(leads_to) > _MOST_RECORDS:
            break
    edges = {
        own: other for own, other in leads_to.items() if other is not None and other in leads_to
    }
    if not edges:
        return
    if share(edges.get(other) == own != other for own, other in edges.items()) >= 0.7:
        yield NamesAKey.NAMED_BACK.shown(min(1, len(edges) / 10))
    elif not _has_a_cycle(edges):
        # Random numbers make no cycle about as often as a record has none.
        roots = 1 - len(edges) / len(leads_to)
        yield NamesAKey.TREE.shown(min(max(-log2(roots), 2), 3) / 3)


def _has_a_cycle(edges: dict[str | None, str]) -> bool:
    walk_of: dict[str | None, str | None] = {}
    for start in edges:
        node: str | None = start
        while node in edges and node not in walk_of:
            walk_of[node] = start
            node = edges[node]
        if node in edges and walk_of[node] == start:
            return True
    return False
