"""The tables of `input.records`, their envelopes, `input.where` and named dumps."""

import json
import re
from decimal import Decimal
from unittest import mock

import pytest
from graphs import (
    ROOT,
    Graph,
    I,
    V,
    build,
    config,
    counts,
    files_in,
    lines,
    quarantined,
    run,
    spawn,
    write,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from test_sources import tricky_text, values

from squashage import SquashageError
from squashage.config.checking import convert
from squashage.config.model import Input
from squashage.sources import batches
from squashage.sources.files import InputFile
from squashage.sources.json_text import scanner
from squashage.sources.reader import Reader
from squashage.sources.shaping.tables import Reading

DERIVED = "http://www.w3.org/ns/prov#wasDerivedFrom"
TRACED = {"provenance": {"detail": "record"}}
KEYED = {"at": "/*", "add": {"id": "$key"}}


def read_all(dump, table, reach=1 << 20, name="a.json", **more):
    """A file's records by number and its kept envelope, in batches of at most `reach` bytes."""
    data = (dump if isinstance(dump, str) else json.dumps(dump)).encode()
    reading = Reading(convert({"basePath": "in", "records": table} | more, Input, "test"))
    found, envelope, before = {}, set(), 0
    with mock.patch.object(batches, "BATCH_BYTES", reach), mock.patch.object(scanner, "STRETCH", 7):
        for batch in batches.cut([InputFile(name, "", "", len(data), content=data)], reading):
            batch.records_before, reader = before, Reader(reading)
            # As a worker that cannot see the file gets it.
            records = list(reader.records(batches.with_content(batch)))
            before += len(records) + reader.filtered
            found |= {r.number: r.failure.code if r.failure else r.data for r in records}
            kept = reader.leftovers.kept.get(name, ())
            envelope |= {(part.key, json.dumps(part.value)) for part in kept}
    return found, envelope


def read(dump, table, **options):
    return list(read_all(dump, table, **options)[0].values())


def built(dump, table, output=TRACED, **more):
    write("in/a.json", dump)
    return build(input={"records": table} | more, output=output)


def examples():
    page = (ROOT / "docs" / "input.md").read_text(encoding="utf-8")
    rows = page.partition("| Table | File | Record |\n")[2].partition("\n\n")[0].split("\n")[1:]
    assert len(rows) >= 11
    return [re.findall("`([^`]+)`", row) for row in rows]


@pytest.mark.parametrize("row", examples(), ids=lambda row: row[0])
def test_each_example_in_the_docs(row):
    table, dump, *records = map(json.loads, row)
    for reach in range(1, len(row[1]) + 1):
        assert read(dump, table, reach=reach) == records, reach
    graph = built(dump, table)
    assert graph.report["records"]["projected"] == len(records)
    assert graph.warning("INPUT_KEY_UNUSED") is None


def rows_of(records):
    return [[record["a"], record["b"]] for record in records]


def columns_of(records, spell=lambda cells: cells):
    return {name: spell([record[name] for record in records]) for name in "ab"}


def by_key(items):
    return {f"k{n}": item for n, item in enumerate(items)}


def with_keys(records):
    return [record | {"id": key} for key, record in by_key(records).items()]


def with_positions(records):
    return [record | {"n": n} for n, record in enumerate(records)]


def with_table(records):
    return [record | {"t": "T"} for record in records]


def as_tree(records):
    first, *rest = with_keys(records)
    return [first | {"kids": rest}]


def out_of_tree(records):
    first, *rest = with_keys(records)
    return [first | {"kids": [record["id"] for record in rest]}, *rest]


AROUND = {"at": "/rows/*", "add": {"t": "/about/name"}}
# The table, the file that holds some records, what is read from it, and its envelope.
LAYOUTS = {
    "keyed": (KEYED, by_key, with_keys, {}),
    "keyed with a version": (
        KEYED,
        lambda rs: {"v": 2} | by_key(rs) | {"by": "me"},
        with_keys,
        {"v": 2, "by": "me"},
    ),
    "keyed twice": (
        {"at": "/*/*", "add": {"t": "/*/$key", "id": "$key"}},
        lambda rs: {"v": 2, "T": by_key(rs), "U": {}},
        lambda rs: with_table(with_keys(rs)),
        {"v": 2},
    ),
    "value before": (
        AROUND,
        lambda rs: {"about": {"name": "T"}, "rows": rs},
        with_table,
        {"about": {"name": "T"}},
    ),
    "value after": (
        AROUND,
        lambda rs: {"rows": rs, "about": {"name": "T"}},
        with_table,
        {"about": {"name": "T"}},
    ),
    "tables in a list": (
        {"at": "/*/data/*", "add": {"t": "/*/name"}},
        lambda rs: [{"data": rs[:1], "name": "T"}, {"name": "U", "data": rs[1:]}],
        lambda rs: [r | {"t": "U" if n else "T"} for n, r in enumerate(rs)],
        [("name", "T"), ("name", "U")],
    ),
    "tables by name": (
        {"at": "/*/data"},
        lambda rs: {"v": 2, "T": {"data": rs}, "tags": [1, 2]},
        list,
        [("v", 2), ("tags", 1), ("tags", 2)],
    ),
    "positions": ({"at": "/r/*", "add": {"n": "$key"}}, lambda rs: {"r": rs}, with_positions, {}),
    "rows": (
        {"at": "/data/*", "columns": "/columns/*/name"},
        lambda rs: {"data": rows_of(rs), "columns": [{"name": "a"}, {"name": "b"}]},
        list,
        {"columns": [{"name": "a"}, {"name": "b"}]},
    ),
    "rows under a header": (
        {"at": "/*", "columns": "/0"},
        lambda rs: [["a", "b"], *rows_of(rs)],
        list,
        {},
    ),
    "columns": (
        {"byColumn": True, "add": {"n": "$key"}},
        lambda rs: columns_of(rs) | {"v": 2},
        with_positions,
        {"v": 2},
    ),
    "keyed columns": (
        {"at": "/d", "byColumn": True, "add": {"id": "$key", "t": "/name"}},
        lambda rs: {"d": columns_of(rs, by_key), "name": "T"},
        lambda rs: with_table(with_keys(rs)),
        {"name": "T"},
    ),
    "tree": ({"tree": {"children": "kids"}}, as_tree, out_of_tree, {}),
}
some_records = st.lists(
    st.fixed_dictionaries({"a": values, "b": tricky_text}), min_size=1, max_size=5
)
PLAIN = [{"a": n, "b": text} for n, text in enumerate(['"]', "BAD", "\\", "},"])]


def expected_envelope(layout):
    envelope = LAYOUTS[layout][3]
    pairs = envelope.items() if isinstance(envelope, dict) else envelope
    return {(key, json.dumps(value)) for key, value in pairs}


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=settings().max_examples // 4)
@given(some_records, st.integers(1, 120), st.sampled_from([None, 1]))
def test_records_numbers_and_envelope_are_the_same_at_any_batch_size(
    layout, records, reach, indent
):
    table, spell, plain, _ = LAYOUTS[layout]
    text = json.dumps(spell(records), indent=indent)
    expected = dict(enumerate(plain(records), 1)), expected_envelope(layout)
    assert read_all(text, table, reach) == expected
    assert read_all(text, table) == expected


@pytest.mark.parametrize("layout", [layout for layout in LAYOUTS if layout != "tree"])
def test_a_broken_element_costs_only_itself(layout):
    table, spell, plain, _ = LAYOUTS[layout]
    text = json.dumps(spell(PLAIN)).replace('"BAD"', "oops")
    expected = dict(enumerate(plain(PLAIN), 1)) | {2: "JSON_INVALID"}, expected_envelope(layout)
    for reach in range(1, len(text) + 1):
        assert read_all(text, table, reach) == expected, reach


def test_a_broken_child_costs_its_tree_and_no_other():
    text = '[{"id": 1, "kids": [{"id": oops}]}, {"id": 2, "kids": [{"id": 3}]}]'
    found = read(text, {"tree": {"children": "kids"}})
    assert found == ["JSON_INVALID", {"id": 2, "kids": [3]}, {"id": 3}]


ROWS = {"at": "/*", "columns": ["a", "b"]}
CASES = {
    "no pointer fits": (KEYED, '{"a": 1, "b": 2} {"a": 3}', [{"a": 1, "b": 2}, {"a": 3}]),
    "no column": ({"byColumn": True}, {"a": 1, "b": 2}, [{"a": 1, "b": 2}]),
    "ragged columns": (
        {"byColumn": True},
        {"a": [1, 2], "b": [3], "c": []},
        [{"a": 1, "b": 3}, {"a": 2}],
    ),
    "columns of both kinds": (
        {"byColumn": True},
        {"a": [1, 2], "b": {"0": 3, "1": 4}},
        [{"a": 1, "b": 3}, {"a": 2, "b": 4}],
    ),
    "short and long rows": (ROWS, [[1], [1, 2, 3]], [{"a": 1}, {"a": 1, "b": 2, "column3": 3}]),
    "a repeated header": (ROWS, [["a", "b"], [1, 2], ["a", "b"]], [{"a": 1, "b": 2}]),
    "a header of numbers": ({"at": "/*", "columns": "/0"}, [[7, 8], [1, 2]], [{"7": 1, "8": 2}]),
    "numbered columns": (
        {"at": "/data/*", "columns": "/columns"},
        {"columns": [0, 1], "data": [[0, 1]]},
        [{"0": 0, "1": 1}],
    ),
    "a row on each line": ({"columns": ["a"]}, '["a"]\n[1]\n[2]\n', [{"a": 1}, {"a": 2}]),
    "no names": ({"at": "/d/*", "columns": "/c"}, {"c": 5, "d": [[1]]}, ["COLUMNS_MISSING"]),
    "file and folder": (
        {"add": {"f": "$file", "d": "$folder"}},
        {},
        [{"f": "old.towns", "d": "north"}],
    ),
    "a value that is a record too": (
        {"at": "/*", "add": {"m": "/meta"}},
        {"meta": {"v": 1}, "x": {}},
        [{"v": 1, "m": {"v": 1}}, {"m": {"v": 1}}],
    ),
    "wrappers in turn": (
        {"unwrap": ["/a", "/b"]},
        [{"a": {"b": {"c": 1}}}, {"a": 5}],
        [{"c": 1}, {"a": 5}],
    ),
    "children with no id stay": (
        {"tree": {"children": "k", "from": "/n"}},
        {"n": 1, "k": [{"n": 2, "k": [{"n": 3}]}, {"x": 1}, 7, {"n": 4}]},
        [{"n": 1, "k": [2, {"x": 1}, 7, 4]}, {"n": 2, "k": [3]}, {"n": 3}, {"n": 4}],
    ),
    "keys apply in order": (
        {"at": "/*", "columns": ["w"], "unwrap": "/w", "typedValues": "mongodb"}
        | {"add": {"n": "$key"}, "tree": {"children": "k"}},
        [[{"k": [{"id": {"$oid": "f"}}]}]],
        [{"k": ["f"], "n": 0}, {"id": "f"}],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_odd_tables(case):
    table, dump, expected = CASES[case]
    for reach in (1, 9, 1 << 20):
        options = {"name": "x/north/old.towns.JSON.gz"}
        assert read(dump, table, reach=reach, **options) == expected, reach


def test_a_table_holds_in_its_files_only():
    tables = [KEYED | {"files": ["maps", "!old.*"]}, {"files": "*.jsonl", "unwrap": "/x"}]
    dump = {"x": {"n": 1}}
    assert read(dump, tables, name="maps/a.json") == [{"n": 1, "id": "x"}]
    assert read(dump, tables, name="maps/old.json") == read(dump, tables) == [dump]
    assert read(dump, tables, name="b.jsonl") == [{"n": 1}]


def typed(format_name, value):
    return read({"v": value}, {"typedValues": format_name})[0]["v"]


@pytest.mark.parametrize(
    ("format_name", "value", "plain"),
    [
        ("mongodb", {"$oid": "5f1d"}, "5f1d"),
        ("mongodb", {"$numberInt": "-7"}, -7),
        ("mongodb", {"$numberLong": "9007199254740993"}, 2**53 + 1),
        ("mongodb", {"$numberDouble": "1.0"}, Decimal("1.0")),
        ("mongodb", {"$numberDouble": "-Infinity"}, Decimal("-Infinity")),
        ("mongodb", {"$numberDecimal": "0." + "1" * 33 + "0"}, Decimal("0." + "1" * 33 + "0")),
        ("mongodb", {"$date": "2020-01-02T03:04:05.6Z"}, "2020-01-02T03:04:05.6Z"),
        ("mongodb", {"$date": {"$numberLong": "-1"}}, "1969-12-31T23:59:59.999Z"),
        ("mongodb", {"$date": 86_400_000}, "1970-01-02T00:00:00Z"),
        (
            "mongodb",
            {"$binary": {"base64": "AAECAwQFBgcICQoLDA0ODw==", "subType": "04"}},
            "00010203-0405-0607-0809-0a0b0c0d0e0f",
        ),
        ("mongodb", [{"a": {"$numberInt": "1"}}], [{"a": 1}]),
        ("dynamodb", {"S": "007"}, "007"),
        ("dynamodb", {"N": "1.50"}, Decimal("1.50")),
        ("dynamodb", {"N": "9" * 38}, 10**38 - 1),
        ("dynamodb", {"BOOL": False}, False),
        ("dynamodb", {"NULL": True}, None),
        ("dynamodb", {"SS": ["a", "b"]}, ["a", "b"]),
        ("dynamodb", {"NS": ["1", "2.0"]}, [1, Decimal("2.0")]),
        ("dynamodb", {"L": [{"S": "a"}, {"M": {"S": {"N": "1"}}}]}, ["a", {"S": 1}]),
    ],
)
def test_typed_values_are_exact(format_name, value, plain):
    assert repr(typed(format_name, value)) == repr(plain)


@pytest.mark.parametrize(
    ("format_name", "value"),
    [
        ("mongodb", {"$regularExpression": {"pattern": "a", "options": "i"}}),
        ("mongodb", {"$timestamp": {"t": 1, "i": 2}}),
        ("mongodb", {"$binary": {"base64": "AAE=", "subType": "00"}}),
        ("mongodb", {"$date": {"$numberLong": "soon"}}),
        ("mongodb", {"$numberLong": "1_000"}),
        ("mongodb", {"$oid": "5f1d", "note": "x"}),
        ("mongodb", {"S": "a"}),
        ("dynamodb", {"N": "many"}),
        ("dynamodb", {"NS": ["1", "x"]}),
        ("dynamodb", {"NULL": False}),
        ("dynamodb", {"S": 1}),
    ],
)
def test_what_has_no_exact_plain_form_stays(format_name, value):
    assert typed(format_name, value) == value


def test_each_key_that_finds_nothing_is_named():
    idle = {"unwrap": "/w", "typedValues": "mongodb", "tree": {"children": "k"}}
    tables = [{"at": "/r/*", "add": {"t": "/name", "n": "$key"}} | idle, {"files": "b.json"}]
    assert set(built({"r": [{"id": 1}]}, tables).warning("INPUT_KEY_UNUSED")["fields"]) == {
        *(f"input.records[0].{key}" for key in ("add.t", "unwrap /w", "typedValues", "tree")),
        "input.records[1]",
    }


def test_no_field_is_overwritten():
    dump = {"a": {"id": "x"}, "b": {"id": "b"}, "7": {"id": 7}, "c": {"id": None}}
    graph = built(dump, KEYED)
    assert graph.all("id") == ["x", "b", ("7", "integer"), "c"]
    assert graph.warning("FIELD_NOT_ADDED")["fields"] == {"input.records.add.id": 1}
    graph = built([{"n": False}], {"at": "/*", "add": {"n": "$key"}})
    assert graph.warning("FIELD_NOT_ADDED")["fields"] == {"input.records.add.n": 1}


KIT = {"name": "Tools", "tags": ["a"], "values": [{"id": 1}]}


def envelope():
    return Graph("out.prov.nq").nodes.get(I + "source/a.json")


def test_the_envelope_is_named_or_else_kept():
    graph = built(KIT, "/values", keepEnvelope=False)
    assert graph.warning("ENVELOPE_KEYS_LEFT_OUT")["fields"] == {"/name": 1, "/tags": 1}
    assert envelope() is None
    assert built(KIT, "/values").warning("ENVELOPE_KEYS_LEFT_OUT") is None
    assert envelope() == {V + "name": ["Tools"], V + "tags": [('["a"]', "JSON")]}
    graph = built(KIT, "/values", {"provenance": {"detail": "none"}})
    assert graph.warning("ENVELOPE_KEYS_LEFT_OUT")["fields"] == {"/name": 1, "/tags": 1}


def adding(at, source):
    return {"at": at, "add": {"from": source}}


@pytest.mark.parametrize("reach", [1, 30, 1 << 20])
@pytest.mark.parametrize(
    ("dump", "table", "named"),
    [
        ([KIT, KIT], adding("/*/values/*", "/*/name"), {"/*/tags": 2}),
        (KIT, adding("/values", "/tags/*"), {"/name": 1}),
        ({"m": {"a": 1}, "r": [{}]}, adding("/r", "/m/a"), {}),
        ({"m": {"a": 1, "b": 2}, "r": [{}]}, adding("/r", "/m/a"), {"/m": 1}),
        ([{"page": 1}, [{}]], adding("/1/*", "/0/page"), {}),
        ({"name": "T", "id": [1]}, {"byColumn": True, "add": {"from": "/name"}}, {}),
        ({"c": ["id"], "r": [[1]]}, {"at": "/r/*", "columns": "/c"}, {}),
    ],
)
def test_what_the_records_took_is_not_named_as_left_out(dump, table, named, reach):
    with mock.patch.object(batches, "BATCH_BYTES", reach):
        warning = built(dump, table, keepEnvelope=False).warning("ENVELOPE_KEYS_LEFT_OUT")
    assert (warning["fields"] if warning else {}) == named


def test_a_value_beside_no_records_is_named_as_left_out():
    dump = [{"name": "shop"}, {"name": "empty", "data": []}, {"name": "towns", "data": [{"id": 1}]}]
    graph = built(dump, adding("/*/data/*", "/*/name"), keepEnvelope=False)
    assert graph.warning("ENVELOPE_KEYS_LEFT_OUT")["fields"] == {"/*/name": 2}


def test_what_the_records_took_stays_in_a_kept_envelope():
    built(KIT, adding("/values", "/name"))
    assert envelope()[V + "name"] == ["Tools"]


def test_an_envelope_past_its_size_is_named():
    graph = built({"a": "x" * 200_000, "b": "y" * 70_000} | KIT, "/values")
    assert graph.warning("ENVELOPE_KEYS_LEFT_OUT")["fields"] == {"/b": 1}
    assert set(envelope()) == {V + "a", V + "name", V + "tags"}


def test_a_single_value_among_keyed_records_is_envelope():
    built({"version": 2, "a": {}}, KEYED)
    assert (envelope(), quarantined()) == ({V + "version": [("2", "integer")]}, [])


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ({"byColumn": True, "columns": ["a"]}, "Remove 'columns'"),
        ({"at": "/r", "add": {"id": "$key"}}, r"add\.id: these records lie under no key"),
        ({"add": {"id": "$path"}}, "stands for nothing"),
        ({"add": {"id": "/name"}}, "does not lie around"),
        ({"at": "/r/*", "add": {"id": "/r/*/name"}}, "does not lie around"),
        ({"at": "/r/*", "add": {"id": "/*/name"}}, "does not lie around"),
        ({"at": "/r/*", "add": {"id": "/s/$key"}}, "does not lie around"),
        ({"at": "/r/*", "add": {"id": "name"}}, r"add\.id: 'name' is not a JSON Pointer"),
        ({"at": "/r/*", "columns": "/r"}, "columns: /r does not lie around"),
        ({"at": "r"}, r"input\.records\.at"),
        ({"typedValues": "bson"}, "typedValues"),
        ({"tree": {}}, "children"),
        ({"unwarp": "/a"}, "unwarp"),
    ],
)
def test_a_table_that_makes_no_sense_is_refused(table, said):
    with pytest.raises(SquashageError, match=said):
        built({"r": [{}]}, table)


NORTH = {"path": "/region", "equals": "North"}
TOWNS = [{"id": n, "region": "North" if n % 3 == 0 else "South"} for n in range(1, 10)]


@pytest.mark.parametrize("reach", [70, 1 << 20])
def test_where_leaves_records_out_and_the_others_keep_their_places(reach, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", reach)
    table = {"unwrap": "/f"}
    graph = built([*({"f": town} for town in TOWNS), 7], table, where=NORTH)
    assert graph.report["records"] == counts(read=4, projected=3, quarantined=1, filtered=6)
    sources = [str(source) for source in Graph("out.prov.nq").all(DERIVED)]
    assert sources == [f"{I}source/a.json#record={n}" for n in (3, 6, 9)]
    assert quarantined()[0]["source"]["index"] == 10
    write(
        "squashage.config.json",
        config(input={"records": table, "where": NORTH}, output=TRACED),
    )
    assert '"North"' in (said := run("explain", "in/a.json:9").stdout)
    assert "record 9" in said
    assert "input.where leaves that out" in run("explain", "in/a.json:8", status=2).stderr


def test_a_where_that_holds_for_nothing_stops_the_run_and_an_idle_path_is_named():
    with pytest.raises(SquashageError, match=r"input\.where.*none of the 9 records"):
        build(TOWNS, input={"where": NORTH | {"equals": "East"}})
    graph = build(TOWNS, input={"where": {"any": [NORTH, {"path": "/regoin", "exists": True}]}})
    assert list(graph.warning("INPUT_KEY_UNUSED")["fields"]) == ["input.where /regoin"]
    with pytest.raises(SquashageError, match=r"input\.where"):
        build(TOWNS, input={"where": {"path": "/region"}})


def test_named_dumps_keep_local_folders_out_of_the_provenance():
    write("a/b/lands/x/one.json", {"k": {}})
    write("c/cities.jsonl", lines([{"id": 1}, {"id": 2}]))
    dumps = {"countries": "a/b/lands", "cities.jsonl": "c/cities.jsonl"}
    build(input={"basePath": dumps, "records": KEYED | {"files": "countries/x/*"}}, output=TRACED)
    assert [source.removeprefix(I + "source/") for source in Graph("out.prov.nq").all(DERIVED)] == [
        "cities.jsonl#line=1",
        "cities.jsonl#line=2",
        "countries/x/one.json#record=1",
    ]


def large_tables(count=900):
    """Writes three files of several batches each, and returns the `input` that reads them."""
    texts = [f"text {n} " * 520 for n in range(count)]
    write("in/keyed.json", {f"k{n}": {"text": text} for n, text in enumerate(texts)} | {"v": 2})
    write("in/columns.json", {"text": texts, "id": [f"c{n}" for n in range(count)]})
    rows = [{"id": f"r{n}", "text": text} for n, text in enumerate(texts)]
    write("in/around.json", {"rows": rows, "name": "Row"})
    tables = [
        KEYED | {"files": "keyed.json"},
        {"files": "columns.json", "byColumn": True, "add": {"n": "$key"}},
        {"files": "around.json", "at": "/rows/*", "add": {"_type": "/name", "n": "$key"}},
    ]
    where = {"path": "/id", "notIn": ["k3", "c3", "r3"]}
    return {"records": tables, "where": where}


def test_one_worker_and_two_give_the_same_bytes():
    reading = large_tables()
    for workers in "12":
        output = TRACED | {"path": f"{workers}/g.nq"}
        write("squashage.config.json", config(input=reading, output=output))
        spawn("build", "--workers", workers)
    one, two = files_in("1"), files_in("2")
    assert one == two
    graph = Graph("2/g.nq")
    assert len(graph.subjects()) == 3 * 899
    assert graph.values("c899", "n") == graph.values("r899", "n") == [("899", "integer")]
    assert graph.values("c899", "text") == graph.values("k899", "text") == ["text 899 " * 520]
    assert str(*Graph("2/g.prov.nq").values("k899", DERIVED)).endswith("keyed.json#record=900")
