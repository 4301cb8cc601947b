"""The tables in the rows of a table, and whether those rows are only their envelopes."""

from collections.abc import Collection
from functools import cached_property

from squashage.model import pointers
from squashage.model.pointers import ANY
from squashage.survey import lexicon
from squashage.survey.layouts.places import Place, of_type
from squashage.survey.layouts.responses import (
    collection_type,
    is_about_the_response,
    looks_like_a_page,
    tells_of_pages,
)
from squashage.survey.layouts.rows import table_in
from squashage.survey.layouts.tables import Table
from squashage.survey.lexicon import plain
from squashage.survey.likeness import are_kinds, id_key, ids_of, spread
from squashage.survey.name_worth import how_much_says
from squashage.survey.weights import Answer, OnlyCarries

_DEEPEST = 14


class Holder:
    """The objects at one place, with their members sorted."""

    def __init__(self, place: Place, but: str = "") -> None:
        self.place = place
        self.tables: list[Table] = []
        self.objects: list[Holder] = []
        """The members that are single objects, and have tables in them or are a record."""
        self.own: list[str] = []
        """The keys of those that say something, and not of the response."""
        self.about: list[str] = []
        is_a_page = any(map(looks_like_a_page, spread(place.objects, 3)))
        for key, member in place.members.items():
            is_about = is_about_the_response(key, member, is_a_page) and not _has_the_data(member)
            (self.about if is_about else self.own).append(key)
        is_alone = len(self.own) == 1
        for key, member in place.members.items() if len(place.steps) < _DEEPEST else ():
            if key not in (but, ANY) and type(member.values[0]) in (dict, list):
                self._look_into(key, member, is_alone=is_alone)
        self._drop_names_of_columns()

    def _look_into(self, key: str, member: Place, *, is_alone: bool) -> None:
        table = table_in(member, is_alone=is_alone and key in self.own)
        if table is not None and key in self.own:
            self.tables.append(table)
        elif table is None and key in self.own and member.has(dict):
            inner = Holder(member.only(dict))
            is_a_record = is_alone and self.about and lexicon.joined(key) in lexicon.SAYS_NOTHING
            has_an_id = (
                self.is_top and id_key(member.objects) and plain(key) not in lexicon.ID_HOLDERS
            )
            if not (inner.all_tables or is_a_record or has_an_id):
                return
            self.objects.append(inner)
        else:
            return
        self.own.remove(key)

    def _drop_names_of_columns(self) -> None:
        """The member that describes a table's columns is neither a table nor the holder's own."""
        depth = len(self.place.steps)
        for table in self.all_tables:
            if type(names := table.lines.get("columns")) is str:
                key = pointers.parse(names)[depth : depth + 1]
                if key != table.steps[depth : depth + 1]:
                    self.tables = [one for one in self.tables if one.steps[depth:][:1] != key]
                    self.own = [own for own in self.own if (own,) != key]

    @property
    def is_top(self) -> bool:
        return not self.place.steps and not self.place.is_in_rows

    @property
    def all_tables(self) -> list[Table]:
        return self.tables + [table for inner in self.objects for table in inner.all_tables]

    def tables_held(self, wrappers: Collection[str]) -> list[Table]:
        """If these objects are records. One inside with an id holds its tables itself."""
        found = [
            table
            for table in self.tables
            if table.steps[len(self.place.steps) :] not in [(key, ANY) for key in wrappers]
        ]
        for inner in self.objects:
            key = inner.place.steps[-1]
            is_a_part = key in wrappers or plain(key) in lexicon.ID_HOLDERS
            if id_key(inner.place.objects) and not is_a_part:
                found.append(Table.at(inner.place))
            else:
                found += inner.tables_held(())
        return found

    @property
    def main_tables(self) -> list[Table]:
        """Without those that belong to a member with fields of its own."""
        inside = [table for inner in self.objects if not inner.own for table in inner.main_tables]
        return self.tables + inside

    @cached_property
    def paging(self) -> list[str]:
        """The pointers, from the file's top level, of what tells of other pages."""
        members = self.place.members
        found = [key for key in self.about if tells_of_pages(key, members[key].values)]
        if found:
            found = [key for key in self.about if key in found or lexicon.is_paging(key)]
        inside = [pointer for inner in self.objects for pointer in inner.paging]
        return [*map(self.place.pointer_to, found), *inside]

    @property
    def envelope(self) -> list[str] | None:
        """If these objects are records and responses at once, what only belongs to the response."""
        keys = {lexicon.joined(table.steps[len(self.place.steps)]) for table in self.main_tables}
        is_a_page = not self.place.is_in_rows and not keys.isdisjoint(lexicon.ROWS)
        if is_a_page and not id_key(self.place.objects):
            echoes = [key for key in self.about if plain(key) in (*lexicon.ECHOES, "self")]
            return list(dict.fromkeys([*self.paging, *map(self.place.pointer_to, echoes)]))
        return self.paging if self.paging or self.place.count == 1 else None

    @cached_property
    def table_name_key(self) -> str:
        """`name` in `{"name": "towns", "data": [...]}`."""
        holders = [one for one in self.place.objects if not self._table_keys.isdisjoint(one)]
        keys = [key for key in self.place.members if plain(key) in lexicon.TABLE_NAMES]
        own = {key for key in self.own if key != "type" and any(key in one for one in holders)}
        if not keys or len(self.tables) != 1 or own - {keys[0]}:
            return ""
        key, under, table = keys[0], min(self._table_keys), self.tables[0]
        if lexicon.joined(under) not in lexicon.ROWS or not all(
            type(one.get(key)) is str for one in holders
        ):
            return ""
        if plain(key) != "name" or "columns" in table.lines or holders[0].get("type") == "table":
            return key
        tables = {
            one[key]: of_type(dict, one[under]) for one in holders if type(one[under]) is list
        }
        is_a_noun = all(" " not in name for name in tables)
        return key if is_a_noun and are_kinds(tables) else ""

    @cached_property
    def _table_keys(self) -> set[str]:
        return {table.steps[len(self.place.steps)] for table in self.tables}

    def only_carries(self, *, has_named_files: bool) -> Answer:
        tables, place = self.all_tables, self.place
        is_paged = bool(self.paging) or any(map(lexicon.is_paging, place.objects[0]))
        is_a_response = bool(self.paging) or any(map(collection_type, place.objects))
        # A response's id names the response.
        own = [key for key in self.own if not (is_a_response and plain(key) in lexicon.IDS)]
        # A record in sections, such as `spec` and `status`, is no envelope of them.
        full = [one.place for one in self.objects if one.own]
        sections = [
            one
            for one in full
            if not id_key(one.objects) or plain(one.steps[-1]) in lexicon.ID_HOLDERS
        ]
        is_in_sections = bool(sections and (full[1:] or self.tables)) or bool(
            full and ANY in place.steps
        )
        stand_alone = len(tables) == 1 and (
            not how_much_says(tables[0].steps[len(place.steps)]) or _have_own_ids(tables[0])
        )
        wraps = not self.tables and not any(
            inner.only_carries(has_named_files=False) for inner in self.objects
        )
        return Answer(
            {
                OnlyCarries.AT_FIRST: bool(tables or self.objects),
                OnlyCarries.PAGED: is_paged and bool(tables or self.objects),
                OnlyCarries.NAMES_ITS_TABLE: bool(self.table_name_key),
                OnlyCarries.SAYS_MORE: bool(own) or is_in_sections,
                OnlyCarries.ONE_OF_MANY: place.is_in_rows,
                OnlyCarries.ROWS_STAND_ALONE: stand_alone and not wraps,
                OnlyCarries.NAMED_FILE: has_named_files and len(tables) > 1 and not is_paged,
                OnlyCarries.WRAPS_A_RECORD: wraps and (place.is_in_rows or not self.about),
            }
        )


def _has_the_data(member: Place) -> bool:
    """An object may be called `query` or `auth`, and hold the tables all the same."""
    if not member.objects or not member.above or member.size < 0.3 * member.above.size:
        return False
    is_the_bulk = member.size > 0.7 * member.above.size
    tables = Holder(member.only(dict)).all_tables
    return any(is_the_bulk or _have_own_ids(table) for table in tables)


def _have_own_ids(table: Table) -> bool:
    ids = ids_of(table.rows)
    return len(set(ids)) >= 0.95 * len(ids) > 0
