"""From a batch to its records.

A piece is first decoded whole, which is the fast way. Only if that fails is it cut down to
single values, so that a fault costs the value that holds it and no other.
"""

import io
import re
from collections.abc import Iterator
from hashlib import sha256
from itertools import islice
from typing import Any

from jiter import from_json
from msgspec.structs import replace

from squashage.model import pointers
from squashage.model.pointers import ABSENT, ANY
from squashage.model.record import Failure, Record
from squashage.model.sizes import Size
from squashage.model.trees import values_in
from squashage.model.values import TYPE_NAMES, encode
from squashage.sources import faulty_rows
from squashage.sources.batches import Batch, read_piece
from squashage.sources.equal_files import DIGEST_BYTES
from squashage.sources.files import Rows
from squashage.sources.json_text import decoding
from squashage.sources.json_text.cutter import Cutter
from squashage.sources.json_text.decoding import decode, explain, unreadable
from squashage.sources.json_text.heads import BYTE_ORDER_MARK, is_json_lines, refusal_of
from squashage.sources.json_text.pieces import REFUSED, Kind, Piece, wrapped
from squashage.sources.json_text.recoding import as_plain_json
from squashage.sources.json_text.scanner import Scanner
from squashage.sources.json_text.skimmer import Skimmer
from squashage.sources.shaping import credentials, envelopes
from squashage.sources.shaping.envelopes import Leftover, Unwrapping
from squashage.sources.shaping.families import Families, Meeting
from squashage.sources.shaping.leftovers import LARGEST_KEPT, Leftovers
from squashage.sources.shaping.reshaping import HEADER, Reshaper
from squashage.sources.shaping.tables import TOP_LEVEL, FileLayout, Reading, Route, Skeleton

_Found = tuple[int | None, Route, Any]
"""A record's line, the route that led to it, and its value or its `Failure`."""

_OF_A_FAMILY = (dict, Skeleton)
_BETWEEN_VALUES = re.compile(rb"(?<=[}\]])[ \t\r]*\n\s*?(?=[{\[])")


class Reader:
    """Reads one batch, and notes what the run will want to say of the reading."""

    def __init__(
        self, reading: Reading, meet: Meeting | None = None, may_leave_out: bool = True
    ) -> None:
        """`may_leave_out` if its caller may mark a parent so."""
        self._may_leave_out = may_leave_out
        self._reading = reading
        self._meet = meet
        self._file_name = ""
        self._rows: Rows | None = None
        self._has_envelopes = False
        """Whether a pointer has fitted a value of that file."""
        self._layout = FileLayout()
        self.reshaper = Reshaper()
        self.leftovers = Leftovers(keeps_values=reading.keeps_envelope)
        self.repeated_keys: list[str] = []
        self.may_repeat_keys = True
        """An earlier pass may have seen that it has none twice, which is slow to check."""
        self.skimmer: Skimmer | None = None
        """If it is set, a record may have only the keys that it was given."""
        self._skimmer_of_file: Skimmer | None = None
        """The same, while the file at hand has its records at the top and as they are."""
        self.digests: list[tuple[str, bytes]] | None = None
        """If it is a list, it gets the name and the hash of each piece that may be a copy."""
        self.pointers_fit = False
        self.filtered = 0
        """The records that `input.where` left out."""
        self.values_filtered = 0

    def records(self, batch: Batch) -> Iterator[Record]:
        records = self._records(batch)
        if self._reading.where is not None or (self._reading.edges and self._may_leave_out):
            records = filter(self._is_wanted, records)
        return records if batch.limit is None else islice(records, batch.limit)

    def _is_wanted(self, record: Record) -> bool:
        if record.failure is not None or self._passes(record):
            return True
        self.filtered += 1
        self.values_filtered += values_in(record.data)
        return False

    def _passes(self, record: Record) -> bool:
        """A record that is left out takes those inside it along."""
        where, used = self._reading.where, self.reshaper.used
        passes: bool = record.inside is None or not record.inside.parent.is_left_out
        if passes and where is not None:
            for place, steps in self._reading.where_paths.items():
                if place not in used and pointers.resolve(record.data, steps) is not ABSENT:
                    used.add(place)
            passes = bool(where(record.data))
        if record.as_parent is not None:
            record.as_parent.is_left_out = not passes
        return passes

    def _meet_parent(self, record: Record, offset: int) -> None:
        if record.failure is None and self._passes(record) and self._meet is not None:
            self._meet(record, offset)

    def _records(self, batch: Batch) -> Iterator[Record]:
        used, failures = self.reshaper.used, 0
        families = Families(self.reshaper, self.leftovers, self._meet_parent)
        for file in batch.files:
            piece = batch.piece or Piece(Kind.FILE, 0, file.size, 1)
            text = read_piece(file, piece)
            name: str = file.name
            self._file_name = name
            self._layout, self._has_envelopes = self._reading.layout_of(name), False
            may_skim: bool = self._layout.has_bare_records and self._reading.where is None
            self._skimmer_of_file = self.skimmer if may_skim else None
            number: Size = batch.records_before
            rows = self._rows = file.rows
            has_no_lines: bool = rows is not None and not rows.keep_their_lines
            for line, route, value in self._piece(piece, text):
                line = None if has_no_lines else line
                if route is TOP_LEVEL and type(value) is dict:
                    number += 1
                    yield Record(name, number, line, "", value)
                    continue
                table, data = route.table, value
                if route is not TOP_LEVEL:
                    used.add(table.place)
                    if table.has_family and (route.parent or type(value) in _OF_A_FAMILY):
                        for record in families.records(name, line, route, value):
                            number += 1
                            record.number = number
                            yield record
                            failures += record.failure is not None
                        if failures > self._reading.most_failures:
                            return
                        continue
                    if table.reshapes and type(value) is not Failure:
                        data = self.reshaper.record(value, route, name)
                        if data is HEADER:
                            continue
                    if table.tree is not None and type(data) is dict:
                        for branch in self.reshaper.branches(data, table):
                            number += 1
                            yield Record(name, number, line, table.origin, branch)
                        continue
                number += 1
                if type(data) is dict:
                    yield Record(name, number, line, table.origin, data)
                    continue
                if type(data) is not Failure:
                    yield Record(name, number, line, table.origin, data, _not_an_object(data))
                else:
                    kept = None if data is value else value
                    yield Record(name, number, line, table.origin, kept, data)
                failures += 1
                if failures > self._reading.most_failures:
                    return
            if self.digests is not None and batch.may_hold_a_copy and (batch.piece or number):
                self.digests.append((name, sha256(text).digest()[:DIGEST_BYTES]))

    def _decode(self, text: bytes) -> Any:
        try:
            return from_json(
                text if self._skimmer_of_file is None else self._skimmer_of_file.skim(text),
                float_mode="decimal",
                cache_mode="keys",
                catch_duplicate_keys=self.may_repeat_keys,
            )
        except ValueError:
            return decode(text, self.repeated_keys)

    def _piece(self, piece: Piece, text: bytes) -> Iterator[_Found]:
        kind = piece.kind
        if kind is Kind.FILE and self._rows is None:
            return self._file(text)
        if kind is Kind.FILE or kind is Kind.LINES:
            return self._lines(text, piece.line)
        if kind is Kind.VALUES:
            return self._values(text, piece.line)
        if kind is Kind.LEFT_OUT:
            self.leftovers.add(self._file_name, [_leftover(piece, text)])
            return iter(())
        if piece.skeleton is not None:
            self.pointers_fit |= bool(piece.skeleton.route.table.steps)
            return iter([(None, piece.skeleton.route, piece.skeleton)])
        if kind in REFUSED:
            return iter([(piece.line, TOP_LEVEL, self._refused(piece, text))])
        return self._decoded(piece, text)

    def _refused(self, piece: Piece, text: bytes) -> Failure:
        failure = _refusal(piece, text)
        if piece.kind is Kind.UNCLOSED and piece.under:
            # It is a member of the envelope that is cut off.
            lead = f"{encode(piece.under).decode()}:"
            return replace(
                failure, text=credentials.masked(lead + (failure.text or "")).removeprefix(lead)
            )
        if any(route.table.envelope is not None for route in piece.routes):
            return replace(failure, text=credentials.masked(failure.text or ""))
        return self._with_safe_envelope(failure) if piece.kind is Kind.FOREIGN else failure

    def _with_safe_envelope(self, failure: Failure, is_a_line: bool = False) -> Failure:
        """For a top-level value that did not decode, and so was not parted from its records."""
        tables = [route.table for route in self._layout.routes]
        if self._layout.otherwise.table.envelope is not None:
            tables += self._layout.otherwise.table.holds
        keys = [step for table in tables for step in table.steps if step != ANY]
        text = credentials.masked_around(
            failure.text or "", keys, is_an_envelope=self._has_envelopes or not is_a_line
        )
        return replace(failure, text=text)

    def _file(self, text: bytes) -> Iterator[_Found]:
        plain = as_plain_json(text).removeprefix(BYTE_ORDER_MARK)
        try:
            value = self._decode(plain)
        except ValueError:
            if refusal_of(plain):
                return self._piece(Piece(Kind.FOREIGN, 0, len(plain), 1), plain)
            return self._lines(plain, 1) if is_json_lines(plain) else self._values(plain, 1)
        return self._top(value, None)

    def _top(self, value: Any, line: int | None) -> Iterator[_Found]:
        routes, otherwise = self._layout.routes, self._layout.otherwise
        if routes and type(value) in (dict, list):
            walk = Unwrapping()
            found = [(line, *record) for record in walk.records(value, routes, "")]
            if walk.fits:
                self.pointers_fit = self._has_envelopes = True
                self.leftovers.add(self._file_name, walk.leftovers)
                return iter(found)
            if line is None and credentials.is_an_error(value):
                value = credentials.without_credentials(value, self.leftovers.credentials)
        is_many = type(value) is list and not otherwise.table.has_rows
        return ((line, otherwise, record) for record in (value if is_many else (value,)))

    def _lines(self, text: bytes, first_line: int) -> Iterator[_Found]:
        routes, otherwise = self._layout.routes, self._layout.otherwise
        for number, line in enumerate(io.BytesIO(text), first_line):
            try:
                value = self._decode(line)
            except ValueError:
                if self._rows is not None and line.startswith(faulty_rows.MARK):
                    yield number, TOP_LEVEL, faulty_rows.failure_in(line)
                elif line.strip():
                    yield from self._bad_line(line.removesuffix(b"\n"), number)
                continue
            if not routes and type(value) is dict:
                yield number, otherwise, value
            else:
                yield from self._top(value, number)

    def _bad_line(self, line: bytes, number: int) -> Iterator[_Found]:
        try:
            # Again, since the line's break would count as a part of what is wrong.
            decode(line)
        except ValueError as refusal:
            error = refusal
        # Joining files leaves two values on a line, or a byte order mark at its start.
        rest = line.removeprefix(BYTE_ORDER_MARK)
        if rest is not line or "trailing characters" in str(error):
            found = list(self._one_by_one(rest, number))
            if not any(type(value) is Failure for _, _, value in found):
                yield from ((number, route, value) for _, route, value in found)
                return
        yield number, TOP_LEVEL, self._with_safe_envelope(explain(error, line, number), True)

    def _values(self, text: bytes, line: int) -> Iterator[_Found]:
        start = 0
        for end in [*(gap.end() for gap in _BETWEEN_VALUES.finditer(text)), len(text)]:
            part = text[start:end]
            try:
                value = self._decode(part)
            except ValueError:
                if Scanner(io.BytesIO(text), 0, len(text)).is_in_string(start, end):
                    # That was no gap between values, but a raw line break in a string.
                    yield from self._one_by_one(text[start:], line)
                    return
                yield from self._one_by_one(part, line)
            else:
                yield from self._top(value, None)
            start, line = end, line + part.count(b"\n")

    def _one_by_one(self, text: bytes, line: int) -> Iterator[_Found]:
        return self._recut(text, self._cutter(text, line).one_by_one())

    def _cutter(self, text: bytes, line: int) -> Cutter:
        return Cutter(Scanner(io.BytesIO(text), 0, len(text)), 0, self._layout, line)

    def _recut(self, text: bytes, pieces: Iterator[Piece]) -> Iterator[_Found]:
        scanner = Scanner(io.BytesIO(text), 0, len(text))
        for piece in pieces:
            yield from self._piece(piece, piece.read(scanner))

    def _decoded(self, piece: Piece, text: bytes) -> Iterator[_Found]:
        is_run = piece.kind in (Kind.ELEMENTS, Kind.MEMBERS, Kind.COLUMNS)
        route = envelopes.arrived(piece.routes)
        # The cutter follows pointers into a value only if one of them fits.
        self.pointers_fit |= any(route.table.steps for route in piece.routes)
        text = wrapped(piece, text)
        try:
            value = self._decode(text)
        except ValueError as error:
            pieces = self._smaller_pieces(piece, text) if is_run else None
            if piece.kind is Kind.TOP:
                yield (
                    piece.line,
                    TOP_LEVEL,
                    self._with_safe_envelope(explain(error, text, piece.line)),
                )
            elif pieces is None:
                yield piece.line, route or TOP_LEVEL, explain(error, text, piece.line)
            else:
                yield from self._recut(text, pieces)
            return
        del text
        if piece.kind is Kind.TOP:
            yield from self._top(value, None)
        elif piece.kind is Kind.RECORD:
            yield None, route or TOP_LEVEL, value
        else:
            walk = Unwrapping()
            if is_run and not route:
                found = walk.children(value, piece.routes, piece.path, piece.first, piece.under)
            else:
                found = walk.records(value, piece.routes, piece.path, piece.under)
            for way, record in found:
                yield None, way, record
            self.leftovers.add(self._file_name, walk.leftovers)

    def _smaller_pieces(self, piece: Piece, text: bytes) -> Iterator[Piece] | None:
        """A run that did not decode, child by child. `None` if it is one row already."""
        cutter = self._cutter(text, piece.line)
        if piece.kind is not Kind.COLUMNS:
            return cutter.container(0, piece.routes, piece.path, piece.first, piece.under)
        rows = list(cutter.columns(0, piece.routes, piece.path, piece.first))
        return iter(rows) if len(rows) > 1 else None


def _leftover(piece: Piece, text: bytes) -> Leftover:
    if piece.end - piece.start > LARGEST_KEPT:
        return Leftover(piece.path, is_taken=envelopes.is_all_picked(ABSENT, piece.picked))
    try:
        value = decode(text)
    except ValueError:
        return Leftover(piece.path)
    is_taken = envelopes.is_all_picked(value, piece.picked)
    return Leftover(piece.path, value, piece.under, is_taken=is_taken)


def _not_an_object(value: Any) -> Failure:
    if type(value) is str and value.startswith(decoding.NOT_JSON):
        message = f"{value.partition('): ')[0]}). Turn it into a string, number, list or dict."
        return Failure("parse", "RECORD_NOT_JSON", message)
    message = f"a record must be an object, and this is of type {TYPE_NAMES[type(value)]}."
    fix = "Remove it, or set input.records."
    if type(value) is list:
        fix = "If it is a row, name its cells with 'columns' in input.records."
    return Failure("parse", "JSON_READ_NON_OBJECT", f"{message} {fix}")


def _refusal(piece: Piece, text: bytes) -> Failure:
    if piece.kind in (Kind.TOO_LARGE, Kind.TOO_MANY_VALUES):
        code, excess = "RECORD_TOO_LARGE", f"is over {decoding.LARGEST_RECORD >> 20} MiB"
        if piece.kind is Kind.TOO_MANY_VALUES:
            excess = f"holds more than {decoding.MOST_VALUES:,} values"
        message = (
            f"the record {excess}. Split it. "
            "If it is an envelope, point at its records with --records or input.records."
        )
    elif piece.kind is Kind.OUT_OF_STEP:
        code = "RECORD_TOO_LARGE"
        message = (
            f"the table is over {decoding.LARGEST_RECORD >> 20} MiB, and its columns do not list "
            "the same keys in one order. Save it by rows, or sort each column's keys."
        )
    elif piece.kind is Kind.FOREIGN and (refusal := refusal_of(text)):
        code, message = refusal.code, refusal.message
    else:
        code = "JSON_CUT_OFF"
        message = "the text is cut off, or lacks a closing quote or bracket. Export it again."
    return unreadable(code, message, text, (piece.start, piece.end))
