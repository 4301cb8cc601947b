"""Records inside records: `holds` and `envelope`, in every command that reads a dump."""

import json
from pathlib import Path
from unittest import mock

import pytest
from graphs import (
    RDF,
    RDFS,
    SH,
    Graph,
    I,
    Iri,
    V,
    build,
    config,
    conforms,
    lines,
    quarantined,
    run,
    write,
)
from hypothesis import given
from hypothesis import strategies as st

from squashage import SquashageError
from squashage.sources import batches
from squashage.sources.json_text import scanner

ALBUM = {
    "id": "a1",
    "title": "Dawn",
    "tracks": [{"id": "t2", "title": "Two"}, {"id": "t1", "title": "One"}],
    "year": 2001,
}
BY_PLACE = {
    "sourcePath": {
        "patterns": [
            {"className": "Track", "match": "^", "records": "/tracks/*", "priority": 38},
            {"className": "Take", "match": "^", "records": "/tracks/*/takes/*", "priority": 38},
            {"className": "Album", "match": "^"},
        ]
    }
}
TRACKS = {"holds": [{"at": "/tracks/*", "holds": ["/takes/*"]}]}
WITH_A_HIT = {"holds": [*TRACKS["holds"], {"at": "/hit", "holds": ["/takes/*"]}]}


def sections(table=TRACKS, scope="class", **more):
    return {
        "input": {"records": table} | more.pop("input", {}),
        "classification": BY_PLACE,
        "subjectIri": {"from": "/id", "scope": scope} | more.pop("subjectIri", {}),
    } | more


def built(records, table=TRACKS, **more):
    """And `verify` must find nothing missing and nothing made up."""
    graph = build(records, **sections(table, **more))
    run("verify", "out.nq", "--config", write("config.json", config(**sections(table, **more))))
    return graph


def in_order(graph, subject, key):
    (node,) = graph.values(subject, f"{key}:seq")
    members = graph.nodes[str(node)]
    return [str(members[f"{RDF}_{n}"][0]).removeprefix(I) for n in range(1, len(members) + 1)]


def in_small_batches(reach):
    return mock.patch.object(batches, "BATCH_BYTES", reach), mock.patch.object(
        scanner, "STRETCH", 5
    )


def test_children_are_records_that_hang_from_their_parent_in_order():
    graph = built([ALBUM])
    assert graph.report["classes"] == {"Album": 1, "Track": 2}
    assert set(graph.subjects()) == {I + "Album/a1", I + "Track/t1", I + "Track/t2"}
    assert set(graph.values("Album/a1", "tracks")) == {Iri(I + "Track/t1"), Iri(I + "Track/t2")}
    assert in_order(graph, "Album/a1", "tracks") == ["Track/t2", "Track/t1"]
    assert graph.values("Album/a1", "year") == [("2001", "integer")]


def test_an_identity_within_the_parent():
    takes = [{"id": 1, "ok": False}, {"id": 2, "ok": True}]
    albums = [{"id": a, "tracks": [{"id": 1, "of": a, "takes": takes}]} for a in ("x/y", "z")]
    graph = built(albums, scope="parent")
    assert {s.removeprefix(I) for s in graph.subjects()} == {
        *("Album/x/y", "Track/x%2Fy/1", "Take/x%2Fy/1/1", "Take/x%2Fy/1/2"),
        *("Album/z", "Track/z/1", "Take/z/1/1", "Take/z/1/2"),
    }


def test_one_child_in_two_parents_is_one_node():
    other = {"id": "a2", "tracks": [{"id": "t1", "title": "One"}]}
    graph = built([ALBUM, other])
    assert graph.report["classes"] == {"Album": 2, "Track": 2}
    assert graph.values("Album/a2", "tracks") == [Iri(I + "Track/t1")]


def test_a_parent_that_comes_again_with_other_children_has_them_all():
    graph = built([ALBUM, ALBUM | {"tracks": [{"id": "t3"}]}, ALBUM])
    assert graph.report["classes"] == {"Album": 1, "Track": 3}
    assert len(graph.values("Album/a1", "tracks")) == 3
    assert len(graph.values("Album/a1", "tracks:seq")) == 2


def test_equal_children_with_no_identity_are_all_kept():
    graph = built([{"id": "a", "tracks": [{"n": 1}, {"n": 1}]}, {"id": "b", "tracks": [{"n": 1}]}])
    assert graph.report["classes"] == {"Album": 2, "Track": 3}
    assert len(graph.values("Album/a", "tracks")) == 2


def test_a_tree():
    tree = {"id": "r", "parts": [{"id": "a", "parts": [{"id": "b"}]}, {"id": "c"}]}
    graph = built([tree], {"holds": [{"at": "/parts/*", "recursive": True}]})
    assert graph.report["classes"] == {"Album": 4}
    assert in_order(graph, "Album/r", "parts") == ["Album/a", "Album/c"]
    assert graph.values("Album/a", "parts") == [Iri(I + "Album/b")]


def test_keyed_children_get_their_key_and_the_edge_its_name():
    table = {"holds": [{"at": "/tracks/*", "add": {"id": "$key"}, "edge": "song"}]}
    graph = built([{"id": "a", "tracks": {"t1": {"title": "One"}}}], table)
    assert graph.values("Album/a", "song") == [Iri(I + "Track/t1")]


def test_one_object_may_be_a_record():
    graph = built([{"id": "a", "hit": {"id": "h", "title": "Hit"}}], {"holds": ["/hit"]})
    assert graph.values("Album/a", "hit") == [Iri(I + "Album/h")]
    assert graph.values("Album/a", "hit:seq") == []


def test_a_child_that_is_no_object_is_not_lost():
    graph = built([{"id": "a", "tracks": [{"id": "t"}, "hidden", None]}])
    assert graph.all("value") == ["hidden"]
    assert graph.report["records"]["quarantined"] == 0


def test_where_leaves_out_a_parent_with_its_children():
    where = {"path": "/year", "missing": True}
    graph = built([ALBUM, {"id": "b", "tracks": [{"id": "t9"}]}], input={"where": where})
    assert set(graph.subjects()) == {I + "Album/b", I + "Track/t9"}
    assert graph.report["records"]["filtered"] == 3


def test_a_refused_child_goes_to_quarantine_alone():
    album = {"id": "a", "tracks": [{"id": "t", "n": 1}, {"id": "t", "n": 2}]}
    graph = build([album], **sections(subjectIri={"onCollision": "quarantine"}))
    assert [entry["input"] for entry in quarantined()] == [{"id": "t", "n": 2}]
    assert graph.values("Album/a", "tracks") == [Iri(I + "Track/t")]


def test_the_envelope_of_a_record_goes_to_the_provenance():
    page = ALBUM | {"next": "/p?page=2", "auth": {"api_key": "MADEUP"}}
    graph = built([page], TRACKS | {"envelope": ["/next"]}, output={"provenance": {}})
    assert (graph.all("next"), graph.all("title")) == ([], ["Dawn", "Two", "One"])
    assert Graph("out.prov.nq").all("next") == ["/p"]
    assert not any(b"MADEUP" in path.read_bytes() for path in Path().glob("out*"))


def test_the_ontology_and_the_shapes_know_the_edge():
    write("in/a.jsonl", lines([ALBUM]))
    path = write("config.json", config(**sections()))
    run("bootstrap", "--config", path)
    run("build", "--config", path)
    ontology = Graph("out.ontology.nq")
    assert ontology.values(V + "tracks", RDFS + "range") == [Iri(V + "Track")]
    assert Iri(V + "tracks") in ontology.all(SH + "path")
    assert conforms()


@pytest.mark.parametrize("lost", [f"<{V}tracks> <{I}Track/t1>", f"<{RDF}_2> <{I}Track/t1>"])
def test_verify_misses_an_edge_or_a_position(lost):
    built([ALBUM])
    quads = Path("out.nq").read_text().splitlines(keepends=True)
    kept = [quad for quad in quads if lost not in quad]
    assert len(kept) == len(quads) - 1
    write("out.nq", "".join(kept))
    assert "missing" in run("verify", "out.nq", "--config", "config.json", status=1).output


def test_explain_names_the_parent():
    built([ALBUM])
    told = run("explain", "in/a.jsonl:3", "--config", "config.json").output
    assert "Album/a1" in told


def test_diff_sees_a_changed_child_and_a_changed_order():
    built([ALBUM])
    old = write("old.nq", Path("out.nq").read_bytes())
    built([ALBUM | {"tracks": [ALBUM["tracks"][0], {"id": "t1", "title": "Uno"}]}])
    told = run("diff", old, "out.nq", status=1).output
    assert "Track" in told and "Album/a1" not in told
    built([ALBUM | {"tracks": ALBUM["tracks"][::-1]}])
    assert "Album" in run("diff", old, "out.nq", status=1).output


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"holds": ["/*"]}, "keys, and then only *"),
        ({"holds": ["/discs/*/tracks/*"]}, "keys, and then only *"),
        ({"holds": ["/tracks/*", "/tracks/*/*"]}, "among those of"),
        ({"holds": ["/tracks/*"], "tree": {"children": "parts"}}, "both 'tree' and 'holds'"),
        ({"holds": [{"at": "/parts/*", "recursive": True, "unwrap": "/data"}]}, "'recursive'"),
    ],
)
def test_a_wrong_table_is_refused(table, cause):
    with pytest.raises(SquashageError) as refusal:
        build([ALBUM], **sections(table))
    assert cause in str(refusal.value)


def test_a_table_that_no_record_holds_gets_a_warning():
    graph = build([ALBUM], **sections({"holds": ["/songs/*"]}))
    assert "holds[0]" in json.dumps(graph.report["warnings"])


def things(below):
    own = {"id": st.sampled_from([1, 2, "a"]), "text": st.sampled_from(["", "x" * 30, "]}"])}
    return st.fixed_dictionaries({}, optional=own | below | {"more": st.just({"a": [1, {}]})})


def held(children):
    elements = children | st.sampled_from([None, 7])
    keyed = st.dictionaries(st.sampled_from("pqr"), children, max_size=3)
    return st.lists(elements, max_size=4) | keyed | st.sampled_from([None, "none"])


tracks = things({"takes": held(things({}))})
albums = things({"tracks": held(tracks), "hit": tracks | st.just([1])})


@given(
    st.lists(albums, min_size=1, max_size=3),
    st.integers(8, 150),
    st.sampled_from(["class", "parent"]),
    st.sampled_from([json.dumps, lines, lambda records: json.dumps(records[0], indent=1)]),
)
def test_where_a_file_is_cut_changes_no_triple(records, reach, scope, form):
    # Two large parents are known for copies only if they are spelt alike.
    records = json.loads(json.dumps(records, sort_keys=True))
    whole = built(form(records), WITH_A_HIT, scope=scope)
    by_batch, by_stretch = in_small_batches(reach)
    with by_batch, by_stretch:
        cut = built(form(records), WITH_A_HIT, scope=scope)
    assert set(cut.quads) == set(whole.quads)
    assert cut.report["records"] == whole.report["records"]


def test_a_large_parent_that_is_cut_off_keeps_its_whole_children():
    text = json.dumps({"id": "a", "tracks": [{"id": n, "text": "x" * 40} for n in range(30)]})
    by_batch, by_stretch = in_small_batches(200)
    with by_batch, by_stretch:
        graph = build(text[: text.index('{"id": 20') + 15], **sections())
    assert graph.report["classes"]["Track"] == 20
    assert quarantined()
