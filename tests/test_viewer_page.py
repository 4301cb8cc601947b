"""What `viz` writes, read without a browser."""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import needs
import pytest
from graphs import CATALOGUE, ROOT

import squashage
from squashage.errors import InputError, OutputError
from squashage.viewer import library
from squashage.viewer.page import write_page

PREFIXES = """
@prefix : <https://example.org/vocabulary#> .
@prefix core: <https://noocodec.dev/squashage/core/> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix sq: <urn:squashage:> .
@base <https://example.org/> .
"""


def block(page, name):
    text = re.search(f'id="{name}">([^<]*)<', Path(page).read_text(encoding="utf-8"))[1]
    return json.loads(zlib.decompress(base64.b64decode(text)))


def folded(turtle):
    """The page's index, and each record's fields by the end of its IRI."""
    Path("graph.ttl").write_text(PREFIXES + turtle, encoding="utf-8")
    write_page("graph.ttl", None, None)
    index = block("graph.html", "index")
    names = [iri.removeprefix("https://example.org/") for iri in index["iris"]]
    fields = [dict(record["fields"]) for record in block("graph.html", "chunk-0")]
    return index, dict(zip(names, fields, strict=True))


def sizes(index):
    return {group["name"]: group["size"] for group in index["classes"]}


@pytest.mark.parametrize("ending", ["nq", "nt.gz", "ttl", "trig.zst", "jsonld"])
def test_classes_and_links_match_the_report_in_every_format(ending):
    report = squashage.build(str(CATALOGUE), out=f"out/graph.{ending}")
    assert "38 records in 6 classes" in write_page(f"out/graph.{ending}", None, None)[0]
    index = block("out/graph.html", "index")
    assert sizes(index) == report["classes"]
    assert index["quads"] == report["quads"]
    class_of = [index["classes"][number]["name"] for number in index["classOf"]]
    links = [
        (class_of[source], index["fieldNames"][field], class_of[target])
        for source, fields in enumerate(index["links"])
        for field, targets in fields
        for target in targets
    ]
    assert links.count(("Spell", "school", "School")) == 9
    assert index["run"]["records"] == report["records"]


@pytest.mark.parametrize(
    ("name", "has_report"), [("My shop", True), ("geo", True), ("2024", True), ("My shop", False)]
)
def test_the_base_of_made_up_iris_does_not_go_by_the_order_of_the_prefixes(name, has_report):
    base = "https://e.org/id/"
    prefixes = {"aaa": "https://other.org/"} if has_report else {}
    config = {"name": name, "ontology": {"instanceBase": base, "prefixes": prefixes}}
    squashage.build([{"id": 1}], "g.nq", config=config)
    file = Path("g.prefixes.json")
    file.write_text(json.dumps(json.loads(file.read_text()), sort_keys=True))
    if not has_report:
        Path("g.report.json").unlink()
    write_page("g.nq", None, None)
    assert block("g.html", "index")["instanceBases"][0] == base


def test_the_same_graph_gives_the_same_bytes():
    Path("graph.ttl").write_text(PREFIXES + "<a> a :A; :b [ :c 1 ], [ :c 2 ] . [] a :A; :d <a> .")
    for seed in "12":
        command = [sys.executable, "-m", "squashage", "viz", "--in", "graph.ttl", "--out", seed]
        subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": seed})
    assert Path("1").read_bytes() == Path("2").read_bytes()


def test_parts_fold_into_their_record_in_any_order_of_statements():
    index, records = folded("""
        <record/0123456789abcdef0123#/stats> :owner <b> .
        <a#/steps> rdf:_10 "last"; rdf:_2 "first" .
        <b> a core:Thing, :Animal, :Dog .
        <a> a core:Thing, :Animal, :Cat; :stats <record/0123456789abcdef0123#/stats>;
            :steps "last", "first"; :steps:seq <a#/steps>; :names <a#/names/en>; :cost <a#cost>;
            :rarity :Rarity-rare; :friend <missing> .
        <a#/names/en> sq:key "en"; rdf:value "Cat" .
        <a#cost> a :Cost; :amount 3 .
        :Rarity-rare a :Rarity .
        <missing> :name "Missing" .
    """)
    assert [(group["name"], group["kind"]) for group in index["classes"]] == [
        ("Cat", "record"),
        ("Dog", "record"),
        ("Rarity", "entity"),
        ("(untyped)", "untyped"),
    ]
    amount = ["amount", [{"literal": "3", "type": "integer"}]]
    assert records["a"] == {
        "stats": [{"fields": [["owner", [1]]]}],
        "steps": [{"list": ["first", "last"], "positions": [2, 10]}],
        "names": [{"fields": [["en", ["Cat"]]], "map": True}],
        "cost": [{"fields": [["rdf:type", ["Cost"]], amount]}],
        "rarity": [2],
        "friend": [3],
    }
    assert [targets for _, targets in index["links"][0]] == [[1], [2], [3]]
    assert index["ownLabels"][3] == "Missing"


def test_a_link_into_another_record_does_not_take_its_part():
    _, records = folded("""
        <a> a :A, core:Thing; :usedBy <b#/part> .
        <b> a :A, core:Thing; :part <b#/part> .
        <b#/part> :uses <a> .
    """)
    assert records == {"a": {"usedBy": [1]}, "b": {"part": [{"fields": [["uses", [0]]]}]}}


def test_an_ordered_array_in_a_map_is_shown_once():
    _, records = folded("""
        <a> a :A, core:Thing; :by <a#/by/x> .
        <a#/by/x> sq:key "x"; rdf:value "p", "q"; sq:seq <a#/by/x/~value> .
        <a#/by/x/~value> rdf:_1 "q"; rdf:_2 "p"; rdf:_3 "q" .
    """)
    assert records["a"]["by"] == [{"fields": [["x", [{"list": ["q", "p", "q"]}]]], "map": True}]


@pytest.mark.parametrize(
    ("other", "cause"), [("graph.ttl", "does not list this graph"), ("graph.nq.gz", "it counts")]
)
def test_the_report_of_another_graph_with_the_same_stem_is_left_out(other, cause):
    Path("a.jsonl").write_text('{"id": 1}\n{"id": 2}')
    Path("b.jsonl").write_text('{"id": 1}\nprivate and broken')
    squashage.build("a.jsonl", out="graph.nq")
    squashage.build("b.jsonl", out=other)
    write_page("graph.nq", None, None)
    assert block("graph.html", "index")["run"]["records"]["read"] == 2
    assert block("graph.html", "index")["run"]["quarantined"] == []
    Path("graph.nq.report.json").unlink()
    assert cause in write_page("graph.nq", None, None)[1]
    assert block("graph.html", "index")["run"] is None
    write_page(other, None, None)
    assert block("graph.html", "index")["run"]["records"]["quarantined"] == 1


@pytest.mark.parametrize("padding", range(6))
def test_a_long_broken_line_is_shown_from_its_start_wherever_it_is_cut(padding):
    broken = '{"id": 2, "text": "' + "x" * padding + "\x01" * 20_000
    Path("dump.jsonl").write_text(f'{{"id": 1}}\n{broken}\n{{"id": 3}}\n')
    squashage.build("dump.jsonl", out="graph.nq")
    write_page("graph.nq", None, None)
    (failed,) = block("graph.html", "index")["run"]["quarantined"]
    assert failed["excerpt"] == broken[:2000] + "…"


def test_loops_and_long_chains_of_parts_end():
    chain = " ".join(f"_:n{number} :next _:n{number + 1} ." for number in range(3000))
    _, records = folded(f"<a> a :A; :next _:n0 . {chain} _:n3000 :next _:n0; :end 'reached' .")
    assert "reached" in json.dumps(records)


def test_the_page_goes_into_a_folder_and_never_over_the_graph():
    Path("graph.html").write_text(PREFIXES + "<a> a :A .")
    for out in (None, "./graph.html"):
        with pytest.raises(OutputError, match="would replace the graph"):
            write_page("graph.html", out, None)
    os.mkdir("pages")
    write_page("graph.html", "pages", None)
    assert sizes(block("pages/graph.html", "index")) == {"A": 1}


@pytest.mark.parametrize(("content", "code"), [(None, "RDF_UNREADABLE"), ("<a", "RDF_INVALID")])
def test_a_graph_that_cannot_be_read_gives_no_page(content, code):
    if content:
        Path("graph.nq").write_text(content)
    with pytest.raises(InputError) as caught:
        write_page("graph.nq", None, None)
    assert caught.value.code == code
    assert not Path("graph.html").exists()


def test_a_damaged_report_and_quarantine_file_do_not_stop_the_page():
    Path("graph.report.json").write_text('{"records": [], "warnings": [3], "classes": 1}')
    os.makedirs("quarantine/parse")
    for stem in ("graph", "other"):
        Path(f"quarantine/parse/{stem}-{'0' * 16}.json").write_text("cut")
    index, _ = folded("<a> a :A .")
    messages = [record["message"] for record in index["run"]["quarantined"]]
    assert messages == ["This quarantine file cannot be read."]


def test_without_a_copy_of_the_library_the_page_names_a_cdn_and_a_hash(monkeypatch):
    monkeypatch.setattr(library, "VENDORED", Path("absent.js"))
    Path("graph.nq").touch()
    assert "from a CDN" in write_page("graph.nq", None, None)[1]
    pin = json.loads((library.FOLDER / "library.json").read_text())
    element = f'@{pin["version"]}/{pin["script"]}" integrity="{pin["integrity"]}"'
    assert element in Path("graph.html").read_text(encoding="utf-8")


@pytest.mark.full
@pytest.mark.parametrize("npm", ["real", "missing", "exit 1", "echo wrong > graph.tgz"])
def test_the_wheel_builds_whatever_npm_does_and_holds_only_the_pinned_library(npm):
    pytest.importorskip("hatchling")
    path = os.path.abspath("bin")
    if npm == "real":
        needs.program("npm")
        path = os.environ["PATH"]
    elif npm != "missing":
        needs.program("sh")
        os.mkdir(path)
        Path(path, "npm").write_text(f"#!/bin/sh\n{npm}\n")
        Path(path, "npm").chmod(0o755)
    shutil.copytree(ROOT / "src", "src", ignore=shutil.ignore_patterns("vendor", "__pycache__"))
    shutil.copytree(ROOT / "build_hooks", "build_hooks")
    for name in ("pyproject.toml", ".gitignore"):
        shutil.copy(ROOT / name, name)
    Path("README.md").touch()
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    done = subprocess.run(
        command,
        check=True,
        capture_output=True,
        text=True,
        env=os.environ | {"PATH": path, "CC": "false"},
    )
    fetched = "was not fetched" not in done.stderr
    if npm == "real" and not fetched:
        needs.lacking("npm could not fetch cosmos.gl")
    with zipfile.ZipFile(next(Path("dist").glob("*.whl"))) as wheel:
        names = {name.removeprefix("squashage/viewer/") for name in wheel.namelist()}
    assert {"library.json", "assets/page.html", "assets/NOTICES.txt"} <= names
    assert fetched == ("vendor/cosmos.min.js" in names) == (npm == "real")


def test_records_inside_records_are_records_with_an_edge_in_order():
    tracks = [{"id": n, "name": f"Track {n}"} for n in (8, 5, 6)]
    Path("playlist.json").write_text(json.dumps({"id": 1, "name": "Road", "tracks": tracks}))
    squashage.build("playlist.json", "graph.ttl", base="https://example.org/")
    write_page("graph.ttl", None, None)
    index = block("graph.html", "index")
    assert sizes(index) == {"Playlist": 1, "Track": 3}
    names = [iri.rpartition("/id/")[2] for iri in index["iris"]]
    playlist = dict(block("graph.html", "chunk-0")[names.index("Playlist/1")]["fields"])
    assert [names[n] for n in playlist["tracks"][0]["list"]] == ["Track/8", "Track/5", "Track/6"]
