"""The survey of a dump: two samples and one pass, ending in a config and schemas."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from squashage.config import jsonc
from squashage.config.settings import Settings
from squashage.flows.jobs import make_job
from squashage.flows.request import Request
from squashage.flows.schema_nodes import summarise
from squashage.model.pointers import Steps
from squashage.nodes.loading import Plugin
from squashage.nodes.registry import RECORD_INDUCE
from squashage.output.quarantine import Causes
from squashage.passes.gist import Gists
from squashage.passes.worker import Job
from squashage.passes.workspace import Workspace
from squashage.refining import folder
from squashage.refining.refinement import parse_refinement, refine
from squashage.schemas import induction, structure
from squashage.schemas.bundle import Source
from squashage.schemas.catalogue import Catalogue
from squashage.schemas.class_summary import ClassSummary
from squashage.schemas.keywords import Schema
from squashage.sources.batches import Dump
from squashage.sources.formats import has_ending, tells_its_format
from squashage.sources.shaping.tables import Reading
from squashage.survey.classes.choosing import Classes, guess_classes
from squashage.survey.classes.namesakes import keep_apart, types_in
from squashage.survey.classes.sampling import sample_tables
from squashage.survey.doubts.asking import Taken
from squashage.survey.doubts.classes import kind_doubts, twin_doubts
from squashage.survey.doubts.gathering import add_class_guesses, add_link_guesses
from squashage.survey.findings import Findings
from squashage.survey.guesses import Guesses
from squashage.survey.identities import Identity, weigh_identities
from squashage.survey.layouts.in_dump import after_reshaping, find_tables, with_all_held
from squashage.survey.layouts.tables import Table
from squashage.survey.links.choice import Links, choose_links
from squashage.survey.positions import number_the_rows
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.store import Store
from squashage.survey.second_look import reconsider

logger = logging.getLogger(__name__)


@dataclass
class Survey:
    findings: Findings
    classes: dict[str, int]
    drafts: dict[str, Schema]
    refinements: dict[str, dict[str, Any]]
    finals: dict[str, Schema]
    fingerprints: dict[str, Any]
    guesses: Guesses

    @property
    def config_text(self) -> str:
        return jsonc.dumps(self.findings.config)

    def catalogue(self) -> Catalogue:
        """As it would load from the files that `init` writes."""
        sources = [Source(self.finals[path], path) for path in sorted(self.finals)]
        shared = [one for one in sources if folder.is_extracted(one.place)]
        return Catalogue.of([one for one in sources if not folder.is_extracted(one.place)], shared)


def _settings(found: Findings, like: Settings) -> Settings:
    # The caller's own choices, such as a dry run, are not the survey's to keep or to lose.
    loaded = Settings.load(jsonc.without_notes(found.config))
    loaded.config.input.base_path = like.config.input.base_path
    loaded.config.output = like.config.output
    return loaded


def survey(
    request: Request,
    start: Settings,
    workspace: Workspace,
    plugins: Sequence[Plugin],
    template: Job,
) -> tuple[Survey, Settings]:
    given = request.config()
    dump = workspace.dump(start, has_plugins=bool(plugins))
    _name_downloads_as_served(given["input"], dump)
    _keep_endings_in_use(given["input"], dump)
    outer = find_tables(dump.files, request.records)
    class_from, id_from = (after_reshaping(p, outer) for p in (request.class_from, request.id_from))

    gists = Gists(workspace.staging.work)

    def guess_records() -> tuple[Findings, Classes]:
        found = Findings(deepcopy(given))
        found.note_layout(outer, is_given=bool(request.records))
        settings = _settings(found, start)
        reading = Reading(settings.config.input, settings.config.quarantine.limit)
        samples = sample_tables(
            with_all_held(outer), workspace.batches(settings), reading, workspace.copies()
        )
        classes = guess_classes(samples, settings.name, class_from)
        found.note_classes(classes)
        return found, classes

    def profile_as_found() -> AbstractContextManager[Profile]:
        job = make_job(_settings(found, start), Catalogue.of(()), plugins, template.started)
        job = replace(job, body=RECORD_INDUCE, run_nodes=template.run_nodes)
        gists.start(job.settings)
        return profiled(workspace, job, with_all_held(outer), classes.class_fields, gists)

    found, classes = guess_records()
    with ExitStack() as stack:
        profile = stack.enter_context(profile_as_found())
        links = choose_links(profile)
        if any([reconsider(profile), number_the_rows(profile)]):
            stack.close()
            found, classes = guess_records()
            profile = stack.enter_context(profile_as_found())
            links = choose_links(profile)
        # The sample may have missed a rare type that has another's name.
        fields = [one.value for one in classes.discriminators]
        if any([keep_apart(one, types_in(profile.roots, one)) for one in fields]):
            stack.close()
            profile = stack.enter_context(profile_as_found())
            links = choose_links(profile)
        keys = weigh_identities(profile, links.made)
        found.conclude(profile, links.made, keys, id_from)
        found.note_superclasses(profile, classes.superclasses)
        guesses = _guesses(found, profile, links, keys, classes, id_from)
    roots = profile.roots
    for said in (*guesses.notes, *(doubt.question for doubt in guesses.doubts)):
        logger.warning("%s", said)

    settings = _settings(found, start)
    workspace.gists = gists if gists.hold_for(settings) else None
    drafts = induction.induce(roots, settings.vocabulary)
    stems = induction.class_stems(sorted(roots))
    refinements = {
        stems[name] + folder.REFINEMENT_ENDING: found.refinements[name] for name in stems
    }
    counts = {name: roots[name].types["object"] for name in sorted(roots)}
    finals = _finals(drafts, refinements, settings)
    fingerprints = induction.fingerprints(roots)
    return Survey(found, counts, drafts, refinements, finals, fingerprints, guesses), settings


def _guesses(
    found: Findings,
    profile: Profile,
    links: Links,
    keys: dict[str, list[Identity]],
    classes: Classes,
    id_from: str | None,
) -> Guesses:
    guesses = Guesses(1, [], {}, found.notes, [])
    taken = Taken(found.config["subjectIri"].value, found.refinements)
    add_class_guesses(guesses, profile.roots, profile, keys, taken, found, links.made)
    add_link_guesses(guesses, links)
    subclasses = {name for name, table in profile.tables.items() if table in classes.superclasses}
    guesses.add([*kind_doubts(profile, classes.kinds), *twin_doubts(profile, subclasses)])
    for owner in profile.roots:
        if id_from and taken.identity(owner) == [id_from]:
            guesses.answer("id", owner)
    return guesses


@contextmanager
def profiled(
    workspace: Workspace,
    job: Job,
    tables: Sequence[Table],
    class_fields: frozenset[Steps],
    gists: Gists | None = None,
) -> Iterator[Profile]:
    """The pass over every record. The profile's keys and examples are on disk while it is open."""
    summaries: dict[str, ClassSummary] = {}
    causes = Causes(job.settings.config.quarantine.limit)
    with closing(Store(workspace.staging.work)) as store:
        job = replace(job, surveys=True)
        for batch in summarise(workspace, job, "survey", summaries, causes, store.worst_examples):
            store.add(batch.extracts)
            if gists is not None:
                gists.add(batch.gist)
        roots = {name: structure.settle(summary) for name, summary in summaries.items()}
        yield Profile(roots, store, tables, class_fields, workspace.copies())


def _name_downloads_as_served(config: dict[str, Any], dump: Dump) -> None:
    """`/latest` may be `towns.jsonl`. The config keeps that name, whatever is served next month."""
    served = {one.served_as: one.location for one in dump.downloads}
    names = {one.name: one.served_as for one in dump.downloads}
    are_all_downloads = len(served) == len(dump.files) and all(f.name in names for f in dump.files)
    if are_all_downloads and names.keys() != served.keys() and all(map(tells_its_format, served)):
        config["basePath"] = served
        for file in dump.files:
            file.name = names[file.name]
        dump.files.sort(key=lambda file: file.name)
        dump.downloads = [one._replace(name=one.served_as) for one in dump.downloads]


def _keep_endings_in_use(config: dict[str, Any], dump: Dump) -> None:
    """The survey looks for files with every ending. Its config asks for those that it found."""
    folders = {file.name.rpartition("/")[0] for file in dump.files}
    names = {file.name[-16:] for file in dump.files} | {
        name for path in folders for name in path.split("/")
    }
    endings = tuple(config.pop("endings"))
    unusual = [name for name in names if has_ending(name, endings)]
    used = [ending for ending in endings if any(has_ending(name, (ending,)) for name in unusual)]
    if used:
        config["endings"] = used


def _finals(
    drafts: dict[str, Schema], refinements: dict[str, Any], settings: Settings
) -> dict[str, Schema]:
    around = folder.surroundings(drafts, settings.prefixes, [])
    finals = {}
    for path, draft in drafts.items():
        name = folder.refinement_of(path)
        if not folder.is_extracted(path):
            draft, _ = refine(draft, parse_refinement(refinements[name], name), around)
        finals[folder.final_of(path)] = draft
    return finals
