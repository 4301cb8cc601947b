"""The other fields of the object around a key: are they the target's, or an entity's own?

`{"id": 3, "name": "Ann"}` is a stub of user 3 if that user is called Ann, and of nobody if not.
"""

from collections.abc import Iterator

from squashage.model.pointers import ANY
from squashage.model.values import key_text
from squashage.survey import lexicon
from squashage.survey.evidence import Case
from squashage.survey.lexicon import plain
from squashage.survey.likeness import share
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.readings import readings
from squashage.survey.profile.key_names import KeyKind
from squashage.survey.profile.places import place_at
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.value_kinds import ValueKind
from squashage.survey.weights import NamesAKey, Sign


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    field = candidate.field
    # A vote may have its voter's number under any name, and the voter's name beside it.
    may_be_one = field.is_nested and candidate.value_kind is ValueKind.NUMBER
    may_be_one &= candidate.target.kind is KeyKind.ID and candidate.share > 0.8
    if not (field.is_a_stubs_key or may_be_one) or candidate.value_kind is ValueKind.ADDRESS:
        return
    agreement = agreement_of(candidate, case.profile)
    if agreement is not None and agreement >= 0.7:
        yield NamesAKey.STUB_AGREES.shown()
    elif not (candidate.value_kind.is_guessable and field.is_a_stubs_key):
        return
    elif agreement is not None and agreement < 0.3:
        yield NamesAKey.STUB_DIFFERS.shown(target=candidate.target.owner)
    elif agreement is None and plain(field.steps[-1]) not in lexicon.REFERENCE_TYPES:
        yield from _signs_of_an_entity(candidate, case.profile)


def agreement_of(candidate: Candidate, profile: Profile) -> float | None:
    """The share of stubs with a text of their target's beside the key; `None` if none could be."""
    field, verdicts = candidate.field, []
    beside = [name for name in field.holder.fields if name != field.steps[-1]][:20]
    for key in candidate.targets[:3]:
        others = [
            other
            for other in profile.keys[key.owner]
            if other.steps != key.steps
            and other.is_whole
            and other.kind is not KeyKind.FILE
            and other.name in beside
            and "string" in other.summary.types
        ]
        if not others:
            continue
        stubs = [
            (reading.key, seen.holder)
            for seen in profile.sightings(field)
            for reading in readings(seen.text)
            if reading.way == candidate.way and reading.key in key.found
        ]
        theirs = [(other.name, profile.values_by_key(key, other)) for other in others[:3]]
        for text, holder in stubs:
            pairs = [(key_text(holder.get(name)), known.get(text)) for name, known in theirs]
            if compared := [own == target for own, target in pairs if own and target]:
                verdicts.append(any(compared))
    return share(verdicts) if verdicts else None


def _signs_of_an_entity(candidate: Candidate, profile: Profile) -> Iterator[Sign]:
    """An amount or a type may stand beside a reference. A name of its own does not."""
    field, owner = candidate.field, candidate.target.owner
    theirs = set(map(plain, profile.roots[owner].fields))
    own = [
        name
        for name, count in sorted(field.holder.presence.items())
        if count >= 0.9 * field.holder.types["object"]
        and name != field.steps[-1]
        and plain(name) not in theirs
    ]
    names = [name for name in own if plain(name) in lexicon.LABELS]
    others = [
        name
        for name in own
        if (lexicon.AMOUNTS | lexicon.TYPES).isdisjoint(lexicon.nouns(name)[-1:]) and name[1:]
    ]
    if names or (others and candidate.value_kind is not ValueKind.PHRASE):
        strength = 1 if names or len(others) > 2 else 0.4
        yield NamesAKey.OWN_ENTITY.shown(strength, key=(names or others)[0], target=owner)
    array = (
        place_at(profile.roots[field.owner], field.steps[:-2]) if field.steps[-2] == ANY else None
    )
    if own and array and field.summary.bounds and field.summary.bounds[1] <= array.longest_array:
        yield NamesAKey.NUMBERS_ITEMS.shown()
