"""`squashage viz`."""

import click

from squashage.cli import options
from squashage.cli.failures import DONE
from squashage.cli.terminal import tell
from squashage.viewer.page import write_page


@click.command()
@options.path("--in", "graph", metavar="GRAPH", required=True)
@options.path("--out", metavar="PAGE", help="Default: <stem>.html, beside the graph.")
@click.option("--title", help="Default: the graph's name.")
def viz(graph: str, out: str | None, title: str | None) -> int:
    tell(*write_page(graph, out, title))
    return DONE
