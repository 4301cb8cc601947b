"""Adding to JSON with comments. Text is only ever inserted, so all else stays as it was typed."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from squashage.config import jsonc

Path = Sequence[str | int]
"""Keys and positions, from the outermost value."""

_BETWEEN = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"[ \t]*")
_decode_at = json.JSONDecoder().raw_decode


class _Span(NamedTuple):
    """Where a value lies in the text."""

    start: int
    end: int


def with_items(text: str, path: Path, items: list[Any], *, first: bool = False) -> str:
    """Adds to the list at `path`. It is made if it is missing, or if one value is there."""
    span, missing = _find(text, path)
    if missing:
        value: Any = items
        for key in reversed(missing[1:]):
            value = {key: value}
        return _insert(text, span, [(f"{json.dumps(missing[0])}: ", value)], first=False)
    if text[span.start] != "[":
        text = f"{text[: span.start]}[{text[span.start : span.end]}]{text[span.end :]}"
        span = _Span(span.start, span.end + 2)
    return _insert(text, span, [("", item) for item in items], first=first)


def _find(text: str, path: Path) -> tuple[_Span, Path]:
    """The last value on the path that is there, and what is left of the path. `null` is not."""
    plain = jsonc.as_plain_json(text)
    start = plain.index("{")
    span = _Span(start, _decode_at(plain, start)[1])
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
        values.append((value, _Span(position, end)))
        position = end
    if plain[holder.start] == "[":
        return {number: span for number, (_, span) in enumerate(values)}
    return {key: span for (key, _), (_, span) in zip(values[::2], values[1::2], strict=True)}


def _after(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _insert(text: str, holder: _Span, members: list[tuple[str, Any]], *, first: bool) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    line_start = text.rfind("\n", 0, holder.start) + 1
    indent = text[line_start : _after(_INDENT, text, line_start)]
    inside = jsonc.without_comments(text)[holder.start + 1 : holder.end - 1].rstrip()
    live = [n for n, (_, value) in enumerate(members) if not getattr(value, "doubtful", False)]
    ends_the_holder = not (first and inside)
    lines = ""
    for number, (lead, value) in enumerate(members):
        is_last = ends_the_holder and [number] == live[-1:]
        own = jsonc.member_lines(lead, value, indent + "  ", last=is_last)
        lines += "".join(newline + line for line in own)
    if not ends_the_holder:
        before, after = text[: holder.start + 1], text[holder.start + 1 :]
        return before + lines + ("" if after[0] in "\r\n" else f"{newline}{indent}  ") + after
    # The comma goes right behind the last value, and the new lines behind any comment on it.
    last_value = holder.start + 1 + len(inside)
    comma = "," if live and inside and not inside.endswith(",") else ""
    end = len(text[: holder.end - 1].rstrip())
    closing = text[end:] if "\n" in text[end : holder.end] else newline + indent + text[end:]
    return text[:last_value] + comma + text[last_value:end] + lines + closing
