"""`squashage init`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import msgspec

from squashage.cli import descriptions, options, summaries
from squashage.cli.failures import DONE
from squashage.cli.options import Plugins
from squashage.cli.runs import run_by_flags
from squashage.cli.terminal import tell
from squashage.cli.update import update as update_config
from squashage.config.settings import CONFIG_NAMES
from squashage.errors import ConfigError, OutputError, without_secrets
from squashage.flows.surveying import Survey
from squashage.model.values import pretty
from squashage.output.staging import write_whole
from squashage.refining.folder import FINGERPRINTS, GUESSES, SchemaFolder
from squashage.sources.own_files import is_own


@click.command()
@options.dump
@options.path("-o", "--out", metavar="FILE", help="The config's graph. Default: <name>.nq.")
@options.guesses
@options.config
@options.resources
@click.option("--update", is_flag=True, help="Add what is new in the config's dump.")
@click.option("--check", is_flag=True, help="With --update: write nothing, and fail if it would.")
@click.option("--force", is_flag=True, help="Overwrite the config and schemas/.")
def init(update: bool, **given: Any) -> int:
    """Run it in the folder that is to hold them.

    \b
      squashage init data/ --base https://example.org/mine/
      squashage init --update
    """
    return update_config(**given) if update else _write_config(**given)


def _write_config(
    sources: tuple[str, ...],
    config: str | None,
    plugins: Plugins,
    quiet: bool,
    force: bool,
    check: bool,
    **flags: Any,
) -> int:
    if config or check or not sources:
        flag = "--config" if config else "--check"
        cause = f"{flag} goes with --update" if config or check else "no DUMP is named"
        fix = "Run 'squashage init data/' to write a config, or 'init --update' to add to one."
        raise ConfigError("USAGE", cause, fix=fix)
    with run_by_flags(sources, None, plugins=plugins, quiet=quiet, **flags) as run:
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
        tell(f"{CONFIG_NAMES[0]} and schemas/: {summaries.records_in(survey.classes)}")
        tell(*summaries.classes_row(survey.classes), *summaries.guesses(survey))
        tell(*descriptions.secrets_and_notes({"classes": [], "notes": survey.guesses.notes}))
        tell(*descriptions.first_doubts({"doubts": msgspec.to_builtins(survey.guesses.doubts)}))
        if kept:
            tell(f"Left alone, as they are your own: {', '.join(map(os.path.relpath, kept))}")
        tell("Next: squashage describe, squashage edit or squashage review; then squashage build")
    return DONE


def _files_of(survey: Survey, folder: SchemaFolder) -> Iterator[tuple[Path, bytes]]:
    yield from ((folder.drafts / name, pretty(s, sort=True)) for name, s in survey.drafts.items())
    yield from ((folder.refinements / name, pretty(r)) for name, r in survey.refinements.items())
    yield from ((folder.finals / name, pretty(s, sort=True)) for name, s in survey.finals.items())
    yield folder.finals / FINGERPRINTS, pretty(survey.fingerprints)
    yield folder.finals / GUESSES, survey.guesses.content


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
