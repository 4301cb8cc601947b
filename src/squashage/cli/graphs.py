"""The commands that read a graph. Each returns its exit status."""

import os
from pathlib import Path

from squashage.cli import terminal
from squashage.cli.failures import DONE, DONE_WITH_FINDINGS
from squashage.cli.terminal import count, tell
from squashage.errors import ConfigError, InputError, reason, without_secrets
from squashage.rdf import sparql as engine
from squashage.rdf.graph_files import as_triples, with_buckets
from squashage.rdf.shacl import Shapes
from squashage.rdf.syntaxes import FORMAT_BY_SPELLING, GraphName
from squashage.rdf.validation.graph import Graph
from squashage.storage.locations import is_url

_VIOLATIONS_SHOWN = 50


def validate(graph: str, shapes: str | None) -> int:
    run, files = with_buckets(graph)
    data = Graph.of_files(files)
    name = GraphName.of(run)
    if shapes is None:
        shapes = name.folder + name.beside("ontology")
        if not is_url(shapes) and not os.path.exists(shapes):
            fix = "Name some with --shapes, or build with schemas."
            raise InputError("SHAPES_MISSING", "the graph has no shapes beside it", shapes, fix)
    violations = Shapes(as_triples(shapes), shapes).violations(data)
    lines = [f"{terminal.safe(str(violation))}\n" for violation in violations[:_VIOLATIONS_SHOWN]]
    terminal.write("".join(lines).encode())
    graph, shapes = without_secrets(graph), without_secrets(shapes)
    if not violations:
        tell(f"{graph} conforms to {shapes}")
        return DONE
    shown = f"; the first {_VIOLATIONS_SHOWN} are shown" if len(violations) > len(lines) else ""
    tell(f"{graph} does not conform to {shapes}: {count(len(violations), 'violation')}{shown}")
    return DONE_WITH_FINDINGS


def query(graph: str, sparql: str, format_name: str, store: str | None) -> int:
    from squashage.cli import tables

    if os.path.isfile(sparql) or sparql.endswith((".rq", ".sparql")):
        try:
            sparql = Path(sparql).read_text(encoding="utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            cause = reason(error) if isinstance(error, OSError) else "it is not UTF-8"
            raise InputError("QUERY_UNREADABLE", cause, sparql, "Check the file.") from None
    prepared = engine.Query(graph, sparql)
    if format_name in FORMAT_BY_SPELLING and not prepared.gives_triples:
        cause = f"only CONSTRUCT and DESCRIBE give triples to write as {format_name}"
        raise ConfigError("USAGE", cause, "--format", "Choose table, csv or json.")
    with prepared.results(store) as results:
        terminal.write(tables.render(results, format_name, prepared.prefixes))
    return DONE


def viz(graph: str, out: str | None, title: str | None) -> int:
    from squashage.viewer.page import write_page

    tell(*write_page(graph, out, title))
    return DONE
