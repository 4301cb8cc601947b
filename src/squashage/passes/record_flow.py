"""A record's flow, in its two stretches: to `squash`, and on from there."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace

from squashage.classify.conflict import UNCLASSIFIED
from squashage.classify.proposal import Classification, Proposal
from squashage.classify.reclassing import Reclassing
from squashage.dag.flow import Flow
from squashage.dag.walk import Edge, NodeRaisedError, Step, walk
from squashage.engine.projector import Triples
from squashage.errors import RecordError, SquashageError
from squashage.model.pointers import ABSENT, Steps, resolve
from squashage.model.record import Failure, Record
from squashage.nodes.record_nodes import OBSERVE, QUARANTINE, SQUASH, with_quarantine
from squashage.nodes.record_state import Raised, RecordState, Tools
from squashage.nodes.registry import Registry
from squashage.plan.class_plan import ClassPlan

_MOST_WAYS = 4096
_FATAL = Failure(
    "projection",
    "WORKER_KILLED",
    "the record killed its worker each time it was tried, perhaps for want of memory.",
)
_NOT_PROJECTED = Failure(
    "projection",
    "RECORD_NOT_PROJECTED",
    "a plugin's 'squash' gave it no triple, so links to it lead to nothing. Call squash(state) "
    "there, or state.leave_out() in an earlier node.",
)
_ENDED_FAILED = Failure("projection", "RECORD_REFUSED", "its flow ended with the outcome 'failed'.")


class RecordStopError(Exception):
    """An error that stops the run. Its arguments are that, and a record's file, number and line."""


class Way:
    """What the flow makes of a record before `squash`. Like records share one."""

    def __init__(self, classification: Classification | None, proposals: list[Proposal]) -> None:
        self.classification = classification
        self.proposals = proposals
        self.name: str | None = None
        """Its class, if it gets to `squash`."""
        self.failure: Failure | None = None
        self.is_left_out = False
        self.state: RecordState | None = None
        """Only if the flow is watched. The way is then the record's own."""


class RecordFlow:
    """What a node raises becomes the record's failure.

    The built-in nodes treat like records alike, and from `squash` on they only project. So unless
    the flow is watched, only the first of like records walks any step, and that up to `squash`.
    """

    def __init__(
        self,
        flow: Flow,
        registry: Registry,
        reclassing: Reclassing | None,
        clues: list[Steps] | None,
        *,
        is_watched: bool,
        is_timed: bool,
    ) -> None:
        """`clues` are the fields that a class depends on, beside the record's table, if few do.

        A flow is watched if it may have a plugin's nodes, or if each record's route is asked for.
        """
        self.flow = flow
        self.is_watched = is_watched
        self._reclassing = reclassing
        self.clues: list[Steps] | None = None if is_watched else clues
        self._ways: dict[Any, Way] = {}
        self._table: tuple[str, str] = ("", "")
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

    def classify(self, record: Record, tools: Tools, is_fatal: bool) -> Way:
        """`is_fatal` if the record is known to kill its worker."""
        key = None if is_fatal or record.failure is not None else self._likeness(record)
        way: Way | None = None if key is None else self._ways.get(key)
        if way is None:
            way = self._walk_to_the_gate(RecordState(record, tools), is_fatal)
            if key is not None and way.name is not None:
                if len(self._ways) >= _MOST_WAYS:
                    self._ways.clear()
                self._ways[key] = way
        return way

    def _likeness(self, record: Record) -> Any:
        """Equal for records that are classified alike. `None` if that cannot be told."""
        if self.clues is None:
            return None
        if record.file is not self._table[0] or record.origin is not self._table[1]:
            self._table = (record.file, record.origin)
        key: Any = self._table
        for steps in self.clues:
            value = resolve(record.data, steps)
            if type(value) is not str and value is not ABSENT and value is not None:
                return None
            key = (key, value)
        return key

    def _walk_to_the_gate(self, state: RecordState, is_fatal: bool) -> Way:
        name: str | None = None
        if is_fatal:
            state.failure = _FATAL
        else:
            name = self._class_at_the_gate(state)
        way: Way = Way(state.classification, state.proposals)
        way.name, way.failure = name, state.failure
        way.is_left_out = state.is_left_out and state.failure is None
        way.state = state if self.is_watched else None
        return way

    def _class_at_the_gate(self, state: RecordState) -> str | None:
        is_at_the_gate: bool = _go(state, self._entry, self.gate) is not None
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
        return state.classification.type

    def project(
        self, way: Way, record: Record, tools: Tools, of: ClassPlan, iri: bytes, anchor: bytes
    ) -> Triples | Failure:
        state: RecordState | None = way.state
        if state is None:
            try:
                return tools.project(record, of, iri, anchor)
            except Exception as error:
                return _failure_of(record, self.gate.name, error)
        state.of, state.subject, state.anchor = of, iri.decode(), anchor
        self.walk_on(way)
        if state.failure is not None:
            return state.failure
        last: Edge = state.route[-1]
        if last.outcome == "failed":
            return _ENDED_FAILED
        if state.triples is None and not state.emitted:
            return _NOT_PROJECTED
        return state.with_emitted(iri)

    def walk_on(self, way: Way) -> None:
        """From the gate to the end, if the flow is watched."""
        state: RecordState | None = way.state
        if state is not None:
            _go(state, self.gate, None)
            way.classification, way.proposals = state.classification, state.proposals
            way.failure = state.failure

    def quarantine(self, way: Way, failure: Failure) -> Failure:
        """Takes a watched record through `record-quarantine`, unless its route already has."""
        state: RecordState | None = way.state
        if state is None:
            return failure
        state.failure = failure
        met = {edge.step for edge in state.route} | {raised.node for raised in state.raised}
        if self._quarantines and met.isdisjoint([step.name for step in self._quarantines]):
            _go(state, self._quarantines[0], self.gate)
            way.classification, way.proposals = state.classification, state.proposals
        return state.failure or failure


def _go(state: RecordState, first: Step | None, stop: Step | None) -> Step | None:
    try:
        return walk(first, stop, state, state.route)
    except NodeRaisedError as raised:
        failure = _failure_of(state.record, raised.step, raised.__cause__)
        state.raised += (Raised(len(state.route), raised.step, failure.message),)
        if state.failure is not None:
            # The first fault is the one to mend, and may hold the record's text.
            message = f"{state.failure.message} Then {failure.message}"
            failure = replace(state.failure, message=message)
        state.failure = failure
        return None


def _timed(run: Callable[[Any], Any], state: RecordState) -> Any:
    started = time.time()
    port = run(state)
    state.times += (started, time.time())
    return port


def _failure_of(record: Record, node: str, error: BaseException | None) -> Failure:
    """An error that is not the record's own fault stops the run."""
    if isinstance(error, MemoryError):
        raise error
    if isinstance(error, RecordError):
        return Failure("projection", error.code, str(error))
    if isinstance(error, SquashageError):
        raise RecordStopError(error, record.file, record.number, record.line) from None
    said = ascii(str(error))[1:-1]
    message = f"the node {node!r} raised {type(error).__name__}: {said}"
    return Failure("projection", "NODE_FAILED", message)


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
