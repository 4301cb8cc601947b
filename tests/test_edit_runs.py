"""Generated runs of edits. Whatever is accepted, `build` and `verify` pass afterwards."""

import random

import pytest
from click.testing import CliRunner
from graphs import files_in
from projects import SHOP, built, described, started

from squashage.cli.main import cli

ALBUMS = [
    {
        "id": f"al-{n}",
        "title": {"en": f"Dawn {n}", "de": f"Morgen {n}"},
        "maker": {"id": 70 + n % 2, "name": f"Band {n % 2}"},
        "fan": {"id": n + 1, "name": SHOP["customers"][n]["name"]},
        "prices": {"TEA-1": n, f"TEA-{n % 3 + 2}": 2},
        "tracks": [
            {"id": 900 + 3 * n + k, "name": f"Song {n}{k}", "live": k == 1, "mix": {"gain": k}}
            for k in range(3)
        ],
    }
    for n in range(4)
]
DUMPS = {
    "files": SHOP | {"albums": ALBUMS},
    "one file": {"db": SHOP | {"albums": ALBUMS}},
    "typed": {
        "all": [{"_type": name[:-1]} | row for name, rows in SHOP.items() for row in rows],
        "albums": ALBUMS,
    },
}
NEW = ["Alpha", "Beta", "Gamma", "Customer", "Größe"]


def any_edit(choose, description):
    """Of classes and fields that exist, so that most have a chance."""
    one, other = choose(description["classes"]), choose(description["classes"])
    name, fields = one["name"], one["fields"] or [{"field": "/id", "type": ""}]
    field, second = choose(fields)["field"], choose(fields)["field"]
    objects = [f["field"] for f in fields if "example" not in f] or [field]
    return choose(
        [
            ["rename", name, choose(NEW)],
            ["rename", name, field, choose(["x", "y", "name"])],
            ["id", name, *choose([[field], [field, second], ["--none"]])],
            ["id", name, field, "--same", choose(["merge", "latest"])],
            ["label", name, *choose([[field], [field, second], ["--none"]])],
            ["link", name, field, other["name"]],
            ["unlink", name, choose(one["links"] or fields)["field"]],
            ["type", name, field, choose(["text", "decimal", "IRI"])],
            ["drop", name, field],
            *[["class", name, choose(objects), choose(NEW)]] * 2,
            ["embed", name],
            ["merge", name, other["name"]],
            ["split", name, field],
            *[doubt["command"][1:] for doubt in description["doubts"][:1]],
        ]
    )


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.full) for seed in range(1, 24))]
)
def test_after_any_run_of_edits_build_and_verify_pass(seed):
    choose, made = random.Random(seed).choice, []
    started(**list(DUMPS.values())[seed % len(DUMPS)])
    description = described()
    while len(made) < 8:
        words, before = any_edit(choose, description), files_in(".")
        result = CliRunner().invoke(cli, ["edit", *words])
        if result.exit_code:
            assert "[EDIT_REFUSED]" in result.stderr or "[NAME_UNKNOWN]" in result.stderr, (
                made,
                words,
            )
            assert files_in(".") == before
            continue
        made.append(words)
        print(*words)
        report = built(checked=len(made) % 4 == 0).report
        assert report["records"]["quarantined"] == 0
        codes = {warning["code"] for warning in report["warnings"]}
        assert not codes & {"PROJECTION_GENERIC_FALLBACK", "SCHEMA_MISMATCH", "LINK_CLASS_UNKNOWN"}
        description = report["description"]
