"""A description as text: its classes, then what looks secret, then its doubts."""

from collections.abc import Iterator, Mapping
from typing import Any

from squashage.cli.summaries import records_in, row
from squashage.graphs.descriptions import as_command
from squashage.text.names import count, few

Described = Mapping[str, Any]
_FIELDS_SHOWN, _DOUBTS_SHOWN, _SECRETS_SHOWN = 15, 10, 5
_WIDEST_FIELD = 36
_OF_NAMESAKES = {
    "merge": "; records that share it are merged",
    "latest": "; of records that share it, the latest counts",
}


def in_text(description: Described, *, is_whole: bool) -> Iterator[str]:
    """Unless it `is_whole`, long lists are cut short."""
    classes, doubts = description["classes"], description["doubts"]
    yield f"{description['name']}: {records_in({one['name']: one['count'] for one in classes})}"
    for one in classes:
        yield from ("", f"{one['name']}: {count(one['count'], 'record')}", *_class(one))
        yield from _fields(one, len(one["fields"]) if is_whole else _FIELDS_SHOWN)
    if remarks := list(secrets_and_notes(description, len(classes) * _FIELDS_SHOWN)):
        yield from ("", *remarks)
    yield from ("", "Doubts:" if doubts else "No doubts.")
    shown = doubts if is_whole else doubts[:_DOUBTS_SHOWN]
    for number, doubt in enumerate(shown, 1):
        yield from doubt_rows(f"{number}.", doubt)
    if more := len(doubts) - len(shown):
        yield f"And {more:,} more. 'squashage review' asks them all, and --json lists them."


def _class(one: Described) -> Iterator[str]:
    sources = [
        source["file"]
        + f" and {count(source['files'] - 1, 'more file')}" * (source["files"] > 1)
        + f", at {source['at']}" * bool(source["at"])
        for source in one["from"]
    ]
    yield from row("from", few(sources, 3))
    if identity := one["identity"]:
        is_local = identity.get("scope") in ("parent", "file", "folder")
        within = f", within its {identity['scope']}" if is_local and identity["fields"] else ""
        within += _OF_NAMESAKES.get(identity.get("onCollision"), "") * bool(identity["fields"])
        fields = " + ".join(identity["fields"]) or "none, so IRIs are hashes of the content"
        yield from row("identity", _with_reasons(fields + within, identity["why"]))
    if label := one["label"]:
        yield from row("label", _with_reasons(" + ".join(label["fields"]) or "none", label["why"]))
    for held in one["holds"]:
        yield from row("holds", f"{held['class']} ({held['count']:,}), under {held['edge']}")
    for link in one["links"]:
        target = f" to {few(link['to'], 4)}" if link["to"] else ""
        said = f"{link['field']}{target}: {link['resolved']:,} of {link['references']:,} resolve"
        yield from row("link", _with_reasons(said, link["why"]))


def _with_reasons(said: str, why: list[str]) -> str:
    return f"{said} ({'; '.join(why[:2])})" if why else said


def _fields(one: Described, most: int) -> Iterator[str]:
    fields = one["fields"]
    # A record's own fields say more than all that lies in its first object.
    kept = sorted(range(len(fields)), key=lambda n: fields[n]["field"].count("/"))[:most]
    shown = [fields[number] for number in sorted(kept)]
    names = [f["field"] + (f" as {f['renamed']}" if "renamed" in f else "") for f in shown]
    width = min(max(map(len, names), default=0), _WIDEST_FIELD)
    type_width = min(max((len(field["type"]) for field in shown), default=0), 16)
    for number, (name, field) in enumerate(zip(names, shown, strict=True)):
        example = "(looks like a secret)" if field.get("secret") else field.get("example", "")
        cells = f"{name:<{width}} {_share(field):>4}  {field['type']:<{type_width}}  "
        room = max(88 - len(cells), 20)
        example = example if len(example) <= room else f"{example[: room - 1]}…"
        yield f"  {'' if number else 'fields':<9} {cells}{example}".rstrip()
    if more := len(fields) - len(shown):
        yield from row("", f"and {more:,} more: name the class last to see them")


def _share(field: Described) -> str:
    """Never rounded to all or to none."""
    if "share" not in field:
        return ""
    return "100%" if field["share"] >= 1 else f"{min(max(field['share'], 0.01), 0.99):.0%}"


def secrets_and_notes(description: Described, most_secrets: int = _SECRETS_SHOWN) -> Iterator[str]:
    secrets = [
        (one["name"], field["field"])
        for one in description["classes"]
        for field in one["fields"]
        if field.get("secret")
    ]
    for name, field in secrets[:most_secrets]:
        yield from row("secret", f"{name} {field} looks like a credential, and is in the graph.")
        yield f"{'':12}To leave it out: {as_command(['edit', 'drop', name, field])}"
    if secrets[most_secrets:]:
        yield from row("", f"and {len(secrets) - most_secrets:,} more such fields")
    for note in description["notes"]:
        yield from row("note", note)


def question_rows(topic: str, doubt: Described) -> Iterator[str]:
    yield from row(topic, f"{doubt['question']} Now: {doubt['now']}.")
    yield from row("", f"For: {'; '.join(doubt['for'])}. Against: {'; '.join(doubt['against'])}.")


def doubt_rows(topic: str, doubt: Described) -> Iterator[str]:
    yield from question_rows(topic, doubt)
    # Never wrapped, so that it can be pasted.
    yield f"{'':12}If {'not' if doubt['now'] == 'yes' else 'so'}: {as_command(doubt['command'])}"


def first_doubts(description: Described, shown: int = 3) -> Iterator[str]:
    doubts = description["doubts"]
    for doubt in doubts[:shown]:
        yield from doubt_rows("doubt", doubt)
    if doubts[shown:]:
        yield from row("", f"and {count(len(doubts) - shown, 'more doubt')}")
