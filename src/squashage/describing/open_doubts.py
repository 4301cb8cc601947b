"""The doubts that still apply. A config may have been changed by hand, and the dump may have."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from squashage.model import pointers
from squashage.survey.guesses import IDENTITY, LABEL, Doubt, field_name

Classes = Mapping[str, Mapping[str, Any]]
"""As a description has them, by name."""


def open_doubts(doubts: Iterable[Doubt], classes: Classes) -> Iterator[dict[str, Any]]:
    for doubt in doubts:
        if _applies(classes, *doubt.command[1:]):
            yield {
                "question": doubt.question,
                "now": doubt.now,
                "for": doubt.reasons_for,
                "against": doubt.against,
                "command": doubt.command,
            }


def _applies(classes: Classes, verb: str, first: str, *rest: str) -> bool:
    if verb == "records":
        return all(source["at"] != first for one in classes.values() for source in one["from"])
    names = [first] if first in classes else first.split(",")
    if verb == "merge":
        names += rest
    if not all(name in classes for name in names):
        return False
    return verb in ("merge", "embed") or any(_may_change(classes[n], verb, rest) for n in names)


def _may_change(described: Mapping[str, Any], verb: str, rest: tuple[str, ...]) -> bool:
    fields = {_name(field["field"]): field for field in described["fields"]}
    named = [_name(word) for word in rest if word.startswith("/")]
    if verb in ("id", "label"):
        now = described[IDENTITY if verb == "id" else LABEL]["fields"]
        is_there = all(_name(pointers.spell(pointers.parse(one)[:1])) in fields for one in named)
        is_apart = "--same" in rest and described[IDENTITY]["onCollision"] == "separate"
        return is_there and (is_apart or list(map(_name, now)) != named)
    linked = {_name(link["field"]): link["to"] for link in described["links"]}
    # A stub's link is counted at the stub.
    targets = linked.get(named[0], linked.get(named[0].rpartition("/")[0]))
    if verb == "unlink":
        return targets is not None
    if verb == "link" and targets is not None:
        return set(targets).isdisjoint(rest[1].split(","))
    if verb == "type" and named[0] in fields:
        return rest[1].removeprefix("xsd:") not in fields[named[0]]["type"].split()
    return named[0] in fields


def _name(pointer: str) -> str:
    return field_name(pointers.parse(pointer))
