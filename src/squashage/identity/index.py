"""The index: which records are duplicates or share a subject, and where each link key leads.

Workers make rows that start with a hash and go on with the record's position. Sorting them brings
the rows of one subject or key together, in the order of the input.
"""

import struct
from collections.abc import Iterator
from enum import IntEnum
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import msgspec

from squashage.identity.content import DIGEST_BYTES, hashed_subject
from squashage.identity.table import HASH_BYTES, Table, key_hash, row, write_table
from squashage.workers.external_sort import Spill

_POSITION = struct.Struct(">II")
_AFTER_POSITION = HASH_BYTES + _POSITION.size
_AFTER_DIGEST = _AFTER_POSITION + DIGEST_BYTES
_hash_of = itemgetter(slice(HASH_BYTES))
_KEYS, _SUBJECTS = "keys.index", "subjects.index"


class Verdict(IntEnum):
    ALONE = 0
    DUPLICATE = 1
    MERGED = 2
    """Other records of its class have its subject."""
    MIXED = 3
    """Records of other classes do."""
    SEPARATED = 4
    REFUSED = 5


class Target(NamedTuple):
    subject: str
    class_name: str
    fields: dict[str, Any]
    """What stubs may repeat."""


AMBIGUOUS = Target("", "", {})
_decode_target = msgspec.msgpack.Decoder(Target).decode
_encode = msgspec.msgpack.encode


class IndexRows:
    """One batch's part of the index."""

    def __init__(self, batch: int) -> None:
        self._batch = batch
        self.subjects: list[bytes] = []
        self.keys: list[bytes] = []

    def add(
        self, ordinal: int, digest: bytes, target: tuple[str, str, Any], keys: list[str]
    ) -> None:
        subject, class_name, _ = target
        common = _POSITION.pack(self._batch, ordinal) + digest
        class_mark = crc32(class_name.encode()).to_bytes(4, "big")
        self.subjects.append(key_hash(subject) + common + class_mark)
        if keys:
            common += _encode(target)
            self.keys += [key_hash(key) + common for key in keys]


class IndexBuilder:
    def __init__(self, folder: Path, on_collision: str, instances: str) -> None:
        self._folder = folder
        self._on_collision = on_collision
        self._instances = instances
        self._subjects = Spill(folder / "subjects.spill")
        self._keys = Spill(folder / "keys.spill")
        self._counts: list[int] = []
        self.verdicts: dict[int, bytearray] = {}
        """For each batch that has any verdict but `ALONE`, a byte for each record."""

    def add(self, rows: IndexRows, records: int) -> None:
        self._subjects.extend(rows.subjects)
        self._keys.extend(rows.keys)
        self._counts.append(records)

    def finish(self, *, keep_subjects: bool) -> list[Path]:
        """Settles the verdicts, and writes the tables that workers will read."""
        subjects = (self._settle(rows, keep_subjects) for rows in self._subjects.drain())
        write_table(self._folder / _SUBJECTS, subjects, self._subjects.count * keep_subjects)
        keys = map(self._one_target_each, self._keys.drain())
        write_table(self._folder / _KEYS, keys, self._keys.count)
        return [self._folder / _SUBJECTS, self._folder / _KEYS]

    def _settle(self, rows: list[bytes], keep: bool) -> list[bytes]:
        hashes = dict.fromkeys(map(_hash_of, rows))
        if len(hashes) < len(rows):
            for _, group in groupby(rows, _hash_of):
                same_subject = list(group)
                if len(same_subject) > 1:
                    self._judge(same_subject)
        return [row(hashed, b"") for hashed in hashes] if keep else []

    def _judge(self, rows: list[bytes]) -> None:
        distinct: dict[bytes, bytes] = {}
        for entry in rows:
            if distinct.setdefault(entry[_AFTER_POSITION:], entry) is not entry:
                self._set(entry, Verdict.DUPLICATE)
        entries = list(distinct.values())
        if len(entries) == 1:
            return
        if self._on_collision == "merge":
            one_class = len({entry[_AFTER_DIGEST:] for entry in entries}) == 1
            verdict = Verdict.MERGED if one_class else Verdict.MIXED
        else:
            verdict = Verdict.SEPARATED if self._on_collision == "separate" else Verdict.REFUSED
            del entries[0]
        for entry in entries:
            self._set(entry, verdict)

    def _set(self, entry: bytes, verdict: Verdict) -> None:
        batch, ordinal = _POSITION.unpack_from(entry, HASH_BYTES)
        if batch not in self.verdicts:
            self.verdicts[batch] = bytearray(self._counts[batch])
        self.verdicts[batch][ordinal] = verdict

    def _in_the_graph(self, rows: list[bytes]) -> Iterator[bytes]:
        for entry in rows:
            batch, ordinal = _POSITION.unpack_from(entry, HASH_BYTES)
            verdict = self.verdicts[batch][ordinal] if batch in self.verdicts else Verdict.ALONE
            if verdict == Verdict.SEPARATED:
                subject = hashed_subject(self._instances, entry[_AFTER_POSITION:_AFTER_DIGEST])
                target = _decode_target(entry[_AFTER_DIGEST:])._replace(subject=subject)
                yield entry[:_AFTER_DIGEST] + _encode(target)
            elif verdict not in (Verdict.DUPLICATE, Verdict.REFUSED):
                yield entry

    def _one_target_each(self, rows: list[bytes]) -> list[bytes]:
        if self.verdicts:
            rows = list(self._in_the_graph(rows))
        if len(set(map(_hash_of, rows))) == len(rows):
            return [row(entry[:HASH_BYTES], entry[_AFTER_DIGEST:]) for entry in rows]
        return [row(hashed, _only_target(group)) for hashed, group in groupby(rows, _hash_of)]


def _only_target(rows: Iterator[bytes]) -> bytes:
    first = next(rows)[_AFTER_DIGEST:]
    for entry in rows:
        if _decode_target(entry[_AFTER_DIGEST:]).subject != _decode_target(first).subject:
            return b""
    return first


class Index:
    def __init__(self, folder: Path) -> None:
        self._keys = Table(folder / _KEYS)
        self._subjects = Table(folder / _SUBJECTS)

    def find(self, key: str) -> Target | None:
        value = self._keys.get(key)
        if value is None:
            return None
        return _decode_target(value) if value else AMBIGUOUS

    def has_subject(self, iri: str) -> bool:
        return self._subjects.get(iri) is not None
