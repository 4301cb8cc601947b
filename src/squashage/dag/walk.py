"""Walking a flow of single nodes for one item, as fast as can be."""

from collections.abc import Callable
from typing import Any

from squashage.dag.document import Placement, SingleNode


class Step:
    """A node in its place in a flow."""

    def __init__(
        self, placement: Placement, run: Callable[[Any], Any], edges: "dict[str, Edge]"
    ) -> None:
        self.placement = placement
        self.name: str = placement.name
        self.run = run
        self.edges = edges

    def runs(self, node: str) -> bool:
        return isinstance(self.placement, SingleNode) and self.placement.node == node


class Edge:
    """One way out of a step. A list of these is the route that something took."""

    def __init__(self, step: str, port: str, to: Step | None, outcome: str) -> None:
        self.step = step
        self.port = port
        self.to = to
        self.outcome = outcome
        """How the flow ends, if it ends here."""


class NodeRaisedError(Exception):
    """Carries what a node raised, as its cause, together with the step's name."""

    def __init__(self, step: str) -> None:
        self.step = step


def walk(step: Step | None, stop: Step | None, state: Any, route: list[Edge]) -> Step | None:
    """Runs from `step` until `stop` or the end. Returns the step that it stopped at."""
    try:
        while step is not stop and step is not None:
            port = step.run(state)
            edge: Edge = step.edges[port] if port in step.edges else _no_such_port(step, port)
            route.append(edge)
            step = edge.to
    except (Exception, SystemExit) as error:
        raise NodeRaisedError(step.name if step else "") from error
    return step


def _no_such_port(step: Step, port: object) -> Edge:
    fix = f"Return one of: {', '.join(step.edges)}."
    raise ValueError(f"it returned {port!r}, which is not one of its outputs. {fix}")
