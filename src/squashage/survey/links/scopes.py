"""A key that is unique only within something. Does the field name it there?"""

from collections import Counter

from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.model.values import whole_key_text
from squashage.survey.lexicon import plain
from squashage.survey.likeness import share
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.readings import readings
from squashage.survey.profile.extracts import PARENT
from squashage.survey.profile.fields import Field
from squashage.survey.profile.profile import Profile, Sighting
from squashage.survey.weights import NamesAKey, Sign


def sign_of_scope(candidate: Candidate, profile: Profile) -> Sign | None:
    """`None` if it does not. It reads the key's column, and fills in the candidate's `others`."""
    key, field = candidate.target, candidate.field
    (within,) = key.within
    if within != PARENT:
        other = _field_like(within[-1], field, profile)
        if other is None:
            return None
        candidate.others = (other,)
    asked = [
        (_scopes_of(seen, candidate), reading.key)
        for seen in profile.sightings(field)
        for reading in readings(seen.text)
        if reading.way == candidate.way
    ]
    wanted = {text for _, text in asked}
    pairs: set[tuple[str | None, str | None]] = set()
    for scopes, texts in profile.store.rows(key.owner, within, key.steps):
        pairs.update(pair for pair in zip(scopes, texts, strict=True) if pair[1] in wanted)
    known = Counter(text for _, text in pairs)
    # The store has one of several equal records, so it cannot tell where the others lie.
    copied = {text for text in known if key.summary.sample.get(text or "", 0) > known[text]}
    found = (
        (within == PARENT and text in copied) or any((one, text) in pairs for one in scopes)
        for scopes, text in asked
        if text in known
    )
    if share(found) < 0.9:
        return None
    # If every parent has every key, it says little that a value is found in its own.
    everywhere = len(pairs) / (len(known) * len({scope for scope, _ in pairs}))
    if within == PARENT:
        return NamesAKey.IN_SCOPE.shown(1 - everywhere / 2, where="of the same parent or file")
    return NamesAKey.IN_SCOPE.shown(where=f"together with {within[-1]}")


def _scopes_of(seen: Sighting, candidate: Candidate) -> tuple[str | None, ...]:
    if not candidate.others:
        return seen.record.scopes
    (steps,) = candidate.others
    holder = seen.holder if steps[1:] else seen.record.data
    return (whole_key_text(holder.get(steps[-1])),)


def _field_like(name: str, field: Field, profile: Profile) -> Steps | None:
    """One of that name beside the field, or else at the top of its record."""
    around = pointers.without_last_stars(field.steps)[:-1]
    for way, holder in (around, field.holder), ((), profile.roots[field.owner]):
        for key, place in holder.fields.items():
            if plain(key) == plain(name) and place.sample and place is not field.summary:
                return (*way, key)
    return None
