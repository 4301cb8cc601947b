"""The config for new tables: where their records lie, and their classes."""

from collections.abc import Mapping, Sequence
from itertools import count
from posixpath import basename
from typing import Any

from msgspec import structs

from squashage.config import model
from squashage.config.checking import convert
from squashage.config.jsonc import Noted, without_notes
from squashage.config.section import as_list
from squashage.editing.additions import Additions
from squashage.editing.class_names import name_for_a_classifier
from squashage.editing.earlier import Earlier
from squashage.editing.file_names import FileNames
from squashage.editing.project import Project
from squashage.sources.files import InputFile
from squashage.sources.formats import stem_of
from squashage.sources.globs import is_selected
from squashage.survey.classes.choosing import compounds_of, url_regex
from squashage.survey.classes.discriminators import discriminator
from squashage.survey.classes.kinds import Kind, kinds_of
from squashage.survey.classes.naming import Compounds
from squashage.survey.classes.sampling import Sampled
from squashage.survey.layouts.in_dump import groups_of
from squashage.survey.layouts.paths import FileGroup
from squashage.survey.layouts.tables import Table
from squashage.survey.name_worth import Says, how_much_says
from squashage.text.names import few
from squashage.text.regexes import Regex


class NewTables:
    """Adds lines for some parts of the dump, and keeps them off all its other files."""

    def __init__(
        self, project: Project, earlier: Earlier, files: Sequence[InputFile], told: Additions
    ) -> None:
        self._project = project
        self._config = project.config
        self._earlier = earlier
        self._names = FileNames(files)
        self._told = told

    def add_layout(self, table: Table) -> None:
        entry = table.entry()
        wanted = convert(without_notes(entry), model.Table, "the survey")
        if not entry or self._is_read_so(table.group, wanted):
            return
        place = f"at {table.pointer}" if table.steps else "at the top level"
        said = f"{_files_in_words(table.group)}, {place}"
        entry = {"files": self._names.globs(table.group)} | entry
        # Of the entries for a file's top level, the first decides.
        self._config.add_items(
            ("input", "records"), [Noted(entry, f"Records of {said}.")], first=not table.steps
        )
        self._told.added.append(("records", f"in {said}"))

    def _entries(self) -> list[model.Table]:
        entries = self._project.settings.config.input.records or []
        listed = entries if isinstance(entries, list) else [entries]
        return [model.Table(at=entry) if isinstance(entry, str) else entry for entry in listed]

    def _is_read_so(self, group: FileGroup, wanted: model.Table) -> bool:
        for entry in self._entries():
            if entry.at == wanted.at and is_selected(group.files[0].name, as_list(entry.files)):
                # A second entry with one pointer would read each record twice.
                return bool(entry.at) or structs.replace(entry, files=None) == wanted
        return False

    def add_classes(self, samples: Mapping[Table, list[Sampled]], tables: Sequence[Table]) -> None:
        """The other parts have no sample. They are there since a name says more among others."""
        every = {table: samples.get(table, []) for table in tables}
        kinds = kinds_of(every, self._project.settings.name, None)
        compounds = compounds_of(kinds)
        for kind in kinds:
            kind.tables = [table for table in kind.tables if every[table]]
            if kind.tables and kind.labelling is not None:
                self._add_discriminator(kind, compounds)
            if kind.tables and kind.needs_its_name:
                name = compounds.parted(kind.name.text)
                for table in kind.tables:
                    self._add_pattern(table, self._free_name(name, table, every[table]))

    def _add_discriminator(self, kind: Kind, compounds: Compounds) -> None:
        labelling = kind.labelling
        assert labelling is not None
        if labelling.fields:
            found = discriminator(labelling, [kind], kind.tables, compounds)
        else:
            # Not `urlPattern`, which cannot be kept to some files.
            by_url = {"from": "/_source/url", "fallback": "/url", "match": url_regex(labelling)}
            comment = f"Classes from the URL: {labelling.evidence}."
            found = Noted(by_url | {"sanitize": "singular"}, comment)
        scope = {
            "files": [glob for group in groups_of(kind.tables) for glob in self._names.globs(group)]
        }
        if any(table.pointer or table.holds for table in kind.tables):
            scope["records"] = sorted({table.pointer for table in kind.tables})
        scoped = Noted(found.value | scope, found.comment)
        self._config.add_items(("classification", "discriminator"), [scoped])
        files = _files_in_words(kind.tables[0].group)
        self._told.added.append(("files", f"{files}, classed by {found.value['from']}"))

    def _free_name(self, name: str, table: Table, sample: list[Sampled]) -> str:
        """Records join a class of their name if they are like it, or another edition of a file."""
        group = table.group
        file_name = basename(group.files[0].name)
        is_an_edition = any(basename(other) == file_name for other in self._names.others(group))
        is_telling = how_much_says(stem_of(file_name)) > Says.LITTLE
        if group.is_listing or (is_an_edition and is_telling):
            return name
        keys = {steps[0] for record in sample for steps in record.shape if steps}
        if not self._earlier.is_unlike(name, keys):
            return name
        return next(f"{name}{n}" for n in count(2) if f"{name}{n}" not in self._earlier.classes)

    def _add_pattern(self, table: Table, class_name: str) -> None:
        pattern: dict[str, Any] = {
            "className": name_for_a_classifier(self._project, class_name),
            "match": self._names.regex(table.group),
        }
        if table.pointer or table.holds:
            pattern["records"] = table.pointer
        section = self._project.settings.config.classification.source_path
        rivals = [
            rival.priority
            for rival in (section.patterns if section else ())
            if rival.records in (None, table.pointer)
            and any(Regex(rival.match).search(file.name) for file in table.group.files)
        ]
        if rivals:
            pattern["priority"] = int(max(rivals)) + 1
        self._config.add_items(("classification", "sourcePath", "patterns"), [pattern])
        files = f"{_files_in_words(table.group)} {table.pointer}".strip()
        self._told.added.append(("files", f"{files}, as {class_name}"))


def _files_in_words(group: FileGroup) -> str:
    return few([file.name for file in group.files], 1)
