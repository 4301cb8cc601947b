"""Sets the weights of the signs on links by measurement, and shows what each sign is worth.

    python benchmarks/fit_weights.py SCORECARD UNPACKED [--more DUMPS TRUTH]

SCORECARD has score.py, databases.py and truth/. UNPACKED has its dumps/ and databases/. The
weights are fitted on one half of those, chosen by a hash of the name, and checked on the other.
"""

import argparse
import hashlib
import math
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from link_samples import RIGHT, UNDECLARED, WRONG, of_database, of_dump

from squashage.survey.weights import ACT, NamesAKey

GAIN = {RIGHT: 1, WRONG: -2, UNDECLARED: -0.25}
COST_OF_A_POINT = 0.4
"""A weight moves only for a clear gain, since the other questions and the tests rest on it too."""


def is_for_fitting(name):
    """A database and its translation stay together."""
    return hashlib.sha256(name.removesuffix(".de").encode()).digest()[0] % 2 == 0


def choice(candidates, weights):
    """The verdict on the best candidate, and by how much it is a link."""
    scored = [
        (sum(weights[sign] * shown for sign, shown in signs), verdict)
        for verdict, signs in candidates
    ]
    score, verdict = max(scored, key=lambda pair: pair[0])
    return verdict, round(score, 1) - ACT


def tally(fields, weights):
    chosen = (choice(candidates, weights) for candidates in fields)
    return Counter(verdict for verdict, margin in chosen if margin >= 0)


def merit(fields, weights):
    """Smooth, so that a link which is barely made counts for less than a sure one."""
    chosen = (choice(candidates, weights) for candidates in fields)
    return sum(
        GAIN.get(one, 0) / (1 + math.exp(min(-1.5 * (margin + 0.5), 50))) for one, margin in chosen
    )


def by_sign(fields):
    found = defaultdict(list)
    for candidates in fields:
        for sign in {sign for _, signs in candidates for sign, _ in signs}:
            found[sign].append(candidates)
    return found


def fit(fields, start):
    """One weight at a time, by whole points. No sign changes sides."""
    weights, touched, has_moved = dict(start), by_sign(fields), True

    def worth(sign, weight):
        cost = COST_OF_A_POINT * abs(weight - start[sign])
        return merit(touched[sign], weights | {sign: weight}) - cost

    while has_moved:
        has_moved = False
        for sign in weights:
            tried = [weights[sign] + step for step in (0, -1, 1, -2, 2)]
            best = max((w for w in tried if w * start[sign] >= 0), key=lambda w: worth(sign, w))
            has_moved |= best != weights[sign]
            weights[sign] = best
    return weights


def in_words(counts):
    return f"{counts[RIGHT]} right, {counts[WRONG]} wrong, {counts[UNDECLARED]} undeclared"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("scorecard", type=Path)
    parser.add_argument("unpacked", type=Path)
    parser.add_argument(
        "--more", nargs=2, type=Path, action="append", default=[], metavar=("DUMPS", "TRUTH")
    )
    given = parser.parse_args()
    databases = given.unpacked / "databases"
    with ProcessPoolExecutor() as pool:
        jobs = {
            keys.stem: pool.submit(
                of_database, given.scorecard, databases / "dumps" / keys.stem, keys
            )
            for keys in sorted((databases / "keys").glob("*.json"))
        }
        for dumps, truths in [(given.unpacked / "dumps", given.scorecard / "truth"), *given.more]:
            for truth in sorted(truths.glob("*.json")):
                jobs[truth.stem] = pool.submit(of_dump, given.scorecard, dumps / truth.stem, truth)
        halves = {True: [], False: []}
        for name, job in jobs.items():
            halves[is_for_fitting(name)] += job.result()
    now = {sign.name: sign.weight for sign in NamesAKey}
    fitted = fit(halves[True], now)
    print("| Half | With today's weights | With the fitted ones |\n|---|---|---|")
    for title, fields in ("fitted on", halves[True]), ("checked on", halves[False]):
        print(f"| {title} | {in_words(tally(fields, now))} | {in_words(tally(fields, fitted))} |")
    print("\n| Sign | Weight | Fitted | Fields | Without it: right | wrong |\n|---|" + "--:|" * 5)
    touched = by_sign(halves[True] + halves[False])
    for sign, weight in now.items():
        with_it, without = tally(touched[sign], now), tally(touched[sign], now | {sign: 0})
        changes = " | ".join(f"{without[one] - with_it[one]:+}" for one in (RIGHT, WRONG))
        print(f"| {sign} | {weight} | {fitted[sign]} | {len(touched[sign])} | {changes} |")


if __name__ == "__main__":
    main()
