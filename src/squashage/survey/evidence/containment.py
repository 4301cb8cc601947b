"""How many of a field's values the key has, against how many it would have by chance.

Random ids are conclusive from the first. Numbers from 1 to 3,000 contain every small amount, so
there the chance is measured: how many of the values' neighbours are keys too?
"""

from collections.abc import Iterator
from math import log2

from squashage.survey.evidence import Case
from squashage.survey.lexicon import nouns
from squashage.survey.likeness import share
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.readings import Form, readings
from squashage.survey.profile.key_names import KeyKind, is_a_picture
from squashage.survey.profile.value_kinds import ValueKind, numbers_in
from squashage.survey.weights import NamesAKey, Sign, rising

_CHANCE = {
    ValueKind.ADDRESS: 1e-6,
    ValueKind.RANDOM: 1e-6,
    ValueKind.CODE: 0.03,
    ValueKind.PHRASE: 0.1,
    ValueKind.WORD: 0.25,
}
_ENOUGH_BITS, _MOST_BITS = 10, 12
_BY_LETTERS = {1: 0.9, 2: 0.4, 3: 0.25}
_LONG_CODES = 0.001


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    hits, kind = len(candidate.hits), candidate.value_kind
    tried = hits + len(candidate.misses)
    found = f"{hits:,} of {tried:,} sampled values name a record"
    if candidate.way.form in (Form.CLASS_AND_KEY, Form.PATH):
        place = "file" if candidate.way.form is Form.PATH else "class"
        yield NamesAKey.SAYS_WHERE.shown(found=found, place=place)
        alike = share(any(one.way == candidate.way for one in readings(v)) for v in candidate.tried)
        # `/images/users/ann.png` shows a user.
        are_records = alike > 0.1 and share(map(is_a_picture, candidate.misses)) < 0.5
        if candidate.way.between == "/" and (are_records or candidate.way.form is Form.PATH):
            return
    else:
        bits = tried * _surprise(candidate.share, _chance(candidate))
        most = _ENOUGH_BITS if kind.is_guessable else _MOST_BITS
        if kind is ValueKind.ADDRESS and candidate.target.kind is KeyKind.ATTRIBUTE:
            # Two records may well tell of the same site, or show the same picture.
            most = min(most, 3 * hits)
        yield NamesAKey.SURPRISE.shown(
            min(bits, most) / _ENOUGH_BITS, found=found, values=kind.value
        )
        if kind in (ValueKind.PHRASE, ValueKind.WORD):
            # A long name says as much as two short ones.
            names = sum(1 + (len(key.encode()) > 15) for key in candidate.hits.values())
            yield NamesAKey.MANY_NAMES.shown(
                rising(names, 8, 25) * rising(candidate.share, 0.2, 0.6)
            )
    if _are_far_from_amounts(candidate):
        yield NamesAKey.LONG_NUMBERS.shown()
        kind = ValueKind.RANDOM
    # A dump may be a part of its database. The easier a hit, the less that excuses.
    missed = 1 - candidate.share
    if kind is not ValueKind.NUMBER or all(len(key) > 3 for key in candidate.hits.values()):
        # A list of the main parties leaves out many small ones, and few of the votes.
        missed = min(missed, (missed + 3 * candidate.share_of_uses_missed) / 4)
    if kind is ValueKind.NUMBER and _are_of_other_pages(candidate):
        missed /= 2
    key = candidate.target
    is_a_like_attribute = key.kind is KeyKind.ATTRIBUTE and key.name == candidate.field.keys[-1]
    if kind.is_guessable or is_a_like_attribute:
        yield NamesAKey.SOME_MISS.shown(rising(missed, 0.08, 0.3), share=f"{missed:.0%}")
        yield NamesAKey.MOST_MISS.shown(rising(missed, 0.45, 0.8))
    else:
        yield NamesAKey.MOST_MISS.shown(0.7 * (missed > (0.7 if kind is ValueKind.CODE else 0.95)))


def _are_of_other_pages(candidate: Candidate) -> bool:
    """Whether no miss lies among the keys, as when a dump has one page of a table."""
    bounds = candidate.target.summary.bounds
    if not bounds or candidate.field.nouns != nouns(candidate.target.owner):
        return False
    outside = [one for one in numbers_in(candidate.misses) if not bounds[0] <= one <= bounds[1]]
    return len(outside) == len(candidate.misses)


def _are_far_from_amounts(candidate: Candidate) -> bool:
    """Keys may lie close together, and all of them far above any count or code."""
    if candidate.value_kind is not ValueKind.NUMBER or len(candidate.hits) < 2:
        return False
    return all(len(str(value)) > 6 for value in candidate.target.summary.sample)


def _chance(candidate: Candidate) -> float:
    if candidate.value_kind is ValueKind.CODE and all(map(_is_long_code, candidate.hits.values())):
        return _LONG_CODES
    if candidate.value_kind is not ValueKind.NUMBER:
        if candidate.value_kind is ValueKind.LETTERS:
            return _BY_LETTERS.get(max(map(len, candidate.hits.values())), _BY_LETTERS[3])
        return _CHANCE[candidate.value_kind]
    field, hit = candidate.field, set(candidate.hits.values())
    near = field.neighbours_of([number for number in field.numbers if str(number) in hit])
    found = {text for key in candidate.targets for text in key.found.intersection(near)}
    measured = share(map(found.__contains__, near))
    # Keys with gaps still crowd where amounts do, and few neighbours measure little.
    floor = 1 / max(2, min(map(abs, numbers_in(hit))) ** 0.5)
    return min(1, max(2 * measured, floor)) if near else 1


def _is_long_code(text: str) -> bool:
    """One with a namespace counts too: `s:T`."""
    return len(text) >= 12 or (":" in text and text[0].isalpha())


def _surprise(found: float, chance: float) -> float:
    """In bits for each value: the relative entropy of the two shares."""
    if found <= chance:
        return 0
    missed = (1 - found) * log2((1 - found) / (1 - chance)) if found < 1 else 0
    return found * log2(found / chance) + missed
