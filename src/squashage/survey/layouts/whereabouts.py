"""A file, a folder or a key that says something of the records in it becomes their field."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from squashage.model import pointers
from squashage.model.values import encode, key_text
from squashage.sources.files import InputFile
from squashage.sources.formats import stem_of
from squashage.sources.shaping.reshaping import part_of_path
from squashage.sources.shaping.tables import FILE, FOLDER, FOLDERS, KEY
from squashage.survey import lexicon
from squashage.survey.layouts.paths import Exactness
from squashage.survey.layouts.tables import Table, repeating_field
from squashage.survey.likeness import id_key
from squashage.survey.name_worth import Says, how_much_says
from squashage.survey.profile.value_kinds import site_of
from squashage.text.names import type_name


def say_where_they_lay(table: Table, files: list[InputFile]) -> None:
    """Otherwise Ann's and Bob's likes of one song would be taken for duplicates."""
    group, rows = table.group, table.rows
    if table.format and "envelope" in table.format.lines:
        return
    if not table.place.steps and not table.place.is_in_rows and "byColumn" not in table.lines:
        _identify_by_path(table, files)
        if table.lines.get("add", {}).get(table.key_field) != FILE:
            return
    elif not table.place.count:
        return
    elif group.has_named_files and not _say_it_themselves(rows, files, FILE):
        table.add(["file"], FILE)
    telling = [segment.tells_apart for segment in group.segments[:-1]]
    source = FOLDERS if any(telling[:-1]) else FOLDER
    if any(telling) and not _say_it_themselves(rows, files, source) and not _are_copies(rows):
        table.add(["folder"], source)


def _identify_by_path(table: Table, files: list[InputFile]) -> None:
    """A record that has a file to itself, and no id, is known by the file's name or folder."""
    segments = table.group.segments
    has_an_id = any(lexicon.plain(key) in lexicon.IDS for key in table.keys)
    # Downloads and home pages lie on many sites, and a scrape's own pages on one.
    sites = Counter(site_of(str(row.get("url"))) if "url" in row else "" for row in table.rows)
    has_an_id |= any(site != "" and count >= 0.9 * len(table.rows) for site, count in sites.items())
    if len(files) < 2 or has_an_id or table.lines.keys() - {"envelope"} or table.group.is_listing:
        return
    for level, source in ((-1, FILE), (-2, FOLDER))[: len(segments)]:
        if segments[level].exactness < Exactness.ONE_NAME:
            names = [stem_of(file.name.split("/")[level]) for file in files]
            if not repeating_field(table.rows, names):
                is_deep = source == FOLDER and any(one.tells_apart for one in segments[:-2])
                table.key_field = table.add(["id"], FOLDERS if is_deep else source)
            return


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


def tell_folders_apart(tables: Sequence[Table]) -> None:
    """`north/users.json` and `south/users.json` are one class, and each may have a user 1."""
    by_name = defaultdict(list)
    for table in tables:
        name = table.group.segments[-1].name
        if table.group.segments[1:] and how_much_says(name) is Says.THE_CLASS:
            by_name[name, table.steps, table.keys].append(table)
    for namesakes in by_name.values():
        rows = [row for table in namesakes for row in table.rows]
        key = id_key(rows)
        ids_come_again = key and len({key_text(row.get(key)) for row in rows}) < len(rows)
        if namesakes[1:] and ids_come_again and not _are_copies(rows):
            for table in namesakes:
                if {FOLDER, FOLDERS}.isdisjoint(table.lines.get("add", {}).values()):
                    table.add(["folder"], FOLDERS)


def tell_namesakes_apart(tables: Sequence[Table]) -> None:
    """The rows of `/auth/accounts` and of `/billing/accounts` say which they are from."""
    by_name = defaultdict(list)
    for table in tables:
        if table.name and table.rows and not table.class_field:
            by_name[type_name(table.name), frozenset(table.rows[0])].append(table)
    for namesakes in by_name.values():
        levels = enumerate(zip(*[table.steps for table in namesakes], strict=False), 1)
        depth = next((depth for depth, steps in levels if len(set(steps)) > 1), 0)
        for table in namesakes if depth else ():
            table.add(["group"], pointers.spell([*table.steps[:depth], KEY]))


def name_by_manifests(tables: Sequence[Table]) -> None:
    for manifest in tables:
        if name := manifest.format and manifest.format.names_the_rest:
            folder = manifest.group.segments[:-1]
            for table in tables:
                if table.group.segments[: len(folder)] == folder:
                    table.name = name
