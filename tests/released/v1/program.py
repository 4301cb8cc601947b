"""A program written against the public API of Squashage 0.1.0.

Run it in a copy of this folder. It checks what the API returns, prints nothing, and leaves its
graphs in `out/`. It has no `__main__` guard, since a script needs none.
"""

import asyncio
import json
from collections import Counter
from decimal import Decimal
from pathlib import Path

import squashage
from squashage import Observer, Run, SquashageError
from squashage.plugins import (
    Iri,
    Proposal,
    RecordState,
    Registry,
    classifier_node_for,
    load_schema,
    squash,
)

INIT, REFINED = "init/squashage.config.jsonc", Path("refined/squashage.config.jsonc")
RECORDS = {"read": 53, "projected": 45, "duplicates": 1, "quarantined": 7}
VOCABULARY = "https://squashage.dev/vocabulary/catalogue#"
INSTANCES = "https://squashage.dev/instance/catalogue/"


def counts(report):
    return {key: report["records"][key] for key in RECORDS}


def error_of(action):
    try:
        action()
    except SquashageError as error:
        return error
    raise AssertionError("no error was raised")


# Run, and an Observer with every hook.


class Log(Observer):
    def __init__(self):
        self.calls = []

    def on_flow_start(self, flow, record):
        self.calls.append(("flow_start", flow, None, record))

    def on_flow_end(self, flow, outcome, record):
        self.calls.append(("flow_end", flow, outcome, record))

    def on_node_start(self, node, record):
        self.calls.append(("node_start", node, None, record))

    def on_node_end(self, node, output, record):
        self.calls.append(("node_end", node, output, record))

    def on_error(self, node, error, record):
        self.calls.append(("error", node, error, record))

    def of(self, hook, name):
        return [call[2:] for call in self.calls if call[:2] == (hook, name)]


log = Log()
run = Run.from_config(REFINED, out="out/result/catalogue.nq", workers=2, observer=log)
assert not Path("out/result/catalogue.nq").exists()
report = run.execute().result()
assert counts(report) == RECORDS
assert report == json.loads(Path("out/result/catalogue.report.json").read_bytes())
assert log.calls[0] == ("flow_start", "squashage:run", None, None)
assert log.calls[-1] == ("flow_end", "squashage:run", "completed", None)
assert log.of("node_end", "check-name") == [("known", None)]
assert len(log.of("node_start", "json-read")) == len(log.of("flow_start", "squashage:record")) == 53
assert [output for output, _ in log.of("node_end", "stamp")].count("stamped") == 2
((failure, place),) = log.of("error", "squash")
assert isinstance(failure, Exception)
assert "with-faults.jsonl" in place

# Events.

with Run.from_config(REFINED, out="out/events/catalogue.nq", workers=1).execute() as execution:
    events = list(execution)
assert execution.result() == report
nodes = [(event.flow, event.node, event.output) for event in events if hasattr(event, "node")]
assert nodes[0] == ("squashage:run", "check-name", "known")
assert ("squashage:run", "process-all-records", "partial") in nodes
assert ("squashage:run", "rdfjs-finalize", "written") in nodes
records = [event for event in events if hasattr(event, "outcome")]
outcomes = Counter(event.outcome for event in records)
assert outcomes == {"projected": 45, "duplicate": 1, "quarantined": 7}
projected = [event for event in records if event.outcome == "projected"]
assert Counter(event.class_name for event in projected) == report["classes"]
assert "feats.jsonl" in records[0].place
assert records[0].subject == INSTANCES + "Feats.aspx?ID=1"
assert all(event.quads > 0 for event in projected)
assert all("a high level" in event.reasons for event in projected if event.class_name == "Boss")

# Stopping, and a dry run.

with Run.from_config(REFINED, out="out/left/catalogue.nq").execute() as execution:
    next(iter(execution))
execution = Run.from_config(REFINED, out="out/closed/catalogue.nq").execute()
next(iter(execution))
execution.close()
assert error_of(execution.result).code == "RUN_CLOSED"
dry = Run.from_config(REFINED, out="out/dry/catalogue.nq", dry_run=True).execute().result()
assert counts(dry) == RECORDS
assert not any(Path("out", name, "catalogue.nq").exists() for name in ("left", "closed", "dry"))

# asyncio.


async def main():
    execution = Run.from_config(REFINED, out="out/iterated/catalogue.nq").execute()
    seen = [event.outcome async for event in execution if hasattr(event, "outcome")]
    assert seen == [event.outcome for event in records]
    return await Run.from_config(REFINED, out="out/awaited/catalogue.nq").execute()


assert asyncio.run(main()) == report

# Another format.

as_trig = Run.from_config(INIT, out="out/format/catalogue.graph", format="trig").execute().result()
assert as_trig["format"] == "trig"

# A dict for a config, and a function for a plugin.


def register(registry: Registry) -> None:
    services = registry.services
    assert (services.name, services.vocabulary) == ("catalogue", VOCABULARY)
    assert services.instances == INSTANCES
    assert services.config["subjectIri"]["from"] == "/url"
    assert services.prefixes["rdfs"] == "http://www.w3.org/2000/01/rdf-schema#"
    faults_of = load_schema(Path(services.folder, "refined/plugin/region.json"))
    rule = {"className": "Mapped", "priority": 10, "schemaPath": "region.json"}
    by_schema = classifier_node_for("schemas", [rule], folder="refined/plugin")

    def classify(state: RecordState):
        if "centre" in state.input:
            return [Proposal("Place", 70, ("has a centre",), 0.5), Proposal("Spot")]
        return "Craft" if state.input["name"] == "Kindling" else None

    def annotate(state: RecordState) -> str:
        if faults_of(state.input):
            state.fail("OFF_THE_MAP", "no such latitude")
            return "quarantined"
        won = state.classification
        state.emit("chosen_by", won.engine)
        state.emit("confidence", won.confidence)
        state.emit("candidates", len(won.candidates))
        state.emit("proposals", len(state.proposals))
        state.emit("in_regions", "regions.jsonl" in state.place)
        state.emit("rdfs:seeAlso", Iri(state.subject), subject=Iri(services.class_iri(won.type)))
        if won.type == "Place":
            assert isinstance(state.input["centre"]["latitude"], Decimal)
            state.emit("rdfs:comment", won.reasons[0])
            state.emit("https://schema.org/latitude", state.input["centre"]["latitude"])
        return squash(state)

    registry.add_classifier("classify:mine", classify)
    registry.add_node("classify:schema", by_schema)
    registry.add_node("squash", annotate)


config = {
    "input": {"basePath": "catalogue", "include": ["regions.jsonl", "schools.jsonl"]},
    "output": {"path": "out/dict/catalogue.nq", "provenance": {"detail": "record"}},
    "classification": {
        "discriminator": {"from": "/_type", "sanitize": "pascalCase"},
        "conflict": {"onConflict": "pickPriority"},
    },
    "subjectIri": {"from": "/url"},
}
report = Run.from_config(config, plugins=[register], workers=2).execute().result()
assert report["classes"] == {"Craft": 1, "Place": 3, "School": 3}

# build. The survey's guesses may change, so nothing here depends on one.


class Ends:
    """An observer need not be an `Observer`, nor have every hook."""

    flows = []

    def on_flow_end(self, flow, outcome, record):
        self.flows.append(flow)


def mark(registry):
    def marked(state):
        state.emit("marked", True)
        return squash(state)

    registry.add_node("squash", marked)


staff = [
    {"kind": "Keeper", "badge": "k-1", "name": "Ann", "wage": Decimal("1.10")},
    {"kind": "Keeper", "badge": "k-2", "name": "Bo", "wage": 2},
    {"kind": "Pilot", "badge": "p-1", "name": "Cy", "wage": 3},
]
Path("staff.json").write_text(json.dumps({"day": staff[1:2], "night": {"p-1": staff[2]}}))
pinned = {"class_from": "/kind", "id_from": "/badge", "base": "https://staff.example/"}

report = squashage.build(
    iter(staff),
    out="out/build/staff.graph",
    format="ntriples",
    name="crew",
    workers=1,
    plugins=[mark],
    observer=Ends(),
    **pinned,
)
assert (report["name"], report["format"]) == ("crew", "ntriples")
assert report["classes"] == {"Keeper": 2, "Pilot": 1}
assert Ends.flows[-1] == "squashage:run"

for source in ("staff.json", Path("staff.json"), ["staff.json"], "staff*.json"):
    report = squashage.build(
        source, out="out/build/dry.nq", records=["/day", "/night/*"], dry_run=True, **pinned
    )
    assert report["classes"] == {"Keeper": 1, "Pilot": 1}
assert not Path("out/build/dry.nq").exists()

# SquashageError.

error = error_of(lambda: Run.from_config(config | {"subjectIRI": {}}))
assert error.code == "CONFIG_UNKNOWN_KEY"
assert "subjectIRI" in error.place + error.cause
assert error.cause and error.place and error.fix
assert error_of(lambda: squashage.build("no-such-dump", out="out/none.nq")).code == "INPUT_MISSING"
