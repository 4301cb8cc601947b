"""Whether numbers look like a sample of the target's keys, or crowd at one end as amounts do.

That a field's largest value is just the target's last key is a coincidence that an amount has
no reason for, and the larger the class, the greater it is.
"""

from bisect import bisect_right
from collections.abc import Iterator
from math import log2, sqrt

from squashage.survey.evidence import Case
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.readings import Form
from squashage.survey.profile.value_kinds import ValueKind, numbers_in
from squashage.survey.weights import NamesAKey, Sign

_FEWEST, _MOST_BITS = 4, 9
_COMMON_LIMITS = {5, 7, 10, 12, 20, 24, 31, 50, 52, 59, 60, 99, 100, 255, 360, 365, 500, 1000}
"""Percentages, ratings and months end here whether or not some table does."""


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    key, summary = candidate.target, candidate.field.summary
    if len(candidate.targets) > 1 or candidate.way.form is not Form.WHOLE or key.within:
        return
    repeats = sum(summary.sample.values()) > 1.2 * len(summary.sample)
    covered = len(candidate.hits) / min(key.present, len(key.summary.sample) or 1)
    if candidate.value_kind is not ValueKind.NUMBER:
        if repeats and covered >= 0.8 and key.present >= 8 and summary.sample_is_whole:
            yield NamesAKey.USES_ALL.shown(target=key.owner)
        return
    values = sorted(numbers_in(candidate.hits.values()))
    keys = key.sampled_numbers
    if len(values) == 1 and not candidate.field.says_key:
        yield NamesAKey.ONE_VALUE.shown()
    if 1 < len(values) == key.present < _FEWEST and repeats:
        yield NamesAKey.USES_ALL.shown(0.5, target=key.owner)
    if len(values) < _FEWEST or not keys:
        return
    is_everywhere = summary.types.total() - summary.types["null"] >= 0.9 * key.present
    if is_everywhere and not repeats and candidate.field.array is None and candidate.share >= 0.9:
        # It counts up, as any numbering of its own would.
        return
    ranks = [bisect_right(keys, value) / len(keys) for value in values]
    # Kolmogorov and Smirnov's distance from an even spread.
    distance = max(abs(rank - number / len(ranks)) for number, rank in enumerate(ranks, 1))
    last = int(key.summary.bounds[1]) if key.summary.bounds else keys[-1]
    largest = int(summary.bounds[1]) if summary.bounds else values[-1]
    gap = max(abs(last - largest) / max(last - keys[0], 1), 1 / key.present)
    if ranks[-1] < 0.5:
        return
    if distance <= max(0.25, 1.2 / sqrt(len(values))) and gap <= 4 / len(values):
        bits = min(
            log2(1 / gap) + 1, 1.8 * log2(len(values)), 3 if last in _COMMON_LIMITS else _MOST_BITS
        )
        yield NamesAKey.SPREADS.shown(bits / _MOST_BITS, target=key.owner)
    elif distance <= 0.5 and gap <= 0.1:
        yield NamesAKey.SPREADS.shown(2 / _MOST_BITS, target=key.owner)
