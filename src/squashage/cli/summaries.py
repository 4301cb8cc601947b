"""What the commands say when they are done."""

import os
import shlex
import textwrap
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from squashage.describing.changes import Change
from squashage.errors import without_secrets
from squashage.text.names import count

if TYPE_CHECKING:
    from squashage.flows.surveying import Survey

_CLASSES_SHOWN = 8
_CHANGES_SHOWN = 8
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


def rows(topic: str, lines: list[str], shown: int) -> Iterator[str]:
    for line in lines[:shown]:
        yield from row(topic, line)
    if len(lines) > shown:
        yield from row("", f"and {len(lines) - shown:,} more like these")


def records_in(classes: Mapping[str, int]) -> str:
    return f"{count(sum(classes.values()), 'record')} in {count(len(classes), 'class', 'classes')}"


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


def built(report: Mapping[str, Any], graph: str, seconds: float, quarantine: str) -> Iterator[str]:
    records, links = report["records"], report["links"]
    made = f"{count(report['quads'], 'quad')} from {records_in(report['classes'])}"
    yield f"{without_secrets(graph)}: {made}, {seconds:.1f} s"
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


def changes(report: Mapping[str, Any]) -> Iterator[str]:
    if found := report.get("changes"):
        yield "Since the last build:"
        yield from rows("warning", [str(Change(**one)) for one in found], _CHANGES_SHOWN)


def next_steps(sources: tuple[str, ...], flags: list[str], graph: str | None) -> Iterator[str]:
    """`flags` are those with which `init` makes the same graph."""
    if graph is not None:
        quoted = shlex.quote(without_secrets(graph))
        yield f"To see each guess: squashage describe {quoted}"
        yield f"To see the graph: squashage viz --in {quoted}"
    if "-" not in sources:
        shown = tuple(map(without_secrets, sources))
        words = shlex.join([*shown, *flags])
        yield f"To edit a guess, first save them all: squashage init {words}"
        if shown != sources:
            yield "  (put back each URL's query or password, which is not shown)"


def induced(result: Mapping[str, Any]) -> Iterator[str]:
    folder, drafts = os.path.relpath(result["folder"]), count(result["drafts"], "draft")
    yield f"{folder}: {drafts} from {records_in(result['classes'])}"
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
