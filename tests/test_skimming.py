"""The index pass decodes only the keys that it needs, and still finds what the build pass finds."""

import json
import random
from pathlib import Path

import pytest
from graphs import build, files_in, lines, read_json, write
from jiter import from_json
from json_texts import KEYS, is_cut_down_rightly, some_text

from squashage.passes import worker
from squashage.rdf.buffer import IS_COMPILED
from squashage.sources import batches, reader
from squashage.sources.json_text.skimmer import Skimmer

pytestmark = pytest.mark.skipif(not IS_COMPILED, reason="only the compiled engine skims")


@pytest.mark.parametrize(
    ("text", "skimmed"),
    [
        (b'{"a":1,"id":2,"b":{"id":3},"url":[{"c":4}],"d":5}\n', b'{"id":2,"url":[{"c":4}]}\n'),
        (b'[{"a":1},7,[{"a":1}],{"id":1,"a":"\\ud83d\\ude00"}]', b'[{},7,[{"a":1}],{"id":1}]'),
    ],
)
def test_only_records_lose_keys(text, skimmed):
    assert Skimmer(["id", "url"]).skim(text) == skimmed


def test_only_what_the_decoder_takes_is_cut_down():
    chance, cut_down = random.Random(1), 0
    for _ in range(40):
        keys = chance.sample(KEYS, chance.randrange(4))
        skimmer = Skimmer(keys)
        cut_down += sum(is_cut_down_rightly(skimmer, keys, some_text(chance)) for _ in range(1000))
    assert 5000 < cut_down < 30_000


WIDE = json.dumps({f"k{n}": n for n in range(600)})[:-1].encode()
FAULTS = {
    "not UTF-8": b'"caf\xe9"',
    "half a pair": b'"\\ud83d"',
    "too deep": b"[" * 201 + b"]" * 201,
    "too long": b"9" * 4400,
    "too large": b"1e" + b"9" * 20,
    "a comma": b"[1,]",
    "a repeat": b'{"a":1,"a":2}',
    "a repeat, spelt otherwise": b'{"a":1,"\\u0061":2}',
    "a repeat among many": WIDE + b',"k599":0}',
    "a second id": b'1,"id":999',
}


def build_both_ways(monkeypatch, **link):
    """Returns the report, which is the same whether records are skimmed or not."""
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    monkeypatch.setattr(batches, "BATCH_BYTES", 2000)
    links = {"engine": "reference", "links": [{"from": "/friend", "to": "Pet"} | link]}
    for name in ("skimmed", "whole"):
        build(output={"path": "out/g.nq"}, enrichment={"entityLink": links})
        Path("out").rename(name)
        # With no clues to a record's class, any of its fields may be one.
        monkeypatch.setattr(worker, "clues", lambda _: None)
    assert files_in("skimmed") == files_in("whole")
    return read_json("skimmed/g.report.json")


def pets(count=100):
    return [
        {"_type": "Pet", "id": n, "name": f"Pet {n}", "friend": count - 1 - n, "note": "NOTE"}
        for n in range(count)
    ]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("spell", [lines, json.dumps])
def test_a_fault_in_a_field_that_the_index_skips(fault, spell, monkeypatch):
    before, _, after = spell(pets()).encode().rpartition(b'"NOTE"')
    write("in/pets.json", before + FAULTS[fault] + after)
    report = build_both_ways(monkeypatch)
    is_a_target = "repeat" in fault
    assert report["links"]["dangling"] == (0 if is_a_target else 1)
    assert ("JSON_KEY_REPEATED" in str(report["warnings"])) == (is_a_target or "second" in fault)


def test_records_with_no_identity_are_told_apart_by_all_their_fields(monkeypatch):
    write("in/pets.jsonl", lines([*pets(), *({"_type": "Pet", "age": n % 3} for n in range(4))]))
    assert build_both_ways(monkeypatch)["records"]["projected"] == 104


def test_a_class_gets_the_keys_that_it_asks_for(monkeypatch):
    owners = [{"_type": "Owner", "id": n, "friend": f"Pet {n % 50}"} for n in range(100, 140)]
    write("in/all.jsonl", lines([*owners, *pets()]))
    report = build_both_ways(monkeypatch, by="/name")
    assert report["links"]["resolved"] == 40


def test_the_index_pass_decodes_no_other_field(monkeypatch):
    decoded = []
    monkeypatch.setattr(
        reader, "from_json", lambda text, **how: decoded.append(text) or from_json(text, **how)
    )
    monkeypatch.setattr(batches, "BATCH_BYTES", 2000)
    build(pets())
    of_the_last = [text for text in decoded if json.loads(text).get("id") == 99]
    assert list(map(json.loads, of_the_last)) == [{"_type": "Pet", "id": 99}, pets()[99]]
