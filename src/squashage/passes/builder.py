"""The path of a batch's records in the build pass: classify, identify, project, write."""

from collections import Counter
from collections.abc import Iterable, Iterator

from squashage.classify.conflict import UNCLASSIFIED
from squashage.engine.codes import MISMATCH
from squashage.engine.notebook import Notebook
from squashage.engine.parent_edges import ParentEdges
from squashage.engine.projector import Triples
from squashage.identity.verdicts import Verdict
from squashage.model.record import Failure, Inside, Record
from squashage.model.sizes import Size
from squashage.nodes.record_state import Tools
from squashage.ontology.observed import COLLISION
from squashage.output.layout import Place
from squashage.output.parts import Outlet, Parts
from squashage.output.provenance import Provenance
from squashage.output.quarantine import Quarantined, quarantined
from squashage.passes.events import Outcome, RecordStory, route_of, story_of
from squashage.passes.identify import identify, inherited
from squashage.passes.record_flow import RecordFlow, Way
from squashage.passes.tasks import Task
from squashage.passes.worker import Worker
from squashage.plan.class_plan import ClassPlan

_ALONE, _REPEAT, _SUPERSEDED = Verdict.ALONE, Verdict.REPEAT, Verdict.SUPERSEDED
_BY_ITSELF = _ALONE, 1
_LOST = Failure(
    "projection",
    "RECORD_NOT_SQUASHED",
    "its flow ended before 'squash'. Route it there, or to quarantine.",
)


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
        # Of the record at hand.
        self._subject = b""
        self._quads: Size = 0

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

    def take_all(self, records: Iterable[Record], task: Task, ways: list[Way | None]) -> None:
        """`ways` are those that the index pass has kept, if any."""
        verdicts = task.settled.verdicts
        has_verdicts: bool = len(verdicts.codes) > 0
        fatal = task.batch.fatal
        has_fatal: bool = len(fatal) > 0
        record: Record
        ordinal: Size
        for ordinal, record in enumerate(records):
            is_fatal: bool = has_fatal and ordinal in fatal
            way: Way | None = ways[ordinal] if ordinal < len(ways) and not is_fatal else None
            verdict, copy = verdicts.on(ordinal) if has_verdicts else _BY_ITSELF
            self.take(record, way, verdict, copy, is_fatal)

    def take(
        self, record: Record, recalled: Way | None, verdict: Verdict, copy: int, is_fatal: bool
    ) -> Way:
        self._notebook.start_record()
        if record.inside is not None and record.inside.parent.is_a_copy:
            verdict, copy = inherited(record, verdict, copy)
        way: Way = (
            recalled
            if recalled is not None and record.failure is None
            else self._flow.classify(record, self._tools, is_fatal)
        )
        if way.is_left_out:
            self._notebook.take_back_record(())
            self.left_out += 1
            return way
        self.read += 1
        self._quads = 0
        outcome: Outcome = "projected"
        failure = self._build(record, way, verdict, copy)
        if failure is not None:
            outcome, self._subject = "quarantined", b""
            self._quarantine(record, way, failure, way is recalled)
        elif verdict is not _ALONE and verdict.is_duplicate:
            outcome = "duplicate"
            self.duplicates += 1
        elif verdict is _SUPERSEDED:
            outcome = "superseded"
            self.superseded += 1
        if self._traces and (way.state is None or way.state.is_traced or outcome != "projected"):
            self._trace(record, way, verdict)
        if self._tells and way.state is not None:
            self.stories.append(story_of(way.state, outcome, self._subject, self._quads))
        return way

    def _build(self, record: Record, way: Way, verdict: Verdict, copy: int) -> Failure | None:
        if way.name is None:
            return way.failure or _LOST
        lane: _Lane = self._lane(way.name)
        identity = identify(record, lane.of, verdict, copy, self._notebook)
        if not isinstance(identity, tuple):
            return identity
        subject: str = identity[0]
        anchor: str = identity[1]
        iri = self._subject = subject.encode()
        if verdict is _ALONE or verdict.is_written:
            around: bytes = iri if anchor is subject else anchor.encode()
            made = self._flow.project(way, record, self._tools, lane.of, iri, around)
            if not isinstance(made, Triples):
                return made
            self._write(record, way, lane, made, verdict)
        if record.inside is not None:
            self._write_edges(record.inside, way, lane, verdict)
        return None

    def _lane(self, name: str) -> _Lane:
        lane: _Lane | None = self._lanes.get(name)
        if lane is None:
            of: ClassPlan = self._classes[name]
            place = self._job.layout.place_of(of.graph)
            lane = self._lanes[name] = _Lane(
                of, None if place is None else self._parts.outlet(place)
            )
        return lane

    def _write(
        self, record: Record, way: Way, lane: _Lane, triples: Triples, verdict: Verdict
    ) -> None:
        name: str = lane.of.name
        lane.count(record)
        if not lane.of.is_known:
            self._notebook.warn_of_file("PROJECTION_GENERIC_FALLBACK", name, record)
        if way.classification is UNCLASSIFIED:
            self._notebook.warn_of_file("CLASSIFY_GENERIC_FALLBACK", name, record)
        if lane.outlet is None:
            self._notebook.warn("BUCKET_DROPPED", name, record, "")
        elif (verdict is not _ALONE and verdict.shares_its_subject) or self._is_shared():
            self._quads += lane.outlet.add(triples.nodes[1:])
            self._quads += lane.outlet.add_shared([triples.nodes[0], *triples.shared])
        else:
            self._quads += lane.outlet.add(triples.nodes) + lane.outlet.add_shared(triples.shared)

    def _is_shared(self) -> bool:
        prefix: bytes
        for prefix in self._shared_prefixes:
            if self._subject.startswith(prefix):
                return True
        return False

    def _write_edges(self, inside: Inside, way: Way, lane: _Lane, verdict: Verdict) -> None:
        may_recur: bool = verdict is not _ALONE and verdict is not _REPEAT
        edges: Triples = self._edges.to(self._subject, lane.of.name, inside, may_recur)
        if way.state is not None:
            way.state.edges = edges
        if lane.outlet is not None:
            self._quads += lane.outlet.add(edges.nodes) + lane.outlet.add_shared(edges.shared)

    def _quarantine(self, record: Record, way: Way, failure: Failure, lacks_reasons: bool) -> None:
        failure = self._flow.quarantine(way, failure)
        if record.as_parent is not None:
            record.as_parent.subject = ""
        self._notebook.take_back_record((MISMATCH, COLLISION))
        if lacks_reasons:
            way = self._flow.classify(record, self._tools, False)
        run = (self._job.settings.name, self._job.started)
        self.failed.append(quarantined(record, failure, way.proposals, way.classification, run))

    def _trace(self, record: Record, way: Way, verdict: Verdict) -> None:
        nodes = self._provenance.of_record(
            record,
            b"" if verdict is _SUPERSEDED else self._subject,
            None if verdict is not _ALONE and verdict.is_duplicate else way.classification,
            route_of(way.state) if self._traces_nodes and way.state is not None else (),
        )
        self._trace_outlet.add(nodes)
