"""The flags that several commands share."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import click

from squashage.storage.addresses import local_path

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
Plugins = tuple[str, ...]
FORMATS = ["nquads", "ntriples", "turtle", "trig", "jsonld", "nq", "nt", "ttl"]


def _all_of(*options: Decorator) -> Decorator:
    return lambda function: reduce(lambda inner, option: option(inner), options[::-1], function)


def path(*names: str, **settings: Any) -> Decorator:
    """A flag that names a file or a folder, which may be spelt as a `file:` URL."""
    return click.option(*names, type=local_path, **settings)


dump = click.argument("sources", metavar="[DUMP]...", nargs=-1)
graph = click.argument("graph", type=local_path)
quiet = click.option("-q", "--quiet", is_flag=True, help="Print only what went wrong.")
config = path("--config", metavar="FILE", help="Default: squashage.config.jsonc or .json.")
plugin = click.option(
    "--plugin", "plugins", metavar="NAME", multiple=True, help="A file, a module or an entry point."
)
schemas_out = path("--out", metavar="FOLDER", help="Keep schemas/ here, not beside the config.")
resources = _all_of(
    click.option("--workers", type=click.IntRange(min=1), metavar="N", help="Default: all cores."),
    click.option("--cluster", metavar="ADDRESS", help="A dask.distributed scheduler."),
    plugin,
    quiet,
)
guesses = _all_of(
    click.option("--name", help="Names the run and its IRIs. Default: the dump's name."),
    click.option("--base", metavar="IRI", help="IRIs start with this, then vocab/ or id/."),
    click.option(
        "--records", metavar="POINTER", multiple=True, help="Where they lie: '/entry/*/resource'."
    ),
    click.option("--class-from", metavar="POINTER", help="The field that holds the class: /type."),
    click.option("--id-from", metavar="POINTER", help="The field that holds the identity: /id."),
    click.option("--encoding", metavar="NAME", help="Of CSV and YAML: cp1252. Default: UTF-8."),
    click.option("--separator", metavar="SIGN", help="Between the cells of CSV: ';', or tab."),
    click.option(
        "--header-line", type=click.IntRange(0), metavar="N", help="Of CSV. 0 if it has no header."
    ),
)
