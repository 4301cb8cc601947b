"""Finding one's way in a class's summary."""

import re
from collections.abc import Iterator

from squashage.model.pointers import ANY, ANY_DEPTH, Steps
from squashage.schemas.readings import BLANKS
from squashage.schemas.summary import Summary


def places(root: Summary) -> Iterator[tuple[Steps, Summary]]:
    """Each by the shortest way to it. A recursive shape is met once."""
    seen = {root}
    waiting: list[tuple[Steps, Summary]] = [((), root)]
    for steps, place in waiting:
        named = [(key, field) for key, field in place.fields.items() if key not in (ANY, ANY_DEPTH)]
        for step, inner in (*named, (ANY, place.items), (ANY, place.entry)):
            if inner is not None and inner not in seen:
                seen.add(inner)
                waiting.append(((*steps, step), inner))
    return iter(waiting[1:])


def place_at(root: Summary, steps: Steps) -> Summary | None:
    place: Summary | None = root
    for step in steps:
        if place is not None:
            is_item = step in (ANY, "0") and place.items is not None
            place = place.items if is_item else place.fields.get(step)
    return place


def given(place: Summary) -> int:
    """How many texts and numbers it has, but for the empty text."""
    count = sum(place.types[kind] for kind in ("string", "integer", "number"))
    return count - place.sample.get("", 0)


def uniqueness(place: Summary) -> float:
    """Of its sampled values, the share that are different."""
    counts = [count for value, count in place.sample.items() if value != ""]
    return len(counts) / max(sum(counts), 1)


def are_whole_with_points(place: Summary) -> bool:
    """As pandas writes the integers of a column that has a gap: `7.0`."""
    texts = [str(value) for value in place.sample if value not in BLANKS]
    return bool(texts) and all(re.fullmatch(r"-?(0|[1-9][0-9]*)\.0", text) for text in texts)
