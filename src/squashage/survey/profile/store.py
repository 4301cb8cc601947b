"""The workers' extracts, kept on disk, and the questions that need every record's answer."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from io import FileIO
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from squashage.identity.content import DIGEST_BYTES
from squashage.model.pointers import Steps
from squashage.model.values import encode
from squashage.output.staging import output_errors
from squashage.sources.json_text.decoding import decode, decode_own
from squashage.survey.profile.extracts import EXAMPLES, PARENT, Extract, with_digests
from squashage.workers.external_sort import ExternalSort, sorted_run
from squashage.workers.keyed_rows import END_OF_KEY, START_OF_ROW, without_repeats
from squashage.workers.shelves import Shelves, shelved

_without_digest = itemgetter(slice(-DIGEST_BYTES))
_MOST_COMPARED = 10_000
_BYTES_OF_EXAMPLES = 1 << 20


class Column(NamedTuple):
    """One field of one class's records."""

    owner: str
    steps: Steps


class Sharing(NamedTuple):
    """How the objects that are embedded at some paths share their ids."""

    recurring: int
    """The ids that several records embed."""
    differing: Counter[str]
    """By field, the ids that come with two values for it."""


@dataclass
class StoredRecord:
    """An example. Most questions need only the first few, so each is read when asked for."""

    file: str
    origin: str
    scopes: tuple[str, ...]
    read: Callable[[], bytes]

    @cached_property
    def text(self) -> bytes:
        return self.read()

    @cached_property
    def data(self) -> dict[str, Any]:
        data: dict[str, Any] = decode_own(self.text)
        return data


class _Span(NamedTuple):
    offset: int
    size: int


@dataclass
class _OfClass:
    batches: list[tuple[_Span, dict[Steps, _Span]]] = field(default_factory=list)
    """Each one's digests and columns."""
    repeating: set[Steps] = field(default_factory=set)
    embedded: dict[Steps, list[_Span]] = field(default_factory=lambda: defaultdict(list))
    examples: list[tuple[bytes, str, str, tuple[str, ...], _Span]] = field(default_factory=list)


class Store:
    """One file in the work folder, and where in it each class's extracts lie."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file = (folder / "survey.extracts").open("wb", buffering=1 << 18)
        self._size = 0
        self._readers: dict[int, FileIO] = {}
        """By process. A fork would else move its parent's place in the file."""
        self._classes: dict[str, _OfClass] = defaultdict(_OfClass)
        self._sharings: dict[frozenset[Column], Sharing] = {}
        self.distincts: dict[tuple[tuple[Column, ...], tuple[Steps, ...]], tuple[int, int]] = {}
        """The answers of `distinct` so far."""

    def close(self) -> None:
        for reader in self._readers.values():
            reader.close()
        with output_errors(str(self._folder)):
            self._file.close()
        Path(self._file.name).unlink()

    def add(self, extracts: Mapping[str, Extract]) -> None:
        with output_errors(str(self._folder)):
            for owner, extract in extracts.items():
                self._add(self._classes[owner], extract)
            self._file.flush()

    def _add(self, known: _OfClass, extract: Extract) -> None:
        columns = {steps: self._write(texts) for steps, texts in extract.columns.items()}
        known.batches.append((self._write(extract.digests), columns))
        known.repeating |= extract.repeating
        for steps, rows in extract.embedded.items():
            known.embedded[steps].append(self._write(msgspec.msgpack.encode(rows)))
        new = [(*one[:4], self._write(one.text)) for one in extract.examples]
        known.examples = sorted(known.examples + new, key=itemgetter(0))[:EXAMPLES]

    def worst_examples(self) -> dict[str, bytes]:
        """The last example's digest, for each class that has enough."""
        full = {owner: one.examples[EXAMPLES - 1 :] for owner, one in self._classes.items()}
        return {owner: last[0][0] for owner, last in full.items() if last}

    def _write(self, content: bytes) -> _Span:
        self._size += self._file.write(content)
        return _Span(self._size - len(content), len(content))

    def _read(self, span: _Span) -> bytes:
        if os.getpid() not in self._readers:
            self._readers[os.getpid()] = FileIO(self._file.name)
        reader = self._readers[os.getpid()]
        reader.seek(span.offset)
        return reader.read(span.size)

    def examples(self, owner: str) -> Iterator[StoredRecord]:
        size = 0
        for _, file, origin, scopes, span in self._classes[owner].examples:
            yield StoredRecord(file, origin, scopes, partial(self._read, span))
            size += span.size
            if size > _BYTES_OF_EXAMPLES:
                return

    def unique_looking(self, owner: str) -> list[Steps]:
        """The fields that seldom repeat within a batch."""
        known = self._classes[owner]
        stored = dict.fromkeys(steps for _, columns in known.batches for steps in columns)
        return [steps for steps in stored if steps not in known.repeating and steps != PARENT]

    def has_whole(self, owner: str, steps: Steps) -> bool:
        """Whether it has that field of every record."""
        return all(steps in columns for _, columns in self._classes[owner].batches)

    def embedded_paths(self, owner: str) -> list[Steps]:
        return sorted(self._classes[owner].embedded)

    def rows(self, owner: str, *fields: Steps) -> Iterator[list[list[str | None]]]:
        """For each batch that has all of these fields, the list of each one's values."""
        for _, columns in self._classes[owner].batches:
            if all(steps in columns for steps in fields):
                yield [decode(self._read(columns[steps])) for steps in fields]

    def clashes(self, columns: Iterable[Column]) -> int:
        """How many records have a value that an earlier, different record has."""
        records, values = self.distinct(columns)
        return records - values

    def distinct(self, columns: Iterable[Column], within: Sequence[Steps] = ()) -> tuple[int, int]:
        """How many different records have a value there, and how many different values.

        With fields `within`, a value is different wherever one of those is.
        """
        asked = tuple(columns), tuple(within)
        if asked not in self.distincts:
            self.distincts[asked] = self._distinct(*asked)
        return self.distincts[asked]

    def _distinct(self, columns: Sequence[Column], within: Sequence[Steps]) -> tuple[int, int]:
        # No key has two rows from one batch, so that a common value does not fill a shelf.
        shelves, given = Shelves(self._folder / f"survey-{os.getpid()}.rows"), 0
        for texts, _ in self._texts(columns, within):
            given += len(texts) - texts.count(None)
            different = map(str.encode, filter(None, set(texts)))
            shelves.add(shelved(START_OF_ROW.join([b"", *different])))
        values = _count_keys(shelves)
        if values == given:
            return given, values
        for texts, digests in self._texts(columns, within):
            shelves.add(shelved(with_digests(texts, self._read(digests))))
        return _count_keys(shelves), values

    def _texts(
        self, columns: Sequence[Column], within: Sequence[Steps]
    ) -> Iterator[tuple[list[str | None], _Span]]:
        """Of each batch, with where its digests lie."""
        for owner, steps in columns:
            for digests, stored in self._classes[owner].batches:
                if steps in stored:
                    texts = decode(self._read(stored[steps]))
                    for other in within:
                        pairs = zip(decode(self._read(stored[other])), texts, strict=True)
                        texts = [a and b and f"{len(a)} {a}{b}" for a, b in pairs]
                    yield texts, digests

    def sharing(self, columns: Iterable[Column]) -> Sharing:
        asked = frozenset(columns)
        if asked not in self._sharings:
            self._sharings[asked] = self._sharing(asked)
        return self._sharings[asked]

    def _sharing(self, columns: Iterable[Column]) -> Sharing:
        sort = ExternalSort(self._folder / f"survey-{os.getpid()}.runs")
        for owner, steps in columns:
            for span in self._classes[owner].embedded[steps]:
                rows = msgspec.msgpack.decode(self._read(span))
                sort.add(
                    sorted_run(key.encode() + END_OF_KEY + text + by for key, text, by in rows)
                )
        recurring, differing = 0, Counter[str]()
        for _, group in groupby(chain.from_iterable(sort.blocks()), _id_in):
            rows = set(islice(group, _MOST_COMPARED))
            recurring += len(rows) > 1
            if len(texts := set(map(_without_digest, rows))) > 1:
                objects = [decode(text.partition(END_OF_KEY)[2]) for text in texts]
                values = {(key, encode(value)) for one in objects for key, value in one.items()}
                counts = Counter(key for key, _ in values)
                differing.update(key for key in counts if counts[key] > 1)
        return Sharing(recurring, differing)


def _count_keys(shelves: Shelves) -> int:
    """The different ones, among rows that are nothing but keys."""
    parted = (without_repeats(rows) for _, rows in shelves.take())
    return sum(alone.count(START_OF_ROW) + len(set(repeats)) for alone, repeats in parted)


def _id_in(row: bytes) -> bytes:
    return row.partition(END_OF_KEY)[0]
