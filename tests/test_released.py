"""What release 0.1.0 wrote, and what was written for it, must keep giving the same quads.

When one of these fails, fix the product: the files in `released/v1` are never regenerated.
"""

import base64
import gzip
import json
import re
import shutil
import subprocess
import sys
import zlib
from decimal import Decimal
from pathlib import Path

import pyoxigraph as ox
import pytest
from graphs import RDF, XSD, files_in, read_json, run, write

import squashage

V1 = Path(__file__).parent / "released" / "v1"
OPERATIONS = [
    *("drop", "rename", "closedEnum", "openVocabulary", "promoteIri", "range", "rdfsLabel"),
    *("rdfsComment", "subjectIriPolicy", "arrayEnumIri", "skolemSubject", "provenanceIri"),
    *("predicateOverride", "inverseOf", "parents", "ordered", "unordered", "map", "record"),
    "entities",
]
GRAPHS = ("catalogue.nq", "catalogue.ontology.nq", "catalogue.prov.nq")
VERSION = ox.NamedNode("urn:squashage:version")
DERIVED = ox.NamedNode("http://www.w3.org/ns/prov#wasDerivedFrom")

each_project = pytest.mark.parametrize("project", ["init", "refined"])


@pytest.fixture(autouse=True)
def in_a_copy(in_a_folder_of_its_own):
    shutil.copytree(V1, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("expected"))


def build(project, *flags, status=1):
    """Status 1 is for a run that quarantined records."""
    run("build", "--config", f"{project}/squashage.config.jsonc", *flags, status=status)


def quads(path, syntax=ox.RdfFormat.N_QUADS):
    """Sorted, as text, with canonical blank nodes and without the software's version."""
    content = path.read_bytes() if path.exists() else gzip.decompress(read_packed(path))
    found = [
        ox.Quad(quad.subject, VERSION, ox.Literal(""), quad.graph_name)
        if quad.predicate == VERSION
        else quad
        for quad in ox.parse(content, syntax)
        # The release said of some records that they were derived from themselves.
        if not (
            path.is_relative_to(V1) and quad.predicate == DERIVED and quad.subject == quad.object
        )
    ]
    dataset = ox.Dataset(found)
    assert len(dataset) == len(found), f"{path} repeats a quad"
    dataset.canonicalize(ox.CanonicalizationAlgorithm.RDFC_1_0)
    return sorted(map(str, dataset))


def read_packed(path):
    return path.with_name(path.name + ".gz").read_bytes()


def assert_stored_quads(project, folder="."):
    for name in GRAPHS:
        built, stored = quads(Path(folder, name)), quads(V1 / project / "expected" / name)
        if ".ontology." in name:
            # It has gained declarations of others' terms, and shapes for the labels of entities.
            gained = {line.split()[0] for line in built} - {line.split()[0] for line in stored}
            built = [line for line in built if line.split()[0] not in gained]
        assert built == stored, name


def assert_still_there(old, new, path=""):
    """Every key and value of `old` is in `new`, which may have more keys."""
    assert type(new) is type(old), path
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{path}/{key}"
            assert_still_there(value, new[key], f"{path}/{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), path
        for index, (before, now) in enumerate(zip(old, new, strict=True)):
            assert_still_there(before, now, f"{path}/{index}")
    else:
        assert new == old, path


def report_in(folder):
    """Its lists by key, so that they may grow, and its prose reduced to being there."""
    report = read_json(Path(folder, "catalogue.report.json"))
    for key in ("quarantine", "warnings"):
        report[key] = {
            entry["code"]: entry | {k: bool(entry[k]) for k in ("message", "example") if k in entry}
            for entry in report[key]
        }
    return report | {"files": dict.fromkeys(report["files"])}


def quarantine_in(folder):
    """Each file by its name, with every digit of its input and without its message's wording."""
    found = {}
    for name, content in files_in(Path(folder, "quarantine")).items():
        entry = found[name] = json.loads(content, parse_float=lambda n: Decimal(n).as_tuple())
        entry["error"]["message"] = bool(entry["error"]["message"])
    return found


@each_project
@pytest.mark.parametrize("workers", [1, 2])
def test_the_stored_config_and_finals_give_the_stored_quads(project, workers):
    build(project, "--workers", workers)
    assert_stored_quads(project)


@each_project
def test_refining_the_stored_drafts_gives_the_stored_quads(project):
    finals = list(Path(project, "schemas").rglob("*.schema.json"))
    for path in finals:
        path.unlink()
    run("refine", "--config", f"{project}/squashage.config.jsonc")
    assert all(path.exists() for path in finals)
    build(project)
    assert_stored_quads(project)


def test_the_stored_refinements_use_every_operation_of_the_release():
    refinements = map(read_json, (V1 / "refined" / "schemas" / "refinements").iterdir())
    used = {key for refinement in refinements for key, value in refinement.items() if value}
    assert used == {*OPERATIONS, "parentsBase", "$schema", "appliesTo"}


@each_project
def test_the_report_and_prefixes_keep_every_key_and_value(project):
    build(project)
    stored = V1 / project / "expected"
    assert_still_there(report_in(stored), report_in("."))
    prefixes = "catalogue.prefixes.json"
    assert_still_there(read_json(stored / prefixes), read_json(prefixes))


@each_project
def test_quarantine_files_keep_their_names_keys_codes_and_inputs(project):
    build(project)
    stored, new = quarantine_in(V1 / project / "expected"), quarantine_in(".")
    assert new.keys() == stored.keys()
    for name, entry in stored.items():
        assert new[name].keys() == entry.keys(), name
        assert new[name].get("input") == entry.get("input"), name
        assert_still_there(entry, new[name], name)


def test_a_new_run_replaces_the_stored_quarantine_files_and_no_others(monkeypatch):
    shutil.copytree(V1 / "refined" / "expected", ".", dirs_exist_ok=True)
    stored = files_in("quarantine")
    other = {"parse/other-0123456789abcdef.json": b"{}"}
    for name, content in other.items():
        write(f"quarantine/{name}", content)

    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")
    build("refined")
    assert files_in("quarantine").keys() == stored.keys() | other.keys()
    times = {read_json(f"quarantine/{name}")["timestamp"] for name in stored}
    assert times == {"2027-01-15T08:00:00.000Z"}

    shutil.copytree(V1 / "refined" / "expected", ".", dirs_exist_ok=True)
    Path("catalogue/with-faults.jsonl").unlink()
    build("refined", status=0)
    assert files_in("quarantine") == other


@each_project
def test_viz_opens_the_stored_graph_report_and_quarantine(project):
    shutil.copytree(V1 / project / "expected", "stored")
    run("viz", "--in", "stored/catalogue.nq.gz", "--out", "page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    blocks = dict(re.findall(r'id="([\w-]+)">([A-Za-z0-9+/=]+)</script>', page))
    data = {key: json.loads(zlib.decompress(base64.b64decode(v))) for key, v in blocks.items()}
    report = read_json("stored/catalogue.report.json")
    assert data["index"]["quads"] == report["quads"]
    assert {group["name"] for group in data["index"]["classes"]} >= report["classes"].keys()
    shown = json.dumps(data)
    for entry in report["warnings"] + report["quarantine"]:
        assert entry["code"] in shown
    # Only a quarantine file holds this record.
    assert "Traits.aspx?ID=90" in shown


def test_the_stored_program_runs_and_gives_the_stored_quads(monkeypatch):
    # The program asserts, and must import the package that is under test.
    monkeypatch.delenv("PYTHONOPTIMIZE", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(Path(squashage.__file__).parent.parent))
    done = subprocess.run([sys.executable, "program.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout + done.stderr == ""

    for folder in ("result", "events", "iterated", "awaited"):
        assert_stored_quads("refined", f"out/{folder}")
    as_trig = quads(Path("out/format/catalogue.graph"), ox.RdfFormat.TRIG)
    assert as_trig == quads(V1 / "init" / "expected" / "catalogue.nq")
    for name in ("catalogue.nq", "catalogue.prov.nq"):
        assert quads(Path("out/dict", name)) == quads(V1 / "expected" / name), name

    # How `build` spells a subject is the survey's guess, but its base and its id are given.
    surveyed = "\n".join(quads(Path("out/build/staff.graph"), ox.RdfFormat.N_TRIPLES))
    vocab = "https://staff.example/vocab/"
    subject = re.search(rf'(<https://staff\.example/id/\S*k-1>) <{vocab}name> "Ann"', surveyed)[1]
    assert {
        f"{subject} <{RDF}type> <{vocab}Keeper>",
        f'{subject} <{vocab}wage> "1.10"^^<{XSD}decimal>',
        f'{subject} <{vocab}marked> "true"^^<{XSD}boolean>',
    } <= set(surveyed.splitlines())
