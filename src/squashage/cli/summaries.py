"""What the commands say when they are done."""

import os
import shlex
import textwrap
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from squashage.cli.terminal import count
from squashage.engine.writers import TurtleWriter
from squashage.errors import without_secrets
from squashage.flows.explaining import Explanation
from squashage.identity.verdicts import Verdict

if TYPE_CHECKING:
    from squashage.flows.surveying import Survey

_CLASSES_SHOWN = 8
_DOUBTS_SHOWN = 5
_WIDTH = 100


def row(topic: str, text: str) -> list[str]:
    lead = f"  {topic:<9} "
    return textwrap.wrap(
        text,
        _WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )


def classes_row(classes: Mapping[str, int]) -> list[str]:
    ranked = sorted(classes.items(), key=lambda pair: (-pair[1], pair[0]))
    more = f", and {len(ranked) - _CLASSES_SHOWN} more" if len(ranked) > _CLASSES_SHOWN else ""
    return row(
        "classes", ", ".join(f"{name} ({n:,})" for name, n in ranked[:_CLASSES_SHOWN]) + more
    )


def guesses(survey: "Survey") -> Iterator[str]:
    yield "Guessed:"
    for topic, said, flag in survey.findings.summary:
        yield from row(topic, said + (f"  [{flag}]" if flag else ""))
    doubts = survey.findings.doubts
    for doubt in doubts[:_DOUBTS_SHOWN]:
        yield from row("doubt", doubt)
    if len(doubts) > _DOUBTS_SHOWN:
        yield from row("", f"and {len(doubts) - _DOUBTS_SHOWN:,} more like these")


def built(report: Mapping[str, Any], graph: str, seconds: float, quarantine: str) -> Iterator[str]:
    records, links = report["records"], report["links"]
    kinds = count(len(report["classes"]), "class", "classes")
    quads, projected = count(report["quads"], "quad"), count(records["projected"], "record")
    yield f"{without_secrets(graph)}: {quads} from {projected} in {kinds}, {seconds:.1f} s"
    yield from classes_row(report["classes"])
    if records["read"] + records["filtered"] > records["projected"]:
        yield from row("records", ", ".join(f"{n:,} {name}" for name, n in records.items() if n))
    if links["fields"]:
        shown = ("resolved", "dangling", *["ambiguous"] * bool(links["ambiguous"]))
        yield from row("links", ", ".join(f"{links[name]:,} {name}" for name in shown))
    if len(report["files"]) > 1:
        yield from row(
            "files", ", ".join(report["files"][:8]) + ", ..." * (len(report["files"]) > 8)
        )
    yield from warnings(report)
    yield from failures(report, quarantine)


def warnings(report: Mapping[str, Any]) -> Iterator[str]:
    for warning in report["warnings"]:
        yield from row("warning", f"{warning['code']} ({warning['count']:,}): {warning['message']}")


def failures(report: Mapping[str, Any], quarantine: str) -> Iterator[str]:
    for cause in report["quarantine"][:5]:
        yield from row("failed", f"{cause['code']} ({cause['count']:,}): {cause['example']}")
    if report["quarantine"]:
        yield from row("", f"Each failed record is in {without_secrets(quarantine)}")


def next_steps(sources: tuple[str, ...], graph: str, *, has_graph: bool) -> Iterator[str]:
    if "-" not in sources:
        shown = tuple(map(without_secrets, sources))
        yield f"To read or change every guess: squashage init {shlex.join(shown)}"
        if shown != sources:
            yield "  (put back each URL's query or password, which is not shown)"
    if has_graph:
        yield f"To see the graph: squashage viz --in {shlex.quote(without_secrets(graph))}"


def induced(result: Mapping[str, Any]) -> Iterator[str]:
    records, kinds = (
        sum(result["classes"].values()),
        count(len(result["classes"]), "class", "classes"),
    )
    folder, drafts = os.path.relpath(result["folder"]), count(result["drafts"], "draft")
    yield f"{folder}: {drafts} from {count(records, 'record')} in {kinds}"
    yield from classes_row(result["classes"])
    if result["skipped"]:
        yield from row(
            "warning", f"{count(result['skipped'], 'record')} could not be used. {result['cause']}"
        )


def refined(result: Mapping[str, Any]) -> Iterator[str]:
    done = (
        f"{len(result['refined']):,} refined, {len(result['passthrough']):,} without a refinement"
    )
    yield f"{os.path.relpath(result['folder'])}: {done}"
    if result["passthrough"]:
        names = result["passthrough"]
        yield from row(
            "unrefined",
            ", ".join(names[:_CLASSES_SHOWN]) + ", ..." * (len(names) > _CLASSES_SHOWN),
        )
    for warning in result["warnings"]:
        yield from row("warning", f"{warning['file']}: {warning['code']}: {warning['message']}")
    for error in result["errors"]:
        yield from row("error", f"{error} [{error.code}]")


def explained(found: Explanation) -> Iterator[str]:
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
    elif found.verdict is Verdict.DUPLICATE:
        yield from ("", "It repeats an earlier record, and adds no triple.")
    elif found.verdict is Verdict.SUPERSEDED:
        yield from ("", "A later version of it is in the graph, and it adds no triple.")
    else:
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
