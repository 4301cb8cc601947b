"""Files or folders whose names differ only in numbers, and a glance at what they hold."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.sources.files import InputFile
from squashage.sources.formats import has_ending, stem_of
from squashage.survey import lexicon
from squashage.survey.layouts.outlines import Outlines
from squashage.survey.layouts.spots import Spot, elements_of, found_at, mostly, of_type
from squashage.survey.layouts.tables import TableFinder
from squashage.survey.likeness import Shape, are_alike, are_data, shape_of, spread, usual_keys

NUMBER = "\0"
"""Stands for a number, a hash or a UUID in a family's stem."""
NUMBERING = re.compile(
    r"(?<![A-Za-z\d])[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?<![A-Za-z\d])(?=[a-f]*\d)[0-9a-f]{8,}(?![A-Za-z\d])|(?<![A-Za-z\d])\d+(?![A-Za-z\d])|\d+$",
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
    table: Steps | None = None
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
        return usual_keys(list(map(shape_of, self.rows)), least)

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
            len(value) >= 8
            and mostly(dict, value.values())
            and are_alike(of_type(dict, value.values()))
        ):
            keys.add("{}")
        else:
            keys.update(value)
    return frozenset(keys)


def glance_at(families: Sequence[Family], reader: Outlines) -> None:
    """Together, since whether an array in a file is its table shows beside the files like it."""
    outlines = [family.outlines(reader) for family in families]
    spots = TableFinder().in_files([outline for own in outlines for outline in own])
    largest = max(spots, key=lambda spot: spot.size, default=None)
    for family, own in zip(families, outlines, strict=True):
        values = [value for outline in own for value in outline]
        found = found_at(largest.steps, values) if largest else []
        family.table = largest.steps if largest and found else None
        if largest and not found:
            found = [row for spot in TableFinder().in_files(own) for row in spot.rows]
        is_lines = has_ending(family.files[0].name, (".jsonl", ".ndjson"))
        family.has_a_record_a_file = (
            not found and not is_lines and list(map(type, values)) == [dict] * len(own)
        )
        rows = of_type(dict, elements_of(found or values))
        if not rows and values and type(values[0]) is dict:
            rows = [_column_names(values[0], largest)]
        # The first rows have the first ids, by which tables that count from 1 give themselves away.
        family.rows = list(map(_thinned, rows[:30] + spread(rows[30:], 20)))


def _column_names(holder: dict[str, Any], spot: Spot | None) -> dict[str, Any]:
    """A stand-in for the rows of a table of cells."""
    pointer = spot.lines.get("columns") if spot else None
    if type(pointer) is not str:
        return holder
    return dict.fromkeys(map(str, elements_of(found_at(pointers.parse(pointer), [holder]))))


def _thinned(row: dict[str, Any]) -> dict[str, Any]:
    if len(row) == 1 and not are_data(row) and type(wrapped := next(iter(row.values()))) is dict:
        row = wrapped
    thin: dict[str, Any] = dict.fromkeys(row)
    for key, value in row.items():
        if type(value) is dict:
            thin[key] = dict.fromkeys(value)
        elif lexicon.plain(key) in lexicon.IDS:
            thin[key] = value
    return thin
