"""The joint choice: one target for each field."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from squashage.model.pointers import ANY, Steps
from squashage.model.reachable import reachable
from squashage.survey.evidence import Case
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.declared import declared_links, settled_columns
from squashage.survey.links.patterns import by_known_patterns
from squashage.survey.links.repeats import without_repeats
from squashage.survey.links.search import Search
from squashage.survey.links.weighing import best_links
from squashage.survey.profile.fields import Field
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.store import Column

_MOST_OFFERED = 3


class Links(NamedTuple):
    """Each in the order of the fields."""

    made: list[Candidate]
    offered: list[Candidate]
    """For each field, the best few of the others. Whether their keys are unique is not known."""


def choose_links(profile: Profile) -> Links:
    search, case = Search(profile), Case(profile)
    declared = list(declared_links(profile))
    settled = settled_columns(profile) | {link.field.column for link in declared}
    search.fields = [field for field in search.fields if field.column not in settled]
    chosen = best_links(search.fields, search, case, addresses_first=True)
    # A second round, for the doubtful, knows what the first has settled.
    for link in _sure(chosen):
        for clue in (link.field.nouns, link.way):
            case.settled[clue].update(key.owner for key in link.targets)
    by_column = {link.field.column: link for link in _sure(chosen)}
    case.linked = {column for column, link in by_column.items() if _leads_onward(link, by_column)}
    doubtful = [
        field
        for field, first in chosen.items()
        if not first.is_acted_on or first.target.column in case.linked
    ]
    chosen |= best_links(doubtful, search, case, addresses_first=False)
    unsettled = [
        field for field in search.fields if field not in chosen or not chosen[field].is_acted_on
    ]
    chosen |= {link.field: link for link in by_known_patterns(unsettled, _sure(chosen), profile)}
    links = _whole_or_in_parts([chosen[field] for field in search.fields if field in chosen])
    links = declared + _under_any_key(without_repeats(links, profile))
    _break_circles(links)
    made = [link for link in links if link.is_acted_on]
    copies = chosen.keys() - {link.field for link in links}
    return Links(made, _runners_up(case, made, copies))


def _runners_up(case: Case, made: list[Candidate], copies: set[Field]) -> list[Candidate]:
    offered: list[Candidate] = []
    targets = {link.field: {key.owner for key in link.targets} for link in made}
    for field, weighed in case.weighed.items():
        if field in copies or (field.separator and field not in targets):
            continue
        taken, own = set(targets.get(field, ())), list[Candidate]()
        for one in sorted(weighed, key=_best_first):
            classes = {key.owner for key in one.targets}
            if one.signs and taken.isdisjoint(classes) and not one.is_an_own_address:
                own.append(one)
                taken |= classes
        offered += own[:_MOST_OFFERED]
    for one in offered:
        if one.is_acted_on:
            one.doubt = "it fits another class as well"
    kept = set(without_repeats([*made, *offered], case.profile))
    return [one for one in offered if one in kept]


def _best_first(link: Candidate) -> tuple[float, int, bool]:
    """Of two that tie, a field's own class is the less likely."""
    return -link.score, -len(link.hits), link.target.owner == link.field.owner


def _whole_or_in_parts(links: Sequence[Candidate]) -> list[Candidate]:
    """A text is taken for a list only if nearly all its parts name records, and it does not."""
    whole = {link.field.column: link.share for link in links if not link.field.separator}
    lists = {
        link.field.column
        for link in links
        if link.field.separator and link.share >= max(0.8, whole.get(link.field.column, 0) + 0.1)
    }
    return [link for link in links if bool(link.field.separator) == (link.field.column in lists)]


def _leads_onward(link: Candidate, links: dict[Column, Candidate]) -> bool:
    """Of two keys that name each other, only the surer is taken for a link."""
    back = links.get(link.target.column)
    return not (back and back.target.column == link.field.column and back.score >= link.score)


def _under_any_key(links: Sequence[Candidate]) -> list[Candidate]:
    """A map's keys are data, so no rule can name one. The surest link speaks for all entries."""
    maps = {link.field.column for link in links if link.field.is_of_keys and link.is_acted_on}
    kept, in_entries = [], dict[tuple[str, Steps], Candidate]()
    for link in links:
        field = link.field
        steps = tuple(
            ANY if (field.owner, field.column.steps[:n]) in maps else step
            for n, step in enumerate(field.steps)
        )
        if steps == field.steps:
            kept.append(link)
        elif link.is_acted_on and link.score > in_entries.get((field.owner, steps), link).score - 1:
            link.field = replace(field, steps=steps)
            in_entries[field.owner, steps] = link
    return [*kept, *in_entries.values()]


def _break_circles(links: Sequence[Candidate]) -> None:
    """A link takes its value's place, so the last field on the way has to keep the value."""
    onward: dict[Column, list[Column]] = {}
    for link in sorted(links, key=lambda one: -one.score):
        if link.is_acted_on:
            targets = [key.column for key in link.targets]
            if link.field.column in reachable(targets, lambda one: onward.get(one, ())):
                link.doubt = "the field that it names links back to it"
            else:
                onward[link.field.column] = targets


def _sure(chosen: dict[Field, Candidate]) -> list[Candidate]:
    return [link for link in chosen.values() if link.is_acted_on]
