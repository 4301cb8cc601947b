"""The program. A command's file loads only when it runs, so that `--help` does not wait."""

import gc
import io
import os
import signal
import sys
from functools import cache
from importlib import import_module
from inspect import cleandoc
from typing import Any

import click

from squashage import __version__
from squashage.cli import terminal
from squashage.cli.failures import debug_flag, reported
from squashage.rdf.buffer import IS_COMPILED

_SLOWER = "not compiled, and so slower. Install again where there is a C compiler"
COMMANDS = {
    "bootstrap": "Induce, refine and build, in a row.",
    "build": "Build the graph of a dump, or of a config.",
    "dag": "Print a flow as Mermaid text.",
    "describe": "Show each class's identity, label, links and fields, and the doubts.",
    "diff": "Show what changed between two graphs.",
    "edit": "Change one guess, in the config and schemas that init wrote.",
    "explain": "Show how the Nth record of a file is classified, and its triples.",
    "export": "Write a graph as tables: one for each class, and one of edges.",
    "induce": "Draft a JSON Schema for each class, in schemas/inferred.",
    "init": "Write a dump's guesses as a config and schemas to edit.",
    "query": "Run SPARQL, given as text or as a file, over a graph.",
    "refine": "Apply schemas/refinements to the drafts, and write the final schemas.",
    "review": "Ask the doubts one by one, and make the edits.",
    "serve": "Serve a graph on this machine: a viewer with a query box, and SPARQL.",
    "validate": "Check a graph against SHACL shapes.",
    "verify": "Check that a graph has every value of its dump.",
    "viz": "Write one HTML page that shows a graph, and opens offline.",
}


@cache
def _load(name: str) -> click.Command:
    command: click.Command = getattr(import_module(f"squashage.cli.commands.{name}"), name)
    command.help = f"{COMMANDS[name]}\n\n{cleandoc(command.help or '')}"
    return debug_flag(command)


class _Program(click.Group):
    """Has the names of its commands, and loads the one that is asked for."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(sorted(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        with reported(ctx):
            status = super().invoke(ctx)
        sys.exit(status)


@click.group(
    cls=_Program,
    commands=[click.Command(name) for name in COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(
    __version__,
    message=f"squashage, version %(version)s\nengine: {'compiled' if IS_COMPILED else _SLOWER}",
    help="Show the version, and whether the engine is compiled.",
)
@debug_flag
def cli() -> None:
    """Turn a dump of JSON, CSV, SQLite, Parquet or YAML into an RDF knowledge graph.

    \b
      squashage build data/ -o data.nq
      squashage describe data.nq
      squashage query data.nq 'SELECT ?type (COUNT(*) AS ?n) { ?s a ?type } GROUP BY ?type'
    """


def collect_seldom() -> None:
    """Start-up makes many objects and no garbage, so collecting during it is a waste."""
    gc.set_threshold(500_000)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Being told to stop is handled as Ctrl-C is, so that workers and staged files are cleared up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    terminal.is_own_process = True
    collect_seldom()
    # A worker waits for the thread that takes its answer, and that thread for the main one.
    sys.setswitchinterval(0.0002)
    name = os.path.basename(sys.argv[0]).replace("__main__.py", "squashage")
    # On Windows click would expand the `*` in pointers and queries, even inside quotes.
    try:
        cli(prog_name=name, windows_expand_args=False)
    finally:
        # Else Python walks through every object once more, on its way out.
        gc.freeze()
