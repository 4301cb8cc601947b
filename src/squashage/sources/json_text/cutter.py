"""Cutting a file into pieces that can each be decoded alone, without decoding it."""

import io
import re
from collections.abc import Generator, Iterator
from functools import partial
from itertools import zip_longest
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import ABSENT, ANY
from squashage.model.values import encode
from squashage.sources.json_text import columns
from squashage.sources.json_text.decoding import DEEPEST_RECORD, LARGEST_RECORD, MOST_VALUES, decode
from squashage.sources.json_text.heads import BYTE_ORDER_MARK, HEAD, is_json_lines, refusal_of
from squashage.sources.json_text.pieces import Kind, Piece, wrapped
from squashage.sources.json_text.scanner import Scanner, key_at
from squashage.sources.json_text.skeletons import OwnMembers
from squashage.sources.shaping import envelopes
from squashage.sources.shaping.nesting import route_into
from squashage.sources.shaping.tables import FileLayout, Route, Routes, Skeleton, Table

_LONGEST_HEAD = 8 << 20
_FEWEST_LINES_JUDGED = 5
_NEWLINE = re.compile(rb"\n")
_OPENER_AT_MARGIN = re.compile(rb"\n[{\[]")
_AFTER_COMMA_OR_OPENER = re.compile(rb"[,\[{:]\s*\Z")
_SINGLE_VALUE = re.compile(rb'["\d-]|true|false|null|NaN|Infinity')
# Valid JSON has a comma wherever a value follows another, so this lies between top-level values.
_BETWEEN_VALUES = re.compile(rb"(?s:.*)[}\]][ \t\r]*\n\s*?(?=[{\[])")


class Cutter:
    """Makes pieces of up to `reach` bytes; a value that is larger gets a piece to itself."""

    def __init__(self, text: Scanner, reach: int, layout: FileLayout, line: int = 1) -> None:
        self._text = text
        self._reach = reach
        self._layout = layout
        self._counted = (0, line)

    def file(self) -> Iterator[Piece]:
        head = self._head()
        start = len(BYTE_ORDER_MARK) if head.startswith(BYTE_ORDER_MARK) else 0
        if refusal_of(head):
            yield self._piece(Kind.FOREIGN, 0, self._text.end)
        elif is_json_lines(head[start:]):
            yield from self.lines(start)
        else:
            yield from self._values(start)

    def _head(self) -> bytes:
        """Enough of the file to tell its layout, also where lines are long."""
        near = Scanner(self._text.file, self._text.base, min(self._text.end, _LONGEST_HEAD))
        size = 0
        for _ in range(_FEWEST_LINES_JUDGED):
            if (newline := near.search(_NEWLINE, size)) == near.end:
                break
            size = newline + 1
        return near.read(0, max(size, HEAD))

    def lines(self, start: int) -> Iterator[Piece]:
        text = self._text
        while start < text.end:
            end = text.search(_NEWLINE, start + self._reach)
            if end - start > 2 * self._reach:
                # The last line is long. It may be an array that is too large to decode whole.
                short_lines_end = start + text.read(start, self._reach).rfind(b"\n") + 1
                yield self._piece(Kind.LINES, start, short_lines_end)
                self._text = Scanner(text.file, text.base, end)
                yield from self._values(short_lines_end)
                self._text = text
            else:
                yield self._piece(Kind.LINES, start, end)
            start = end + 1

    def _values(self, start: int) -> Iterator[Piece]:
        """Top-level values in a row."""
        text = self._text
        while (start := text.skip_space(start)) < text.end:
            block = text.read(start, self._reach)
            last_break = _BETWEEN_VALUES.match(block)
            if start + len(block) == text.end:
                end = text.end
            elif last_break and not text.is_in_string(start, start + last_break.end()):
                end = start + last_break.end()
            else:
                end = self._whole_values_end(start)
            if end > start:
                yield self._piece(Kind.VALUES, start, end)
                start = end
            else:
                start = yield from self._one_value(start)

    def one_by_one(self) -> Iterator[Piece]:
        """Top-level values in a row, with no two in a piece."""
        start = 0
        while (start := self._text.skip_space(start)) < self._text.end:
            start = yield from self._one_value(start)

    def _whole_values_end(self, start: int) -> int:
        """How far values that follow each other on one line go, within reach."""
        near = Scanner(self._text.file, self._text.base, start + self._reach)
        while near.read(opener := near.skip_space(start), 1) in (b"{", b"["):
            end = near.container_end(opener, DEEPEST_RECORD)
            if end is None:
                break
            start = end
        return start

    def _one_value(self, start: int) -> Generator[Piece, None, int]:
        text = self._text
        opener = text.read(start, 1)
        routes, otherwise = self._layout.routes, self._layout.otherwise
        if routes and opener in (b"{", b"["):
            counted = self._counted
            pieces = _Collected(self._enter(start, routes, ""))
            if any(map(self._fits, pieces.all)):
                yield from pieces.all
                return pieces.end or text.end
            self._counted = counted
        if opener == b"[" and not otherwise.table.has_rows:
            return (yield from self.container(start, (otherwise,), "")) or text.end
        if opener == b"{" and otherwise.table.holds:
            return (yield from self._parent(start, otherwise)) or text.end
        end = text.container_end(start, DEEPEST_RECORD) if opener in (b"{", b"[") else None
        end = end or self._next_start(start)
        yield self._piece(Kind.TOP, start, end)
        return end

    def _next_start(self, start: int) -> int:
        """After broken text, the next bracket at the margin that does not look nested."""
        text = self._text
        end = text.search(_OPENER_AT_MARGIN, start)
        while end < text.end:
            before = max(end - 8, start)
            if not _AFTER_COMMA_OR_OPENER.search(text.read(before, end - before)):
                break
            end = text.search(_OPENER_AT_MARGIN, end + 1)
        return end

    def _fits(self, piece: Piece) -> bool:
        """Whether a pointer leads to records in this piece. It stops at the first that does."""
        if piece.kind in (Kind.LEFT_OUT, Kind.UNCLOSED):
            return False
        if envelopes.arrived(piece.routes) or piece.kind in (Kind.COLUMNS, Kind.OUT_OF_STEP):
            return True
        if piece.kind in (Kind.TOO_LARGE, Kind.TOO_MANY_VALUES, Kind.RECORD):
            return False
        walk = envelopes.Unwrapping()
        text = wrapped(piece, piece.read(self._text))
        try:
            value = decode(text)
        except ValueError:
            if piece.kind is Kind.CHILD:
                return False
            # One broken child must not hide the records beside it.
            inner = Cutter(Scanner(io.BytesIO(text), 0, len(text)), 0, self._layout)
            return any(map(inner._fits, inner.container(0, piece.routes, "", piece.first)))
        inside = walk.records if piece.kind is Kind.CHILD else walk.children
        next(inside(value, piece.routes, ""), None)
        return walk.fits

    def _enter(
        self, start: int, routes: Routes, path: str, under: str = ""
    ) -> Generator[Piece, None, int | None]:
        """`container`, for one whose routes have not yet picked up what lies in it."""
        routes = envelopes.look_around(routes, partial(self._decoded_child, start))
        if self._text.read(start, 1) == b"{" and envelopes.at_columns(routes):
            return (yield from self.columns(start, routes, path))
        return (yield from self.container(start, routes, path, under=under))

    def _decoded_child(self, start: int, step: str) -> Any:
        for key, child_start, child_end in children_of(self._text, start):
            if key == step and child_end - child_start <= LARGEST_RECORD:
                try:
                    return decode(self._text.read(child_start, child_end - child_start))
                except ValueError:
                    break
        return ABSENT

    def columns(
        self, start: int, routes: Routes, path: str, first: int = 0
    ) -> Generator[Piece, None, int | None]:
        """Pieces that each hold some rows' cells from every column."""
        text = self._text
        end = text.container_end(start, LARGEST_RECORD)
        members = list(children_of(text, start))
        if end is None or any(key is None for key, _, _ in members):
            yield self._piece(Kind.UNCLOSED, start, end or text.end)
            return end
        found = [member for member in members if text.read(member[1], 1) in (b"[", b"{")]
        runs, length = [], 1
        if found:
            # Each column gives the share of a piece that it has of the table.
            _, widest_start, widest_end = max(found, key=lambda member: member[2] - member[1])
            reach = self._reach * (widest_end - widest_start) // (end - start)
            length = columns.cells_within(text, widest_start, reach)
            runs = [columns.runs_of_cells(text, encode(key), at, length) for key, at, _ in found]
        in_step = [tuple(filter(None, run)) for run in zip_longest(*runs)]
        if in_step[1:] and not all(
            columns.have_the_same_rows(text, cells, first + number * length)
            for number, cells in enumerate(in_step)
        ):
            # A row's cells may then lie anywhere, so the table is one piece.
            in_step = [tuple(own[0]._replace(end=own[-1].end) for own in runs)]
            if end - start > LARGEST_RECORD:
                yield self._piece(Kind.OUT_OF_STEP, start, end)
                return end
        for number, cells in enumerate(in_step):
            size = sum(len(one.lead) + one.end - one.start + 2 for one in cells) - 1
            piece = self._piece(Kind.COLUMNS, start, start + size, routes, path)
            yield piece._replace(first=first + number * length, cells=cells)
        for key, at, stop in (member for member in members if member not in found):
            piece = self._piece(Kind.LEFT_OUT, at, stop, (), path + pointers.spell([key or ""]))
            yield piece._replace(picked=envelopes.picked_from(routes, key or ""))
        return end

    def container(
        self, start: int, routes: Routes, path: str, first: int = 0, under: str = ""
    ) -> Generator[Piece, None, int | None]:
        """The children of what opens here. Returns its end, or `None` if it never closes."""
        text = self._text
        is_array = text.read(start, 1) == b"["
        by_index = is_array and envelopes.has_index(routes) and not envelopes.arrived(routes)
        counts = is_array and envelopes.takes_keys(routes) and not envelopes.arrived(routes)
        position, number = start + 1, first
        while True:
            mark = None if by_index else text.last_mark(position, self._reach)
            if mark is not None:
                kind = Kind.ELEMENTS if is_array else Kind.MEMBERS
                if position == start + 1 or text.skip_space(position) < mark.offset:
                    piece = self._piece(kind, position, mark.offset, routes, path)
                    yield piece._replace(first=number, under=under)
                if counts:
                    number += text.count_children(position, mark) - 1
            else:
                key = number if by_index or counts else ANY if is_array else None
                end = yield from self._child(position, key, routes, path, under)
                if end is None:
                    return None
                if (mark := text.next_mark(end)) is None:
                    end = text.skip_space(end)
                    yield self._piece(Kind.UNCLOSED, end, text.end)
                    return None
                if text.skip_space(end) < mark.offset:
                    stray = (self._layout.otherwise,)
                    yield self._piece(Kind.RECORD, text.skip_space(end), mark.offset, stray)
            if mark.closes:
                return mark.offset + 1
            position, number = mark.offset + 1, number + 1

    def _child(
        self, start: int, key: str | int | None, routes: Routes, path: str, under: str
    ) -> Generator[Piece, None, int | None]:
        """One child, which is an array's if `key` is known. Returns as `container` does."""
        text = self._text
        start = text.skip_space(start)
        if text.read(start, 1) in (b"", b",", b"]", b"}"):
            return start
        kind, in_array = Kind.RECORD, key is not None
        if key is None and (named := key_at(text.read(start, HEAD))):
            key, under, start = named[0], named[0], start + named[1]
        picked = () if key is None else envelopes.picked_from(routes, key)
        if key is not None and not envelopes.arrived(routes):
            path += envelopes.label_of(routes, str(key), in_array=in_array)
            routes = envelopes.step_into(routes, key)
            if not in_array and self._is_about_the_table(start, routes):
                routes = ()
            kind = Kind.CHILD if routes else Kind.LEFT_OUT
        opener = text.read(start, 1)
        route = envelopes.arrived(routes)
        is_record = route is not None and (opener == b"{" or route.table.has_rows)
        if kind is Kind.CHILD and opener in (b"{", b"[") and not is_record:
            return (yield from self._enter(start, routes, path, under))
        if route is not None and route.table.holds and opener == b"{":
            return (yield from self._parent(start, route))
        mark = text.next_mark(start)
        if mark is None and opener in (b"{", b"["):
            end = text.container_end(start, LARGEST_RECORD)
        else:
            end = mark.offset if mark else None
        if end is None:
            # What is cut off may hide records, so it is kept even where no pointer leads.
            unclosed = self._piece(Kind.UNCLOSED, start, text.end)
            yield unclosed._replace(under=under if kind is Kind.LEFT_OUT else "")
        else:
            yield self._piece(kind, start, end, routes, path)._replace(under=under, picked=picked)
        return end

    def _parent(self, start: int, route: Route) -> Generator[Piece, None, int | None]:
        """A piece with a record's own members, and then pieces of the records that it holds."""
        piece = self._piece(Kind.PARENT, start, start, (route,))
        skeleton, inside = Skeleton(route, start, piece.line), []

        def cut(opening: int, table: Table) -> int | None:
            routes, path = (route_into(table, skeleton),), pointers.spell(table.lead)
            if ANY in table.steps:
                pieces = _Collected(self._enter(opening, routes, path))
            else:
                pieces = _Collected(self._child(opening, ANY, routes, path, ""))
            inside.extend(pieces.all)
            return pieces.end

        members = OwnMembers(self._text, cut)
        own, end = members.of(start, route.table.holds)
        if end is None and not inside:
            # A part of a record is kept only for the sake of the whole records in it.
            yield piece._replace(kind=Kind.UNCLOSED, end=self._text.end)
            return None
        refusal = _refusal_for_size(Scanner(io.BytesIO(own), 0, len(own)), 0, members.size)
        if refusal is None:
            skeleton.text, skeleton.contents = own, self._text.digest(start, end or start)
            yield piece._replace(end=start + len(own), skeleton=skeleton)
        else:
            yield piece._replace(kind=refusal, end=end or self._text.end)
        yield from inside
        if members.cut_off_at is not None:
            unclosed = self._piece(Kind.UNCLOSED, members.cut_off_at, self._text.end)
            yield unclosed._replace(routes=(route,))
        return end

    def _is_about_the_table(self, start: int, routes: Routes) -> bool:
        """As `Unwrapping` says of a member that is decoded."""
        if envelopes.at_rows(routes):
            return False
        if envelopes.among_records(routes) and self._text.read(start, 1) == b"[":
            start = self._text.skip_space(start + 1)
        return _SINGLE_VALUE.match(self._text.read(start, 8)) is not None

    def _piece(
        self, kind: Kind, start: int, end: int, routes: Routes = (), path: str = ""
    ) -> Piece:
        if kind in (Kind.TOP, Kind.CHILD, Kind.RECORD):
            kind = _refusal_for_size(self._text, start, end) or kind
        offset, line = self._counted
        line += self._text.line_breaks(offset, start)
        self._counted = (start, line)
        return Piece(kind, start, end, line, routes, path)


def _refusal_for_size(text: Scanner, start: int, end: int) -> Kind | None:
    if end - start > LARGEST_RECORD:
        return Kind.TOO_LARGE
    has_too_many = end - start > MOST_VALUES and text.has_more_values(start, end, MOST_VALUES)
    return Kind.TOO_MANY_VALUES if has_too_many else None


class _Collected:
    """All of a container's pieces, and its end."""

    def __init__(self, pieces: Generator[Piece, None, int | None]) -> None:
        self.end: int | None = None
        self.all = list(self._drain(pieces))

    def _drain(self, pieces: Generator[Piece, None, int | None]) -> Iterator[Piece]:
        self.end = yield from pieces


def children_of(text: Scanner, start: int) -> Iterator[tuple[str | None, int, int]]:
    """The key or position, start and end of each child of the container that opens here."""
    is_array = text.read(start, 1) == b"["
    position = start + 1
    for number, mark in enumerate(text.marks(position)):
        position = text.skip_space(position)
        if position < mark.offset and is_array:
            yield str(number), position, mark.offset
        elif position < mark.offset:
            head = text.read(position, min(mark.offset - position, HEAD))
            key, width = key_at(head) or (None, 0)
            yield key, position + width, mark.offset
        position = mark.offset + 1
