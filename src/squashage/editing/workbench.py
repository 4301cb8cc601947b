"""A project, and the passes over its dump that tell what a change to it does."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from squashage.config.classification import Discriminator
from squashage.config.settings import Settings
from squashage.editing.census import Contents, FileTable, take_census
from squashage.editing.project import Project
from squashage.execution import Report
from squashage.flows.jobs import make_job
from squashage.flows.run_state import RunState
from squashage.flows.surveying import profiled
from squashage.model import pointers
from squashage.nodes import registry
from squashage.passes.worker import Job
from squashage.passes.workspace import Resources
from squashage.run import Run
from squashage.sources.files import InputFile
from squashage.sources.shaping.tables import Reading
from squashage.survey.classes.sampling import Sampled, sample_tables
from squashage.survey.layouts.in_dump import find_tables
from squashage.survey.layouts.tables import Table
from squashage.survey.profile.profile import Profile
from squashage.trial import trial_report


class Workbench:
    """Each pass goes by the project as it stands when it is asked for."""

    def __init__(
        self, project: Project, state: RunState, resources: Resources, plugins: Sequence[Any]
    ) -> None:
        self.project = project
        self._state, self._resources, self._plugins = state, resources, plugins
        self._catalogue = project.catalogue()
        self._last_trial: tuple[object, Report] = None, {}

    @cached_property
    def files(self) -> list[InputFile]:
        has_plugins = bool(self._state.job.plugins)
        return self._state.workspace.dump(self.project.stored, has_plugins=has_plugins).files

    @cached_property
    def outer_tables(self) -> list[Table]:
        """As the survey finds them. The config may read others."""
        return find_tables(self.files, ())

    @property
    def tables(self) -> list[Table]:
        return [table for one in self.outer_tables for table in one.with_all_inside()]

    @cached_property
    def before(self) -> Report:
        """Of a build of what is stored."""
        return trial_report(self.project.stored, self._resources, self._plugins)

    def trial(self) -> Report:
        project = self.project
        state = project.changes(), project.guesses.content
        if state != self._last_trial[0]:
            catalogue, settings = project.catalogue(), project.settings
            report = trial_report(
                settings, self._resources, self._plugins, catalogue, project.guesses
            )
            self._last_trial = state, report
        return self._last_trial[1]

    def census(self) -> dict[FileTable, Contents]:
        return take_census(self._state.workspace, self._job())

    def samples(self, tables: Sequence[Table]) -> dict[Table, list[Sampled]]:
        settings = self.project.settings
        batches = self._state.workspace.batches(settings)
        return sample_tables(
            tables, batches, Reading(settings.config.input), self._state.workspace.copies()
        )

    def profile(self, tables: Sequence[Table] = ()) -> AbstractContextManager[Profile]:
        given = self.project.settings.config.classification.discriminator
        listed = [given] if isinstance(given, Discriminator) else given or []
        fields = [pointer for one in listed for pointer in (one.pointer, one.fallback) if pointer]
        class_fields = frozenset(map(pointers.parse, fields))
        return profiled(self._state.workspace, self._job(), tables or self.tables, class_fields)

    def _job(self) -> Job:
        template = self._state.job
        job = make_job(self.project.settings, self._catalogue, template.plugins, template.started)
        return replace(job, body=registry.RECORD_INDUCE, run_nodes=template.run_nodes)


@contextmanager
def workbench(file: Path, resources: Resources, plugins: Sequence[Any]) -> Iterator[Workbench]:
    settings = Settings.load(file)
    run = Run(settings, resources, plugins=plugins, flow=registry.INDUCE)
    with run.prepared(writes_graph=False) as state:
        yield Workbench(Project(settings, file.resolve()), state, resources, plugins)
