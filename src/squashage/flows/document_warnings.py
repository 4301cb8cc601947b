"""What DAG documents and plugins ask for that has no effect, and what they leave undone."""

from collections.abc import Iterator

from squashage.classify import cascade
from squashage.dag.document import (
    Document,
    EmbeddedDAGNode,
    Placement,
    ScatterNode,
    SingleNode,
    routes_of,
)
from squashage.flows.run_state import RunState
from squashage.model.tally import Note
from squashage.nodes.record_nodes import JSON_READ, OBSERVE, PROVENANCE, QUARANTINE
from squashage.nodes.registry import BUILT_IN_DAGS, ENRICH, Registry

WITHOUT_EFFECT, NODE_MISSING = "DAG_WITHOUT_EFFECT", "DAG_NODE_MISSING"
_DONE_ANYWAY = {
    "walk-input": "the input is listed anyway",
    JSON_READ: "records are decoded anyway",
    QUARANTINE: "failed records are quarantined anyway",
}
_SOURCES = ("", "locators", "drafts")
_ITEM_KEYS = ("", "currentLocator", "currentDraft")


def about_documents(state: RunState) -> Iterator[Note]:
    registry = state.worker.registry
    documents = registry.documents_from(registry.entry)
    for name, document in documents.items():
        for placement in document.nodes:
            for key in _idle_keys(placement, document, registry):
                yield Note(WITHOUT_EFFECT, path=f"{key} of {placement.name} in {name}")
    for said in (*_unused(registry), *_done_anyway(registry)):
        yield Note(WITHOUT_EFFECT, path=said)
    if state.publication is not None:
        yield from _about_the_build(state)


def _placed(placements: list[Placement]) -> set[str]:
    return {placement.node for placement in placements if isinstance(placement, SingleNode)}


def _idle_keys(placement: Placement, document: Document, registry: Registry) -> Iterator[str]:
    if isinstance(placement, ScatterNode):
        idle = {
            "reducer": placement.reducer != "aggregate",
            "container": placement.container is not None,
            "source": placement.source not in _SOURCES,
            "itemKey": placement.item_key not in _ITEM_KEYS,
        }
        yield from (key for key, is_idle in idle.items() if is_idle)
    if isinstance(placement, EmbeddedDAGNode):
        if placement.state_mapping:
            yield "stateMapping"
    elif "error" in routes_of(placement):
        # A plugin's node may return "error". What a node raises never takes that route.
        is_plugins = isinstance(placement, SingleNode) and registry.is_replaced(placement.node)
        target = [node for node in document.nodes if node.name == routes_of(placement)["error"]]
        if not is_plugins and QUARANTINE not in _placed(target):
            yield "the route 'error'"


def _unused(registry: Registry) -> Iterator[str]:
    """Whatever no command would run, as after a slip in a name."""
    used = {name for start in BUILT_IN_DAGS for name in registry.documents_from(start)}
    for name in registry.dag_names:
        if name not in used:
            yield f"the flow {name} (nothing runs it)"
    placed = _placed([node for start in used for node in registry.placements_from(start)])
    for name in registry.nodes:
        if registry.is_replaced(name) and name not in placed:
            yield f"the node {name} (no flow places it)"


def _done_anyway(registry: Registry) -> Iterator[str]:
    placements = registry.placements_from(registry.entry)
    placed = _placed(placements)
    if placed.isdisjoint(("squash", OBSERVE)):
        return
    for name, anyway in _DONE_ANYWAY.items():
        if name not in placed:
            yield f"leaving out {name} ({anyway})"


def _about_the_build(state: RunState) -> Iterator[Note]:
    worker, config = state.worker, state.job.settings.config
    registry = worker.registry
    asked_for = {
        ENRICH: bool(config.enrichment.engines),
        PROVENANCE: worker.provenance.detail in ("record", "node"),
        "ontology-emit": bool(state.job.catalogue.classes),
        "catalog-emit": config.output.catalog.enabled,
    }
    for name, is_asked_for in asked_for.items():
        has_run = (
            registry.runs_built_in(name) if name in (ENRICH, PROVENANCE) else name in state.done
        )
        if is_asked_for and not has_run:
            yield Note(NODE_MISSING, path=name)
    if worker.plan.engines and ENRICH not in state.done:
        yield Note(WITHOUT_EFFECT, path=f"the route past {ENRICH} (links are made if it is placed)")
    placed = _placed(worker.record_flow.flow.document.nodes)
    for name, node in registry.built_in.items():
        is_set_up = name.startswith(cascade.NODE_PREFIX) and node.run is not None
        if is_set_up and name not in placed:
            yield Note(NODE_MISSING, path=name)
