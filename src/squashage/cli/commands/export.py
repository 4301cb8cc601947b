"""`squashage export`."""

import click

from squashage.cli import options
from squashage.cli.failures import DONE
from squashage.cli.terminal import tell
from squashage.exporting import folder
from squashage.text.names import count, few


@click.command()
@options.graph
@options.path("-o", "--out", metavar="FOLDER", required=True, help="Where the tables go.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["csv", "parquet"]),
    default="csv",
    help="Default: csv.",
)
@options.quiet
def export(graph: str, out: str, format_name: str, quiet: bool) -> int:
    """Each thing is a row of its class's table, and each link a row of 'edges'.

    \b
      squashage export data.nq -o tables
    """
    rows = folder.export(graph, out, format_name)
    if not quiet:
        files = [f"{name} ({rows[name]:,})" for name in sorted(rows, key=lambda one: -rows[one])]
        tell(f"{out}: {count(len(rows), 'table')}: {few(files, 8)}")
    return DONE
