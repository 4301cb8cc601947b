"""All that is known of the dump after the survey's pass."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from squashage.model.pointers import ANY_DEPTH, Steps, single_values
from squashage.model.values import whole_key_text
from squashage.schemas.summary import Summary
from squashage.survey.classes.singulars import Singulars
from squashage.survey.labels import Label, labels_of
from squashage.survey.languages import find_language_maps
from squashage.survey.layouts.in_dump import groups_of
from squashage.survey.layouts.tables import Table
from squashage.survey.profile.class_names import ClassNames
from squashage.survey.profile.fields import Field, fields_of
from squashage.survey.profile.keys import Key, declared_key, keys_of
from squashage.survey.profile.lists_in_texts import lists_in_texts, parts_of
from squashage.survey.profile.map_keys import keys_at, keys_of_maps
from squashage.survey.profile.partial_keys import PartialKeys, without_fixed_text
from squashage.survey.profile.store import Store, StoredRecord
from squashage.survey.profile.value_kinds import site_of
from squashage.workers.copies import Copies

_SIGHTINGS, _SIGHTINGS_IN_A_RECORD = 100, 8


class Sighting(NamedTuple):
    """One value of a field, where it stands in an example record."""

    record: StoredRecord
    holder: dict[str, Any]
    text: str


class Profile:
    """The classes' summaries, fields and keys, and a way to their example records."""

    def __init__(
        self,
        roots: Mapping[str, Summary],
        store: Store,
        tables: Sequence[Table],
        class_fields: frozenset[Steps],
        copies: Copies,
    ) -> None:
        self.copies = copies
        """To share the weighing out."""
        self.roots = roots
        self.store = store
        self.names = ClassNames(roots, {n for n in roots if roots[n].types["object"] == 1})
        self.singulars = Singulars({key for root in roots.values() for key in root.fields})
        self.class_fields = class_fields
        """Those that say what class a record has."""
        self.tables = _tables_by_class(roots, store, tables)
        # Fields come class by class, so one class's examples are in memory at a time.
        self.examples = lru_cache(maxsize=2)(lambda owner: list(store.examples(owner)))
        self.fields = list(fields_of(roots))
        self.fields += list(lists_in_texts(self.fields))
        self.labels: dict[str, list[Label]] = {}
        self.keys: dict[str, list[Key]] = {}
        for owner in sorted(roots):
            self._look_at(owner)
        self.fields.sort(key=lambda field: field.owner)
        self.sightings = lru_cache(maxsize=8)(self._sightings)
        self._objects_by_key = lru_cache(maxsize=1)(self._index_objects)
        self.values_by_key = lru_cache(maxsize=256)(self._values_by_key)
        self.own_sites = {
            site_of(value)
            for field in self.fields
            if field.is_own_address
            for value in field.values
        }

    def _look_at(self, owner: str) -> None:
        root, table, order = self.roots[owner], self.tables.get(owner), self.order(owner)
        self.labels[owner] = labels_of(root, owner, order, self.names)
        label = next((one.steps for one in self.labels[owner][:1] if one.answer), None)
        keys = keys_of(owner, root, self.store, self.names, self.own_ids(owner), label)
        partial = PartialKeys(owner, root, self.store, table, order)
        keys += [*partial.within_something(keys, self.names), *without_fixed_text(keys)]
        if table and (declared := table.group.declared) and declared.key:
            own = declared_key(owner, root, self.store, declared.key, len(table.group.files))
            keys = [
                own,
                *[key for key in keys if (key.steps, key.within) != (own.steps, own.within)],
            ]
        self.keys[owner] = keys
        in_languages = find_language_maps(root, table)
        self.fields += keys_of_maps(owner, root, lambda: self.examples(owner), in_languages)

    def order(self, owner: str) -> list[str]:
        """Of the class's fields, as its records have them."""
        records = islice(self.store.examples(owner), 3)
        return list(dict.fromkeys(key for record in records for key in record.data))

    def own_ids(self, owner: str) -> list[str]:
        """The pointers that the layout or the format says are ids."""
        table = self.tables.get(owner)
        return table.own_ids if table else []

    def _values_by_key(self, key: Key, other: Key) -> dict[str | None, str | None]:
        """Another field's values, in the records that some field was found to name."""
        rows = self.store.rows(key.owner, key.steps, other.steps)
        return {
            own: value
            for keys, values in rows
            for own, value in zip(keys, values, strict=True)
            if own in key.found
        }

    def _sightings(self, field: Field) -> list[Sighting]:
        steps = field.steps
        starts: Iterable[tuple[StoredRecord, dict[str, Any]]]
        if steps[0] == ANY_DEPTH:
            steps = steps[1:]
            starts = self._objects_by_key(field.owner).get(steps[0], [])
        else:
            starts = ((record, record.data) for record in self.examples(field.owner))
        found: list[Sighting] = []
        for record, start in starts:
            if steps[0] in start:
                values: Iterable[tuple[Any, Any]] = (
                    islice(keys_at(start, steps), _SIGHTINGS_IN_A_RECORD)
                    if field.is_of_keys
                    else single_values(start, steps, _SIGHTINGS_IN_A_RECORD)
                )
                for holder, value in values:
                    if text := whole_key_text(value):
                        texts = parts_of(text, field.separator) if field.separator else [text]
                        found += [Sighting(record, holder, one) for one in texts]
            if len(found) >= _SIGHTINGS:
                break
        return found

    def _index_objects(self, owner: str) -> dict[str, list[tuple[StoredRecord, dict[str, Any]]]]:
        """The examples' objects at every depth, under each of their keys."""
        index = defaultdict(list)
        for record in self.examples(owner):
            waiting: list[Any] = [record.data]
            for value in waiting:
                if type(value) is dict:
                    for key in value:
                        index[key].append((record, value))
                    waiting += value.values()
                elif type(value) is list:
                    waiting += value
        return index


def _tables_by_class(
    roots: Mapping[str, Summary], store: Store, tables: Sequence[Table]
) -> dict[str, Table]:
    """The part that a class's first example lies in."""
    first = {owner: next(store.examples(owner)) for owner in roots}
    wanted = {record.file for record in first.values()}
    group_of = {
        file.name: group
        for group in groups_of(tables)
        for file in group.files
        if file.name in wanted
    }
    by_place = {(table.group, table.pointer): table for table in tables}
    places = {owner: (group_of[record.file], record.origin) for owner, record in first.items()}
    return {owner: by_place[place] for owner, place in places.items() if place in by_place}
