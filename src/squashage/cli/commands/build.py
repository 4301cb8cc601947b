"""`squashage build`."""

import time
from collections.abc import Iterator
from typing import Any

import click

from squashage.cli import options, summaries, terminal
from squashage.cli.failures import DONE, DONE_WITH_FINDINGS
from squashage.cli.runs import has_config, run_by_flags, tell_built
from squashage.cli.terminal import tell
from squashage.errors import ConfigError, without_secrets
from squashage.model.values import pretty


@click.command()
@options.dump
@options.path("-o", "--out", metavar="FILE", help="Default: <name>.nq. '-' is standard output.")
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
@click.option(
    "--strict",
    is_flag=True,
    help="Publish nothing if a record fails, or the graph's shape changed.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the report.")
def build(sources: tuple[str, ...], quiet: bool, as_json: bool, strict: bool, **flags: Any) -> int:
    """A DUMP is a file, a folder, a glob, a URL, or '-' for standard input.

    \b
      squashage build export.jsonl.gz -o export.ttl
      squashage build --config squashage.config.jsonc
    """
    started = time.monotonic()
    with run_by_flags(sources, quiet=quiet, **flags) as run:
        path = run.settings.config.output.path
        if as_json and path == "-":
            cause = "the graph and the report cannot share standard output"
            raise ConfigError("USAGE", cause, fix="Name a file with -o.")
        run.is_strict = strict
        report = run.execute().result()
    tell_built(run, report, started, quiet)
    if run.survey is not None and not quiet:
        graph = path if report["files"] else None
        tell(*summaries.next_steps(sources, list(_flags_for_init(flags)), graph))
    if run.survey is not None and has_config() and not quiet:
        tell("The config here was not used, nor your edits. To use them, run: squashage build")
    if as_json:
        terminal.write(pretty(report))
    return DONE_WITH_FINDINGS if report["records"]["quarantined"] else DONE


def _flags_for_init(flags: dict[str, Any]) -> Iterator[str]:
    guesses = "name base records class_from id_from encoding separator header_line".split()
    for key in ("out", *guesses, "plugins"):
        flag = {"out": "-o", "plugins": "--plugin"}.get(key, f"--{key.replace('_', '-')}")
        for value in flags[key] if isinstance(flags[key], tuple) else [flags[key]]:
            if value is not None and (key, value) != ("out", "-"):
                yield from (flag, without_secrets(str(value)))
