"""`squashage.build` with frames, Python's own values, and a config."""

import subprocess
import sys
import uuid
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from graphs import Graph, I, Iri, config, run, write

import squashage

VOCAB, ID = "https://e.org/vocab/", "https://e.org/id/"
FULL = {
    "id": 1,
    "name": "Ann",
    "height": 1.7,
    "price": Decimal("1.10"),
    "born": date(1990, 1, 2),
    "seen": datetime(2024, 5, 1, 8, tzinfo=UTC),
    "wakes": time(6, 30),
    "sleeps": timedelta(days=1),
    "tags": ["a", "b"],
    "home": {"city": "Łódź"},
    "active": True,
}
ROWS = [FULL, dict.fromkeys(FULL) | {"id": 2}]
FRAMES = {
    "dicts": list,
    "pandas": pd.DataFrame,
    "pandas with nullable types": lambda rows: pd.DataFrame(rows).convert_dtypes(),
    "pandas with an index": lambda rows: pd.DataFrame(rows).set_index("id"),
    "pandas from Arrow": lambda rows: pa.Table.from_pylist(rows).to_pandas(),
    "pandas on Arrow": lambda rows: pa.Table.from_pylist(rows).to_pandas(
        types_mapper=pd.ArrowDtype
    ),
    "pandas in chunks": lambda rows: [pd.DataFrame([row]) for row in rows],
    "Polars": pl.DataFrame,
    "lazy Polars": pl.LazyFrame,
    "Arrow": pa.Table.from_pylist,
    "an Arrow batch": pa.RecordBatch.from_pylist,
    "an Arrow stream": lambda rows: pa.Table.from_pylist(rows).to_reader(1),
}


def built(source, **options):
    report = squashage.build(source, "out.nq", name="users", base="https://e.org/", **options)
    return Graph("out.nq", report, VOCAB)


def fields(graph, subject):
    about = graph.nodes[ID + subject]
    return {name.removeprefix(VOCAB): about[name] for name in about if name.startswith(VOCAB)}


@pytest.mark.parametrize("kind", FRAMES)
def test_rows_become_typed_records_and_a_missing_value_gives_nothing(kind):
    graph = built(FRAMES[kind](ROWS))
    assert fields(graph, "User/1") == {
        "id": [("1", "integer")],
        "name": ["Ann"],
        "height": [("1.7", "decimal")],
        "price": [("1.10", "decimal")],
        "born": [("1990-01-02", "date")],
        "seen": [("2024-05-01T08:00:00Z", "dateTime")],
        "wakes": [("06:30:00", "time")],
        "sleeps": [("P1D", "duration")],
        "tags": ["a", "b"],
        "tags:seq": [Iri(ID + "User/1#/tags")],
        "home": [Iri(ID + "User/1#/home")],
        "active": [("true", "boolean")],
    }
    assert graph.all("city") == ["Łódź"]
    assert fields(graph, "User/2") == {"id": [("2", "integer")]}


@pytest.mark.parametrize("convert", [pd.DataFrame, pa.table, pl.from_pandas])
def test_nanoseconds_and_large_integers_are_exact(convert):
    moment = "2024-05-01T08:00:00.123456789"
    frame = pd.DataFrame({"id": [2**62 + 1], "x": [0.5], "at": [pd.Timestamp(moment)]})
    graph = built(convert(frame))
    assert graph.all("at") + graph.all("id") == [(moment, "dateTime"), (str(2**62 + 1), "integer")]


@pytest.mark.parametrize(
    ("value", "wanted"),
    [
        (np.int64(7), [("7", "integer")]),
        (np.float32(0.5), [("0.5", "decimal")]),
        (np.float32(0.1), [("0.1", "decimal")]),
        (np.timedelta64(-3, "M"), [("-P3M", "duration")]),
        # Berlin was then 53 minutes and 28 seconds ahead of Greenwich.
        (
            datetime(1880, 1, 1, 12, tzinfo=ZoneInfo("Europe/Berlin")),
            [("1880-01-01T11:06:32Z", "dateTime")],
        ),
        (np.bool_(True), [("true", "boolean")]),
        (np.array(["a", "b"]), ["a", "b"]),
        (np.datetime64("2024-05-01"), [("2024-05-01", "date")]),
        (np.datetime64("NaT", "ns"), []),
        (pd.Timedelta(-1500, "ns"), [("-PT0.0000015S", "duration")]),
        (pd.Period("2024Q2"), ["2024Q2"]),
        (pd.NA, []),
        (pd.NaT, []),
        (float("nan"), [("NaN", "double")]),
        (uuid.UUID(int=1), ["00000000-0000-0000-0000-000000000001"]),
        (Path("a/b"), ["a/b"]),
        (b"ab", ["YWI="]),
    ],
    ids=repr,
)
def test_a_value_in_a_dict(value, wanted):
    assert built([{"id": 1, "v": value}]).all("v") == wanted


def test_a_row_with_a_value_that_has_no_json_is_quarantined_alone():
    report = built(pd.DataFrame({"id": [1, 2], "v": ["a", object()]})).report
    assert (report["records"]["projected"], report["records"]["quarantined"]) == (1, 1)


def test_the_index_and_columns_of_a_grouped_frame_are_fields():
    sales = pd.DataFrame({"shop": ["a", "a", "b"], "price": [1, 5, 2]})
    graph = built(sales.groupby("shop").agg({"price": ["max"]}))
    assert (graph.all("shop"), graph.all("price_max")) == (
        ["a", "b"],
        [("5", "integer"), ("2", "integer")],
    )
    assert built(sales[sales.price > 1]).all("index") == [("1", "integer"), ("2", "integer")]


def test_two_columns_of_one_name_are_refused():
    for frame in (pd.DataFrame([[1, 2]], columns=["a", "a"]), pa.table([[1], [2]], ["a", "a"])):
        with pytest.raises(squashage.SquashageError, match="two columns are called 'a'"):
            built(frame)


def test_an_index_that_shares_a_name_with_a_column_is_never_dropped_unless_it_is_equal():
    sales = pd.DataFrame({"shop": ["a", "a", "b"], "day": [1, 2, 1]})
    graph = built(sales.groupby("shop").agg({"shop": ["count"]}))
    assert graph.all("shop") == ["a", "b"]
    with pytest.raises(squashage.SquashageError, match="two columns are called 'shop'"):
        built(sales.groupby("shop").agg({"shop": "count"}))
    graph = built(sales.set_index(["shop", "day"], drop=False).drop(columns="day"))
    assert (graph.all("shop"), len(graph.all("day"))) == (["a", "a", "b"], 3)


NARROW = pa.table(
    {
        "id": [1, 2],
        "one": pa.array([0.1, None], pa.float32()),
        "many": pa.array([[0.2], None], pa.list_(pa.float32())),
        "fixed": pa.array([[0.3], None], pa.list_(pa.float32(), 1)),
        "box": pa.array([{"inner": 0.7}, None], pa.struct({"inner": pa.float32()})),
    }
)


@pytest.mark.parametrize(
    "frame",
    [NARROW, pl.from_arrow(NARROW), NARROW.to_pandas(types_mapper=pd.ArrowDtype)],
    ids=["Arrow", "Polars", "pandas on Arrow"],
)
def test_a_32_bit_float_has_the_digits_that_it_was_given_with(frame):
    graph = built(frame)
    found = [graph.all(name) for name in ("one", "many", "fixed", "inner")]
    assert found == [[(digits, "decimal")] for digits in ("0.1", "0.2", "0.3", "0.7")]
    assert fields(graph, "User/2") == {"id": [("2", "integer")]}


@pytest.mark.parametrize(
    ("column", "wanted"),
    [
        (pd.array([0.1, None], "float32"), [("0.1", "decimal")]),
        (pd.array([0.1, None], "Float32"), [("0.1", "decimal")]),
        (pd.Categorical([7, None]), [("7", "integer")]),
        (np.array(["12000-01-01", "NaT"], "M8[s]"), [("12000-01-01T00:00:00", "dateTime")]),
        (
            pd.arrays.ArrowExtensionArray(pa.array([1500, None], pa.time64("ns"))),
            [("00:00:00.000001500", "time")],
        ),
    ],
)
def test_a_column_of_pandas(column, wanted):
    assert built(pd.DataFrame({"id": [1, 2], "v": column})).all("v") == wanted


@pytest.mark.parametrize(
    ("odd", "plain"),
    [
        ({np.int64(1): "a", np.str_("b"): "c"}, {"1": "a", "b": "c"}),
        ({True: "a", None: "b", 1.5: "c"}, {"true": "a", "null": "b", "1.5": "c"}),
        ({date(2024, 5, 1): "a"}, {"2024-05-01": "a"}),
    ],
)
def test_keys_become_text(odd, plain):
    assert built([{"id": 1, "v": odd}]).quads == built([{"id": 1, "v": plain}]).quads


def test_an_arrow_map_in_pandas_is_an_object():
    table = pa.table({"id": [1], "v": pa.array([[("city", "Oslo")]], pa.map_("string", "string"))})
    assert built(table.to_pandas(types_mapper=pd.ArrowDtype)).all("city") == ["Oslo"]


def test_a_polars_column_may_be_named_like_a_pattern():
    frame = pl.DataFrame({"id": [1], "^a$": pl.Series([0]).cast(pl.Datetime("ns"))})
    assert built(frame).all("%5Ea%24") == [("1970-01-01T00:00:00", "dateTime")]


@pytest.mark.parametrize(
    "frame",
    [
        pl.LazyFrame({"id": [1]}).select("nope"),
        pl.DataFrame({"day": pl.Series([10**8], dtype=pl.Int32).cast(pl.Date)}),
        pa.table({"day": pa.array([10**8], pa.date32())}),
    ],
    ids=["a bad plan", "a far day in Polars", "a far day in Arrow"],
)
def test_a_frame_that_cannot_be_read_is_one_of_our_errors(frame):
    with pytest.raises(squashage.SquashageError) as raised:
        built(frame)
    assert raised.value.code == "FRAME_INVALID"


@pytest.mark.parametrize("bad", [object(), {object(), 1}, {1: "a", "1": "b"}, {(1, 2): "a"}])
def test_a_bad_row_in_a_dict_of_frames_is_quarantined_alone(bad):
    users = pd.DataFrame({"id": [1, 2, 3], "v": ["a", bad, "c"]})
    report = built({"users": users, "posts": pl.DataFrame({"id": [1], "title": ["T"]})}).report
    assert report["classes"] == {"Post": 1, "User": 2}
    assert [(one["code"], one["count"]) for one in report["quarantine"]] == [("RECORD_NOT_JSON", 1)]


def test_a_list_of_dicts_beside_a_frame_is_a_table_too():
    source = {"users": pd.DataFrame({"id": [1]}), "posts": [{"id": 1}, {"id": 2}], "version": 3}
    assert built(source).report["classes"] == {"Post": 2, "User": 1}


@pytest.mark.parametrize("gather", [iter, set])
def test_paths_are_files_in_any_collection(gather):
    write("in/users.json", [{"id": 1}, {"id": 2}])
    write("in/posts.json", [{"id": 1, "title": "T"}])
    assert built(gather(Path("in").glob("*.json"))).report["classes"] == {"Post": 1, "User": 2}


def test_a_dict_of_frames_is_linked_though_pandas_made_floats_of_the_keys():
    users = pl.DataFrame({"id": [1, 2], "name": ["Ann", "Bob"]})
    graph = built(
        {"users": users, "posts": pd.DataFrame({"id": [1, 2, 3], "user_id": [2, None, 1]})}
    )
    assert graph.report["classes"] == {"Post": 3, "User": 2}
    assert graph.all("user_id") == [Iri(ID + "User/2"), Iri(ID + "User/1")]


def test_the_frame_libraries_are_not_imported():
    code = (
        "import sys, squashage; squashage.build([{'id': 1}], 'g.nq'); squashage.query('g.nq', 'ASK {}');"
        "print({'pandas', 'polars', 'pyarrow', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_config_builds_its_own_dump_or_the_source_in_its_place():
    write("users.json", [{"id": 1, "name": "Ann"}])
    run("init", "users.json", "--base", "https://e.org/")
    other = write("other.json", [{"id": 2, "name": "Bob"}])
    for source, key in ((None, 1), (other, 2), (pd.DataFrame({"id": [3], "name": ["Cy"]}), 3)):
        report = squashage.build(source, "g.ttl", config="squashage.config.jsonc")
        assert Graph("g.ttl", report).subjects() == [f"{ID}User/{key}"]


def test_a_config_as_a_dict_needs_no_input_beside_a_source():
    settings = config()
    del settings["input"]
    squashage.build([{"id": 5}], config=settings)
    assert Graph("out.nq").subjects() == [I + "5"]
    assert "input" not in settings


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({}, "INPUT_MISSING"),
        ({"config": config(), "id_from": "/id"}, "USAGE"),
        ({"config": 7}, "CONFIG_INVALID"),
        ({"config": {}}, "CONFIG_INVALID"),
    ],
)
def test_what_cannot_be_built_is_refused(options, code):
    with pytest.raises(squashage.SquashageError) as raised:
        squashage.build(**options)
    assert raised.value.code == code


def test_a_named_tuple_is_a_record():
    users = pd.DataFrame({"id": [1, 2], "height": [1.5, None]})
    settings = config()
    del settings["input"]
    squashage.build(users.itertuples(index=False), config=settings)
    graph = Graph("out.nq")
    assert graph.subjects() == [I + "1", I + "2"]
    assert graph.all("height") == [("1.5", "decimal")]


def test_a_config_may_be_a_file_url():
    path = write("my config.json", config())
    squashage.build([{"id": 5}], config=Path(path).absolute().as_uri())
    assert Graph("out.nq").subjects() == [I + "5"]


@pytest.mark.parametrize(("graph", "store"), [("a\0.nq", None), ("a.nq", "st\0re")])
def test_a_path_with_a_nul_is_refused(graph, store):
    with pytest.raises(squashage.SquashageError, match="NUL"):
        squashage.query(graph, "ASK {}", store=store)
