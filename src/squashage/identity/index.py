"""The index: which records are duplicates or share a subject, and where each link key leads.

Each record has a row under its subject, with its class and its standing. It has one under each link
key, with its class, the fields that stubs may repeat, and its subject. A row's last cell is the
record's position and digest. A record with an identity is hashed only once it has been seen to
share its subject.
"""

from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from squashage.identity.table import Table
from squashage.model.sizes import Size
from squashage.rdf.buffer import Buffer
from squashage.workers.keyed_rows import BETWEEN, END_OF_KEY, START_OF_ROW
from squashage.workers.shelves import Shelved, shelved

KEYS, SUBJECTS = "keys.index", "subjects.index"
NO_FIELDS: dict[str, Any] = {}
NOT_HASHED = b""
# No IRI has this. A subject without it stands for one that starts as the run's own do.
_WHOLE = b"<"
_WITHOUT_FIELDS = BETWEEN * 2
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
    """One batch's rows."""

    subjects: Shelved
    keys: Shelved
    key_count: int


def standing_of(had_a_slash: bool, version: str, contents: str) -> bytes:
    """What settles a record's claim to a subject that others have too."""
    said = (b"/" if had_a_slash else b"", version.encode(errors="replace"), contents.encode())
    return BETWEEN + BETWEEN.join(said)


def shortened(subject: bytes, instances: bytes) -> bytes:
    """As the rows have it."""
    return subject.removeprefix(instances) if subject.startswith(instances) else _WHOLE + subject


def in_full(short: bytes, instances: bytes) -> bytes:
    return short.removeprefix(_WHOLE) if short.startswith(_WHOLE) else instances + short


class IndexRows:
    """Gathers one batch's rows."""

    def __init__(self, batch: int, instances: str) -> None:
        self._batch: bytes = b"%b%d " % (BETWEEN, batch)
        self._instances: bytes = instances.encode()
        self._subjects = Buffer()
        self._keys = Buffer()
        self._key_count: Size = 0
        # Of the last record.
        self._subject = b""
        self._class_name = ""
        self._class = b""
        self._ordinal: Any = 0
        self._digest = b""

    def add_record(
        self, ordinal: int, digest: bytes, subject: str, class_name: str, standing: bytes
    ) -> None:
        """`standing` is from `standing_of`, or empty if there is nothing to say."""
        if class_name is not self._class_name:
            self._class_name, self._class = class_name, END_OF_KEY + class_name.encode()
        self._subject = shortened(subject.encode(), self._instances)
        self._ordinal, self._digest = ordinal, b" " + digest.hex().encode() if digest else b""
        self._start_row(self._subjects, self._subject)
        self._subjects.add(standing)
        self._end_row(self._subjects)

    def add_keys(self, keys: list[str], fields: dict[str, Any]) -> None:
        """Those that lead to the last record, and its `Target.fields`."""
        said: bytes = BETWEEN + _encode(fields) + BETWEEN if fields else _WITHOUT_FIELDS
        key: str
        for key in keys:
            self._start_row(self._keys, key.encode())
            self._keys.add(said)
            self._keys.add(self._subject)
            self._end_row(self._keys)
        self._key_count += len(keys)

    def _start_row(self, rows: Buffer, key: bytes) -> None:
        rows.add(START_OF_ROW)
        rows.add(key)
        rows.add(self._class)

    def _end_row(self, rows: Buffer) -> None:
        rows.add(self._batch)
        rows.add_integer(self._ordinal)
        rows.add(self._digest)

    def finish(self) -> IndexPart:
        subjects, keys = shelved(self._subjects.content()), shelved(self._keys.content())
        return IndexPart(subjects, keys, self._key_count)


class Index:
    """A worker's way into the tables."""

    def __init__(self, folder: Path, instances: str) -> None:
        self._keys = Table(folder / KEYS)
        self._subjects = Table(folder / SUBJECTS)
        self._instances: bytes = instances.encode()
        self._names: dict[bytes, str] = {}
        """Of the classes. Each is one object, so that it is hashed once."""

    def find(self, key: str) -> Target | None:
        cells: list[bytes] | None = self._keys.get(key.encode())
        if cells is None:
            return None
        if len(cells) == 1:
            return AMBIGUOUS
        name: str | None = self._names.get(cells[0])
        if name is None:
            name = self._names[cells[0]] = cells[0].decode()
        fields: bytes = cells[1]
        subject: bytes = in_full(cells[2], self._instances)
        return Target(subject, name, _decode(fields) if fields else NO_FIELDS)

    def has_subject(self, iri: str) -> bool:
        return self._subjects.get(shortened(iri.encode(), self._instances)) is not None
