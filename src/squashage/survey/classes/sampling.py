"""A capped sample of each part's records, spread through the dump and read as the build reads."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from squashage.model.pointers import Steps
from squashage.sources.batches import Batch
from squashage.sources.reader import Reader
from squashage.sources.shaping.tables import Reading
from squashage.survey import lexicon
from squashage.survey.layouts.in_dump import groups_of
from squashage.survey.layouts.paths import FileGroup
from squashage.survey.layouts.tables import Table
from squashage.survey.likeness import Shape, shape_of, spread
from squashage.workers.copies import Copies

_FILES, _PIECES, _RECORDS, _BYTES = 120, 8, 3000, 24 << 20
_RARE_IN_A_BATCH = 300
_DEEPEST = 4


class Sampled(NamedTuple):
    """As much of a record as it takes to guess its class."""

    shape: Shape
    values: dict[Steps, Any]
    """Short strings, integers, and short lists of strings as tuples."""


def sample_tables(
    tables: Sequence[Table], batches: Sequence[Batch], reading: Reading, copies: Copies
) -> dict[Table, list[Sampled]]:
    groups = groups_of(tables)
    by_place = {(table.group, table.pointer): table for table in tables}
    pieces: dict[str, list[Batch]] = defaultdict(list)
    for batch in batches:
        if batch.piece is not None:
            pieces[batch.files[0].name].append(batch)
    wanted = []
    for group in groups:
        files = spread(group.files, max(_FILES // len(groups), 6))
        chosen = [Batch(0, [file]) for file in files if file.name not in pieces]
        chosen += _spread_by_table([batch for file in files for batch in pieces.get(file.name, ())])
        size = sum(batch.size for batch in chosen)
        chosen = spread(chosen, max(len(chosen) * _BYTES // len(groups) // max(size, 1), 2))
        each = max(_RECORDS // len(groups) // max(len(chosen), 1), 30)
        wanted += [(group, batch, each) for batch in chosen]

    def sample(one: tuple[FileGroup, Batch, int]) -> list[tuple[Table, list[Sampled]]]:
        group, batch, count = one
        return [
            (table, list(map(_reduced, _with_the_rare(records, count, table))))
            for origin, records in _by_origin(batch, reading).items()
            if (table := by_place.get((group, origin)))
        ]

    samples: dict[Table, list[Sampled]] = {table: [] for table in tables}
    for table, found in chain.from_iterable(copies.map(sample, wanted, tables)):
        samples[table] += found
    return samples


def _by_origin(batch: Batch, reading: Reading) -> dict[str, list[dict[str, Any]]]:
    records = defaultdict(list)
    for record in Reader(reading).records(batch):
        if record.failure is None:
            records[record.origin].append(record.data)
    return records


def _spread_by_table(pieces: list[Batch]) -> list[Batch]:
    first = {batch.piece.path: batch for batch in reversed(pieces) if batch.piece}
    chosen = {batch.number: batch for batch in (*spread(pieces, _PIECES), *first.values())}
    return [chosen[number] for number in sorted(chosen)]


def _with_the_rare(records: list[dict[str, Any]], count: int, table: Table) -> list[dict[str, Any]]:
    """An even sample, and one record for each value of a type field that it would miss."""
    chosen = {id(record): record for record in spread(records, count)}
    keys = {
        key
        for record in chosen.values()
        for key in record
        if key in lexicon.MARKERS or key == "type"
    }
    if table.format and table.format.class_field:
        keys.add(table.format.class_field[1:])
    for key in sorted(keys):
        firsts = {
            record[key]: record for record in reversed(records) if type(record.get(key)) is str
        }
        chosen |= {id(record): record for record in islice(firsts.values(), _RARE_IN_A_BATCH)}
    return list(chosen.values())


def _reduced(record: dict[str, Any]) -> Sampled:
    return Sampled(shape_of(record), dict(_short_values(record, ())))


def _short_values(holder: dict[str, Any], path: Steps) -> Iterator[tuple[Steps, Any]]:
    for key, value in islice(holder.items(), 40 if path else 300):
        if type(value) is int or (type(value) is str and 0 < len(value) <= 500):
            yield (*path, key), value
        elif type(value) is dict and len(path) < _DEEPEST - 1:
            # Below the first level only a type is looked for, as in `/sys/contentType/sys/id`.
            if not path or not lexicon.TYPES.isdisjoint(lexicon.nouns(" ".join((*path, key)))):
                yield from _short_values(value, (*path, key))
        elif (
            type(value) is list and not path and len(value) <= 8 and set(map(type, value)) == {str}
        ):
            yield (key,), tuple(value)
