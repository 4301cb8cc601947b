"""A file's top-level values, cut short inside where they are large, so that every table shows."""

import io
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from squashage.model.pointers import ABSENT
from squashage.sources.batches import scan
from squashage.sources.files import InputFile
from squashage.sources.json_text.decoding import DEEPEST_RECORD, decode
from squashage.sources.json_text.heads import BYTE_ORDER_MARK, is_json_lines, refusal_of
from squashage.sources.json_text.recoding import as_plain_json, needs_recoding
from squashage.sources.json_text.scanner import Scanner, key_at
from squashage.survey.layouts.places import KnownRows
from squashage.survey.likeness import are_data, likeness_of

_RUN = 256 << 10
_SHORT_RUN = 8 << 10
_WHOLE_BUDGET = 8 << 20
"""Past this many bytes of one file, its other tables show only their first few records."""
_LONGEST_LINE = 8 << 20
_VALUES = 40
_ROWS, _LARGE_ROWS = 100, 10
_MOST_TABLES = 12_000
_DEEPEST = 8


class Outlines:
    """Reads them, and remembers the last few."""

    def __init__(self) -> None:
        self._files: dict[str, InputFile] = {}
        self._read = lru_cache(maxsize=32)(lambda name: _outline_of(self._files[name]))

    def of(self, file: InputFile) -> list[Any]:
        self._files[file.name] = file
        return self._read(file.name)


def _outline_of(file: InputFile) -> list[Any]:
    with scan(file) as text:
        if file.rows is not None:
            return KnownRows(islice(_rows_in(text), _ROWS))
        if needs_recoding(text.read(0, 4)):
            plain = as_plain_json(text.read(0, file.size))
            return list(_Outliner(Scanner(io.BytesIO(plain), 0, len(plain))).values())
        return list(_Outliner(text).values())


def _rows_in(text: Scanner) -> Iterator[Any]:
    head = text.read(0, _RUN)
    for line in io.BytesIO(head if b"}\n" in head else text.read(0, _LONGEST_LINE)):
        if (row := _decoded(line)) is not ABSENT:
            yield row


def _decoded(text: bytes) -> Any:
    try:
        return decode(text)
    except ValueError:
        return ABSENT


class _Outliner:
    """Outlines one file, within a budget of bytes."""

    def __init__(self, text: Scanner) -> None:
        self._text = text
        self._spent = 0

    def values(self) -> Iterator[Any]:
        text = self._text
        head = text.read(0, _RUN)
        start = len(BYTE_ORDER_MARK) if head.startswith(BYTE_ORDER_MARK) else 0
        if text.end <= _RUN and (whole := _decoded(head[start:])) is not ABSENT:
            yield whole
        elif is_json_lines(head[start:]):
            lines = map(_decoded, head[start:].split(b"\n", _VALUES)[:_VALUES])
            yield from (value for value in lines if value is not ABSENT)
        elif not refusal_of(head):
            yield from self._values_in_a_row(start)

    def _values_in_a_row(self, start: int) -> Iterator[Any]:
        text = self._text
        near = Scanner(text.file, text.base, min(text.end, _LONGEST_LINE))
        for _ in range(_VALUES):
            start = text.skip_space(start)
            if text.read(start, 1) not in (b"{", b"[") or self._spent > _WHOLE_BUDGET:
                return
            end = near.container_end(start, DEEPEST_RECORD) or text.end
            yield self._container(start, end, 0)
            start = end

    def _container(self, start: int, end: int, depth: int) -> Any:
        """As many of its children as show what it is. Those that are broken are left out."""
        text = self._text
        brackets = b"[]" if text.read(start, 1) == b"[" else b"{}"
        children: Any = [] if brackets == b"[]" else {}
        position, broken_until = start + 1, 0
        while position < end and not _is_enough(children, position - start):
            reach = _RUN if self._spent < _WHOLE_BUDGET else _SHORT_RUN
            mark = text.last_mark(position, reach) if position >= broken_until else None
            if mark is not None:
                run = _decoded(
                    brackets[:1] + text.read(position, mark.offset - position) + brackets[1:]
                )
                if run is ABSENT:
                    broken_until = mark.offset
                    continue
                self._spent += mark.offset - position
            else:
                mark = text.next_mark(position)
                run = self._one_child(brackets, position, mark.offset if mark else end, depth)
            if self._spent > _WHOLE_BUDGET and type(run) is dict:
                run = {key: v[:10] if type(v) is list else v for key, v in run.items()}
            if type(run) is list:
                children += run
            else:
                children |= run
            if mark is None or mark.closes:
                break
            position = mark.offset + 1
        return children

    def _one_child(self, brackets: bytes, start: int, end: int, depth: int) -> Any:
        """An array or object with just that child, or with none if it cannot be read."""
        text, is_array = self._text, brackets == b"[]"
        named = ("", 0) if is_array else key_at(text.read(start, min(end - start, 4096)))
        if named is None:
            return {}
        start = text.skip_space(start + named[1])
        if text.read(start, 1) in (b"{", b"[") and depth < _DEEPEST:
            value = self._container(start, end, depth + 1)
        elif end - start <= _RUN:
            value = _decoded(text.read(start, end - start))
        else:
            # Only its size matters.
            value = " " * _RUN
        if value is ABSENT:
            return [] if is_array else {}
        return [value] if is_array else {named[0]: value}


def _is_enough(children: Any, size: int) -> bool:
    """An object of tables is read to its end. Of a table, some records will do."""
    if type(children) is list:
        return len(children) >= _ROWS or (len(children) >= _LARGE_ROWS and size >= _RUN)
    if len(children) < _ROWS:
        return False
    objects = [child for child in children.values() if type(child) is dict]
    are_records = 2 * len(objects) > len(children) and likeness_of(objects) >= 0.5
    return len(children) > _MOST_TABLES or are_records or are_data(children)
