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
from squashage.dag.document import Document, SingleNode, TerminalNode
from squashage.dag.flow import Flow, Node
from squashage.errors import ConfigError
from squashage.flows.record_nodes import CLASSIFIER_OUTPUTS
from squashage.flows.record_state import RecordState
from squashage.flows.services import Services
from squashage.records.names import class_name

RUN, RECORD, INDUCE = "squashage:run", "squashage:record", "squashage:induce"
RECORD_INDUCE, REFINE, BOOTSTRAP = (
    "squashage:record-induce",
    "squashage:refine",
    "squashage:bootstrap",
)
DAG_ENDING = ".dag.jsonld"
_BUILT_IN = Path(__file__).with_name("dags")
BUILT_IN_DAGS = (RUN, RECORD, INDUCE, RECORD_INDUCE, REFINE, "squashage:refine-one", BOOTSTRAP)

PluginClassifier = Callable[[RecordState], Proposal | str | Iterable[Proposal] | None]


@cache
def _built_in(name: str) -> Document:
    return document.load(_BUILT_IN / f"{name.replace(':', '-')}{DAG_ENDING}")


class Registry:
    """What a plugin's `register` is given. Public: `services`, `add_node` and `add_classifier`."""

    def __init__(self, services: Services, nodes: Mapping[str, Node]) -> None:
        self.services = services
        self.nodes = dict(nodes)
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
        # Induction must class records as the build will, so it follows a plugin's record flow.
        stand_in = self._overrides.get(RECORD) if name == RECORD_INDUCE else None
        found, place = self._overrides.get(name) or stand_in or (self._with_classifiers(name), name)
        return Flow(found, place, self.nodes, gathers, self.dag_names)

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
