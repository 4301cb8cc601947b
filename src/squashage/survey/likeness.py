"""Whether records are of one shape, and whether like tables are one class or several."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, combinations, islice, starmap
from typing import Any, TypeVar

from squashage.model.pointers import ANY, Steps
from squashage.model.values import key_text
from squashage.survey import lexicon
from squashage.survey.weights import Answer, AreKinds, rising
from squashage.text.names import words

T = TypeVar("T")
Shape = frozenset[Steps]

_KEY_THAT_IS_DATA = re.compile(r"(?s).*(\d.*\d|[ :/@.]\S).*|\D{0,2}\d|-[\w-]{19}|[A-Z]{2,3}")
_WIDEST = 300


def spread(items: Sequence[T], count: int) -> list[T]:
    """That many of them, evenly from the first to the last."""
    if len(items) <= count:
        return list(items)
    return [items[number * (len(items) - 1) // max(count - 1, 1)] for number in range(count)]


def share(flags: Iterable[object]) -> float:
    truths = list(map(bool, flags))
    return sum(truths) / len(truths) if truths else 0


def are_data(keys: Collection[str]) -> bool:
    """Whether keys look like ids, dates or codes, and not like the names of fields."""
    return share(map(_KEY_THAT_IS_DATA.fullmatch, islice(keys, _WIDEST))) >= 0.8


def shape_of(record: Mapping[str, Any]) -> Shape:
    """A record's keys. One with few, such as a GeoJSON feature, has its shape one level down."""
    keys: list[Steps] = [(key,) for key in islice(record, _WIDEST)]
    if len(record) <= 5:
        for key, inner in record.items():
            inner = inner[0] if type(inner) is list and inner else inner
            if type(inner) is dict:
                names = [ANY] if are_data(inner) else islice(inner, 40)
                keys += [(key, name) for name in names]
    return frozenset(keys)


def usual_keys(shapes: Sequence[Shape], least: float = 0.5) -> Shape:
    counts = Counter(chain.from_iterable(shapes))
    return frozenset(key for key, count in counts.items() if count >= least * len(shapes))


def similarity(one: Collection[Any], other: Collection[Any]) -> float:
    """Jaccard's index. Two empty shapes are alike."""
    both = len(set(one).intersection(other))
    either = len(one) + len(other) - both
    return both / either if either else 1


def likeness_of(shapes: Sequence[Collection[Any]]) -> float:
    """Of a typical shape's keys, the share that many others have too."""
    sample = [shape for shape in spread(shapes, 60) if shape]
    counts = Counter(key for shape in sample for key in shape)
    often = max(2, 0.3 * len(sample))
    return sum(share(counts[key] >= often for key in shape) for shape in sample) / max(
        len(sample), 1
    )


def id_key(records: Sequence[Mapping[str, Any]]) -> str | None:
    """A key that is called an id, and that nearly all of these records have."""
    counts = Counter(
        key for record in records for key in record if lexicon.plain(key) in lexicon.IDS
    )
    return next((key for key, count in counts.most_common(1) if count >= 0.9 * len(records)), None)


def ids_of(records: Sequence[Mapping[str, Any]]) -> list[str]:
    key = id_key(records)
    return [text for record in records if key and (text := key_text(record.get(key)))]


def are_kinds(
    tables: Mapping[str, Sequence[Mapping[str, Any]]], *, are_of_one_thing: bool = False
) -> Answer:
    """`users` and `admins` are, and so are `genre` and `format` if both count their ids from 1.

    `north` and `south` are not.
    """
    chosen = spread([rows for rows in tables.values() if rows], 12)
    shapes = [[shape_of(row) for row in spread(rows, 50)] for rows in chosen]
    steady = [usual_keys(one, 0.9) for one in shapes]
    seen = [usual_keys(one, 0) for one in shapes]
    ids = [set(ids_of(rows)) for rows in chosen]
    pairs = list(combinations(range(len(chosen)), 2))
    differ = share(steady[a] - seen[b] and steady[b] - seen[a] for a, b in pairs)
    plurals = rising(share(map(lexicon.is_plural, tables)), 0.4, 0.7)
    clash = rising(share(ids[a] & ids[b] for a, b in pairs), 0.3, 0.7)
    starts = {"".join(words(name)[:1]).lower() for name in tables}
    is_one_schema = len(set(steady)) == 1 and sum(len(key) == 1 for key in steady[0]) > 5
    return Answer(
        {
            AreKinds.AT_FIRST: 1,
            AreKinds.PLURALS: plurals,
            AreKinds.OWN_FIELDS: rising(differ, 0.4, 0.8),
            AreKinds.IDS_CLASH: clash,
            AreKinds.FIELD_AGREES: share(starmap(_is_their_type, tables.items()))
            * (len(tables) > 1),
            AreKinds.NAMED_ALIKE: len(starts) == 1 < len(tables)
            and all(map(lexicon.is_plural, starts)),
            # Its ids start again in each part.
            AreKinds.ONE_SCHEMA: is_one_schema * clash,
            AreKinds.ALL_OF_ONE_THING: are_of_one_thing * plurals,
        }
    )


def _is_their_type(name: str, rows: Sequence[Mapping[str, Any]]) -> bool:
    keys = [key for key in (rows[0] if rows else ()) if lexicon.says_a_type(key)]
    return any(
        all(lexicon.joined(str(row.get(key))) == lexicon.joined(name) for row in rows[:10])
        for key in keys
    )
