"""The docs' commands and examples run, and the docs cover what the product has."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import rdflib
from graphs import ROOT, rdflib_graph, read_json, run, write
from msgspec import inspect
from pages import BLOCK, assert_printed, assert_shown

import squashage
import squashage.plugins
from squashage.cli.main import cli
from squashage.config.model import Config
from squashage.refining.refinement import RefinementFile

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXT = {page: page.read_text(encoding="utf-8") for page in PAGES}
IN_CODE = set(
    re.findall(r"[\w$-]+", " ".join(re.findall(r"`([^`\n]+)`", "\n".join(TEXT.values()))))
)
RUNNABLE = [page for page in PAGES if re.search(r"```(python\n|sh\nsquashage )", TEXT[page])]
# Its commands need a shell and a server: see full/test_loading.py.
RUNNABLE.remove(ROOT / "docs" / "loading.md")
# Its examples change the source: see test_architecture.py.
RUNNABLE.remove(ROOT / "docs" / "architecture.md")
# Each recipe needs a folder of its own: see test_recipes.py.
RUNNABLE.remove(ROOT / "docs" / "recipes.md")


def printed_by(line):
    program, *arguments = shlex.split(line, comments=True)
    if program == "cat":
        (path,) = Path().glob(*arguments)
        return path.read_text(encoding="utf-8")
    status = int(line.endswith("# exits with 1"))
    result = run(*arguments, status=status)
    assert " query " not in line or len(result.stdout.splitlines()) > 2
    return result.output


def assert_in_the_last_build(turtle):
    path = max(Path().rglob("*.report.json"), key=lambda path: path.stat().st_mtime_ns)
    report = read_json(path)
    prefixes = read_json(str(path).replace(".report.", ".prefixes."))
    graph = rdflib.Graph()
    for name in report["files"]:
        if not name.endswith(".json"):
            graph += rdflib_graph(path.with_name(name))
    assert_shown(turtle, graph, prefixes, prefixes[report["name"]])


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_commands_and_examples_run(page, monkeypatch):
    monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", False)
    shutil.copytree(ROOT / "examples", "examples")
    printed = ""
    for file, language, body in BLOCK.findall(TEXT[page]):
        if file and page.name == "README.md":
            assert_printed(body, Path("examples/shop", file).read_text(encoding="utf-8"))
        elif file:
            write(file, body)
        elif language == "python":
            exec(compile(body, page.name, "exec"), {})
        elif language == "console":
            assert_printed(body, printed)
        elif language == "turtle":
            assert_in_the_last_build(body)
        elif language == "sh":
            commands = re.findall(r"^(?:squashage|cat) .*?(?=\n\S|\n\Z)", body, re.M | re.S)
            printed = "".join(map(printed_by, commands))
            for warning in re.findall(r"warning +([A-Z_]+)", printed):
                assert f"`{warning}`" in TEXT[page]


def test_every_command_and_flag_is_documented():
    page = TEXT[ROOT / "docs" / "commands.md"]
    flags = {
        flag
        for name in cli.commands
        for p in cli.get_command(None, name).params
        for flag in p.opts
        if flag[0] == "-"
    }
    assert [name for name in cli.commands if f"squashage {name}" not in page] == []
    assert flags - set(re.findall(r"-[\w-]+", page)) == set()


def keys_of(kind, above=()):
    if isinstance(kind, inspect.StructType) and kind.cls not in above:
        for field in kind.fields:
            yield field.encode_name
            yield from keys_of(field.type, (*above, kind.cls))
    for name in ("type", "item_type", "value_type"):
        if hasattr(kind, name):
            yield from keys_of(getattr(kind, name), above)
    for member in getattr(kind, "types", ()):
        yield from keys_of(member, above)


def test_every_config_key_and_public_name_is_documented():
    keys = {key for model in (Config, RefinementFile) for key in keys_of(inspect.type_info(model))}
    assert len(keys) > 100
    assert {*keys, *squashage.__all__, *squashage.plugins.__all__} - IN_CODE == set()


def test_the_diagrams_are_current():
    diagrams = re.findall(
        r"## (\S+)\n\n```mermaid\n(.*?)```", TEXT[ROOT / "docs" / "flows.md"], re.DOTALL
    )
    assert len(diagrams) == 6
    for name, diagram in diagrams:
        assert diagram == run("dag", name).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, _, heading in re.findall(r"\]\((?!http)([^)#]*)(#([^)]*))?\)", TEXT[page]):
        path = (page.parent / target).resolve() if target else page
        assert path.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", TEXT[path], re.MULTILINE)
            assert heading in [
                re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
            ]
    assert page.name == "README.md" or f"docs/{page.name}" in TEXT[ROOT / "README.md"]
