"""What is valid RDF, and still trips some parser or misleads its reader."""

from pathlib import Path

import pytest
from graphs import build, quads_in, surveyed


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
    ("identity", "has_dots"),
    [
        ("./a.py", True),
        ("a/../b", True),
        ("..", True),
        ("https://x.org/a/./b", True),
        (".hidden/a..b", False),
        ("a?to=../b", False),
    ],
)
def test_a_subject_with_a_dot_segment_gets_a_warning(identity, has_dots):
    graph = build([{"id": identity}, {"id": "a.py"}])
    assert len(graph.subjects()) == 2
    assert bool(graph.warning("IRI_WITH_DOTS")) == has_dots


def test_a_key_or_a_minted_target_with_a_dot_segment_gets_one_too():
    links = {"engine": "reference", "links": [{"from": "/to", "onDangling": "mint"}]}
    graph = build(
        [{"id": 1, "exports": {".": "x"}, "to": "../b"}], enrichment={"entityLink": links}
    )
    assert list(graph.warning("IRI_WITH_DOTS")["fields"]) == ["Generic /exports/.", "Generic /to"]
    assert surveyed([{"id": 1, ".": "x"}]).warning("IRI_WITH_DOTS")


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
