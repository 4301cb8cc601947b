"""Capped samples, spread evenly through the dump: of top-level values, and of records."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from squashage.records.pointers import ANY, Steps
from squashage.sources.batches import Batch, scan
from squashage.sources.cutter import BYTE_ORDER_MARK, is_json_lines, key_at
from squashage.sources.decoding import DEEPEST_RECORD, decode
from squashage.sources.files import InputFile
from squashage.sources.reader import Reader
from squashage.sources.scanner import Scanner
from squashage.sources.tables import Reading

T = TypeVar("T")

EMBEDDED_IDS = ("id", "_id", "uuid")
_HEAD = 128 << 10
_FILES_LOOKED_AT = 40
_VALUES_OF_A_FILE = 20
_MEMBERS_OF_A_LARGE_OBJECT = 200
_FILES, _PIECES, _RECORDS, _BYTES = 120, 8, 3000, 24 << 20
_DIGITS = re.compile(r"\d+")


def spread(items: Sequence[T], count: int) -> list[T]:
    if len(items) <= count:
        return list(items)
    return [items[number * (len(items) - 1) // max(count - 1, 1)] for number in range(count)]


class Top(NamedTuple):
    """The first top-level values of a file. Large ones are cut short inside."""

    values: list[Any]
    is_large: bool


def tops(files: Sequence[InputFile]) -> list[Top]:
    found = []
    for file in spread(files, _FILES_LOOKED_AT):
        with scan(file) as text:
            found.append(Top(list(_values(text)), file.size > 8 << 20))
    return [top for top in found if top.values]


def _partly(text: bytes) -> Any:
    try:
        return decode(text, partial_mode=True)
    except ValueError:
        return None


def _values(text: Scanner) -> Iterator[Any]:
    head = text.read(0, _HEAD)
    start = len(BYTE_ORDER_MARK) if head.startswith(BYTE_ORDER_MARK) else 0
    if is_json_lines(head[start:]):
        yield from filter(None, map(_partly, head[start:].split(b"\n")[:_VALUES_OF_A_FILE]))
        return
    for _ in range(_VALUES_OF_A_FILE):
        start = text.skip_space(start)
        if start >= min(text.end, _HEAD) or (value := _outline(text, start, text.end, 0)) is None:
            return
        yield value
        near = Scanner(text.file, text.base, min(text.end, _HEAD))
        start = near.container_end(start, DEEPEST_RECORD) or text.end


def _outline(text: Scanner, start: int, end: int, depth: int) -> Any:
    """A value; of a large object, the start of each member, so that later arrays are seen too."""
    head = text.read(start, min(_HEAD, end - start))
    near = Scanner(text.file, text.base, start + len(head))
    if (
        head[:1] != b"{"
        or depth > 4
        or end - start <= _HEAD
        or near.container_end(start, DEEPEST_RECORD)
    ):
        return _partly(head)
    members: dict[str, Any] = {}
    position = start + 1
    while len(members) < _MEMBERS_OF_A_LARGE_OBJECT and (
        named := key_at(text.read(position, 4096))
    ):
        mark = text.next_mark(position)
        members[named[0]] = _outline(
            text, position + named[1], mark.offset if mark else end, depth + 1
        )
        if mark is None or mark.closes:
            break
        position = mark.offset + 1
    return members


class Sampled(NamedTuple):
    """As much of a record as the guesses need."""

    file: str
    origin: str
    keys: frozenset[Steps]
    scalars: dict[Steps, Any]
    """Short strings and integers, at the top and one object down."""
    embedded: frozenset[Steps]
    """Where it has an object with an id; each ends with the id's key."""


def records(batches: Sequence[Batch], routes: Reading) -> list[Sampled]:
    kinds: dict[str, list[InputFile]] = defaultdict(list)
    small = [file for batch in batches if batch.piece is None for file in batch.files]
    for file in small:
        kinds[_DIGITS.sub("", file.name)].append(file)
    # Files whose names differ only in digits are of a kind; a rare kind should be seen too.
    rare = [file for kind in spread(list(kinds.values()), _FILES) for file in spread(kind, 3)]
    files = {file.name: file for file in (*rare, *spread(small, _FILES))}
    pieces = [batch for batch in batches if batch.piece is not None]
    first_pieces = {batch.files[0].name: batch for batch in reversed(pieces)}
    large = {
        b.number: b for b in (*spread(pieces, _PIECES), *spread(list(first_pieces.values()), 40))
    }
    size = sum(file.size for file in files.values())
    names = spread(sorted(files), max(len(files) * _BYTES // max(size, 1), 1))
    chosen = [Batch(0, [files[name]]) for name in names] + [
        large[number] for number in sorted(large)
    ]
    each = max(_RECORDS // max(len(chosen), 1), 30)
    sample = []
    for batch in chosen:
        read = [record for record in Reader(routes).records(batch) if record.failure is None]
        sample += [_reduced(r.file, r.origin, r.data) for r in spread(read, each)]
    return sample


def _reduced(file: str, origin: str, data: dict[str, Any]) -> Sampled:
    flat: dict[Steps, Any] = {(key,): value for key, value in islice(data.items(), 300)}
    keys = frozenset(flat)
    objects = [(steps, value) for steps, value in flat.items() if type(value) is dict]
    for steps, inner in objects:
        flat |= {(*steps, key): value for key, value in islice(inner.items(), 40)}
    # A record with few keys of its own, such as a GeoJSON feature, has its shape one level down.
    if len(keys) <= 5:
        keys = frozenset(flat)
    scalars = {
        s: v for s, v in flat.items() if type(v) is int or (type(v) is str and 0 < len(v) <= 500)
    }
    return Sampled(file, origin, keys, scalars, frozenset(_embedded(data, ())))


def _embedded(value: Any, path: Steps) -> Iterator[Steps]:
    if type(value) is list:
        for item in value[:2]:
            yield from _embedded(item, (*path, ANY))
    elif type(value) is dict and len(path) < 5:
        key = next((key for key in EMBEDDED_IDS if type(value.get(key)) in (str, int)), None)
        if path and key and len(value) > 1:
            yield (*path, key)
        for name, member in islice(value.items(), 100):
            if type(member) in (dict, list) and name not in (ANY, "**"):
                yield from _embedded(member, (*path, name))
