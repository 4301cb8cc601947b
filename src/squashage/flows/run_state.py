"""One execution on its way through the run-scope flows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from squashage.dag.observer import Observer
from squashage.errors import ConfigError
from squashage.nodes.services import Services
from squashage.output.publication import Publication
from squashage.passes.tasks import Settled
from squashage.passes.worker import Job, Worker
from squashage.passes.workspace import Workspace
from squashage.refining.folder import SchemaFolder
from squashage.schemas.class_summary import ClassSummary
from squashage.schemas.keywords import Schema
from squashage.schemas.summary import Summary


@dataclass
class RunState:
    """To a plugin's run-scope node, only `services` is public."""

    worker: Worker
    """This process's own: its plan writes the ontology, and its registry holds the flows."""
    workspace: Workspace
    folder: SchemaFolder
    reload: Callable[[], Worker] | None
    """Reads the schemas, for a run that starts before `refine` has written them."""
    observer: Observer | None = None
    tells_records: bool = False
    skips_induction: bool = False
    publication: Publication | None = None
    classes: list[str] | None = None
    settled: list[Settled] = field(default_factory=list)
    """For each batch, once it is indexed."""
    equal_files: list[tuple[str, str]] = field(default_factory=list)
    summaries: dict[str, ClassSummary] = field(default_factory=dict)
    roots: dict[str, Summary] = field(default_factory=dict)
    drafts: dict[str, Schema] = field(default_factory=dict)
    results: dict[str, Any] = field(default_factory=dict)
    """What `induce` and `refine` did, under those keys."""

    done: set[str] = field(default_factory=set)
    """The built-in nodes and gathers that have run."""

    def begin(self, node: str, after: str | None = None) -> None:
        """Refuses a route on which a built-in node would give a wrong result."""
        if node in self.done:
            cause, fix = f"the route passes {node!r} twice", "Place it once."
        elif after is not None and after not in self.done:
            cause = f"the route reaches {node!r} without the built-in {after!r}"
            fix = "Put that first."
        else:
            self.done.add(node)
            return
        raise ConfigError("DAG_INVALID", cause, self.job.entry, fix)

    def load_finals(self) -> None:
        if self.reload is not None:
            self.worker, self.reload = self.reload(), None

    @property
    def job(self) -> Job:
        return self.worker.job

    @property
    def services(self) -> Services:
        return self.worker.registry.services

    @property
    def output(self) -> Publication:
        if self.publication is None:
            self.publication = Publication(
                self.job.settings, self.job.layout, self.workspace.staging
            )
        return self.publication
