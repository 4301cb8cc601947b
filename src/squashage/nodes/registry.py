"""The nodes and DAG documents of a run: the built-in ones, and what plugins add or replace."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec

from squashage.classify import class_map
from squashage.classify.proposal import Proposal
from squashage.dag import document
from squashage.dag.document import Document, Placement, ScatterNode, SingleNode, TerminalNode
from squashage.dag.flow import Flow, Node
from squashage.errors import ConfigError
from squashage.nodes.record_nodes import CLASSIFIER_OUTPUTS
from squashage.nodes.record_state import RecordState
from squashage.nodes.services import Services
from squashage.text.names import class_name

RUN, RECORD, INDUCE = "squashage:run", "squashage:record", "squashage:induce"
RECORD_INDUCE, REFINE, BOOTSTRAP = (
    "squashage:record-induce",
    "squashage:refine",
    "squashage:bootstrap",
)
ENRICH = "enrich-entity-link"
RECORD_FOLD = "squashage:record-fold"
DAG_ENDING = ".dag.jsonld"
_BUILT_IN = Path(__file__).parent.parent / "flows" / "dags"
BUILT_IN_DAGS = (RUN, RECORD, INDUCE, RECORD_INDUCE, REFINE, "squashage:refine-one", BOOTSTRAP)

PluginClassifier = Callable[[RecordState], Proposal | str | Iterable[Proposal] | None]


@cache
def _built_in(name: str) -> Document:
    return document.load(_BUILT_IN / f"{name.replace(':', '-')}{DAG_ENDING}")


class Registry:
    """What a plugin's `register` is given. Public: `services`, `add_node` and `add_classifier`."""

    def __init__(self, services: Services, nodes: Mapping[str, Node], entry: str) -> None:
        """`entry` is the flow that the command runs."""
        self.services = services
        self.nodes = dict(nodes)
        self.built_in = dict(nodes)
        self.entry = entry
        self._overrides: dict[str, tuple[Document, str]] = {}
        self._new_classifiers: list[str] = []

    def add_node(self, name: str, run: Callable[[Any], str], outputs: Iterable[str] = ()) -> None:
        """Adds a node or replaces one. A replacement keeps the outputs unless it gives its own."""
        ports = tuple(outputs) or (self.nodes[name].outputs if name in self.nodes else ())
        if not ports or not callable(run) or isinstance(outputs, str):
            fix = "Call registry.add_node(name, function, outputs=['done'])."
            raise ConfigError(
                "PLUGIN_INVALID", f"the node {name!r} needs a function and outputs", fix=fix
            )
        self.nodes[name] = Node(run, ports)

    def add_classifier(self, name: str, classify: PluginClassifier) -> None:
        """`classify` returns a class's name, a proposal, several, or `None`.

        A new classifier joins the built-in record flows after the built-in ones.
        """

        def propose(state: RecordState) -> str:
            said = classify(state)
            proposals = [said] if isinstance(said, Proposal | str) else list(said or ())
            state.proposals += [_checked(proposal, name) for proposal in proposals]
            return CLASSIFIER_OUTPUTS[not proposals]

        if name not in self.nodes:
            self._new_classifiers.append(name)
        self.add_node(name, propose, CLASSIFIER_OUTPUTS)

    def add_documents(self, folder: Path) -> None:
        for path in sorted(folder.glob(f"*{DAG_ENDING}")):
            loaded = document.load(path)
            self._overrides[loaded.name] = loaded, str(path)

    @property
    def dag_names(self) -> list[str]:
        return list(dict.fromkeys([*BUILT_IN_DAGS, *self._overrides]))

    def flow(self, name: str, gathers: Mapping[str, Callable[[Any, str], Any]]) -> Flow:
        return Flow(*self._document(name), self.nodes, gathers, self.dag_names)

    def _document(self, name: str) -> tuple[Document, str]:
        """With its place, for messages."""
        if name in self._overrides:
            return self._overrides[name]
        # Induction must class records as the build will, so it follows a plugin's record flow.
        if name == RECORD_INDUCE and self.record_flow() in self._overrides:
            return self._overrides[self.record_flow()]
        return self._with_classifiers(name), name

    def documents_from(self, start: str) -> dict[str, Document]:
        """That flow's, and those of all that it embeds or scatters over."""
        found: dict[str, Document] = {}
        waiting = [start]
        for name in waiting:
            if name not in found and name in self.dag_names:
                found[name] = self._document(name)[0]
                waiting += filter(None, map(document.inner_flow, found[name].nodes))
        return found

    def placements_from(self, start: str) -> list[Placement]:
        return [node for found in self.documents_from(start).values() for node in found.nodes]

    def record_flow(self) -> str:
        """The flow that a build's records walk."""
        for placement in self._document(RUN)[0].nodes:
            if isinstance(placement, ScatterNode) and placement.gather.strategy == RECORD_FOLD:
                return placement.body.dag
        return RECORD

    def is_replaced(self, node: str) -> bool:
        return self.nodes[node] is not self.built_in.get(node)

    def runs_built_in(self, node: str) -> bool:
        """Whether the command's flows place this node, and no plugin has replaced it."""
        placed = [p.node for p in self.placements_from(self.entry) if isinstance(p, SingleNode)]
        return node in placed and not self.is_replaced(node)

    def _with_classifiers(self, name: str) -> Document:
        built_in = _built_in(name)
        nodes = list(built_in.nodes)
        names = [placement.name for placement in nodes]
        if class_map.NODE not in names or not self._new_classifiers:
            return built_in
        chain = [*self._new_classifiers, class_map.NODE]
        last = names.index(class_map.NODE) - 1
        before = nodes[last]
        assert not isinstance(before, TerminalNode)
        nodes[last : last + 1] = [
            msgspec.structs.replace(before, outputs=dict.fromkeys(before.outputs, chain[0])),
            *[
                SingleNode(
                    name=node, node=node, outputs=dict.fromkeys(CLASSIFIER_OUTPUTS, following)
                )
                for node, following in pairwise(chain)
            ],
        ]
        return msgspec.structs.replace(built_in, nodes=nodes)


def _checked(proposal: Proposal | str, source: str) -> Proposal:
    if isinstance(proposal, str):
        proposal = Proposal(proposal)
    reasons = (proposal.reasons,) if isinstance(proposal.reasons, str) else proposal.reasons
    name = class_name(proposal.class_name)
    if not name.encode():
        raise ValueError("it proposed a class with no name")
    return Proposal(
        name, proposal.priority + 0, tuple(map(str, reasons)), proposal.confidence, source
    )
