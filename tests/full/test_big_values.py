"""Values past the 16 MiB that the RDF parser takes."""

import json
from pathlib import Path

import pytest
from graphs import SH, V, build, config, lines, run, write

import squashage
from squashage import SquashageError
from squashage.graphs.graph_files import read_quads

LONG = ('a "quoted" é\\ 😀\n' + "x" * 1000) * 17_500


def shapes_for_length(length):
    lengths = f"sh:minCount 1; sh:minLength {length}; sh:maxLength {length}"
    shape = f"[] sh:targetClass <{V}A>; sh:property [sh:path <{V}text>; {lengths}] ."
    return str(write("shapes.ttl", f"PREFIX sh: <{SH}> {shape}"))


@pytest.mark.parametrize("graph", ["g.nq", "g.nt.gz", "g.ttl", "g.trig.zst", "g.jsonld"])
def test_a_long_string_is_read_whole(graph):
    shapes = shapes_for_length(len(LONG))
    records = [{"_type": "A", "id": 1, "text": LONG}]
    build_to = {"path": graph, "validate": {"shapes": shapes}}
    write("in/a.jsonl", lines(records))
    squashage.Run.from_config(config(output=build_to)).execute().result()
    run("validate", graph, "--shapes", shapes)
    found = run("query", graph, f"SELECT ?t {{ ?s <{V}text> ?t }}", "--format", "json").stdout
    assert [row["t"]["value"] == LONG for row in json.loads(found)["results"]["bindings"]] == [True]
    assert [quad.object.value == LONG for quad in read_quads(graph)].count(True) == 1
    assert "1 record" in run("viz", "--in", graph).stderr


def test_the_findings_hold_a_long_value():
    shapes = shapes_for_length(len(LONG) - 1)
    with pytest.raises(SquashageError) as raised:
        build([{"_type": "A", "id": 1, "text": LONG}], output={"validate": {"shapes": shapes}})
    assert raised.value.code == "SHACL_VIOLATIONS"
    report = read_quads("quarantine/output/out-validation.report.ttl")
    assert [q.object.value == LONG for q in report if q.predicate.value == SH + "value"] == [True]


def test_long_iris_and_the_other_spellings_of_turtle():
    tail = "%20y" * 4_500_000
    write("g.ttl", f"""<a:s> <a:p> 'it"s', <data:,{tail}>, '{tail}\\'"\\U0001F600'@en . # "\n""")
    short, iri, text = (quad.object for quad in read_quads("g.ttl"))
    assert (short.value, text.language) == ('it"s', "en")
    assert [iri.value == f"data:,{tail}", text.value == f"{tail}'\"😀"] == [True, True]


def test_what_is_still_too_long_is_named():
    Path("g.ttl").write_text('<a:s> <a:p> """' + ("x" * 999 + "\n") * 18_000 + '""" .')
    assert "RDF_TERM_TOO_LONG" in run("viz", "--in", "g.ttl", status=2).stderr
