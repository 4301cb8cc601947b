"""Whether an object that holds tables is only their envelope, or is a record with arrays."""

from collections.abc import Sequence
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple

from squashage.records.values import encode, is_number
from squashage.survey import lexicon
from squashage.survey.layouts.spots import Spot, size_of
from squashage.survey.lexicon import plain
from squashage.survey.likeness import ids_of, share

_NAMES = ("name", "title", "url")
_SOME, _MANY, _VERY_MANY = 8, 20, 200


class Holders(Enum):
    """How the like objects at one place stand to each other."""

    ONE = "there is just one"
    FILES = "each is a file, or the only one in its file"
    ROWS = "they are an array's elements, or a file's lines"


class Rest(NamedTuple):
    """What the holders have beside their tables."""

    own: dict[str, list[Any]]
    """By key, the values that say something of their own, and not of the response."""
    size: int
    is_paged: bool
    says_collection: bool

    @classmethod
    def of(cls, holders: Sequence[dict[str, Any]], others: dict[str, list[Any]]) -> "Rest":
        own = {key: values for key, values in others.items() if not is_about_the_response(key)}
        kinds = [
            v
            for key in others
            if plain(key).endswith(("type", "kind", "object"))
            for v in others[key]
        ]
        collections = sum(
            type(kind) is str and bool(lexicon.COLLECTION.fullmatch(kind.lower())) for kind in kinds
        )
        return cls(
            own,
            sum(map(size_of, own.values())),
            any(lexicon.PAGING.fullmatch(plain(key)) for holder in holders for key in holder),
            2 * collections >= len(holders),
        )

    @property
    def has_id(self) -> bool:
        return any(map(_identifies, self.own))

    @property
    def varying(self) -> list[str]:
        return [
            key for key, values in self.own.items() if len({encode(v)[:200] for v in values}) > 1
        ]


@lru_cache(maxsize=4096)
def is_about_the_response(key: str) -> bool:
    return bool(
        lexicon.PAGING.fullmatch(plain(key)) or lexicon.ABOUT_A_RESPONSE.fullmatch(plain(key))
    )


def _identifies(key: str) -> bool:
    return "".join(lexicon.nouns(key)[-1:]) in (*lexicon.IDS, "slug", "number", "no")


def is_envelope(
    holders: Sequence[dict[str, Any]], how: Holders, spots: Sequence[Spot], rest: Rest
) -> bool:
    size = sum(spot.size for spot in spots)
    rows = sum(spot.count for spot in spots) / len(holders)
    is_named = any(plain(key) in _NAMES for key in rest.own)
    if rest.says_collection and (len(rest.varying) < 3 or not is_named):
        return True
    if _has_a_total(holders[0], spots):
        return rows >= _VERY_MANY
    if how is not Holders.ONE and rest.varying:
        return _only_group_their_rows(how, spots, rest, rows)
    if not rest.own:
        # Lines that each have a few like arrays, and nothing else, are records without an id.
        return how is not Holders.ROWS or rest.is_paged or len(spots) == 1 or rows >= _MANY
    if rest.is_paged and not rest.has_id and not is_named:
        return True
    if size < 2 * rest.size:
        return False
    if rest.has_id:
        return rows >= _MANY
    if len(rest.own) <= 2 and rows >= _SOME:
        return True
    with_ids = [spot for spot in spots if spot.key_field or ids_of(spot.rows)]
    return rows >= (_SOME if with_ids else _MANY) or (len(with_ids) > 1 and not is_named)


def _has_a_total(holder: dict[str, Any], spots: Sequence[Spot]) -> bool:
    """With no paging, an envelope's total counts its records. An invoice's total does not."""
    counts = [*(spot.count for spot in spots), sum(spot.count for spot in spots)]
    has_paging = any(
        lexicon.PAGING.fullmatch(plain(key)) or plain(key) in ("limit", "hits") for key in holder
    )
    return not has_paging and any(
        plain(key) in lexicon.TOTALS
        and is_number(value)
        and value not in counts
        and not _counts_more(key, value, holder)
        for key, value in holder.items()
    )


def _counts_more(key: str, value: Any, holder: dict[str, Any]) -> bool:
    """A whole `total` with nothing of its own beside it counts the records of other pages too."""
    others = [name for name in holder if name != key and not is_about_the_response(name)]
    return type(value) is int and len(others) <= 1


def _only_group_their_rows(how: Holders, spots: Sequence[Spot], rest: Rest, rows: float) -> bool:
    """Holders that differ are records, unless all that matters is the full records inside."""
    largest = max(spots, key=lambda spot: spot.size)
    ids = ids_of(largest.rows)
    has_own_ids = bool(largest.key_field) or (bool(ids) and len(set(ids)) >= 0.95 * len(ids))
    are_full = not largest.rows or share(len(row) >= 3 + rest.has_id for row in largest.rows) >= 0.8
    if largest.size < 5 * rest.size or not are_full or (ids and not has_own_ids):
        return False
    if how is Holders.FILES:
        return (
            rows >= _SOME
            if has_own_ids
            else rows >= _MANY and not rest.has_id and len(rest.own) <= 4
        )
    return not rest.has_id and rows >= 5 and len(rest.own) <= (4 if has_own_ids else 1)
