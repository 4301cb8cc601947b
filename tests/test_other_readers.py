"""What is valid RDF, and still trips some parser or misleads its reader."""

from pathlib import Path

import pytest
from graphs import I, Iri, build, quads_in


def test_turtle_spells_out_the_datatype_of_an_integer_past_64_bits():
    numbers = {"a": 2**63 - 1, "b": 2**63, "c": -(2**63) - 1, "d": -5}
    graph = build([{"id": 1} | numbers], output={"path": "out.ttl"})
    text = Path("out.ttl").read_text()
    assert [key for key, number in numbers.items() if f'"{number}"^^xsd:integer' in text] == [
        "b",
        "c",
    ]
    assert [int(graph.all(key)[0][0]) for key in numbers] == list(numbers.values())


@pytest.mark.parametrize(
    ("identity", "tail"),
    [
        ("./a.py", "~./a.py"),
        ("a/../b", "a/~../b"),
        ("https://x.org/a/./b", "https://x.org/a/~./b"),
        (".hidden/a..b", ".hidden/a..b"),
        ("a?to=../b", "a?to=../b"),
    ],
)
def test_dots_between_slashes_are_marked_in_a_subject_and_in_a_minted_target(identity, tail):
    links = {"engine": "reference", "links": [{"from": "/to", "onDangling": "mint"}]}
    assert build([{"id": identity}]).subjects() == [I + tail]
    graph = build([{"id": 1, "to": identity}], enrichment={"entityLink": links})
    assert graph.all("to") == [Iri(I + tail)]


def test_no_record_is_derived_from_itself():
    records = [
        {"id": url, "_source": {"url": "https://x.org/1"}}
        for url in ("https://x.org/1", "https://x.org/2")
    ]
    build(records, output={"provenance": {"detail": "record"}})
    derived = [
        (q.subject.value, q.object.value)
        for q in quads_in("out.prov.nq")
        if q.predicate.value.endswith("DerivedFrom")
    ]
    assert [pair for pair in derived if "x.org" in pair[1]] == [
        ("https://x.org/2", "https://x.org/1")
    ]
