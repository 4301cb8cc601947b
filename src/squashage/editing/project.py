"""A config with its schemas, as they will be. All are written together, or none is."""

import os
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from squashage.config import jsonc
from squashage.config.settings import Settings
from squashage.editing.document import Document
from squashage.errors import ConfigError, placed
from squashage.model.pointers import ANY_DEPTH, Steps
from squashage.model.reachable import reachable
from squashage.model.values import pretty
from squashage.output.staging import Move, output_errors, staging_beside
from squashage.refining import folder as files
from squashage.refining.current import catalogue_of, current_sources
from squashage.refining.refinement import SCHEMA_ID, parse_refinement, refine
from squashage.schemas import induction, keywords
from squashage.schemas.bundle import Source
from squashage.schemas.catalogue import Catalogue
from squashage.schemas.editing import Editor
from squashage.schemas.keywords import Schema
from squashage.schemas.summary import Summary
from squashage.survey.guesses import Guesses
from squashage.text.names import for_the_system, known_name

_SCHEMAS = ("ontology", "schemas")


class Project:
    """Changes are made in memory, so that they can be tried before `save`."""

    def __init__(self, settings: Settings, file: Path) -> None:
        self.stored = settings
        self.config = Document(file, file.read_bytes())
        self._parsed = self.config.text, settings
        self.folder = folder = files.SchemaFolder.of(settings)
        self._sources = current_sources(settings)[0]
        self.drafts = folder.read_drafts()
        self._by_hand = folder.hand_written()
        self.classes = {
            str(draft.get("title")): name
            for name, draft in self.drafts.items()
            if not files.is_extracted(name) and files.final_of(name) not in self._by_hand
            if self._final(name) in self._sources
        }
        """Those that can be edited, each with the name of its draft."""
        self.had_guesses = (folder.finals / files.GUESSES).is_file()
        self.guesses = Guesses.read(folder.finals / files.GUESSES) or Guesses.none()
        self._refinements: dict[str, Document] = {}
        self._refined: dict[str, str] = {}
        """By draft, the text of the refinement that its final was made from."""
        self._removed: set[str] = set()
        self._changes: dict[Path, bytes | None] = {}
        """`None` for a file that goes."""

    @property
    def settings(self) -> Settings:
        """As the config reads now."""
        if self._parsed[0] != self.config.text:
            content = jsonc.loads(self.config.text, self.stored.label, exact=True)
            settings = replace(self.stored, config=Settings.load(content).config)
            self._parsed = self.config.text, settings
        return self._parsed[1]

    def class_named(self, typed: str) -> str:
        if typed in self._by_hand.values():
            cause, fix = f"{typed} has a schema of your own", "Change that file by hand."
            raise ConfigError("EDIT_REFUSED", cause, fix=fix)
        return known_name(typed, self.classes, "class")

    def has_refinement(self, name: str) -> bool:
        """On disk."""
        file = self.folder.refinements / files.refinement_of(self.classes[name])
        return file.is_file() and name not in self._removed

    def refinement(self, name: str) -> Document:
        draft = self.classes[name]
        if draft not in self._refinements:
            file = self.folder.refinements / files.refinement_of(draft)
            # Reading it so gives the usual error for one that is damaged.
            is_stored = self.has_refinement(name) and self.folder.read_refinement(draft) is not None
            content = file.read_bytes() if is_stored else pretty(_starter(name))
            self._refinements[draft] = Document(file, content)
            self._refined.setdefault(draft, self._refinements[draft].text)
        return self._refinements[draft]

    def start_refinement(self, name: str, content: bytes) -> None:
        self._refinements[self.classes[name]] = Document(self.refinement(name).file, content)
        self.refinement(name).put(["appliesTo"], name)

    def fields_of(self, name: str) -> Editor:
        """To look into the class's draft."""
        return Editor(self.drafts[self.classes[name]], self._shapes())

    def _shapes(self) -> Mapping[str, Schema]:
        return files.surroundings(self.drafts, {}, []).shared

    def draft_anew(self, roots: Mapping[str, Summary]) -> None:
        """For new classes, and for those whose records have another shape now."""
        for name in roots:
            self._add_class(name)
            self.drafts.pop(self.classes[name], None)
        self._remove_unused_shapes()
        taken = [Path(name).name.partition(".")[0] for name in (*self.drafts, *self._by_hand)]
        for path, draft in induction.induce(roots, self.stored.vocabulary, taken).items():
            if not files.is_extracted(path):
                self._put_class_draft(str(draft["title"]), draft)
            elif path not in self.drafts:
                self._put_draft(path, draft)
                self._put_final(path, draft)

    def declare_only(self, name: str, steps: Steps) -> None:
        """The class's draft then has the field, and says nothing of its values."""
        editor = Editor(deepcopy(self.drafts[self.classes[name]]), self._shapes())
        for holder in editor.holders_at(steps[:-1]):
            if steps[-1] in holder["properties"] or ANY_DEPTH not in steps:
                holder["properties"][steps[-1]] = {}
        self._put_class_draft(name, editor.schema)
        self._remove_unused_shapes()

    def rename_class(self, old: str, new: str) -> None:
        draft, content = self.drafts[self.classes[old]], self.refinement(old).content
        self._remove_files(old)
        self._add_class(new)
        self._put_class_draft(new, draft)
        self.start_refinement(new, content)

    def remove_class(self, name: str) -> None:
        self._remove_files(name)
        self._remove_unused_shapes()

    def catalogue(self) -> Catalogue:
        names = list(self._by_hand.values())
        around = files.surroundings(self.drafts, self.settings.prefixes, names)
        for draft, document in self._refinements.items():
            if self._refined.get(draft) != document.text:
                self._refined[draft] = document.text
                refinement = parse_refinement(document.value, str(document.file))
                with placed(os.path.relpath(document.file)):
                    self._put_final(draft, refine(self.drafts[draft], refinement, around)[0])
                self._changes[document.file] = document.content
        return catalogue_of(self._sources)

    def changes(self) -> dict[Path, bytes | None]:
        """What would change a graph, so not the doubts."""
        self.catalogue()
        every = self._changes | {self.config.file: self.config.content}
        return {path: content for path, content in every.items() if content != _content_of(path)}

    def save(self) -> None:
        changes, file = self.changes(), self.folder.finals / files.GUESSES
        if self.guesses != (Guesses.read(file) or Guesses.none()):
            changes[file] = self.guesses.content
        # Where case is ignored, a file that goes may be the very one that takes its place.
        written = {str(path).casefold(): path for path, content in changes.items() if content}
        gone = [path for path, content in changes.items() if not content]
        gone = [path for path in gone if not _is_also(path, written.get(str(path).casefold()))]
        with staging_beside(f"{self.stored.folder}/", "edit") as staging:
            moves = []
            for number, (path, content) in enumerate(changes.items()):
                if content:
                    with output_errors(str(path)):
                        staging.path(str(number)).write_bytes(content)
                    moves.append(Move(staging.path(str(number)), for_the_system(str(path))))
            staging.publish(moves, [for_the_system(str(path)) for path in gone])

    def _add_class(self, name: str) -> None:
        if name not in self.classes:
            stems = induction.class_stems([*self.classes, name])
            self.classes[name] = stems[name] + induction.DRAFT_ENDING
            self._list_in_config(self._final(self.classes[name]))

    def _put_class_draft(self, name: str, draft: Schema) -> None:
        stem = self.classes[name].removesuffix(induction.DRAFT_ENDING)
        self._put_draft(
            self.classes[name], induction.renamed(draft, name, stem, self.stored.vocabulary)
        )
        self.refinement(name)
        self._refined.pop(self.classes[name], None)

    def _put_draft(self, name: str, draft: Schema) -> None:
        self.drafts[name] = draft
        self._changes[self.folder.drafts / name] = pretty(draft, sort=True)

    def _put_final(self, draft: str, final: Schema) -> None:
        path, content = self._final(draft), pretty(final, sort=True)
        self._changes[path] = content
        # As it will be read back, with its keys in order.
        self._sources[path] = Source(jsonc.loads(content.decode(), "", exact=True), str(path), path)

    def _final(self, draft: str) -> Path:
        return self.folder.finals / files.final_of(draft)

    def _remove_files(self, name: str) -> None:
        draft = self.classes.pop(name)
        self._removed.add(name)
        self._remove_draft(draft)
        self._refinements.pop(draft, None)
        self._refined.pop(draft, None)
        self._changes[self.folder.refinements / files.refinement_of(draft)] = None
        for number, pattern in reversed(list(enumerate(self._listed()))):
            if self.stored.path(pattern) == self._final(draft):
                self.config.remove([*_SCHEMAS, number])

    def _remove_draft(self, draft: str) -> None:
        self.drafts.pop(draft)
        self._sources.pop(self._final(draft), None)
        self._changes |= {self.folder.drafts / draft: None, self._final(draft): None}

    def _remove_unused_shapes(self) -> None:
        by_id = {draft.get("$id"): name for name, draft in self.drafts.items()}

        def shapes_in(schema: Schema) -> list[str]:
            references = (one.get("$ref", "") for one in keywords.all_schemas(schema))
            return [by_id[one] for one in references if one in by_id]

        users = [draft for name, draft in self.drafts.items() if not files.is_extracted(name)]
        users += [one.schema for p, one in self._sources.items() if p.name in self._by_hand]
        first = [name for schema in users for name in shapes_in(schema)]
        used = set(reachable(first, lambda name: shapes_in(self.drafts[name])))
        for name in [name for name in self.drafts if files.is_extracted(name)]:
            if name not in used:
                self._remove_draft(name)

    def _listed(self) -> list[str]:
        entries = self.config.get(*_SCHEMAS) or []
        return [entry if isinstance(entry, str) else entry["schemaPath"] for entry in entries]

    def _list_in_config(self, final: Path) -> None:
        fits = (fnmatchcase(str(final), str(self.stored.path(one))) for one in self._listed())
        if self.stored.config.ontology.schemas and not any(fits):
            relative = Path(os.path.relpath(final, self.stored.folder)).as_posix()
            self.config.add_items(_SCHEMAS, [relative])


def _starter(name: str) -> dict[str, Any]:
    return {"$schema": SCHEMA_ID, "appliesTo": name}


def _content_of(path: Path) -> bytes | None:
    there = Path(for_the_system(str(path)))
    return there.read_bytes() if there.is_file() else None


def _is_also(path: Path, other: Path | None) -> bool:
    return other is not None and other.exists() and path.samefile(other)
