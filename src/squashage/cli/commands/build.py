"""`squashage build`."""

import time
from typing import Any

import click

from squashage.cli import options, summaries, terminal
from squashage.cli.failures import DONE, DONE_WITH_FINDINGS
from squashage.cli.options import Plugins
from squashage.cli.runs import (
    check_dump_or_config,
    resources_for,
    settings_of,
    tell_built,
)
from squashage.cli.terminal import tell
from squashage.errors import ConfigError
from squashage.flows.request import Request
from squashage.model.values import pretty
from squashage.run import Run, override, surveyed_run
from squashage.storage.addresses import local_path


@click.command()
@options.dump
@click.option(
    "-o",
    "--out",
    metavar="FILE",
    type=local_path,
    help="Default: <name>.nq. '-' is standard output.",
)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(options.FORMATS),
    metavar="FORMAT",
    help="nquads, ntriples, turtle, trig or jsonld. Default: by the ending.",
)
@options.config
@options.guesses
@options.resources
@click.option("--dry-run", is_flag=True, help="Do everything, and write no graph.")
@click.option("--json", "as_json", is_flag=True, help="Print the report.")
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
    """A DUMP is a file, a folder, a glob, a URL, or '-' for standard input.

    \b
      squashage build export.jsonl.gz -o export.ttl
      squashage build --config squashage.config.jsonc
    """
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
    tell_built(run, report, started, quiet)
    if run.survey is not None and not quiet:
        tell(*summaries.guesses(run.survey))
        tell(*summaries.next_steps(sources, path, has_graph=bool(report["files"])))
    if as_json:
        terminal.write(pretty(report))
    return DONE_WITH_FINDINGS if report["records"]["quarantined"] else DONE
