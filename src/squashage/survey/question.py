"""What the survey asks of every record, beside its summary: possible identities and entities."""

import struct
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from squashage.identity.content import DIGEST_BYTES, content_digest
from squashage.identity.subjects import SANITIZERS
from squashage.identity.table import HASH_BYTES, key_hash
from squashage.records import pointers
from squashage.records.pointers import Steps
from squashage.records.spill import Spill
from squashage.records.values import key_text

_TAG = struct.Struct(">I")
_AFTER_TAG = HASH_BYTES + _TAG.size
_hash_of = itemgetter(slice(HASH_BYTES))


class Column(NamedTuple):
    """A field that may identify a class's records."""

    owner: str
    steps: Steps
    is_tail: bool = False
    """Of an absolute URL, the part that a relative link would give."""


class Answer(NamedTuple):
    columns: list[Column]
    rows: list[list[bytes]]
    entity_rows: list[bytes]


def url_tail(url: str) -> str | None:
    is_absolute = url.startswith(("http://", "https://"))
    return SANITIZERS["url-tail"](url).removeprefix("/") if is_absolute else None


@dataclass
class Question:
    candidates: Mapping[str, Sequence[Steps]]
    usual: Sequence[Steps]
    """For a class that the sample missed."""
    embedded: Mapping[str, Sequence[tuple[Steps, str]]]
    """For each class, where an object with an id lies, and what its class would be called."""
    entity_names: Sequence[str]

    def answer(self, by_class: Mapping[str, Sequence[dict[str, Any]]]) -> Answer:
        answer = Answer([], [], [])
        for owner, records in by_class.items():
            digests = [content_digest(owner, record) for record in records]
            for steps in self.candidates.get(owner, self.usual):
                keys = [key_text(pointers.resolve(record, steps)) for record in records]
                _add(answer, Column(owner, steps), keys, digests)
                tails = [url_tail(key) if key and key[0] == "h" else None for key in keys]
                _add(answer, Column(owner, steps, is_tail=True), tails, digests)
            for steps, name in self.embedded.get(owner, ()):
                answer.entity_rows.extend(self._entity_rows(steps, name, records, digests))
        return answer

    def _entity_rows(
        self, steps: Steps, name: str, records: Sequence[Any], digests: list[bytes]
    ) -> Iterator[bytes]:
        tag = _TAG.pack(self.entity_names.index(name))
        for record, digest in zip(records, digests, strict=True):
            for inner in pointers.find_all(record, steps[:-1]):
                if type(inner) is dict and (key := key_text(inner.get(steps[-1]))):
                    yield key_hash(f"{name}\n{key}") + tag + content_digest("", inner) + digest


def _add(answer: Answer, column: Column, keys: Sequence[str | None], digests: list[bytes]) -> None:
    rows = [key_hash(key) + digest for key, digest in zip(keys, digests, strict=True) if key]
    if rows:
        answer.columns.append(column)
        answer.rows.append(rows)


@dataclass
class Facts:
    present: Counter[Column] = field(default_factory=Counter)
    clashes: Counter[Column] = field(default_factory=Counter)
    """Records whose value an earlier, different record of the class has."""
    foreign_clashes: Counter[Column] = field(default_factory=Counter)
    """The same, with another class's record; it matters for URLs, which are not scoped."""
    matches: dict[bytes, set[Column]] = field(default_factory=dict)
    recurring: Counter[str] = field(default_factory=Counter)
    """For each entity class, the ids that several records embed."""
    contradicted: set[str] = field(default_factory=set)


class Answers:
    def __init__(self, question: Question, folder: Path) -> None:
        self._question = question
        self._facts = Facts()
        self._tags: dict[Column, bytes] = {}
        self._rows = Spill(folder / "identities.spill")
        self._entity_rows = Spill(folder / "entities.spill")

    def add(self, answer: Answer) -> None:
        for column, rows in zip(answer.columns, answer.rows, strict=True):
            tag = self._tags.setdefault(column, _TAG.pack(len(self._tags)))
            self._facts.present[column] += len(rows)
            self._rows.extend([row[:HASH_BYTES] + tag + row[HASH_BYTES:] for row in rows])
        self._entity_rows.extend(answer.entity_rows)

    def facts(self, probes: Collection[bytes]) -> Facts:
        """`probes` are the hashes of values that may be links."""
        facts, columns = self._facts, {tag: column for column, tag in self._tags.items()}
        for rows in self._rows.drain():
            seen = Counter(map(_hash_of, rows))
            telling = {hashed for hashed, count in seen.items() if count > 1 or hashed in probes}
            for hashed, group in groupby(
                [row for row in rows if row[:HASH_BYTES] in telling], _hash_of
            ):
                counts = Counter(columns[row[HASH_BYTES:_AFTER_TAG]] for row in set(group))
                fields = Counter(column[1:] for column in counts)
                for column, count in counts.items():
                    facts.clashes[column] += count - 1
                    facts.foreign_clashes[column] += fields[column[1:]] > 1
                if hashed in probes:
                    facts.matches[hashed] = set(counts)
        for rows in self._entity_rows.drain():
            for _, group in groupby(rows, _hash_of):
                self._weigh_entity(list(group))
        return facts

    def _weigh_entity(self, rows: list[bytes]) -> None:
        name = self._question.entity_names[_TAG.unpack_from(rows[0], HASH_BYTES)[0]]
        by_content: dict[bytes, set[bytes]] = defaultdict(set)
        for row in rows:
            by_content[row[_AFTER_TAG:-DIGEST_BYTES]].add(row[-DIGEST_BYTES:])
        if len(by_content) > 1:
            self._facts.contradicted.add(name)
        self._facts.recurring[name] += any(len(records) > 1 for records in by_content.values())
