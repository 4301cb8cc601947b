"""What a worker is told about a run, and what it builds from that."""

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from squashage.classify import conflict
from squashage.classify.cascade import Materials
from squashage.config.settings import Settings
from squashage.dag.flow import Flow, Node, Step
from squashage.dag.runner import NodeRaisedError, walk
from squashage.engine.projector import Projector
from squashage.errors import RecordError, RunError, SquashageError
from squashage.identity.content import content_digest
from squashage.identity.index import Index
from squashage.model.on_demand import OnDemand
from squashage.model.record import Failure
from squashage.model.tally import Note
from squashage.ontology.observed import MISMATCH
from squashage.output.formats import Writer
from squashage.output.layout import Layout
from squashage.output.provenance import Provenance
from squashage.plan.plan import ClassPlan, Plan
from squashage.plugins import loading as plugin_loading
from squashage.plugins.loading import Plugin
from squashage.plugins.record_nodes import (
    OBSERVE,
    PROVENANCE,
    QUARANTINE,
    SQUASH,
    record_nodes,
    with_quarantine,
)
from squashage.plugins.record_state import RecordState
from squashage.plugins.registry import ENRICH, RUN, Registry
from squashage.plugins.services import Services
from squashage.schemas.catalogue import Catalogue
from squashage.sources.batches import Batch
from squashage.sources.reader import Reader
from squashage.sources.tables import Reading

MOST_CLASSES = 10_000
_FATAL = Failure(
    "projection",
    "WORKER_KILLED",
    "the record killed its worker each time it was tried, perhaps for want of memory.",
)


def too_many_classes(example: str) -> RunError:
    cause = f"there are more than {MOST_CLASSES:,} classes, such as {example!r}"
    return RunError("TOO_MANY_CLASSES", cause, fix="Take the class from a field with fewer values.")


@dataclass
class Job:
    """Plain data: it is pickled for the workers."""

    settings: Settings
    catalogue: Catalogue
    materials: Materials
    layout: Layout
    started: str
    plugins: list[Plugin] = field(default_factory=list)
    run_nodes: dict[str, Node] = field(default_factory=dict)
    """The run-scope nodes' outputs alone, so that a plugin registers here as it did there."""
    entry: str = RUN
    """The flow that the command runs."""
    body: str | None = None
    """The flow that each record walks, if it is not the build's."""
    classes: list[str] | None = None
    """Known once there is an index."""
    parts_folder: str | None = None
    """Where workers write their parts. Without one they hand back bytes."""
    tells_records: bool = False
    schemas_fit: bool = False
    """They were induced from this very dump, so there is no need to check its records."""
    surveys: bool = False
    """The survey wants an extract of each class's records, beside their summary."""

    @property
    def builds(self) -> bool:
        return self.classes is not None

    def start(self, folder: Path) -> "Worker":
        worker = Worker(self)
        if self.classes is not None:
            worker.plan.targets.attach(Index(folder), self.classes)
        return worker


class Raised(NamedTuple):
    """What a record's node raised."""

    position: int
    """How many nodes had ended by then."""
    node: str
    message: str


class RecordStopError(Exception):
    """An error that stops the run, with the record that it was about."""

    def __init__(self, error: SquashageError, file: str, number: int, line: int | None) -> None:
        super().__init__(error, file, number, line)


class Worker:
    def __init__(self, job: Job, run_nodes: dict[str, Node] | None = None) -> None:
        self.job = job
        self.token = os.urandom(4).hex()
        settings = job.settings
        self.plan = Plan(settings, job.catalogue)
        self.projector = Projector(self.plan)
        self.provenance = Provenance(settings, job.started)
        self.writers: dict[str, Writer] = OnDemand(job.layout.writer)
        self.services = Services.of(self.plan)
        self.reading = Reading(settings.config.input, settings.config.quarantine.limit)
        self.refuses_mismatches = settings.config.ontology.on_mismatch == "quarantine"
        traces = self.provenance.detail in ("record", "node")
        nodes = record_nodes(settings, job.materials, traces=traces) | (run_nodes or job.run_nodes)
        self.registry = Registry(self.services, nodes, job.entry)
        for plugin in job.plugins:
            plugin_loading.load(plugin, self.registry)
        if not self.registry.runs_built_in(ENRICH):
            self.plan.engines.switch_off()
        self.traces = traces and self.registry.runs_built_in(PROVENANCE)
        self.flow = self.registry.flow(job.body or self.registry.record_flow(), {})
        self.gate = _gate_of(self.flow)
        self._quarantines = [step for step in self.flow.steps.values() if step.runs(QUARANTINE)]
        if self.registry.is_replaced(QUARANTINE):
            for step in self._quarantines:
                step.run = with_quarantine(self.registry.nodes[QUARANTINE])
        self.times: list[float] = []
        """With `provenance.timings`, when each node of the current record started and ended."""
        self.raised: list[Raised] = []
        """By the current record's nodes."""
        if self.provenance.timings:
            for step in self.flow.steps.values():
                step.run = self._timed(step.run)

    def _timed(self, run: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def timed(state: Any) -> Any:
            started = time.time()
            port = run(state)
            self.times += (started, time.time())
            return port

        return timed

    def states(self, batch: Batch, reader: Reader) -> Iterator[tuple[int, RecordState]]:
        self.plan.trim()
        self.projector.reset()
        fatal = batch.fatal
        for ordinal, record in enumerate(reader.records(batch)):
            state = RecordState(self, record)
            if self.times or self.raised:
                self.times, self.raised = [], []
            if fatal and ordinal in fatal:
                state.failure = _FATAL
            yield ordinal, state

    def classify(self, state: RecordState) -> str | None:
        """Walks up to `squash`. Returns the record's class, if it gets there."""
        if state.failure is _FATAL or self.go(state, self.flow.entry, self.gate) is None:
            return None
        if state.failure is not None:
            return None
        state.classification = state.classification or conflict.UNCLASSIFIED
        return state.classification.type

    def go(self, state: RecordState, start: Step | None, stop: Step | None) -> Step | None:
        try:
            return walk(start, stop, state, state.route)
        except NodeRaisedError as raised:
            self._blame(state, raised.step, raised.__cause__)
            return None

    def _blame(self, state: RecordState, node: str, error: BaseException | None) -> None:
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
        self.raised.append(Raised(len(state.route), node, failure.message))
        if state.failure is not None:
            # The first fault is the one to mend, and may hold the record's text.
            failure = replace(
                state.failure, message=f"{state.failure.message} Then {failure.message}"
            )
        state.failure = failure

    def pass_quarantine(self, state: RecordState) -> None:
        """Takes a failed record through `record-quarantine`, unless its route already has."""
        met = {edge.step for edge in state.route} | {raised.node for raised in self.raised}
        if self._quarantines and met.isdisjoint(step.name for step in self._quarantines):
            self.go(state, self._quarantines[0], self.gate)

    def digest(self, state: RecordState, class_name: str) -> bytes | None:
        try:
            return content_digest(class_name, state.record.data)
        except (TypeError, ValueError, RecursionError) as error:
            message = f"a node put something in the record that is not JSON: {error}"
            state.failure = Failure("projection", "VALUE_NOT_JSON", message)
            return None

    def fits_schema(self, state: RecordState, of: ClassPlan) -> bool:
        """Notes each mismatch. False if the record must be quarantined for one."""
        if self.job.schemas_fit or of.validator is None:
            return True
        projector, refusal = self.projector, None
        for mismatch in of.validator.mismatches(state.record.data):
            code = "SCHEMA_NEW_VALUE" if mismatch.only_observed else MISMATCH
            projector.notes.append(Note(code, of.name, mismatch.field))
            said = f"{mismatch.field or 'the record'}: {mismatch.message}"
            projector.examples.setdefault(code, f"{state.place}, {said}")
            if self.refuses_mismatches and not mismatch.only_observed:
                refusal = refusal or f"it does not fit the schema of {of.name}, at {said}"
        if refusal:
            state.failure = Failure("projection", MISMATCH, refusal)
        return refusal is None

    def project(self, state: RecordState) -> bool:
        if state.root is None or state.classification is None:
            raise RecordError("SQUASH_MISPLACED", "projection can run only in or after 'squash'")
        of = self.plan.classes[state.classification.type]
        if not self.fits_schema(state, of):
            return False
        self.projector.project(state.record, of, state.root, state.anchor)
        return True


def _gate_of(flow: Flow) -> Step:
    """Where a record's class is settled. The index pass and induction go no further."""
    gates = [step for step in flow.steps.values() if step.runs(SQUASH) or step.runs(OBSERVE)]
    if len(gates) != 1:
        fix = "Place it once. To change what it does, register a node of that name."
        raise flow.fault(
            SQUASH, f"a record flow runs this node once, and this has {len(gates)}", fix
        )
    for step in flow.steps.values():
        if not step.runs(getattr(step.placement, "node", "")):
            raise flow.fault(
                step.name, "a record flow holds only single nodes", "Use a SingleNode."
            )
    return gates[0]
