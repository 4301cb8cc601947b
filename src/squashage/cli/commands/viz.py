"""`squashage viz`."""

import click

from squashage.cli.failures import DONE
from squashage.cli.terminal import tell
from squashage.storage.addresses import local_path
from squashage.viewer.page import write_page


@click.command()
@click.option("--in", "graph", metavar="GRAPH", type=local_path, required=True)
@click.option(
    "--out", metavar="PAGE", type=local_path, help="Default: <stem>.html, beside the graph."
)
@click.option("--title", help="Default: the graph's name.")
def viz(graph: str, out: str | None, title: str | None) -> int:
    tell(*write_page(graph, out, title))
    return DONE
