"""Holding a published graph against its dump.

The graph's triples and the records' claims go into one sort, where each claim meets its triple.
"""

import glob
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from squashage.checking.claims import END_OF_TRIPLE, Claim
from squashage.checking.spelling import lines_in, terms_of
from squashage.checking.verify_pass import verify_batch
from squashage.config.settings import Settings
from squashage.flows.run_nodes import index_entities
from squashage.flows.run_state import RunState
from squashage.graphs.graph_files import digest_of, with_buckets
from squashage.graphs.reports import quarantine_stem, report_of
from squashage.rdf.syntaxes import GraphName
from squashage.sources.batches import scan
from squashage.sources.files import InputFile
from squashage.workers.external_sort import ExternalSort

MOST_EXAMPLES = 100


class Missing(NamedTuple):
    """A triple that a record should have given."""

    record: str
    field: str
    triple: str


@dataclass
class Verification:
    """What `verify` found. The lists hold only the first examples."""

    records: int = 0
    found: int = 0
    missing_values: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    lost_order: Counter[str] = field(default_factory=Counter)
    respelt: Counter[str] = field(default_factory=Counter)
    quarantined: Counter[str] = field(default_factory=Counter)
    """Whole `records`; and `texts` that did not decode, with their `bytes`."""
    cut_short: list[str] = field(default_factory=list)
    """Packed files that could be read only up to a point."""
    not_read: str = ""
    """The files that the dump's folders have beside those that were read."""
    rows_left_out: int = 0
    """Of CSV files: titles, notes and totals."""
    missing_triples: int = 0
    missing: list[Missing] = field(default_factory=list)
    unexpected_triples: int = 0
    unexpected: list[str] = field(default_factory=list)
    """Triples that nothing in the dump accounts for."""
    has_plugins: bool = False
    """They may add any triple."""
    graph_files: dict[str, str] = field(default_factory=dict)
    dump_files: dict[str, str] = field(default_factory=dict)
    """Each with its SHA-256."""

    @property
    def holds(self) -> bool:
        if self.quarantined or self.cut_short or self.missing_triples:
            return False
        return self.has_plugins or not self.unexpected_triples


def verify(run: RunState, graph: str) -> Verification:
    workspace, settings = run.workspace, run.job.settings
    result = Verification(has_plugins=bool(run.job.plugins))
    files = with_buckets(graph)[1]
    result.graph_files = {file: digest_of(file) for file in files}
    index_entities(run)
    rows = ExternalSort(workspace.staging.work / "claims.runs")
    job = replace(run.job, classes=run.classes)
    refused = _in_quarantine(graph, settings) if result.has_plugins else frozenset()
    for claimed in workspace.sweep(
        "verify", partial(verify_batch, refused), job, settled=run.settled
    ):
        rows.add(claimed.rows)
        result.records += claimed.read
        result.left_out += claimed.left_out
        result.lost_order += claimed.lost_order
        result.respelt += claimed.respelt
        result.quarantined += claimed.quarantined
    has_graph_names = bool(settings.config.graphs or settings.config.output.graph)
    for lines in chain.from_iterable(map(lines_in, files)):
        triples = [b" ".join(terms_of(line)[:3]) for line in lines] if has_graph_names else lines
        rows.extend([triple + END_OF_TRIPLE for triple in triples])
    _meet(rows.blocks(), result)
    dump = workspace.dump(settings)
    result.dump_files = {file.name: _hash_of(file) for file in dump.files}
    result.cut_short, result.not_read = dump.cut_short, str(dump.not_read)
    result.rows_left_out = sum(dump.notes.by_field("CSV_ROWS_LEFT_OUT").values())
    return result


def _in_quarantine(graph: str, settings: Settings) -> frozenset[str]:
    run, given = with_buckets(graph)[0], settings.config.quarantine.dir
    folder = settings.path(given) if given else Path(GraphName.of(run).folder, "quarantine")
    stem = quarantine_stem(run, report_of(run))
    files = (folder / "projection").glob(f"{glob.escape(stem)}-{'?' * 16}.json")
    return frozenset(file.stem[-16:] for file in files)


def _meet(blocks: Iterator[list[bytes]], result: Verification) -> None:
    in_graph, is_claimed, last_missing = b"", True, b""
    for block in blocks:
        for row in block:
            triple, _, rest = row.partition(END_OF_TRIPLE)
            if triple == in_graph:
                if rest:
                    is_claimed = True
                    result.found += int(rest.partition(END_OF_TRIPLE)[0])
            elif not rest:
                if not is_claimed:
                    _note_unexpected(in_graph, result)
                in_graph, is_claimed = triple, False
            else:
                claim = Claim.of(rest)
                result.missing_values += claim.values
                # Many records may claim one triple, of an entity for example.
                if triple != last_missing:
                    last_missing = triple
                    _note_missing(Missing(claim.record, claim.field, triple.decode()), result)
    if not is_claimed:
        _note_unexpected(in_graph, result)


def _note_missing(missing: Missing, result: Verification) -> None:
    result.missing_triples += 1
    if len(result.missing) < MOST_EXAMPLES:
        result.missing.append(missing)


def _note_unexpected(triple: bytes, result: Verification) -> None:
    result.unexpected_triples += 1
    if len(result.unexpected) < MOST_EXAMPLES:
        result.unexpected.append(triple.decode())


def _hash_of(file: InputFile) -> str:
    with scan(file) as text:
        return text.digest(0, file.size).hex()
