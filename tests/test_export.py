"""`export`."""

import csv
import json
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from graphs import ROOT, I, build, run, write

import squashage

LINKS = {"entityLink": {"engine": "reference", "links": [{"from": "/**/owner"}]}}
RECORDS = [
    {"_type": "Person", "id": 1, "name": "=1+1", "born": "1990-01-02", "iri": "mine"},
    {"_type": "Person", "id": 2, "name": "Łucja\nB", "-x": -5, "at": "2024-01-01T09:00:00+09:00"},
    {
        "_type": "Pet",
        "id": 3,
        "owner": 1,
        "price": 1.5,
        "site": {"town": "Ayr", "owner": 2},
        "rolls": [10, None, 30],
        "toys": [{"kind": "ball", "owner": 2}, {"kind": "rope", "new": True}],
    },
    {"_type": "Pet", "id": 4, "price": 20, "big": 10**30, "mixed": 1},
    {"_type": "Pet", "id": 5, "big": 1, "mixed": "one"},
]


@pytest.fixture
def graph():
    build(RECORDS, enrichment=LINKS)


def rows(name):
    with open(f"tables/{name}.csv", encoding="utf-8", newline="") as file:
        return [{key: cell for key, cell in row.items() if cell} for row in csv.DictReader(file)]


def test_a_table_for_each_class_and_one_of_edges(graph):
    assert "3 tables" in run("export", "out.nq", "-o", "tables").stderr
    ann, lucja = rows("Person")
    assert (ann["iri"], ann["iri_"], ann["name"]) == (f"{I}1", "mine", "'=1+1")
    assert (lucja["name"], lucja["'-x"]) == ("Łucja\nB", "-5")
    pet = rows("Pet")[0]
    assert (pet["owner"], pet["site.town"], pet["site.owner"]) == (f"{I}1", "Ayr", f"{I}2")
    assert json.loads(pet["rolls"]) == [10, None, 30]
    assert json.loads(pet["toys"]) == [{"kind": "ball", "owner": f"{I}2"}, RECORDS[2]["toys"][1]]
    assert [list(edge.values()) for edge in rows("edges")] == [
        [f"{I}3", "Pet", field, f"{I}{target}", "Person"]
        for field, target in [("owner", 1), ("site.owner", 2), ("toys.owner", 2)]
    ]


def test_parquet_has_types_where_they_lose_nothing():
    squashage.build([{key: one[key] for key in one if key != "owner"} for one in RECORDS], "out.nq")
    run("export", "out.nq", "-o", "tables", "--format", "parquet")
    people, pets = (
        pq.read_table(f"tables/{name}.parquet").to_pydict() for name in ("Person", "Pet")
    )
    assert (people["name"][0], people["born"]) == ("=1+1", [date(1990, 1, 2), None])
    assert people["at"] == [None, datetime(2024, 1, 1, tzinfo=UTC)]
    assert (pets["id"], pets["price"]) == ([3, 4, 5], [Decimal("1.5"), Decimal(20), None])
    assert (pets["big"], pets["mixed"]) == ([None, str(10**30), "1"], [None, "1", "one"])


def test_only_its_own_files_are_replaced_and_they_are_never_read_as_data(graph):
    write("tables/Pet.csv", "mine\nyes\n")
    assert "[OUTPUT_NOT_OURS]" in run("export", "out.nq", "-o", "tables", status=2).stderr
    Path("tables/Pet.csv").rename("tables/notes.csv")
    run("export", "out.nq", "-o", "tables")
    build(RECORDS[:2])
    run("export", "out.nq", "-o", "tables")
    names = sorted(path.name for path in Path("tables").glob("*.csv"))
    assert names == ["Person.csv", "edges.csv", "notes.csv"]
    assert squashage.build("tables", "again.nq")["classes"] == {"Note": 1}


def test_a_class_cannot_name_another_file():
    names = ["edges", "Book", "book", "..%2Fup"]
    write("g.nt", "".join(f"<urn:s{n}> a <https://e.org/{name}> .\n" for n, name in enumerate(names)).replace(" a ", " <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> "))  # fmt: skip
    run("export", "g.nt", "-o", "tables")
    written = [
        path.name.casefold() for path in Path().rglob("*.csv") if path.parent.name == "tables"
    ]
    assert (len(set(written)), rows("edges")) == (5, [])


def test_every_thing_and_link_of_the_example_is_there():
    report = squashage.build(ROOT / "examples" / "shop", "shop.ttl")
    run("export", "shop.ttl", "-o", "tables")
    assert {name: len(rows(name)) for name in report["classes"]} == report["classes"]
    assert len(rows("edges")) == report["links"]["resolved"]
