"""The index: which records are duplicates or share a subject, and where each link key leads.

A row is a subject or a key, a value, and then the record's position and digest. Sorting the rows
brings those of one subject or key together. A record with an identity is hashed only once it has
been seen to share its subject.
"""

import struct
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from squashage.identity.content import DIGEST_BYTES
from squashage.identity.table import Table, start_row
from squashage.model.sizes import Size
from squashage.rdf.buffer import Buffer
from squashage.workers.external_sort import Run, sorted_run

POSITION = struct.Struct(">II")
BETWEEN = b"\xfd"
KEYS, SUBJECTS = "keys.index", "subjects.index"
NO_FIELDS: dict[str, Any] = {}
NOT_HASHED = bytes(DIGEST_BYTES)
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


def standing_of(had_a_slash: bool, version: str, contents: str) -> bytes:
    """What settles a record's claim to a subject that others have too."""
    said = (b"/" if had_a_slash else b"", version.encode(errors="replace"), contents.encode())
    return BETWEEN + BETWEEN.join(said)


class IndexRows:
    """Gathers one batch's rows."""

    def __init__(self, batch: int) -> None:
        self._batch: Size = batch
        self._subjects: list[bytes] = []
        self._keys: list[bytes] = []
        self._row = Buffer()
        self._class_name = ""
        self._class_bytes = b""

    def add(
        self, ordinal: Size, digest: bytes, target: Target, keys: list[str], standing: bytes
    ) -> None:
        """`standing` is from `standing_of`, or empty if there is nothing to say."""
        if target.class_name is not self._class_name:
            self._class_name, self._class_bytes = target.class_name, target.class_name.encode()
        row: Buffer = self._row
        start_row(target.subject, row)
        row.add(self._class_bytes)
        row.add(standing)
        self._subjects.append(self._ended(ordinal, digest))
        fields: bytes = _encode(target.fields) if target.fields and keys else b""
        key: str
        for key in keys:
            start_row(key.encode(), row)
            row.add(target.subject)
            row.add(BETWEEN)
            row.add(self._class_bytes)
            row.add(BETWEEN)
            row.add(fields)
            self._keys.append(self._ended(ordinal, digest))

    def _ended(self, ordinal: Size, digest: bytes) -> bytes:
        self._row.add_word(self._batch)
        self._row.add_word(ordinal)
        self._row.add(digest)
        return self._row.content()

    def finish(self) -> IndexPart:
        return IndexPart(sorted_run(self._subjects), sorted_run(self._keys), len(self._keys))


class Index:
    """A worker's way into the tables."""

    def __init__(self, folder: Path) -> None:
        self._keys = Table(folder / KEYS)
        self._subjects = Table(folder / SUBJECTS)
        self._class_names: dict[bytes, str] = {}

    def find(self, key: str) -> Target | None:
        value: bytes | None = self._keys.get(key.encode())
        if value is None:
            return None
        if not value:
            return AMBIGUOUS
        subject, class_name, fields = value.split(BETWEEN)
        name = self._class_names.get(class_name)
        if name is None:
            name = self._class_names[class_name] = class_name.decode()
        return Target(subject, name, _decode(fields) if fields else NO_FIELDS)

    def has_subject(self, iri: str) -> bool:
        return self._subjects.get(iri.encode()) is not None
