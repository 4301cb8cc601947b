"""Walking a flow of single nodes for one item, as fast as can be."""

from typing import Any

from squashage.dag.flow import Edge, Step


class NodeRaisedError(Exception):
    """Carries what a node raised, as its cause, together with the step's name."""

    def __init__(self, step: str) -> None:
        self.step = step


def walk(step: Step | None, stop: Step | None, state: Any, route: list[Edge]) -> Step | None:
    """Runs from `step` until `stop` or the end. Returns the step that it stopped at."""
    while step is not stop and step is not None:
        try:
            port = step.run(state)
            edge = step.edges.get(port) or _no_such_port(step, port)
        except (Exception, SystemExit) as error:
            raise NodeRaisedError(step.name) from error
        route.append(edge)
        step = edge.to
    return step


def _no_such_port(step: Step, port: object) -> Edge:
    fix = f"Return one of: {', '.join(step.edges)}."
    raise ValueError(f"it returned {port!r}, which is not one of its outputs. {fix}")
