"""The commands that read a dump. Each returns its exit status."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from squashage.cli import summaries, terminal
from squashage.cli.failures import COULD_NOT_RUN, DONE, DONE_WITH_FINDINGS
from squashage.cli.terminal import ProgressBar, count, tell
from squashage.config.settings import CONFIG_NAMES, Settings, find_config
from squashage.dag import mermaid
from squashage.errors import ConfigError, OutputError, without_secrets
from squashage.flows import explaining
from squashage.flows.request import Request
from squashage.model.values import pretty
from squashage.output.staging import write_whole
from squashage.passes.workspace import Resources
from squashage.plugins import registry
from squashage.refining.folder import FINGERPRINTS, SchemaFolder
from squashage.run import Run, override, surveyed_run
from squashage.sources.own_files import is_own
from squashage.text.names import suggestion

if TYPE_CHECKING:
    from squashage.flows.surveying import Survey

Plugins = tuple[str, ...]


@contextmanager
def resources_for(workers: int | None, cluster: str | None, quiet: bool) -> Iterator[Resources]:
    bar = ProgressBar()
    try:
        yield Resources(
            workers, cluster, None if quiet else bar, owns_process=terminal.is_own_process
        )
    finally:
        bar.clear()


def settings_of(config: str | None) -> Settings:
    return Settings.load(Path(config) if config else find_config())


def _has_config() -> bool:
    return any(map(os.path.isfile, CONFIG_NAMES))


def _tell_built(run: Run, report: dict[str, Any], started: float, quiet: bool) -> None:
    config = run.settings.config
    path = config.output.path
    graph = "Dry run" if config.output.dry_run else "Standard output" if path == "-" else path
    beside = path if config.output.bucketing.enabled else os.path.dirname(path)
    quarantine = config.quarantine.dir or os.path.join(beside, "quarantine")
    seconds = time.monotonic() - started
    tell(
        *summaries.failures(report, quarantine)
        if quiet
        else summaries.built(report, graph, seconds, quarantine)
    )


def check_dump_or_config(
    sources: tuple[str, ...], config: str | None, guesses: dict[str, Any]
) -> None:
    if sources and config:
        raise ConfigError(
            "USAGE", "a config names its own input", fix="Give a DUMP or --config, not both."
        )
    if not sources and (given := [name for name, value in guesses.items() if value]):
        cause = f"--{given[0].replace('_', '-')} replaces a guess, and a config is not guessed"
        raise ConfigError("USAGE", cause, fix="Name a DUMP, or edit the config.")


def build(
    sources: tuple[str, ...],
    out: str | None,
    format_name: str | None,
    config: str | None,
    workers: int | None,
    cluster: str | None,
    plugins: Plugins,
    quiet: bool,
    dry_run: bool,
    as_json: bool,
    **guesses: Any,
) -> int:
    started = time.monotonic()
    check_dump_or_config(sources, config, guesses)
    with resources_for(workers, cluster, quiet) as resources:
        if sources:
            request = Request(sources, out, **guesses)
            run = surveyed_run(request, resources, format_name, dry_run=dry_run, plugins=plugins)
        else:
            settings = settings_of(config)
            override(settings, out, format_name, dry_run=dry_run)
            run = Run(settings, resources, plugins=plugins)
        path = run.settings.config.output.path
        if as_json and path == "-":
            raise ConfigError(
                "USAGE",
                "the graph and the report cannot share standard output",
                fix="Name a file with -o.",
            )
        report = run.execute().result()
    _tell_built(run, report, started, quiet)
    if run.survey is not None and not quiet:
        tell(*summaries.guesses(run.survey))
        tell(*summaries.next_steps(sources, path, has_graph=bool(report["files"])))
    if as_json:
        terminal.write(pretty(report))
    return DONE_WITH_FINDINGS if report["records"]["quarantined"] else DONE


def _files_of(survey: "Survey", folder: SchemaFolder) -> Iterator[tuple[Path, bytes]]:
    yield from ((folder.drafts / name, pretty(s, sort=True)) for name, s in survey.drafts.items())
    yield from ((folder.refinements / name, pretty(r)) for name, r in survey.refinements.items())
    yield from ((folder.finals / name, pretty(s, sort=True)) for name, s in survey.finals.items())
    yield folder.finals / FINGERPRINTS, pretty(survey.fingerprints)


def _replace_schemas(
    earlier: list[Path], files: dict[Path, bytes], folder: SchemaFolder
) -> list[Path]:
    """Returns the user's own files, which stay. Such a final takes the place of the survey's."""
    kept = [path for path in earlier if path.parent != folder.refinements and not is_own(str(path))]
    # Schemas of another dump's classes would load with these, and change the graph.
    for stale in set(earlier) - set(files) - set(kept):
        if stale.parent != folder.refinements or b'"appliesTo"' in stale.read_bytes():
            stale.unlink()
    for file, content in files.items():
        if file not in kept:
            write_whole(file, content)
    return kept


def init(
    sources: tuple[str, ...],
    workers: int | None,
    cluster: str | None,
    plugins: Plugins,
    quiet: bool,
    force: bool,
    config: str | None,
    **guesses: Any,
) -> int:
    if config or not sources:
        cause = "--config goes with --update" if config else "no DUMP is named"
        fix = "Run 'squashage init data/' to write a config, or 'init --update' to add to one."
        raise ConfigError("USAGE", cause, fix=fix)
    with resources_for(workers, cluster, quiet) as resources:
        run = surveyed_run(Request(sources, **guesses), resources, plugins=plugins)
        folder = run.schema_folder
        earlier = folder.earlier_files()
        for path in [] if force else [*filter(Path.exists, map(Path, CONFIG_NAMES)), *earlier[:1]]:
            raise OutputError(
                "INIT_WOULD_OVERWRITE",
                "a config or schemas are already here",
                os.path.relpath(path),
                "Run 'squashage init --update' to add what is new, use another folder, or add "
                "--force to replace the config, the refinements and the induced schemas.",
            )
        with run.prepared(writes_graph=False):
            survey = run.survey
    assert survey is not None
    if plugins:
        survey.findings.config["plugins"] = list(plugins)
    files = dict(_files_of(survey, folder))
    has_secrets = any(without_secrets(source) != source for source in sources)
    kept = _replace_schemas(earlier, files, folder)
    write_whole(
        Path(CONFIG_NAMES[0]),
        survey.config_text.encode(errors="surrogateescape"),
        is_private=has_secrets,
    )
    if has_secrets:
        tell(
            f"{CONFIG_NAMES[0]} holds a URL's password or query, so only you may read it. "
            "Keep it out of version control."
        )
    if not quiet:
        records, kinds = (
            sum(survey.classes.values()),
            count(len(survey.classes), "class", "classes"),
        )
        tell(f"{CONFIG_NAMES[0]} and schemas/: {count(records, 'record')} in {kinds}")
        tell(*summaries.classes_row(survey.classes), *summaries.guesses(survey))
        if kept:
            tell(f"Left alone, as they are your own: {', '.join(map(os.path.relpath, kept))}")
        tell("Edit the config or schemas/refinements, then run: squashage build")
    return DONE


def _schema_flow(
    flow: str,
    config: str | None,
    out: str | None,
    plugins: Plugins,
    quiet: bool,
    workers: int | None = None,
    cluster: str | None = None,
    skip_induce: bool = False,
) -> int:
    started = time.monotonic()
    with resources_for(workers, cluster, quiet) as resources:
        run = Run(settings_of(config), resources, plugins=plugins, flow=flow)
        run.schema_folder = SchemaFolder.of(run.settings, Path(out) if out else None)
        run.skips_induction = skip_induce
        result = run.execute().result()
    errors = result.get("refine", {}).get("errors")
    if "induce" in result and not quiet:
        tell(*summaries.induced(result["induce"]))
    if "refine" in result and (errors or result["refine"]["warnings"] or not quiet):
        tell(*summaries.refined(result["refine"]))
    if "records" in result:
        _tell_built(run, result, started, quiet)
    elif not quiet:
        tell(*summaries.warnings(result))
    if errors:
        return COULD_NOT_RUN
    return DONE_WITH_FINDINGS if result.get("records", {}).get("quarantined") else DONE


def induce(**options: Any) -> int:
    return _schema_flow(registry.INDUCE, **options)


def refine(**options: Any) -> int:
    return _schema_flow(registry.REFINE, **options)


def bootstrap(**options: Any) -> int:
    return _schema_flow(registry.BOOTSTRAP, **options)


def explain(record: str, config: str | None, plugins: Plugins) -> int:
    numbered = (
        None if os.path.exists(record) else re.fullmatch(r"(.+):(\d{1,18})", record, re.DOTALL)
    )
    path, number = (numbered[1], int(numbered[2])) if numbered else (record, 1)
    if config or _has_config():
        run = Run(settings_of(config), Resources(), plugins=plugins)
    else:
        run = surveyed_run(Request([path]), Resources(), plugins=plugins)
    with run.prepared(writes_graph=False) as state:
        found = explaining.explain(state, path, number)
    terminal.write(
        "".join(f"{terminal.safe(line)}\n" for line in summaries.explained(found)).encode()
    )
    return DONE


def dag(name: str, config: str | None, plugins: Plugins) -> int:
    if config or _has_config():
        run = Run(settings_of(config), Resources(), plugins=plugins)
    else:
        run = surveyed_run(Request(["-"]), Resources(), plugins=plugins)
    flows = {full.removeprefix("squashage:"): flow for full, flow in run.flows().items()}
    flow = flows.get(name.removeprefix("squashage:"))
    if flow is None:
        raise ConfigError("USAGE", f"there is no flow {name!r}", fix=suggestion(name, flows))
    terminal.write(mermaid.render(flow, marks_idle=bool(config) or _has_config()).encode())
    return DONE
