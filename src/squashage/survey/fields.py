"""The fields that might hold links, and the ways in which each value might name a record."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from squashage.records.pointers import ANY, ANY_DEPTH, Steps
from squashage.schemas import evidence
from squashage.schemas.structure import reachable
from squashage.schemas.summary import Summary

_CLASS_AND_KEY = re.compile(r"(|\S*/)([^/\s?#:]+)/([^/\s?#]+)(/?)")
_PREFIXED = re.compile(r"(urn:uuid:|#)(\S+)")
_ABSOLUTE = re.compile(r"(https?://[^/\s]+)(/\S+)")
_HOST = re.compile(r"https?://([^/:?#]+)")
_WITH_FRAGMENT = re.compile(r"([^#\s]*/[^#\s]*|[^#\s]+\?[^#\s]*)#\S*")
_SAYS_NOTHING = {
    "id",
    "oid",
    "uuid",
    "url",
    "uri",
    "href",
    "ref",
    "reference",
    "data",
    "value",
    "identifier",
}


class Field(NamedTuple):
    owner: str
    steps: Steps
    values: Summary
    holder: Summary | None
    """The nested object that has the field as a member; the stub, if it is one."""
    array: Summary | None
    siblings: Mapping[str, Summary] = {}

    @property
    def noun(self) -> str:
        """The last key that says what is pointed at: `author` in `/author/data/id`."""
        return next(
            (n for n in reversed(self.names) if n.strip("_$@").lower() not in _SAYS_NOTHING),
            self.names[-1],
        )

    @property
    def names(self) -> list[str]:
        return [step for step in self.steps if step not in (ANY, ANY_DEPTH)]


def fields_of(roots: Mapping[str, Summary]) -> Iterator[Field]:
    for owner in sorted(roots):
        root = roots[owner]
        ways_in: dict[Summary, int] = {}
        for place in reachable(root):
            for inner in filter(None, (*place.fields.values(), place.items, place.entry)):
                ways_in[inner] = ways_in.get(inner, 0) + 1
        seen: set[tuple[Summary, Steps]] = set()
        waiting = [
            Field(owner, (key,), place, None, None, root.fields)
            for key, place in root.fields.items()
        ]
        for field in waiting:
            place, steps = field.values, field.steps
            if ways_in[place] > 1 and (place.fields or place.items or place.entry):
                # A recursive shape lies at any depth below its key.
                last = max(
                    n for n, step in enumerate(steps) if step not in (ANY, ANY_DEPTH) or not n
                )
                steps = (ANY_DEPTH, *steps[last:][:3])
            if (place, steps) in seen or not field.names:
                continue
            seen.add((place, steps))
            if place.sample and not evidence.temporal_formats(place):
                yield field
            for key, inner in place.fields.items():
                if key not in (ANY, ANY_DEPTH):
                    waiting.append(Field(owner, (*steps, key), inner, place, None, place.fields))
            if place.items:
                waiting.append(Field(owner, (*steps, ANY), place.items, None, place))
            if place.entry:
                waiting.append(Field(owner, (*steps, ANY), place.entry, None, None))


class Reading(NamedTuple):
    """One way to take a value for a reference."""

    form: str
    lead: str
    """The text before the part that varies."""
    key: str
    class_text: str = ""


def site_of(value: str | int) -> str | None:
    """The last two labels of a URL's host, so that `api.e.org` and `www.e.org` are one site."""
    found = _HOST.match(str(value))
    return ".".join(found[1].lower().split(".")[-2:]) if found else None


WHOLE, TAIL, CLASS_AND_KEY, PREFIXED = "whole", "tail", "class and key", "prefixed"


def readings(value: str | int) -> Iterator[Reading]:
    text = str(value)
    if type(value) is int or not text:
        yield from [Reading(WHOLE, "", text)] * bool(text)
        return
    if anchored := _WITH_FRAGMENT.fullmatch(text):
        yield Reading(WHOLE, "", text)
        text = anchored[1]
    yield Reading(WHOLE, "", text)
    if ("/" in text or "?" in text or "." in text) and "://" not in text and " " not in text:
        yield Reading(TAIL, "", text.removeprefix("/"))
    if parts := _CLASS_AND_KEY.fullmatch(text):
        yield Reading(CLASS_AND_KEY, parts[1], parts[3], parts[2])
    if parts := _PREFIXED.fullmatch(text) or _ABSOLUTE.fullmatch(text):
        yield Reading(PREFIXED, parts[1], parts[2])
