"""The joint choice: one target for each field, and one reference for each object."""

from collections import defaultdict
from collections.abc import Sequence

from squashage.schemas.summary import Summary
from squashage.survey.evidence import Case, signs_of
from squashage.survey.lexicon import ADDRESSES, plain
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.patterns import by_known_patterns
from squashage.survey.links.search import Search
from squashage.survey.links.signs import MARGIN
from squashage.survey.profile.fields import Field
from squashage.survey.profile.keys import KeyKind
from squashage.survey.profile.profile import Profile


def choose_links(profile: Profile) -> list[Candidate]:
    """Those to act on and those to offer, in the order of the fields."""
    search, case = Search(profile), Case(profile)
    chosen: dict[Field, Candidate | None] = dict.fromkeys(search.fields)
    by_url: set[Summary] = set()
    # A stub's URL goes first. If it leads somewhere, the id and name beside it need no weighing.
    for field in sorted(chosen, key=lambda one: (one.owner, plain(one.keys[-1]) not in ADDRESSES)):
        if not (field.is_a_stubs_key and field.holder in by_url):
            link = chosen[field] = _best(search.candidates(field), case)
            if (
                link is not None
                and link.is_acted_on
                and field.is_a_stubs_key
                and link.says_its_class
            ):
                by_url.add(field.holder)
    # A second round, for the doubtful, knows what the first has settled.
    for link in filter(None, chosen.values()):
        if link.is_acted_on:
            for clue in (link.field.nouns, link.way):
                case.settled[clue].update(key.owner for key in link.targets)
    for field, first in chosen.items():
        if first is not None and not first.is_acted_on:
            chosen[field] = _best(search.candidates(field), case)
    sure = [link for link in chosen.values() if link is not None and link.is_acted_on]
    open_fields = [field for field, link in chosen.items() if link is None or not link.is_acted_on]
    chosen |= {link.field: link for link in by_known_patterns(open_fields, sure, profile)}
    links = _without_copies([link for link in chosen.values() if link is not None])
    for link in links:
        part = profile.parts.get(link.field.owner)
        if part is not None and link.field.steps[0] in part.added_fields:
            link.doubt = "the field only says where the record lay in the dump"
    return links


def _best(candidates: list[Candidate], case: Case) -> Candidate | None:
    for candidate in candidates:
        candidate.signs = signs_of(candidate, case)
    ranked = sorted(
        (one for one in candidates if one.is_worth_offering),
        key=lambda one: (-one.score, -len(one.hits), one.target.kind, len(one.way.lead)),
    )
    # Whether a key is unique takes a pass over its column, so only the winners' are asked.
    usable = (one for one in ranked if all(key.is_unique for key in one.targets))
    best = next(usable, None)
    if best is None:
        return None
    for other in usable:
        if (
            other.hits.keys() > best.hits.keys()
            and other.is_acted_on
            and not other.value_kind.is_guessable
        ):
            best = other
        elif other.score > best.score - MARGIN and _are_rivals(best, other):
            best.doubt = f"it fits {other.target.owner} as well"
    return best


def _are_rivals(one: Candidate, other: Candidate) -> bool:
    classes = {key.owner for key in one.targets}
    shared = one.hits.keys() & other.hits.keys()
    return classes.isdisjoint(key.owner for key in other.targets) and 2 * len(shared) > len(
        one.hits
    )


def _without_copies(links: Sequence[Candidate]) -> list[Candidate]:
    """An order's `customer_id` is the link. The customer's address beside it is a copy."""
    by_holder: dict[tuple[str, int], list[Candidate]] = defaultdict(list)
    for link in links:
        if link.is_acted_on:
            by_holder[link.field.owner, id(link.field.holder)].append(link)
    copies: set[Field] = set()
    for link in links:
        beside = by_holder[link.field.owner, id(link.field.holder)]
        may_be_a_copy = link.field.is_nested or link.target.kind >= KeyKind.CODE
        if may_be_a_copy and any(_is_a_copy(link, other) for other in beside[:50]):
            copies.add(link.field)
    return [link for link in links if link.field not in copies]


def _is_a_copy(link: Candidate, other: Candidate) -> bool:
    if link.field.summary is other.field.summary:
        return False
    if link.field.is_a_stubs_key and other.field.is_a_stubs_key:
        return _precedence(other) < _precedence(link)
    is_named = any(sign.names_the_class for sign in link.signs)
    if link.target.owner != other.target.owner or link.field.is_a_stubs_key:
        return False
    if other.field.is_a_stubs_key and (link.target is not other.target or link.hits == other.hits):
        # The stub's `username` and `id_str` repeat its `id`. Its `parent_id` does not.
        return not is_named or link.target is not other.target
    if link.target.kind <= other.target.kind:
        return False
    is_same_thing = link.field.nouns[:1] == other.field.nouns[:1]
    return not is_named or (link.target.kind >= KeyKind.LABEL and is_same_thing)


def _precedence(link: Candidate) -> tuple[bool, bool, int, str]:
    """In a stub a URL goes first, since it alone says the class of a target that is missing."""
    return not link.is_acted_on, not link.says_its_class, link.target.kind, link.field.steps[-1]
