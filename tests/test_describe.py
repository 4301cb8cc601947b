"""`describe`: what was guessed of each class, from a graph, a dump or a config."""

import json
import shutil
from pathlib import Path

import pytest
from graphs import ROOT, files_in, lines, many_records, read_json, run, spawn, write
from projects import CONFIG, CUSTOMERS, ORDERS, SHOP, built, described, dump, edit, started

import squashage


def fields_of(description):
    return {field["field"]: field for field in description["classes"][0]["fields"]}


def test_a_class_with_all_that_was_guessed_of_it():
    dump(**SHOP | {"orders": [*ORDERS, {"id": 200, "customer_id": 99, "note": "Late"}]})
    (order,) = described("in", "Order")["classes"]
    assert (order["count"], order["from"]) == (9, [{"file": "orders.json", "files": 1, "at": ""}])
    assert (order["identity"]["fields"], order["label"]["fields"]) == (["/id"], [])
    links = {link["field"]: link for link in order["links"]}
    assert [links["/customer_id"][key] for key in ("to", "resolved", "references")] == [
        ["Customer"],
        8,
        9,
    ]
    assert "its name says Customer" in links["/customer_id"]["why"]
    fields = {field["field"]: field for field in order["fields"]}
    assert fields["/note"] == {
        "field": "/note",
        "count": 1,
        "share": round(1 / 9, 3),
        "type": "text",
        "example": "Late",
    }
    assert (fields["/lines/*/sku"]["count"], fields["/lines/*/sku"]["share"]) == (16, 1)


def test_a_graph_a_dump_and_a_config_give_one_description():
    started()
    before = files_in(".")
    of_the_config = described()
    assert described(CONFIG) == described("in", "--base", "https://e.org/") == of_the_config
    assert squashage.describe() == squashage.describe(config=CONFIG) == of_the_config
    assert files_in(".") == before
    built(checked=False)
    shutil.rmtree("in")
    assert described("out/g.nq") == squashage.describe("out/g.nq") == of_the_config


def test_records_in_memory():
    assert squashage.describe(CUSTOMERS)["classes"][0]["label"]["fields"] == ["/name"]


def test_the_text_has_the_doubts_last():
    dump(**SHOP)
    said = run("describe", "in").stdout
    assert "/customer_id to Customer: 8 of 8 resolve" in said
    assert "squashage edit type Customer /joined date" in said.partition("Doubts:")[2]
    assert "records" not in said.partition("Doubts:")[2]


def test_a_graph_is_described_without_loading_the_engine():
    dump(**SHOP)
    run("build", "in", "-o", "g.nq")
    loaded = spawn("describe", "g.nq", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.decode()
    assert "squashage.cli.descriptions" in loaded
    assert "squashage.engine" not in loaded


def test_a_secret_is_pointed_out_and_not_shown():
    dump(users=[{"id": n, "name": "Ann", "api_key": f"MADEUP{n}"} for n in range(3)])
    run("build", "in", "-o", "g.nq")
    said = run("describe", "g.nq").stdout
    assert "squashage edit drop User /api_key" in said
    assert "MADEUP" not in said + Path("g.report.json").read_text()


def test_a_dropped_field_is_in_no_description():
    started()
    edit("drop", "Customer", "/email")
    built(checked=False)
    assert "ann@e.org" not in Path("out/g.report.json").read_text()


def test_users_text_cannot_steer_the_terminal():
    dump(notes=[{"id": 1, "te\x1b[2Jxt": "\x1b[31mred\nline"}])
    said = run("describe", "in").stdout
    assert "\x1b" not in said
    assert "\\x1b[31mred\\nline" in said


def test_the_counts_do_not_depend_on_the_workers():
    records = many_records(12_000)
    write("in/a.jsonl", lines(records))
    one, two = (
        described("in", "A", "--class-from", "/_type", "--workers", workers) for workers in (1, 2)
    )
    assert one == two
    tags = sum(len(record["tags"]) for record in records[:12_000] if record["_type"] == "A")
    assert fields_of(one)["/tags/*/t"]["count"] == tags


def test_a_graph_of_an_earlier_release():
    graph = next((ROOT / "tests/released").rglob("*.report.json"))
    report = read_json(graph)
    description = described(graph.parent / report["files"][0])
    assert {one["name"]: one["count"] for one in description["classes"]} == report["classes"]
    assert "Build it again" in run("describe", graph.parent / report["files"][0]).stdout


def test_a_doubt_goes_when_the_config_is_changed_by_hand():
    started()
    assert [doubt["command"][1] for doubt in described("Customer")["doubts"]].count("type") == 2
    refinement = Path("schemas/refinements/Customer.refine.json")
    write(refinement, read_json(refinement) | {"drop": ["joined"]})
    assert "type" not in [doubt["command"][1] for doubt in described("Customer")["doubts"]]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["g.nq", "Custmer"], "Did you mean 'Customer'? [NAME_UNKNOWN]"),
        (["other.nq"], "[REPORT_MISSING]"),
        (["missing/"], "[INPUT_MISSING]"),
        ([], "[CONFIG_MISSING]"),
    ],
)
def test_what_is_not_there(words, said):
    dump(**SHOP)
    run("build", "in", "-o", "g.nq")
    assert said in run("describe", *words, status=2).stderr


def test_a_damaged_report():
    dump(**SHOP)
    run("build", "in", "-o", "g.nq")
    report = read_json("g.report.json")
    report["description"]["classes"][0]["links"] = 7
    write("g.report.json", json.dumps(report))
    assert "[REPORT_INVALID]" in run("describe", "g.nq", status=2).stderr
    run("build", "in", "-o", "g.nq")
