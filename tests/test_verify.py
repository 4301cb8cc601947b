"""`verify` passes on what `build` wrote, accounts for every value, and notices any damage."""

import hashlib
import json
import random
import re
import shutil
from pathlib import Path

import pytest
from graphs import CATALOGUE, ROOT, build, config, lines, run, write
from hypothesis import assume, given
from hypothesis import strategies as st

from squashage.plugins import squash


def verified(*arguments, status=0):
    return json.loads(run("verify", *arguments, "--json", status=status).stdout)


def leaves(value):
    children = list(value.values()) if isinstance(value, dict) else value
    return sum(map(leaves, children)) if isinstance(children, list) and children else 1


def accounted_for(result):
    values = result["values"]
    return values["found"] + values["missing"] + sum(values["leftOut"].values())


def built(records, status=0, **sections):
    write("in/a.jsonl", records if isinstance(records, str) else lines(records))
    write("squashage.config.json", config(**sections))
    run("build", status=status)


singles = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=4)
)
keys = st.sampled_from(["a", "b", "1", "", "é/ü", "x" * 600])
values = st.recursive(
    singles, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner, max_size=3)
)
with_values = st.dictionaries(keys, values, min_size=1, max_size=3)


@given(st.lists(with_values, min_size=1, max_size=4), st.sampled_from(["nq", "ttl", "jsonld"]))
def test_every_value_is_found_or_left_out_by_a_rule(records, ending):
    # An empty object may be taken for a wrapper, which is opened and is then no value.
    assume(all({} not in record.values() for record in records))
    write("dump.jsonl", lines(records))
    run("build", "dump.jsonl", "--records", "", "-o", f"g.{ending}")
    result = verified(f"g.{ending}", "dump.jsonl", "--records", "")
    assert (result["values"]["missing"], accounted_for(result)) == (0, leaves(records))


def test_each_rule_counts_what_it_leaves_out():
    record = {
        "_type": "A",
        "id": 1,
        "none": None,
        "empty": [],
        "tags": ["b", "a", "b"],
        "secret": [1, 2],
    }
    others = [{"_type": "A", "id": 2, "hide": True}, {"_type": "A", "id": 1, "clash": 1}, 7]
    write("in/a.json", {"page": 1, "items": [record, record, *others]})
    where = {"not": {"path": "/hide", "exists": True}}
    write(
        "squashage.config.json",
        config(
            input={"records": "/items/*", "where": where},
            subjectIri={"from": "/id", "onCollision": "quarantine"},
        ),
    )
    write("schemas/refinements/A.refine.json", {"drop": ["secret"], "unordered": ["tags"]})
    run("bootstrap", status=1)
    result = verified("out.nq", status=1)
    left_out = {
        "null": 1,
        "empty": 1,
        "repeat": 1 + 9,
        "superseded": 0,
        "drop": 2,
        "envelope": 1,
        "filter": 3,
        "quarantine": 3 + 1,
    }
    assert result["values"] == {"found": 4, "missing": 0, "leftOut": left_out}
    assert result["lostOrder"] == {"A /tags": 1}
    digests = [
        hashlib.sha256(Path(name).read_bytes()).hexdigest() for name in ("out.nq", "in/a.json")
    ]
    assert result["sha256"] == {"graph": {"out.nq": digests[0]}, "dump": {"a.json": digests[1]}}


def changed(line):
    """With another object."""
    subject, predicate, rest = line.split(" ", 2)
    return f"{subject} {predicate} {rest[0]}x{rest[1:]}"


def assert_each_damage_is_named(graph, chosen, *arguments):
    whole = graph.read_text(encoding="utf-8").split("\n")[:-1]
    for turn, number in enumerate(chosen):
        other = [changed(whole[number])] if turn % 2 else []
        graph.write_text(
            "".join(f"{line}\n" for line in [*whole[:number], *other, *whole[number + 1 :]]),
            encoding="utf-8",
        )
        result = verified(graph, *arguments, status=1)
        (missing,) = result["missing"]["examples"]
        assert whole[number].startswith(missing["triple"])
        assert re.fullmatch(r".*json.*, (line|record) \d+", missing["record"])
        assert missing["field"].startswith(("/", "its class"))
        assert all(line[:-2] in result["unexpected"]["examples"] for line in other)


@pytest.mark.full
def test_deleting_or_changing_any_one_quad_is_noticed():
    shutil.copytree(ROOT / "tests" / "released" / "v1", ".", dirs_exist_ok=True)
    flags = ("--config", "refined/squashage.config.jsonc", "--workers", 1)
    run("build", *flags, "-o", "g.nt", status=1)
    whole = verified("g.nt", *flags, status=1)
    assert not whole["missing"]["triples"]
    of_plugins = {f"{triple} ." for triple in whole["unexpected"]["examples"]}
    triples = Path("g.nt").read_text(encoding="utf-8").split("\n")[:-1]
    ours = [number for number, line in enumerate(triples) if line not in of_plugins]
    assert_each_damage_is_named(Path("g.nt"), random.Random(1).sample(ours, 40), *flags)


def test_the_summary_names_the_record_and_the_field():
    built(
        [{"_type": "A", "id": 1}, {"_type": "A", "id": 2, "cost": [{"gold": 1.10}]}],
        graphs={"A": "urn:g"},
    )
    assert "out.nq holds the dump's 2 records" in run("verify", "out.nq").stdout
    write("out.nq", Path("out.nq").read_text(encoding="utf-8").replace('"1.1"', '"1.2"'))
    said = run("verify", "out.nq", status=1).stdout
    assert "a.jsonl, line 2, /cost/*/gold" in said
    assert "4 found, 1 missing" in said and '"1.2"' in said


def test_a_value_that_the_build_lost_is_missing():
    def careless(state):
        del state.input["name"]
        return squash(state)

    build(
        [{"_type": "A", "id": 1, "name": "N"}],
        [lambda registry: registry.add_node("squash", careless)],
        concurrency=1,
    )
    write("squashage.config.json", config())
    assert [one["field"] for one in verified("out.nq", status=1)["missing"]["examples"]] == [
        "/name"
    ]


def test_another_name_than_the_builds_is_pointed_out():
    run("build", CATALOGUE, "--name", "other", "-o", "g.ttl")
    assert "such as --name or --base" in run("verify", "g.ttl", CATALOGUE, status=1).stdout
    verified("g.ttl", CATALOGUE, "--name", "other")
    assert "no-such.ttl" in run("verify", "no-such.ttl", CATALOGUE, status=2).stderr


def test_a_plugins_triples_are_listed_and_are_no_fault():
    shutil.copytree(ROOT / "examples", "examples")
    flags = ("--config", "examples/plugin/squashage.config.jsonc", "--workers", 1)
    run("build", *flags, "-o", "g.nq")
    result = verified("g.nq", *flags)
    assert all("best_bonus" in one or "threat" in one for one in result["unexpected"]["examples"])
    assert result["unexpected"]["triples"] > 0


@pytest.mark.full
@pytest.mark.parametrize("name", ["dnd5e-srd", "synthea-ndjson", "github-webhooks"])
def test_the_real_dumps_are_whole(name, corpus):
    run("build", corpus(name), "-o", "g.nq")
    assert verified("g.nq", corpus(name))["values"]["found"] > 10_000
