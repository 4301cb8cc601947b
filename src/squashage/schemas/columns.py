"""The loops of a summary that see every value of a dump."""

from typing import Any
from zlib import crc32

from squashage.model.sizes import Size


def by_key(objects: list[dict[str, Any]]) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {}
    members: dict[str, Any]
    for members in objects:
        for key, value in members.items():
            column: list[Any] | None = columns.get(key)
            if column is None:
                columns[key] = [value]
            else:
                column.append(value)
    return columns


def by_type(values: list[Any]) -> dict[type, list[Any]]:
    first = type(values[0]) if values else None
    for value in values:
        if type(value) is not first:
            break
    else:
        return {first: values} if first else {}
    columns: dict[type, list[Any]] = {}
    for value in values:
        columns.setdefault(type(value), []).append(value)
    return columns


def hashes_of(counts: dict[Any, int]) -> list[int]:
    return [crc32(str(value).encode()) for value in counts]


def merge_samples(
    sample: dict[Any, int], hashes: list[int], other: dict[Any, int], its: list[int], cutoff: int
) -> None:
    """Adds the other's values and their hashes, except those above the cutoff."""
    position: Size
    for position, (value, count) in enumerate(other.items()):
        if its[position] <= cutoff:
            known = sample.get(value)
            if known is None:
                hashes.append(its[position])
            sample[value] = count if known is None else known + count


def up_to(
    cutoff: int, sample: dict[Any, int], hashes: list[int]
) -> tuple[dict[Any, int], list[int]]:
    """The values whose hashes are not above the cutoff, and those hashes."""
    kept: dict[Any, int] = {}
    its: list[int] = []
    merge_samples(kept, its, sample, hashes, cutoff)
    return kept, its
