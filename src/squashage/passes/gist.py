"""What the survey's pass keeps of a batch, so that the index pass need not read it again.

The survey has taken the fields that may be keys as columns. Where the config that it ends with asks
for no others, those stand in for the records.
"""

import pickle
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from squashage.config.settings import Settings
from squashage.identity.content import DIGEST_BYTES
from squashage.model.record import Record
from squashage.model.sizes import Size
from squashage.output.staging import output_errors
from squashage.passes.recall import Outcomes
from squashage.passes.record_flow import Way
from squashage.plan.plan import Plan
from squashage.schemas.summary import MOST_RECORD_KEYS, Summary
from squashage.sources.json_text.decoding import decode
from squashage.survey.profile.extracts import FILE_NAME, PARENT, Extract


class Columns(NamedTuple):
    """Of one class's records in a batch."""

    digests: bytes
    whole: dict[str, tuple[bytes, bool]]
    """The fields that every record has: a JSON array of texts, and whether they were integers."""
    others: frozenset[str]
    """The rest of the records' keys."""


class Gist(NamedTuple):
    """Of a batch in which no record failed, repeats another, or lies in one."""

    outcomes: Outcomes
    tables: list[tuple[str, str, int]]
    """Each run of records, as its file, its table's pointer and its length."""
    classes: dict[str, Columns]
    filtered: int
    file_digests: list[tuple[str, bytes]]
    repeats_keys: bool


def columns_of(extract: Extract, root: Summary) -> Columns | None:
    """`None` if the extract does not tell of every record and key."""
    records = root.types["object"]
    if len(extract.digests) < records * DIGEST_BYTES or len(root.fields) >= MOST_RECORD_KEYS:
        return None
    whole = {}
    for key, place in root.fields.items():
        if (key,) in (FILE_NAME, PARENT):
            continue
        texts, are_integers = extract.columns.get((key,)), place.types["integer"] == records
        # An empty text is null there. A text that only has this word costs a second reading.
        if texts and (are_integers or (place.types["string"] == records and b"null" not in texts)):
            whole[key] = texts, are_integers
    return Columns(extract.digests, whole, frozenset(root.fields.keys() - whole.keys()))


def will_do(gist: Gist, plan: Plan) -> bool:
    """Whether it has all that the index asks of its records."""
    for name, columns in gist.classes.items():
        asked = plan.classes[name].indexed_keys()
        if asked is None or not columns.others.isdisjoint(asked):
            return False
    return True


def records_of(gist: Gist, plan: Plan, ways: list[Any]) -> Iterator[Record]:
    """They have their digests, and only the fields that the index asks for."""
    classes: dict[str | None, _Remade] = {
        name: _Remade(columns, plan.classes[name].indexed_keys() or set())
        for name, columns in gist.classes.items()
    }
    ordinal: Size = 0
    for file, origin, count in gist.tables:
        way: Way
        for way in ways[ordinal : ordinal + count]:
            of_class: _Remade = classes[way.name]
            yield of_class.next_record(file, origin)
        ordinal += count


class _Remade:
    """One class's records, from its columns."""

    def __init__(self, columns: Columns, keys: set[str]) -> None:
        self._digests: bytes = columns.digests
        self._width: Size = DIGEST_BYTES
        self._columns: list[tuple[str, list[Any]]] = []
        for key in keys & columns.whole.keys():
            texts, are_integers = columns.whole[key]
            values = list(map(int, decode(texts))) if are_integers else decode(texts)
            self._columns.append((key, values))
        self._number: Size = 0

    def next_record(self, file: str, origin: str) -> Record:
        data: dict[str, Any] = {}
        values: list[Any]
        for key, values in self._columns:
            data[key] = values[self._number]
        record: Record = Record(file, 0, None, origin, data)
        record.digest = self._digests[self._number * self._width : (self._number + 1) * self._width]
        self._number += 1
        return record


class Gists:
    """Those of all the batches, in one file of the work folder."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "survey.gists"
        self._spans: list[tuple[int, int]] = []
        self._made_by: object = None

    def start(self, settings: Settings) -> None:
        """Before each pass of the survey."""
        self._path.unlink(missing_ok=True)
        self._spans, self._made_by = [], deepcopy(_reading_and_classes(settings))

    def hold_for(self, settings: Settings) -> bool:
        return self._made_by == _reading_and_classes(settings)

    def add(self, gist: Gist | None) -> None:
        with output_errors(str(self._path.parent)), self._path.open("ab") as file:
            self._spans.append((file.tell(), file.write(pickle.dumps(gist))))

    def of(self, batch: int) -> Gist | None:
        offset, size = self._spans[batch]
        with self._path.open("rb") as file:
            file.seek(offset)
            gist: Gist | None = pickle.loads(file.read(size))
        return gist


def _reading_and_classes(settings: Settings) -> object:
    return settings.config.input, settings.config.classification
