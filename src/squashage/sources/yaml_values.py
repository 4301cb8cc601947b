"""From YAML's events to JSON values, by the core schema of YAML 1.2.

PyYAML only parses here. Its own values are those of YAML 1.1, and round a decimal's digits.
No tag makes an object.
"""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

import yaml

from squashage.model.values import encode_sorted, text_of
from squashage.sources.json_text.decoding import DEEPEST_RECORD

MOST_REPEATED = 10_000_000
"""How many characters the aliases of one document may stand for, beyond ten times its own."""
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CONSTANTS: dict[str, Any] = {"": None, "~": None} | {
    spelling: value
    for words, value in (
        ("null Null NULL", None),
        ("true True TRUE", True),
        ("false False FALSE", False),
        (".inf .Inf .INF +.inf +.Inf +.INF", Decimal("Infinity")),
        ("-.inf -.Inf -.INF", Decimal("-Infinity")),
        (".nan .NaN .NAN", Decimal("NaN")),
    )
    for spelling in words.split()
}
# With a zero in front it is a code, and would lose that zero as a number.
_INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,4000})|0x[0-9a-fA-F]{1,999}|0o[0-7]{1,999}")
_FRACTION = re.compile(r"[-+]?(?:\.[0-9]+|(?:0|[1-9][0-9]*)(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]{1,3})?")
_TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}
_STARTS_A_DOCUMENT = re.compile(r"---(?:\s|$)")


class Found(NamedTuple):
    """A document, or one object of a document that is a list of them."""

    line: int
    value: Any
    is_a_document: bool
    fault: tuple[str, str, str] | None = None
    """A code, a message and the text, in place of a value."""


class _RefusedError(Exception):
    """Its arguments are a code and a cause."""


def values_of(lines: Iterable[str]) -> Iterator[Found]:
    """Each document is parsed by itself, so that a fault in one costs no other."""
    number = 1
    for text in _documents(lines):
        document = _Document(text)
        try:
            for line, value, is_whole in document.values():
                yield Found(number + line, value, is_whole)
        except (yaml.YAMLError, _RefusedError) as error:
            code, cause = error.args if isinstance(error, _RefusedError) else _said(error, number)
            rest = text.split("\n", document.read_up_to)[-1]
            yield Found(number + document.read_up_to, None, True, (code, cause, rest))
        number += text.count("\n")


def _documents(lines: Iterable[str]) -> Iterator[str]:
    """`---` at a line's start ends a document, whatever comes before it."""
    own: list[str] = []
    has_content = False
    for line in lines:
        if has_content and _STARTS_A_DOCUMENT.match(line):
            yield "".join(own)
            own, has_content = [], False
        own.append(line)
        has_content = has_content or line.lstrip()[:1] not in "#%"
        if line.rstrip() == "...":
            yield "".join(own)
            own, has_content = [], False
    yield "".join(own)


def _said(error: Exception, first_line: int) -> tuple[str, str]:
    mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
    where = f"at line {first_line + mark.line}: " if mark else ""
    return (
        "YAML_INVALID",
        f"{where}not YAML: {problem or str(error).splitlines()[0]}. Mend the text.",
    )


class _Document:
    """Builds the values of one document."""

    def __init__(self, text: str) -> None:
        self._events: Any = yaml.parse(text, _LOADER)
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0
        """In characters, with its aliases written out."""
        self._most = MOST_REPEATED + 10 * len(text)
        self.read_up_to = 0
        """The line on which the value at hand starts."""

    def values(self) -> Iterator[tuple[int, Any, bool]]:
        events = self._events
        event: Any
        for event in (one for one in events if isinstance(one, yaml.NodeEvent)):
            line = event.start_mark.line
            if not isinstance(event, yaml.SequenceStartEvent):
                value = self._node(event, 0)
                yield from [(line, value, True)] if value is not None else ()
                continue
            item = next(events)
            if not isinstance(item, yaml.MappingStartEvent):
                yield line, self._items(item, 0), True
                continue
            while not isinstance(item, yaml.SequenceEndEvent):
                self.read_up_to = item.start_mark.line if item.start_mark else line
                yield self.read_up_to, self._node(item, 1), False
                item = next(events)

    def _node(self, event: Any, depth: int) -> Any:
        before = self._size
        if depth > DEEPEST_RECORD:
            raise _RefusedError("RECORD_TOO_DEEP", f"it nests more than {DEEPEST_RECORD} deep.")
        if isinstance(event, yaml.AliasEvent):
            return self._repeated(event.anchor or "")
        self._size += 1 + len(getattr(event, "value", ""))
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._items(next(self._events), depth)
        else:
            value = self._members(depth)
        if event.tag and event.tag.startswith("!") and event.tag != "!":
            # As CloudFormation's `!Ref Bucket`, where the tag is half of what is said.
            value = {event.tag: value}
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - before
        return value

    def _repeated(self, anchor: str) -> Any:
        if anchor not in self._anchors:
            cause = f"the alias *{anchor} has no anchor before it, or lies inside its own."
            raise _RefusedError("YAML_INVALID", f"{cause} Put quotes around it if it is a text.")
        value, size = self._anchors[anchor]
        self._size += size
        if self._size > self._most:
            cause = f"its aliases stand for more than {self._most:,} characters"
            raise _RefusedError(
                "YAML_ALIASES_TOO_LARGE", f"{cause}. Refer to such values by an id."
            )
        return value

    def _items(self, event: Any, depth: int) -> list[Any]:
        items = []
        while not isinstance(event, yaml.SequenceEndEvent):
            items.append(self._node(event, depth + 1))
            event = next(self._events)
        return items

    def _members(self, depth: int) -> dict[str, Any]:
        """A key that is there twice keeps each value, as it does in JSON."""
        merged: dict[str, Any] = {}
        own: dict[str, list[Any]] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key, value = self._node(event, depth + 1), self._node(next(self._events), depth + 1)
            others = value if type(value) is list else [value]
            as_written = event.value if isinstance(event, yaml.ScalarEvent) else text_of(key)
            is_a_merge = key == "<<" and not getattr(event, "style", None)
            if is_a_merge and all(type(other) is dict for other in others):
                for other in others:
                    merged |= {name: other[name] for name in other if name not in merged}
            else:
                own.setdefault(as_written, []).append(value)
        return merged | {key: _one_or_all(values) for key, values in own.items()}


def _one_or_all(values: list[Any]) -> Any:
    return values if values[1:] and len(set(map(encode_sorted, values))) > 1 else values[0]


def _scalar(event: Any) -> Any:
    text: str = event.value
    if event.tag not in _TYPED_TAGS and (event.style or event.tag):
        return text
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if _INTEGER.fullmatch(text):
        return int(text, 0)
    return Decimal(text) if _FRACTION.fullmatch(text) and not text.isdigit() else text
