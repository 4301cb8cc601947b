"""The build pass over one batch: each record through its whole flow, into parts and counts."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from squashage.classify import conflict
from squashage.dag.flow import Edge
from squashage.errors import OutputError
from squashage.identity.content import hashed_subject
from squashage.identity.index import Verdict
from squashage.model.on_demand import OnDemand
from squashage.model.record import Failure, Record
from squashage.model.tally import Note, Tally
from squashage.ontology.observed import MERGED, MISMATCH, MIXED
from squashage.output.layout import Place
from squashage.output.parts import Part, Parts
from squashage.output.provenance import Passage
from squashage.output.quarantine import Quarantined, quarantined
from squashage.output.report import Counts
from squashage.output.staging import output_errors
from squashage.passes.recall import Recall
from squashage.passes.worker import Raised, Worker
from squashage.plan.plan import ClassPlan
from squashage.plan.rules import WITH_DOTS
from squashage.plugins.record_state import RecordState
from squashage.rdf.iris import has_dot_segment
from squashage.sources.batches import Batch
from squashage.sources.envelopes import Leftover
from squashage.sources.leftovers import Leftovers
from squashage.sources.reader import Reader
from squashage.storage.locations import store_errors

_ALONE, _DUPLICATE = int(Verdict.ALONE), int(Verdict.DUPLICATE)
_SHARES_ITS_SUBJECT = (Verdict.MERGED, Verdict.MIXED)
_LOST = Failure(
    "projection",
    "RECORD_NOT_SQUASHED",
    "its flow ended before 'squash'. Route it there, or to quarantine.",
)
_ENDED_FAILED = Failure("projection", "RECORD_REFUSED", "its flow ended with the outcome 'failed'.")


@dataclass(frozen=True, slots=True)
class RecordEvent:
    """What became of one record."""

    place: str
    outcome: Literal["projected", "duplicate", "quarantined"]
    class_name: str | None
    subject: str | None
    quads: int
    reasons: tuple[str, ...]
    """For its class, or for its quarantine."""


class Told(NamedTuple):
    event: RecordEvent
    route: list[Passage]
    raised: list[Raised]


@dataclass
class Built:
    counts: Counts = field(default_factory=Counts)
    parts: list[Part] = field(default_factory=list)
    shared: Part | None = None
    shared_given: int = 0
    failed: list[Quarantined] = field(default_factory=list)
    told: list[Told] = field(default_factory=list)
    envelopes: dict[str, list[Leftover]] = field(default_factory=dict)
    """By file, what is kept of its envelope."""

    @property
    def read(self) -> int:
        return self.counts.read

    @property
    def filtered(self) -> int:
        return self.counts.filtered


def _needs_no_reasons(worker: Worker) -> bool:
    """Whether nothing will ask how a record's class came about, or needs its nodes to run."""
    job, provenance = worker.job, worker.job.settings.config.output.provenance
    return not (job.plugins or job.tells_records or provenance.enabled or provenance.timings)


def note_left_out(leftovers: Leftovers, tally: Tally) -> None:
    for path, count in leftovers.left_out.items():
        tally.add(Note("ENVELOPE_KEYS_LEFT_OUT", path=path), count, leftovers.example)


def build_batch(worker: Worker, batch: Batch) -> Built:
    builder, reader = Builder(worker), Reader(worker.reading)
    verdicts = batch.verdicts
    recall = Recall(batch.outcomes if _needs_no_reasons(worker) else None, worker.flow)
    for ordinal, state in worker.states(batch, reader):
        verdict = verdicts[ordinal] if ordinal < len(verdicts) else _ALONE
        builder.take(state, verdict, recall.restore(state, ordinal))
    built, folder = builder.built, worker.job.parts_folder
    tally = built.counts.tally
    for note, count in Counter(worker.projector.notes).items():
        tally.add(note, count)
    note_left_out(reader.leftovers, tally)
    for place, count in reader.reshaper.not_added.items():
        tally.add(Note("FIELD_NOT_ADDED", path=place), count, place)
    built.envelopes = reader.leftovers.kept
    built.counts.filtered, built.counts.input_keys_used = reader.filtered, reader.reshaper.used
    tally.examples |= worker.projector.examples
    built.counts.duplicate_quads = worker.projector.repeats
    built.counts.pointers_fit = reader.pointers_fit
    built.shared_given = builder.parts.shared_given
    # A worker that is taken for dead may still be writing, so each try has a name of its own.
    stem = folder and f"{folder}part-{batch.number}-{worker.token}"
    with output_errors(worker.job.layout.folder), store_errors(folder or "", OutputError):
        built.parts, built.shared = builder.parts.finish(stem)
    return built


class Builder:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._plan = worker.plan
        self._projector = worker.projector
        layout, provenance = worker.job.layout, worker.provenance
        self.built = Built()
        self.parts = Parts(layout, worker.writers)
        self._places = OnDemand(lambda name: layout.place_of(worker.plan.classes[name].graph))
        self._traces = worker.traces and not layout.to_standard_output
        self._traces_nodes = self._traces and provenance.detail == "node"
        self._provenance = Place(layout.provenance_file, layout.written(provenance.graph))
        # A plugin may say anything about any record, so then every record's node is checked.
        self._shared_prefixes = ("",) if worker.job.plugins else self._plan.shared_prefixes
        self._passages: dict[Edge, Passage] = {}

    def take(self, state: RecordState, verdict: int, recalled: str | None = None) -> None:
        worker, projector, counts = self._worker, self._projector, self.built.counts
        counts.read += 1
        notes, repeats = len(projector.notes), projector.repeats
        name = recalled or worker.classify(state)
        quads = 0
        if name is not None and self._identify(state, self._plan.classes[name], verdict):
            if verdict != _DUPLICATE:
                quads = self._squash(state, name, verdict)
        elif state.failure is None:
            state.failure = _LOST
        if state.failure is not None:
            worker.pass_quarantine(state)
            kept = [note for note in projector.notes[notes:] if note.code in (MISMATCH, MERGED)]
            projector.notes[notes:], projector.repeats = kept, repeats
            if recalled:
                worker.classify(again := RecordState(worker, state.record))
                state.proposals, state.classification = again.proposals, again.classification
            self._quarantine(state, state.failure)
        elif verdict == _DUPLICATE:
            counts.duplicates += 1
        if self._traces:
            self._trace(state, verdict)
        if worker.job.tells_records:
            self._tell(state, verdict, quads)

    def _identify(self, state: RecordState, of: ClassPlan, verdict: int) -> bool:
        found = of.subjects.identify(state.record.data)
        if found is not None and has_dot_segment(found[1]):
            self._warn(WITH_DOTS, of, state.record, found[1])
        if found is not None and verdict <= _DUPLICATE:
            state.subject = state.anchor = found[1]
            if "#" not in found[1]:
                return True
        digest = self._worker.digest(state, of.name)
        if digest is None:
            return False
        state.anchor = hashed_subject(self._plan.vocabulary.instances, digest)
        state.subject = state.anchor if found is None or verdict == Verdict.SEPARATED else found[1]
        if found is None and of.subjects.fields and verdict != _DUPLICATE:
            self._warn("SUBJECT_MISSING", of, state.record)
        if found is not None and verdict > _DUPLICATE:
            self._warn(MIXED if verdict == Verdict.MIXED else MERGED, of, state.record, found[1])
            if verdict == Verdict.MIXED:
                self._warn(MERGED, of, state.record, found[1])
        if found is not None and verdict == Verdict.REFUSED:
            message = f"an earlier, different record has the subject <{found[1]}>."
            state.failure = Failure("conflicts", MERGED, message)
        return state.failure is None

    def _warn(self, code: str, of: ClassPlan, record: Record, subject: str = "") -> None:
        self._projector.notes.append(Note(code, of.name))
        if code not in self._projector.examples:
            self._projector.examples[code] = record.place + (subject and f": <{subject}>")

    def _squash(self, state: RecordState, name: str, verdict: int) -> int:
        worker, projector, of = self._worker, self._projector, self._plan.classes[name]
        root = state.root = (f"<{state.subject}>", [])
        nodes = projector.nodes = [root]
        shared = projector.shared = []
        worker.go(state, worker.gate, None)
        if state.failure is None and state.route[-1].outcome == "failed":
            state.failure = _ENDED_FAILED
        if state.failure is not None:
            return 0
        if state.emitted:
            self._add_emitted(state, root)
        if verdict in _SHARES_ITS_SUBJECT or root[0].startswith(self._shared_prefixes, 1):
            shared.append(nodes.pop(0))
        self.built.counts.classes[name] += 1
        if not of.is_known:
            self._warn("PROJECTION_GENERIC_FALLBACK", of, state.record)
        if state.classification is conflict.UNCLASSIFIED:
            self._warn("CLASSIFY_GENERIC_FALLBACK", of, state.record)
        place = self._places[name]
        if place is None:
            self._warn("BUCKET_DROPPED", of, state.record)
            return 0
        return self.parts.add(place, nodes) + (
            self.parts.add_shared(place, shared) if shared else 0
        )

    def _add_emitted(self, state: RecordState, root: tuple[str, list[str]]) -> None:
        for subject, pair in state.emitted:
            if subject is None or subject == root[0]:
                root[1].append(pair)
            else:
                self._projector.shared.append((subject, [pair]))
        self._projector.drop_repeats(root[1])

    def _quarantine(self, state: RecordState, failure: Failure) -> None:
        job = self._worker.job
        run = (job.settings.name, job.started)
        failed = quarantined(state.record, failure, state.proposals, state.classification, run)
        self.built.failed.append(failed)

    def route_of(self, state: RecordState) -> list[Passage]:
        if times := self._worker.times:
            timed = zip(state.route, times[::2], times[1::2], strict=False)
            return [Passage(edge.step, edge.port, start, end) for edge, start, end in timed]
        known = self._passages
        return [known.get(e) or known.setdefault(e, Passage(e.step, e.port)) for e in state.route]

    def _trace(self, state: RecordState, verdict: int) -> None:
        failed = state.failure is not None
        if state.is_traced or failed or verdict == _DUPLICATE:
            nodes = self._worker.provenance.of_record(
                state.record,
                None if failed else state.subject,
                None if verdict == _DUPLICATE else state.classification,
                self.route_of(state) if self._traces_nodes else (),
            )
            self.parts.add(self._provenance, nodes)

    def _tell(self, state: RecordState, verdict: int, quads: int) -> None:
        won, failure = state.classification, state.failure
        event = RecordEvent(
            state.place,
            "quarantined" if failure else "duplicate" if verdict == _DUPLICATE else "projected",
            won.type if won else None,
            None if failure else state.subject,
            quads,
            (f"{failure.code}: {failure.message}",) if failure else won.reasons if won else (),
        )
        self.built.told.append(Told(event, self.route_of(state), [*self._worker.raised]))
