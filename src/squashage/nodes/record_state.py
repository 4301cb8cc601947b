"""One record as the nodes of its flow see it."""

from typing import Any, NamedTuple

from squashage.classify.proposal import Classification, Proposal
from squashage.dag.walk import Edge
from squashage.engine.codes import EMITTED
from squashage.engine.projector import Projector, Triples
from squashage.errors import RecordError
from squashage.model.record import Failure, Record
from squashage.model.tally import Note
from squashage.model.trees import exact
from squashage.nodes.emitter import Iri, object_term, predicate_iri
from squashage.nodes.services import Services
from squashage.plan.class_plan import ClassPlan
from squashage.rdf.node import Node
from squashage.rdf.triples import Pair, node_of


class Raised(NamedTuple):
    """What a record's node raised."""

    position: int
    """How many nodes had ended by then."""
    node: str
    message: str


class Tools:
    """What the nodes of one batch's records work with."""

    def __init__(self, services: Services, projector: Projector, builds: bool) -> None:
        self.services = services
        self.projector = projector
        self.builds = builds
        """Whether this is the build pass, which is the last that a record goes through."""
        self.checks_schemas = True

    def refuses_mismatches(self) -> bool:
        return self.checks_schemas and self.projector.refuses_mismatches

    def project(
        self, record: Record, of: ClassPlan, iri: bytes, anchor: bytes
    ) -> Triples | Failure:
        projector: Projector = self.projector
        if self.refuses_mismatches():
            refusal = projector.check(record, of)
            if refusal is not None:
                return refusal
        elif self.checks_schemas and of.validator is not None:
            return projector.project_and_check(record, of, iri, anchor)
        return projector.project(record, of, iri, anchor)


class RecordState:
    """Public: `input`, `place`, `proposals`, `classification`, `subject`, `services`, `emit`,
    `add_field`, `leave_out` and `fail`. The rest belongs to the built-in nodes.
    """

    def __init__(self, record: Record, tools: Tools) -> None:
        self.record = record
        self.tools = tools
        self.failure: Failure | None = record.failure
        self.route: list[Edge] = []
        self.proposals: list[Proposal] = []
        self.classification: Classification | None = None
        self.of: ClassPlan | None = None
        self.subject: str | None = None
        """Known from `squash` on."""
        self.anchor = b""
        """The IRI that its nested nodes are fragments of."""
        self.triples: Triples | None = None
        self.edges: Triples | None = None
        """From the record that holds it."""
        self.emitted: tuple[tuple[bytes | None, Pair], ...] = ()
        self.is_left_out = False
        self.is_traced = False
        self.times: tuple[float, ...] = ()
        """With `provenance.timings`, when each node started and ended."""
        self.raised: tuple[Raised, ...] = ()

    @property
    def input(self) -> Any:
        return self.record.data

    @property
    def place(self) -> str:
        return self.record.place

    @property
    def services(self) -> Services:
        return self.tools.services

    def emit(self, predicate: str | Iri, value: Any, subject: Iri | None = None) -> None:
        """Adds a triple to the record's graph, about the record unless `subject` is given."""
        vocabulary = self.tools.projector.plan.vocabulary
        iri, term = predicate_iri(predicate, vocabulary), object_term(value, vocabulary)
        self.emitted += ((subject.value.encode() if subject else None, (iri.encode(), term)),)
        kind = "iri" if isinstance(value, Iri) else "literal"
        self.tools.projector.notebook.notes.append(Note(EMITTED, predicate=iri, detail=kind))

    def add_field(self, name: Any, value: Any) -> None:
        """As if the record had come with it. Before `squash`, schemas and links see it too."""
        if type(name) is not str or name in self.record.data:
            cause = f"the field {name!r} is there already, or its name is not a string"
            raise RecordError("FIELD_NOT_ADDED", cause, fix="Give it another name.")
        self.record.data[name] = exact(value)

    def leave_out(self) -> None:
        """The record counts as filtered, and no link leads to it."""
        if self.anchor:
            cause = "a record can be left out only before 'squash', since links are settled by then"
            raise RecordError("LEAVE_OUT_MISPLACED", cause, fix="Do it in a classifier.")
        self.is_left_out = True

    def fail(self, code: Any, message: Any) -> None:
        """Gives the reason for a route to `record-quarantine`."""
        self.failure = Failure("projection", str(code), str(message))

    def project(self) -> bool:
        """False if the record must be quarantined instead."""
        if self.of is None or self.subject is None:
            raise RecordError("SQUASH_MISPLACED", "projection can run only in or after 'squash'")
        made = self.tools.project(self.record, self.of, self.subject.encode(), self.anchor)
        if isinstance(made, Failure):
            self.failure = made
            return False
        self.triples = made
        return True

    def with_emitted(self, iri: bytes) -> Triples:
        """All that its nodes gave."""
        if self.triples is None:
            self.triples = Triples([Node(iri)], [])
        if self.emitted:
            own: Node = self.triples.nodes[0]
            for about, pair in self.emitted:
                if about is None or about == iri:
                    own.add_all([pair])
                else:
                    self.triples.shared.append(node_of(about, [pair]))
            self.tools.projector.drop_repeats(own)
        return self.triples
