"""A record may say the same reference several times. Only one of them becomes the link."""

from collections import defaultdict
from collections.abc import Sequence

from squashage.model.pointers import Steps
from squashage.schemas.summary import Summary
from squashage.survey.likeness import share
from squashage.survey.links.candidate import Candidate
from squashage.survey.profile.fields import Field
from squashage.survey.profile.key_names import KeyKind
from squashage.survey.profile.places import place_at
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.store import Column

WHERE_IT_LAY = "the field only says where the record lay in the dump"
_MOST_LINKS_COMPARED = 50


def without_repeats(links: Sequence[Candidate], profile: Profile) -> list[Candidate]:
    """Sure copies go, and likely ones become doubtful."""
    kept = _without_fields_of_targets(_without_copies(links), profile)
    _doubt_places_that_repeat_a_link(kept, profile)
    _doubt_echoes(kept, profile)
    return kept


def _without_copies(links: Sequence[Candidate]) -> list[Candidate]:
    by_holder: dict[tuple[str, Summary], list[Candidate]] = defaultdict(list)
    for link in links:
        beside = by_holder[link.field.owner, link.field.holder]
        if link.is_acted_on and len(beside) < _MOST_LINKS_COMPARED:
            beside.append(link)
    return [
        link
        for link in links
        if not any(
            _is_a_copy(link, other) for other in by_holder[link.field.owner, link.field.holder]
        )
    ]


def _is_a_copy(link: Candidate, other: Candidate) -> bool:
    """An order's `customer_id` is the link. The customer's address beside it is a copy."""
    if link.field.summary is other.field.summary:
        return False
    if link.field.is_a_stubs_key and other.field.is_a_stubs_key:
        return _precedence(other) < _precedence(link)
    if link.target.owner != other.target.owner:
        return False
    # Where an object names its target by id and by name, the id is the link.
    if link.field.is_a_stubs_key:
        return other.target.kind <= KeyKind.CODE < link.target.kind
    if other.field.is_a_stubs_key and not link.target.kind <= KeyKind.CODE < other.target.kind:
        # The stub's `username` and `id_str` repeat its `id`. Its `parent_id` does not.
        return link.target is not other.target or (link.hits == other.hits and not link.is_named)
    if link.target.kind <= max(other.target.kind, KeyKind.ID):
        return False
    is_of_the_same_thing = link.field.nouns[:1] == other.field.nouns[:1]
    return not link.is_named or (link.target.kind >= KeyKind.LABEL and is_of_the_same_thing)


def _precedence(link: Candidate) -> tuple[bool, bool, int, str]:
    """In a stub a URL goes first, since it alone says the class of a target that is missing."""
    return not link.is_acted_on, not link.says_its_class, link.target.kind, link.field.steps[-1]


def _without_fields_of_targets(links: Sequence[Candidate], profile: Profile) -> list[Candidate]:
    """A stub may copy a whole record. That record has the links, and the copy needs none."""
    originals: dict[tuple[str, Steps], list[Summary]] = {}
    for link in links:
        if link.is_acted_on and link.field.is_a_stubs_key:
            roots = (profile.roots[key.owner] for key in link.targets)
            place = link.field.owner, link.field.steps[:-1]
            originals[place] = [root for root in roots if link.field.steps[-1] in root.fields]

    def is_copied(field: Field) -> bool:
        return any(
            place_at(root, field.steps[cut:])
            for cut in range(1, len(field.steps) - 1)
            for root in originals.get((field.owner, field.steps[:cut]), ())
        )

    return [link for link in links if not is_copied(link.field)]


def _doubt_places_that_repeat_a_link(links: Sequence[Candidate], profile: Profile) -> None:
    """A folder may be named after what its records name themselves."""

    def is_added(link: Candidate) -> bool:
        table = profile.tables.get(link.field.owner)
        return table is not None and table.only_says_where_it_lay(link.field.steps[0])

    own = {
        (one.field.owner, one.target.owner)
        for one in links
        if one.is_acted_on and not is_added(one) and _is_usual(one.field, profile)
    }
    for link in filter(is_added, links):
        if (link.field.owner, link.target.owner) in own or link.field.owner == link.target.owner:
            link.doubt = WHERE_IT_LAY


def _is_usual(field: Field, profile: Profile) -> bool:
    return 2 * field.summary.types.total() >= profile.roots[field.owner].types["object"]


def _doubt_echoes(links: Sequence[Candidate], profile: Profile) -> None:
    """A field whose few hits equal the link beside it is about something else."""
    sure: dict[tuple[Summary, Column], list[Candidate]] = defaultdict(list)
    for link in links:
        if link.is_acted_on:
            sure[link.field.holder, link.target.column].append(link)
    for beside in sure.values():
        whole = [one.field.steps[-1] for one in beside if not one.misses]
        for link in beside:
            if link.misses and not link.is_named and whole:
                hits = [seen for seen in profile.sightings(link.field) if seen.text in link.hits]
                if share(seen.text in map(seen.holder.get, whole) for seen in hits) > 0.8:
                    link.doubt = "where it names a record, it only repeats the field beside it"
