"""`squashage describe`."""

import os
import re
from typing import Any

import click

from squashage.cli import options, terminal
from squashage.cli.descriptions import in_text
from squashage.cli.failures import DONE
from squashage.graphs.descriptions import description_of, is_a_graph, of_one_class
from squashage.model.values import pretty
from squashage.storage.addresses import local_path

_LIKE_A_PATH = re.compile(r"[/\\*?]|\.\w+$|^-$")


@click.command()
@click.argument("words", metavar="[GRAPH | DUMP...] [CLASS]", nargs=-1)
@options.config
@options.guesses
@options.resources
@click.option("--json", "as_json", is_flag=True, help="Print it as JSON.")
def describe(words: tuple[str, ...], as_json: bool, **flags: Any) -> int:
    """A graph is described at once, from its report. A dump, or the config in this folder, is
    read through, and nothing is written.

    \b
      squashage describe shop.nq
      squashage describe shop.nq Order
      squashage describe
    """
    names_a_class = words and not (os.path.exists(words[-1]) or _LIKE_A_PATH.search(words[-1]))
    sources = words[:-1] if names_a_class else words
    if len(sources) == 1 and is_a_graph(local_path(sources[0])):
        description = description_of(local_path(sources[0]))
    else:
        # A graph's description need not wait for the engine.
        from squashage.cli.runs import described

        description = described(sources, **flags)
    if names_a_class:
        description = of_one_class(description, words[-1])
    if as_json:
        terminal.write(pretty(description))
    else:
        terminal.show(*in_text(description, is_whole=bool(names_a_class)))
    return DONE
