"""Doubts about links: those that were barely made, and those that nearly were."""

from collections import Counter
from collections.abc import Iterator, Sequence

from squashage.model import pointers
from squashage.survey.doubts.asking import WORTH_ASKING, chance_of, doubt
from squashage.survey.guesses import Doubt, as_typed
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.repeats import WHERE_IT_LAY
from squashage.survey.profile.key_names import KeyKind
from squashage.survey.profile.places import given
from squashage.survey.weights import ACT, NamesAKey
from squashage.text.names import few

_HINTS = {NamesAKey.ROLE, NamesAKey.NEARLY_CLASS}
_NEVER_LINKS = {
    *(NamesAKey.OWN_ID, NamesAKey.OWN_KEY, NamesAKey.OWN_NAME),
    *(NamesAKey.AMOUNT, NamesAKey.QUALITY, NamesAKey.FREE_TAG),
}


def link_doubts(made: Sequence[Candidate], offered: Sequence[Candidate]) -> Iterator[Doubt]:
    for link in made:
        command = ["unlink", link.field.owner, as_typed(link.field.steps)]
        yield from _ask(link, command, _chance_of_a_false_link(link), is_so=True)
    by_field = {link.field: link for link in made}
    asked: Counter[object] = Counter()
    for link in offered:
        if rival := by_field.get(link.field):
            is_as_good = link.share >= rival.share and link.score >= ACT - 2
            chance = is_as_good * chance_of(rival.score - link.score, 1.5)
        else:
            chance = _chance_of_a_link(link) * 0.7 ** asked[link.field]
        # Whether a key is unique takes a pass over its column, so that is asked last.
        if chance >= WORTH_ASKING and all(key.is_unique for key in link.targets):
            asked[link.field] += 1
            yield from _ask(link, _command_to_make(link), chance, is_so=False)


def _chance_of_a_false_link(link: Candidate) -> float:
    """Names seldom mislead, unless they only hint. Values do, most of all if they name no key."""
    kinds = {sign.kind for sign in link.signs}
    is_plainly_named = link.is_named and kinds.isdisjoint(_HINTS)
    shift = 3 if is_plainly_named else 1.5 if link.target.kind <= KeyKind.CODE else -1
    return min(chance_of(link.score - ACT + shift, 1.5), 0.6)


def _chance_of_a_link(link: Candidate) -> float:
    """The slopes follow the share of such fields that are links in the scorecard's dumps."""
    kinds = {sign.kind for sign in link.signs}
    if link.doubt == WHERE_IT_LAY or not kinds.isdisjoint(_NEVER_LINKS):
        return chance_of(ACT - link.score, 1) / 4
    has_more_than_values = (
        link.field.says_key
        or link.is_named
        or NamesAKey.SPREADS in kinds
        or (not link.value_kind.is_guessable and link.target.kind <= KeyKind.LABEL)
    )
    margin = ACT - 1 - link.score + 3 * (not has_more_than_values) + 4 * (link.share < 0.95)
    return min(chance_of(margin, 3.2), 0.7)


def _command_to_make(link: Candidate) -> list[str]:
    targets = ",".join(key.owner for key in link.targets)
    is_by_its_id = link.targets[1:] or link.target.kind <= KeyKind.ID or not link.target.is_whole
    by = [] if is_by_its_id or link.target.kind is KeyKind.FILE else ["--by", link.target.pointer]
    return ["link", link.field.owner, as_typed(link.field.steps), targets, *by]


def _ask(link: Candidate, command: list[str], chance: float, *, is_so: bool) -> Iterator[Doubt]:
    field = f"{link.field.owner} {pointers.spell(link.field.steps)}"
    subject = f"Do the keys of {field}" if link.field.is_of_keys else f"Does {field}"
    targets = few([key.owner for key in link.targets], 3)
    article = "an" if targets[0] in "AEIO" else "a"
    question = f"{subject} name {article} {targets.replace(', ', ' or ')}?"
    reasons, uses = (link.reasons(), link.reasons(-1)), given(link.field.summary)
    return doubt(question, command, reasons, is_so=is_so, chance=chance, touches=uses)
