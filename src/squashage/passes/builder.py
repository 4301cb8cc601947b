"""The path of one record in the build pass: classify, identify, project, write."""

from collections import Counter
from collections.abc import Iterable, Iterator

from squashage.classify.conflict import UNCLASSIFIED
from squashage.dag.walk import Edge
from squashage.engine.codes import MISMATCH
from squashage.engine.notebook import Notebook
from squashage.engine.parent_edges import ParentEdges
from squashage.engine.projector import Triples
from squashage.identity.verdicts import Verdict
from squashage.model.record import Failure, Record
from squashage.model.sizes import Size
from squashage.nodes.record_state import RecordState, Tools
from squashage.ontology.observed import COLLISION
from squashage.output.layout import Place
from squashage.output.parts import Outlet, Parts
from squashage.output.provenance import Provenance
from squashage.output.quarantine import Quarantined, quarantined
from squashage.passes.events import Outcome, RecordStory, route_of, story_of
from squashage.passes.identify import identify, inherited
from squashage.passes.recall import Recall
from squashage.passes.record_flow import RecordFlow, start
from squashage.passes.tasks import Task
from squashage.passes.worker import Worker
from squashage.plan.class_plan import ClassPlan
from squashage.rdf.triples import Node

_ALONE, _REPEAT, _SUPERSEDED = Verdict.ALONE, Verdict.REPEAT, Verdict.SUPERSEDED
_BY_ITSELF = _ALONE, 1
_LOST = Failure(
    "projection",
    "RECORD_NOT_SQUASHED",
    "its flow ended before 'squash'. Route it there, or to quarantine.",
)
_NOT_PROJECTED = Failure(
    "projection",
    "RECORD_NOT_PROJECTED",
    "a plugin's 'squash' gave it no triple, so links to it lead to nothing. Call squash(state) "
    "there, or state.leave_out() in an earlier node.",
)
_ENDED_FAILED = Failure("projection", "RECORD_REFUSED", "its flow ended with the outcome 'failed'.")


class _Lane:
    """Where one class's records go, and how many of each table's did."""

    def __init__(self, of: ClassPlan, outlet: Outlet | None) -> None:
        self.of = of
        self.outlet = outlet
        self.counts: list[tuple[str, str, int]] = []
        """Each run of records, by its table's pointer and its file."""
        self._origin = ""
        self._file = ""
        self._count: Size = 0

    def count(self, record: Record) -> None:
        if record.file != self._file or record.origin != self._origin:
            self.end_run()
            self._origin, self._file = record.origin, record.file
        self._count += 1

    def end_run(self) -> None:
        if self._count:
            self.counts.append((self._origin, self._file, self._count))
        self._count = 0


class Builder:
    """Takes the records of one batch, and keeps count of what became of them."""

    def __init__(self, worker: Worker, tools: Tools) -> None:
        layout = worker.job.layout
        self._job = worker.job
        self._tools = tools
        self._classes = worker.plan.classes
        self._flow: RecordFlow = worker.record_flow
        self._notebook: Notebook = tools.projector.notebook
        self._edges = ParentEdges(worker.plan.vocabulary, self._notebook)
        self._parts: Parts = worker.parts
        self._lanes: dict[str, _Lane] = {}
        self._provenance: Provenance = worker.provenance
        self._traces: bool = worker.traces and not layout.to_standard_output
        self._traces_nodes: bool = worker.provenance.detail == "node"
        self._tells: bool = worker.job.tells_records
        traces = Place(layout.provenance_file, layout.written(worker.provenance.graph))
        self._trace_outlet: Outlet = self._parts.outlet(traces)
        # A plugin may say anything about any record, so then every record's node is checked.
        prefixes = ("",) if worker.job.plugins else worker.plan.shared_prefixes
        self._shared_prefixes: list[bytes] = [prefix.encode() for prefix in prefixes]
        self.read: Size = 0
        self.left_out: Size = 0
        self.duplicates: Size = 0
        self.superseded: Size = 0
        self.failed: list[Quarantined] = []
        self.stories: list[RecordStory] = []

    def projected(self) -> Iterator[tuple[str, str, str, int]]:
        """The records' numbers, each after their class, table and file."""
        for name, lane in self._lanes.items():
            lane.end_run()
            counts: Counter[tuple[str, str]] = Counter()
            for origin, file, records in lane.counts:
                counts[origin, file] += records
            yield from ((name, *table, records) for table, records in counts.items())

    def take_all(self, records: Iterable[Record], task: Task, recall: Recall) -> None:
        verdicts = task.settled.verdicts
        has_verdicts: bool = len(verdicts.codes) > 0
        fatal = task.batch.fatal
        has_fatal: bool = len(fatal) > 0
        record: Record
        ordinal: Size
        for ordinal, record in enumerate(records):
            state: RecordState = start(record, self._tools, has_fatal and ordinal in fatal)
            verdict, copy = verdicts.on(ordinal) if has_verdicts else _BY_ITSELF
            self.take(state, verdict, copy, recall.restore(state, ordinal))
            self._parts.pass_on()

    def take(
        self, state: RecordState, verdict: Verdict, copy: int, recalled_class: str | None
    ) -> None:
        self._notebook.start_record()
        if state.record.inside is not None and state.record.inside.parent.is_a_copy:
            verdict, copy = inherited(state.record, verdict, copy)
        name = recalled_class or self._flow.classify(state)
        if state.is_left_out and state.failure is None:
            self._notebook.take_back_record(())
            self.left_out += 1
            return
        self.read += 1
        outcome: Outcome = "projected"
        quads: Size = 0
        if name is None:
            state.failure = state.failure or _LOST
        else:
            quads = self._classified(state, self._lane(name), verdict, copy)
        if state.failure is not None:
            outcome = "quarantined"
            self._quarantine(state, recalled_class is not None)
        elif verdict is not _ALONE and verdict.is_duplicate:
            outcome = "duplicate"
            self.duplicates += 1
        elif verdict is _SUPERSEDED:
            outcome = "superseded"
            self.superseded += 1
        if self._traces and (state.is_traced or outcome != "projected"):
            self._trace(state, verdict)
        if self._tells:
            self.stories.append(story_of(state, outcome, quads))

    def _lane(self, name: str) -> _Lane:
        lane: _Lane | None = self._lanes.get(name)
        if lane is None:
            of: ClassPlan = self._classes[name]
            place = self._job.layout.place_of(of.graph)
            lane = self._lanes[name] = _Lane(
                of, None if place is None else self._parts.outlet(place)
            )
        return lane

    def _classified(self, state: RecordState, lane: _Lane, verdict: Verdict, copy: int) -> Size:
        """Returns the number of quads written."""
        identity = identify(state.record, lane.of, verdict, copy, self._notebook)
        if not isinstance(identity, tuple):
            state.failure = identity
            return 0
        subject: str = identity[0]
        state.of, state.subject, state.anchor = lane.of, subject, identity[1]
        state.iri = subject.encode()
        quads: Size = 0
        if verdict is _ALONE or verdict.is_written:
            triples: Triples | None = self._project(state)
            if triples is None:
                return 0
            is_merged: bool = verdict is not _ALONE and verdict.shares_its_subject
            quads = self._write(state, lane, triples, is_merged or self._is_shared(state.iri))
        if state.record.inside is not None:
            may_recur: bool = verdict is not _ALONE and verdict is not _REPEAT
            state.edges = self._edges.to(state.iri, lane.of.name, state.record.inside, may_recur)
            if lane.outlet is not None:
                quads += lane.outlet.add(state.edges.nodes)
                quads += lane.outlet.add_shared(state.edges.shared)
        return quads

    def _is_shared(self, subject: bytes) -> bool:
        prefix: bytes
        for prefix in self._shared_prefixes:
            if subject.startswith(prefix):
                return True
        return False

    def _project(self, state: RecordState) -> Triples | None:
        self._flow.finish(state)
        if state.failure is None:
            last: Edge = state.route[-1]
            state.failure = _ENDED_FAILED if last.outcome == "failed" else None
        if state.failure is None and state.triples is None and not state.emitted:
            state.failure = _NOT_PROJECTED
        if state.failure is not None:
            return None
        if state.triples is None:
            state.triples = Triples([(state.iri, [])], [])
        if state.emitted:
            root: Node = state.triples.nodes[0]
            for about, pair in state.emitted:
                if about is None or about == root[0]:
                    root[1].append(pair)
                else:
                    state.triples.shared.append((about, [pair]))
            state.tools.projector.drop_repeats(root[1])
        return state.triples

    def _write(self, state: RecordState, lane: _Lane, triples: Triples, is_shared: bool) -> Size:
        name: str = lane.of.name
        lane.count(state.record)
        if not lane.of.is_known:
            self._notebook.warn_of_file("PROJECTION_GENERIC_FALLBACK", name, state.record)
        if state.classification is UNCLASSIFIED:
            self._notebook.warn_of_file("CLASSIFY_GENERIC_FALLBACK", name, state.record)
        if lane.outlet is None:
            self._notebook.warn("BUCKET_DROPPED", name, state.record, "")
            return 0
        own: list[Node] = triples.nodes[1:] if is_shared else triples.nodes
        shared: list[Node] = [triples.nodes[0], *triples.shared] if is_shared else triples.shared
        return lane.outlet.add(own) + lane.outlet.add_shared(shared)

    def _quarantine(self, state: RecordState, was_recalled: bool) -> None:
        self._flow.quarantine(state)
        if state.record.as_parent is not None:
            state.record.as_parent.subject = ""
        self._notebook.take_back_record((MISMATCH, COLLISION))
        if was_recalled:
            again: RecordState = RecordState(state.record, state.tools)
            self._flow.classify(again)
            state.proposals, state.classification = again.proposals, again.classification
        run, failure = (self._job.settings.name, self._job.started), state.failure or _LOST
        self.failed.append(
            quarantined(state.record, failure, state.proposals, state.classification, run)
        )

    def _trace(self, state: RecordState, verdict: Verdict) -> None:
        nodes: list[Node] = self._provenance.of_record(
            state.record,
            state.iri if state.failure is None and verdict is not _SUPERSEDED else b"",
            None if verdict is not _ALONE and verdict.is_duplicate else state.classification,
            route_of(state) if self._traces_nodes else (),
        )
        self._trace_outlet.add(nodes)
