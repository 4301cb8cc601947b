"""The loops of a summary that see every value of a dump."""

from collections import Counter
from typing import Any

from squashage.model.sizes import Size
from squashage.workers.keyed_rows import checksum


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


def measure(texts: list[str]) -> tuple[int, int, int]:
    """How many characters they have, how many the longest has, and how many are web addresses."""
    characters: Size = 0
    longest: Size = 0
    addresses: Size = 0
    text: str
    for text in texts:
        size: Size = len(text)
        characters += size
        longest = max(longest, size)
        if size > 6 and text[0] == "h" and text.startswith(("http://", "https://")):
            addresses += 1
    return characters, longest, addresses


def add_counts(counts: Counter[str], more: Counter[str]) -> None:
    for key, count in more.items():
        counts[key] = counts.get(key, 0) + count


def hash_of(value: Any) -> Size:
    text: str = value if type(value) is str else str(value)
    return checksum(text.encode())


def count_into(
    sample: dict[Any, int],
    hashes: list[int],
    values: list[Any],
    start: Size,
    cutoff: Size,
    most: Size,
) -> Size:
    """Counts the values whose hashes are not above the cutoff, until the sample has the `most`.

    Returns how far it came.
    """
    position: Size
    for position in range(start, len(values)):
        value = values[position]
        known = sample.get(value)
        if known is not None:
            sample[value] = known + 1
            continue
        hashed: Size = hash_of(value)
        if hashed <= cutoff:
            if len(sample) >= most:
                return position
            sample[value] = 1
            hashes.append(hashed)
    return len(values)


def nth_smallest(hashes: list[int], count: Size, cutoff: Size) -> Size:
    """They are spread evenly up to the cutoff, so few of them need sorting."""
    guess: Size = cutoff // len(hashes) * (count + count // 4)
    low: list[int] = []
    position: Size
    for position in range(len(hashes)):
        hashed: Size = hashes[position]
        if hashed <= guess:
            low.append(hashes[position])
    return sorted(low if len(low) >= count else hashes)[count - 1]


def merge_samples(
    sample: dict[Any, int], hashes: list[int], other: dict[Any, int], its: list[int], cutoff: Size
) -> None:
    """Adds the other's values and their hashes, except those above the cutoff."""
    position: Size
    for position, (value, count) in enumerate(other.items()):
        hashed: Size = its[position]
        if hashed <= cutoff:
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
