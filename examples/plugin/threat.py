"""An example plugin: a classifier of its own, and a `squash` that adds a triple.

squashage build --config examples/plugin/squashage.config.jsonc
"""

from squashage.plugins import Iri, Proposal, RecordState, Registry, squash

BOSS_LEVEL = 7


def classify_boss(state: RecordState) -> Proposal | None:
    if "attacks" in state.input and state.input["level"] >= BOSS_LEVEL:
        return Proposal("Boss", priority=90, reasons=(f"attacks at level {BOSS_LEVEL} or more",))
    return None


def squash_with_threat(state: RecordState) -> str:
    if attacks := state.input.get("attacks"):
        best = max(attack["bonus"] for attack in attacks)
        state.emit("best_bonus", best)
        state.emit("threat", Iri(f"{state.services.vocabulary}{'High' if best > 10 else 'Low'}"))
    return squash(state)


def register(registry: Registry) -> None:
    registry.add_classifier("classify:boss", classify_boss)
    registry.add_node("squash", squash_with_threat)
