"""`squashage serve`."""

import asyncio
import os
import socket
from contextlib import closing, suppress

import click

from squashage.cli import options, terminal
from squashage.cli.failures import DONE
from squashage.errors import InputError, RunError, require_extra
from squashage.graphs.graph_files import prefixes_of
from squashage.querying.process import EngineProcess, on_disk
from squashage.storage.addresses import is_pipe
from squashage.viewer.page import served_page


@click.command()
@options.graph
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=7878,
    metavar="N",
    help="Default: 7878. 0 is any.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=30,
    metavar="SECONDS",
    help="Stop a query after this long. Default: 30.",
)
@options.path("--store", metavar="FOLDER", help="Keep the graph loaded here, for the next start.")
def serve(graph: str, port: int, timeout: float, store: str | None) -> int:
    """It listens on 127.0.0.1 alone, and changes nothing.

    \b
      squashage serve data.nq
      curl http://127.0.0.1:7878/sparql --data-urlencode 'query=ASK { ?s a vocab:User }'
    """
    require_extra("serve", "aiohttp", "serve")
    from squashage.serving import server

    if is_pipe(graph):
        cause, fix = "a pipe can be read only once", "Save the graph as a file."
        raise InputError("RDF_UNREADABLE", cause, graph, fix)
    maker = EngineProcess(may_fork=terminal.is_own_process)
    with closing(maker), _listening(port) as listener:
        # The page is made while the graph loads. What that took is given back with its process.
        page = maker.start(served_page, graph)
        page.add_done_callback(lambda _: maker.end())
        terminal.tell("Loading the graph...")
        with on_disk(graph, store) as kept, suppress(KeyboardInterrupt):
            asyncio.run(
                server.serve(listener, kept, prefixes_of(graph), page, timeout, terminal.tell)
            )
    return DONE


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause, fix = os.strerror(error.errno or 0), "Name another with --port."
        raise RunError("PORT_UNAVAILABLE", cause, f"port {port}", fix) from None
