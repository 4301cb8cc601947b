"""Dumps with far more paths or keys than fields."""

import random
from itertools import islice, product
from pathlib import Path
from string import ascii_lowercase
from unittest import mock

import pytest
from databases import ID
from graphs import RDFS, build, config, conforms, files_in, lines, read_json, run, surveyed, write
from guesses import built, edges

from squashage.schemas import class_summary
from squashage.schemas.structure import reachable
from squashage.sources import batches

KEYS = "left right body test then other target value".split()


def trees(count, depth=6):
    chance = random.Random(1)

    def tree(depth):
        if not depth:
            return {"n": chance.randrange(100), "same": ["x", "x"]}
        return {key: tree(depth - 1) for key in chance.sample(KEYS, 2)}

    return [{"id": number, "tree": tree(depth)} for number in range(count)]


@pytest.mark.full
def test_a_bushy_tree_has_a_summary_far_smaller_than_its_paths():
    summary = class_summary.ClassSummary()
    summary.observe(trees(500))
    assert len(list(reachable(summary.root))) < 8**4 + 8**3 + 8**2 + 8 + 4


def test_the_drafts_of_bushy_trees_do_not_depend_on_order_or_batches():
    records, found = trees(60, depth=4), []
    write("squashage.config.json", config())
    for order, size in [(records, 1 << 20), (records[::-1], 2000)]:
        write("in/a.jsonl", lines(order))
        with (
            mock.patch.object(class_summary, "MOST_PLACES_IN_A_LEVEL", 40),
            mock.patch.object(batches, "BATCH_BYTES", size),
        ):
            run("bootstrap")
        found.append(files_in("schemas"))
        assert [w["code"] for w in read_json("out.report.json")["warnings"]] == [
            "CLASSIFY_GENERIC_FALLBACK"
        ]
    assert found[0] == found[1]


def test_deep_in_a_tree_every_value_is_kept_and_paths_are_not_told_apart():
    links = {"engine": "reference", "links": [{"from": "/**/n"}]}
    graph = build(trees(20), subjectIri={}, enrichment={"entityLink": links})
    assert len(graph.all("n")) == len(graph.all("same:seq")) == 20 * 64
    assert graph.warning("LINK_DANGLING")["fields"] == {"Generic /tree/**/n": 20 * 64}


def test_keys_that_each_record_has_to_itself_are_projected_and_not_declared():
    graph = surveyed([{"name": f"n{r}"} | {f"k{r}_{n}": n for n in range(5)} for r in range(300)])
    assert graph.all("k299_4") == [("4", "integer")]
    assert graph.warning("FIELD_UNDECLARED")["count"] == 1500
    ontology = Path("out.ontology.nq").read_text()
    assert ("vocab/name>" in ontology, "k299_4" in ontology, conforms()) == (True, False, True)


def test_a_name_in_parts_is_found_among_more_keys_than_a_summary_keeps():
    keys = map("".join, product(ascii_lowercase, repeat=4))
    names = ({"id": n, "given": f"Ann{n}", "family": "Ash"} for n in range(100))
    records = [one | dict.fromkeys(islice(keys, 101), 1) for one in names]
    graph = surveyed(lines(records), "people.jsonl")
    assert "Ann7 Ash" in graph.all(RDFS + "label")


@pytest.mark.parametrize(
    ("key", "stands_first"), [("id", True), ("id", False), ("town_id", False), ("zone", True)]
)
def test_a_wide_table_has_its_identity_and_is_linked_to(key, stands_first):
    def town(n):
        counts = {f"age_{age}": 1000 * n + age for age in range(400)}
        own = {key: f"T-{7001 + 13 * n}"}
        return own | counts if stands_first else counts | own

    visits = [{"id": n, "town": f"T-{7001 + 13 * n}"} for n in range(30)]
    graph = built({"towns.json": list(map(town, range(40))), "visits.json": visits})
    assert edges(graph, "Visit/1", "town") == ["Town/T-7014"]


@pytest.mark.parametrize("ending", ["", "_code"])
def test_a_wide_tables_unique_column_is_found_though_a_batch_has_little_of_it(ending, monkeypatch):
    def row(n):
        answers = {f"q{number}{ending}": (n + number) % 3 for number in range(310)}
        return dict.fromkeys("wxyz", "same") | answers

    tagged = [row(n) | {"tag": f"T-{7001 + 13 * n}"} for n in range(200)]
    text = lines([*tagged, row(0), row(0), row(0)])
    monkeypatch.setattr(batches, "BATCH_BYTES", len(lines(tagged[:198])))
    assert edges(built({"animals.jsonl": text}), "Animal/T-7014", "tag") == ["T-7014"]


def test_an_id_is_found_among_more_keys_than_a_summary_keeps():
    keys = map("".join, product(ascii_lowercase, repeat=4))
    records = [dict.fromkeys(islice(keys, 101), 1) | {"id": n, "name": "Ann"} for n in range(100)]
    graph = built({"people.jsonl": lines(records)})
    assert graph.values(f"{ID}Person/7", RDFS + "label") == ["Ann"]


def test_one_wide_record_keeps_its_keys_declared():
    assert not surveyed({f"key{n}x": n if n % 2 else "a" for n in range(1500)}).warning(
        "FIELD_UNDECLARED"
    )
