"""`squashage.build` with frames, Python's own values, and a config."""

import subprocess
import sys
import uuid
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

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
    assert built(sales[sales.price > 1]).all("index") == []


def test_two_columns_of_one_name_are_refused():
    for frame in (pd.DataFrame([[1, 2]], columns=["a", "a"]), pa.table([[1], [2]], ["a", "a"])):
        with pytest.raises(squashage.SquashageError, match="two columns are called 'a'"):
            built(frame)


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
