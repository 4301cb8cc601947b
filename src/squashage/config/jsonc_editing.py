"""Changing JSON with comments. All else stays as it was typed, and no user's comment is lost."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from squashage.config import jsonc

Path = Sequence[str | int]
"""Keys and positions, from the outermost value."""

_BETWEEN = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"[ \t]*")
_GUESSED = re.compile(
    r"^[ \t]*// (?:.*\n(?:[ \t]*//   .*\n)*?[ \t]*//   For: |Identity: ).*\n(?:[ \t]*//   .*\n)*",
    re.MULTILINE,
)
"""A comment in which the survey gives its evidence."""
_decode_at = json.JSONDecoder().raw_decode


class _Span(NamedTuple):
    """Where a value lies in the text."""

    start: int
    end: int
    key_start: int
    """For an array's item, its own."""


def with_items(text: str, path: Path, items: list[Any], *, first: bool = False) -> str:
    """Adds to the list at `path`. It is made if it is missing, or if one value is there."""
    if _find(text, path)[1]:
        return with_value(text, path, items)
    text = as_a_list(text, path)
    return _insert(text, _find(text, path)[0], [("", item) for item in items], first=first)


def as_a_list(text: str, path: Path) -> str:
    """Puts brackets around a single value."""
    span, missing = _find(text, path)
    if missing or text[span.start] == "[":
        return text
    return f"{text[: span.start]}[{text[span.start : span.end]}]{text[span.end :]}"


def with_value(text: str, path: Path, value: Any) -> str:
    span, missing = _find(text, path)
    if missing:
        for key in reversed(missing[1:]):
            value = {key: value}
        lead = f"{json.dumps(missing[0], ensure_ascii=False)}: "
        return _insert(text, span, [(lead, value)], first=False)
    indent = _indent_at(text, span.start)
    lines = _newline(text).join(jsonc.member_lines("", value, indent, last=True)).lstrip()
    lead = _comments_of(text, span) + text[span.key_start : span.start]
    return text[: span.key_start] + lead + lines + text[span.end :]


def with_key(text: str, path: Path, key: str) -> str:
    """Gives a member another key."""
    start = _find(text, path)[0].key_start
    return text[:start] + json.dumps(key, ensure_ascii=False) + text[_decode_at(text, start)[1] :]


def without(text: str, path: Path) -> str:
    """The survey's comment on the value goes with it."""
    span, missing = _find(text, path)
    if missing:
        return text
    bare, kept = jsonc.without_comments(text), _comments_of(text, span)
    before, after = text[: span.key_start], text[span.end :]
    following = len(bare) - len(bare[span.end :].lstrip())
    preceding = len(bare[: span.key_start].rstrip()) - 1
    if bare[following] == ",":
        after = text[span.end : following] + text[following + 1 :]
    elif bare[preceding] == ",":
        before = before[:preceding] + before[preceding + 1 :]
    for evidence in _GUESSED.finditer(before):
        if not before[evidence.end() :].strip():
            before = before[: evidence.start()] + before[evidence.end() :]
    before += kept
    line_start, (rest_of_line, _, later) = before.rfind("\n") + 1, after.partition("\n")
    if not before[line_start:].strip() and not rest_of_line.strip():
        return before[:line_start] + later
    return before + after.lstrip(" ")


def with_evidence_changed(text: str, change: Callable[[str], str]) -> str:
    """In the survey's own comments."""
    return _GUESSED.sub(lambda found: change(found[0]), text)


def _comments_of(text: str, span: _Span) -> str:
    """The user's own, from inside a value that goes. Each is on a line of its own."""
    inside = _GUESSED.sub("", text[span.start : span.end])
    after = _newline(text) + _indent_at(text, span.key_start)
    return "".join(comment.rstrip("\r") + after for comment in jsonc.comments_in(inside))


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _indent_at(text: str, position: int) -> str:
    line_start = text.rfind("\n", 0, position) + 1
    return text[line_start : _after(_INDENT, text, line_start)]


def _find(text: str, path: Path) -> tuple[_Span, Path]:
    """The last value on the path that is there, and what is left of the path. `null` is not."""
    plain = jsonc.as_plain_json(text)
    start = plain.index("{")
    span = _Span(start, _decode_at(plain, start)[1], start)
    for depth, step in enumerate(path):
        inner = _members(plain, span).get(step)
        # Of two members with one key the later counts, so a `null` can stay where it is.
        if inner is None or plain.startswith("null", inner.start):
            return span, path[depth:]
        span = inner
    return span, ()


def _members(plain: str, holder: _Span) -> dict[str | int, _Span]:
    values: list[tuple[Any, _Span]] = []
    position = holder.start + 1
    while (position := _after(_BETWEEN, plain, position)) < holder.end - 1:
        value, end = _decode_at(plain, position)
        values.append((value, _Span(position, end, position)))
        position = end
    if plain[holder.start] == "[":
        return {number: span for number, (_, span) in enumerate(values)}
    pairs = zip(values[::2], values[1::2], strict=True)
    return {key: span._replace(key_start=its.start) for (key, its), (_, span) in pairs}


def _after(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _insert(text: str, holder: _Span, members: list[tuple[str, Any]], *, first: bool) -> str:
    newline, indent = _newline(text), _indent_at(text, holder.start)
    inside = jsonc.without_comments(text)[holder.start + 1 : holder.end - 1].rstrip()
    ends_the_holder = not (first and inside)
    lines = ""
    for number, (lead, value) in enumerate(members):
        is_last = ends_the_holder and number == len(members) - 1
        own = jsonc.member_lines(lead, value, indent + "  ", last=is_last)
        lines += "".join(newline + line for line in own)
    if not ends_the_holder:
        before, after = text[: holder.start + 1], text[holder.start + 1 :]
        return before + lines + ("" if after[0] in "\r\n" else f"{newline}{indent}  ") + after
    # The comma goes right behind the last value, and the new lines behind any comment on it.
    last_value = holder.start + 1 + len(inside)
    comma = "," if inside and not inside.endswith(",") else ""
    end = len(text[: holder.end - 1].rstrip())
    closing = text[end:] if "\n" in text[end : holder.end] else newline + indent + text[end:]
    return text[:last_value] + comma + text[last_value:end] + lines + closing
