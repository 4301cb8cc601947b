"""Files or folders whose names differ only in numbers, and a glance at what they hold."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import ANY
from squashage.sources.files import InputFile
from squashage.sources.formats import has_ending, stem_of
from squashage.survey import lexicon
from squashage.survey.layouts.holders import Holder
from squashage.survey.layouts.in_files import name_of, outer_tables
from squashage.survey.layouts.outlines import Outlines
from squashage.survey.layouts.places import Place, mostly, of_type
from squashage.survey.layouts.rows import keys_are_data
from squashage.survey.layouts.tables import Table
from squashage.survey.likeness import (
    Shape,
    are_data,
    id_key,
    likeness_of,
    shape_of,
    spread,
    usual_keys,
)
from squashage.survey.name_worth import Says, how_much_says

NUMBER = "\0"
"""Stands for a number, a hash or a UUID in a family's stem."""
NUMBERING = re.compile(
    r"(?<![A-Za-z\d])[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?<![A-Za-z\d])(?=[a-f]*\d)[0-9a-f]{8,}(?![A-Za-z\d])|(?<![A-Za-z\d])\d+(?![A-Za-z\d])|\d+$"
    r"|(?<![A-Za-z\d])\d{3}0(?=s$)",
    re.ASCII,
)


@dataclass(eq=False)
class Family:
    """Such as `page-1.json` and `page-2.json`. Many have just one member."""

    stem: str
    is_folder: bool
    members: dict[str, list[InputFile]] = field(default_factory=dict)
    """By name, the file itself or all that lie below the folder."""
    rows: list[dict[str, Any]] = field(default_factory=list)
    """After a glance, a few of its records with only their keys and ids."""
    has_a_record_a_file: bool = False

    @property
    def name(self) -> str:
        return self.stem.replace(NUMBER, " ").strip()

    @cached_property
    def files(self) -> list[InputFile]:
        return [file for files in self.members.values() for file in files]

    @property
    def is_one_record(self) -> bool:
        return self.has_a_record_a_file and len(self.files) == 1

    def shape(self, least: float = 0.5) -> Shape:
        """The few records seen of a folder may be odd ones, so there every key counts."""
        is_open = self.is_folder and self.has_a_record_a_file and least <= 0.5
        return usual_keys(list(map(shape_of, self.rows)), 0 if is_open else least)

    def outlines(self, reader: Outlines) -> list[list[Any]]:
        """Of a few usual files, and not of the listing that may lie above them."""
        files = spread(self.files, 100)
        depth = Counter(file.name.count("/") for file in files).most_common(1)[0][0]
        usual = [file for file in files if file.name.count("/") == depth]
        return [reader.of(file) for file in spread(usual, 3)]


def families_of(files: list[InputFile], depth: int) -> list[Family]:
    """By the level of their paths at that depth."""
    by_name: dict[tuple[str, bool], list[InputFile]] = {}
    for file in files:
        name, *below = file.name.split("/", depth + 1)[depth:]
        by_name.setdefault((name, bool(below)), []).append(file)
    families: dict[tuple[str, bool], Family] = {}
    for (name, is_folder), named in by_name.items():
        stem = NUMBERING.sub(NUMBER, stem_of(name))
        if (stem, is_folder) not in families:
            families[stem, is_folder] = Family(stem, is_folder)
        families[stem, is_folder].members[name] = named
    return list(families.values())


def outer_shape(family: Family, reader: Outlines) -> frozenset[str]:
    """The keys of its files' top-level values. All arrays are alike, and so are keyed tables."""
    outlines, keys = family.outlines(reader), set()
    family.has_a_record_a_file = all(list(map(type, outline)) == [dict] for outline in outlines)
    for value in (value for outline in outlines for value in outline[:3]):
        if type(value) is not dict:
            keys.add("[]")
        elif are_data(value) or (
            mostly(dict, value.values()) and keys_are_data(Place.top([[value]]), is_alone=True)
        ):
            keys.add("{}")
        else:
            keys.update(value)
    return frozenset(keys)


def glance_at(family: Family, reader: Outlines) -> None:
    """At the largest table in its files."""
    outlines = family.outlines(reader)
    table, top = max(outer_tables(outlines), key=lambda one: one.place.size), Place.top(outlines)
    if top.objects and not top.is_in_rows and table.steps[:1] not in ((), (ANY,)):
        # Files with several tables are alike if they have the same ones, full or empty.
        about, first = Holder(top).about, top.objects[0]
        if sum(type(first[key]) in (dict, list) for key in first.keys() - about) > 1 and table.rows:
            table = Table.at(top)
    are_records = table.place.count > 1 and id_key(table.rows)
    if table.has_a_file_each and table.place.objects and not are_records:
        # A key such as `items` says nothing of what a heading stands above, so the rows must.
        for inner in Holder(table.place).main_tables:
            is_vague = how_much_says(name_of(inner.steps)) <= Says.LITTLE
            table = inner if is_vague and inner.place.size > 0.7 * table.place.size else table
    is_lines = has_ending(family.files[0].name, (".jsonl", ".ndjson"))
    family.has_a_record_a_file = not (table.place.steps or table.place.is_in_rows or is_lines)
    family.has_a_record_a_file &= not table.lines
    rows = table.rows
    if type(names := table.lines.get("columns")) is str:
        # A stand-in for the rows of a table of cells.
        found = list(pointers.find_all(outlines[0][0], pointers.parse(names)))
        rows = [dict.fromkeys(map(str, found[0] if found and type(found[0]) is list else found))]
    # The first rows have the first ids, by which tables that count from 1 give themselves away.
    family.rows = list(map(_thinned, rows[:30] + spread(rows[30:], 20)))


def _thinned(row: dict[str, Any]) -> dict[str, Any]:
    if len(row) == 1 and not are_data(row) and type(wrapped := next(iter(row.values()))) is dict:
        row = wrapped
    thin: dict[str, Any] = dict.fromkeys(row)
    for key, value in row.items():
        if type(value) is dict:
            thin[key] = (
                {ANY: None}
                if likeness_of(of_type(dict, value.values())) > 0.5
                else dict.fromkeys(value)
            )
        elif lexicon.plain(key) in lexicon.IDS or lexicon.says_a_type(key):
            thin[key] = value
    return thin
