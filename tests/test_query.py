"""`query --store`, CONSTRUCT in the RDF formats, and `squashage.query`."""

import os
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import pyoxigraph as ox
import pytest
import servers
from graphs import XSD, I, V, build, files_in, quads_in, run, write

import squashage
from squashage.querying import disk_store

COUNT = "SELECT (COUNT(*) AS ?n) { ?s vocab:id ?id }"


def records(count):
    return [{"_type": "AB"[n % 2], "id": n, "text": f'"{n}"\n'} for n in range(count)]


def counted(graph="out.nq", store="store"):
    return int(run("query", graph, COUNT, "--store", store, "--format", "csv").stdout.split()[1])


def tables_in(store):
    """Loading writes new files, so these stay the same for as long as nothing is loaded."""
    return {path.name: path.stat().st_ctime_ns for path in Path(store).glob("*.sst")}


def test_a_store_is_loaded_again_only_when_the_graph_has_changed():
    build(records(5))
    assert counted() == 5
    loaded = tables_in("store")
    build(records(5))
    assert (counted(), counted()) == (5, 5)
    assert tables_in("store") == loaded != {}
    write("store/notes.txt", "Mine.")
    build(records(3))
    assert counted() == 3
    assert Path("store/notes.txt").exists()


def test_a_change_that_keeps_the_size_and_the_date_is_noticed():
    build(records(5))
    assert counted() == 5
    before = os.stat("out.nq")
    write("out.nq", Path("out.nq").read_text().replace(f"{V}id>", f"{V}di>", 1))
    os.utime("out.nq", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert counted() == 4


@pytest.mark.parametrize("ending", ["nq.gz", "trig", "jsonld"])
def test_a_store_has_each_graph_and_their_union(monkeypatch, ending):
    monkeypatch.setattr(disk_store, "QUADS_LOADED_AT_ONCE", 7)
    graph = f"g.{ending}"
    settings = {"classification": {"discriminator": {}}, "graphs": {"A": "urn:a"}, "name": "g"}
    squashage.build(records(5), graph, config=settings)
    assert counted(graph) == 5
    in_a = "SELECT ?id { GRAPH <urn:a> { ?s vocab:id ?id } } ORDER BY ?id"
    assert squashage.query(graph, in_a, store="store") == [{"id": 0}, {"id": 2}, {"id": 4}]


def test_a_load_that_failed_is_never_taken_for_the_graph():
    build(records(5))
    whole = Path("out.nq").read_text()
    assert counted() == 5
    write("out.nq", whole + "junk\n")
    for _ in range(2):
        assert "RDF_INVALID" in run("query", "out.nq", COUNT, "--store", "store", status=2).stderr
    write("out.nq", whole)
    assert counted() == 5


@pytest.mark.parametrize("lost", ["*.sst", "CURRENT", "MANIFEST-*"])
@pytest.mark.parametrize("has_receipt", [True, False])
def test_a_store_that_lost_files_as_a_killed_load_does_is_loaded_again(lost, has_receipt):
    build(records(5))
    assert counted(store="BLOCKS") == 5
    for path in Path("BLOCKS").glob(lost):
        path.unlink()
    if not has_receipt:
        write("BLOCKS/squashage.json", "")
    assert counted(store="BLOCKS") == 5


def test_a_store_that_another_query_reloads_meanwhile_is_not_taken_for_ours(monkeypatch):
    squashage.build(records(3), "other.nq")
    build(records(5))
    assert counted() == 5
    read_receipt = disk_store._receipt

    def overtaken(home):
        receipt = read_receipt(home)
        monkeypatch.setattr(disk_store, "_receipt", read_receipt)
        assert counted("other.nq") == 3
        return receipt

    monkeypatch.setattr(disk_store, "_receipt", overtaken)
    assert counted() == 5


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs pipes that have a path")
def test_a_graph_from_a_pipe_is_loaded_each_time():
    for count in (2, 3):
        reading, writing = os.pipe()
        os.write(writing, b"".join(b"<urn:s> <urn:p> %d .\n" % n for n in range(count)))
        os.close(writing)
        rows = squashage.query(f"/dev/fd/{reading}", "SELECT * { ?s ?p ?o }", store="store")
        os.close(reading)
        assert len(rows) == count


def test_a_file_that_is_named_like_the_receipt_does_not_make_a_folder_ours():
    build(records(1))
    write("project/squashage.json", {"name": "mine"})
    write("project/2024.log", "Mine.")
    before = files_in("project")
    said = run("query", "out.nq", COUNT, "--store", "project", status=2).stderr
    assert "[QUERY_STORE_FOREIGN]" in said
    assert files_in("project") == before


def test_plain_json_is_not_taken_for_an_empty_graph():
    build(records(1))
    write("dump.json", records(1))
    for command in (
        ("query", "dump.json", "ASK {}"),
        ("diff", "out.nq", "dump.json", "--format", "sparql"),
        ("viz", "--in", "dump.json"),
    ):
        result = run(*command, status=2)
        assert "plain JSON" in result.stderr
        assert result.stdout == ""
    write("linked.json", {"@id": "urn:s", "urn:p": 1})
    assert squashage.query("linked.json", "ASK { <urn:s> <urn:p> 1 }") is True


def test_a_folder_that_is_not_ours_is_left_as_it_is():
    build(records(1))
    ox.Store("theirs").add(ox.Quad(*[ox.NamedNode("urn:a")] * 3))
    before = files_in("theirs")
    for store, code in (("theirs", "FOREIGN"), (".", "FOREIGN"), ("out.nq", "FAILED")):
        said = run("query", "out.nq", COUNT, "--store", store, status=2).stderr
        assert f"[QUERY_STORE_{code}]" in said
    assert files_in("theirs") == before


@pytest.mark.full
def test_a_store_that_is_being_served_is_read_and_not_replaced():
    build(records(5))
    assert counted() == 5
    with servers.oxigraph("serve", "--location", "store"):
        assert counted() == 5
        build(records(3))
        said = run("query", "out.nq", COUNT, "--store", "store", status=2).stderr
        assert "another program has the store open" in said
    assert counted() == 3


def test_a_graph_at_a_url_is_known_by_its_content():
    def answer(request):
        file = Path(request.path[1:])
        request.reply(200, file.read_bytes()) if file.is_file() else request.reply(404)

    with servers.web_server(answer) as site:
        for count in (5, 3):
            build(records(count))
            assert counted(f"{site}/out.nq") == count


@pytest.mark.parametrize(
    ("name", "ending"),
    [("nquads", "nq"), ("nt", "nt"), ("turtle", "ttl"), ("trig", "trig"), ("jsonld", "jsonld")],
)
def test_construct_writes_each_format(name, ending):
    graph = build(records(3))
    made = run("query", "out.nq", "CONSTRUCT WHERE { ?s ?p ?o }", "--format", name).stdout_bytes
    assert set(quads_in(write(f"made.{ending}", made))) == set(graph.quads)
    assert "[USAGE]" in run("query", "out.nq", COUNT, "--format", name, status=2).stderr


@pytest.mark.parametrize(
    ("text", "datatype", "value"),
    [
        ("7", "int", 7),
        ("1" + "0" * 30, "integer", 10**30),
        ("0.1", "decimal", Decimal("0.1")),
        ("-INF", "double", float("-inf")),
        ("0", "boolean", False),
        ("2024-02-29", "date", date(2024, 2, 29)),
        ("2024-02-29T08:00:00.5Z", "dateTime", datetime(2024, 2, 29, 8, 0, 0, 500_000, UTC)),
        ("08:30:00", "time", time(8, 30)),
        ("-P1DT90M0.25S", "duration", -timedelta(days=1, minutes=90, seconds=0.25)),
        ("P1M", "duration", "P1M"),
        ("2024-02-29+01:00", "date", "2024-02-29+01:00"),
        ("2024-02-29T08:00:00.123456789", "dateTime", "2024-02-29T08:00:00.123456789"),
        ("-0044-03-15", "date", "-0044-03-15"),
        (str(2**64 - 1), "unsignedLong", 2**64 - 1),
        ("1_000", "integer", "1_000"),
        ("20240229", "date", "20240229"),
        ("2024-02-29", "dateTime", "2024-02-29"),
        ("PT", "duration", "PT"),
        ("many", "integer", "many"),
        ("007", "string", "007"),
    ],
)
def test_a_literal_becomes_a_python_value_or_stays_text(text, datatype, value):
    graph = write("g.nt", f'<urn:s> <urn:p> "{text}"^^<{XSD}{datatype}> .')
    ((found,),) = map(dict.values, squashage.query(graph, "SELECT ?o { ?s ?p ?o }"))
    assert (found, type(found)) == (value, type(value))


def test_what_each_kind_of_query_returns():
    build([{"id": 1, "grid": [[1, 2.5]]}])
    select = "SELECT ?s ?grid ?none { ?s :grid ?grid OPTIONAL { ?grid :id ?none } }"
    grid = [[1, Decimal("2.5")]]
    assert squashage.query("out.nq", select) == [{"s": I + "1", "grid": grid, "none": None}]
    assert squashage.query("out.nq", "ASK { ?s :id 1 }") is True
    assert squashage.query("out.nq", "ASK { ?s :id 2 }") is False
    assert squashage.query(Path("out.nq"), "CONSTRUCT WHERE { ?s :id ?o }") == [
        {"subject": I + "1", "predicate": V + "id", "object": 1}
    ]


@pytest.mark.parametrize(
    ("graph", "sparql", "code"),
    [
        ("out.nq", "SELECT nope", "QUERY_INVALID"),
        ("out.nq", 'ASK { ?s ?p "\udcff" }', "QUERY_INVALID"),
        ("out.nq", None, "CONFIG_INVALID"),
        ({"files": []}, "ASK {}", "CONFIG_INVALID"),
        ("missing.nq", "ASK {}", "RDF_UNREADABLE"),
    ],
)
def test_a_fault_is_one_of_our_errors_and_leaves_no_store(graph, sparql, code):
    build(records(1))
    with pytest.raises(squashage.SquashageError) as raised:
        squashage.query(graph, sparql, store="store")
    assert raised.value.code == code
    assert not Path("store").exists()
