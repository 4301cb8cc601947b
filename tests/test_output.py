import gzip
import hashlib
import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pyld
import pyoxigraph as ox
import pytest
from graphs import (
    CATALOGUE,
    RDF,
    XSD,
    Graph,
    I,
    Iri,
    V,
    build,
    config,
    files_in,
    lines,
    many_records,
    quads_in,
    quarantined,
    rdflib_graph,
    read_json,
    run,
    spawn,
    write,
)

from squashage import Run, SquashageError
from squashage.sources import batches
from squashage.workers import external_sort

PROV, DAG = "http://www.w3.org/ns/prov#", "https://studnicky.dev/dagonizer/vocabulary#"
RECORDS = [
    {
        "_type": "A",
        "id": 1,
        "n": 1.50,
        "t": "x\x0b\x7f\u2028",
        "o": {"b": True},
        "_source": {"url": "https://x.org/1"},
    },
    {"_type": "B", "id": 2, "n": "s", "l": [[1, 2]], "big": 1e300},
    {"_type": "C", "id": 3},
]
GRAPHS = {"A": "https://x.org/graph/a#main", "B": "https://y.org/graph/a-main"}


@pytest.mark.parametrize("canonical", [False, True])
@pytest.mark.parametrize("ending", ["nt", "ttl", "trig", "jsonld", "nq.gz", "ttl.zst", "jsonld.gz"])
def test_every_format_holds_the_same_quads(ending, canonical, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", 60)
    expected = build(RECORDS, graphs=GRAPHS).quads
    settings = config(
        graphs=GRAPHS, output={"path": f"o.{ending}", "canonicalize": canonical, "provenance": {}}
    )
    report = Run.from_config(settings, workers=1).execute().result()
    rows = run(
        "query", f"o.{ending}", "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }", "--format", "csv"
    ).stdout.split()
    assert int(rows[1]) == report["quads"] == len(expected)
    if ending.endswith(".gz"):
        ending = ending.removesuffix(".gz")
        for stem in ("o", "o.prov"):
            write(f"{stem}.{ending}", gzip.decompress(Path(f"{stem}.{ending}.gz").read_bytes()))
    if not ending.endswith(".zst"):
        drops_graphs = ending in ("nt", "ttl")
        assert ("GRAPH_NAMES_DROPPED" in str(report["warnings"])) == drops_graphs
        assert set(quads_in(f"o.{ending}")) == {
            ox.Quad(*q.triple) if drops_graphs else q for q in expected
        }
        assert len(rdflib_graph(f"o.{ending}")) == len(expected)
        assert len(rdflib_graph(f"o.prov.{ending}")) > 100


@pytest.mark.parametrize(
    "context",
    [
        "auto",
        {
            "@context": {
                "e": V,
                "number": {"@id": "e:n", "@type": XSD + "decimal"},
                "id": "@id",
                "t": {"@id": V + "t", "@container": "@set"},
            }
        },
        {
            "@vocab": V,
            "@language": "en",
            "@base": I,
            "n": {"@container": "@list"},
            "o": {"@type": "@id"},
            "t": None,
            "A": "urn:other",
        },
        {"@vocab": V, "@propagate": False},
    ],
)
def test_json_ld_expands_to_the_same_quads_under_any_context(context):
    expected = set(build(RECORDS[:1]).quads)
    assert set(build(output={"path": "out.jsonld", "jsonldContext": context}).quads) == expected
    by_pyld = pyld.jsonld.to_rdf(read_json("out.jsonld"), {"format": "application/n-quads"})
    assert by_pyld.count(" .\n") == len(expected)


@pytest.mark.parametrize(
    "context",
    [
        {"@protected": True, "geo": "https://e.org/u/"},
        {"geo": {"@id": "https://e.org/u/", "@prefix": True, "@protected": True}},
    ],
)
def test_a_protected_prefix_does_not_change_an_iri_of_that_scheme(context):
    write("a.json", {"title": "A", "properties": {"to": {"type": "string", "x-jt-iriRef": True}}})
    graph = build(
        [{"_type": "A", "id": 1, "to": "geo:1,2"}],
        ontology={"schemas": ["a.json"]},
        output={"path": "out.jsonld", "jsonldContext": context},
    )
    assert graph.all("to") == [Iri("geo:1,2")]


def test_generated_json_ld_is_compact():
    run("build", CATALOGUE, "-o", "out.jsonld")
    spell = next(
        node for node in read_json("out.jsonld")["@graph"] if node.get("name") == "Undertow"
    )
    assert (spell["@type"], spell["level"]) == (["Spell", "core:Thing"], "2")
    assert spell["school"] == "https://squashage.dev/instance/catalogue/Schools.aspx?ID=2"


@pytest.mark.parametrize(
    "context",
    [
        {"@context": "https://elsewhere.invalid/c"},
        {"a": {"@id": "urn:a", "@context": "https://elsewhere.invalid/c"}},
        {"a": 3},
        {V + "t": {"@container": "@list"}},
        {V + "t": {"@type": "@vocab"}},
        {V + "t": {"@type": "@json"}},
        {"urn": "https://e.org/u/"},
        {"urn": {"@id": "https://e.org/u", "@prefix": True}},
    ],
)
def test_a_remote_or_broken_context_is_refused(context):
    with pytest.raises(SquashageError, match="jsonldContext"):
        build(RECORDS, output={"path": "out.jsonld", "jsonldContext": context})


def test_canonical_output_is_what_another_library_makes_of_it(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", 60)
    monkeypatch.setattr(external_sort, "MOST_MERGED_AT_ONCE", 2)
    graph = build(
        [*RECORDS, RECORDS[2] | {"x": 1}],
        graphs=GRAPHS,
        output={"canonicalize": True},
        concurrency=1,
    )
    assert Path("out.nq").read_bytes() == b"".join(
        sorted(f"{quad} .\n".encode() for quad in graph.quads)
    )


def test_output_graph_and_prefixes():
    graph = build(
        RECORDS,
        graphs=GRAPHS,
        output={"path": "out.trig", "graph": "urn:all", "prefixes": {"mine": "urn:mine:"}},
    )
    assert {quad.graph_name.value for quad in graph.quads} == {"urn:all"}
    assert "@prefix mine: <urn:mine:>" in Path("out.trig").read_text(encoding="utf-8")
    assert (
        read_json("out.prefixes.json").items()
        >= {"mine": "urn:mine:", "vocab": V, "out": I, "rdf": RDF}.items()
    )


def test_a_dry_run_writes_only_quarantine_files():
    write("in/a.jsonl", lines(RECORDS) + "junk")
    report = json.loads(run("build", "in", "--dry-run", "--json", status=1).stdout)
    assert report["quads"] > 0
    assert (sorted(os.listdir()), len(quarantined())) == (["in", "quarantine"], 1)


def bucketed(**bucketing):
    write("in/a.jsonl", lines(RECORDS))
    catalog = {
        "enabled": True,
        "rewriteRoots": [{"uriStartString": "https://x.org/?a&b", "rewritePrefix": "./"}],
    }
    output = {
        "path": "b",
        "format": "trig",
        "bucketing": {"enabled": True} | bucketing,
        "catalog": catalog,
    }
    Run.from_config(config(graphs=GRAPHS, output=output)).execute().result()
    return {path.stem: Graph(path).subjects() for path in Path("b").glob("*.trig")}


def test_buckets_and_their_catalog():
    clash = "graph-a-main-" + hashlib.sha1(GRAPHS["B"].encode()).hexdigest()[:6]
    assert bucketed(defaultGraphCatalogIri="urn:default") == {
        "graph-a-main": [I + "1"],
        clash: [I + "2"],
        "default": [I + "3"],
    }
    root = ElementTree.parse("b/b.catalog.xml").getroot()
    assert root.tag == "{urn:oasis:names:tc:entity:xmlns:xml:catalog}catalog"
    assert [list(element.attrib.values()) for element in root] == [
        ["urn:default", "./default.trig"], [GRAPHS["A"], "./graph-a-main.trig"], [GRAPHS["B"], f"./{clash}.trig"], ["https://x.org/?a&b", "./"],
    ]  # fmt: skip


def test_buckets_from_the_config_replace_earlier_ones():
    chosen = {"strategy": "per-config-bucket", "buckets": {GRAPHS["A"]: "mine"}}
    assert set(bucketed(**chosen)) == {"mine", "__other", "default"}
    assert set(bucketed(**chosen, onUnmapped="drop")) == {"mine", "default"}
    with pytest.raises(SquashageError, match="has no bucket"):
        bucketed(**chosen, onUnmapped="fail")


def provenance(detail, **more):
    build([*RECORDS, RECORDS[0]], output={"provenance": {"detail": detail} | more})
    return Graph("out.prov.nq", vocabulary=PROV)


def test_provenance_at_each_detail():
    node, record, whole = provenance("node"), provenance("record"), provenance("run")
    assert set(whole.quads) - set(record.quads) == {
        q for q in whole.quads if "configHash" in q.predicate.value
    }
    assert (whole.all("wasDerivedFrom"), whole.all(DAG + "dagName")) == ([], ["squashage:run"])
    assert set(record.values("1", "wasDerivedFrom")) == {
        Iri(I + "source/a.jsonl#line=1"),
        Iri(I + "source/a.jsonl#line=4"),
        Iri("https://x.org/1"),
    }
    assert record.values("2", "urn:squashage:classifiedBy") == ["classify:discriminator"]
    assert [node.values(a, DAG + "nodeName")[0] for a in node.subjects(DAG + "record", Iri(I + "2"))] == [
        "json-read", "classify:discriminator", "record-health-gate", "classify-conflict", "squash", "output-provenance",
    ]  # fmt: skip
    assert set(node.all("startedAtTime")) == {("2023-11-14T22:13:20.000Z", "dateTime")}
    assert len(set(provenance("node", timings=True).all("endedAtTime"))) > 1
    assert provenance("run", enabled=True, include=["confidence"]).values("1", "value") == [
        ("1.0", "decimal")
    ]
    build(RECORDS)
    assert not Path("out.prov.nq").exists()


def test_a_run_replaces_its_own_quarantine_files_and_no_others():
    write("in/a.jsonl", lines(RECORDS) + "junk")
    for path in ("out.nq", "out-2.nq"):
        build(output={"path": path})
    write("quarantine/parse/notes.txt", "mine")
    build(RECORDS)
    assert sorted(name[6:11] for name in files_in("quarantine")) == ["notes", "out-2"]


def test_too_many_failures_or_classes_stop_the_run():
    with pytest.raises(SquashageError, match=r"more than 2 records failed.*NON_OBJECT \(2\)"):
        build('{"id":1}\n{"id":1}\n{"id":1}\n{"id":1}\njunk\n1\n2\n', quarantine={"limit": 2})
    with pytest.raises(SquashageError, match="more than 10,000 classes"):
        build([{"_type": f"C{n}"} for n in range(10_001)])
    assert os.listdir() == ["in"]


def test_the_same_bytes_on_any_workers_hash_seed_and_folder():
    write("in/a.jsonl", lines(many_records(12_000)) + "junk\n")
    write("in/b.json", many_records(3000))
    spawn("build", "in", "-o", "one/g.trig", "--workers", 1, env={"PYTHONHASHSEED": "1"}, status=1)
    spawn(
        "build",
        ".",
        "-o",
        "../two/g.trig",
        "--workers",
        2,
        env={"PYTHONHASHSEED": "2"},
        cwd="in",
        status=1,
    )
    assert files_in("one") == files_in("two")
    report = read_json("one/g.report.json")
    assert report["quads"] == len(Graph("one/g.trig").quads)
    assert "b.json#record=3002>" in Path("one/g.prov.trig").read_text(encoding="utf-8")


def test_an_index_that_is_merged_in_several_rounds_gives_the_same_bytes(monkeypatch):
    links = {
        "entityLink": {"engine": "reference", "links": [{"from": "/next", "match": "/(?<key>.+)"}]}
    }
    before = build(many_records(5000), enrichment=links, concurrency=1)
    monkeypatch.setattr(batches, "BATCH_BYTES", 10_000)
    monkeypatch.setattr(external_sort, "CHUNK_BYTES", 100)
    monkeypatch.setattr(external_sort, "MOST_MERGED_AT_ONCE", 3)
    assert build(enrichment=links, concurrency=1).quads == before.quads
    # Five ids are missing, and several records have the id 1.
    assert before.report["links"]["resolved"] == 4999 - 5 - 1


def test_query_formats():
    build([{"_type": "A", "id": -1, "t": "=cmd()\x1b[0m"}], graphs={"default": "urn:g"})
    sparql = "SELECT ?type ?t ?id { ?s a ?type; vocab:t ?t; :id ?id FILTER(?type != core:Thing) }"
    assert run("query", "out.nq", sparql).stdout.splitlines()[2].split() == [
        "vocab:A",
        "=cmd()\\x1b[0m",
        "-1",
    ]
    assert (
        run("query", "out.nq", write("q.rq", sparql), "--format", "csv").stdout_bytes.split()[1]
        == f"{V}A,'=cmd()\x1b[0m,-1".encode()
    )
    assert (
        json.loads(run("query", "out.nq", sparql, "--format", "json").stdout)["results"][
            "bindings"
        ][0]["t"]["value"]
        == "=cmd()\x1b[0m"
    )
    assert run("query", "out.nq", "ASK { GRAPH <urn:g> { ?service a vocab:A } }").stdout == "true\n"
    assert "vocab:A" in run("query", "out.nq", "CONSTRUCT WHERE { ?s a ?o }").stdout
    assert "QUERY_INVALID" in run("query", "out.nq", "SELECT nope", status=2).stderr
    assert (
        "QUERY_REMOTE"
        in run("query", "out.nq", "ASK { SERVICE <urn:x> { ?s ?p ?o } }", status=2).stderr
    )


def test_watching_a_run_changes_none_of_its_files():
    write("in/a.jsonl", lines([*RECORDS, RECORDS[0], RECORDS[0] | {"n": 2}, {"id": 9}]))
    sections = {"subjectIri": {"from": "/id", "onCollision": "quarantine"}}
    Run.from_config(
        config(output={"path": "a/g.nq", "provenance": {}}, **sections)
    ).execute().result()
    list(Run.from_config(config(output={"path": "b/g.nq", "provenance": {}}, **sections)).execute())
    assert files_in("a") == files_in("b")
    assert quarantined("a/quarantine")[0]["proposals"][0]["className"] == "A"


def test_an_iri_whose_scheme_is_also_a_prefix_survives_json_ld():
    field = {"type": "string", "format": "iri"}
    write("schemas/inferred/A.draft.json", {"title": "A", "properties": {"at": field}})
    write("schemas/refinements/A.refine.json", {"promoteIri": ["at"]})
    ontology = {"prefixes": {"geo": "http://www.opengis.net/ont/geosparql#"}}
    run("refine", "--config", write("c.json", config(ontology=ontology)))
    record = {"_type": "A", "id": 1, "at": "geo:1,2"}
    graph = build([record], ontology=ontology, output={"path": "out.jsonld"})
    assert graph.all("at") == [Iri("geo:1,2")]


def test_a_compression_that_is_only_read_is_refused_for_output():
    with pytest.raises(SquashageError, match=r"Use \.gz or \.zst"):
        build(RECORDS, output={"path": "out.nq.xz", "format": "nquads"})


def test_buckets_are_queried_and_validated_singly_or_as_a_folder():
    write("in/a.jsonl", lines(RECORDS))
    output = {"path": "b", "format": "trig", "bucketing": {"enabled": True}}
    write("squashage.config.json", config(graphs=GRAPHS, output=output))
    run("bootstrap")
    sparql = "SELECT (COUNT(*) AS ?n) { ?s vocab:id ?id }"
    for graph, count in (("b", "3"), ("b/default.trig", "1")):
        assert run("query", graph, sparql, "--format", "csv").stdout.split() == ["n", count]
        assert "b.ontology.trig" in run("validate", graph).stderr


def test_a_query_is_refused_for_what_is_wrong_with_it_and_no_more():
    write("g.ttl", "<a> <b> <c> .")
    assert run("query", "g.ttl", "ASK { ?s rdfs:a.service ?o }").stdout == "false\n"
    assert "the prefix rdsf: is" in run("query", "g.ttl", "ASK { ?s rdsf:a ?o }", status=2).stderr
    assert "QUERY_INVALID" in run("query", "g.ttl", "SELECT (<urn:f>(1) AS ?x) {}", status=2).stderr
