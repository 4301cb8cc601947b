"""`squashage query`."""

import os
from pathlib import Path

import click

from squashage.cli import options, terminal
from squashage.cli.failures import DONE
from squashage.errors import InputError, reason
from squashage.querying.process import ask
from squashage.storage.addresses import local_path


@click.command()
@options.graph
@click.argument("sparql", type=local_path)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["table", "csv", "json", *options.FORMATS]),
    default="table",
    metavar="FORMAT",
    help="table, csv or json. For CONSTRUCT also nquads, ntriples, turtle, trig or jsonld.",
)
@options.path("--store", metavar="FOLDER", help="Keep the graph loaded here, for later queries.")
def query(graph: str, sparql: str, format_name: str, store: str | None) -> int:
    """The run's prefixes are known; 'vocab:' is that of its classes and fields.

    \b
      squashage query data.nq 'SELECT ?name { ?s vocab:name ?name } LIMIT 10'
    """
    if os.path.isfile(sparql) or sparql.endswith((".rq", ".sparql")):
        try:
            sparql = Path(sparql).read_text(encoding="utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            cause = reason(error) if isinstance(error, OSError) else "it is not UTF-8"
            raise InputError("QUERY_UNREADABLE", cause, sparql, "Check the file.") from None
    answer = ask(graph, sparql, format_name, store, may_fork=terminal.is_own_process)
    terminal.write(answer.content)
    terminal.tell(*[f"warning: {remark}" for remark in answer.remarks])
    return DONE
