"""A DAG document, checked and bound to its nodes: a table of steps to walk."""

from collections.abc import Callable, Collection, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

import msgspec

from squashage.dag.document import (
    Document,
    EmbeddedDAGNode,
    Placement,
    ScatterNode,
    SingleNode,
    TerminalNode,
    routes_of,
)
from squashage.dag.walk import Edge, Step
from squashage.errors import ConfigError
from squashage.model.reachable import reachable
from squashage.text.names import suggestion

SCATTER_PORTS = ("all-success", "partial", "all-error", "empty")
EMBEDDED_PORTS = ("success", "error")


class Node(msgspec.Struct, frozen=True):
    """What a placement runs. `run` takes the state and returns one of `outputs`."""

    run: Callable[[Any], Any] | None
    """`None` for a node with nothing to do in this run. Routes go past it, by its last output."""
    outputs: tuple[str, ...]


class Flow:
    """A document whose nodes are all known and routed, with no cycle."""

    def __init__(
        self,
        document: Document,
        place: str,
        nodes: Mapping[str, Node],
        gathers: Mapping[str, Callable[[Any, str], Any]],
        dags: Collection[str],
    ) -> None:
        self.document = document
        self.name = document.name
        self.idle: set[str] = set()
        """The placements that routes go past."""
        self._place = place
        self._nodes, self._gathers, self._dags = nodes, gathers, dags
        self.steps: dict[str, Step] = {}
        placements = self._by_name()
        leads_to: dict[str | None, tuple[Step | None, str]] = {None: (None, "completed")}
        for name in self._last_first(placements):
            leads_to[name] = self._bind(placements[name], leads_to)
        self.entry = leads_to[document.entrypoint][0]

    def fault(self, node: str, cause: str, fix: str) -> ConfigError:
        return ConfigError("DAG_INVALID", cause, f"{self._place}, node {node!r}", fix)

    def _by_name(self) -> dict[str, Placement]:
        placements: dict[str, Placement] = {}
        for placement in self.document.nodes:
            if placements.setdefault(placement.name, placement) is not placement:
                raise self.fault(placement.name, "two nodes have this name", "Rename one.")
        entry = self.document.entrypoint
        if entry not in placements:
            raise self.fault(entry, "the entrypoint is not a node", suggestion(entry, placements))
        return placements

    def _last_first(self, placements: Mapping[str, Placement]) -> Iterator[str]:
        def routed_to(name: str) -> list[str]:
            found = [to for to in routes_of(placements[name]).values() if to is not None]
            for to in found:
                if to not in placements:
                    cause = f"it routes to {to!r}, which is not a node"
                    raise self.fault(name, cause, suggestion(to, placements))
            return found

        targets = {one: routed_to(one) for one in reachable([self.document.entrypoint], routed_to)}
        for name in placements:
            if name not in targets:
                raise self.fault(name, "no route reaches it", "Route to it, or remove it.")
        try:
            yield from TopologicalSorter(targets).static_order()
        except CycleError as error:
            cycle = error.args[1][::-1]
            cause = f"it lies on a cycle: {' -> '.join(cycle)}"
            raise self.fault(cycle[0], cause, "Remove one of those routes.") from None

    def _known(self, placement: Placement, kind: str, name: str, known: Collection[str]) -> None:
        if name not in known:
            cause = f"no {kind} is registered as {name!r}"
            raise self.fault(placement.name, cause, suggestion(name, known))

    def _node_of(self, placement: SingleNode | ScatterNode | EmbeddedDAGNode) -> Node:
        if isinstance(placement, SingleNode):
            self._known(placement, "node", placement.node, self._nodes)
            return self._nodes[placement.node]
        if isinstance(placement, ScatterNode):
            self._known(placement, "DAG", placement.body.dag, self._dags)
            self._known(placement, "gather", placement.gather.strategy, self._gathers)
            gather, body = self._gathers[placement.gather.strategy], placement.body.dag
            return Node(lambda state: gather(state, body), SCATTER_PORTS)
        self._known(placement, "DAG", placement.dag, self._dags)
        return Node(lambda _: placement.dag, EMBEDDED_PORTS)

    def _bind(
        self, placement: Placement, leads_to: Mapping[str | None, tuple[Step | None, str]]
    ) -> tuple[Step | None, str]:
        if isinstance(placement, TerminalNode):
            return None, placement.outcome
        node, name = self._node_of(placement), placement.name
        for port in node.outputs:
            if port not in placement.outputs:
                raise self.fault(name, f"its output {port!r} is not routed", "Add it to 'outputs'.")
        for port in placement.outputs:
            # The original's documents route `error` from nodes that here raise instead.
            if port not in (*node.outputs, "error"):
                raise self.fault(name, f"it has no output {port!r}", suggestion(port, node.outputs))
        if node.run is None:
            self.idle.add(name)
            return leads_to[placement.outputs[node.outputs[-1]]]
        edges = {port: Edge(name, port, *leads_to[to]) for port, to in placement.outputs.items()}
        self.steps[name] = Step(placement, node.run, edges)
        return self.steps[name], "completed"
