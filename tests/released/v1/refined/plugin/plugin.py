"""A plugin written for Squashage 0.1.0. The DAG documents beside it place its nodes."""

from pathlib import Path

from squashage.plugins import (
    Iri,
    Proposal,
    RecordState,
    Registry,
    classifier_node_for,
    load_schema,
    squash,
)

BOSS_LEVEL = 7
MECHANIC = {
    "className": "Mechanic",
    "priority": 60,
    "predicate": {"path": "/trade", "equals": "mechanic"},
    "reasons": ["mends things"],
}


def classify_boss(state: RecordState) -> Proposal | None:
    if "attacks" in state.input and state.input["level"] >= BOSS_LEVEL:
        return Proposal("Boss", priority=90, reasons=("a high level",), confidence=0.75)
    return None


def squash_with_threat(state: RecordState) -> str:
    if "attacks" in state.input:
        # This raises for a monster with no attacks, which quarantines it.
        best = max(attack["bonus"] for attack in state.input["attacks"])
        threat = Iri(state.services.vocabulary + ("High" if best > 10 else "Low"))
        state.emit("best_bonus", best)
        state.emit("threat", threat)
        state.emit("skos:example", Iri(state.subject), subject=threat)
    return squash(state)


def stamp(state: RecordState) -> str:
    if state.classification.type != "Boss":
        return "skipped"
    state.emit("dct:isPartOf", Iri(state.services.instances + state.services.name))
    state.emit("https://lanternmoor.example/terms/contested", len(state.proposals) > 1)
    state.emit("promoted_from", Iri(state.services.class_iri("Monster")))
    return "stamped"


def check_name(state) -> str:
    return "known" if state.services.name == "catalogue" else "unknown"


def register(registry: Registry) -> None:
    faults_of = load_schema(Path(__file__).with_name("region.json"))

    def check_map(state: RecordState) -> str:
        if faults_of(state.input):
            state.fail("OFF_THE_MAP", "no such latitude")
            return "refused"
        return "passed"

    registry.add_classifier("classify:boss", classify_boss)
    trade = classifier_node_for("rules", [MECHANIC])
    registry.add_node("classify:trade", trade, ("proposed", "no-match"))
    registry.add_node("check-map", check_map, ("passed", "refused"))
    registry.add_node("squash", squash_with_threat)
    registry.add_node("stamp", stamp, ("stamped", "skipped"))
    registry.add_node("check-name", check_name, ("known", "unknown"))
