"""The tables of a whole dump, and the config that reads them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from squashage.config.jsonc import without_notes
from squashage.config.section import as_list
from squashage.errors import InputError
from squashage.model import pointers
from squashage.model.values import encode
from squashage.sources.files import InputFile
from squashage.survey.layouts import whereabouts
from squashage.survey.layouts.file_groups import globs_of, group_files
from squashage.survey.layouts.in_files import explore, outer_tables, table_at
from squashage.survey.layouts.outlines import Outlines
from squashage.survey.layouts.paths import FileGroup
from squashage.survey.layouts.samples import RowSample
from squashage.survey.layouts.tables import Table, shortest
from squashage.survey.layouts.things import Weighing, decide
from squashage.survey.likeness import spread

_FEWEST_FILES, _MOST_FILES, _BYTES_OF_FILES = 8, 80, 2 << 20
_FIRST_ROWS = 20
_LARGE_FOR_ONE_RECORD = 1 << 20


def find_tables(files: Sequence[InputFile], given: Sequence[str]) -> list[Table]:
    """Those that no record holds. `given` are the user's own pointers; '' is the top level."""
    reader = Outlines()
    groups = group_files(files, reader)
    budget = _BYTES_OF_FILES // max(len(groups), 1)
    every = [one for group in groups for one in _of_group(group, reader, given, budget)]
    decide(every)
    outer = [one.table for one in every if one.table.parent is None]
    whereabouts.tell_folders_apart(outer)
    whereabouts.name_by_manifests(outer)
    for table in outer:
        if table.lines.get("envelope") == [] and not table.holds:
            del table.lines["envelope"]
        if (
            not (given or table.holds or table.note)
            and table.has_a_file_each
            and table.place.count == 1
        ):
            table.note = _note_of_one_record(table)
    return outer


def _note_of_one_record(table: Table) -> str:
    file = table.group.files[0]
    if file.size < _LARGE_FOR_ONE_RECORD or table.tree_key or table.inner:
        return ""
    return (
        f"{file.name} ({file.size / 1e6:,.1f} MB) became one record, as no table was found in it. "
        "Point at its records, as in --records '/*' or --records '/items/*'"
    )


def with_all_held(outer: Sequence[Table]) -> list[Table]:
    return [table for one in outer for table in one.with_all_held()]


def groups_of(tables: Sequence[Table]) -> list[FileGroup]:
    return list(dict.fromkeys(table.group for table in tables))


def _of_group(
    group: FileGroup, reader: Outlines, given: Sequence[str], budget: int
) -> Iterator[Weighing]:
    # Most files may be empty pages, and a rare list shows in the largest record.
    largest = max(group.files, key=lambda file: file.size * (file.size < _BYTES_OF_FILES // 20))
    count = budget * len(group.files) // sum(file.size for file in group.files)
    files = spread(group.files, min(max(count, _FEWEST_FILES), _MOST_FILES))
    files += [largest] * (largest not in files)
    outlines = list(map(reader.of, files))
    tables = [table_at(pointers.parse(pointer), outlines) for pointer in given if pointer]
    if not given and not group.is_listing:
        tables = outer_tables(outlines, has_named_files=group.are_told_apart)
    if not tables or (given and not any(table.place.count for table in tables)):
        tables.append(table_at((), outlines))
    for table in tables:
        table.group, table.is_one_of_several = group, len(tables) > 1
    whereabouts.tell_namesakes_apart(tables)
    if group.is_listing:
        every = [Weighing(RowSample(table, [])) for table in tables]
    else:
        every = list(explore(tables, looks_inside="" not in given))
    for one in every:
        table = one.table
        if table.format and table.format.refusal and not given:
            cause, fix = table.format.refusal
            raise InputError("INPUT_NOT_RECORDS", cause, files[0].name, fix)
        table.note = table.note and f"{files[0].name}: {table.note}"
        if table.parent is None:
            whereabouts.say_where_they_lay(table, files)
    for one in every:
        one.table.rows = one.table.rows[:_FIRST_ROWS]
        one.table.place = one.table.place.emptied()
    yield from every


def records_config(outer: Sequence[Table]) -> list[Any]:
    """The entries of `input.records`. Each names its files, unless it holds in all."""
    groups = groups_of(outer)
    entries: dict[bytes, list[Table]] = defaultdict(list)
    for table in outer:
        if entry := table.entry():
            entries[encode(without_notes(entry))].append(table)
    config = []
    for tables in entries.values():
        own = groups_of(tables)
        files = {"files": globs_of(own, groups)} if len(own) < len(groups) else {}
        config.append(shortest(files | tables[0].entry()))
    return config


def after_reshaping(pointer: str | None, tables: Sequence[Table]) -> str | None:
    """A user's pointer is to what they see in the file: `/fields/isbn` may now be `/isbn`."""
    if not pointer:
        return pointer
    steps = pointers.parse(pointer)
    for table in tables:
        wrappers, types = as_list(table.lines.get("unwrap")), table.lines.get("typedValues")
        if steps[1:] and pointers.spell(steps[:1]) in wrappers and steps[1] not in table.keys:
            steps = steps[1:]
        if steps[1:] and types and (steps[-1].startswith("$") or steps[-1] in ("S", "N")):
            steps = steps[:-1]
    return pointers.spell(steps)
