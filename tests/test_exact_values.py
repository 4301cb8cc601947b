"""Columns, frames, languages and datatypes: each value arrives as what it was."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyoxigraph as ox
import pytest
from graphs import RDFS, SH, Graph, build, conforms, lines, run, surveyed, write
from test_nothing_lost import refined

import squashage


def of_python(source):
    report = squashage.build(source, "out.nq", base="https://e.org/")
    assert not report["quarantine"]
    return Graph("out.nq", report, "https://e.org/vocab/")


def rows(*names):
    pattern = "; ".join(f":{name} ?{name}" for name in names)
    found = squashage.query("out.nq", f"SELECT * {{ ?s {pattern} }}")
    return sorted(tuple(row[name] for name in names) for row in found)


def texts(values):
    return [value[0] if type(value) is tuple else value for value in values]


# Columns.


@pytest.mark.parametrize("is_surveyed", [False, True])
@pytest.mark.parametrize("others", [range(2999, -1, -1), [n for n in range(3000) if n % 10]])
def test_columns_need_not_list_their_keys_alike(others, is_surveyed):
    table = {
        "a": {str(n): f"{n}{'x' * 400}" for n in range(3000)},
        "b": {str(n): f"{n}{'y' * 400}" for n in others},
    }
    by_column = {"input": {"records": {"byColumn": True, "add": {"id": "$key"}}}}
    report = squashage.build(
        write("t.json", table), "out.nq", config=None if is_surveyed else by_column
    )
    assert list(report["classes"].values()) == [3000]
    assert rows("a", "b") == sorted((table["a"][key], b) for key, b in table["b"].items())


def test_columns_that_are_out_of_step_and_too_large_are_refused(monkeypatch):
    monkeypatch.setattr("squashage.sources.json_text.cutter.LARGEST_RECORD", 1 << 20)
    keys = list(map(str, range(3000)))
    table = {"a": dict.fromkeys(keys, "x" * 400), "b": dict.fromkeys(keys[::-1], "y" * 400)}
    with pytest.raises(squashage.SquashageError, match="same keys in one order"):
        build(json.dumps(table), input={"records": {"byColumn": True}})


def test_a_small_frame_that_pandas_saved_is_its_rows():
    surveyed(pd.DataFrame({"name": ["Ash", "Elm", "Oak"], "h": [3, 2, 1]}).to_json(), "trees.json")
    assert rows("name", "h") == [("Ash", 3), ("Elm", 2), ("Oak", 1)]


# Frames.


def test_only_an_index_that_counts_the_rows_is_left_out():
    names = {"name": ["Ash", "Ash", "Elm"]}
    of_python(pd.DataFrame(names, index=[101, 205, 307]))
    assert rows("index", "name") == [(101, "Ash"), (205, "Ash"), (307, "Elm")]
    graph = of_python(pd.DataFrame(names, index=[0, 1, 2]))
    assert (len(graph.subjects()), graph.all("index")) == (3, [])


def test_a_series_keeps_its_keys():
    marks = pd.Series({"math": 3, "art": 5})
    of_python(marks)
    assert rows("index", "value") == [("art", 5), ("math", 3)]
    graph = of_python([{"id": 1, "marks": marks, "plain": pd.Series(["b", "a"])}])
    assert rows("math", "art") == [(3, 5)]
    assert graph.all("plain") == ["b", "a"]


def test_a_series_of_dicts_is_those_records():
    of_python(pd.Series([{"id": 1, "n": 2}, {"id": 2, "n": 3}]))
    assert rows("id", "n") == [(1, 2), (2, 3)]


def test_two_tables_cannot_have_one_name():
    with pytest.raises(squashage.SquashageError, match="same text"):
        squashage.build({1: pd.DataFrame({"a": [1]}), "1": pd.DataFrame({"b": [1]})})


NANOSECONDS = pl.Series([1500])


@pytest.mark.parametrize(
    ("frame", "text"),
    [
        (pd.DataFrame({"v": pd.Categorical(np.float32([0.1]))}), "0.1"),
        (pa.table({"v": pa.array([0.1], pa.float32()).dictionary_encode()}), "0.1"),
        (pd.DataFrame({"v": [pd.Period("2024-05-10", "2D")]}), "2024-05-10/2024-05-11"),
        (pd.DataFrame({"v": [pd.Period("2024", "Y-JUN")]}), "2023-07-01/2024-06-30"),
        (pd.DataFrame({"v": [pd.Period("2024-05-10 08", "h")]}), "2024-05-10T08:00:00/2024-05-10T09:00:00"),
        (pd.DataFrame({"v": [pd.Period("2024-05", "M")]}), "2024-05"),
        (pl.DataFrame({"v": NANOSECONDS.cast(pl.Duration("ns"))}), "PT0.0000015S"),
        (pl.DataFrame({"v": (-NANOSECONDS).cast(pl.Duration("ns"))}), "-PT0.0000015S"),
        (pl.DataFrame({"v": NANOSECONDS.cast(pl.Time)}), "00:00:00.000001500"),
        (pl.DataFrame({"v": pl.Series([[1500]]).cast(pl.List(pl.Datetime("ns")))}), "1970-01-01T00:00:00.000001500"),
        (pl.DataFrame({"v": pl.Series([[-1500]]).cast(pl.List(pl.Datetime("ns", "UTC")))}), "1969-12-31T23:59:59.999998500+00:00"),
        (pa.table({"v": pa.array([[1500]], pa.list_(pa.time64("ns")))}), "00:00:00.000001500"),
    ],
)  # fmt: skip
def test_a_value_of_a_frame_keeps_its_digits_and_its_span(frame, text):
    assert texts(of_python(frame).all("v")) == [text]


# Languages.


def tags_in(graph):
    return {quad.object.language for quad in graph.quads if isinstance(quad.object, ox.Literal)} - {
        None
    }


@pytest.mark.parametrize(
    "other",
    [{"key": "menu.hall"}, {"id": "a1"}, {"id": "hall"}, {"lat": "north"}, {"sr-lat": "Dvorana"}, {"zh-CHS": "大厅"}],
)  # fmt: skip
def test_a_key_that_is_no_language_stays_a_field(other):
    labels = [other | {"en": text, "de": "Saal", "fr": "Salle"} for text in ("Hall", "Room")]
    graph = surveyed(lines({"n": n, "label": one} for n, one in enumerate(labels)), "data.jsonl")
    ((key, value),) = other.items()
    assert graph.all(key) == [value, value]
    assert tags_in(graph) == set()


def test_rarer_languages_are_tagged_among_others():
    label = dict.fromkeys(["en", "de", "fr", "id", "fil", "zh-yue"], "Aula")
    graph = surveyed(lines({"id": n, "label": label} for n in (1, 2)), "data.jsonl")
    assert tags_in(graph) == {"en", "de", "fr", "id", "fil", "yue"}


def test_a_translation_names_no_class():
    labels = [
        {"en": "Hall", "fr": "Salle", "it": "Sala", "de": "Saal"},
        {"en": "Door", "de": "Tür"},
    ]
    graph = surveyed(lines({"id": n, "label": one} for n, one in enumerate(labels)), "data.jsonl")
    assert list(graph.report["classes"].values()) == [2]
    assert ("Tür", "@de") in graph.all(RDFS + "label")


def test_add_takes_its_language_from_a_key():
    addition = {"predicate": "skos:prefLabel", "text": "{/names/*}", "language": "$key"}
    graph = refined({"names": {"en": "Dawn", "de": "Morgen", "other": "Eos"}}, {"add": [addition]})
    labels = graph.all("http://www.w3.org/2004/02/skos/core#prefLabel")
    assert labels == [("Dawn", "@en"), ("Morgen", "@de"), "Eos"]


# Datatypes.


def test_a_time_finer_than_nanoseconds_stays_text():
    nine, twelve = "2024-05-10T08:00:00.123456789Z", "2024-05-10T08:00:00.123456789012Z"
    graph = surveyed({"id": 1, "nine": nine, "twelve": twelve})
    assert (graph.all("nine"), graph.all("twelve")) == ([(nine, "dateTime")], [twelve])


VALID = [
    *[("date", "-0044-03-15"), ("date", "12024-01-01"), ("date", "0000-02-29")],
    *[("dateTime", "2024-05-10T24:00:00"), ("time", "24:00:00"), ("time", "24:00:00.0Z")],
    *[("gYear", "2024Z"), ("gYear", "0000"), ("gYear", "2024-05:00")],
    *[("gYearMonth", "2024-05+02:00"), ("gMonthDay", "--05-10Z"), ("double", "+INF")],
]
INVALID = [
    ("date", "-0001-02-29"),
    ("time", "24:00:01"),
    ("gYear", "02024"),
    ("gMonthDay", "--02-30Z"),
]


def test_all_that_xsd_allows_is_typed():
    cases = dict(enumerate(VALID + INVALID))
    write("c.json", {"input": {"basePath": "in"}, "output": {"path": "out.nq"}})
    write("in/a.json", {f"v{n}": text for n, (_, text) in cases.items()})
    datatypes = {f"v{n}": f"xsd:{name}" for n, (name, _) in cases.items()}
    write("schemas/refinements/Generic.refine.json", {"datatype": datatypes})
    run("bootstrap", "--config", "c.json")
    graph = Graph("out.nq", vocabulary="https://squashage.dev/vocabulary/out#")
    expected = [(text, name) for name, text in VALID] + [text for _, text in INVALID]
    assert [graph.all(f"v{n}")[0] for n in cases] == expected
    assert f"{SH}datatype" in Path("out.ontology.nq").read_text()
    run("validate", "out.nq")


def test_a_patch_leaves_a_store_with_the_value_that_stays():
    for name, values in (("old", "[1.1, 1.10]"), ("new", "[1.1]")):
        run(
            "build",
            write(f"{name}.json", f'{{"id": 1, "v": {values}}}'),
            "--name",
            "x",
            "-o",
            f"{name}.nq",
        )
    store = ox.Store()
    store.load(path="old.nq")
    for row in run("diff", "old.nq", "new.nq", "--format", "patch", status=1).stdout.splitlines()[
        1:-1
    ]:
        (quad,) = ox.parse(row[2:], ox.RdfFormat.N_QUADS)
        (store.add if row[0] == "A" else store.remove)(quad)
    fresh = ox.Store()
    fresh.load(path="new.nq")
    assert set(store) == set(fresh)


def test_an_array_of_language_maps_conforms():
    titles = [{"en": "Hall", "de": "Saal"}, {"en": "Door", "de": "Tür"}]
    squashage.build([{"id": n, "titles": titles} for n in (1, 2)], "out.nq")
    assert conforms()


@pytest.mark.parametrize(
    ("frame", "field", "expected"),
    [
        (pd.Series([0, 0, 0, 1, 1, 2]).value_counts(), "index", [0, 1, 2]),
        (
            pa.table(pd.DataFrame({"v": ["a", "a"]}, pd.RangeIndex(7, 9, name="room"))),
            "room",
            [7, 8],
        ),
    ],
)
def test_an_index_that_says_something_is_a_field(frame, field, expected):
    squashage.build(frame, "out.nq")
    rows = squashage.query("out.nq", f"SELECT ?n {{ ?s :{field} ?n }} ORDER BY ?n")
    assert [row["n"] for row in rows] == expected
