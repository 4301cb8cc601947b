"""Settling the index: a verdict on each record, and one target for each key."""

from pathlib import Path
from typing import NamedTuple

from squashage.identity.collisions import Policies, Rival, judge
from squashage.identity.content import hashed_subject
from squashage.identity.index import KEYS, NOT_HASHED, SUBJECTS, IndexPart, in_full, shortened
from squashage.identity.table import TableWriter
from squashage.identity.verdicts import Verdict, Verdicts
from squashage.workers.keyed_rows import BETWEEN, END_OF_KEY, START_OF_ROW, without_repeats
from squashage.workers.shelves import Shelves


class _Entry(NamedTuple):
    """A row taken apart, which only those that share their key, or have a verdict, need be."""

    batch: int
    ordinal: int
    digest: bytes
    cells: list[bytes]


def _by_key(rows: list[bytes]) -> dict[bytes, list[_Entry]]:
    """In the order of the input."""
    entries: dict[bytes, list[_Entry]] = {}
    row: bytes
    for row in rows:
        key, _, value = row.partition(END_OF_KEY)
        *cells, position = value.split(BETWEEN)
        batch, ordinal, *hashed = position.split(b" ")
        digest = bytes.fromhex(hashed[0].decode()) if hashed else NOT_HASHED
        entries.setdefault(key, []).append(_Entry(int(batch), int(ordinal), digest, cells))
    for of_one_key in entries.values():
        of_one_key.sort()
    return entries


def _as_rival(entry: _Entry) -> Rival:
    name, slash, version, contents = [*entry.cells, b"", b"", b""][:4]
    return Rival(
        entry.batch, entry.ordinal, entry.digest, name, bool(slash), version.decode(), contents
    )


def _row(key: bytes, cells: list[bytes]) -> bytes:
    return START_OF_ROW + key + END_OF_KEY + BETWEEN.join(cells)


class IndexBuilder:
    """Takes every batch's rows, settles the verdicts, and writes the tables for the workers."""

    def __init__(self, folder: Path, policies: Policies, instances: str) -> None:
        self._folder = folder
        self._policies = policies
        self._instances = instances
        self._subjects = Shelves(folder / "subjects.rows")
        self._keys = Shelves(folder / "keys.rows")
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
        for shelves, rows in self._subjects.take():
            alone, shared = self._judge_all(rows)
            kept = [alone, *[_row(subject, []) for subject in shared]] if keeps_them else []
            table.add(shelves, b"".join(kept))
        table.close()

    def finish(self) -> list[Path]:
        for _, rows in self._subjects.take():
            self._judge_all(rows)
        table: TableWriter = TableWriter(self._folder / KEYS, self._key_count)
        for shelves, rows in self._keys.take():
            table.add(shelves, self._settled_keys(rows))
        table.close()
        return [self._folder / SUBJECTS, self._folder / KEYS]

    def _judge_all(self, rows: bytes) -> tuple[bytes, list[bytes]]:
        """Returns the rows that need no verdict, and the other subjects."""
        alone, repeats = without_repeats(rows)
        shared = _by_key(repeats)
        for subject, entries in shared.items():
            self._judge(subject, entries)
        return alone, list(shared)

    def _settled_keys(self, rows: bytes) -> bytes:
        alone, in_doubt = without_repeats(rows)
        kept: list[bytes] = [b""]
        row: bytes
        if self.verdicts:
            for row in alone.split(START_OF_ROW)[1:]:
                (in_doubt if self._is_judged(row) else kept).append(row)
            alone = START_OF_ROW.join(kept)
        targets = [(key, self._only_target(entries)) for key, entries in _by_key(in_doubt).items()]
        return alone + b"".join([_row(key, cells) for key, cells in targets if cells is not None])

    def _judge(self, short: bytes, entries: list[_Entry]) -> None:
        """Of the records that have one subject."""
        if NOT_HASHED in [entry.digest for entry in entries]:
            for entry in entries:
                if entry.batch not in self.rivals:
                    self.rivals[entry.batch] = bytearray(self._counts[entry.batch])
                self.rivals[entry.batch][entry.ordinal] = 1
            return
        subject = in_full(short, self._instances.encode()).decode()
        rivals = [_as_rival(entry) for entry in entries]
        for rival, verdict, copy in judge(subject, rivals, self._policies, self._instances):
            if rival.batch not in self.verdicts:
                self.verdicts[rival.batch] = Verdicts(self._counts[rival.batch])
            self.verdicts[rival.batch].set(rival.ordinal, verdict, copy)

    def _verdict(self, batch: int, ordinal: int) -> int:
        return self.verdicts[batch].codes[ordinal] if batch in self.verdicts else 0

    def _is_judged(self, row: bytes) -> bool:
        position: list[bytes] = row.rpartition(BETWEEN)[2].split(b" ")
        return self._verdict(int(position[0]), int(position[1])) != 0

    def _only_target(self, entries: list[_Entry]) -> list[bytes] | None:
        """Of the records that have one key. Empty if it is ambiguous; `None` if none is written."""
        targets: dict[bytes, list[bytes]] = {}
        for entry in entries:
            verdict = self._verdict(entry.batch, entry.ordinal)
            class_name, fields, subject = entry.cells
            if verdict == Verdict.SEPARATED:
                if entry.digest == NOT_HASHED:
                    continue
                apart = hashed_subject(self._instances, entry.digest)
                subject = shortened(apart.encode(), self._instances.encode())
            # Of equal records any will do as a target, and the first has this subject.
            if Verdict(verdict).is_written:
                targets.setdefault(subject, [class_name, fields, subject])
            if len(targets) > 1:
                return []
        return next(iter(targets.values()), None)
