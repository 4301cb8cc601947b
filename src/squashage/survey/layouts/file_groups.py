"""Which files belong together, and which part of their paths says what they hold.

The folder tree is divided from the top. Names that differ only in numbers are one family.
Families of one shape are either kinds (`users`, `admins`), which stay apart, or instances
(`north`, `south`), which become one group whose name is a wildcard.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from squashage.records import pointers
from squashage.records.names import words
from squashage.records.pointers import Steps
from squashage.records.regexes import literal
from squashage.sources.files import InputFile, has_ending, stem_of
from squashage.survey import lexicon
from squashage.survey.layouts.outlines import Outlines
from squashage.survey.layouts.spots import mostly, of_type
from squashage.survey.layouts.tables import TableFinder
from squashage.survey.likeness import (
    are_alike,
    are_data,
    are_kinds,
    shape_of,
    share,
    similarity,
    spread,
    usual_keys,
)
from squashage.survey.name_worth import Says, how_much_says

_NUMBERING = re.compile(
    r"(?<![A-Za-z\d])[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?<![A-Za-z\d])(?=[a-f]*\d)[0-9a-f]{8,}(?![A-Za-z\d])|(?<![A-Za-z\d])\d+(?![A-Za-z\d])|\d+$"
)
_NUMBER = "\0"
_ALL_LOOKED_AT = 200
"""Of more families than this, a sample is looked at first. If it is of one shape, that will do."""
_MOST_NAMED = 12_000
_MOST_LONE_FILES = 20
ANY_NAME, NUMBERED, EXACT = range(3)


class Segment(NamedTuple):
    """One level of the paths of a group's files."""

    regex: str
    globs: tuple[str, ...]
    exactness: int
    name: str = ""
    """The part of it that may name a class."""


@dataclass
class FileGroup:
    """Files of one layout, which hold the same classes."""

    segments: tuple[Segment, ...]
    files: list[InputFile]
    is_listing: bool = False
    """An `index.json` or a log beside the real records."""
    has_named_files: bool = False
    """The files' names tell them apart, and are more than a numbering."""
    table_of_its_like: Steps | None = None
    """Where the files around it that look the same have their records."""


@dataclass
class _Family:
    """Files or folders of one folder whose names differ only in numbers."""

    stem: str
    is_folder: bool
    names: dict[str, list[InputFile]] = field(default_factory=dict)
    outlines: list[list[Any]] = field(default_factory=list)
    rows: list[dict[str, Any]] = field(default_factory=list)
    holds_one_record: bool = False
    table: Steps | None = None

    @property
    def files(self) -> list[InputFile]:
        return [file for files in self.names.values() for file in files]


def group_files(files: Sequence[InputFile], outlines: Outlines) -> list[FileGroup]:
    return list(_Divider(outlines).divide([file for file in files if file.size], ()))


class _Divider:
    def __init__(self, outlines: Outlines) -> None:
        self._outlines = outlines

    def divide(self, files: list[InputFile], above: tuple[Segment, ...]) -> Iterator[FileGroup]:
        families = _families(files, len(above))
        folders = [family for family in families if family.is_folder]
        leaves = [family for family in families if not family.is_folder]
        below, beside = (
            list(_segments(self._clusters(folders))),
            list(_segments(self._clusters(leaves))),
        )
        for segment, members in below:
            inside = [file for family in members for file in family.files]
            yield from self.divide(inside, (*above, segment))
        for segment, members in beside:
            group = FileGroup(
                (*above, segment), [file for family in members for file in family.files]
            )
            has_many = any(
                other.exactness != EXACT for other, _ in below + beside if other is not segment
            )
            is_beside_more = has_many or len(files) > 5 * len(group.files)
            group.is_listing = is_beside_more and lexicon.plain(segment.name) in lexicon.LISTINGS
            group.has_named_files = len(members) > 1 or not _only_count(members[0])
            group.table_of_its_like = members[0].table
            yield group

    def _clusters(self, families: list[_Family]) -> list[list[_Family]]:
        """Each is one kind, or instances of one."""
        families = [part for family in families for part in self._split_if_unlike(family)]
        if len(families) < 2:
            return [families] * len(families)
        if len(families) > _ALL_LOOKED_AT:
            largest = sorted(families, key=lambda family: -family.files[0].size)[:10]
            sample = list({id(f): f for f in (*spread(families, 60), *largest)}.values())
            *odd, usual = sorted(self._clusters_of(sample), key=len)
            if len(usual) >= 0.7 * len(sample) or len(families) > _MOST_NAMED:
                apart = (
                    {id(family) for cluster in odd for family in cluster}
                    if len(usual) > 1
                    else set()
                )
                return [
                    [family for family in families if id(family) not in apart],
                    *(odd if apart else ()),
                ]
        return self._clusters_of(families)

    def _split_if_unlike(self, family: _Family) -> list[_Family]:
        """`table1` and `table2` are no family if their records have nothing in common."""
        if (
            len(family.names) < 2
            or len(family.names) > _MOST_NAMED
            or not _says_something(family.stem)
        ):
            return [family]
        parts = [
            _Family(stem_of(name), family.is_folder, {name: files})
            for name, files in family.names.items()
        ]
        sample = spread(parts, 4)
        for part in sample:
            self._look_at(part)
            _find_rows([part])
        shapes = [usual_keys(list(map(shape_of, part.rows))) for part in sample]
        are_unlike = all(similarity(shapes[0], other) <= 0.5 for other in shapes[1:])
        are_tables = family.is_folder or not any(part.holds_one_record for part in sample)
        return parts if are_unlike and are_tables and all(shapes) else [family]

    def _look_at(self, family: _Family) -> None:
        """A folder's usual files, and not the listing that may lie above them."""
        files = spread(family.files, 100)
        depth = Counter(file.name.count("/") for file in files).most_common(1)[0][0]
        usual = [file for file in files if file.name.count("/") == depth]
        family.outlines = [self._outlines.of(file) for file in spread(usual, 3)]

    def _clusters_of(self, families: list[_Family]) -> list[list[_Family]]:
        clusters = []
        for outwardly_alike in self._by_outer_shape(families):
            # Whether an array in a file is its table shows only beside the files like it.
            for start in range(0, len(outwardly_alike), 20):
                some = outwardly_alike[start : start + 20]
                for family in some:
                    self._look_at(family)
                _find_rows(some)
            shapes = [usual_keys(list(map(shape_of, f.rows))) for f in outwardly_alike]
            clusters += _by_similarity(outwardly_alike, shapes)
        lone = [
            c[0] for c in clusters if len(c) == 1 and c[0].holds_one_record and len(c[0].files) == 1
        ]
        if len(lone) > _MOST_LONE_FILES:
            gone = set(map(id, lone))
            clusters = [lone, *(cluster for cluster in clusters if id(cluster[0]) not in gone)]
        kinds = [cluster for cluster in clusters if _are_kinds(cluster)]
        known = set(map(id, kinds))
        count = sum(map(len, kinds))
        kinds += [
            c for c in clusters if id(c) not in known and len(c) <= count and _differ_as_kinds_do(c)
        ]
        known = set(map(id, kinds))
        return [[family] for cluster in kinds for family in cluster] + [
            c for c in clusters if id(c) not in known
        ]

    def _by_outer_shape(self, families: list[_Family]) -> list[list[_Family]]:
        shapes = []
        for family in families:
            self._look_at(family)
            values = [value for outline in family.outlines for value in outline[:3]]
            family.holds_one_record = all(
                len(o) == 1 and type(o[0]) is dict for o in family.outlines
            )
            shapes.append(frozenset(key for value in values for key in _outer_keys(value)))
            family.outlines = []
        return _by_similarity(families, shapes)


def _families(files: list[InputFile], depth: int) -> list[_Family]:
    families: dict[tuple[str, bool], _Family] = {}
    by_name: dict[tuple[str, bool], list[InputFile]] = defaultdict(list)
    for file in files:
        name, *below = file.name.split("/", depth + 1)[depth:]
        by_name[name, bool(below)].append(file)
    for (name, is_folder), named in by_name.items():
        stem = _NUMBERING.sub(_NUMBER, stem_of(name))
        if (stem, is_folder) not in families:
            families[stem, is_folder] = _Family(stem, is_folder)
        families[stem, is_folder].names[name] = named
    return list(families.values())


def _outer_keys(value: Any) -> list[str]:
    if type(value) is not dict:
        return ["[]"]
    members = list(value.values())
    is_keyed = are_data(value) or (
        len(value) >= 8 and mostly(dict, members) and are_alike(of_type(dict, members))
    )
    return ["{}"] if is_keyed else list(value)


def _find_rows(families: Sequence[_Family]) -> None:
    """A few records of each, and its outlines are let go."""
    outlines = [outline for family in families for outline in family.outlines]
    spots = TableFinder().in_files(outlines)
    largest = max(spots, key=lambda spot: spot.size, default=None)
    for family in families:
        values = [value for outline in family.outlines for value in outline]
        found = (
            [one for value in values for one in pointers.find_all(value, largest.steps)]
            if largest
            else []
        )
        family.table = largest.steps if largest and found else None
        if largest and not found:
            alone = TableFinder().in_files(family.outlines)
            found = [row for spot in alone for row in spot.rows]
        rows = [row for one in found or values for row in (one if type(one) is list else [one])]
        is_lines = has_ending(next(iter(family.names)), (".jsonl", ".ndjson"))
        family.holds_one_record = (
            not found
            and not is_lines
            and mostly(dict, values)
            and len(rows) <= len(family.outlines)
        )
        family.rows = [
            _thinned(row) for row in of_type(dict, rows)[:30] + spread(of_type(dict, rows)[30:], 20)
        ]
        if not family.rows and values and type(values[0]) is dict:
            family.rows = [_thinned(_column_names(values[0], largest))]
        family.outlines = []


def _column_names(holder: dict[str, Any], spot: Any) -> dict[str, Any]:
    """A stand-in for the rows of a table of cells, which has the names of its columns."""
    pointer = spot.lines.get("columns") if spot else None
    if type(pointer) is not str:
        return holder
    found = list(pointers.find_all(holder, pointers.parse(pointer)))
    names = found[0] if found and type(found[0]) is list else found
    return dict.fromkeys(map(str, names))


def _thinned(row: dict[str, Any]) -> dict[str, Any]:
    """Its keys, its members' keys and its ids: what tells its shape."""
    if len(row) == 1 and type(inner := next(iter(row.values()))) is dict and not are_data(row):
        row = inner
    return {
        key: dict.fromkeys(value)
        if type(value) is dict
        else value
        if lexicon.plain(key) in lexicon.IDS
        else None
        for key, value in row.items()
    }


def _by_similarity(
    families: list[_Family], shapes: Sequence[frozenset[Any]]
) -> list[list[_Family]]:
    clusters: list[tuple[frozenset[Any], list[_Family]]] = []
    exact: dict[frozenset[Any], list[_Family]] = {}
    for family, shape in zip(families, shapes, strict=True):
        # Single records show only some of their class's keys, so less will do for them.
        least = 0.3 if family.holds_one_record and len(family.files) == 1 else 0.55
        members = exact.get(shape)
        if members is None:
            near = [(similarity(shape, keys), -n) for n, (keys, _) in enumerate(clusters[:100])]
            if near and max(near)[0] >= least:
                members = clusters[-max(near)[1]][1]
            else:
                members = []
                clusters.append((shape, members))
            exact[shape] = members
        members.append(family)
    return [members for _, members in clusters]


def _says_something(stem: str) -> bool:
    return how_much_says(stem.replace(_NUMBER, " ")) > Says.NOTHING


def _may_be_kinds(cluster: list[_Family]) -> bool:
    if share(family.holds_one_record and len(family.files) == 1 for family in cluster) >= 0.5:
        return False
    return share(_says_something(family.stem) for family in cluster) >= 0.6


def _are_kinds(cluster: list[_Family]) -> bool:
    tables = {family.stem.replace(_NUMBER, " "): family.rows for family in cluster}
    if len(cluster) < 2:
        return True
    # Many like files in `sets/` are sets, though they be called `legends` and `visions`.
    folder = cluster[0].files[0].name.split("/")[-2:-1]
    is_of_one_thing = (
        len(cluster) >= 8
        and bool(folder)
        and lexicon.is_plural(folder[0])
        and _says_something(folder[0])
    )
    return _may_be_kinds(cluster) and are_kinds(
        tables, trusts_plurals=not is_of_one_thing or cluster[0].is_folder
    )


def _differ_as_kinds_do(cluster: list[_Family]) -> bool:
    """Among many kinds, a few names with records not quite alike are kinds too."""
    steady = {usual_keys(list(map(shape_of, family.rows)), 0.9) for family in cluster}
    return _may_be_kinds(cluster) and len(steady) > len(cluster) / 2


def _only_count(family: _Family) -> bool:
    """Whether the names are one name, or a word and a numbering as in `page-1` and `page-2`."""
    numbers = [_NUMBERING.findall(stem_of(name)) for name in family.names]
    if len(numbers) < 2 or family.stem.strip(_NUMBER + "-_. "):
        return True
    return all(
        len(found) == 1 and found[0].isdigit() and int(found[0]) <= 2 * len(numbers)
        for found in numbers
    )


def _escaped_for_glob(text: str) -> str:
    return re.sub(r"[*?[]", r"[\g<0>]", text)


def _segments(clusters: list[list[_Family]]) -> Iterator[tuple[Segment, list[_Family]]]:
    """The largest cluster of instances gets the wildcard, and so next month's new ones."""
    kinds = [cluster[0] for cluster in clusters if len(cluster) == 1]
    names = _without_shared_words([family.stem.replace(_NUMBER, " ") for family in kinds])
    for family, name in zip(kinds, names, strict=True):
        yield _segment_of(family)._replace(name=name), [family]
    instances = sorted((cluster for cluster in clusters if len(cluster) > 1), key=len, reverse=True)
    for number, cluster in enumerate(instances):
        name = _shared_words([family.stem.replace(_NUMBER, " ") for family in cluster])
        if number == 0:
            yield Segment("[^/]+", ("*",), ANY_NAME, name), cluster
        else:
            parts = list(map(_segment_of, cluster))
            regex = f"(?:{'|'.join(part.regex for part in parts)})"
            yield Segment(regex, tuple(part.globs[0] for part in parts), NUMBERED, name), cluster


def _segment_of(family: _Family) -> Segment:
    first = next(iter(family.names))
    if len(family.names) == 1 and not (family.stem.strip() != _NUMBER and _NUMBER in family.stem):
        return Segment(literal(first), (_escaped_for_glob(first),), EXACT)
    numbers = [number for name in family.names for number in _NUMBERING.findall(stem_of(name))]
    digits = "\\d+" if all(number.isdigit() for number in numbers) else "[0-9a-f-]+"
    endings = sorted({name[len(stem_of(name)) :] for name in family.names})
    ending = f"(?:{'|'.join(map(literal, endings))})" if endings[1:] else literal(endings[0])
    glob = re.sub(
        r"\*+",
        "*",
        _escaped_for_glob(family.stem).replace(_NUMBER, "*") + ("*" if endings[1:] else endings[0]),
    )
    exactness = NUMBERED if _NUMBER in family.stem else EXACT
    return Segment(literal(family.stem).replace(_NUMBER, digits) + ending, (glob,), exactness)


def _without_shared_words(stems: Sequence[str]) -> list[str]:
    """`prod_users` and `prod_posts` are users and posts."""
    split = [words(stem) for stem in stems]
    for end in (0, -1):
        while (
            len({parts[end] if parts else "" for parts in split}) == 1
            and sum(len(parts) > 1 for parts in split) > 1
        ):
            split = [
                (parts[1:] if end == 0 else parts[:-1]) if len(parts) > 1 else parts
                for parts in split
            ]
    return [
        stem.strip() if words(stem) == parts else " ".join(parts)
        for stem, parts in zip(stems, split, strict=True)
    ]


def _shared_words(stems: Sequence[str]) -> str:
    """`cards` for `cards-core` and `cards-genesis`."""
    first, *others = map(words, stems)
    return " ".join(word for word in first if all(word in parts for parts in others))
