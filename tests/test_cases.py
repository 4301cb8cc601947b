"""Ordinary inputs that converters often get wrong, through `build DUMP`, in N-Quads and JSON-LD."""

import json
from pathlib import Path

import pytest
import rdflib
from graphs import RDF, SH, Graph, conforms, lines, quarantined, rdflib_graph, run, write

VOCAB, ID = "https://e.org/vocab/", "https://e.org/id/"


@pytest.fixture(params=["nq", "jsonld"])
def built(request):
    def build(text, name="dump.json", status=0):
        out = f"out.{request.param}"
        source = write(name, text) if text is not None else name
        run("build", source, "-o", out, "--base", "https://e.org/", status=status)
        graph = Graph(out, json.loads(Path("out.report.json").read_text()), VOCAB)
        graph.path = out
        graph.shapes = Graph(f"out.ontology.{request.param}", vocabulary=VOCAB)
        assert conforms(out)
        return graph

    return build


def min_counts(graph, key):
    shapes = [
        s
        for s, about in graph.shapes.nodes.items()
        if VOCAB + key in map(str, about.get(SH + "path", []))
    ]
    return [count for shape in shapes for count in graph.shapes.values(shape, SH + "minCount")]


def test_uneven_siblings(built):
    graph = built('[{"id":1,"c":{"a":"x"}},{"id":2,"c":{"a":"y","b":"z"}}]')
    assert (len(graph.subjects()), graph.all("a"), graph.all("b")) == (2, ["x", "y"], ["z"])


def test_empty_array_beside_data(built):
    graph = built('{"id":1,"c":{"tags":[],"size":"L"}}')
    assert (graph.all("size"), graph.all("tags")) == (["L"], [])


def test_missing_key(built):
    graph = built('[{"id":1,"url":"http://e.org/a"},{"id":2}]')
    assert len(graph.subjects()) == 2
    assert (min_counts(graph, "url"), min_counts(graph, "id")) == ([], [("1", "integer")])


def test_null(built):
    graph = built('[{"id":1,"a":null},{"id":2,"a":7}]')
    assert (graph.all("a"), min_counts(graph, "a")) == ([("7", "integer")], [])


def test_falsy_values(built):
    graph = built('{"id":1,"s":"","n":0,"b":false}')
    assert [graph.all(key) for key in "snb"] == [[""], [("0", "integer")], [("false", "boolean")]]


def test_empty_link(built):
    graph = built('[{"id":1,"url":"http://e.org/a"},{"id":2,"url":""}]')
    assert graph.subjects() == [ID + "Dump/1", ID + "Dump/2"]
    assert graph.all("url") == ["http://e.org/a", ""]


def test_precision(built):
    graph = built('{"id":1,"x":2.0000000000000001,"y":0.00000001,"z":1.10}')
    digits = ["2.0000000000000001", "0.00000001", "1.10"]
    assert [graph.all(key) for key in "xyz"] == [[(text, "decimal")] for text in digits]


def test_big_integers(built):
    graph = built('{"id":9007199254740993,"n":10000000000000000000000001}')
    assert graph.values(ID + "Dump/9007199254740993", "n") == [
        ("10000000000000000000000001", "integer")
    ]


def test_dates(built):
    graph = built('[{"id":1,"d":"2024-02-29"},{"id":2,"d":"2023-03-01"}]')
    assert graph.all("d") == [("2024-02-29", "date"), ("2023-03-01", "date")]


def test_dates_mixed_with_date_times(built):
    graph = built('[{"id":1,"d":"2024-02-29"},{"id":2,"d":"2023-03-01T10:00:00"}]')
    assert graph.all("d") == [("2024-02-29", "date"), ("2023-03-01T10:00:00", "dateTime")]


def test_near_dates(built):
    graph = built('[{"id":1,"d":"2023-02-30"},{"id":2,"d":"2024-03-01 10:00:00"}]')
    assert graph.all("d") == ["2023-02-30", "2024-03-01 10:00:00"]


@pytest.mark.parametrize("ending", ["nq", "nt", "ttl", "trig", "jsonld"])
def test_escaping(ending):
    text = 'say "hi"\nC:\\new\t\x00\u2028\x85\x7f\r\x08😀 ^^<x> .'
    run(
        "build",
        write("dump.json", {"id": 1, "t": text}),
        "-o",
        f"out.{ending}",
        "--base",
        "https://e.org/",
    )
    assert Graph(f"out.{ending}", vocabulary=VOCAB).all("t") == [text]
    assert list(rdflib_graph(f"out.{ending}").objects(None, rdflib.URIRef(VOCAB + "t"))) == [
        rdflib.Literal(text)
    ]


def test_ids_that_need_escaping(built):
    graph = built('[{"id":"blue whale"},{"id":"age>5"},{"id":"age%3E5"}]')
    assert graph.subjects() == [
        f"{ID}Dump/{tail}" for tail in ("blue%20whale", "age%3E5", "age%253E5")
    ]


def test_ids_in_other_scripts(built):
    graph = built('[{"id":"Åsa"},{"id":"Asa"},{"id":"東京"}]')
    assert graph.subjects() == [f"{ID}Dump/{tail}" for tail in ("Åsa", "Asa", "東京")]


def test_awkward_keys(built):
    graph = built('{"id":1,"home town":{"zip code":"01234"},"a.b":1,"a":{"b":2},"a/b":3,"":4}')
    assert graph.all("zip%20code") == ["01234"]
    assert [graph.all(key)[0][0] for key in ("a.b", "b", "a%2Fb", "~empty")] == list("1234")


def test_keys_that_look_special(built):
    graph = built(
        '{"id":1,"graph":"g","properties":"p","$ref":"r","@id":"x","@type":"y","xsd":"d","vocab":"v"}'
    )
    keys = ("graph", "properties", "%24ref", "%40id", "%40type", "xsd", "vocab")
    assert [graph.all(key) for key in keys] == [[letter] for letter in "gprxydv"]


def test_order(built):
    graph = built('{"id":1,"rolls":[6,1,6]}')
    assert graph.all("rolls") == [("6", "integer"), ("1", "integer")]
    (sequence,) = graph.all("rolls:seq")
    assert [graph.values(sequence, f"{RDF}_{n}")[0][0] for n in (1, 2, 3)] == list("616")


def test_coordinates(built):
    assert built('{"id":1,"line":[[0,1],[1,0]]}').all("line") == [("[[0,1],[1,0]]", "JSON")]


def test_one_field_with_several_types(built):
    graph = built('[{"id":1,"v":["a","b"]},{"id":2,"v":6},{"id":3,"v":{"w":1}}]')
    assert graph.all("v")[:3] == ["a", "b", ("6", "integer")]
    assert graph.values(graph.all("v")[3], "w") == [("1", "integer")]


@pytest.mark.parametrize("nested", [pytest.param(False, marks=pytest.mark.full), True])
def test_a_wide_record(built, nested):
    fields = [{f"f{k}": f"v{n} {k}" for k in range(60)} for n in range(100)]
    graph = built([{"id": n} | ({"in": wide} if nested else wide) for n, wide in enumerate(fields)])
    assert all(len(graph.all(f"f{k}")) == 100 for k in range(60))
    assert graph.all("urn:squashage:key") == []


@pytest.mark.parametrize("count", [40, 1000, pytest.param(3000, marks=pytest.mark.full)])
def test_a_map(built, count):
    graph = built([{"id": n, "by": {f"u{n + 17}": {"n": 1}}} for n in range(count)])
    assert graph.all("urn:squashage:key") == [f"u{n + 17}" for n in range(count)]
    assert len({quad.predicate for quad in graph.quads}) == 5


def test_stable_output():
    records = [{"a": n, "b": {"c": [n, {"d": n}]}} for n in range(5)]
    run("init", write("dump.jsonl", lines(records)))
    run("build", "-o", "before.nq")
    write("dump.jsonl", lines([{"a": 99, "b": {"c": []}}, *records]))
    run("build", "-o", "after.nq")
    assert set(Graph("before.nq").quads) < set(Graph("after.nq").quads)


def test_one_id_in_two_classes(built):
    graph = built('[{"type":"user","id":1,"login":"a"},{"type":"post","id":1,"title":"b"}]')
    assert graph.subjects() == [ID + "User/1", ID + "Post/1"]


def test_half_an_emoji(built):
    graph = built('[{"id":1,"t":"cut \\ud83d"},{"id":2,"t":"whole"}]', status=1)
    (failed,) = quarantined()
    assert "surrogate" in failed["error"]["message"]
    assert (failed["text"], graph.all("t")) == ('{"id":1,"t":"cut \\ud83d"}', ["whole"])


def test_the_same_content_in_two_classes(built):
    for name in ("likes", "bookmarks"):
        write(f"dump/{name}.jsonl", '{"user":1,"post":2}\n')
    graph = built(None, "dump")
    assert (len(graph.subjects()), graph.report["classes"]) == (2, {"Bookmark": 1, "Like": 1})


def test_an_error_page_saved_as_data(built):
    path = built('{"id":1}').path
    before = Path(path).read_bytes()
    result = run("build", write("dump.json", "<html>502</html>"), "-o", path, status=2)
    assert "HTML" in result.stderr
    assert Path(path).read_bytes() == before


def test_a_cut_off_last_line(built):
    graph = built('{"id":1}\n{"id":2}\n{"id":3,"na', "dump.jsonl", status=1)
    (failed,) = quarantined()
    assert (len(graph.subjects()), failed["source"]["line"], failed["text"]) == (
        2,
        3,
        '{"id":3,"na',
    )
