"""Keys of several fields, keys within a scope, and keys of maps, as a config says them."""

import pytest
from graphs import SH, Graph, I, Iri, config, conforms, lines, read_json, run, write

REFERENCES = "http://purl.org/dc/terms/references"


def project(files, links=(), policies=None, status=0, **sections):
    """Builds, verifies and validates. `policies` has each class's `subjectIriPolicy`."""
    for name, records in files.items():
        write(f"in/{name}", lines(records))
    if links:
        sections["enrichment"] = {"entityLink": {"engine": "reference", "links": list(links)}}
    write("squashage.config.json", config(**sections))
    for name, policy in (policies or {}).items():
        write(f"schemas/refinements/{name}.refine.json", {"subjectIriPolicy": policy})
    result = run("bootstrap", status=status)
    if status:
        return result
    run("build")
    run("verify", "out.nq")
    assert conforms()
    return Graph("out.nq", read_json("out.report.json"))


def typed(name, *records):
    return [{"_type": name} | record for record in records]


def iris(*names):
    return [Iri(I + name) for name in names]


BERTHS = typed("Berth", *({"port": port, "berth": n} for port in ("HUL", "ELY") for n in (3, 4)))
BY_PORT = {"Berth": {"from": ["/port", "/berth"], "scope": "class"}}


def test_an_identity_of_two_fields():
    graph = project({"a.jsonl": BERTHS}, policies=BY_PORT)
    assert graph.subjects() == [f"{I}Berth/{n}" for n in ("HUL/3", "HUL/4", "ELY/3", "ELY/4")]


def test_a_slash_in_a_part_does_not_make_two_keys_one():
    berths = typed("Berth", {"port": "a/b", "berth": "c"}, {"port": "a", "berth": "b/c"})
    graph = project({"a.jsonl": berths}, policies=BY_PORT)
    assert len(graph.subjects()) == 2
    assert graph.warning("SUBJECT_COLLISION") is None


def test_a_record_that_lacks_a_part_is_named_by_its_content():
    graph = project({"a.jsonl": [*BERTHS, {"_type": "Berth", "port": "HUL"}]}, policies=BY_PORT)
    assert graph.warning("SUBJECT_MISSING")["count"] == 1
    assert graph.subjects()[-1].startswith(I + "record/")


@pytest.mark.parametrize("by", [{}, {"by": ["/port", "/berth"]}], ids=["identity", "fields"])
def test_a_link_by_two_fields(by):
    calls = typed(
        "Call",
        {"id": "c1", "at": "ELY", "place": 3},
        {"id": "c2", "at": "HUL", "place": 9},
        {"id": "c3", "place": 3},
    )
    rule = {"from": ["/at", "/place"], "in": "Call", "to": "Berth"} | by
    graph = project({"a.jsonl": BERTHS + calls}, [rule], BY_PORT)
    assert graph.values("c1", "place") == iris("Berth/ELY/3")
    assert graph.values("c1", "at") == ["ELY"]
    assert graph.values("c2", "place") == [("9", "integer")]
    assert graph.values("c3", "place") == [("3", "integer")]


def test_the_first_field_may_be_the_records_and_the_last_in_an_array():
    tour = typed("Tour", {"id": "t1", "at": "HUL", "stops": [{"place": 4}, {"place": 3}]})
    rule = {"from": ["/at", "/stops/*/place"], "to": "Berth"}
    graph = project({"a.jsonl": BERTHS + tour}, [rule], BY_PORT)
    assert graph.all("place") == iris("Berth/HUL/4", "Berth/HUL/3")


def test_from_and_by_must_be_equally_long():
    rule = {"from": ["/at", "/place"], "by": "/berth"}
    result = project({"a.jsonl": BERTHS}, [rule], status=2)
    assert "different numbers of fields" in result.stderr


@pytest.mark.parametrize(
    ("scope", "files", "first", "second"),
    [
        ("file", ("a.jsonl", "b.jsonl"), "Step/a", "Step/b"),
        ("folder", ("north/s.jsonl", "south/s.jsonl"), "Step/north", "Step/south"),
    ],
)
def test_an_identity_and_a_link_within_a_file_or_a_folder(scope, files, first, second):
    steps = typed("Step", {"id": 1}, {"id": 2, "after": 1})
    graph = project(
        dict.fromkeys(files, steps),
        [{"from": "/after", "by": "/id", "scope": scope}],
        {"Step": {"from": "/id", "scope": scope}},
    )
    assert graph.values(f"{first}/2", "after") == iris(f"{first}/1")
    assert graph.values(f"{second}/2", "after") == iris(f"{second}/1")


def test_a_link_within_the_parent_or_the_parent_that_it_names():
    def module(name):
        types = typed("Type", {"id": "Key"}, {"id": "Row", "has": ["Key", "Core.Key", "Gone.Key"]})
        return {"_type": "Module", "id": name, "types": types}

    match = r"^(?:(?<scope>[^.]+)\.)?(?<key>.+)$"
    graph = project(
        {"a.jsonl": [module("Core"), module("Web")]},
        [{"from": "/has", "to": "Type", "by": "/id", "scope": "parent", "match": match}],
        {"Type": {"from": "/id", "scope": "parent"}},
        input={"records": {"holds": ["/types/*"]}},
    )
    assert graph.values("Type/Web/Row", "has") == [
        *iris("Type/Web/Key", "Type/Core/Key"),
        "Gone.Key",
    ]


def test_the_keys_of_a_map_are_links_and_the_entries_keep_their_values():
    paints = typed("Paint", {"id": "sky", "mix": {"blue": 7, "mud": 1}})
    write("schemas/refinements/Paint.refine.json", {"map": ["mix"]})
    graph = project(
        {"a.jsonl": paints + typed("Pigment", {"id": "blue"})},
        [{"from": "/mix", "keys": True, "to": "Pigment"}],
    )
    assert graph.values("sky#/mix/blue", REFERENCES) == iris("blue")
    assert graph.values("sky#/mix/blue", "http://www.w3.org/1999/02/22-rdf-syntax-ns#value") == [
        ("7", "integer")
    ]
    assert graph.values("sky#/mix/mud", REFERENCES) == []
    assert Iri(REFERENCES) in Graph("out.ontology.nq").all(SH + "path")


def test_verify_misses_the_edge_of_a_maps_key():
    test_the_keys_of_a_map_are_links_and_the_entries_keep_their_values()
    with open("out.nq") as graph:
        write("out.nq", "".join(line for line in graph if REFERENCES not in line))
    assert "/mix" in run("verify", "out.nq", status=1).output


def test_the_targets_key_has_fixed_text_and_the_nearest_on_the_path_wins():
    packages = typed(
        "Package",
        {"id": "lib/a", "needs": ["b", "c"]},
        {"id": "lib/a/lib/b"},
        {"id": "lib/b"},
        {"id": "lib/c", "needs": ["b"]},
    )
    rule = {"from": "/needs", "by": "/id", "lookUp": "lib/{key}", "scope": "path"}
    graph = project({"a.jsonl": packages}, [rule])
    assert graph.values("lib/a", "needs") == iris("lib/a/lib/b", "lib/c")
    assert graph.values("lib/c", "needs") == iris("lib/b")
