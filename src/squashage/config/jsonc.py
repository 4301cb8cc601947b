"""JSON with comments and trailing commas: reading it, and writing it with comments."""

import json
import re
import textwrap
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from squashage.errors import ConfigError, reason

_STRING = r'"(?:[^"\\\n]|\\.)*"'
# The group takes all that stays, up to the next thing that goes.
_COMMENT = re.compile(rf'((?:[^"/]+|{_STRING})+)|//[^\n]*|/\*(?s:.)*?\*/')
_TRAILING_COMMA = re.compile(rf'((?:[^",]+|{_STRING}|,(?!\s*[\]}}]))+)|,')
# Schemas seldom have either, and these tell so at a glance. Only a string has `://` after a letter.
_MAY_START_A_COMMENT = re.compile(r"/(?:\*|/(?<![a-z]://))")
_MAY_TRAIL = re.compile(r",\s*[\]}]")
_LINE_WIDTH = 110
_wrapped = partial(textwrap.wrap, width=_LINE_WIDTH, break_long_words=False, break_on_hyphens=False)


def _blank(found: re.Match[str]) -> str:
    # Blanking, unlike removing, keeps the decoder's lines and columns true.
    return found[1] or re.sub(r"[^\n]", " ", found[0])


def without_comments(text: str) -> str:
    return _COMMENT.sub(_blank, text) if _MAY_START_A_COMMENT.search(text) else text


def as_plain_json(text: str) -> str:
    """Every value stays at its place in the text."""
    bare = without_comments(text)
    return _TRAILING_COMMA.sub(_blank, bare) if _MAY_TRAIL.search(bare) else bare


def comments_in(text: str) -> list[str]:
    """With their slashes and stars."""
    return [found[0] for found in _COMMENT.finditer(text) if not found[1]]


def _each_key_once(place: str, members: list[tuple[str, Any]]) -> dict[str, Any]:
    """A `null` says nothing, so a later value may take its place."""
    found: dict[str, Any] = {}
    for key, value in members:
        if found.get(key) not in (None, value):
            cause = f"an object has the key {key!r} twice, and only one could count"
            raise ConfigError("JSON_KEY_REPEATED", cause, place, "Join the two.")
        found[key] = value
    return found


def loads(text: str, place: str, *, exact: bool = False) -> Any:
    plain = as_plain_json(text)
    try:
        value = json.loads(
            plain,
            parse_float=Decimal if exact else float,
            object_pairs_hook=partial(_each_key_once, place),
        )
        # Refuses half a surrogate pair. Those that stand for a file name's raw bytes pass.
        json.dumps(value, ensure_ascii=False, default=str).encode(errors="surrogateescape")
    except json.JSONDecodeError as error:
        place = f"{place}, line {error.lineno}, column {error.colno}"
        cause = f"not JSON: {error.msg.removesuffix(' at').lower()}"
        raise ConfigError("JSON_INVALID", cause, place, "Mend the text there.") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError("JSON_INVALID", str(error), place, "Mend the file.") from None
    return value


def read(path: Path, *, exact: bool = False) -> Any:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ConfigError("FILE_UNREADABLE", reason(error), str(path), "Check the path.") from None
    except UnicodeDecodeError as error:
        cause = f"byte {error.start} is not UTF-8"
        raise ConfigError("FILE_NOT_UTF8", cause, str(path), "Save it as UTF-8.") from None
    return loads(text, str(path), exact=exact)


class Noted(msgspec.Struct, frozen=True):
    """A value with a comment above it."""

    value: Any
    comment: str


def without_notes(value: Any) -> Any:
    """What `dumps` of it would be read back as."""
    if isinstance(value, Noted):
        return without_notes(value.value)
    if isinstance(value, dict):
        return {key: without_notes(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [without_notes(one) for one in value]
    return value


def dumps(value: Any) -> str:
    return "\n".join(member_lines("", value, "", last=True)) + "\n"


def _has_notes(value: Any) -> bool:
    children = value.values() if isinstance(value, dict) else value
    return isinstance(value, Noted) or (
        isinstance(value, dict | list) and any(map(_has_notes, children))
    )


def member_lines(lead: str, value: Any, indent: str, *, last: bool) -> Iterator[str]:
    if isinstance(value, Noted):
        for line in value.comment.splitlines():
            # A line that goes on is indented further than where it began.
            more = f"{indent}// " + " " * (len(line) - len(line.lstrip()) + 2)
            yield from _wrapped(line, initial_indent=f"{indent}// ", subsequent_indent=more)
        yield from member_lines(lead, value.value, indent, last=last)
        return
    comma = "" if last else ","
    if not _has_notes(value):
        line = f"{indent}{lead}{json.dumps(value, ensure_ascii=False)}{comma}"
        if len(line) <= _LINE_WIDTH or not isinstance(value, dict | list):
            yield line
            return
    if isinstance(value, dict):
        brackets = "{}"
        members = [(json.dumps(key, ensure_ascii=False) + ": ", value[key]) for key in value]
    else:
        brackets, members = "[]", [("", item) for item in value]
    yield f"{indent}{lead}{brackets[0]}"
    for number, (key, member) in enumerate(members, 1):
        yield from member_lines(key, member, indent + "  ", last=number == len(members))
    yield f"{indent}{brackets[1]}{comma}"
