"""One record on its way through the record flow."""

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
from squashage.rdf.triples import Pair

_NOTHING_YET: list[Any] = []
"""Never changed: a record gets lists of its own when it walks a step."""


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


class Way:
    """How some records get to `squash`, and the class that they have there."""

    def __init__(
        self, classification: Classification, route: list[Edge], proposals: list[Proposal]
    ) -> None:
        self.classification = classification
        self.name: str = classification.type
        self.route = route
        self.proposals = proposals
        self.whole_route: list[Edge] | None = None
        """To the end of the flow, once one of them has got there."""
        self.is_traced = False


class RecordState:
    """Public: `input`, `place`, `proposals`, `classification`, `subject`, `services`, `emit`,
    `add_field`, `leave_out` and `fail`. The rest belongs to the built-in nodes.
    """

    def __init__(self, record: Record, tools: Tools) -> None:
        self.record = record
        self.tools = tools
        self.failure: Failure | None = record.failure
        self.route: list[Edge] = _NOTHING_YET
        self.proposals: list[Proposal] = _NOTHING_YET
        self.classification: Classification | None = None
        self.way: Way | None = None
        """Set if its classification and route are another record's, and are shared with that."""
        self.of: ClassPlan | None = None
        self.iri = b""
        """Its subject, as the engine takes it."""
        self.subject: str | None = None
        """Known from `squash` on."""
        self.anchor = ""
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

    def follow(self, way: Way) -> None:
        """Takes it to `squash` with no step run."""
        self.way, self.classification = way, way.classification
        self.route, self.proposals = way.route, way.proposals

    def project(self) -> bool:
        """False if the record must be quarantined instead."""
        of: ClassPlan | None = self.of
        if of is None or not self.anchor:
            raise RecordError("SQUASH_MISPLACED", "projection can run only in or after 'squash'")
        projector: Projector = self.tools.projector
        refusal = projector.check(self.record, of) if self.tools.checks_schemas else None
        if refusal is not None:
            self.failure = refusal
            return False
        anchor: bytes = self.iri if self.anchor is self.subject else self.anchor.encode()
        self.triples = projector.project(self.record, of, self.iri, anchor)
        return True
