"""The parts of a dump: each table of each group of files, and the config that reads them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from squashage.records import pointers
from squashage.records.values import encode, key_text
from squashage.sources.files import InputFile, is_selected, stem_of
from squashage.sources.tables import FILE, FOLDER
from squashage.survey import formats, lexicon
from squashage.survey.formats import Format
from squashage.survey.layouts.file_groups import EXACT, FileGroup, group_files
from squashage.survey.layouts.outlines import Outlines
from squashage.survey.layouts.spots import Spot, of_type, repeating_field
from squashage.survey.layouts.tables import TableFinder
from squashage.survey.layouts.wrappers import wrapper_of
from squashage.survey.likeness import id_key, spread, tree_key_of

_FILES_OF_A_GROUP = 8
_LARGE_FOR_ONE_RECORD = 1 << 20
_WORTH_A_DOUBT = 10


@dataclass
class Part:
    """One table in one group of files."""

    group: FileGroup
    spot: Spot
    format: Format | None = None
    doubt: str = ""
    """A sentence for the user, with what to try."""

    @property
    def own_ids(self) -> list[str]:
        """The pointers that the layout or the format says are ids."""
        ids = [self.format.identity] if self.format and self.format.identity else []
        return [*ids, pointers.spell([self.spot.key_field])] if self.spot.key_field else ids

    def holds_references(self, steps: pointers.Steps) -> bool:
        """Whether they say so of the field at these steps."""
        if len(steps) > 1 and self.format and steps[-1] in self.format.reference_keys:
            return True
        return "tree" in self.spot.lines and steps == (self.spot.tree_key, pointers.ANY)

    @property
    def added_fields(self) -> list[str]:
        """Those that say where a record lay, and that are not its own key."""
        own = (self.spot.key_field, *(self.format.lines.get("add", ()) if self.format else ()))
        return [
            name
            for name in self.spot.lines.get("add", ())
            if name not in own and name not in self.spot.rows[0]
        ]


def find_parts(files: Sequence[InputFile], given: Sequence[str]) -> list[Part]:
    """`given` are the user's own pointers. The empty one stands for the top level."""
    outlines = Outlines()
    parts: list[Part] = []
    for group in group_files(files, outlines):
        chosen = spread(group.files, _FILES_OF_A_GROUP)
        parts += _parts_of(group, chosen, [outlines.of(file) for file in chosen], given)
    return parts


def _parts_of(
    group: FileGroup, files: list[InputFile], outlines: list[list[Any]], given: Sequence[str]
) -> Iterator[Part]:
    finder = TableFinder()
    if given:
        spots = [finder.at_pointer(outlines, pointers.parse(one)) for one in given if one]
        for spot in spots:
            spot.name = next((step for step in reversed(spot.steps) if step != pointers.ANY), "")
            spot.is_one_of_several = len(spots) > 1
    else:
        spots = [] if group.is_listing else finder.in_files(outlines)
        if not spots and not group.is_listing:
            spots = [spot for spot in finder.passed_over if spot.steps == group.table_of_its_like]
    values = [value for outline in outlines for value in outline]
    rows = of_type(dict, (row for v in values for row in (v if type(v) is list else [v])))
    if not spots or (given and not any(spot.count for spot in spots)):
        spots.append(Spot((), len(rows), 0, spread(rows, 200)))
    neighbours = {spot.name: spot.rows for spot in spots}
    is_one_each = all(len(outline) == 1 and type(outline[0]) is dict for outline in outlines)
    for spot in spots:
        part = Part(group, spot, doubt=spot.doubt and f"{files[0].name}: {spot.doubt}")
        if not group.is_listing:
            _reshape(part, formats.Table(spot.rows, spot.name, neighbours))
        if (
            is_one_each
            and not spot.steps
            and "tree" not in spot.lines
            and not spot.lines.get("byColumn")
        ):
            _identify_by_path(part, files)
            part.doubt = "" if given else _doubt_of_one_record(files[0], finder.passed_over)
        elif group.has_named_files and len(group.files) > 1 and not _repeat(spot.rows, files):
            spot.add(["file"], FILE)
        # The keys are all that is needed from here on.
        spot.rows = [dict.fromkeys(key for row in spot.rows for key in row)]
        yield part


def _repeat(rows: list[dict[str, Any]], files: list[InputFile]) -> bool:
    """Whether the records say their files' names themselves."""
    stems = {stem_of(file.name.rpartition("/")[2]) for file in files}
    return bool(rows) and any(
        all(key_text(row.get(key)) in stems for row in rows) for key in rows[0]
    )


def _reshape(part: Part, table: formats.Table) -> None:
    spot = part.spot
    part.format = formats.format_of(table) if spot.rows else None
    for key, line in (part.format.lines if part.format else {}).items():
        spot.lines[key] = spot.lines.get("add", {}) | line if key == "add" else line
    is_plain = "unwrap" not in spot.lines and "typedValues" not in spot.lines
    if is_plain and (wrapper := wrapper_of(spot.rows)):
        spot.lines["unwrap"] = pointers.spell([wrapper])
        if lexicon.plain(wrapper) not in lexicon.WRAPPERS:
            spot.name = wrapper
    spot.tree_key = tree_key_of(spot.rows)
    own_id = id_key(spot.rows)
    if spot.tree_key and own_id and _has_each_id_once(spot.rows, spot.tree_key, own_id):
        spot.lines["tree"] = {"children": spot.tree_key, "from": pointers.spell([own_id])}


def _has_each_id_once(roots: list[dict[str, Any]], children: str, own_id: str) -> bool:
    """Ids that come again in a tree are local to their parents, or stand for other records."""
    nodes = list(roots)
    for node in nodes:
        nodes += of_type(dict, node[children]) if type(node.get(children)) is list else []
    return len({key_text(node.get(own_id)) for node in nodes} - {None}) == len(nodes)


def _identify_by_path(part: Part, files: list[InputFile]) -> None:
    """A record that has a file to itself, and no id, is known by the file's name or folder."""
    group, spot = part.group, part.spot
    varying = [depth for depth, segment in enumerate(group.segments) if segment.exactness != EXACT]
    if len(group.files) < 2 or not varying or varying[-1] < len(group.segments) - 2:
        return
    names = [stem_of(file.name.split("/")[varying[-1]]) for file in files]
    has_an_id = any(lexicon.plain(key) in (*lexicon.IDS, "url") for key in spot.rows[0])
    if has_an_id or id_key(spot.rows) or spot.lines or repeating_field(spot.rows, names):
        return
    is_the_file = varying[-1] == len(group.segments) - 1
    spot.key_field = spot.add(["id"], FILE if is_the_file else FOLDER)


def _doubt_of_one_record(file: InputFile, passed_over: list[Spot]) -> str:
    largest = max(passed_over, key=lambda spot: spot.size, default=None)
    if largest is not None and largest.count >= _WORTH_A_DOUBT:
        return (
            f"{file.name} became one record. If what lies at {largest.pointer} is records of its "
            f"own, try --records {_quoted(largest.pointer)}"
        )
    if file.size >= _LARGE_FOR_ONE_RECORD:
        return (
            f"{file.name} ({file.size / 1e6:,.1f} MB) became one record, as no table was found in "
            "it. Point at its records, as in --records '/*' or --records '/items/*'"
        )
    return ""


def _quoted(pointer: str) -> str:
    return "'" + pointer.replace("'", "'\\''") + "'"


def records_config(parts: Sequence[Part]) -> list[Any]:
    """The entries of `input.records`. Each names its files, unless it holds in all."""
    groups = list({id(part.group): part.group for part in parts}.values())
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


def globs_of(own: Sequence[FileGroup], every: Sequence[FileGroup]) -> list[str]:
    """Globs that select the files of these groups, and no others."""
    mine = set(map(id, own))
    others = [group for group in every if id(group) not in mine]
    if len(own) > 20 and len(others) < len(own) // 2:
        return [f"!{glob}" for glob in globs_of(others, every) if not glob.startswith("!")]
    globs = [glob for group in own for glob in _globs(group)]
    loose = [glob for glob in globs if "*" in glob]
    caught: dict[int, list[InputFile]] = defaultdict(list)
    for number, group in enumerate(others if loose else ()):
        caught[number] += [
            file for file in spread(group.files, 50) if is_selected(file.name, loose)
        ]
    own_files = [file.name for group in own for file in spread(group.files, 50)]
    for number, files in caught.items():
        theirs = _globs(others[number]) if files else []
        if files and any(is_selected(name, theirs) for name in own_files):
            theirs = [
                "/" + file.name for file in others[number].files if is_selected(file.name, loose)
            ]
        globs += [f"!{glob}" for glob in theirs]
    return globs


def _globs(group: FileGroup) -> list[str]:
    """The leading slash keeps a glob from fitting files of that name in deeper folders."""
    return [
        "/" + "/".join(levels) for levels in product(*(segment.globs for segment in group.segments))
    ]
