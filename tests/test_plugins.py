import asyncio
import os
import shutil
import subprocess
import sys
from enum import StrEnum
from importlib.resources import files

import pytest
from graphs import (
    ROOT,
    Graph,
    Iri,
    build,
    config,
    files_in,
    lines,
    many_records,
    quarantined,
    read_json,
    run,
    spawn,
    write,
)
from hypothesis import given
from hypothesis import strategies as st

from squashage import Observer, Run, SquashageError, plugins

RECORDS = [{"_type": "A", "id": n} for n in range(3)]


def test_the_example_plugin_in_worker_processes():
    shutil.copytree(ROOT / "examples", "examples")
    spawn("build", "--config", "examples/plugin/squashage.config.jsonc", "--workers", 2)
    vocabulary = "https://squashage.dev/vocabulary/threats#"
    graph = Graph("out/threats.ttl", vocabulary=vocabulary)
    assert read_json("out/threats.report.json")["classes"]["Boss"] == 2
    giant = graph.subjects("name", "Kiln Giant")[0]
    assert (graph.values(giant, "best_bonus"), graph.values(giant, "threat")) == (
        [("19", "integer")],
        [Iri(vocabulary + "High")],
    )


@pytest.mark.full
def test_a_plugin_by_module_name_and_by_entry_point():
    write(
        "site/mine.py",
        "def register(registry):\n    registry.add_classifier('mine', lambda state: 'Mine')\n",
    )
    write("site/mine-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
    write("site/mine-1.dist-info/entry_points.txt", "[squashage.plugins]\nnamed = mine\n")
    write("in/a.jsonl", lines([{"id": 1}]))
    write("squashage.config.json", config())
    for name in ("mine", "named"):
        spawn("build", "--plugin", name, env={"PYTHONPATH": os.path.abspath("site")})
        assert read_json("out.report.json")["classes"] == {"Mine": 1}
    assert "PLUGIN_MISSING" in run("build", "--plugin", "nowhere", status=2).stderr
    assert "ZeroDivisionError" in run("build", "--plugin", write("bad.py", "1/0"), status=2).stderr


def test_a_node_may_give_its_iris_as_a_subclass_of_str():
    red = StrEnum("Colour", {"RED": "https://e.org/Red"}).RED

    def paint(state):
        state.emit(red, plugins.Iri(red))
        return plugins.squash(state)

    graph = build(RECORDS, [lambda registry: registry.add_node("squash", paint)])
    assert graph.all(red) == [Iri("https://e.org/Red")] * 3


@pytest.mark.parametrize(
    ("misdeed", "message"),
    [
        (lambda state: 1 / 0, "the node 'squash' raised ZeroDivisionError"),
        (lambda state: "nowhere", "not one of its outputs"),
        (lambda state: state.emit("p", object()), "is not JSON"),
        (lambda state: state.emit("nope:p", 1), "unknown prefix"),
        (lambda state: state.fail("MINE", "I refuse") or "quarantined", "I refuse"),
    ],
)
def test_a_node_that_fails_costs_that_record_alone(misdeed, message):
    def register(registry):
        from squashage.plugins import squash

        registry.add_node(
            "squash",
            lambda state: (
                squash(state) and (misdeed(state) if state.input["id"] == 1 else "squashed")
            ),
        )

    graph = build(RECORDS, plugins=[register], concurrency=1)
    (entry,) = quarantined()
    assert (len(graph.subjects()), entry["input"]) == (2, RECORDS[1])
    assert message in entry["error"]["message"]


def record_dag(*nodes):
    placed = [
        {"@type": "SingleNode", "name": name, "node": name, "outputs": outputs}
        for name, outputs in nodes
    ]
    return {
        "@type": "DAG",
        "name": "squashage:record",
        "entrypoint": nodes[0][0],
        "nodes": [*placed, {"@type": "TerminalNode", "name": "end"}],
    }


SHORT = [
    ("json-read", {"loaded": "by-id", "quarantined": "record-quarantine"}),
    ("by-id", {"proposed": "classify-conflict", "no-match": "squash"}),
    (
        "classify-conflict",
        {"resolved": "squash", "tie": "record-quarantine", "unknown": "record-quarantine"},
    ),
    ("squash", {"squashed": "end", "quarantined": "record-quarantine"}),
    ("record-quarantine", {"recorded": "end"}),
]
PLUGIN = """
from squashage.plugins import classifier_node_for, load_schema

def register(registry):
    rules = [{"className": "First", "priority": 1, "predicate": {"path": "/id", "equals": 0}}]
    registry.add_node("by-id", classifier_node_for("rules", rules), ["proposed", "no-match"])
    assert load_schema(registry.services.folder / "p/s.json")({}) == ['/id: "id" is a required property']
"""


def with_dag(document):
    write("p/s.json", {"required": ["id"]})
    write("p/record.dag.jsonld", document)
    return [write("p/plugin.py", PLUGIN)]


def test_a_dag_beside_a_plugin_is_what_runs():
    plugins = with_dag(record_dag(*SHORT))
    assert build(RECORDS, plugins=plugins).report["classes"] == {"First": 1, "Generic": 2}
    write("squashage.config.json", config() | {"plugins": ["p"]})
    assert "classify:discriminator" not in run("dag", "record").stdout
    run("induce")
    assert {"inferred/First.draft.json", "inferred/Generic.draft.json"} <= set(files_in("schemas"))


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        (
            [("json-raed", SHORT[0][1]), *SHORT[1:]],
            "no node is registered as 'json-raed'. Did you mean 'json-read'",
        ),
        ([*SHORT[:3], ("squash", {"squashed": "end"}), SHORT[4]], "'quarantined' is not routed"),
        (
            [*SHORT, ("output-provenance", {"written": "end", "skipped": "end"})],
            "no route reaches it",
        ),
        ([*SHORT[:4], ("record-quarantine", {"recorded": "squash"})], "cycle"),
        ([*SHORT[:4], ("record-quarantine", {"recorded": "ned"})], "Did you mean 'end'"),
        ([("json-read", {"loaded": "end", "quarantined": "end"})], "runs this node once"),
    ],
)
def test_a_broken_dag_is_refused_at_load(nodes, message):
    with pytest.raises(SquashageError, match=rf"record\.dag\.jsonld, node .*{message}"):
        Run.from_config(config(), plugins=with_dag(record_dag(*nodes)))


@given(
    st.lists(st.sampled_from([name for name, _ in SHORT[1:]] + ["end"]), min_size=10, max_size=10)
)
def test_any_routing_is_refused_or_accounts_for_every_record(targets):
    targets = iter(targets)
    plugins = with_dag(
        record_dag(*[(name, {port: next(targets) for port in ports}) for name, ports in SHORT])
    )
    try:
        counts = build(RECORDS, plugins=plugins, concurrency=1).report["records"]
    except SquashageError as error:
        assert error.code in ("DAG_INVALID", "NO_RECORDS")
    else:
        assert counts["projected"] + counts["quarantined"] == 3


def test_a_run_flow_can_be_overridden_too():
    document = read_json(files("squashage.flows") / "dags" / "squashage-run.dag.jsonld")
    document["nodes"].append(
        {"@type": "SingleNode", "name": "hello", "node": "hello", "outputs": {"done": "walk-input"}}
    )
    write("p/run.dag.jsonld", document | {"entrypoint": "hello"})
    code = "def register(r):\n    r.add_node('hello', lambda s: open(s.services.name, 'w').close() or 'done', ['done'])"
    assert len(build(RECORDS, plugins=[write("p/plugin.py", code)]).subjects()) == 3
    assert os.path.exists("out")


class Diary(Observer):
    def __init__(self):
        self.entries = []

    def on_flow_start(self, flow, record):
        self.entries.append(("flow", flow, record))

    def on_flow_end(self, flow, outcome, record):
        self.entries.append(("flow end", outcome, record))

    def on_node_start(self, node, record):
        self.entries.append(("node", node, record))

    def on_node_end(self, node, output, record):
        self.entries.append(("node end", output, record))

    def on_error(self, node, error, record):
        self.entries.append(("error", node, record))


def test_an_observer_gets_all_five_hooks():
    write("in/a.jsonl", lines(RECORDS))
    diary = Diary()

    def plugin(registry):
        registry.add_classifier("odd", lambda state: 1 / (state.input["id"] - 1) and None)

    Run.from_config(config(), observer=diary, plugins=[plugin]).execute().result()
    assert diary.entries[:3] == [
        ("flow", "squashage:run", None),
        ("node", "walk-input", None),
        ("node end", "walked", None),
    ]
    assert diary.entries[-1] == ("flow end", "completed", None)
    assert [entry[:2] for entry in diary.entries if entry[2] == "a.jsonl, line 2"] == [
        ("flow", "squashage:record"), ("node", "json-read"), ("node end", "loaded"),
        ("node", "classify:discriminator"), ("node end", "proposed"), ("node", "odd"), ("error", "odd"),
        ("node", "record-quarantine"), ("node end", "recorded"), ("flow end", "quarantined"),
    ]  # fmt: skip
    with pytest.raises(SquashageError):
        Run.from_config(config(input={"basePath": "none"}), observer=diary).execute().result()
    assert diary.entries[-2:] == [("error", "walk-input", None), ("flow end", "failed", None)]


def test_an_execution_is_iterable_awaitable_and_async_iterable():
    write("in/a.jsonl", lines([*RECORDS, RECORDS[0], 7]))
    prepared = Run.from_config(config())
    execution = prepared.execute()
    events = list(execution)
    assert [event.outcome for event in events if hasattr(event, "outcome")] == ["projected"] * 3 + [
        "duplicate",
        "quarantined",
    ]
    assert events[0].node == "walk-input"

    async def both_ways():
        return await prepared.execute(), [event async for event in prepared.execute()]

    assert asyncio.run(both_ways()) == (execution.result(), events)


def test_an_execution_that_is_left_early_publishes_nothing():
    write("in/a.jsonl", lines(many_records(12_000)))
    with Run.from_config(config()).execute() as execution:
        next(event for event in execution if hasattr(event, "outcome"))
    assert os.listdir() == ["in"]


def test_the_library_prints_nothing_and_needs_no_main_guard():
    write("in/a.jsonl", lines(many_records(12_000)))
    script = write("script.py", "import squashage\nsquashage.build('in', 'out.nq', workers=2)\n")
    done = subprocess.run([sys.executable, script], capture_output=True, check=True)
    assert (done.stdout, done.stderr, os.path.exists("out.nq")) == (b"", b"", True)
