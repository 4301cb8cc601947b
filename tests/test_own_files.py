"""A run reads all of its user's files and none of its own, and changes only its own."""

import io
import os
import pty
import shutil
import stat
import subprocess
import zipfile
from pathlib import Path

import pytest
from graphs import COMMAND, files_in, lines, read_json, run, write

import squashage

MINE = "<urn:my:Shape> a <http://www.w3.org/ns/shacl#NodeShape> .\n"
NAMES = "SELECT (COUNT(*) AS ?n) { ?s :name ?x }"
posix = pytest.mark.skipif(os.name != "posix", reason="modes, links and terminals are POSIX's")


def people(name, count, broken=False):
    text = lines({"id": n, "name": f"n{n}"} for n in range(count))
    return write(f"{name}.jsonl", text + '{"id":}\n' * broken)


def names_in(graph, **options):
    return squashage.query(graph, NAMES, **options)[0]["n"]


def not_read(source, **keys):
    report = squashage.build(config={"input": {"basePath": source} | keys}, out="out/g.nq")
    return next((one for one in report["warnings"] if one["code"] == "INPUT_NOT_READ"), None)


# Reading.


def test_files_that_were_not_read_are_counted_by_ending():
    people("in/users", 2)
    for name in ("orders.xml", "old/sales.XML", "README.md", "LICENSE", ".cache/a.json"):
        write(f"in/{name}", "x")
    warning = not_read("in")
    assert warning["fields"] == {".xml": 2, ".md": 1, "with no ending": 1, "hidden": 1}
    assert "old/sales.XML" in warning["message"]
    assert "2 .xml" in run("build", "in").output
    assert "2 .xml" in run("verify", "in.nq", "in").output


def test_what_the_user_ruled_out_needs_no_mention():
    people("in/users", 2)
    write("in/orders.csv", "x")
    assert not_read("in", exclude="*.csv") is not_read("in/*.jsonl") is None
    assert not_read("in/*")["fields"] == {".csv": 1}


def test_members_of_an_archive_that_were_not_read_are_counted():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in ("a.json", "b.csv", "inner.zip"):
            archive.writestr(name, '{"id": 1}')
    assert not_read(str(write("in.zip", packed.getvalue())))["fields"] == {".csv": 1, ".zip": 1}


def test_a_folder_with_nothing_to_read_names_what_it_has():
    write("in/orders.xml", "x")
    assert "1 .xml, such as orders.xml" in run("build", "in", status=2).output


LIKE_OURS = [
    *("d.draft.json", "d.refine.json", "output/run-0123456789abcdef.json", "squashage.config.json"),
    *("q.report.json", "q.prefixes.json", "schemas/x.schema.json", "schemas/fingerprints.json"),
    "schemas/inferred/y.draft.json",
]


def test_a_file_is_not_ours_by_its_name():
    for number, name in enumerate(LIKE_OURS):
        write(f"posts/{name}", {"id": number, "title": name, "files": ["d.draft.json"]})
    assert squashage.build("posts")["records"]["projected"] == len(LIKE_OURS)


def test_nothing_that_we_wrote_is_read_back():
    people("users", 2, broken=True)
    run("init", ".")
    for graph in ("g.jsonld", "g.nq"):
        run("build", "-o", graph, status=1)
    run("query", "g.nq", NAMES, "--store", ".store")
    shutil.copy(".store/squashage.json", ".")
    report = squashage.build(".", "again.nq")
    assert report["records"]["read"] == 3
    assert [one["fields"] for one in report["warnings"]] == [{"hidden": 1}]


# Writing.


def test_a_users_ontology_is_not_removed():
    write("shop.ontology.ttl", MINE)
    for _ in range(2):
        squashage.build(people("shop", 2), "shop.ttl", config={})
        assert Path("shop.ontology.ttl").read_text() == MINE


@pytest.mark.parametrize(
    "name",
    ["shop.ttl", "shop.ontology.ttl", "shop.prov.ttl", "shop.prefixes.json", "shop.report.json"],
)
def test_a_file_that_no_run_wrote_is_not_overwritten(name):
    write(name, '{"mine": "yes"}' if name.endswith("json") else MINE)
    people("shop", 2)
    before = files_in(".")
    said = run("build", "shop.jsonl", "-o", "shop.ttl", status=2).output
    assert f"{name}: this file is not one that this command wrote" in said
    assert files_in(".") == before


def test_an_ontology_that_took_the_place_of_ours_is_its_users():
    run("build", people("shop", 2), "-o", "shop.ttl")
    prefixes = Path("shop.ttl").read_text().partition("\n\n")[0]
    write("shop.ontology.ttl", f"{prefixes}\n{MINE}")
    run("build", "shop.jsonl", "-o", "shop.ttl", status=2)
    squashage.build("shop.jsonl", "shop.ttl", config={})
    assert MINE in Path("shop.ontology.ttl").read_text()


@pytest.mark.parametrize("graph", ["g.nq", "g.nt.gz", "g.ttl", "g.trig", "g.jsonld"])
def test_our_files_are_known_without_their_report(graph):
    run("build", people("shop", 2), "-o", graph)
    Path("g.report.json").unlink()
    run("build", people("shop", 3), "-o", graph)
    assert names_in(graph) == 3


def test_a_file_of_another_graph_is_not_overwritten():
    run("build", people("shop", 2), "-o", "shop.nq")
    assert (
        "belongs to another graph"
        in run("build", "shop.jsonl", "-o", "shop.prov.nq", status=2).output
    )
    buckets = {"output": {"format": "nq", "bucketing": {"enabled": True}}}
    squashage.build("shop.jsonl", "out", config=buckets | {"name": "one"})
    with pytest.raises(squashage.SquashageError, match=r"one\.report\.json"):
        squashage.build("shop.jsonl", "out", config=buckets | {"name": "two"})


def test_graphs_with_one_stem_keep_their_own_prefixes_reports_and_quarantine():
    run("build", people("users", 3, broken=True), "-o", "graph.nq", status=1)
    failed = files_in("quarantine")
    run("build", people("teams", 2), "-o", "graph.ttl")
    assert (names_in("graph.nq"), names_in("graph.ttl")) == (3, 2)
    assert files_in("quarantine") == failed
    assert read_json("graph.report.json")["name"] == "teams"
    assert read_json("graph.nq.report.json")["name"] == "users"

    run("build", people("users", 3, broken=True), "-o", "graph.trig", "--name", "more", status=1)
    assert len(files_in("quarantine")) == 2
    run("build", people("users", 4), "-o", "graph.nq")
    assert [names_in(f"graph.{ending}") for ending in ("nq", "ttl", "trig")] == [4, 2, 3]
    assert [name[:16] for name in files_in("quarantine")] == ["parse/graph.trig"]
    assert not Path("graph.nq.report.json").exists()


def test_another_runs_prefixes_are_not_used():
    run("build", people("users", 3), "-o", "graph.nq")
    run("build", people("teams", 2), "-o", "graph.ttl")
    Path("graph.nq.report.json").unlink()
    assert (
        "no prefixes beside the graph are its own"
        in run("query", "graph.nq", NAMES, status=2).output
    )


@pytest.mark.parametrize("flags", [["--dry-run"], ["-o", "-"]])
@pytest.mark.parametrize("count", [2, 5])
def test_a_run_that_writes_no_graph_leaves_a_graphs_quarantine(flags, count):
    run("build", people("users", 2, broken=True), status=1)
    before = files_in("quarantine")
    write("users.jsonl", people("users", count).read_text() + "[junk\n")
    run("build", "users.jsonl", *flags, status=1)
    assert before.items() < files_in("quarantine").items()
    run("build", people("users", 2))
    assert files_in("quarantine") == {}


def test_a_users_file_in_quarantine_stays():
    mine = write("quarantine/parse/users-0123456789abcdef.json", {"id": 1})
    run("build", people("users", 2))
    assert mine.exists()


def test_viz_overwrites_only_its_own_page():
    run("build", people("users", 2))
    for _ in range(2):
        run("viz", "--in", "users.nq")
    write("users.html", "<h1>Our users</h1>")
    assert "[OUTPUT_NOT_OURS]" in run("viz", "--in", "users.nq", status=2).output


def test_schemas_that_no_run_wrote_stay():
    people("users", 2)
    mine = {
        "Api.schema.json": {"title": "Api"},
        "inferred/Notes.draft.json": {"title": "Notes"},
        "refinements/Later.refine.json": {"drop": ["secret"]},
    }
    for name, content in mine.items():
        write(f"schemas/{name}", content)
    run("init", "users.jsonl", "--force")
    run("induce")
    assert {name: read_json(f"schemas/{name}") for name in mine} == mine
    write("schemas/fingerprints.json", {"left": "whorl"})
    assert "[OUTPUT_NOT_OURS]" in run("induce", status=2).output


@posix
def test_a_rebuild_keeps_modes_and_a_new_file_is_as_private_as_the_graph():
    run("build", people("staff", 2))
    for path in Path().glob("staff.*"):
        path.chmod(0o640 if ".prov." in path.name else 0o600)
    run("build", people("staff", 2, broken=True), status=1)
    run("build", "staff.jsonl", "-o", "staff.nq", status=1)
    modes = {name: stat.S_IMODE(os.stat(name).st_mode) for name in files_in(".")}
    assert len(modes) == 7
    assert {name: mode for name, mode in modes.items() if mode != 0o600} == {"staff.prov.nq": 0o640}


@posix
def test_a_link_is_written_through():
    run("build", people("staff", 2), "-o", "served/g.nq")
    run("viz", "--in", "served/g.nq")
    for name in ("g.nq", "g.html"):
        Path(name).symlink_to(f"served/{name}")
    page = Path("g.html").read_bytes()
    run("build", people("staff", 3), "-o", "g.nq")
    run("viz", "--in", "g.nq")
    assert Path("g.nq").is_symlink()
    assert names_in("served/g.nq") == 3
    assert Path("served/g.html").read_bytes() != page


# The store of `query`.


@pytest.mark.parametrize("files", ["MANIFEST-*", "*.sst", "CURRENT", "squashage.json"])
@pytest.mark.parametrize("share", [0, 0.3, 0.7, 0.9, "overwritten"])
def test_a_damaged_store_is_loaded_again(files, share):
    run("build", people("u", 300))
    assert names_in("u.nq", store="st") == 300
    for path in Path("st").glob(files):
        content = path.read_bytes()
        damaged = (
            bytes(40) + content[40:]
            if share == "overwritten"
            else content[: int(len(content) * share)]
        )
        path.write_bytes(damaged)
    assert names_in("u.nq", store="st") == 300


# Terminals and spreadsheets.


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    subprocess.run([*COMMAND, *arguments], stdout=theirs, check=True)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as screen:
        return screen.read(1 << 16).decode()


@posix
@pytest.mark.parametrize(
    "arguments",
    [
        ["query", "u.nq", "SELECT ?n { ?s :name ?n }", "--format", "csv"],
        ["query", "u.nq", "SELECT ?n { ?s :name ?n }", "--format", "json"],
        ["query", "u.nq", "CONSTRUCT WHERE { ?s :name ?n }"],
        ["build", "u.jsonl", "-q", "-o", "-"],
    ],
)
def test_a_terminal_obeys_no_control_code_in_the_data(arguments):
    run("build", write("u.jsonl", lines([{"id": 1, "name": "\x1b]0;title\x07\x9b2J\u202e\rx"}])))
    shown = on_a_terminal(*arguments)
    assert "]0;title" in shown
    assert all(character.isprintable() for character in shown.replace("\n", "").replace("\r", ""))
    assert "\rx" not in shown


def test_no_formula_is_left_where_a_spreadsheet_splits_at_semicolons():
    import csv

    run("build", write("u.jsonl", lines([{"id": 1, "name": "a;=1+1;-2"}])))
    text = run(
        "query", "u.nq", "SELECT ?n ?id (?n AS ?again) { ?s :name ?n; :id ?id }", "--format", "csv"
    ).stdout
    assert list(csv.reader(io.StringIO(text)))[1] == ["a;=1+1;-2", "1", "a;'=1+1;-2"]
    assert not any(
        cell.startswith("=") for row in csv.reader(io.StringIO(text), delimiter=";") for cell in row
    )


def test_a_link_to_a_graph_stands_for_the_files_beside_that_too():
    run("build", people("staff", 2), "-o", "v1.nq")
    os.symlink("v1.nq", "latest.nq")
    run("build", write("trees.json", [{"id": 1, "kind": "Ash"}]), "-o", "latest.nq")
    assert read_json("v1.report.json")["name"] == "trees"
    for graph in ("latest.nq", "v1.nq"):
        assert "Ash" in run("query", graph, "SELECT ?n { ?s :kind ?n }").stdout
        run("validate", graph)


@pytest.mark.skipif(os.name != "posix", reason="modes are POSIX's")
def test_the_page_of_a_private_graph_is_private():
    run("build", write("a.json", [{"id": 1}]), "-o", "g.nq")
    os.chmod("g.nq", 0o600)
    run("viz", "--in", "g.nq")
    assert os.stat("g.html").st_mode & 0o077 == 0
