"""The record flow, in the stretches that the passes walk: to `squash`, and on from there."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace

from squashage.classify.conflict import UNCLASSIFIED
from squashage.classify.reclassing import Reclassing
from squashage.dag.flow import Flow
from squashage.dag.walk import Edge, NodeRaisedError, Step, walk
from squashage.errors import RecordError, SquashageError
from squashage.model.pointers import ABSENT, Steps, resolve
from squashage.model.record import Failure, Record
from squashage.nodes.record_nodes import OBSERVE, QUARANTINE, SQUASH, with_quarantine
from squashage.nodes.record_state import Raised, RecordState, Tools, Way
from squashage.nodes.registry import Registry

_MOST_WAYS = 4096
_FATAL = Failure(
    "projection",
    "WORKER_KILLED",
    "the record killed its worker each time it was tried, perhaps for want of memory.",
)


class RecordStopError(Exception):
    """An error that stops the run. Its arguments are that, and a record's file, number and line."""


def start(record: Record, tools: Tools, is_fatal: bool) -> RecordState:
    state: RecordState = RecordState(record, tools)
    if is_fatal:
        state.failure = _FATAL
    return state


class RecordFlow:
    """What a node raises becomes the record's failure.

    The built-in nodes treat like records alike. So unless a plugin may tell them apart, only the
    first walks the steps, and the others follow its `Way`.
    """

    def __init__(
        self,
        flow: Flow,
        registry: Registry,
        reclassing: Reclassing | None,
        is_timed: bool,
        is_built_in: bool,
        clues: list[Steps] | None,
    ) -> None:
        """`clues` are the fields that a class depends on, beside the record's table, if few do."""
        self.flow = flow
        self._reclassing = reclassing
        self._has_ways: bool = is_built_in and not is_timed
        self._clues: list[Steps] | None = clues if self._has_ways else None
        self._ways: dict[Any, Way] = {}
        self._entry: Step | None = flow.entry
        self.gate: Step = _gate_of(flow)
        """Where a record's class is settled. The index pass goes no further."""
        self._quarantines = [step for step in flow.steps.values() if step.runs(QUARANTINE)]
        if registry.is_replaced(QUARANTINE):
            for step in self._quarantines:
                step.run = with_quarantine(registry.nodes[QUARANTINE])
        if is_timed:
            for step in flow.steps.values():
                step.run = partial(_timed, step.run)

    def classify(self, state: RecordState) -> str | None:
        """Walks up to the gate. Returns the record's class, if it gets there."""
        if state.failure is _FATAL:
            return None
        key = self._likeness(state.record) if state.failure is None else None
        way: Way | None = None if key is None else self._ways.get(key)
        if way is not None:
            state.follow(way)
            return way.name
        is_at_the_gate: bool = self._go(state, self._entry, self.gate) is not None
        if state.is_left_out and not state.raised:
            # That it has no class, say, is then no fault.
            state.failure = state.classification = None
            if state.record.as_parent is not None:
                state.record.as_parent.is_left_out = True
            return None
        if not is_at_the_gate or state.failure is not None:
            return None
        if state.classification is None:
            state.classification = UNCLASSIFIED
        won = state.classification
        if self._reclassing is not None:
            name = self._reclassing.class_of(won.type, state.record.data)
            state.classification = won if name == won.type else won._replace(type=name)
        if key is not None:
            if len(self._ways) >= _MOST_WAYS:
                self._ways.clear()
            self._ways[key] = state.way = Way(state.classification, state.route, state.proposals)
        return state.classification.type

    def _likeness(self, record: Record) -> Any:
        """Equal for records that are classified alike. `None` if that cannot be told."""
        if self._clues is None:
            return None
        key: Any = (record.file, record.origin)
        for steps in self._clues:
            value = resolve(record.data, steps)
            if type(value) is not str and value is not ABSENT and value is not None:
                return None
            key = (key, value)
        return key

    def finish(self, state: RecordState) -> None:
        """Walks from the gate to the end."""
        way: Way | None = state.way if self._has_ways else None
        if way is None or way.whole_route is None:
            self._go(state, self.gate, None)
            if way is not None and state.failure is None:
                way.whole_route, way.is_traced = state.route, state.is_traced
            return
        try:
            is_projected: bool = state.project()
        except Exception as error:
            _blame(state, self.gate.name, error)
            return
        if is_projected:
            state.route, state.is_traced = way.whole_route, way.is_traced
        else:
            edge: Edge = self.gate.edges["quarantined"]
            state.route = [*state.route, edge]
            self._go(state, edge.to, None)

    def quarantine(self, state: RecordState) -> None:
        """Takes a failed record through `record-quarantine`, unless its route already has."""
        met = {edge.step for edge in state.route} | {raised.node for raised in state.raised}
        if self._quarantines and met.isdisjoint([step.name for step in self._quarantines]):
            self._go(state, self._quarantines[0], self.gate)

    def _go(self, state: RecordState, first: Step | None, stop: Step | None) -> Step | None:
        state.route, state.proposals = state.route.copy(), state.proposals.copy()
        try:
            return walk(first, stop, state, state.route)
        except NodeRaisedError as raised:
            _blame(state, raised.step, raised.__cause__)
            return None


def _timed(run: Callable[[Any], Any], state: RecordState) -> Any:
    started = time.time()
    port = run(state)
    state.times += (started, time.time())
    return port


def _blame(state: RecordState, node: str, error: BaseException | None) -> None:
    record = state.record
    if isinstance(error, MemoryError):
        raise error
    if isinstance(error, RecordError):
        failure = Failure("projection", error.code, str(error))
    elif isinstance(error, SquashageError):
        raise RecordStopError(error, record.file, record.number, record.line) from None
    else:
        said = ascii(str(error))[1:-1]
        message = f"the node {node!r} raised {type(error).__name__}: {said}"
        failure = Failure("projection", "NODE_FAILED", message)
    state.raised += (Raised(len(state.route), node, failure.message),)
    if state.failure is not None:
        # The first fault is the one to mend, and may hold the record's text.
        failure = replace(state.failure, message=f"{state.failure.message} Then {failure.message}")
    state.failure = failure


def _gate_of(flow: Flow) -> Step:
    gates = [step for step in flow.steps.values() if step.runs(SQUASH) or step.runs(OBSERVE)]
    if len(gates) != 1:
        cause = f"a record flow runs this node once, and this has {len(gates)}"
        fix = "Place it once. To change what it does, register a node of that name."
        raise flow.fault(SQUASH, cause, fix)
    for step in flow.steps.values():
        if not step.runs(getattr(step.placement, "node", "")):
            cause = "a record flow holds only single nodes"
            raise flow.fault(step.name, cause, "Use a SingleNode.")
    return gates[0]
