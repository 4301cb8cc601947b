"""The ways in which a value may name a record."""

import re
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

import msgspec

from squashage.identity.subjects import SANITIZERS
from squashage.model.values import whole_key_text

_PUNCTUATION = re.compile(r"[/?.#:@$]")
_CLASS_AND_KEY = re.compile(r"(|\S*/)([^/\s?#:]+)/([^/\s?#]+)(/?)")
_DOTTED = re.compile(r"([^\W\d][\w-]*)([.:])([^\s.:/]+)")
_SEARCH = re.compile(r"(\w+)\?\S*[=|]([^\s=|&]+)")
_WRAPPED = re.compile(r"(\S*[/:#@=$])([^\s/:#@=$?]+?)(/|\.json|\.html?|)")
_PREFIXED = re.compile(r"(urn:uuid:|#)(\S+)")
_ABSOLUTE = re.compile(r"(https?://[^/\s]+)(/\S+)")
_WITH_FRAGMENT = re.compile(r"([^#\s]*/[^#\s]*|[^#\s]+\?[^#\s]*)#\S*")


class Form(StrEnum):
    WHOLE = "the value is the key"
    TAIL = "a relative URL, for a record that has an absolute one"
    CLASS_AND_KEY = "it ends as `users/7` does, or is like `user.7` or `User?id=7`"
    PREFIXED = "the key has fixed text around it, such as `#`, `@` or a host"
    PATH = "the path of the target's file"


class Way(NamedTuple):
    """How all of a field's values are read."""

    form: Form
    lead: str = ""
    """The text before the part that varies."""
    tail: str = ""
    between: str = "/"
    """A class and its key."""


class Reading(msgspec.Struct, frozen=True, gc=False):
    """One way to take a value, and the key that it then gives."""

    way: Way
    key: str
    class_text: str = ""


WHOLE, _TAIL = Way(Form.WHOLE), Way(Form.TAIL)
# Many remembered readings have the same way, and so share one object.
_way = lru_cache(maxsize=1024)(Way)


def readings(text: str) -> tuple[Reading, ...]:
    if " " in text or not _PUNCTUATION.search(text):
        return (Reading(WHOLE, text),)
    return _of_punctuated(text)


# The search goes through all sampled values three times, so the cache must hold them all.
@lru_cache(maxsize=65536)
def _of_punctuated(text: str) -> tuple[Reading, ...]:
    found = [Reading(WHOLE, whole_key_text(text) or text)]
    if "#" in text and (anchored := _WITH_FRAGMENT.fullmatch(text)):
        text = anchored[1]
        found.append(Reading(WHOLE, text))
    if ("/" in text or "?" in text or "." in text) and "://" not in text:
        found.append(Reading(_TAIL, tail_key(text.removeprefix("/"))))
    if parts := _CLASS_AND_KEY.fullmatch(text):
        found.append(Reading(_way(Form.CLASS_AND_KEY, parts[1]), parts[3], parts[2]))
    if parts := _PREFIXED.fullmatch(text) or _ABSOLUTE.fullmatch(text):
        found.append(Reading(_way(Form.PREFIXED, parts[1]), parts[2]))
    if (wrapped := _WRAPPED.fullmatch(text)) and not (parts and parts[2] == wrapped[2]):
        found.append(Reading(_way(Form.PREFIXED, wrapped[1], wrapped[3]), wrapped[2]))
    if parts := _SEARCH.fullmatch(text):
        found.append(Reading(_way(Form.CLASS_AND_KEY, "", "", "?"), parts[2], parts[1]))
    if parts := _DOTTED.fullmatch(text):
        found.append(Reading(_way(Form.CLASS_AND_KEY, "", "", parts[2]), parts[3], parts[1]))
    return tuple(found)


def tail_key(tail: str) -> str:
    """Marked, so that it is taken for no key but an absolute URL's tail."""
    return "\0" + tail


def is_a_tail_key(text: str) -> bool:
    return text.startswith("\0")


def tail_of(url: str) -> str | None:
    if not url.startswith(("http://", "https://")):
        return None
    return tail_key(SANITIZERS["url-tail"](url).removeprefix("/"))
