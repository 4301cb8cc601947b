"""The monthly check: what shrank, vanished or appeared since the last report."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from squashage.errors import InputError
from squashage.graphs.descriptions import description_in
from squashage.graphs.reports import Report
from squashage.text.names import few

_LEAST_KEPT = 0.9


class Change(NamedTuple):
    """`kind` is `class`, `field` or `link`, and `change` is `shrank`, `vanished` or `appeared`."""

    kind: str
    name: str
    change: str
    before: int
    now: int

    def __str__(self) -> str:
        what = f"{self.kind} {self.name} {self.change}"
        if self.change == "shrank":
            return f"{what} from {self.before:,} to {self.now:,}"
        return f"{what} ({self.before or self.now:,})"


def changes_since(earlier: Report, report: Report) -> list[Change]:
    """Classes first. What only follows from another change is left out."""
    old, new = _Counts(earlier), _Counts(report)
    classes = list(_compared("class", old.classes, new.classes))
    # The fields and links of a class that shrank are held to what is left of it.
    scale = {one.name: one.now / one.before if one.before else 0 for one in classes}
    found = list(classes)
    for name in sorted(old.classes.keys() & new.classes.keys()):
        inside: list[Change] = []
        if old.has_fields and new.has_fields:
            fields = _compared("field", old.fields(name), new.fields(name), scale.get(name, 1))
            inside += fields
        inside += _compared("link", old.links(name), new.links(name), scale.get(name, 1))
        found += _outermost(inside)
    return found


def in_a_sentence(changes: list[Change]) -> str:
    return few(list(map(str, changes)), 5)


def _compared(
    kind: str, old: Mapping[str, int], new: Mapping[str, int], scale: float = 1
) -> Iterator[Change]:
    for name in sorted(old.keys() | new.keys()):
        before, now = old.get(name, 0), new.get(name, 0)
        if bool(before) != bool(now):
            yield Change(kind, name, "vanished" if before else "appeared", before, now)
        elif now < _LEAST_KEPT * before * scale:
            yield Change(kind, name, "shrank", before, now)


def _outermost(changes: list[Change]) -> Iterator[Change]:
    """With an object, its fields go too. So does a link with its field."""
    fields = {(one.name, one.change) for one in changes if one.kind == "field"}
    for one in changes:
        steps = one.name.split("/")
        ends = range(2, len(steps) + (one.kind == "link"))
        if not any(("/".join(steps[:end]), one.change) in fields for end in ends):
            yield one


class _Counts:
    """Of a report of any release. Anyone may have edited it, so each part may be missing."""

    def __init__(self, report: Report) -> None:
        self.classes = {n: c for n, c in _members(report, "classes").items() if type(c) is int}
        self.has_fields = _members(report, "description").get("hasAllFields") is True
        self._described: dict[str, Any] = {}
        try:
            self._described = {one["name"]: one for one in description_in(report)["classes"]}
        except InputError:
            self.has_fields = False

    def fields(self, name: str) -> dict[str, int]:
        fields = self._described.get(name, {}).get("fields", ())
        return {f"{name} {field['field']}": field["count"] for field in fields}

    def links(self, name: str) -> dict[str, int]:
        links = self._described.get(name, {}).get("links", ())
        return {f"{name} {link['field'].removesuffix('/*')}": link["resolved"] for link in links}


def _members(holder: Report, key: str) -> dict[str, Any]:
    found = holder.get(key)
    return found if isinstance(found, dict) else {}
