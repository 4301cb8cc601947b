"""Whether objects that hold tables are only their envelopes, or are records with arrays.

The more an object says of its own, the more rows it takes to make it an envelope.
"""

from collections.abc import Collection
from functools import cached_property, lru_cache
from itertools import starmap
from typing import Any

from squashage.model.values import encode, is_number
from squashage.sources.shaping.credentials import is_credential
from squashage.survey import lexicon
from squashage.survey.layouts.spots import Holders, Place, Spot, of_type, size_of
from squashage.survey.lexicon import last_noun, plain
from squashage.survey.likeness import ids_of, share
from squashage.survey.name_worth import how_much_says

_SOME, _MANY, _VERY_MANY = 8, 20, 200
_FIELDS_OF_A_RECORD = 5


@lru_cache(maxsize=4096)
def is_about_the_response(key: str) -> bool:
    name = plain(key)
    return bool(lexicon.PAGING.fullmatch(name) or lexicon.ABOUT_A_RESPONSE.fullmatch(name))


def _only_holds_credentials(key: str, value: Any) -> bool:
    is_all_inside = type(value) is dict and all(starmap(is_credential, value.items()))
    return is_all_inside or is_credential(key, value)


def _have_own_ids(table: Spot) -> bool:
    ids = ids_of(table.rows)
    return bool(table.key_field) or len(set(ids)) >= 0.95 * len(ids) > 0


class Envelopes:
    """The like objects at one place that hold tables, and what they have beside them."""

    def __init__(
        self,
        holders: list[dict[str, Any]],
        place: Place,
        table_keys: Collection[str],
        tables: list[Spot],
    ) -> None:
        self.holders = holders
        self.place = place
        self.tables = tables
        self.is_single = len(holders) == 1
        self.own: dict[str, list[Any]] = {}
        """By key, the values that say something of their own, and not of the response."""
        for holder in holders:
            for key, value in holder.items():
                is_empty = value is None or (type(value) in (dict, list) and not value)
                if key in table_keys or is_empty or is_about_the_response(key):
                    continue
                if not _only_holds_credentials(key, value):
                    self.own.setdefault(key, []).append(value)
        self._rows = sum(spot.count for spot in tables) / len(holders)
        self._own_size = sum(map(size_of, self.own.values()))
        self.tables_hold_the_bulk = sum(spot.size for spot in tables) >= 2 * self._own_size
        self.have_an_id = any(
            last_noun(key) in (*lexicon.IDS, "slug", "number", "no") for key in self.own
        )
        self._have_a_name = any(plain(key) in ("name", "title", "url") for key in self.own)
        self._are_paged = any(lexicon.PAGING.fullmatch(plain(key)) for key in holders[0])

    @cached_property
    def varying(self) -> list[str]:
        """The keys of their own whose values tell them apart."""
        return [key for key, values in self.own.items() if len(set(map(encode, values))) > 1]

    @cached_property
    def call_themselves_collections(self) -> bool:
        """As a `FeatureCollection` or a `Bundle` does."""
        said = of_type(
            str,
            (
                v
                for one in self.holders
                for key, v in one.items()
                if last_noun(key) in lexicon.TYPES
            ),
        )
        return 2 * sum(bool(lexicon.COLLECTION.fullmatch(text.lower())) for text in said) >= len(
            self.holders
        )

    def are_only_that(self) -> bool:
        if self.call_themselves_collections and (len(self.varying) < 3 or not self._have_a_name):
            return True
        if self._have_a_total():
            return self._rows >= _VERY_MANY
        if self.varying:
            return self._only_group_their_rows()
        if not self.own:
            are_lines = self.place.holders is Holders.ROWS and not self.is_single
            return not are_lines or self._are_pages()
        if self._are_paged and not self.have_an_id and not self._have_a_name:
            return True
        with_ids = sum(bool(spot.key_field or ids_of(spot.rows)) for spot in self.tables)
        if not self.tables_hold_the_bulk:
            # A long list of words or numbers beside a table does not make one record of the two.
            is_nameless = not self.have_an_id and not self._have_a_name and not self.place.steps
            enough = _SOME if len(self.own) <= 2 else _VERY_MANY
            return is_nameless and with_ids > 0 and self._rows >= enough
        if self.have_an_id:
            return self._rows >= _MANY
        if with_ids > 1 and not self._have_a_name:
            return True
        return self._rows >= (_SOME if with_ids or len(self.own) <= 2 else _MANY)

    def doubt(self) -> str:
        if not self.have_an_id or len(self.own) < _FIELDS_OF_A_RECORD or self.place.steps:
            return ""
        return (
            f"it has an id and {len(self.own) - 1} more fields of its own, which are only in the "
            "provenance. If it is one record, try --records ''"
        )

    def _are_pages(self) -> bool:
        """Lines with only short arrays, such as a chat's turns, are records without an id."""
        if self._are_paged or self._rows >= _MANY:
            return True
        table, *others = self.tables
        key = table.steps[len(self.place.steps)]
        return not others and (_have_own_ids(table) or not how_much_says(key))

    def _have_a_total(self) -> bool:
        """An envelope's total counts records. An invoice's total does not."""
        holder = self.holders[0]
        if self._are_paged or "limit" in holder:
            return False
        counts = [*(spot.count for spot in self.tables), sum(spot.count for spot in self.tables)]
        for key, value in holder.items():
            # With nothing of its own beside it, a whole number counts other pages' records too.
            may_count = value in counts or (type(value) is int and not self.own)
            if plain(key) in lexicon.TOTALS and is_number(value) and not may_count:
                return True
        return False

    def _only_group_their_rows(self) -> bool:
        """Holders that differ are records, unless all that matters is the full records inside."""
        largest = max(self.tables, key=lambda spot: spot.size)
        rows_have_own_ids = _have_own_ids(largest)
        if largest.size < 5 * self._own_size or (ids_of(largest.rows) and not rows_have_own_ids):
            return False
        fewest_fields = 4 if self.have_an_id else 3
        if largest.rows and share(len(row) >= fewest_fields for row in largest.rows) < 0.8:
            return False
        if self.place.holders is Holders.FILES and rows_have_own_ids:
            return self._rows >= _SOME
        if self.have_an_id or len(self.own) > 4:
            return False
        if self.place.holders is Holders.FILES:
            return self._rows >= _MANY
        return self._rows >= 5 and (rows_have_own_ids or len(self.own) == 1)
