"""What a worker is told about a run, and what it builds from that."""

import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakValueDictionary

from squashage.classify.cascade import Materials, clues
from squashage.config.settings import Settings
from squashage.dag.flow import Node
from squashage.engine.notebook import Notebook
from squashage.engine.projector import Projector
from squashage.identity.index import Index
from squashage.nodes import loading
from squashage.nodes.loading import Plugin
from squashage.nodes.record_nodes import PROVENANCE, record_nodes
from squashage.nodes.record_state import Tools
from squashage.nodes.registry import ENRICH, RUN, Registry
from squashage.nodes.services import Services
from squashage.output.layout import Layout
from squashage.output.parts import Parts
from squashage.output.provenance import Provenance
from squashage.passes.record_flow import RecordFlow
from squashage.plan.plan import Plan
from squashage.schemas.catalogue import Catalogue
from squashage.sources.shaping.tables import Reading

_plans_for_forks: WeakValueDictionary[tuple[int, bytes], Plan] = WeakValueDictionary()
"""By the process that made each, and its job's `plan_key`."""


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
    plan_key: bytes = field(default_factory=lambda: os.urandom(8))
    """The jobs of a run's passes are copies of one, and so have the same."""

    def start(self, folder: Path) -> "Worker":
        worker = Worker(self, plan=_plans_for_forks.get((os.getppid(), self.plan_key)))
        if self.classes is not None:
            worker.plan.targets.attach(Index(folder, self.settings.instances), self.classes)
        return worker


class Worker:
    """What is costly to make of a job, and so is made once in each process."""

    def __init__(
        self, job: Job, run_nodes: dict[str, Node] | None = None, plan: Plan | None = None
    ) -> None:
        # Where the walk is not compiled, the deepest record takes more than Python's default.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 3000))
        settings = job.settings
        self.job = job
        self.plan = plan or Plan(settings, job.catalogue)
        self.reading = Reading(settings.config.input, settings.config.quarantine.limit)
        self.provenance = Provenance(settings, job.started)
        self.parts = Parts(job.layout)
        traces = self.provenance.detail in ("record", "node")
        nodes = record_nodes(settings, job.materials, traces=traces) | (run_nodes or job.run_nodes)
        self.registry = Registry(Services.of(self.plan), nodes, job.entry)
        for plugin in job.plugins:
            loading.load(plugin, self.registry)
        if not self.registry.runs_built_in(ENRICH):
            self.plan.engines.switch_off()
        self.traces = traces and self.registry.runs_built_in(PROVENANCE)
        flow = self.registry.flow(job.body or self.registry.record_flow(), {})
        asks_routes = job.tells_records or self.provenance.detail == "node"
        self.record_flow = RecordFlow(
            flow,
            self.registry,
            self.plan.reclassing,
            clues(settings.config.classification),
            is_watched=bool(job.plugins) or (asks_routes and job.classes is not None),
            is_timed=self.provenance.timings,
        )

    def leave_plan_to_forks(self) -> None:
        """They then need not make the rules and validators that this process has made."""
        _plans_for_forks[os.getpid(), self.job.plan_key] = self.plan

    def new_tools(self) -> Tools:
        """For the next batch."""
        self.plan.trim()
        projector = Projector(self.plan, Notebook())
        tools = Tools(self.registry.services, projector, builds=self.job.classes is not None)
        tools.checks_schemas = not self.job.schemas_fit
        return tools
