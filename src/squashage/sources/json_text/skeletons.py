"""Parting a large record's own members from the records that it holds, without decoding it."""

from collections.abc import Callable, Sequence

from squashage.model.pointers import ANY
from squashage.model.values import encode
from squashage.sources.json_text.decoding import LARGEST_RECORD
from squashage.sources.json_text.scanner import Scanner, key_at
from squashage.sources.shaping.tables import Table

_LONGEST_KEY = 64 << 10


class OwnMembers:
    """Goes once through an object. `cut` takes each table's start, and returns its end."""

    def __init__(self, text: Scanner, cut: Callable[[int, Table], int | None]) -> None:
        self._text = text
        self._cut = cut
        self.size = 0
        self.cut_off_at: int | None = None
        """The start of a member of its own that never ends."""

    def of(self, start: int, tables: Sequence[Table], depth: int = 0) -> tuple[bytes, int | None]:
        """The object without its tables, and where it ends; `None` if it never does."""
        text, members, position = self._text, [], start + 1
        while True:
            member, end = self._member(position, tables, depth)
            members += [member] if member is not None else []
            mark = None if end is None else text.next_mark(end)
            if end is not None and mark is None:
                self.cut_off_at = text.skip_space(end)
            if end is None or mark is None:
                return b"{%b}" % b",".join(members), None
            if stray := text.read(end, min(mark.offset - end, LARGEST_RECORD)).strip():
                members.append(stray)
            if mark.closes:
                return b"{%b}" % b",".join(members), mark.offset + 1
            position = mark.offset + 1

    def _member(
        self, start: int, tables: Sequence[Table], depth: int
    ) -> tuple[bytes | None, int | None]:
        text = self._text
        key, width = (
            key_at(text.read(start, 256)) or key_at(text.read(start, _LONGEST_KEY)) or ("", 0)
        )
        here = [table for table in tables if width and table.lead[depth] == key]
        opening = text.skip_space(start + width)
        opener = text.read(opening, 1)
        openers = (b"{", b"[") if here and ANY in here[0].steps else (b"{",)
        if here and len(here[0].lead) == depth + 1 and opener in openers:
            return None, self._cut(opening, here[0])
        if here and len(here[0].lead) > depth + 1 and opener == b"{":
            inner, end = self.of(opening, here, depth + 1)
            was_emptied = inner == b"{}" and text.read(text.skip_space(opening + 1), 1) != b"}"
            return None if was_emptied else b"%b:%b" % (encode(key), inner), end
        mark = text.next_mark(start)
        if mark is None:
            self.cut_off_at = text.skip_space(start)
            return None, None
        self.size += mark.offset - start
        fits = self.size <= LARGEST_RECORD
        return text.read(start, mark.offset - start).strip() if fits else None, mark.offset
