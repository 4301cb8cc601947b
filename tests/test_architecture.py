"""What docs/architecture.md says of the source: the order of imports, and how to add to it."""

import ast
import gzip
import re
import shutil
import zipfile
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from graphs import ROOT, Graph, V, config, conforms, read_json, spawn, write
from pages import BLOCK, text_of

PAGE = text_of("architecture.md")
SOURCE = ROOT / "src"
MODULES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in SOURCE.rglob("*.py")
}


def imports_of(module):
    """Ours, also those inside a function or only for the type checker."""
    found = set()
    for node in ast.walk(ast.parse(MODULES[module].read_bytes())):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            inner = [f"{node.module}.{alias.name}" for alias in node.names]
            found |= {name if name in MODULES else node.module for name in inner}
    # The package's own file has its version, and loads its public names only on demand.
    return found & MODULES.keys() - {"squashage"}


def test_each_folder_imports_only_from_those_below_it():
    table = re.findall(r"^\| (`.*?) \|", PAGE.partition("## Folders")[2], re.MULTILINE)
    level = {name: n for n, cell in enumerate(table) for name in re.findall(r"`(\w+)", cell)}
    inside = {module: module.split(".")[1] for module in MODULES.keys() - {"squashage"}}
    assert set(level) == set(inside.values())
    upwards = [
        (module, other)
        for module, folder in inside.items()
        for other in imports_of(module)
        if level[inside[other]] < level[folder]
    ]
    assert upwards == []


def test_no_import_leads_in_a_circle():
    imports = {module: imports_of(module) for module in MODULES}
    assert len(list(TopologicalSorter(imports).static_order())) == len(MODULES)


@pytest.fixture
def extended(monkeypatch):
    """Makes a copy of the source with what a section of the page adds, for `spawn` to run."""

    def extend(heading):
        shutil.copytree(SOURCE, "src")
        monkeypatch.setenv("PYTHONPATH", str(Path("src").absolute()))
        section = PAGE.partition(f"### {heading}\n")[2].partition("\n##")[0]
        (new_file, _, content), (old_file, _, diff) = BLOCK.findall(section)
        write(new_file, content)
        text, rows = Path(old_file).read_text(encoding="utf-8"), diff.splitlines(keepends=True)
        added = [n for n, row in enumerate(rows) if row.startswith("+")]
        assert len(added) <= 2
        for n in added:
            before = rows[n - 1][1:]
            assert text.count(before) == 1
            text = text.replace(before, before + rows[n][1:])
        write(old_file, text)

    return extend


def test_adding_an_operation(extended):
    extended("An operation")
    write(
        "in/a.json",
        [{"_type": "Car", "id": 1, "plate": "ab 12"}, {"_type": "Car", "id": 2, "plate": 7}],
    )
    write("squashage.config.json", config())
    write("schemas/refinements/Car.refine.json", {"letterCase": {"plate": "upper"}})
    spawn("bootstrap")
    graph = Graph("out.nq", read_json("out.report.json"), V)
    assert graph.all("plate") == ["AB 12", ("7", "integer")]
    assert graph.warning("LETTER_CASE_NOT_APPLIED")["fields"] == {"Car /plate": 1}
    assert conforms()
    spawn("verify", "out.nq")


def test_adding_a_reader(extended):
    extended("A reader")
    towns = b"[[towns]]\nid = 1\narea = 1.10\n[[towns]]\nid = 2\nfounded = 1207-08-28\n"
    write("in/a.toml.gz", gzip.compress(towns))
    with zipfile.ZipFile("in/b.zip", "w") as archive:
        archive.writestr("b.toml", "[[rivers]]\nid = 1\n[[rivers]]\nid = 2\n")
    spawn("build", "in", "-o", "out.nq", "--base", "https://e.org/")
    assert read_json("out.report.json")["classes"] == {"River": 2, "Town": 2}
    graph = Graph("out.nq", vocabulary="https://e.org/vocab/")
    assert graph.all("area") + graph.all("founded") == [("1.10", "decimal"), ("1207-08-28", "date")]
    spawn("verify", "out.nq", "in", "--base", "https://e.org/")


def test_adding_a_command(extended):
    extended("A command")
    assert spawn("count", write("g.nt", "<urn:a> <urn:b> <urn:c> .\n")).stdout == b"quads: 1\n"
    assert b"Count a graph's quads." in spawn("--help").stdout
    assert b"[RDF_UNREADABLE]" in spawn("count", "none.nt", status=2).stderr
