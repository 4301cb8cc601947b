"""An object in each record that holds the record's own fields, such as `fields` or `node`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from squashage.survey import lexicon
from squashage.survey.layouts.spots import of_type, size_of
from squashage.survey.likeness import are_data, share

_MOST_BESIDE = 8


def wrapper_of(rows: Sequence[dict[str, Any]]) -> str | None:
    """Its key. Beside it stand only things that are said of any record: an id, a type, a time."""
    counts = Counter(key for row in rows for key in row)
    usual = [key for key, count in counts.items() if 2 * count >= len(rows)]
    if len(usual) > _MOST_BESIDE + 1 or any(
        lexicon.plain(key) in ("name", "title") for key in usual
    ):
        return None
    sizes = {}
    for key, count in counts.items():
        objects = of_type(dict, (row.get(key) for row in rows))
        is_called_so = lexicon.plain(key) in lexicon.WRAPPERS or len(counts) == 1
        if is_called_so and key != "*" and len(objects) >= max(0.9 * count, 0.3 * len(rows)):
            beside = [lexicon.last_noun(other) for other in usual if other != key]
            is_thin = not beside or share(word in lexicon.ABOUT_A_RECORD for word in beside) >= 0.7
            if is_thin and not are_data([name for inner in objects[:20] for name in inner]):
                sizes[key] = size_of(objects)
    return max(sizes, key=sizes.__getitem__, default=None)
