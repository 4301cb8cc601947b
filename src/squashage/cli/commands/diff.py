"""`squashage diff`, and its summary."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from squashage.checking.comparison import Comparison
from squashage.checking.patches import rdf_patch, sparql_update
from squashage.checking.record_changes import ClassChanges, Group, Outcome, RecordChanges
from squashage.cli import terminal
from squashage.cli.failures import DONE, DONE_WITH_FINDINGS
from squashage.cli.terminal import tell
from squashage.errors import ConfigError, without_secrets
from squashage.model.values import pretty
from squashage.output.staging import temporary_staging
from squashage.output.standard_output import write_all
from squashage.storage.addresses import local_path
from squashage.text.names import count
from squashage.text.terminals import safe

_CHANGES: tuple[Outcome, ...] = ("added", "removed", "changed")
_CLASSES_SHOWN = 12
_WIDTH, _WIDEST_CLASS = 100, 32


@click.command()
@click.argument("old", type=local_path)
@click.argument("new", type=local_path)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["summary", "patch", "sparql"]),
    default="summary",
    help="patch is RDF Patch, and sparql is SPARQL Update.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
def diff(old: str, new: str, format_name: str, as_json: bool) -> int:
    """The status is 1 if anything did.

    \b
      squashage diff may.nq june.nq
      squashage diff may.nq june.nq --format sparql > update.ru
    """
    if as_json and format_name != "summary":
        raise ConfigError("USAGE", "--json is a form of the summary", fix="Leave out --format.")
    names = f"{without_secrets(old)} to {without_secrets(new)}"
    with temporary_staging() as staging:
        comparison = Comparison(old, new, staging.work, may_fork=terminal.is_own_process)
        if as_json:
            terminal.write(pretty(_as_data(RecordChanges(comparison, staging.work), comparison)))
        elif format_name == "summary":
            lines = _summary(names, RecordChanges(comparison, staging.work), comparison)
            terminal.show(*map(str.rstrip, lines))
        else:
            writer = rdf_patch if format_name == "patch" else sparql_update
            write_all(writer(comparison, staging.work))
            tell(f"{names}: {_quads(comparison)}")
    return DONE_WITH_FINDINGS if comparison.differs else DONE


def _quads(comparison: Comparison) -> str:
    if not comparison.differs:
        return f"no change in {count(comparison.kept, 'quad')}"
    return f"{count(comparison.added, 'quad')} added, {comparison.removed:,} removed"


def _as_data(changes: RecordChanges, comparison: Comparison) -> dict[str, Any]:
    outcomes: tuple[Outcome, ...] = (*_CHANGES, "unchanged")
    classes = [
        {"name": group.class_name, "areRecords": group.holds_records}
        | {outcome: one.outcomes[outcome] for outcome in outcomes}
        | {"fields": dict(sorted(one.fields.items()))}
        for group, one in sorted(changes.groups.items())
    ]
    return {
        "quads": {
            "added": comparison.added,
            "removed": comparison.removed,
            "unchanged": comparison.kept,
        },
        "records": {outcome: changes.records(outcome) for outcome in outcomes},
        "classes": classes,
        "examples": {one: changes.examples[one] for one in _CHANGES if one in changes.examples},
    }


def _summary(names: str, changes: RecordChanges, comparison: Comparison) -> Iterator[str]:
    yield f"{names}: {_quads(comparison)}"
    if not comparison.differs:
        return
    added, removed, changed = map(changes.records, _CHANGES)
    unchanged = changes.records("unchanged")
    yield (
        f"Records: {added:,} added, {removed:,} removed, {changed:,} changed, "
        f"{unchanged:,} unchanged"
    )
    yield from _table(changes)
    if examples := [outcome for outcome in _CHANGES if outcome in changes.examples]:
        yield from ("", "For example:")
        yield from (f"  {outcome:<8} {changes.examples[outcome]}" for outcome in examples)
    if added and removed and not changed and not unchanged:
        yield from (
            "",
            "No record has the same IRI in both. If these are two versions of one dump, build both",
            "from one config (see 'squashage init'), or with the same --name.",
        )
    elif changes.only_one_has_named_graphs and not unchanged:
        yield from (
            "",
            "Only one of the two has named graphs, and a quad in another graph is another quad.",
            "Turtle and N-Triples drop the names. N-Quads, TriG and JSON-LD keep them.",
        )


def _table(changes: RecordChanges) -> Iterator[str]:
    def size(group: Group) -> int:
        return sum(changes.groups[group].outcomes[outcome] for outcome in _CHANGES)

    ranked = sorted(filter(size, changes.groups), key=lambda g: (not g.holds_records, -size(g), g))
    if not ranked:
        return
    rows = [(_title(group), changes.groups[group]) for group in ranked[:_CLASSES_SHOWN]]
    if rest := ranked[_CLASSES_SHOWN:]:
        others = ClassChanges()
        for group in rest:
            others.outcomes.update(changes.groups[group].outcomes)
        rows.append((count(len(rest), "other class", "other classes"), others))
    width = max(len("class"), *(len(title) for title, _ in rows))
    yield ""
    yield f"  {'class':<{width}}{''.join(f' {name:>9}' for name in _CHANGES)}  changed fields"
    for title, one in rows:
        lead = f"  {title:<{width}}{''.join(f' {one.outcomes[name]:>9,}' for name in _CHANGES)}  "
        yield lead + _commonest(one.fields, _WIDTH - len(lead))


def _title(group: Group) -> str:
    name = _cut(group.class_name, _WIDEST_CLASS)
    return name if group.holds_records else f"{name} (not records)"


def _cut(text: str, width: int) -> str:
    text = safe(text)
    return text if len(text) <= width else f"{text[: width - 1]}…"


def _commonest(fields: Counter[str], room: int) -> str:
    """As many as there is room for, and at least the end of one."""
    ranked = sorted(fields, key=lambda name: (-fields[name], name))
    text = ""
    for shown in range(1, len(ranked) + 1):
        names = [f"{safe(name)} ({fields[name]:,})" for name in ranked[:shown]]
        if shown < len(ranked):
            names.append(f"{len(ranked) - shown:,} more")
        longer = ", ".join(names)
        if len(longer) > room:
            # A field's end says more than its start.
            return text or f"…{longer[1 - room :]}"
        text = longer
    return text
