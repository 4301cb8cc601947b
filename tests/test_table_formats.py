"""SQLite, Parquet and YAML, and that each format gives the graph that JSON gives."""

import csv
import gzip
import os
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from graphs import Graph, conforms, files_in, quads_in, read_json, run, write

import squashage

BASE = "https://e.org/"
TABLES = {
    "authors": [{"id": n, "name": f"Author {n}", "born": f"19{n}0-01-02"} for n in range(1, 6)],
    "books": [
        {"id": n, "title": f"Book {n}", "author_id": n % 5 + 1, "price": n + 0.25, "pages": n * 40 or None}
        for n in range(12)
    ],
}  # fmt: skip


def built(source, **options):
    report = squashage.build(source, "out.nq", base=BASE, **options)
    return Graph("out.nq", report, vocabulary=f"{BASE}vocab/")


def database(script, name="shop.db"):
    with closing(sqlite3.connect(name)) as connection:
        connection.executescript(script)
    return name


def edges(graph):
    short = [
        [term.value.removeprefix(BASE).partition("/")[2] for term in q.triple] for q in graph.quads
    ]
    linked = [quad.object.value.startswith(f"{BASE}id/") for quad in graph.quads]
    return {" ".join(edge) for edge, is_a_link in zip(short, linked, strict=True) if is_a_link}


def save(ending, name, rows):
    if ending == "csv":
        with open(f"in/{name}.csv", "w", newline="") as file:
            csv.writer(file).writerows([rows[0], *map(dict.values, rows)])
    elif ending == "parquet":
        pq.write_table(pa.Table.from_pylist(rows), f"in/{name}.parquet", row_group_size=5)
    elif ending == "yaml":
        write(f"in/{name}.yaml", yaml.safe_dump(rows, sort_keys=False))
    else:
        with closing(sqlite3.connect("in/all.sqlite")) as connection, connection:
            connection.execute(f"CREATE TABLE {name} ({', '.join(rows[0])})")
            marks = ", ".join(f":{key}" for key in rows[0])
            connection.executemany(f"INSERT INTO {name} VALUES ({marks})", rows)


@pytest.mark.parametrize("ending", ["csv", "parquet", "yaml", "sqlite"])
def test_each_format_gives_the_graph_that_json_gives(ending):
    Path("in").mkdir()
    for name, rows in TABLES.items():
        write(f"json/{name}.json", rows)
        save(ending, name, rows)
    expected = built("json")
    assert expected.report["links"]["resolved"] == 12
    os.rename("out.nq", "expected.nq")
    graph = built("in")
    assert (set(graph.quads), graph.report["warnings"]) == (set(expected.quads), [])
    assert conforms()
    run("init", "in", "--base", BASE, "-o", "out.nq")
    run("build")
    run("verify", "out.nq")
    run("diff", "expected.nq", "out.nq")
    assert "Author" in run("describe", "in").stdout


def test_declared_keys_are_believed_whatever_they_are_called():
    graph = built(
        database("""
        CREATE TABLE t1 (id INT, w TEXT PRIMARY KEY, kind TEXT);
        CREATE TABLE t2 (id INT, w TEXT PRIMARY KEY, kind TEXT);
        CREATE TABLE log (a INT, b INT, x TEXT REFERENCES T1, y INT REFERENCES t2(ID), PRIMARY KEY (b, a));
        CREATE TABLE notes (n INTEGER PRIMARY KEY, p INT, q INT, z INT REFERENCES gone,
            FOREIGN KEY (p, q) REFERENCES log (a, b));
        CREATE TABLE extras (n INTEGER PRIMARY KEY REFERENCES notes, ok BOOLEAN, image BLOB);
        INSERT INTO t1 VALUES (1, 'u', 'Cat'), (2, 'v', 'Dog');
        INSERT INTO t2 VALUES (1, 'u', 'Cat');
        INSERT INTO log VALUES (1, 2, 'v', 1), (2, 1, 'lost', NULL);
        INSERT INTO notes VALUES (7, 1, 2, 5);
        INSERT INTO extras VALUES (7, 1, x'00ff');
        """)
    )
    assert graph.report["classes"] == {"Extra": 1, "Log": 2, "Note": 1, "T1": 2, "T2": 1}
    assert edges(graph) == {
        "Log/2/1 x T1/v",
        "Log/2/1 y T2/u",
        "Note/7 p Log/2/1",
        "Extra/7 n Note/7",
    }
    assert "lost" in graph.all("x")
    assert graph.all("ok") + graph.all("image") == [("true", "boolean"), "AP8="]
    assert "declares it as a foreign key" in run("describe", "out.nq", "--json").stdout
    run("verify", "out.nq", "shop.db", "--base", BASE)


def test_two_databases_keep_their_own_keys():
    Path("in").mkdir()
    for name in ("north", "south"):
        script = f"""
        CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT, boss INT REFERENCES users);
        INSERT INTO users VALUES (1, '{name} Ann', NULL), (2, '{name} Bo', 1);"""
        database(script, f"in/{name}.db")
    assert edges(built("in")) == {
        f"User/{name}.db/2 boss User/{name}.db/1" for name in ("north", "south")
    }


def test_a_database_is_left_as_it_is_and_what_is_only_in_its_log_is_read():
    Path("in").mkdir()
    name = database(
        "PRAGMA journal_mode=WAL; CREATE TABLE a (n); INSERT INTO a VALUES (1)", "in/a?#.db"
    )
    before = files_in("in")
    assert built("in").report["records"]["read"] == 1
    assert files_in("in") == before
    with closing(sqlite3.connect(name)) as writer:
        writer.executescript("INSERT INTO a VALUES (2)")
        assert built(name).report["records"]["read"] == 2


def test_what_else_a_database_or_its_ending_may_hold():
    name = database("""
        CREATE TABLE "a/b ""c" (n); INSERT INTO "a/b ""c" VALUES (1), (CAST(x'ff' AS TEXT));
        CREATE VIEW again AS SELECT * FROM "a/b ""c";
        CREATE VIRTUAL TABLE posts USING fts5(body); INSERT INTO posts VALUES ('Hello');
        CREATE VIRTUAL TABLE words USING fts5(body, content=posts);
        CREATE TABLE posts_stat (n); INSERT INTO posts_stat VALUES (1);""")
    write("in/shop.db.gz", gzip.compress(Path(name).read_bytes()))
    write("in/Thumbs.db", b"\xd0\xcf\x11\xe0")
    write("in/pets.db", '{"id": 1}\n{"id": 2}\n')
    graph = built("in")
    assert sorted(graph.report["classes"].values()) == [1, 1, 1, 2]
    assert (graph.all("body"), graph.report["records"]["quarantined"]) == (["Hello"], 1)
    assert graph.warning("DATABASE_NOT_READ")["fields"] == {"Thumbs.db": 1, "shop.db.gz": 1}
    config = {"input": {"exclude": "posts_stat"}}
    assert squashage.build(name, "out.nq", config=config)["records"]["read"] == 3
    for junk in ("junk.sqlite", "junk.parquet"):
        said = run("build", write(junk, "junk" * 99), status=2).stderr
        assert f"{junk}: cannot be read" in said


def test_one_row_that_holds_a_table_is_still_a_row():
    pq.write_table(pa.table({"grid": [[[1, 2], [3, 4]]]}), "boards.parquet")
    assert built("boards.parquet").report["classes"] == {"Board": 1}


def test_parquet_keeps_its_types_and_its_nesting():
    table = {
        "id": [1, 2],
        "price": pa.array([Decimal("1.10"), None], pa.decimal128(5, 2)),
        "share": pa.array([0.1, None], pa.float32()),
        "day": [date(2024, 2, 29), None],
        "at": [datetime(2024, 2, 29, 8, tzinfo=UTC), None],
        "exact": pa.array([1_000_000_001, None], pa.timestamp("ns", "UTC")),
        "site": [{"town": "Ayr", "tags": ["a", "b"]}, None],
    }
    pq.write_table(pa.table(table), "things.parquet")
    graph = built("things.parquet")
    assert [graph.all(key) for key in ("price", "share", "day", "at", "exact", "town")] == [
        [("1.10", "decimal")],
        [("0.1", "decimal")],
        [("2024-02-29", "date")],
        [("2024-02-29T08:00:00Z", "dateTime")],
        [("1970-01-01T00:00:01.000000001Z", "dateTime")],
        ["Ayr"],
    ]
    assert any(quad.object.value.endswith("#record=2") for quad in quads_in("out.prov.nq"))


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("no", "no"),
        ("On", "On"),
        ("12:30", "12:30"),
        ("1_000", "1_000"),
        ("007", "007"),
        ("-007", "-007"),
        ("0x1F", ("31", "integer")),
        ("1.10", ("1.10", "decimal")),
        ("True", ("true", "boolean")),
        ("'true'", "true"),
        ("!!str 5", "5"),
        ("!!python/name:os.system x", "x"),
    ],
)
def test_yaml_is_that_of_version_1_2(written, value):
    write("a.yml", f"v: {written}\n")
    squashage.build("a.yml", "out.nq", config={"ontology": {"baseIri": BASE}})
    assert Graph("out.nq", vocabulary=BASE).all("v") == [value]


def test_documents_are_records_and_a_broken_one_costs_no_other():
    text = "%YAML 1.2\n---\nid: 1\n---\nid: [2\n---\n# none\n---\nid: 3\n...\nid: 4\n---\n- id: 5\n- id: 6\n"
    graph = built(write("things.yaml", text))
    assert sorted(graph.all("id")) == [(n, "integer") for n in "13456"]
    (failed,) = map(read_json, Path("quarantine").glob("*/*"))
    assert (failed["error"]["code"], failed["source"]["line"]) == ("YAML_INVALID", 4)
    assert failed["text"] == "---\nid: [2\n"


def test_the_tables_of_one_document_are_found_with_their_aliases_and_merges():
    text = """
    towns:
      - &usual {id: 1, name: Ayr, land: Scotland}
      - {<<: *usual, id: 2, name: Oban}
    rivers:
      - {id: 1, name: Doon, town_id: 1, source: !Ref Loch}
      - {id: 2, name: Awe, town_id: 2}
    """
    graph = built(write("atlas.yaml", text))
    assert graph.report["classes"] == {"River": 2, "Town": 2}
    assert (graph.all("land"), graph.report["links"]["resolved"]) == (["Scotland"] * 2, 2)
    assert graph.all("%21Ref") + graph.all("!Ref") == ["Loch"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)), "YAML_ALIASES_TOO_LARGE"),
        ("a: &a [*a]\n", "YAML_INVALID"),
        ("a: " + "[" * 220 + "]" * 220, "RECORD_TOO_DEEP"),
    ],
    ids=["blows up", "holds itself", "too deep"],
)  # fmt: skip
def test_yaml_that_has_no_end_is_refused(text, code):
    assert code in run("build", write("a.yaml", text), status=2).stderr
