"""The composition root: from a config, or a dump with none, to a run."""

import logging
import os
import time
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from squashage.config.checking import convert
from squashage.config.output import Format
from squashage.config.settings import Settings
from squashage.dag import runner
from squashage.dag.document import ScatterNode
from squashage.dag.flow import Flow, Node
from squashage.dag.observer import NodeEvent, Observer
from squashage.errors import ConfigError, RunError
from squashage.execution import Event, Execution, Report
from squashage.flows import run_nodes, schema_nodes
from squashage.flows.document_warnings import about_documents
from squashage.flows.jobs import check_schemas, make_job
from squashage.flows.publishing import publish
from squashage.flows.request import Request
from squashage.flows.run_state import RunState
from squashage.model.tally import Tally
from squashage.nodes import loading, registry
from squashage.output.provenance import Passage, start_of_run
from squashage.output.publication import Publication
from squashage.output.report import warnings_of
from squashage.output.staging import staging_beside, temporary_staging
from squashage.passes.worker import Worker
from squashage.passes.workspace import Resources, Workspace
from squashage.rdf.syntaxes import EXTENSIONS, FORMAT_BY_SPELLING, GraphName
from squashage.refining.current import load_catalogue
from squashage.refining.folder import GUESSES, SchemaFolder
from squashage.schemas.catalogue import Catalogue
from squashage.storage.addresses import is_url, local_path
from squashage.survey.guesses import Guesses

if TYPE_CHECKING:
    from squashage.flows.surveying import Survey

# Without a handler, `logging` would print warnings, and the library prints nothing.
logging.getLogger("squashage").addHandler(logging.NullHandler())

Location = str | os.PathLike[str]

_NODES = run_nodes.NODES | schema_nodes.NODES
_GATHERS = run_nodes.GATHERS | schema_nodes.GATHERS


class Run:
    """Public: `from_config` and `execute`."""

    def __init__(
        self,
        settings: Settings,
        resources: Resources,
        *,
        observer: Observer | None = None,
        plugins: Iterable[Any] = (),
        request: Request | None = None,
        flow: str = registry.RUN,
        catalogue: Catalogue | None = None,
    ) -> None:
        """All that the config names is read and checked here, before any record is."""
        checked(resources.cluster, str | None, "cluster")
        if resources.workers is not None and checked(resources.workers, int, "workers") < 1:
            raise ConfigError(
                "CONFIG_INVALID", "there must be at least one", "workers", "Give 1 or more."
            )
        self.settings = settings
        self.survey: Survey | None = None
        self.schema_folder = SchemaFolder.of(settings)
        self.skips_induction = False
        self.is_strict = False
        self.guesses: Guesses | None = None
        """If there are none here, they are the survey's or the stored ones."""
        self._resources, self._request, self._flow = resources, request, flow
        self._observer = observer and _Hooks(observer)
        self._plugins = [loading.locate(name, settings.folder) for name in settings.config.plugins]
        if isinstance(plugins, str) or not isinstance(plugins, Iterable):
            place, fix = "the argument 'plugins'", "Put it in square brackets."
            raise ConfigError("CONFIG_INVALID", "this is not a list", place, fix)
        self._plugins += [loading.locate(plugin, Path()) for plugin in plugins]
        self._plugins = list(dict.fromkeys(self._plugins))
        # Induction and a survey come before the schemas, and must not be held up by stale ones.
        uses_schemas = flow == registry.RUN and request is None
        if catalogue is None:
            catalogue = load_catalogue(settings) if uses_schemas else Catalogue.of(())
        self._worker = self._compose(settings, catalogue)
        if uses_schemas:
            run_nodes.given_shapes(settings, has_schemas=bool(self._worker.job.catalogue.classes))
        self.flows()

    @classmethod
    def from_config(
        cls,
        config: Location | Mapping[str, Any],
        *,
        observer: Observer | None = None,
        plugins: Iterable[Any] = (),
        out: Location | None = None,
        format: str | None = None,
        workers: int | None = None,
        cluster: str | None = None,
        dry_run: bool = False,
        strict: bool = False,
    ) -> "Run":
        """A run of a config file, or of a dict with paths relative to the working directory."""
        settings = Settings.load(
            config if isinstance(config, Mapping) else Path(local_path(as_path(config, "config")))
        )
        override(settings, out, format, dry_run=dry_run)
        run = cls(settings, Resources(workers, cluster), observer=observer, plugins=plugins)
        run.is_strict = strict
        return run

    def execute(self) -> Execution:
        return Execution(self._steps)

    def _compose(self, settings: Settings, catalogue: Catalogue) -> Worker:
        job = make_job(settings, catalogue, self._plugins, start_of_run())
        job.entry = self._flow
        job.run_nodes = {name: Node(None, node.outputs) for name, node in _NODES.items()}
        try:
            worker = Worker(job, _NODES)
        except ConfigError as error:
            is_in_the_config = error.place.startswith(("classification.", "input."))
            raise error.at(settings.label) if is_in_the_config else error from error.__cause__
        if self._request is None:
            check_schemas(worker.plan, is_for_induction=self._flow != registry.RUN)
            worker.leave_plan_to_forks()
        return worker

    def flows(self, worker: Worker | None = None) -> dict[str, Flow]:
        known = (worker or self._worker).registry
        return {name: known.flow(name, _GATHERS) for name in known.dag_names}

    @contextmanager
    def prepared(self, *, writes_graph: bool) -> Iterator[RunState]:
        """The state of a new execution, after the survey if there is one."""
        layout = self._worker.job.layout
        with ExitStack() as stack:
            is_local = writes_graph and not (layout.to_standard_output or is_url(layout.folder))
            staging = stack.enter_context(
                staging_beside(layout.folder, layout.name.stem)
                if is_local
                else temporary_staging(layout.folder if writes_graph else "", layout.name.stem)
            )
            workspace = Workspace(stack, staging, self._resources)
            worker = self._worker
            worker.job.started = start_of_run()
            reload = None if self._flow == registry.RUN else self._with_finals
            state = RunState(worker, workspace, self.schema_folder, reload, self._observer)
            workspace.scatter.most_at_once = _least_concurrency(worker.registry)
            if writes_graph:
                has_ontology = bool(self._request or reload or worker.job.catalogue.classes)
                Publication(self.settings, layout, staging).check_destination(
                    has_ontology=has_ontology
                )
            if self._request is not None:
                # A build from a config need not wait for this import.
                from squashage.flows.surveying import survey

                self.survey, settings = survey(
                    self._request, self.settings, workspace, self._plugins, worker.job
                )
                state.worker = self._compose(settings, self.survey.catalogue())
                state.job.schemas_fit = not self._plugins
            yield state

    def _with_finals(self) -> Worker:
        paths = self.settings.config.schema_paths
        paths.finals = str(self.schema_folder.finals.absolute())
        return self._compose(self.settings, load_catalogue(self.settings))

    def _steps(self, tells_records: bool) -> Generator[Event, None, Report]:
        with self.prepared(writes_graph=self._flow in (registry.RUN, registry.BOOTSTRAP)) as state:
            state.tells_records, state.skips_induction = tells_records, self.skips_induction
            stored = self.schema_folder.finals / GUESSES
            guesses = self.guesses or (self.survey.guesses if self.survey else Guesses.read(stored))
            route: list[Passage] = []
            since = time.time()
            for event in self._events(state):
                if isinstance(event, NodeEvent) and event.flow == registry.RUN:
                    times = (since, since := time.time()) if state.worker.provenance.timings else ()
                    route.append(Passage(event.node, event.output, *times))
                yield event
            tally = state.publication.counts.tally if state.publication else Tally()
            for note in about_documents(state):
                tally.add(note, 1, note.field)
            if state.publication is None and self._flow != registry.RUN:
                return state.results | {"warnings": warnings_of(tally)}
            state.begin("the end", after=run_nodes.FINALIZE)
            return state.results | publish(
                state, route, guesses or Guesses.none(), is_strict=self.is_strict
            )

    def _events(self, state: RunState) -> Iterator[Event]:
        flows, observer = self.flows(state.worker), self._observer or Observer()
        outcome = yield from runner.run(flows, self._flow, state, observer)
        if outcome == "failed" and not state.results.get("refine", {}).get("errors"):
            cause = "the flow ended with the outcome 'failed', so no graph was published"
            raise RunError("FLOW_FAILED", cause, self._flow, "See which node routed it there.")


def _least_concurrency(known: registry.Registry) -> int | None:
    """A scatter's limit holds for every pass, since each walks the records' flow."""
    scatters = [p for p in known.placements_from(known.entry) if isinstance(p, ScatterNode)]
    return min((max(p.concurrency, 1) for p in scatters if p.concurrency is not None), default=None)


class _Hooks(Observer):
    """An observer need not subclass `Observer`, nor have all five hooks."""

    def __init__(self, observer: object) -> None:
        for name in vars(Observer):
            if name.startswith("on_") and hasattr(observer, name):
                setattr(self, name, getattr(observer, name))


def checked(argument: Any, kind: Any, name: str) -> Any:
    return convert(argument, kind, f"the argument {name!r}")


def as_path(given: object, name: str) -> str:
    if not isinstance(given, str | os.PathLike):
        cause = f"a {type(given).__name__} is not a path"
    elif "\0" in os.fsdecode(given):
        cause = "a path cannot hold a NUL character"
    else:
        return os.fsdecode(given)
    raise ConfigError("CONFIG_INVALID", cause, f"the argument {name!r}", "Give a file's name.")


def override(
    settings: Settings, out: Location | None, format_name: str | None, *, dry_run: bool
) -> None:
    output = settings.config.output
    if out is not None:
        output.path = as_path(out, "out")
        output.format = None if GraphName.of(output.path).format else output.format
    if format_name is not None:
        output.format = convert(format_name, Format, "format")  # type: ignore[arg-type]
    output.dry_run |= dry_run


def surveyed_run(
    request: Request,
    resources: Resources,
    format_name: str | None = None,
    *,
    dry_run: bool = False,
    **options: Any,
) -> Run:
    if format_name is not None and request.out is None:
        stem = request.config()["output"]["path"].removesuffix(".nq")
        request = replace(
            request, out=stem + EXTENSIONS.get(FORMAT_BY_SPELLING.get(format_name, ""), "")
        )
    settings = Settings.load(request.config())
    override(settings, None, format_name, dry_run=dry_run)
    return Run(settings, resources, request=request, **options)
