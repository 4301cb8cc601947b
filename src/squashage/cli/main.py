"""The commands and their flags. What they do is in `actions`, which loads only when one runs."""

import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from typing import Any

import click

from squashage import __version__
from squashage.cli import terminal

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
_FORMATS = ["nquads", "ntriples", "turtle", "trig", "jsonld", "nq", "nt", "ttl"]


def _options(*options: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            function = option(function)
        return function

    return apply


def _remember_debug(context: click.Context, _: click.Parameter, value: bool) -> None:
    context.meta["debug"] = value or context.meta.get("debug")


_debug = click.option(
    "--debug",
    is_flag=True,
    expose_value=False,
    callback=_remember_debug,
    help="Show tracebacks and the log.",
)
_quiet = click.option("-q", "--quiet", is_flag=True, help="Print nothing but errors.")
_config = click.option("--config", metavar="FILE", help="Default: squashage.config.jsonc or .json.")
_plugin = click.option(
    "--plugin", "plugins", metavar="NAME", multiple=True, help="A file, a module or an entry point."
)
_schemas_out = click.option(
    "--out", metavar="FOLDER", help="Keep schemas/ here, not beside the config."
)
_resources = _options(
    click.option("--workers", type=click.IntRange(min=1), metavar="N", help="Default: all cores."),
    click.option("--cluster", metavar="ADDRESS", help="A dask.distributed scheduler."),
    _plugin,
    _quiet,
)
_guesses = _options(
    click.option("--name", help="Names the run and its IRIs. Default: the dump's name."),
    click.option("--base", metavar="IRI", help="IRIs start with this, then vocab/ or id/."),
    click.option(
        "--records", metavar="POINTER", multiple=True, help="Where they lie: '/entry/*/resource'."
    ),
    click.option("--class-from", metavar="POINTER", help="The field that holds the class: /type."),
    click.option("--id-from", metavar="POINTER", help="The field that holds the identity: /id."),
)


def _run(action: str, options: dict[str, Any]) -> None:
    from squashage.cli.failures import reported

    with reported(debug=bool(click.get_current_context().meta.get("debug"))):
        from importlib import import_module

        from squashage.storage.locations import local_path

        for name in ("graph", "shapes", "sparql", "record", "config", "out", "old", "new", "store"):
            if options.get(name):
                options[name] = local_path(options[name])
        module, _, function = action.rpartition(".")
        status = getattr(import_module(f"squashage.cli.{module}"), function)(**options)
    sys.exit(status)


def _show_version(context: click.Context, _: click.Parameter, is_asked: bool) -> None:
    if is_asked:
        from squashage.rdf.buffer import IS_COMPILED

        slower = "not compiled, and so slower. Install again where there is a C compiler"
        click.echo(f"squashage, version {__version__}")
        click.echo(f"engine: {'compiled' if IS_COMPILED else slower}")
        context.exit()


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version, and whether the engine is compiled.",
)
@_debug
def cli() -> None:
    """Turn a dump of JSON records into an RDF knowledge graph.

    \b
      squashage build data/ -o data.nq
      squashage query data.nq 'SELECT ?type (COUNT(*) AS ?n) { ?s a ?type } GROUP BY ?type'
    """


@cli.command()
@click.argument("sources", metavar="[DUMP]...", nargs=-1)
@click.option("-o", "--out", metavar="FILE", help="Default: <name>.nq. '-' is standard output.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(_FORMATS),
    metavar="FORMAT",
    help="nquads, ntriples, turtle, trig or jsonld. Default: by the ending.",
)
@_options(_config, _guesses, _resources, _debug)
@click.option("--dry-run", is_flag=True, help="Do everything, and write no graph.")
@click.option("--json", "as_json", is_flag=True, help="Print the report.")
def build(**options: Any) -> None:
    """Build the graph of a dump, or of a config.

    A DUMP is a file, a folder, a glob, a URL, or '-' for standard input.

    \b
      squashage build export.jsonl.gz -o export.ttl
      squashage build --config squashage.config.jsonc
    """
    _run("building.build", options)


@cli.command()
@click.argument("sources", metavar="[DUMP]...", nargs=-1)
@_options(_guesses, _config, _resources, _debug)
@click.option("--update", is_flag=True, help="Add what is new in the config's dump.")
@click.option("--force", is_flag=True, help="Overwrite the config and schemas/.")
def init(update: bool, **options: Any) -> None:
    """Write a dump's guesses as a config and schemas to edit.

    \b
      squashage init data/ --base https://example.org/mine/
      squashage init --update
    """
    _run("updating.update" if update else "building.init", options)


@cli.command()
@_options(_config, _schemas_out, _resources, _debug)
def induce(**options: Any) -> None:
    """Draft a JSON Schema for each class, in schemas/inferred."""
    _run("building.induce", options)


@cli.command()
@_options(_config, _schemas_out, _plugin, _quiet, _debug)
def refine(**options: Any) -> None:
    """Apply schemas/refinements to the drafts, and write the final schemas."""
    _run("building.refine", options)


@cli.command()
@_options(_config, _schemas_out, _resources, _debug)
@click.option("--skip-induce", is_flag=True, help="Keep the drafts that are there.")
def bootstrap(**options: Any) -> None:
    """Induce, refine and build, in a row."""
    _run("building.bootstrap", options)


@cli.command()
@click.argument("record", metavar="FILE[:N]")
@_options(_config, _plugin, _debug)
def explain(**options: Any) -> None:
    """Show how the Nth record of a file is classified, and its triples.

    \b
      squashage explain data/feats.jsonl:12
    """
    _run("building.explain", options)


@cli.command()
@click.argument("name", default="run")
@_options(_config, _plugin, _debug)
def dag(**options: Any) -> None:
    """Print a flow as Mermaid text.

    NAME is run, record, induce, record-induce, refine, refine-one or bootstrap.
    """
    _run("building.dag", options)


@cli.command()
@click.argument("graph")
@click.option("--shapes", metavar="FILE", help="Default: the graph's own .ontology file.")
@_debug
def validate(**options: Any) -> None:
    """Check a graph against SHACL shapes."""
    _run("graphs.validate", options)


@cli.command()
@click.argument("graph")
@click.argument("sparql")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["table", "csv", "json", *_FORMATS]),
    default="table",
    metavar="FORMAT",
    help="table, csv or json. For CONSTRUCT also nquads, ntriples, turtle, trig or jsonld.",
)
@click.option("--store", metavar="FOLDER", help="Keep the graph loaded here, for later queries.")
@_debug
def query(**options: Any) -> None:
    """Run SPARQL, given as text or as a file, over a graph.

    The run's prefixes are known; 'vocab:' is that of its classes and fields.

    \b
      squashage query data.nq 'SELECT ?name { ?s vocab:name ?name } LIMIT 10'
    """
    _run("graphs.query", options)


@cli.command()
@click.argument("old")
@click.argument("new")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["summary", "patch", "sparql"]),
    default="summary",
    help="patch is RDF Patch, and sparql is SPARQL Update.",
)
@_debug
def diff(**options: Any) -> None:
    """Show what changed between two graphs. The status is 1 if anything did.

    \b
      squashage diff may.nq june.nq
      squashage diff may.nq june.nq --format sparql > update.ru
    """
    _run("diffing.diff", options)


@cli.command()
@click.argument("graph")
@click.argument("sources", metavar="[DUMP]...", nargs=-1)
@_options(_config, _guesses, _resources, _debug)
@click.option("--json", "as_json", is_flag=True, help="Print all the findings as JSON.")
def verify(**options: Any) -> None:
    """Check that a graph has every value of its dump. The status is 1 if it has not.

    Name the DUMP, or the config, with the flags that the build had.

    \b
      squashage verify export.ttl export.jsonl.gz
      squashage verify export.ttl --config squashage.config.jsonc
    """
    _run("verifying.verify", options)


@cli.command()
@click.option("--in", "graph", metavar="GRAPH", required=True)
@click.option("--out", metavar="PAGE", help="Default: <stem>.html, beside the graph.")
@click.option("--title", help="Default: the graph's name.")
@_debug
def viz(**options: Any) -> None:
    """Write one HTML page that shows a graph, and opens offline."""
    _run("graphs.viz", options)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Being told to stop is handled as Ctrl-C is, so that workers and staged files are cleared up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    terminal.is_own_process = True
    # Start-up makes many objects and no garbage, so collecting during it is a waste.
    gc.set_threshold(100_000)
    name = os.path.basename(sys.argv[0]).replace("__main__.py", "squashage")
    # On Windows click would expand the `*` in pointers and queries, even inside quotes.
    cli(prog_name=name, windows_expand_args=False)
