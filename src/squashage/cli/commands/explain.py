"""`squashage explain`, and what it prints."""

import os
import re
from collections.abc import Iterator

import click

from squashage.cli import options, terminal
from squashage.cli.failures import DONE
from squashage.cli.options import Plugins
from squashage.cli.runs import run_of
from squashage.engine.writers import TurtleWriter
from squashage.flows import explaining
from squashage.flows.explaining import Explanation
from squashage.identity.verdicts import Verdict
from squashage.storage.addresses import local_path


@click.command()
@click.argument("record", metavar="FILE[:N]", type=local_path)
@options.config
@options.plugin
def explain(record: str, config: str | None, plugins: Plugins) -> int:
    """N counts from 1.

    \b
      squashage explain data/feats.jsonl:12
    """
    numbered = (
        None if os.path.exists(record) else re.fullmatch(r"(.+):(\d{1,18})", record, re.DOTALL)
    )
    path, number = (numbered[1], int(numbered[2])) if numbered else (record, 1)
    with run_of(config, path, plugins).prepared(writes_graph=False) as state:
        found = explaining.explain(state, path, number)
    terminal.show(*_explained(found))
    return DONE


def _explained(found: Explanation) -> Iterator[str]:
    yield from (found.place, "", "Route:")
    yield from (f"  {passage.node} -> {passage.output}" for passage in found.route)
    yield from ("", "Proposals:", *["  none"] * (not found.proposals))
    for proposal in found.proposals:
        weight = f"priority {proposal.priority:g}, confidence {proposal.confidence:.3g}"
        yield f"  {proposal.class_name} from {proposal.source}, {weight}"
        yield from (f"    {reason}" for reason in proposal.reasons)
    if won := found.classification:
        yield from ("", f"Winner: {won.type}, by {won.engine}", f"  {_why(found)}")
        yield from (f"    {reason}" for reason in won.reasons)
    if found.failure:
        yield from (
            "",
            f"Quarantined in {found.failure.bucket}: {found.failure.code}: {found.failure.message}",
        )
    elif found.verdict.is_duplicate:
        yield from ("", "It repeats an earlier record, and adds no triple of its own.")
    elif found.verdict is Verdict.SUPERSEDED:
        yield from ("", "A later version of it is in the graph, and it adds no triple of its own.")
    if found.nodes:
        yield from ("", "Triples:")
        shown = {k: v for k, v in found.prefixes.items() if k in ("rdf", "rdfs", "xsd")}
        yield from TurtleWriter(shown, "\0").text(found.nodes, None).decode().split("\n")[1:-1]


def _why(found: Explanation) -> str:
    won = found.classification
    rivals = {p.class_name for p in found.proposals if not p.class_name.startswith("__")}
    if won and won.candidates:
        return f"It tied with {', '.join(won.candidates[1:])}, and comes first in the alphabet."
    if len(rivals) > 1:
        return "It has the highest priority."
    return "No other class was proposed." if rivals else "No class was proposed."
