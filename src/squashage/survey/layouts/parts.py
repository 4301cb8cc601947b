"""The parts of a dump: each table of each group of files, and the config that reads them."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from squashage.config.section import as_list
from squashage.model import pointers
from squashage.model.pointers import ANY, Steps
from squashage.model.values import encode, key_text
from squashage.sources.files import InputFile
from squashage.sources.formats import stem_of
from squashage.sources.shaping.reshaping import part_of_path
from squashage.sources.shaping.tables import FILE, FOLDER, FOLDERS, KEY
from squashage.survey import formats, lexicon
from squashage.survey.formats import Format
from squashage.survey.layouts.file_groups import FileGroup, globs_of, group_files
from squashage.survey.layouts.outlines import Outlines
from squashage.survey.layouts.segments import Exactness
from squashage.survey.layouts.spots import Spot, elements_of, of_type, repeating_field
from squashage.survey.layouts.tables import TableFinder, table_at
from squashage.survey.layouts.wrappers import wrapper_of
from squashage.survey.likeness import id_key, spread, tree_key_of
from squashage.survey.name_worth import Says, how_much_says
from squashage.text.names import type_name

_FILES_OF_A_GROUP = 8
_LARGE_FOR_ONE_RECORD = 1 << 20
_WORTH_A_DOUBT = 10
_FIRST_ROWS = 20


@dataclass(eq=False)
class Part:
    """One table in one group of files."""

    group: FileGroup
    spot: Spot
    format: Format | None = None
    keys: frozenset[str] = field(default_factory=frozenset)
    """Those that its records were seen to have, as they lie in the file."""
    doubt: str = ""
    """A sentence for the user, with what to try."""

    @property
    def own_ids(self) -> list[str]:
        """The pointers that the layout or the format says are ids."""
        ids = [self.format.identity] if self.format and self.format.identity else []
        return [*ids, pointers.spell([self.spot.key_field])] if self.spot.key_field else ids

    def holds_references(self, steps: Steps) -> bool:
        """Whether they say so of the field at these steps."""
        if len(steps) > 1 and self.format and steps[-1] in self.format.reference_keys:
            return True
        return "tree" in self.spot.lines and steps == (self.spot.tree_key, ANY)

    def only_says_where_it_lay(self, key: str) -> bool:
        """Whether the survey added this field, and not as the record's id."""
        is_added = key in self.spot.lines.get("add", ()) and key not in self.keys
        return is_added and pointers.spell([key]) not in self.own_ids


def groups_of(parts: Sequence[Part]) -> list[FileGroup]:
    return list(dict.fromkeys(part.group for part in parts))


def find_parts(files: Sequence[InputFile], given: Sequence[str]) -> list[Part]:
    """`given` are the user's own pointers. The empty one stands for the top level."""
    reader = Outlines()
    parts = [
        part for group in group_files(files, reader) for part in _parts_of(group, reader, given)
    ]
    _tell_folders_apart(parts)
    for part in parts:
        part.spot.rows = []
    return parts


def _tell_folders_apart(parts: list[Part]) -> None:
    """`north/users.json` and `south/users.json` are one class, and each may have a user 1."""
    by_name = defaultdict(list)
    for part in parts:
        name = part.group.segments[-1].name
        if part.group.segments[1:] and how_much_says(name) is Says.THE_CLASS:
            by_name[name, part.spot.steps, part.keys].append(part.spot)
    for spots in by_name.values():
        rows = [row for spot in spots for row in spot.rows]
        key = id_key(rows)
        ids_come_again = key and len({key_text(row.get(key)) for row in rows}) < len(rows)
        if spots[1:] and ids_come_again and not _are_copies(rows):
            for spot in spots:
                if {FOLDER, FOLDERS}.isdisjoint(spot.lines.get("add", {}).values()):
                    spot.add(["folder"], FOLDERS)


def _parts_of(group: FileGroup, reader: Outlines, given: Sequence[str]) -> Iterator[Part]:
    files = spread(group.files, _FILES_OF_A_GROUP)
    outlines, finder = [reader.of(file) for file in files], TableFinder()
    if given:
        spots = _as_given(given, outlines)
    elif group.is_listing:
        spots = []
    else:
        spots = finder.in_files(outlines)
        spots = spots or [one for one in finder.passed_over if one.steps == group.table_of_its_like]
    if not any(spot.count for spot in spots):
        values = (value for outline in outlines for value in outline)
        spots.append(Spot.of_objects((), of_type(dict, elements_of(values))))
    _tell_namesakes_apart(spots)
    neighbours = {spot.name: spot.rows for spot in spots}
    are_single_objects = all(list(map(type, outline)) == [dict] for outline in outlines)
    for spot in spots:
        part = Part(group, spot, keys=frozenset(key for row in spot.rows for key in row))
        part.doubt = spot.doubt and f"{files[0].name}: {spot.doubt}"
        if not group.is_listing:
            _reshape(part, formats.Table(spot.rows, spot.name, neighbours))
        if (
            are_single_objects
            and not spot.steps
            and spot.lines.keys().isdisjoint(("tree", "byColumn"))
        ):
            _identify_by_path(part, files)
            part.doubt = "" if given else _doubt_of_one_record(files[0], finder.passed_over)
        else:
            _say_where_they_lay(part, files)
        del spot.rows[_FIRST_ROWS:]
        yield part


def _as_given(given: Sequence[str], outlines: list[list[Any]]) -> list[Spot]:
    spots = [table_at(pointers.parse(pointer), outlines) for pointer in given if pointer]
    for spot in spots:
        spot.name = next((step for step in reversed(spot.steps) if step != ANY), "")
        spot.is_one_of_several = len(spots) > 1
    return spots


def _reshape(part: Part, table: formats.Table) -> None:
    """By its format if it has one; else as its wrappers and trees suggest."""
    spot = part.spot
    part.format = formats.format_of(table) if spot.rows else None
    for key, line in (part.format.lines if part.format else {}).items():
        spot.lines[key] = spot.lines.get("add", {}) | line if key == "add" else line
    is_plain = "unwrap" not in spot.lines and "typedValues" not in spot.lines
    if is_plain and (wrapper := wrapper_of(spot.rows)):
        spot.lines["unwrap"] = pointers.spell([wrapper])
        if lexicon.plain(wrapper) not in lexicon.WRAPPERS:
            spot.name = wrapper
    spot.tree_key, own_id = tree_key_of(spot.rows), id_key(spot.rows)
    if spot.tree_key and own_id and _has_each_id_once(spot.rows, spot.tree_key, own_id):
        spot.lines["tree"] = {"children": spot.tree_key, "from": pointers.spell([own_id])}


def _has_each_id_once(roots: list[dict[str, Any]], children: str, own_id: str) -> bool:
    """Ids that come again in a tree are local to their parents, or stand for other records."""
    nodes = list(roots)
    for node in nodes:
        if type(node.get(children)) is list:
            nodes += of_type(dict, node[children])
    return len({key_text(node.get(own_id)) for node in nodes} - {None}) == len(nodes)


def _say_where_they_lay(part: Part, files: list[InputFile]) -> None:
    """Otherwise Ann's and Bob's likes of one song would be taken for duplicates."""
    group, spot = part.group, part.spot
    if not spot.count:
        return
    if group.has_named_files and not _say_it_themselves(spot.rows, files, FILE):
        spot.add(["file"], FILE)
    telling = [segment.tells_apart for segment in group.segments[:-1]]
    source = FOLDERS if any(telling[:-1]) else FOLDER
    if (
        any(telling)
        and not _say_it_themselves(spot.rows, files, source)
        and not _are_copies(spot.rows)
    ):
        spot.add(["folder"], source)


def _say_it_themselves(rows: list[dict[str, Any]], files: list[InputFile], source: str) -> bool:
    names = {part_of_path(file.name, source) for file in files}
    keys = rows[0] if rows else {}
    return any(all(key_text(row.get(key)) in names for row in rows) for key in keys)


def _are_copies(rows: list[dict[str, Any]]) -> bool:
    """In snapshots of one table, a record with an id comes again, and mostly unchanged."""
    key, different = id_key(rows), len(set(map(encode, rows)))
    copies = len(rows) - different
    changed = different - len({key_text(row.get(key or "")) for row in rows})
    return bool(key) and copies > max(0.1 * len(rows), changed)


def _tell_namesakes_apart(spots: list[Spot]) -> None:
    """The rows of `/auth/accounts` and of `/billing/accounts` say which they are from."""
    by_name = defaultdict(list)
    for spot in spots:
        if spot.name and spot.rows and not spot.class_field:
            by_name[type_name(spot.name), frozenset(spot.rows[0])].append(spot)
    for namesakes in by_name.values():
        levels = enumerate(zip(*[spot.steps for spot in namesakes], strict=False), 1)
        depth = next((depth for depth, steps in levels if len(set(steps)) > 1), 0)
        for spot in namesakes if depth else ():
            spot.add(["group"], pointers.spell([*spot.steps[:depth], KEY]))


def _identify_by_path(part: Part, files: list[InputFile]) -> None:
    """A record that has a file to itself, and no id, is known by the file's name or folder."""
    segments, spot = part.group.segments, part.spot
    if (
        len(files) < 2
        or spot.lines
        or any(lexicon.plain(key) in (*lexicon.IDS, "url") for key in part.keys)
    ):
        return
    for level, source in ((-1, FILE), (-2, FOLDER))[: len(segments)]:
        if segments[level].exactness < Exactness.ONE_NAME:
            names = [stem_of(file.name.split("/")[level]) for file in files]
            if not repeating_field(spot.rows, names):
                spot.key_field = spot.add(["id"], source)
            return


def _doubt_of_one_record(file: InputFile, passed_over: list[Spot]) -> str:
    largest = max(passed_over, key=lambda spot: spot.size, default=None)
    if largest is not None and largest.count >= _WORTH_A_DOUBT:
        return (
            f"{file.name} became one record. If what lies at {largest.pointer} is records of its "
            f"own, try --records {shlex.quote(largest.pointer)}"
        )
    if file.size >= _LARGE_FOR_ONE_RECORD:
        return (
            f"{file.name} ({file.size / 1e6:,.1f} MB) became one record, as no table was found in "
            "it. Point at its records, as in --records '/*' or --records '/items/*'"
        )
    return ""


def records_config(parts: Sequence[Part]) -> list[Any]:
    """The entries of `input.records`. Each names its files, unless it holds in all."""
    groups = groups_of(parts)
    entries: dict[bytes, tuple[dict[str, Any], list[FileGroup]]] = {}
    for part in parts:
        entry = ({"at": part.spot.pointer} if part.spot.steps else {}) | part.spot.lines
        if entry:
            entries.setdefault(encode(entry), (entry, []))[1].append(part.group)
    config: list[Any] = []
    for entry, own in entries.values():
        if len(own) < len(groups):
            entry = {"files": globs_of(own, groups)} | entry
        config.append(entry["at"] if list(entry) == ["at"] else entry)
    return config


def after_reshaping(pointer: str | None, parts: Sequence[Part]) -> str | None:
    """A user's pointer is to what they see in the file: `/fields/isbn` may now be `/isbn`."""
    if not pointer:
        return pointer
    steps = pointers.parse(pointer)
    for part in parts:
        wrappers, types = as_list(part.spot.lines.get("unwrap")), part.spot.lines.get("typedValues")
        if steps[1:] and pointers.spell(steps[:1]) in wrappers and steps[1] not in part.keys:
            steps = steps[1:]
        if steps[1:] and types and (steps[-1].startswith("$") or steps[-1] in ("S", "N")):
            steps = steps[:-1]
    return pointers.spell(steps)
