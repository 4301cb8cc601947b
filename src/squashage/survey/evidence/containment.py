"""How many of a field's values the key has, against how many it would have by chance.

Random ids are conclusive from the first. Numbers from 1 to 3,000 contain every small amount, so
there the chance is measured: how many of the values' neighbours are keys too?
"""

from collections.abc import Iterator
from math import log2

from squashage.survey.evidence import Case
from squashage.survey.likeness import share
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.key_index import neighbours_of
from squashage.survey.links.readings import Form
from squashage.survey.profile.value_kinds import ValueKind, numbers_in
from squashage.survey.weights import Sign, Weight

_CHANCE = {
    ValueKind.ADDRESS: 1e-6,
    ValueKind.RANDOM: 1e-6,
    ValueKind.CODE: 0.03,
    ValueKind.PHRASE: 0.1,
    ValueKind.WORD: 0.25,
    ValueKind.LETTERS: 0.4,
}
_SINGLE_LETTERS, _LONG_CODES = 0.9, 0.001


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    hits, kind = len(candidate.hits), candidate.value_kind
    tried = hits + len(candidate.misses)
    found = f"{hits:,} of {tried:,} sampled values name a record"
    if candidate.way.form in (Form.CLASS_AND_KEY, Form.PATH):
        said = "file" if candidate.way.form is Form.PATH else "class"
        yield Sign(Weight.CONCLUSIVE, f"{found}, and say which {said} it is in")
        return
    chance = _chance(candidate)
    most = Weight.ENOUGH if kind.is_guessable else Weight.CONCLUSIVE
    bits = min(most, tried * _surprise(candidate.share, chance))
    if bits >= Weight.FAIR:
        yield Sign(bits, f"{found}, which such {kind.value} seldom do by chance")
    else:
        yield Sign(max(bits, 0.01), f"{found}, as such {kind.value} may by chance")
    if _are_far_from_amounts(candidate):
        yield Sign(Weight.GOOD, "numbers so long seldom meet by accident")
        kind = ValueKind.RANDOM
    cost = _cost_of_misses(candidate.share, kind)
    yield Sign(-cost, f"{1 - candidate.share:.0%} of its values name none")


def _are_far_from_amounts(candidate: Candidate) -> bool:
    """Keys may lie close together, and all of them far above any count or code."""
    if candidate.value_kind is not ValueKind.NUMBER or len(candidate.hits) < 2:
        return False
    return all(len(str(value)) > 6 for value in candidate.target.summary.sample)


def _chance(candidate: Candidate) -> float:
    if candidate.value_kind is ValueKind.CODE and all(map(_is_long_code, candidate.hits.values())):
        return _LONG_CODES
    if candidate.value_kind is not ValueKind.NUMBER:
        are_single = all(len(key) == 1 for key in candidate.hits.values())
        return _SINGLE_LETTERS if are_single else _CHANCE[candidate.value_kind]
    numbers = candidate.field.numbers
    hit = set(candidate.hits.values())
    beside = neighbours_of(numbers)
    near = [text for n, text in enumerate(beside) if str(numbers[n // 2]) in hit]
    measured = share(any(text in key.found for key in candidate.targets) for text in near)
    # Keys with gaps still crowd where amounts do, and few neighbours measure little.
    floor = 1 / max(2, min(abs(number) for number in numbers_in(hit)) ** 0.5)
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


def _cost_of_misses(found: float, kind: ValueKind) -> float:
    """A dump may be a part of its database. The easier a hit, the less that excuses."""
    if not kind.is_guessable:
        least = 0.3 if kind is ValueKind.CODE else 0.05
        return 0 if found >= least else Weight.GOOD
    if found >= 0.9:
        return 0
    if found >= 0.5:
        return Weight.SOME if found >= 0.75 else Weight.FAIR
    return Weight.STRONG if found >= 0.25 else Weight.CONCLUSIVE
