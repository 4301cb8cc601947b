"""Published formats in their less usual forms, with no config."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from databases import ID, VOCAB, build
from graphs import RDFS, Graph, Iri, conforms, lines, run, write
from needs import lacking

import squashage

AUTHOR = {"data": {"type": "people", "id": "9"}}
PEOPLE = [{"type": "people", "id": "9", "attributes": {"name": "Ann"}}]


def built(files):
    graph = build(files)
    run("verify", "out.nq", "dump", "--base", "https://e.org/")
    assert conforms()
    return graph


def post(author):
    return {
        "type": "posts",
        "id": "1",
        "attributes": {"title": "T"},
        "relationships": {"author": author},
    }


@pytest.mark.parametrize(
    "data",
    [[post({"links": {"related": "/posts/1/author"}} | AUTHOR)], post(AUTHOR)],
    ids=["with_links", "one_object"],
)
def test_json_api(data):
    graph = built({"page.json": {"data": data, "included": PEOPLE}})
    assert graph.report["classes"] == {"Person": 1, "Post": 1}
    assert graph.values(ID + "Post/1", "author") == [Iri(ID + "Person/9")]


@pytest.mark.parametrize(
    ("spelt", "key"),
    [
        (
            lambda text: {"$binary": {"base64": text, "subType": "03"}},
            "0123456789abcdef0123456789abcdef",
        ),
        (lambda text: {"$binary": text, "$type": "04"}, "01234567-89ab-cdef-0123-456789abcdef"),
    ],
    ids=["subtype_3", "before_4.2"],
)
def test_mongodb_binary_ids(spelt, key):
    ids = ["ASNFZ4mrze8BI0VniavN7w==", "/iNFZ4mrze8BI0VniavN7w=="]
    graph = built({"parts.jsonl": lines({"_id": spelt(text), "n": 1} for text in ids)})
    assert set(graph.subjects()) == {f"{ID}Part/{key}", f"{ID}Part/fe{key[2:]}"}


def test_mongodb_dates_of_any_year():
    dates = [{"$numberLong": "253402300800000"}, {"$numberLong": "-62167219200000"}]
    dates += [1500000000000.0, "2020-01-01T00:00:00Z"]
    graph = build(
        {"logs.jsonl": lines({"_id": n, "at": {"$date": at}} for n, at in enumerate(dates))}
    )
    days = ["10000-01-01T00:00", "0000-01-01T00:00", "2017-07-14T02:40", "2020-01-01T00:00"]
    assert graph.all("at") == [(f"{day}:00Z", "dateTime") for day in days]


def test_a_dynamodb_export_with_its_manifests():
    folder = "AWSDynamoDB/01700000000000-abcd1234"
    arn = "arn:aws:dynamodb:eu-west-1:1:table/Orders"
    items = [{"Item": {"id": {"S": f"o{n}"}, "qty": {"N": str(n)}}} for n in (1, 2, 3)]
    graph = built(
        {
            f"{folder}/manifest-summary.json": {
                "version": "2020-06-30",
                "tableArn": arn,
                "itemCount": 3,
            },
            f"{folder}/manifest-files.json": {
                "itemCount": 3,
                "dataFileS3Key": f"{folder}/data/k3x7.json",
            },
            f"{folder}/data/k3x7.json": lines(items),
        }
    )
    assert graph.report["classes"] == {"Order": 3}
    assert Graph("out.prov.nq", vocabulary=VOCAB).all("tableArn") == [arn]


def test_an_incremental_dynamodb_export():
    def change(key):
        return {
            "Metadata": {"WriteTimestampMicros": {"N": "1700000000000000"}},
            "Keys": {"id": {"S": key}},
        }

    changes = [change("o1") | {"NewImage": {"id": {"S": "o1"}, "qty": {"N": "2"}}}, change("o2")]
    said = run(
        "build", write("orders.jsonl", lines(changes)), "-o", "out.nq", "--base", "https://e.org/"
    ).output
    assert Graph("out.nq", vocabulary=VOCAB).values(ID + "Order/o1", "qty") == [("2", "integer")]
    assert "deleted" in said
    where = json.loads(
        "{" + " ".join(said.split()).partition("input.where to {")[2].partition("}")[0] + "}"
    )
    run("init", "orders.jsonl")
    config = Path("squashage.config.jsonc")
    write(
        config,
        config.read_text().replace('"input": {', f'"input": {{"where": {json.dumps(where)},'),
    )
    assert "Order (1)" in run("build").output


def bulk(count):
    pairs = [
        ({"index": {"_index": "books", "_id": f"b{n}"}}, {"title": f"T{n}"}) for n in range(count)
    ]
    return write("books.jsonl", lines(line for pair in pairs for line in pair))


@pytest.mark.parametrize("count", [2, 400])
def test_elasticsearch_bulk_is_refused(count):
    assert "bulk format" in run("build", bulk(count), status=2).output


@pytest.mark.full
def test_the_fix_for_elasticsearch_bulk_works():
    if not shutil.which("jq"):
        lacking("jq is not installed")
    with pytest.raises(squashage.SquashageError) as refusal:
        squashage.build(bulk(2), "out.nq")
    subprocess.run(
        refusal.value.fix.partition(": ")[2].replace("FILE", "books.jsonl"), shell=True, check=True
    )
    assert set(built({"hits.jsonl": Path("hits.jsonl").read_text()}).subjects()) == {
        ID + "Book/b0",
        ID + "Book/b1",
    }


def test_json_ld_values_and_prefixes():
    nodes = [
        {
            "@id": "ex:a",
            "name": {"@value": "Köln", "@language": "de"},
            "near": {"@id": "https://e.org/b"},
            "founded": {"@value": "1288-06-05", "@type": "xsd:date"},
            "wards": {"@value": "9", "@type": "xsd:integer"},
        },
        {"@id": "ex:b", "name": {"@value": "Bonn", "@language": "de"}},
    ]
    graph = built(
        {
            "towns.jsonld": {
                "@context": {"ex": "https://e.org/", "@vocab": "https://e.org/"},
                "@graph": nodes,
            }
        }
    )
    assert graph.subjects() == ["https://e.org/a", "https://e.org/b"]
    said = {
        key: graph.values("https://e.org/a", key) for key in ("name", "near", "founded", "wards")
    }
    assert said == {
        "name": [("Köln", "@de")],
        "near": [Iri("https://e.org/b")],
        "founded": [("1288-06-05", "date")],
        "wards": [("9", "integer")],
    }
    assert graph.values("https://e.org/a", RDFS + "label") == [("Köln", "@de")]


def test_json_ld_blank_nodes_hold_in_their_own_file():
    def friends(one, other):
        return {
            "@graph": [
                {"@id": "_:b0", "name": one, "knows": {"@id": "_:b1"}},
                {"@id": "_:b1", "name": other},
            ]
        }

    graph = built({"a.jsonld": friends("Ann", "Al"), "b.jsonld": friends("Bo", "Bea")})
    for one, other in (("Ann", "Al"), ("Bo", "Bea")):
        assert graph.values(*graph.subjects("name", one), "knows") == [
            Iri(*graph.subjects("name", other))
        ]


@pytest.mark.parametrize("sync_id", ["_airbyte_raw_id", "_airbyte_ab_id"])
def test_airbyte(sync_id):
    def raw(rows):
        return lines(
            {sync_id: f"r{row['id']}", "_airbyte_extracted_at": 1700000000000, "_airbyte_data": row}
            for row in rows
        )

    users = [{"id": 1, "name": "Ann"}, {"id": 2, "name": "Bo"}]
    posts = [{"id": 11, "user_id": 1}, {"id": 12, "user_id": 2}]
    graph = built({"users.jsonl": raw(users), "posts.jsonl": raw(posts)})
    assert graph.values(ID + "Post/12", "user_id") == [Iri(ID + "User/2")]
    assert graph.values(ID + "User/2", RDFS + "label") == ["Bo"]


@pytest.mark.parametrize("ending", ["gltf", "tfstate", "har", "topojson"])
def test_json_under_another_ending(ending):
    graph = built(
        {f"porch.{ending}": {"version": 2, "nodes": [{"name": "Door"}, {"name": "Step"}]}}
    )
    assert sorted(graph.all("name")) == ["Door", "Step"]


def test_amounts_kept_as_text():
    rows = [("12.50", "NULL"), ("8.00", "3"), ("10.25", "4")]
    codes = {"zip": "01234", "version": "1.10", "phone_number": "5551234"}
    graph = built({"goods.jsonl": lines({"price": a, "stock": b} | codes for a, b in rows)})
    query = "SELECT (SUM(?stock) AS ?n) (COUNT(*) AS ?goods) {?s :price ?p FILTER(?p > 9) OPTIONAL {?s :stock ?stock} FILTER(BOUND(?stock))}"
    assert run("query", "out.nq", query, "--format", "csv").output.split()[1] == "4,1"
    assert graph.all("stock") == [("3", "integer"), ("4", "integer")]
    assert {key: graph.all(key)[0] for key in codes} == codes


def test_a_fragment_that_is_a_part_of_an_id_stays():
    terms = [
        {"@id": f"https://e.org/terms#t{n}", "like": {"@id": f"https://e.org/terms#t{n + 1}"}}
        for n in range(9)
    ]
    graph = built({"terms.jsonld": {"@graph": terms}})
    assert graph.all("like") == [Iri(f"https://e.org/terms#t{n + 1}") for n in range(9)]
