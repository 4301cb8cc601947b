"""`squashage viz`."""

import click

from squashage.cli import options
from squashage.cli.failures import DONE
from squashage.cli.terminal import tell
from squashage.errors import ConfigError
from squashage.storage.addresses import local_path
from squashage.viewer.page import write_page


@click.command()
@click.argument("named", metavar="GRAPH", type=local_path, required=False)
@options.path("--in", "graph", metavar="GRAPH", help="Another way to name the graph.")
@options.path("-o", "--out", metavar="PAGE", help="Default: <stem>.html, beside the graph.")
@click.option("--title", help="Default: the graph's name.")
def viz(named: str | None, graph: str | None, out: str | None, title: str | None) -> int:
    if (named is None) == (graph is None):
        raise ConfigError("USAGE", "it takes one graph", fix="Run it as: squashage viz shop.nq")
    tell(*write_page(named or graph or "", out, title))
    return DONE
