"""Settling the index: a verdict on each record, and one target for each key."""

from pathlib import Path
from typing import NamedTuple

from squashage.identity.collisions import Policies, Rival, judge
from squashage.identity.content import DIGEST_BYTES, hashed_subject
from squashage.identity.index import BETWEEN, KEYS, NOT_HASHED, POSITION, SUBJECTS, IndexPart
from squashage.identity.table import CHECKSUM_BYTES, END_OF_KEY, TableWriter
from squashage.identity.verdicts import Verdict, Verdicts
from squashage.model.sizes import Size
from squashage.workers.external_sort import ExternalSort

_TAIL_BYTES = POSITION.size + DIGEST_BYTES


class _Entry(NamedTuple):
    """A row taken apart, which only those that may share their key need be."""

    batch: int
    ordinal: int
    digest: bytes
    value: bytes


class _Neighbours:
    """Gives sorted rows in runs that have one checksum. Nearly all of those are one row long."""

    def __init__(self, rows: ExternalSort) -> None:
        self._blocks = rows.blocks()
        self._block: list[bytes] = next(self._blocks, [])
        self._position: Size = 0

    def take(self) -> list[bytes]:
        """Empty at the end."""
        rows: list[bytes] = []
        while self._block:
            row: bytes = self._block[self._position]
            if rows and not _have_one_checksum(rows[0], row):
                break
            rows.append(row)
            self._position += 1
            if self._position == len(self._block):
                self._block, self._position = next(self._blocks, []), 0
        return rows


def _have_one_checksum(one: bytes, other: bytes) -> bool:
    return one[3] == other[3] and one[2] == other[2] and one[1] == other[1] and one[0] == other[0]


def _by_key(rows: list[bytes]) -> dict[bytes, list[_Entry]]:
    """By the rows' bytes up to their values, and in the order of the input."""
    entries: dict[bytes, list[_Entry]] = {}
    for row in rows:
        start = row.index(END_OF_KEY, CHECKSUM_BYTES) + 1
        batch, ordinal = POSITION.unpack_from(row, len(row) - _TAIL_BYTES)
        entry = _Entry(batch, ordinal, row[-DIGEST_BYTES:], row[start:-_TAIL_BYTES])
        entries.setdefault(row[:start], []).append(entry)
    for of_one_key in entries.values():
        of_one_key.sort()
    return entries


def _as_rival(entry: _Entry) -> Rival:
    name, slash, version, contents = (entry.value + BETWEEN * 3).split(BETWEEN)[:4]
    return Rival(
        entry.batch, entry.ordinal, entry.digest, name, bool(slash), version.decode(), contents
    )


class IndexBuilder:
    """Takes every batch's rows, settles the verdicts, and writes the tables for the workers."""

    def __init__(self, folder: Path, policies: Policies, instances: str) -> None:
        self._folder = folder
        self._policies = policies
        self._instances = instances
        self._subjects = ExternalSort(folder / "subjects.runs")
        self._keys = ExternalSort(folder / "keys.runs")
        self._key_count = 0
        self._counts: list[int] = []
        self.verdicts: dict[int, Verdicts] = {}
        """For each batch that has any verdict but `ALONE`."""
        self.rivals: dict[int, bytearray] = {}
        """By batch, 1 for each record that cannot be judged until it and its rivals are hashed."""

    def add(self, part: IndexPart, records: int) -> None:
        self._counts.append(records)
        self.add_hashed(part)

    def add_hashed(self, part: IndexPart) -> None:
        """The rows of some `rivals`, again."""
        self._subjects.add(part.subjects)
        self._keys.add(part.keys)
        self._key_count += part.key_count

    def settle_subjects(self, keeps_them: bool) -> None:
        """Only minting needs to look subjects up."""
        count = sum(self._counts) if keeps_them else 0
        table: TableWriter = TableWriter(self._folder / SUBJECTS, count)
        self._judge_all(table if keeps_them else None)
        table.close()

    def finish(self) -> list[Path]:
        self._judge_all(None)
        self._settle_keys()
        return [self._folder / SUBJECTS, self._folder / KEYS]

    def _judge_all(self, table: TableWriter | None) -> None:
        neighbours: _Neighbours = _Neighbours(self._subjects)
        tail: Size = _TAIL_BYTES
        rows: list[bytes]
        while rows := neighbours.take():
            if len(rows) > 1:
                for start, entries in _by_key(rows).items():
                    self._judge(start, entries)
                    if table is not None:
                        table.add(start, len(start))
            elif table is not None:
                table.add(rows[0], len(rows[0]) - tail)

    def _settle_keys(self) -> None:
        table: TableWriter = TableWriter(self._folder / KEYS, self._key_count)
        neighbours: _Neighbours = _Neighbours(self._keys)
        tail: Size = _TAIL_BYTES
        rows: list[bytes]
        while rows := neighbours.take():
            if len(rows) == 1 and not (self.verdicts and self._is_judged(rows[0])):
                table.add(rows[0], len(rows[0]) - tail)
                continue
            for start, entries in _by_key(rows).items():
                target = self._only_target(entries)
                if target is not None:
                    table.add(start + target, len(start) + len(target))
        table.close()

    def _judge(self, start: bytes, entries: list[_Entry]) -> None:
        """Of the records that have one subject."""
        if len(entries) == 1:
            return
        if NOT_HASHED in [entry.digest for entry in entries]:
            for entry in entries:
                if entry.batch not in self.rivals:
                    self.rivals[entry.batch] = bytearray(self._counts[entry.batch])
                self.rivals[entry.batch][entry.ordinal] = 1
            return
        subject, rivals = start[CHECKSUM_BYTES + 1 : -1].decode(), list(map(_as_rival, entries))
        for rival, verdict, copy in judge(subject, rivals, self._policies, self._instances):
            if rival.batch not in self.verdicts:
                self.verdicts[rival.batch] = Verdicts(self._counts[rival.batch])
            self.verdicts[rival.batch].set(rival.ordinal, verdict, copy)

    def _verdict(self, batch: int, ordinal: int) -> int:
        return self.verdicts[batch].codes[ordinal] if batch in self.verdicts else 0

    def _is_judged(self, row: bytes) -> bool:
        batch, ordinal = POSITION.unpack_from(row, len(row) - _TAIL_BYTES)
        return bool(self._verdict(batch, ordinal))

    def _only_target(self, entries: list[_Entry]) -> bytes | None:
        """Of the records that have one key. Empty if it is ambiguous; `None` if none is written."""
        targets: dict[bytes, bytes] = {}
        for entry in entries:
            verdict = self._verdict(entry.batch, entry.ordinal)
            subject, _, rest = entry.value.partition(BETWEEN)
            if verdict == Verdict.SEPARATED:
                if entry.digest == NOT_HASHED:
                    continue
                subject = hashed_subject(self._instances, entry.digest).encode()
            # Of equal records any will do as a target, and the first has this subject.
            if Verdict(verdict).is_written:
                targets.setdefault(subject, subject + BETWEEN + rest)
            if len(targets) > 1:
                return b""
        return next(iter(targets.values()), None)
