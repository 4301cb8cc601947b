"""Weighing each field's candidates by themselves, which the workers share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import ceil
from typing import Any

from squashage.schemas.summary import Summary
from squashage.survey.evidence import Case, signs_of
from squashage.survey.lexicon import ADDRESSES, plain
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.scopes import sign_of_scope
from squashage.survey.links.search import Search
from squashage.survey.profile.fields import Field
from squashage.survey.weights import MARGIN

_Weighed = dict[Field, tuple[list[Candidate], Candidate | None]]
"""Each field's candidates, and the best."""


def best_links(
    fields: list[Field], search: Search, case: Case, *, addresses_first: bool
) -> dict[Field, Candidate]:
    """With `addresses_first`, what is beside a stub's URL is not weighed if that is a link."""
    profile = case.profile
    if addresses_first:
        fields = sorted(fields, key=lambda one: (one.owner, plain(one.keys[-1]) not in ADDRESSES))

    def weigh_share(share: list[Field]) -> tuple[_Weighed, dict[Any, Any]]:
        known = len(profile.store.distincts)
        weighed: _Weighed = {}
        settled_stubs: set[Summary] = set()
        for field in share:
            if not (addresses_first and field.is_a_stubs_key and field.holder in settled_stubs):
                candidates = search.candidates(field)
                link = _best(candidates, case)
                weighed[field] = candidates, link
                if link and link.is_acted_on and link.says_its_class and field.is_a_stubs_key:
                    settled_stubs.add(field.holder)
        return weighed, dict(list(profile.store.distincts.items())[known:])

    keys = [key for of_class in profile.keys.values() for key in of_class]
    own = [*fields, *keys]
    shares = list(_shares(fields, profile.copies.count))
    found: _Weighed = {}
    for weighed, distincts in profile.copies.map(weigh_share, shares, own):
        found |= weighed
        profile.store.distincts |= distincts
    in_order = [(field, *found[field]) for field in fields if field in found]
    case.weighed |= {field: candidates for field, candidates, _ in in_order if candidates}
    return {field: link for field, _, link in in_order if link}


def _shares(fields: Iterable[Field], workers: int) -> Iterator[list[Field]]:
    """A class's fields read the same examples, so they are parted only if classes are few."""
    by_class: dict[str, list[Field]] = defaultdict(list)
    for field in fields:
        by_class[field.owner].append(field)
    for of_class in by_class.values():
        count = ceil(workers / len(by_class))
        stubs = [field for field in of_class if field.is_a_stubs_key or count == 1]
        others = [field for field in of_class if not field.is_a_stubs_key and count > 1]
        yield from filter(None, [stubs, *[others[first::count] for first in range(count)]])


def weigh(candidates: list[Candidate], case: Case) -> None:
    """One that does not hold within its key's scope is left with no signs."""
    for candidate in candidates:
        candidate.signs = signs_of(candidate, case)
        if candidate.target.within and candidate.is_worth_offering:
            in_scope = sign_of_scope(candidate, case.profile)
            candidate.signs = [*candidate.signs, in_scope] if in_scope else []


def _best(candidates: list[Candidate], case: Case) -> Candidate | None:
    weigh(candidates, case)
    own = [one for one in candidates if one.is_an_own_address]
    ranked = sorted(
        (
            one
            for one in candidates
            if one.is_worth_offering and not any(map(one.adds_nothing, own))
        ),
        key=lambda one: (-one.score, -len(one.hits), one.target.kind, len(one.way.lead)),
    )
    best = None
    for one in ranked:
        # Whether a key is unique takes a pass over its column, so that is asked last.
        if best is None or _finds_more(one, best):
            best = one if _has_unique_keys(one) else best
        elif one.score > best.score - MARGIN and _are_rivals(best, one) and _has_unique_keys(one):
            best.doubt = f"it fits {one.target.owner} as well"
    return best


def _has_unique_keys(candidate: Candidate) -> bool:
    return all(key.is_unique for key in candidate.targets)


def _finds_more(one: Candidate, best: Candidate) -> bool:
    """With keys that tell classes apart, a second class only adds to the first."""
    adds_a_class = best.target in one.targets or not one.value_kind.is_guessable
    return adds_a_class and one.is_acted_on and one.hits.keys() > best.hits.keys()


def _are_rivals(one: Candidate, other: Candidate) -> bool:
    classes = {key.owner for key in one.targets}
    shared = one.hits.keys() & other.hits.keys()
    return classes.isdisjoint(key.owner for key in other.targets) and 2 * len(shared) > len(
        one.hits
    )
