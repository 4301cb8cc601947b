"""What the commands that read a dump have in common."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from squashage.cli import descriptions, summaries, terminal
from squashage.cli.failures import COULD_NOT_RUN, DONE, DONE_WITH_FINDINGS
from squashage.cli.options import Plugins
from squashage.cli.terminal import ProgressBar, tell
from squashage.config.settings import CONFIG_NAMES, Settings, find_config, is_a_config
from squashage.errors import ConfigError
from squashage.flows.request import Request
from squashage.graphs.descriptions import Description, description_in
from squashage.passes.workspace import Resources
from squashage.refining.folder import SchemaFolder
from squashage.run import Run, override, surveyed_run
from squashage.trial import trial_report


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


def has_config() -> bool:
    return any(map(os.path.isfile, CONFIG_NAMES))


def tell_built(run: Run, report: dict[str, Any], started: float, quiet: bool) -> None:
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
    tell(*summaries.changes(report))
    if not quiet:
        tell(*summaries.guesses(run.survey) if run.survey else ())
        tell(*descriptions.secrets_and_notes(report["description"]))
        tell(*descriptions.first_doubts(report["description"]))


@contextmanager
def run_by_flags(
    sources: tuple[str, ...],
    config: str | None,
    workers: int | None,
    cluster: str | None,
    plugins: Plugins,
    quiet: bool,
    out: str | None = None,
    format_name: str | None = None,
    dry_run: bool = False,
    **guesses: Any,
) -> Iterator[Run]:
    """Of a dump, if one is named; else of a config."""
    _check_flags(sources, config, guesses)
    with resources_for(workers, cluster, quiet) as resources:
        if sources:
            request = Request(sources, out, **guesses)
            yield surveyed_run(request, resources, format_name, dry_run=dry_run, plugins=plugins)
        else:
            settings = settings_of(config)
            override(settings, out, format_name, dry_run=dry_run)
            yield Run(settings, resources, plugins=plugins)


def _check_flags(sources: tuple[str, ...], config: str | None, guesses: dict[str, Any]) -> None:
    if sources and config:
        fix = "Give a DUMP or --config, not both."
        raise ConfigError("USAGE", "a config names its own input", fix=fix)
    if not sources and (given := [name for name, value in guesses.items() if value or value == 0]):
        cause = f"--{given[0].replace('_', '-')} replaces a guess, and a config is not guessed"
        raise ConfigError("USAGE", cause, fix="Name a DUMP, or edit the config.")


def described(
    sources: tuple[str, ...],
    config: str | None,
    workers: int | None,
    cluster: str | None,
    plugins: Plugins,
    quiet: bool,
    **guesses: Any,
) -> Description:
    if not config and len(sources) == 1 and is_a_config(sources[0]):
        config, sources = sources[0], ()
    _check_flags(sources, config, guesses)
    with resources_for(workers, cluster, quiet) as resources:
        source = Request(sources, **guesses) if sources else settings_of(config)
        return description_in(trial_report(source, resources, plugins))


def run_of(config: str | None, dump: str, plugins: Plugins) -> Run:
    """By the config, if one is named or lies here; else by a survey of the dump."""
    if config or has_config():
        return Run(settings_of(config), Resources(), plugins=plugins)
    return surveyed_run(Request([dump]), Resources(), plugins=plugins)


def run_schema_flow(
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
        tell_built(run, result, started, quiet)
    elif not quiet:
        tell(*summaries.warnings(result))
    if errors:
        return COULD_NOT_RUN
    return DONE_WITH_FINDINGS if result.get("records", {}).get("quarantined") else DONE
