"""What the survey weighed for each field of a dump, with the right answer on each candidate.

A field is a list of candidates, and a candidate is a verdict and its signs with their strengths.
"""

import json
import logging
import runpy
import tempfile
from unittest.mock import patch

import squashage
from squashage.survey.links import choice

RIGHT, WRONG, UNDECLARED, ALLOWED = "right", "wrong", "undeclared", "allowed"
HOPELESS = -5


class SurveyedError(Exception):
    """Ends the build, once the links are weighed."""


def weighed(dump, verdict_on):
    """`verdict_on` takes the profile, and gives a function from a candidate to its verdict."""
    found = []

    def runners_up(case, _, copies):
        verdict = verdict_on(case.profile)
        for field, candidates in case.weighed.items():
            # The joint choice drops a link that repeats another, whatever the weights.
            if field not in copies and not any(one.doubt for one in candidates):
                possible = [one for one in candidates if one.signs and one.score > HOPELESS]
                found.append(
                    [
                        (verdict(one), [(sign.kind.name, sign.strength) for sign in one.signs])
                        for one in sorted(possible, key=lambda one: -len(one.hits))
                        if all(key.is_unique for key in one.targets)
                    ]
                )
        raise SurveyedError

    logging.disable()
    with (
        patch.object(choice, "_runners_up", runners_up),
        tempfile.TemporaryDirectory() as folder,
    ):
        try:
            squashage.build(dump, out=f"{folder}/g.nq", workers=1)
        except SurveyedError:
            return list(filter(None, found))
    return []


def of_database(scorecard, dump, keys_file):
    scorer = runpy.run_path(str(scorecard / "databases.py"))
    keys = json.loads(keys_file.read_text(encoding="utf-8"))["keys"]
    implied, columns = scorer["implied"](keys), scorer["columns"](keys)
    composite = {(key["table"], key["target"]) for key in keys if key["fields"][1:]}

    def verdict_on(profile):
        def table(owner):
            return next(profile.store.examples(owner)).file.removesuffix(".json")

        def verdict(link):
            source, target = (
                (table(link.field.owner), link.field.keys[-1]),
                table(link.target.owner),
            )
            if (*source, target) in implied or (source[0], target) in composite:
                return RIGHT
            is_declared = any(source == a or (source, target) == (b, a[0]) for a, b in columns)
            return WRONG if is_declared else UNDECLARED

        return verdict

    return weighed(dump, verdict_on)


def of_dump(scorecard, dump, truth_file):
    scorer = runpy.run_path(str(scorecard / "score.py"))
    truth = json.loads(truth_file.read_text(encoding="utf-8"))

    def verdict_on(profile):
        def like(owner):
            """The known classes of its size."""
            size = profile.roots[owner].types["object"]
            return {name for name, n in truth["classes"].items() if abs(n - size) <= size / 20}

        def verdict(link):
            table = profile.tables.get(link.field.owner)
            # The answer may take an inner record for a part of its parent.
            way = [step for step in (table.way if table else ()) if step != "*"]
            keys = (*link.field.keys, *["*"] * link.field.is_of_keys)
            known = [*truth["links"], *truth["allowed"]]
            ways = keys, (*way, *keys), keys[-3:], keys[-2:]
            fields = [field for one in ways for field in scorer["known_fields"](one, (), known)]
            targets = {name for key in link.targets for name in like(key.owner)}
            for field in fields:
                if not targets or targets & set(truth["targets"].get(field, targets)):
                    return RIGHT if field in truth["links"] else ALLOWED
            return WRONG

        return verdict

    return weighed(dump, verdict_on)
