"""One record on its way through the record flow."""

from typing import Any, NamedTuple

from squashage.classify.proposal import Classification, Proposal
from squashage.dag.flow import Edge
from squashage.engine.projector import Projector, Triples
from squashage.errors import RecordError
from squashage.model.record import Failure, Record
from squashage.model.tally import Note
from squashage.plan.rule import UNDESCRIBED
from squashage.plugins.emitter import Iri, object_term, predicate_iri
from squashage.plugins.services import Services
from squashage.rdf.triples import Pair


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


class RecordState:
    """Public: `input`, `place`, `proposals`, `classification`, `subject`, `services`, `emit`
    and `fail`. The rest belongs to the built-in nodes.
    """

    def __init__(self, record: Record, tools: Tools) -> None:
        self.record = record
        self.tools = tools
        self.failure: Failure | None = record.failure
        self.route: list[Edge] = []
        self.proposals: list[Proposal] = []
        self.classification: Classification | None = None
        self.subject: str | None = None
        """Known from `squash` on."""
        self.anchor = ""
        """The IRI that its nested nodes are fragments of."""
        self.triples: Triples | None = None
        self.emitted: tuple[tuple[bytes | None, Pair], ...] = ()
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
        iri = predicate_iri(predicate, self.tools.projector.plan.vocabulary)
        about = subject.value.encode() if subject else None
        self.emitted += ((about, (iri.encode(), object_term(value))),)
        self.tools.projector.notebook.notes.append(Note(UNDESCRIBED, predicate=iri))

    def fail(self, code: Any, message: Any) -> None:
        """Gives the reason for a route to `record-quarantine`."""
        self.failure = Failure("projection", str(code), str(message))

    def project(self) -> bool:
        """False if the record must be quarantined instead."""
        if not self.anchor or self.subject is None or self.classification is None:
            raise RecordError("SQUASH_MISPLACED", "projection can run only in or after 'squash'")
        projector: Projector = self.tools.projector
        of = projector.plan.classes[self.classification.type]
        refusal = projector.check(self.record, of) if self.tools.checks_schemas else None
        if refusal is not None:
            self.failure = refusal
            return False
        subject: bytes = self.subject.encode()
        anchor: bytes = subject if self.anchor is self.subject else self.anchor.encode()
        self.triples = projector.project(self.record, of, subject, anchor)
        return True
