"""Graphs of any format, sorted on disk."""

import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from squashage.checking.spelling import lines_in
from squashage.errors import RunError
from squashage.graphs.graph_files import with_buckets
from squashage.graphs.reports import report_of
from squashage.rdf.syntaxes import WITH_GRAPHS, GraphName
from squashage.workers.external_sort import ExternalSort
from squashage.workers.pool import Pool, WorkerDiedError, may_have_children
from squashage.workers.scatter import cores

_WORTH_WORKERS = 4 << 20


def sort_graphs(graphs: Sequence[str], work: Path, *, may_fork: bool) -> list[ExternalSort]:
    """The lines of each. All is read before this returns, so a fault comes before any output."""
    files = [_files_of(graph) for graph in graphs]
    size = sum(os.path.getsize(file) for own in files for file in own if os.path.isfile(file))
    if size < _WORTH_WORKERS or cores() < 2 or not may_have_children():
        return [_sort_graph(work, number, own) for number, own in enumerate(files)]
    with closing(Pool(len(graphs), work, __name__, may_fork=may_fork)) as pool:
        sorting = [pool.submit(_sort_graph, number, own) for number, own in enumerate(files)]
        try:
            return [one.result() for one in sorting]
        except WorkerDiedError:
            cause = "a worker died while it read them, perhaps for want of memory"
            fix = "Compare them as N-Quads, which takes the least."
            raise RunError("WORKER_KILLED", cause, "the graphs", fix) from None


def _sort_graph(work: Path, number: int, files: dict[str, str | None]) -> ExternalSort:
    rows = ExternalSort(work / f"graph-{number}")
    for file, graph_name in files.items():
        ending = f" <{graph_name}>".encode()
        for lines in lines_in(file):
            rows.extend([line + ending for line in lines] if graph_name else lines)
    rows.spill()
    return rows


def _files_of(graph: str) -> dict[str, str | None]:
    """Each file, with the name of its graph if it is a bucket whose format cannot say that."""
    run, files = with_buckets(graph)
    report = report_of(run) if os.path.isdir(graph) else {}
    buckets = report.get("buckets")
    if not isinstance(buckets, list) or report.get("format") in WITH_GRAPHS:
        return dict.fromkeys(files)
    folder = GraphName.of(run).folder
    return {folder + bucket["path"]: bucket["graphIri"] for bucket in buckets}
