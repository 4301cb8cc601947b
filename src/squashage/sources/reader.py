"""From a batch to its records.

A piece is first decoded whole, which is the fast way. Only if that fails is it cut down to
single values, so that a fault costs the value that holds it and no other.
"""

import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from squashage.records.record import Failure, Record
from squashage.records.values import TYPE_NAMES
from squashage.sources import decoding, envelopes
from squashage.sources.batches import Batch, scan
from squashage.sources.cutter import BYTE_ORDER_MARK, Cutter, Kind, Piece, is_json_lines, wrapped
from squashage.sources.decoding import decode, explain, unreadable
from squashage.sources.envelopes import Routes, Unwrapping
from squashage.sources.scanner import Scanner

_Found = tuple[int | None, str, Any]
"""A record's line, the pointer that led to it, and its value or its `Failure`."""

_BETWEEN_VALUES = re.compile(rb"(?<=[}\]])[ \t\r]*\n\s*?(?=[{\[])")


class Reader:
    def __init__(self, routes: Routes) -> None:
        self._routes = routes
        self.pointers_fit = False
        self.left_out: Counter[str] = Counter()
        """What unwrapping the envelopes left out, by pointer."""

    def records(self, batch: Batch) -> Iterator[Record]:
        return islice(self._records(batch), batch.limit)

    def _records(self, batch: Batch) -> Iterator[Record]:
        for file in batch.files:
            piece = batch.piece or Piece(Kind.FILE, 0, file.size, 1)
            with scan(file) as scanner:
                text = piece.read(scanner)
            name = file.name
            found = enumerate(self._piece(piece, text), batch.records_before + 1)
            for number, (line, origin, value) in found:
                if type(value) is dict:
                    yield Record(name, number, line, origin, value)
                elif type(value) is Failure:
                    yield Record(name, number, line, origin, None, value)
                else:
                    yield Record(name, number, line, origin, value, _not_an_object(value))

    def _piece(self, piece: Piece, text: bytes) -> Iterator[_Found]:
        kind = piece.kind
        if kind is Kind.FILE:
            return self._file(text)
        if kind is Kind.LINES:
            return self._lines(text, piece.line)
        if kind is Kind.VALUES:
            return self._values(text, piece.line)
        if kind is Kind.LEFT_OUT:
            self.left_out[piece.path] += 1
            return iter(())
        if kind in (Kind.TOO_LARGE, Kind.UNCLOSED, Kind.FOREIGN):
            return iter([(piece.line, "", _refusal(piece, text))])
        return self._decoded(piece, text)

    def _file(self, text: bytes) -> Iterator[_Found]:
        plain = text.removeprefix(BYTE_ORDER_MARK)
        try:
            return self._top(decode(plain), None)
        except ValueError:
            if decoding.foreign_encoding(text):
                return self._piece(Piece(Kind.FOREIGN, 0, len(text), 1), text)
            return self._lines(plain, 1) if is_json_lines(plain) else self._values(plain, 1)

    def _top(self, value: Any, line: int | None) -> Iterator[_Found]:
        if self._routes and type(value) in (dict, list):
            walk = Unwrapping()
            found = [(line, *record) for record in walk.records(value, self._routes, "")]
            if walk.fits:
                self.pointers_fit = True
                self.left_out += walk.left_out
                return iter(found)
        return ((line, "", record) for record in (value if type(value) is list else (value,)))

    def _lines(self, text: bytes, first_line: int) -> Iterator[_Found]:
        plain = not self._routes
        for number, line in enumerate(text.split(b"\n"), first_line):
            try:
                value = decode(line)
            except ValueError as error:
                if line.strip():
                    yield from self._bad_line(line, number, error)
                continue
            if plain and type(value) is dict:
                yield number, "", value
            else:
                yield from self._top(value, number)

    def _bad_line(self, line: bytes, number: int, error: ValueError) -> Iterator[_Found]:
        # Joining files leaves two values on a line, or a byte order mark at its start.
        rest = line.removeprefix(BYTE_ORDER_MARK)
        if rest is not line or "trailing characters" in str(error):
            found = list(self._one_by_one(rest, number))
            if not any(type(value) is Failure for _, _, value in found):
                yield from ((number, origin, value) for _, origin, value in found)
                return
        yield number, "", explain(error, line, number)

    def _values(self, text: bytes, line: int) -> Iterator[_Found]:
        start = 0
        for end in [*(gap.end() for gap in _BETWEEN_VALUES.finditer(text)), len(text)]:
            part = text[start:end]
            try:
                value = decode(part)
            except ValueError:
                yield from self._one_by_one(part, line)
            else:
                yield from self._top(value, None)
            start, line = end, line + part.count(b"\n")

    def _one_by_one(self, text: bytes, line: int) -> Iterator[_Found]:
        return self._recut(text, self._cutter(text, line).one_by_one())

    def _cutter(self, text: bytes, line: int) -> Cutter:
        return Cutter(Scanner(io.BytesIO(text), 0, len(text)), 0, self._routes, line)

    def _recut(self, text: bytes, pieces: Iterator[Piece]) -> Iterator[_Found]:
        for piece in pieces:
            yield from self._piece(piece, text[piece.start : piece.end])

    def _decoded(self, piece: Piece, text: bytes) -> Iterator[_Found]:
        is_run = piece.kind in (Kind.ELEMENTS, Kind.MEMBERS)
        route = envelopes.arrived(piece.routes)
        origin = route.origin if route else ""
        # The cutter follows pointers into a value only if one of them fits.
        self.pointers_fit |= any(route.origin for route in piece.routes)
        text = wrapped(piece, text)
        try:
            value = decode(text)
        except ValueError as error:
            if is_run:
                pieces = self._cutter(text, piece.line).container(0, piece.routes, piece.path)
                yield from self._recut(text, pieces)
            else:
                yield piece.line, origin, explain(error, text, piece.line)
            return
        del text
        if piece.kind is Kind.TOP:
            yield from self._top(value, None)
        elif piece.kind is Kind.RECORD:
            yield None, origin, value
        else:
            walk = Unwrapping()
            inside = walk.children if is_run and not route else walk.records
            for origin, record in inside(value, piece.routes, piece.path):
                yield None, origin, record
            self.left_out += walk.left_out


def _not_an_object(value: Any) -> Failure:
    if type(value) is str and value.startswith(decoding.NOT_JSON):
        message = f"{value.partition('): ')[0]}). Turn it into a string, number, list or dict."
        return Failure("parse", "RECORD_NOT_JSON", message)
    message = f"a record must be an object, and this is of type {TYPE_NAMES[type(value)]}."
    return Failure("parse", "JSON_READ_NON_OBJECT", f"{message} Remove it, or set input.records.")


def _refusal(piece: Piece, text: bytes) -> Failure:
    if piece.kind is Kind.TOO_LARGE:
        code = "RECORD_TOO_LARGE"
        message = (
            f"the record is over {decoding.LARGEST_RECORD >> 20} MiB. "
            "If it is an envelope, point at its records with --records or input.records."
        )
    elif piece.kind is Kind.FOREIGN:
        code = "JSON_NOT_UTF8"
        message = f"the file looks like {decoding.foreign_encoding(text)}. Save it as UTF-8."
    else:
        code = "JSON_CUT_OFF"
        message = "the text is cut off, or a bracket is never closed. Fetch or export it again."
    return unreadable(code, message, text, (piece.start, piece.end))
