"""Edits of which objects are records."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from squashage.editing.additions import Additions
from squashage.editing.census import Contents, FileTable
from squashage.editing.class_lines import POLICY, ClassLines, Line, inside, lies_in
from squashage.editing.class_names import leaves, name_for_a_classifier, other_classes
from squashage.editing.earlier import Earlier
from squashage.editing.edits.classes import new_name
from squashage.editing.edits.effects import in_short, links_kept, refusal
from squashage.editing.edits.fields import field_of, refuse_if_in_identity
from squashage.editing.edits.settling import settle
from squashage.editing.file_names import FileNames
from squashage.editing.link_rules import LinkRules
from squashage.editing.new_tables import NewTables
from squashage.editing.project import Project
from squashage.editing.table_entries import RECORDS, Entry, entry_of, set_apart, spell_out
from squashage.editing.workbench import Workbench
from squashage.model import pointers
from squashage.model.pointers import ANY, ANY_DEPTH, Steps, keys_in
from squashage.schemas.editing import values_of
from squashage.survey.guesses import as_typed
from squashage.survey.layouts.in_dump import find_tables, groups_of, with_all_held
from squashage.survey.layouts.paths import FileGroup
from squashage.survey.layouts.tables import shortest
from squashage.text.names import count, few

Census = dict[FileTable, Contents]
_PATTERNS = ("classification", "sourcePath", "patterns")
_USUAL_PRIORITY = 35


def make_class(bench: Workbench, class_name: str, typed: str, name: str) -> list[str]:
    project, name, earlier = bench.project, new_name(name), Earlier(bench.project)
    lines, place = field_of(bench, class_name, typed)
    place = pointers.without_last_stars(place)
    if place != keys_in(place) or ANY_DEPTH in place:
        outer = pointers.spell(place[: place.index(ANY if ANY in place else ANY_DEPTH)])
        fix = f"Make those a class first: squashage edit class {lines.name} {outer} NAME"
        raise refusal(f"{lines.name} {as_typed(place)} lies in rows that are no records", fix)
    census = bench.census()
    tables = [table for table, one in census.items() if lines.name in one.classes]
    tables = [table for table in tables if place[0] in census[table].keys] or tables
    # Other classes of the same table give theirs up too.
    owners = {owner for table in tables for owner in census[table].classes & project.classes.keys()}
    holders = [one for one in (ClassLines(project, n) for n in sorted(owners)) if one.has(place)]
    hold, said = _hold(bench, lines, place, tables), name_for_a_classifier(project, name)
    if hold["at"] == pointers.spell(place) and not _has_members(lines, project, place):
        raise refusal(f"{lines.name} {as_typed(place)} holds no objects", "Name a field that does.")
    if lines.name_of(place) != place[-1]:
        hold["edge"] = lines.name_of(place)
    for origin in sorted({table.origin for table in tables}):
        own = {table.file for table in tables if table.origin == origin}
        _add_hold(bench, census, origin, own, hold)
        _add_pattern(bench, census, origin + hold["at"], own, said)
    carried = [line for one in holders for line in _give_up(project, one, place, name)]
    project.guesses.answer("class", lines.name, as_typed(place))
    project.guesses.answer("embed", name)
    settle(bench, earlier, [name, *(one.name for one in holders)], {name: carried})
    if bench.trial()["records"]["read"] <= bench.before["records"]["read"]:
        raise refusal(f"{lines.name} {as_typed(place)} holds no objects", "Name a field that does.")
    if name not in earlier.classes:
        _keep_equal_rows(bench, ClassLines(project, name))
    if gone := sorted(bench.before["classes"].keys() - bench.trial()["classes"].keys()):
        raise refusal(f"the class of {few(gone, 3)} is told from a field in {as_typed(place)}")
    return [in_short(bench.trial(), name), *links_kept(bench, [one.name for one in holders])]


def _has_members(lines: ClassLines, project: Project, place: Steps) -> bool:
    return any(one["properties"] for one in project.fields_of(lines.name).objects_at(place))


def _keep_equal_rows(bench: Workbench, lines: ClassLines) -> None:
    """Two equal lines of one order are two lines. With an identity they would have one edge."""
    after, before = bench.trial(), bench.before
    is_local = lines.policy.get("scope") == "parent"
    has_repeats = after["records"]["duplicates"] > before["records"]["duplicates"]
    if has_repeats and (is_local or after["duplicateQuads"] > before["duplicateQuads"]):
        lines.document.put([POLICY], {})


def _hold(
    bench: Workbench, lines: ClassLines, place: Steps, tables: Collection[FileTable]
) -> dict[str, Any]:
    """The survey may know more of the rows there, such as their columns."""
    for table in bench.tables:
        if table.parent is None or keys_in(table.way) != place:
            continue
        if any(FileTable(file.name, table.parent.pointer) in tables for file in table.group.files):
            return {key: value for key, value in table.entry().items() if key != "holds"}
    editor, way, is_a_map = bench.project.fields_of(lines.name), place, False
    while any(map(values_of, here := editor.schemas_at(way))):
        way, is_a_map = (*way, ANY), not any("items" in one for one in here)
    key = "key" if lines.has((*way, "id")) else "id"
    return {"at": pointers.spell(way)} | ({"add": {key: "$key"}} if is_a_map else {})


def _groups(bench: Workbench, files: Collection[str]) -> list[FileGroup]:
    groups = groups_of(bench.outer_tables)
    some = (replace(one, files=[f for f in one.files if f.name in files]) for one in groups)
    return [group for group in some if group.files]


def _add_hold(
    bench: Workbench, census: Census, origin: str, files: set[str], hold: dict[str, Any]
) -> None:
    config, key = bench.project.config, pointers.parse(hold["at"])[0]
    waiting = set(files)
    while waiting:
        entry = entry_of(config, FileTable(min(waiting), origin))
        alike = {t.file for t in census if t.origin == origin and entry_of(config, t) == entry}
        own = waiting & alike
        waiting -= own
        globs = [glob for one in _groups(bench, own) for glob in FileNames(bench.files).globs(one)]
        if entry is None:
            only = {"files": globs} if len(own) < len(bench.files) else {}
            config.add_items(RECORDS, [only | {"holds": [shortest(hold)]}])
            continue
        if any(key in census[FileTable(file, origin)].keys for file in alike - own):
            set_apart(config, entry, globs)
            entry = entry_of(config, FileTable(min(own), origin)) or entry
        spell_out(config, entry)
        config.add_items((*entry.keys, "holds"), [shortest(hold)])


def _add_pattern(bench: Workbench, census: Census, origin: str, files: set[str], name: str) -> None:
    config, regex = bench.project.config, "^"
    if any(table.origin == origin for table in census):
        regex = "|".join(map(FileNames(bench.files).regex, _groups(bench, files)))
    said = leaves(msgspec.to_builtins(bench.project.settings.config.classification))
    highest = max([_USUAL_PRIORITY, *(value for keys, value in said if keys[-1] == "priority")])
    pattern = {"className": name, "match": regex, "records": origin, "priority": int(highest) + 1}
    config.add_items(_PATTERNS, [pattern])


def _give_up(project: Project, lines: ClassLines, place: Steps, heir: str) -> list[Line]:
    """Returns what its refinement said of the fields there, as the heir names them."""
    refuse_if_in_identity(lines, place)
    lines.remove_copies_of(place)
    LinkRules(project.config).move(lines.name, place, heir, ())
    moved = (line._replace(steps=inside(line.steps, place)) for line in lines.take(place))
    return [line for line in moved if line.steps and line.operation != "rdfsLabel"]


def embed(bench: Workbench, typed: str) -> list[str]:
    project, earlier = bench.project, Earlier(bench.project)
    places = other_classes(project).get(typed, ()) if typed not in project.classes else ()
    if entities := [(doc, keys) for doc, keys in places if keys[0] in ("entities", "tree")]:
        for document, keys in entities:
            document.remove(keys[:2], with_holder=True)
        return [f"Each {typed} is now a plain node, in {count(len(entities), 'field')}."]
    name, census = project.class_named(typed), bench.census()
    holds = _holds_of(project, census, name)
    lines, carried = ClassLines(project, name), dict[str, list[Line]]()
    for entry, owners in holds:
        way = pointers.parse(entry.said["at"])
        is_as_it_lies = entry.said.keys() <= {"at", "add", "edge"}
        for owner in owners:
            carried.setdefault(owner, []).extend(_as_parts(lines, way, is_as_it_lies))
            if is_as_it_lies:
                LinkRules(project.config).copy(name, owner, way)
            project.guesses.answer("class", owner, as_typed(way))
    for entry, _ in sorted(holds, key=lambda one: one[0].keys, reverse=True):
        project.config.remove(entry.keys, with_holder=True)
    left = {table.origin for table in bench.census()}
    origins = {entry.origin for entry, _ in holds} - left
    for number, pattern in reversed(list(enumerate(project.config.get(*_PATTERNS) or ()))):
        if pattern.get("records") in origins:
            project.config.remove((*_PATTERNS, number))
    settle(bench, earlier, [name, *carried], carried)
    after, before = bench.trial(), bench.before
    nodes = before["classes"].get(name, 0) - after["classes"].get(name, 0)
    lost = before["links"]["resolved"] - after["links"]["resolved"]
    said = f"{count(nodes, 'record')} of {name} are now plain nodes of {few(sorted(carried), 4)}."
    return [said, *[f"{count(lost, 'link')} to them are plain values again."] * (lost > 0)]


def _holds_of(project: Project, census: Census, name: str) -> list[tuple[Entry, list[str]]]:
    """The entries that read a class's inner records, each with the classes that hold those."""
    found: dict[object, tuple[Entry, list[str]]] = {}
    for table, contents in census.items():
        entry = entry_of(project.config, table) if name in contents.classes else None
        if entry is None or entry.above is None:
            continue
        if others := sorted(contents.classes - {name}):
            fix = f"Merge them first: squashage edit merge {name} {' '.join(others)}"
            raise refusal(f"{name} lies in one list with {few(others, 3)}", fix)
        for held in list(entry.with_all_held())[1:]:
            inner = [n for t, one in census.items() if t.origin == held.origin for n in one.classes]
            if inner:
                fix = f"Embed those first: squashage edit embed {min(inner)}"
                raise refusal(f"{name} holds records of its own", fix)
        above = census.get(FileTable(table.file, entry.above.origin), Contents())
        owners = found.setdefault(entry.keys, (entry, []))[1]
        owners += sorted(above.classes & project.classes.keys() - {*owners})
    if not found:
        raise refusal(f"the records of {name} lie in no other record, so nothing can hold them")
    return list(found.values())


def _as_parts(lines: ClassLines, way: Steps, is_as_it_lies: bool) -> list[Line]:
    """If the records were reshaped, their fields lie elsewhere, and only a `drop` must follow."""
    if is_as_it_lies:
        own = (one for one in lines.lines() if one.operation not in ("rdfsLabel", "rdfsComment"))
        return [line._replace(steps=(*way, *line.steps)) for line in own]
    dropped = (line for line in lines.lines() if line.operation == "drop")
    return [Line("drop", (*keys_in(way), ANY_DEPTH, line.steps[-1])) for line in dropped]


def class_table(bench: Workbench, pointer: str, name: str) -> list[str]:
    """Gives the records of one table a class, new or old. The table is read if it was not."""
    project, name = bench.project, new_name(name)
    earlier, census = Earlier(project), bench.census()
    if not any(table.origin == pointer for table in census):
        read_table(bench, pointer)
        earlier, census = Earlier(project), bench.census()
    owners = sorted({n for t, one in census.items() if t.origin == pointer for n in one.classes})
    _add_pattern(bench, {}, pointer, set(), name_for_a_classifier(project, name))
    own = [ClassLines(project, owner) for owner in owners if owner in project.classes]
    dropped = [line for lines in own for line in lines.lines() if line.operation == "drop"]
    for owner in owners:
        LinkRules(project.config).replace_class(owner, [owner, name], keys=("in",))
    settle(bench, earlier, [name, *owners], {name: dropped})
    lost = bench.before["links"]["resolved"] - bench.trial()["links"]["resolved"]
    return [
        in_short(bench.trial(), name),
        *[f"{count(lost, 'link')} no longer resolve."] * (lost > 0),
    ]


def read_table(bench: Workbench, pointer: str) -> list[str]:
    """A file that was one record is then read there alone, as under `--records`."""
    project, earlier, census = bench.project, Earlier(bench.project), bench.census()
    steps = pointers.parse(pointer, "the pointer")
    found = [one for one in find_tables(bench.files, [pointer]) if one.steps and one.keys]
    if not found:
        raise refusal(f"no file has objects at {pointer}", "Start at a file's top: '/items/*'.")
    files = {file.name for table in found for file in table.group.files}
    whole = _read_whole(project, {t: one for t, one in census.items() if t.file in files}, steps)
    carried = [line for lines in whole for line in _give_up_all(lines, steps)]
    new_tables = NewTables(project, earlier, bench.files, Additions())
    for table in found:
        new_tables.add_layout(table)
    unclassed = [
        table
        for table in with_all_held(found)
        if FileTable(table.group.files[0].name, table.pointer) not in census
    ]
    new_tables.add_classes(bench.samples(unclassed), [*bench.outer_tables, *unclassed])
    origins = {table.pointer for table in with_all_held(found)}
    after = bench.census()
    names = sorted(
        {n for table, one in after.items() if table.origin in origins for n in one.classes}
    )
    own = {n for table, one in after.items() if table.origin == pointer for n in one.classes}
    earlier_ones = {n for t, one in census.items() if t.file in files for n in one.classes}
    changed = [
        *names,
        *(n for n in earlier_ones if not any(n in one.classes for one in after.values())),
    ]
    settle(bench, earlier, changed, dict.fromkeys(own, carried), [*found, *bench.tables])
    gone = sorted(bench.before["classes"].keys() - bench.trial()["classes"].keys())
    if whole and sum(bench.before["classes"][name] for name in gone) > len(files):
        fix = f"To add a class: squashage edit class {whole[0].name} {as_typed(steps)} NAME"
        raise refusal(f"to read only that would take away {few(gone, 4)}", fix)
    return [
        *(in_short(bench.trial(), name) for name in names),
        *[f"{few(gone, 4)} is gone: what lies around the records is in the provenance."]
        * bool(gone),
    ]


def _read_whole(project: Project, census: Census, steps: Steps) -> list[ClassLines]:
    """The classes of the files' top levels. A table inside another's records is refused."""
    whole: set[str] = set()
    for table, contents in census.items():
        way = pointers.parse(table.origin) if table.origin else ()
        if keys_in(way) == keys_in(steps) and (entry := entry_of(project.config, table)):
            raise refusal(
                f"{table.file} is read at {entry.origin} already", "To class it, add --as NAME."
            )
        if way and contents.classes and keys_in(steps)[: len(keys_in(way))] == keys_in(way):
            owner, place = min(contents.classes), as_typed(inside(steps, way))
            fix = f"To make them records too: squashage edit class {owner} {place} NAME"
            raise refusal(f"those objects lie inside the records of {owner}", fix)
        whole |= set() if way else contents.classes & project.classes.keys()
    return [ClassLines(project, name) for name in sorted(whole)]


def _give_up_all(lines: ClassLines, place: Steps) -> Sequence[Line]:
    for line in lines.lines():
        if line.operation == "drop" and not (
            lies_in(line.steps, place) and inside(line.steps, place)
        ):
            fix = f"To keep {lines.name}: squashage edit class {lines.name} {as_typed(place)} NAME"
            raise refusal(f"the dropped {as_typed(line.steps)} would reach the provenance", fix)
    own = (line for line in lines.lines() if lies_in(line.steps, place))
    moved = (line._replace(steps=inside(line.steps, place)) for line in own)
    return [line for line in moved if line.steps and line.operation != "rdfsLabel"]
