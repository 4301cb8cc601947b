"""What each release wrote, and what was written for it, still opens and gives the same quads.

Only the corrections in `corrections.py` may differ. When one of these fails, fix the product: the
files in `released` are never regenerated.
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
from corrections import corrections_between
from graphs import RDF, XSD, files_in, read_json, run, write

import squashage

RELEASED = Path(__file__).parent / "released"
V1, MORE_KEYS = RELEASED / "v1", RELEASED / "v1-more-keys"
OPERATIONS = [
    *("drop", "rename", "closedEnum", "openVocabulary", "promoteIri", "range", "rdfsLabel"),
    *("rdfsComment", "subjectIriPolicy", "arrayEnumIri", "skolemSubject", "provenanceIri"),
    *("predicateOverride", "inverseOf", "parents", "ordered", "unordered", "map", "record"),
    "entities",
]
VERSION = "<urn:squashage:version>"
OF_V1 = {"order_is_kept", "the_envelope_is_kept", "more_terms_are_declared"}
OF_MORE_KEYS = {"order_is_kept", "equal_rows_each_count", "dots_between_slashes_are_marked"}
OF_MORE_KEYS |= {"both_values_of_a_key_are_kept", "secrets_are_left_out"}
CORRECTED = {
    (V1, "init"): OF_V1,
    (V1, "refined"): OF_V1,
    (MORE_KEYS, "init"): OF_MORE_KEYS,
    (MORE_KEYS, "refined"): OF_MORE_KEYS
    | {
        *("records_with_one_id_stay_apart", "an_unmerged_class_has_single_values"),
        "a_nested_label_is_the_records",
    },
}

each_project = pytest.mark.parametrize(
    ("release", "project"), CORRECTED, ids=lambda one: getattr(one, "name", one)
)


@pytest.fixture
def release():
    return V1


@pytest.fixture(autouse=True)
def in_a_copy(in_a_folder_of_its_own, release):
    shutil.copytree(release, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("expected"))


def stem_of(release):
    return "catalogue" if release == V1 else "depot"


def build(project, *flags, status=1):
    """Status 1 is for a run that quarantined records."""
    run("build", "--config", f"{project}/squashage.config.jsonc", *flags, status=status)


def triples(path, syntax=ox.RdfFormat.N_QUADS):
    """Without the software's version. A file has one graph, which is the first of what is returned."""
    content = path.read_bytes() if path.exists() else gzip.decompress(read_packed(path))
    found = [tuple(map(str, quad)) for quad in ox.parse(content, syntax)]
    assert path.is_relative_to(RELEASED) or len(set(found)) == len(found), f"{path} repeats a quad"
    (graph,) = {quad[3] for quad in found}
    return graph, {quad[:3] for quad in found if quad[1] != VERSION}


def corrections(built, stored, syntax=ox.RdfFormat.N_QUADS):
    (graph, new), (stored_graph, old) = triples(built, syntax), triples(stored)
    assert graph == stored_graph
    return corrections_between(old, new)


def read_packed(path):
    return path.with_name(path.name + ".gz").read_bytes()


def assert_stored_quads(release, project, folder="."):
    names = [f"{stem_of(release)}{kind}.nq" for kind in ("", ".ontology", ".prov")]
    made = [corrections(Path(folder, n), release / project / "expected" / n) for n in names]
    assert set().union(*made) == CORRECTED[release, project]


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


def report_in(folder, release):
    """Its lists by key, so that they may grow, and its prose reduced to being there."""
    report = read_json(Path(folder, f"{stem_of(release)}.report.json"))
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
def test_the_stored_config_and_finals_give_the_stored_quads(release, project, workers):
    build(project, "--workers", workers)
    assert_stored_quads(release, project)


@each_project
def test_refining_the_stored_drafts_gives_the_stored_quads(release, project):
    finals = list(Path(project, "schemas").rglob("*.schema.json"))
    for path in finals:
        path.unlink()
    run("refine", "--config", f"{project}/squashage.config.jsonc")
    assert all(path.exists() for path in finals)
    build(project)
    assert_stored_quads(release, project)


def test_the_stored_refinements_use_every_operation_of_the_release():
    refinements = map(read_json, (V1 / "refined" / "schemas" / "refinements").iterdir())
    used = {key for refinement in refinements for key, value in refinement.items() if value}
    assert used == {*OPERATIONS, "parentsBase", "$schema", "appliesTo"}


@each_project
def test_the_report_and_prefixes_keep_every_key_and_value(release, project):
    build(project)
    stored = release / project / "expected"
    old, new = report_in(stored, release), report_in(".", release)
    # These warned of losses that the corrections end, or lessen.
    for code in ("ENVELOPE_KEYS_LEFT_OUT", "IRI_WITH_DOTS", "ARRAY_REPEATS"):
        before, now = (report["warnings"].pop(code, {"count": 0})["count"] for report in (old, new))
        assert now <= before
    old["quads"] = len(Path(f"{stem_of(release)}.nq").read_bytes().splitlines())
    if release == MORE_KEYS:
        # The second of two equal sales.
        old["records"]["duplicates"] -= 1
        old["records"]["projected"] += 1
        old["classes"]["Sale"] += 1
        old["links"]["resolved"] += 1
        old["links"]["fields"]["Sale /product_id"]["resolved"] += 1
    if (release, project) == (MORE_KEYS, "refined"):
        old["warnings"]["SUBJECT_MISSING"] |= {"count": 3, "fields": {"Sale": 3}}
        # Only the later ticket is now counted, and what both say is said of each.
        old["warnings"]["SUBJECT_COLLISION"] |= {"count": 1, "fields": {"Ticket": 1}}
        del old["duplicateQuads"]
    assert_still_there(old, new)
    prefixes = f"{stem_of(release)}.prefixes.json"
    assert_still_there(read_json(stored / prefixes), read_json(prefixes))


@each_project
def test_quarantine_files_keep_their_names_keys_codes_and_inputs(release, project):
    build(project)
    stored, new = quarantine_in(release / project / "expected"), quarantine_in(".")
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
def test_the_stored_output_is_queried_validated_compared_and_replaced(release, project):
    shutil.copytree(release / project / "expected", "stored")
    for packed in Path("stored").glob("*.gz"):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
        packed.unlink()
    graph = f"stored/{stem_of(release)}.nq"
    report = read_json(graph.replace(".nq", ".report.json"))
    query = "SELECT (COUNT(DISTINCT ?s) AS ?n) { ?s a core:Thing, ?class FILTER(STRSTARTS(STR(?class), STR(:))) }"
    merged = (release, project) == (MORE_KEYS, "refined")
    assert squashage.query(graph, query) == [{"n": report["records"]["projected"] - merged}]
    run("validate", graph)
    build(project)
    # Only the record with dots in its id has another IRI.
    removed = f"added, {int(release == MORE_KEYS)} removed, "
    assert removed in run("diff", graph, Path(graph).name, status=1).stdout
    build(project, "-o", graph)
    assert Path(graph).read_bytes() == Path(Path(graph).name).read_bytes()


@each_project
def test_viz_opens_the_stored_graph_report_and_quarantine(release, project):
    shutil.copytree(release / project / "expected", "stored")
    (graph,) = Path("stored").glob(f"{stem_of(release)}.nq*")
    run("viz", "--in", graph, "--out", "page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    blocks = dict(re.findall(r'id="([\w-]+)">([A-Za-z0-9+/=]+)</script>', page))
    data = {key: json.loads(zlib.decompress(base64.b64decode(v))) for key, v in blocks.items()}
    report = read_json(f"stored/{stem_of(release)}.report.json")
    assert data["index"]["quads"] == report["quads"]
    assert {group["name"] for group in data["index"]["classes"]} >= report["classes"].keys()
    shown = json.dumps(data)
    for entry in report["warnings"] + report["quarantine"]:
        assert entry["code"] in shown
    # Only a quarantine file holds this record.
    assert ("Traits.aspx?ID=90" if release == V1 else "sales.jsonl") in shown


@pytest.mark.full
def test_the_stored_program_runs_and_gives_the_stored_quads(monkeypatch):
    # The program asserts, and must import the package that is under test.
    monkeypatch.delenv("PYTHONOPTIMIZE", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(Path(squashage.__file__).parent.parent))
    done = subprocess.run([sys.executable, "program.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout + done.stderr == ""

    for folder in ("result", "events", "iterated", "awaited"):
        assert_stored_quads(V1, "refined", f"out/{folder}")
    as_trig, stored = Path("out/format/catalogue.graph"), V1 / "init" / "expected" / "catalogue.nq"
    assert corrections(as_trig, stored, ox.RdfFormat.TRIG) == {"order_is_kept"}
    names = ("catalogue.nq", "catalogue.prov.nq")
    made = [corrections(Path("out/dict", name), V1 / "expected" / name) for name in names]
    assert made == [set(), {"no_record_is_derived_from_itself"}]

    # How `build` spells a subject is the survey's guess, but its base and its id are given.
    _, found = triples(Path("out/build/staff.graph"), ox.RdfFormat.N_TRIPLES)
    surveyed = "\n".join(map(" ".join, found))
    vocab = "https://staff.example/vocab/"
    subject = re.search(rf'(<https://staff\.example/id/\S*k-1>) <{vocab}name> "Ann"', surveyed)[1]
    assert {
        f"{subject} <{RDF}type> <{vocab}Keeper>",
        f'{subject} <{vocab}wage> "1.10"^^<{XSD}decimal>',
        f'{subject} <{vocab}marked> "true"^^<{XSD}boolean>',
    } <= set(surveyed.splitlines())


def test_a_difference_of_no_known_kind_fails():
    _, stored = triples(MORE_KEYS / "init" / "expected" / "depot.nq")
    for subject, predicate, value in stored:
        others = stored - {(subject, predicate, value)}
        for changed in (others, stored | {(subject, "<urn:other>", value)}):
            with pytest.raises(AssertionError):
                corrections_between(stored, changed)
