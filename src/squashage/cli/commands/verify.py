"""`squashage verify`, and its summary."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from squashage.checking.claims import REASONS
from squashage.checking.verification import Verification
from squashage.checking.verification import verify as verify_graph
from squashage.cli import options, terminal
from squashage.cli.failures import DONE, DONE_WITH_FINDINGS
from squashage.cli.runs import run_by_flags
from squashage.errors import without_secrets
from squashage.model.values import pretty
from squashage.text.names import count

_EXAMPLES_SHOWN, _FILES_SHOWN, _FIELDS_SHOWN = 10, 8, 3
_LONGEST_TRIPLE = 300


@click.command()
@options.graph
@options.dump
@options.config
@options.guesses
@options.resources
@click.option("--json", "as_json", is_flag=True, help="Print all the findings as JSON.")
def verify(graph: str, quiet: bool, as_json: bool, **flags: Any) -> int:
    """Name the DUMP, or the config, with the flags that the build had. The status is 1 if the graph
    lacks something.

    \b
      squashage verify export.ttl export.jsonl.gz
      squashage verify export.ttl --config squashage.config.jsonc
    """
    with run_by_flags(quiet=quiet, **flags) as run, run.prepared(writes_graph=False) as state:
        result = verify_graph(state, graph)
    if as_json:
        terminal.write(pretty(_as_json(result)))
    elif not quiet or not result.holds:
        terminal.show(*_summary(without_secrets(graph), result))
    return DONE if result.holds else DONE_WITH_FINDINGS


def _as_json(result: Verification) -> dict[str, Any]:
    return {
        "holds": result.holds,
        "records": result.records,
        "values": {
            "found": result.found,
            "missing": result.missing_values,
            "leftOut": {reason: result.left_out[reason] for reason in REASONS},
        },
        "quarantined": {name: result.quarantined[name] for name in ("records", "texts", "bytes")},
        "cutOff": result.cut_short,
        "rowsLeftOut": result.rows_left_out,
        "lostOrder": dict(result.lost_order.most_common()),
        "respelt": dict(result.respelt.most_common()),
        "missing": {
            "triples": result.missing_triples,
            "examples": [one._asdict() for one in result.missing],
        },
        "unexpected": {"triples": result.unexpected_triples, "examples": result.unexpected},
        "sha256": {
            "graph": {without_secrets(name): sha for name, sha in result.graph_files.items()},
            "dump": result.dump_files,
        },
    }


def _headline(graph: str, result: Verification) -> str:
    failed, lacks = result.quarantined, []
    if failed["records"]:
        lacks.append(
            f"{failed['records']:,} of its {count(result.records, 'record')}, in quarantine"
        )
    if failed["texts"]:
        places = count(failed["texts"], "place")
        lacks.append(f"{count(failed['bytes'], 'byte')} that could not be read, in {places}")
    lacks += [f"what comes after the cut in {name}" for name in result.cut_short[:1]]
    if lacks:
        return f"{graph} does not hold the dump. It lacks {'; and '.join(lacks)}"
    verdict = "holds" if result.holds else "does not hold"
    return f"{graph} {verdict} the dump's {count(result.records, 'record')}"


def _summary(graph: str, result: Verification) -> Iterator[str]:
    yield _headline(graph, result)
    yield f"  values     {result.found:,} found, {result.missing_values:,} missing"
    if reasons := [
        f"{result.left_out[name]:,} {name}" for name in REASONS if result.left_out[name]
    ]:
        yield f"  left out   {', '.join(reasons)}"
    if result.lost_order:
        yield f"  unordered  {_by_field(result.lost_order, 'array')}"
    if result.respelt:
        yield f"  respelt    {_by_field(result.respelt, 'value')}"
    if result.rows_left_out:
        yield f"  no record  {result.rows_left_out:,} of the rows of CSV: titles, notes or totals"
    if result.not_read:
        yield f"  not read   {result.not_read}"
    yield from _faults(result)
    files = [*result.graph_files.items(), *result.dump_files.items()]
    yield "SHA-256:"
    yield from (f"  {sha}  {without_secrets(name)}" for name, sha in files[:_FILES_SHOWN])
    if len(files) > _FILES_SHOWN:
        yield f"  and {len(files) - _FILES_SHOWN:,} more, which --json lists"


def _by_field(counts: Counter[str], noun: str) -> str:
    fields = [name for name, _ in counts.most_common(_FIELDS_SHOWN)]
    more = ", ..." if len(counts) > _FIELDS_SHOWN else ""
    return f"{count(counts.total(), noun)}: {', '.join(fields)}{more}"


def _faults(result: Verification) -> Iterator[str]:
    if result.missing_triples:
        yield f"Missing from the graph, or changed: {count(result.missing_triples, 'triple')}"
    for missing in result.missing[:_EXAMPLES_SHOWN]:
        yield f"  {missing.record}, {missing.field}"
        yield f"    {missing.triple[:_LONGEST_TRIPLE]}"
    if result.unexpected_triples:
        whose = ", so perhaps a plugin's" if result.has_plugins else ""
        yield f"Not from the dump{whose}: {count(result.unexpected_triples, 'triple')}"
        yield from (f"  {one[:_LONGEST_TRIPLE]}" for one in result.unexpected[:_EXAMPLES_SHOWN])
    if result.missing_triples and not result.found:
        yield "No value was found. Give the flags, such as --name or --base, that the build had."
