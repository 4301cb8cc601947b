"""One record on its way through the record flow."""

from typing import TYPE_CHECKING, Any

from squashage.classify.proposal import Classification, Proposal
from squashage.dag.flow import Edge
from squashage.model.record import Failure, Record
from squashage.model.tally import Note
from squashage.plan.rules import UNDESCRIBED
from squashage.plugins.emitter import Iri, object_term, predicate_iri
from squashage.plugins.services import Services

if TYPE_CHECKING:
    from squashage.passes.worker import Worker


class RecordState:
    """Public: `input`, `place`, `proposals`, `classification`, `subject`, `services`, `emit`
    and `fail`. The rest belongs to the built-in nodes.
    """

    __slots__ = (
        *("anchor", "classification", "emitted", "failure", "is_traced", "proposals", "record"),
        *("root", "route", "subject", "worker"),
    )

    def __init__(self, worker: "Worker", record: Record) -> None:
        self.worker = worker
        self.record = record
        self.failure = record.failure
        self.route: list[Edge] = []
        self.proposals: list[Proposal] = []
        self.classification: Classification | None = None
        self.subject: str | None = None
        """Known from `squash` on."""
        self.anchor = ""
        self.root: tuple[str, list[str]] | None = None
        self.emitted: tuple[tuple[str | None, str], ...] = ()
        self.is_traced = False

    @property
    def input(self) -> Any:
        return self.record.data

    @property
    def place(self) -> str:
        return self.record.place

    @property
    def services(self) -> Services:
        return self.worker.services

    def emit(self, predicate: str | Iri, value: Any, subject: Iri | None = None) -> None:
        """Adds a triple to the record's graph, about the record unless `subject` is given."""
        iri = predicate_iri(predicate, self.worker.plan.vocabulary)
        about = f"<{subject.value}>" if subject else None
        self.emitted += ((about, f"<{iri}> {object_term(value)}"),)
        self.worker.projector.notes.append(Note(UNDESCRIBED, predicate=iri))

    def fail(self, code: str, message: str) -> None:
        """Gives the reason for a route to `record-quarantine`."""
        self.failure = Failure("projection", str(code), str(message))
