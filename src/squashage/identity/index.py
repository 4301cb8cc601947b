"""The index: which records are duplicates or share a subject, and where each link key leads.

A row is a subject or a key, then the record's position and digest, and then a value. Sorting the
rows brings those of one subject or key together, in the order of the input.
"""

import struct
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from squashage.identity.content import DIGEST_BYTES, hashed_subject
from squashage.identity.table import CHECKSUM_BYTES, END_OF_KEY, Table, TableWriter, sortable
from squashage.identity.verdicts import Verdict
from squashage.model.sizes import Size
from squashage.workers.external_sort import ExternalSort, Run, sorted_run

_POSITION = struct.Struct(">II")
_DIGEST_AT = _POSITION.size
_VALUE_AT = _DIGEST_AT + DIGEST_BYTES
_BETWEEN = b"\xfd"
_KEYS, _SUBJECTS = "keys.index", "subjects.index"
_NO_FIELDS: dict[str, Any] = {}
_pack_position = _POSITION.pack
_encode, _decode = msgspec.json.encode, msgspec.json.decode


class Target:
    """A record that a link can lead to."""

    def __init__(self, subject: bytes, class_name: str, fields: dict[str, Any]) -> None:
        self.subject = subject
        self.class_name = class_name
        self.fields = fields
        """What stubs may repeat."""


AMBIGUOUS = Target(b"", "", {})


class IndexPart(NamedTuple):
    """One batch's rows, sorted."""

    subjects: Run
    keys: Run
    key_count: int


class IndexRows:
    """Gathers one batch's rows."""

    def __init__(self, batch: int) -> None:
        self._batch = batch
        self._subjects: list[bytes] = []
        self._keys: list[bytes] = []

    def add(self, ordinal: int, digest: bytes, target: Target, keys: list[str]) -> None:
        common: bytes = _pack_position(self._batch, ordinal) + digest
        class_name: bytes = target.class_name.encode()
        self._subjects.append(b"".join([sortable(target.subject), common, class_name]))
        fields: bytes = _encode(target.fields) if target.fields else b""
        key: str
        for key in keys:
            row = [
                sortable(key.encode()),
                common,
                target.subject,
                _BETWEEN,
                class_name,
                _BETWEEN,
                fields,
            ]
            self._keys.append(b"".join(row))

    def finish(self) -> IndexPart:
        return IndexPart(sorted_run(self._subjects), sorted_run(self._keys), len(self._keys))


class _Groups:
    """Takes sorted rows apart: each subject or key, with the rest of each of its rows."""

    def __init__(self, rows: ExternalSort) -> None:
        self._blocks = rows.blocks()
        self._block: list[bytes] = next(self._blocks, [])
        self._position: Size = 0
        self.head = b""
        self.rests: list[bytes] = []

    def advance(self) -> bool:
        if not self._block:
            return False
        row: bytes = self._block[self._position]
        size: Size = row.find(END_OF_KEY, CHECKSUM_BYTES) + 1
        self.head, self.rests = row[:size], []
        while row.startswith(self.head):
            self.rests.append(row[size:])
            self._position += 1
            if self._position == len(self._block):
                self._block, self._position = next(self._blocks, []), 0
            row = self._block[self._position] if self._block else b""
        return True


class IndexBuilder:
    """Takes every batch's rows, settles the verdicts, and writes the tables for the workers."""

    def __init__(self, folder: Path, on_collision: str, instances: str) -> None:
        self._folder = folder
        self._on_collision = on_collision
        self._instances = instances
        self._subjects = ExternalSort(folder / "subjects.runs")
        self._keys = ExternalSort(folder / "keys.runs")
        self._key_count = 0
        self._counts: list[int] = []
        self.verdicts: dict[int, bytearray] = {}
        """For each batch that has any verdict but `ALONE`, a byte for each record."""

    def add(self, part: IndexPart, records: int) -> None:
        self._subjects.add(part.subjects)
        self._keys.add(part.keys)
        self._key_count += part.key_count
        self._counts.append(records)

    def finish(self, keeps_subjects: bool) -> list[Path]:
        table: TableWriter = TableWriter(
            self._folder / _SUBJECTS, sum(self._counts) * keeps_subjects
        )
        groups: _Groups = _Groups(self._subjects)
        while groups.advance():
            if len(groups.rests) > 1:
                self._judge(groups.rests)
            if keeps_subjects:
                table.add(groups.head, b"")
        table.close()

        table, groups = TableWriter(self._folder / _KEYS, self._key_count), _Groups(self._keys)
        while groups.advance():
            target = self._only_target(groups.rests)
            if target is not None:
                table.add(groups.head, target)
        table.close()
        return [self._folder / _SUBJECTS, self._folder / _KEYS]

    def _judge(self, rests: list[bytes]) -> None:
        """Of the records that have one subject."""
        distinct: dict[bytes, bytes] = {}
        for rest in rests:
            if distinct.setdefault(rest[_DIGEST_AT:], rest) is not rest:
                self._set(rest, Verdict.DUPLICATE)
        different = list(distinct.values())
        if len(different) == 1:
            return
        if self._on_collision == "merge":
            one_class = len({rest[_VALUE_AT:] for rest in different}) == 1
            verdict = Verdict.MERGED if one_class else Verdict.MIXED
        else:
            verdict = Verdict.SEPARATED if self._on_collision == "separate" else Verdict.REFUSED
            del different[0]
        for rest in different:
            self._set(rest, verdict)

    def _set(self, rest: bytes, verdict: Verdict) -> None:
        batch, ordinal = _POSITION.unpack_from(rest)
        if batch not in self.verdicts:
            self.verdicts[batch] = bytearray(self._counts[batch])
        self.verdicts[batch][ordinal] = verdict

    def _only_target(self, rests: list[bytes]) -> bytes | None:
        """Of the records that have one key. Empty if it is ambiguous; `None` if none is written."""
        first: bytes | None = None
        for rest in rests:
            target: bytes | None = self._as_written(rest)
            if first is None:
                first = target
            elif (
                target is not None and target.partition(_BETWEEN)[0] != first.partition(_BETWEEN)[0]
            ):
                return b""
        return first

    def _as_written(self, rest: bytes) -> bytes | None:
        target: bytes = rest[_VALUE_AT:]
        if not self.verdicts:
            return target
        batch, ordinal = _POSITION.unpack_from(rest)
        verdicts = self.verdicts.get(batch)
        verdict = verdicts[ordinal] if verdicts else 0
        if verdict and verdict == Verdict.SEPARATED:
            subject = hashed_subject(self._instances, rest[_DIGEST_AT:_VALUE_AT])
            return subject.encode() + target[target.find(_BETWEEN) :]
        return None if verdict and verdict in (Verdict.DUPLICATE, Verdict.REFUSED) else target


class Index:
    """A worker's way into the tables."""

    def __init__(self, folder: Path) -> None:
        self._keys = Table(folder / _KEYS)
        self._subjects = Table(folder / _SUBJECTS)
        self._class_names: dict[bytes, str] = {}

    def find(self, key: str) -> Target | None:
        value: bytes | None = self._keys.get(key.encode())
        if value is None:
            return None
        if not value:
            return AMBIGUOUS
        subject, class_name, fields = value.split(_BETWEEN)
        name = self._class_names.get(class_name)
        if name is None:
            name = self._class_names[class_name] = class_name.decode()
        return Target(subject, name, _decode(fields) if fields else _NO_FIELDS)

    def has_subject(self, iri: str) -> bool:
        return self._subjects.get(iri.encode()) is not None
