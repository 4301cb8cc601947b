"""The steps of an update. New files are placed first; then the whole dump is surveyed as placed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from squashage.config.classification import Discriminator
from squashage.editing.census import take_census
from squashage.editing.earlier import Earlier
from squashage.editing.growing_config import GrowingConfig
from squashage.editing.new_classes import NewClasses
from squashage.editing.new_links import add_links
from squashage.editing.new_tables import NewTables
from squashage.editing.newcomers import Newcomers
from squashage.errors import ConfigError
from squashage.flows.jobs import make_job
from squashage.flows.run_state import RunState
from squashage.flows.surveying import profiled
from squashage.model import pointers
from squashage.nodes.registry import RECORD_INDUCE
from squashage.passes.worker import Job
from squashage.refining.current import load_catalogue
from squashage.sources.shaping.tables import Reading
from squashage.survey.classes.sampling import sample_tables
from squashage.survey.layouts.in_dump import find_tables, groups_of, with_all_held
from squashage.survey.layouts.tables import Table
from squashage.survey.links.choice import choose_links


@dataclass
class Update:
    """What to write, in order, and what to say of it."""

    files: dict[Path, bytes]
    added: list[tuple[str, str]]
    left_alone: list[str]
    new_fields: list[str]
    """Of earlier classes. Their schemas stay as they are, since a schema shapes nested IRIs."""


class Updater:
    """Works out one update, and writes nothing."""

    def __init__(self, state: RunState, config_file: Path) -> None:
        self._state = state
        self._workspace = state.workspace
        settings = state.job.settings
        self._catalogue = load_catalogue(settings)
        if not self._catalogue.classes:
            cause = "it has no schemas, and they are what tells the new from the old"
            fix = "Run 'squashage bootstrap' to make some, or 'squashage init DUMP' elsewhere."
            raise ConfigError("INIT_NOTHING_TO_UPDATE", cause, settings.label, fix)
        self._config = GrowingConfig(settings, config_file)
        self._earlier = Earlier(settings, self._catalogue, state.folder)

    def update(self) -> Update:
        config, earlier = self._config, self._earlier
        tables = self._place_new_tables()
        with profiled(self._workspace, self._job(), tables, self._class_fields()) as profile:
            links = choose_links(profile)
            classes = NewClasses(config, earlier, self._state.folder, profile)
            classes.choose_identities(self._catalogue, links)
            add_links(config, earlier, profile, classes.identities, links)
            schemas = classes.files(links)
        new_fields = [
            f"{name} {pointers.spell([key])}"
            for name, root in sorted(profile.roots.items())
            for key in root.fields
            if name in earlier.classes and earlier.keys(name) and key not in earlier.keys(name)
        ]
        # The config goes first. If a schema then cannot be written, its class is still new.
        files = {config.file: config.content} if config.has_changed else {}
        return Update(files | schemas, config.added, config.left_alone, new_fields)

    def _job(self) -> Job:
        template = self._state.job
        job = make_job(self._config.settings, self._catalogue, template.plugins, template.started)
        return replace(job, body=RECORD_INDUCE, run_nodes=template.run_nodes)

    def _newcomers(self) -> Newcomers:
        return Newcomers(take_census(self._workspace, self._job()), self._earlier)

    def _place_new_tables(self) -> Sequence[Table]:
        """Returns all tables of the dump."""
        config = self._config
        files = self._workspace.dump(
            config.settings, has_plugins=bool(self._state.job.plugins)
        ).files
        tables, newcomers = find_tables(files, ()), self._newcomers()
        new = newcomers.new_files(tables)
        # A new file that looks like old ones needs lines of its own, which leave those alone.
        mixed = [
            group for group in groups_of(tables) if any(f.name not in new for f in group.files)
        ]
        apart = find_tables([f for group in mixed for f in group.files if f.name in new], ())
        new_tables = NewTables(config, self._earlier, files)
        for table in [table for table in tables if table.group not in mixed] + apart:
            new_tables.add_layout(table)
        tables = with_all_held(tables + apart)
        if config.has_changed:
            newcomers = self._newcomers()
        unclassed = list(filter(newcomers.needs_a_class, tables))
        if unclassed:
            reading = Reading(config.settings.config.input)
            batches = self._workspace.batches(config.settings)
            new_tables.add_classes(sample_tables(unclassed, batches, reading), tables)
        settled = [table for table in tables if table not in unclassed]
        config.left_alone += newcomers.doubts(settled, config.settings.name)
        return tables

    def _class_fields(self) -> frozenset[pointers.Steps]:
        given = self._config.settings.config.classification.discriminator
        listed = [given] if isinstance(given, Discriminator) else given or []
        fields = [pointer for one in listed for pointer in (one.pointer, one.fallback) if pointer]
        return frozenset(map(pointers.parse, fields))
