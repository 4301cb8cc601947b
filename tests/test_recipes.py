"""Each recipe and each refinement's example runs, conforms, and gives the triples that it shows."""

import json
import re
import shlex

import pytest
import rdflib
from graphs import I, V, config, conforms, rdflib_graph, read_json, run, write
from pages import BLOCK, assert_shown, text_of

from squashage.refining.refinement import KEYS

RECIPES = text_of("recipes.md").split("\n## ")[1:]
HEAD, *EXAMPLES = text_of("refinements.md").split("\n### ")


@pytest.fixture(autouse=True)
def with_literals_as_they_are_written(monkeypatch):
    monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", False)


def title(section):
    return section.partition("\n")[0]


@pytest.mark.parametrize("recipe", RECIPES, ids=title)
def test_recipe(recipe):
    blocks = BLOCK.findall(recipe)
    for file, language, body in blocks:
        if file:
            write(file, body)
        for line in body.splitlines() if language == "sh" else ():
            result = run(*shlex.split(line)[1:])
            assert "warning" not in result.stderr
            assert " query " not in line or len(result.stdout.splitlines()) == 3
    (turtle,) = [body for _, language, body in blocks if language == "turtle"]
    prefixes = read_json("graph.prefixes.json")
    assert_shown(turtle, rdflib_graph("graph.ttl"), prefixes, "https://e.org/id/")
    assert conforms("graph.ttl")
    run("validate", "graph.ttl")
    build = [line for _, _, body in blocks for line in body.splitlines() if " build " in line]
    run("verify", "graph.ttl", *shlex.split("".join(build))[2:-2])


@pytest.mark.parametrize("example", EXAMPLES, ids=title)
def test_refinement(example):
    ((_, _, record),) = BLOCK.findall(HEAD)
    (_, _, refinement), (_, _, turtle) = BLOCK.findall(example)
    write("in/a.json", record)
    everything = {"sourcePath": {"patterns": [{"className": "Work", "match": "^"}]}}
    write("squashage.config.json", config(classification=everything))
    write("schemas/refinements/Work.refine.json", refinement)
    assert "warning" not in run("bootstrap").stderr
    graph = rdflib_graph("out.nq") + rdflib_graph("out.ontology.nq")
    assert_shown(turtle, graph, read_json("out.prefixes.json") | {"": V}, I)
    assert conforms()
    run("verify", "out.nq")


def test_every_operation_has_its_section():
    named = {name for example in EXAMPLES for name in re.findall(r"`(\w+)`", title(example))}
    used = {key for example in EXAMPLES for key in json.loads(BLOCK.findall(example)[0][2])}
    assert set(KEYS) - named == {
        "$schema",
        "appliesTo",
        "parentsBase",
    }
    assert named - used == {"rdfsComment", "record"}
