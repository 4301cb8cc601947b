"""The survey of a dump: two samples and one pass, ending in a config and schemas."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from squashage.config import jsonc
from squashage.config.section import as_list
from squashage.config.settings import Settings
from squashage.errors import ConfigError
from squashage.flows.jobs import make_job
from squashage.flows.plugin_loading import Plugin
from squashage.flows.record_state import RecordState
from squashage.flows.registry import RECORD_INDUCE
from squashage.flows.schema_nodes import summarise
from squashage.flows.worker import Job, Worker
from squashage.flows.workspace import Workspace
from squashage.output.quarantine import Causes
from squashage.rdf.iris import is_iri
from squashage.records import pointers
from squashage.records.names import portable
from squashage.records.record import Record
from squashage.records.storage import is_url, is_web, last_segment
from squashage.schemas import folder, induction, structure
from squashage.schemas.bundle import Source
from squashage.schemas.catalogue import Catalogue
from squashage.schemas.keywords import Schema
from squashage.schemas.refinement import refine
from squashage.schemas.summary import ClassSummary
from squashage.sources.tables import Reading
from squashage.survey import classes, envelope, findings, sampling
from squashage.survey.findings import Findings
from squashage.survey.guess import Guess
from squashage.survey.question import Answers
from squashage.survey.sampling import Sampled

_FILE_ENDINGS = re.compile(
    r"(\.(json|jsonl|ndjson|geojson|zip))?(\.(gz|bz2|xz|zst))?$", re.IGNORECASE
)


@dataclass(frozen=True)
class Request:
    """A dump, and the guesses that its user has made already."""

    sources: Sequence[str]
    out: str | None = None
    name: str | None = None
    base: str | None = None
    records: Sequence[str] = ()
    class_from: str | None = None
    id_from: str | None = None

    def config(self) -> dict[str, Any]:
        """What is known before any record is read."""
        for flag, given in (
            ("--records", self.records),
            ("--class-from", [self.class_from]),
            ("--id-from", [self.id_from]),
        ):
            for pointer in given:
                if pointer is not None:
                    pointers.parse(pointer, flag)
        name = self.name or _name_of(self.sources[0])
        sources = list(self.sources)
        config: dict[str, Any] = {
            "name": name,
            "input": {"basePath": sources[0] if len(sources) == 1 else sources},
            "output": {
                "path": self.out or re.sub(r"[/\\\0]", "_", name) + ".nq",
                "provenance": {"detail": "record"},
            },
        }
        if self.base is not None:
            if not is_iri(self.base) or "#" in self.base:
                fix = "Give one such as https://example.org/mine/."
                raise ConfigError(
                    "IRI_INVALID", f"{self.base!r} is not an IRI without '#'", "--base", fix
                )
            base = self.base if self.base.endswith(("/", ":")) else self.base + "/"
            config["ontology"] = {"baseIri": f"{base}vocab/", "instanceBase": f"{base}id/"}
        return config


def _name_of(source: str) -> str:
    if source == "-":
        return "dump"
    magic = re.search(r"[*?[]", source)
    if magic and not is_web(source) and not os.path.exists(source):
        source = source[: max(source.rfind(slash, 0, magic.start()) for slash in "/\\") + 1] or "."
    last = portable(last_segment(source) if is_url(source) else Path(source).resolve().name)
    stem = _FILE_ENDINGS.sub("", last, 1)
    return (Path(last).stem if stem == last and os.path.isfile(source) else stem) or "dump"


@dataclass
class Survey:
    findings: Findings
    classes: dict[str, int]
    drafts: dict[str, Schema]
    refinements: dict[str, dict[str, Any]]
    finals: dict[str, Schema]
    fingerprints: dict[str, Any]

    @property
    def config_text(self) -> str:
        return jsonc.dumps(self.findings.config)

    def catalogue(self) -> Catalogue:
        """As it would load from the files that `init` writes."""
        sources = [
            (folder.is_extracted(path), Source(self.finals[path], path))
            for path in sorted(self.finals)
        ]
        return Catalogue.of(
            [s for shared, s in sources if not shared], [s for shared, s in sources if shared]
        )


def _settings(found: Findings, like: Settings) -> Settings:
    # The caller's own choices, such as a dry run, are not the survey's to keep or to lose.
    loaded = Settings.load(
        jsonc.loads(jsonc.dumps(found.config), "the survey's config", exact=True)
    )
    loaded.config.input.base_path, loaded.config.output = (
        like.config.input.base_path,
        like.config.output,
    )
    return loaded


def survey(
    request: Request,
    start: Settings,
    workspace: Workspace,
    plugins: Sequence[Plugin],
    template: Job,
) -> tuple[Survey, Settings]:
    found = Findings(request.config())
    dump = workspace.dump(start, has_plugins=bool(plugins))
    if request.records:
        given = list(request.records)
        found.note_records(
            Guess(
                given[0] if len(given) == 1 else given,
                f"at {', '.join(given)}",
                "as --records says",
            )
        )
    else:
        found.note_records(envelope.guess_records(sampling.tops(dump.files)))
    settings = _settings(found, start)
    origins = as_list(settings.config.input.records)
    sample = sampling.records(workspace.batches(settings), Reading(settings.config.input))
    names = [file.name for file in dump.files]
    found.note_classes(
        classes.guess_classes(sample, names, origins, settings.name, request.class_from)
    )

    job = make_job(_settings(found, start), Catalogue.of(()), plugins, template.started)
    job = replace(job, body=RECORD_INDUCE, run_nodes=template.run_nodes)
    question = job.question = findings.ask(_by_class(sample, job), request.id_from)
    answers = Answers(question, workspace.staging.work)
    summaries: dict[str, ClassSummary] = {}
    for answer in summarise(
        workspace, job, "survey", summaries, Causes(settings.config.quarantine.limit)
    ):
        answers.add(answer)
    roots = {name: structure.settle(summary) for name, summary in summaries.items()}
    found.conclude(roots, question, answers, request.id_from)

    settings = _settings(found, start)
    drafts = induction.induce(roots, settings.vocabulary)
    stems = induction.class_stems(sorted(roots))
    refinements = {
        stems[name] + folder.REFINEMENT_ENDING: found.refinements[name] for name in stems
    }
    counts = {name: summaries[name].records for name in sorted(summaries)}
    finals = _finals(drafts, refinements, settings)
    return Survey(
        found, counts, drafts, refinements, finals, induction.fingerprints(roots)
    ), settings


def _by_class(sample: Sequence[Sampled], job: Job) -> dict[str, list[Sampled]]:
    """The sample, classed by the config just guessed, which reads no more than it holds."""
    worker = Worker(replace(job, plugins=[]))
    by_class = defaultdict(list)
    for sampled in sample:
        data: dict[str, Any] = {}
        for steps, value in sampled.scalars.items():
            (data.setdefault(steps[0], {}) if steps[1:] else data)[steps[-1]] = value
        name = worker.classify(
            RecordState(worker, Record(sampled.file, 0, None, sampled.origin, data))
        )
        if name is not None:
            by_class[name].append(sampled)
    return by_class


def _finals(
    drafts: dict[str, Schema], refinements: dict[str, Any], settings: Settings
) -> dict[str, Schema]:
    around = folder.surroundings(drafts, settings.prefixes, [])
    finals = {}
    for path, draft in drafts.items():
        name = folder.refinement_of(path)
        if not folder.is_extracted(path):
            draft, _ = refine(draft, folder.parse_refinement(refinements[name], name), around)
        finals[folder.final_of(path)] = draft
    return finals
