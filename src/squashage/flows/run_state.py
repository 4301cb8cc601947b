"""One execution on its way through the run-scope flows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from squashage.dag.observer import Observer
from squashage.flows.services import Services
from squashage.flows.worker import Job, Worker
from squashage.flows.workspace import Workspace
from squashage.output.publication import Publication
from squashage.schemas.class_summary import ClassSummary
from squashage.schemas.folder import SchemaFolder
from squashage.schemas.keywords import Schema
from squashage.schemas.summary import Summary


@dataclass
class RunState:
    """To a plugin's run-scope node, only `services` is public."""

    worker: Worker
    """This process's own: its plan writes the ontology, and its registry holds the flows."""
    workspace: Workspace
    folder: SchemaFolder
    reload: Callable[[], Worker]
    """Reads the schemas again, once `refine` has written them."""
    observer: Observer | None = None
    tells_records: bool = False
    skips_induction: bool = False
    publication: Publication | None = None
    classes: list[str] | None = None
    summaries: dict[str, ClassSummary] = field(default_factory=dict)
    roots: dict[str, Summary] = field(default_factory=dict)
    drafts: dict[str, Schema] = field(default_factory=dict)
    results: dict[str, Any] = field(default_factory=dict)
    """What `induce` and `refine` did, under those keys."""

    @property
    def job(self) -> Job:
        return self.worker.job

    @property
    def services(self) -> Services:
        return self.worker.services

    @property
    def output(self) -> Publication:
        if self.publication is None:
            self.publication = Publication(
                self.job.settings, self.job.layout, self.workspace.staging
            )
        return self.publication
