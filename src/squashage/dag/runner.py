"""Running a run-scope flow, with events."""

from collections.abc import Generator, Mapping
from types import GeneratorType
from typing import Any

from squashage.dag.document import EmbeddedDAGNode
from squashage.dag.flow import Edge, Flow, Step
from squashage.dag.observer import NodeEvent, Observer
from squashage.errors import RunError


def run(
    flows: Mapping[str, Flow], name: str, state: Any, observer: Observer
) -> Generator[Any, None, str]:
    """Yields an event for each node, and whatever a node yields. Returns the outcome."""
    step, outcome = flows[name].entry, "failed"
    observer.on_flow_start(name, None)
    try:
        while step is not None:
            observer.on_node_start(step.name, None)
            try:
                edge = yield from _run_step(flows, step, state, observer)
            except Exception as error:
                observer.on_error(step.name, error, None)
                raise
            observer.on_node_end(step.name, edge.port, None)
            yield NodeEvent(name, step.name, edge.port)
            step, outcome = edge.to, edge.outcome if edge.to is None else outcome
    finally:
        observer.on_flow_end(name, outcome, None)
    return outcome


def _run_step(
    flows: Mapping[str, Flow], step: Step, state: Any, observer: Observer
) -> Generator[Any, None, Edge]:
    port = step.run(state)
    if isinstance(step.placement, EmbeddedDAGNode):
        outcome = yield from run(flows, port, state, observer)
        port = "success" if outcome == "completed" else "error"
    elif isinstance(port, GeneratorType):
        port = yield from port
    if not isinstance(port, str) or port not in step.edges:
        cause = f"it returned {port!r}, which is not one of its outputs"
        fix = f"Return one of: {', '.join(step.edges)}."
        raise RunError("NODE_FAILED", cause, f"node {step.name!r}", fix)
    return step.edges[port]
