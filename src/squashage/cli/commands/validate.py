"""`squashage validate`."""

import os

import click

from squashage.cli import options, terminal
from squashage.cli.failures import DONE, DONE_WITH_FINDINGS
from squashage.cli.terminal import tell
from squashage.errors import InputError, without_secrets
from squashage.graphs.graph_files import as_triples, with_buckets
from squashage.graphs.shacl import Shapes
from squashage.graphs.validation.graph import Graph
from squashage.rdf.syntaxes import GraphName
from squashage.storage.addresses import is_url
from squashage.text.names import count

_SHOWN = 50


@click.command()
@options.graph
@options.path("--shapes", metavar="FILE", help="Default: the graph's own .ontology file.")
def validate(graph: str, shapes: str | None) -> int:
    run, files = with_buckets(graph)
    data = Graph.of_files(files)
    name = GraphName.of(run)
    if shapes is None:
        shapes = name.folder + name.beside("ontology")
        if not is_url(shapes) and not os.path.exists(shapes):
            # The graph may have been compressed since.
            plain = name.folder + name._replace(compression="").beside("ontology")
            shapes = plain if os.path.exists(plain) else shapes
        if not is_url(shapes) and not os.path.exists(shapes):
            fix = "Name some with --shapes, or build with schemas."
            raise InputError("SHAPES_MISSING", "the graph has no shapes beside it", shapes, fix)
    violations = Shapes(as_triples(shapes), shapes).violations(data)
    terminal.show(*map(str, violations[:_SHOWN]))
    graph, shapes = without_secrets(graph), without_secrets(shapes)
    if not violations:
        tell(f"{graph} conforms to {shapes}")
        return DONE
    shown = f"; the first {_SHOWN} are shown" if violations[_SHOWN:] else ""
    tell(f"{graph} does not conform to {shapes}: {count(len(violations), 'violation')}{shown}")
    return DONE_WITH_FINDINGS
