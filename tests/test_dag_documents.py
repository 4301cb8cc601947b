"""A node that is taken out or replaced does what its name says, is refused, or gets a warning."""

import os
from importlib.resources import files

import pytest
from graphs import (
    I,
    Iri,
    build,
    config,
    files_in,
    lines,
    many_records,
    quads_in,
    quarantined,
    read_json,
    run,
    write,
)

import squashage
from squashage import SquashageError

RECORDS = [{"_type": "A", "id": n, "next": (n + 1) % 3} for n in range(3)]
LINKS = {"entityLink": {"engine": "reference", "links": [{"from": "/next"}]}}
NOTHING = "def register(registry):\n    pass\n"


def built_in(flow):
    package = files(squashage)
    return read_json(package / "flows" / "dags" / f"squashage-{flow}.dag.jsonld")


def node(document, name):
    return next(placed for placed in document["nodes"] if placed["name"] == name)


def without(document, name):
    """Routes go on to where the node's first output led. What only it reached goes too."""
    after = next(iter(node(document, name)["outputs"].values()))
    for placed in document["nodes"]:
        for port, target in placed.get("outputs", {}).items():
            placed["outputs"][port] = after if target == name else target
    reached = [after if document["entrypoint"] == name else document["entrypoint"]]
    for step in reached:
        reached += set(node(document, step).get("outputs", {}).values()) - set(reached)
    return document | {
        "entrypoint": reached[0],
        "nodes": [node(document, step) for step in reached],
    }


def plugin(*documents, code=NOTHING):
    for number, document in enumerate(documents):
        write(f"p/{number}.dag.jsonld", document)
    return [write("p/plugin.py", code)]


def warned(graph, code):
    return list((graph.warning(code) or {"fields": {}})["fields"])


def test_the_built_in_documents_get_no_warning():
    graph = build(RECORDS, plugin(built_in("run"), built_in("record")), enrichment=LINKS)
    assert (graph.report["warnings"], graph.values("0", "next")) == ([], [Iri(I + "1")])


@pytest.mark.parametrize("how", ["taken out", "replaced"])
def test_without_the_link_node_there_are_no_links(how):
    code = "def register(r):\n    r.add_node('enrich-entity-link', lambda state: 'skipped')"
    plugins = (
        plugin(code=code)
        if how == "replaced"
        else plugin(without(built_in("run"), "enrich-entity-link"))
    )
    graph = build(RECORDS, plugins, enrichment=LINKS)
    assert (graph.values("0", "next"), graph.report["links"]["resolved"]) == ([("1", "integer")], 0)
    assert warned(graph, "DAG_NODE_MISSING") == ["enrich-entity-link"]


def test_a_route_past_the_link_node_gets_a_warning():
    document = built_in("run")
    node(document, "process-all-records")["outputs"]["all-success"] = "ontology-emit"
    (said,) = warned(build(RECORDS, plugin(document), enrichment=LINKS), "DAG_WITHOUT_EFFECT")
    assert "past enrich-entity-link" in said


def test_without_the_provenance_node_no_record_is_traced():
    plugins = plugin(without(built_in("record"), "output-provenance"))
    graph = build([*RECORDS, RECORDS[0]], plugins, output={"provenance": {"detail": "record"}})
    assert not [quad for quad in quads_in("out.prov.nq") if quad.subject.value.startswith(I)]
    assert warned(graph, "DAG_NODE_MISSING") == ["output-provenance"]


def test_a_classifier_that_is_set_up_and_not_placed_is_named():
    graph = build(RECORDS, plugin(without(built_in("record"), "classify:discriminator")))
    assert graph.report["classes"] == {"Generic": 3}
    assert warned(graph, "DAG_NODE_MISSING") == ["classify:discriminator"]


@pytest.mark.parametrize(("flow", "name"), [("run", "walk-input"), ("record", "json-read")])
def test_what_is_done_even_without_its_node_is_named(flow, name):
    graph = build(lines(RECORDS) + "junk\n", plugin(without(built_in(flow), name)))
    assert [name in said for said in warned(graph, "DAG_WITHOUT_EFFECT")] == [True]
    assert [(entry["error"]["code"], entry["text"]) for entry in quarantined()] == [
        ("JSON_INVALID", "junk")
    ]


def test_the_input_is_never_overwritten_whatever_the_flow():
    write("in/a.jsonl", lines(RECORDS))
    with pytest.raises(SquashageError, match="overwrit"):
        build(
            None,
            plugin(without(built_in("run"), "walk-input")),
            output={"path": "in/a.jsonl", "format": "nq"},
        )


@pytest.mark.parametrize(
    ("flow", "name"),
    [
        ("run", "index-entities"),
        ("run", "process-all-records"),
        ("induce", "merge-shape-cache"),
        ("induce", "induce-schemas"),
    ],
)
def test_a_node_that_later_ones_need_cannot_be_taken_out(flow, name):
    write("in/a.jsonl", lines(RECORDS))
    write("squashage.config.json", config())
    run("bootstrap")
    before = files_in(".")
    plugin(without(built_in(flow), name))
    assert "DAG_INVALID" in run("bootstrap", "--plugin", "p", status=2).stderr
    assert files_in(".").items() >= before.items()


def test_a_bootstrap_without_its_gate_still_builds_with_the_schemas():
    write("in/a.jsonl", lines(RECORDS))
    write("squashage.config.json", config())
    run("bootstrap", "--plugin", *plugin(without(built_in("bootstrap"), "build-ready-gate")))
    assert os.path.exists("out.ontology.nq")


def test_a_flow_that_ends_as_failed_publishes_nothing():
    document = built_in("run")
    node(document, "run-end")["outcome"] = "failed"
    with pytest.raises(SquashageError, match="ended with the outcome 'failed'"):
        build(RECORDS, plugin(document))
    assert not os.path.exists("out.nq")


def test_a_record_whose_flow_ends_as_failed_is_quarantined():
    document = built_in("record")
    node(document, "squash")["outputs"]["squashed"] = "check"
    document["nodes"] += [
        {
            "@type": "SingleNode",
            "name": "check",
            "node": "check",
            "outputs": {"yes": "output-provenance", "no": "bad"},
        },
        {"@type": "TerminalNode", "name": "bad", "outcome": "failed"},
    ]
    code = "def register(r):\n    r.add_node('check', lambda s: 'yes' if s.input['id'] else 'no', ['yes', 'no'])"
    assert len(build(RECORDS, plugin(document, code=code)).subjects()) == 2
    assert [entry["input"] for entry in quarantined()] == RECORDS[:1]


def test_the_index_follows_the_flow_that_the_scatter_names():
    document = built_in("run")
    node(document, "process-all-records")["body"]["dag"] = "mine"
    mine = without(built_in("record"), "classify:discriminator") | {"name": "mine"}
    graph = build(
        RECORDS,
        plugin(document, mine),
        enrichment=LINKS,
        subjectIri={"from": "/id", "scope": "class"},
    )
    assert graph.values("Generic/0", "next") == [Iri(I + "Generic/1")]


def raises_on_one(registry):
    registry.add_classifier("odd", lambda state: 1 / (state.input["id"] - 1) and None)


def test_a_plugins_quarantine_node_runs_once_for_every_failed_record():
    seen = []

    def register(registry):
        raises_on_one(registry)
        registry.add_node("record-quarantine", lambda state: seen.append(state.place) or "recorded")

    clash = {"_type": "A", "id": 0}
    subjects = {"from": "/id", "onCollision": "quarantine"}
    build(lines([*RECORDS, clash]) + "junk\n", [register], concurrency=1, subjectIri=subjects)
    assert seen == ["a.jsonl, line 2", "a.jsonl, line 4", "a.jsonl, line 5"]
    assert len(quarantined()) == 3


def test_a_quarantine_node_that_raises_hides_neither_fault():
    def register(registry):
        registry.add_node("record-quarantine", lambda state: 1 / 0)

    build(lines(RECORDS) + "junk\n", [register], concurrency=1)
    (entry,) = quarantined()
    assert (entry["error"]["code"], entry["text"]) == ("JSON_INVALID", "junk")
    assert "ZeroDivisionError" in entry["error"]["message"]


@pytest.mark.parametrize("timings", [False, True])
def test_the_quarantine_node_is_traced_after_a_node_raised(timings):
    build(RECORDS, [raises_on_one], concurrency=1, output={"provenance": {"timings": timings}})
    names = [
        q.object.value for q in quads_in("out.prov.nq") if q.predicate.value.endswith("nodeName")
    ]
    assert names.count("record-quarantine") == 1


ALONE = """
import os, time

def alone(state):
    if state.input["id"] % 500 == 0:
        os.mkdir("busy")
        time.sleep(0.05)
        os.rmdir("busy")

def register(registry):
    registry.add_classifier("alone", alone)
"""


@pytest.mark.full
def test_a_scatters_concurrency_limits_the_batches_at_work():
    document = built_in("run")
    node(document, "process-all-records")["concurrency"] = 1
    graph = build(many_records(12_000), plugin(document, code=ALONE))
    assert graph.report["records"]["quarantined"] == 0


@pytest.mark.parametrize(
    ("key", "value"), [("reducer", "any-success"), ("container", "pool"), ("source", "files")]
)
def test_a_scatters_key_that_changes_nothing_is_named(key, value):
    document = built_in("run")
    node(document, "process-all-records")[key] = value
    assert warned(build(RECORDS, plugin(document)), "DAG_WITHOUT_EFFECT") == [
        f"{key} of process-all-records in squashage:run"
    ]


def test_idle_parts_of_the_schema_flows_are_named_too():
    write("in/a.jsonl", lines(RECORDS))
    write("squashage.config.json", config())
    bootstrap, induce = built_in("bootstrap"), built_in("induce")
    node(bootstrap, "induce")["stateMapping"] = {"output": {"a": "b"}}
    node(induce, "write-drafts")["outputs"]["error"] = "induce-end"
    plugin(bootstrap, induce)
    assert "stateMapping of induce" in " ".join(run("bootstrap", "--plugin", "p").stderr.split())
    assert "'error' of write-drafts" in " ".join(run("induce", "--plugin", "p").stderr.split())


def test_a_flow_or_a_node_that_nothing_runs_is_named():
    code = "def register(r):\n    r.add_node('sqash', lambda state: 'done', ['done'])"
    graph = build(RECORDS, plugin(built_in("record") | {"name": "squashage:recrod"}, code=code))
    assert [said.split()[2] for said in warned(graph, "DAG_WITHOUT_EFFECT")] == [
        "squashage:recrod",
        "sqash",
    ]


@pytest.mark.parametrize(
    ("output", "key"),
    [
        ({"provenance": {"encoding": "rdf-star"}}, "output.provenance.encoding"),
        ({"provenance": {"include": ["reasons"]}}, "output.provenance.include"),
        ({"provenance": {"detail": "none", "timings": True}}, "output.provenance.timings"),
        ({"baseIRI": "https://e.org/"}, "output.baseIRI"),
        ({"encoding": "stream"}, "output.encoding"),
        ({"bucketing": {"strategy": "per-config-bucket"}}, "output.bucketing"),
        ({"catalog": {"prefer": "system"}}, "output.catalog"),
    ],
)
def test_a_config_key_that_asks_for_what_is_not_done_is_named(output, key):
    assert [
        said.split()[0] for said in warned(build(RECORDS, output=output), "CONFIG_WITHOUT_EFFECT")
    ] == [key]
