"""The steps of an update. New files are placed first; then the whole dump is surveyed as placed."""

from collections.abc import Sequence

from squashage.editing.additions import Additions
from squashage.editing.earlier import Earlier
from squashage.editing.new_classes import NewClasses
from squashage.editing.new_links import add_links
from squashage.editing.new_tables import NewTables
from squashage.editing.newcomers import Newcomers
from squashage.editing.workbench import Workbench
from squashage.errors import ConfigError
from squashage.model import pointers
from squashage.survey.layouts.in_dump import find_tables, groups_of, with_all_held
from squashage.survey.layouts.tables import Table
from squashage.survey.links.choice import choose_links


def add_what_is_new(bench: Workbench) -> Additions:
    """To the project, which is the caller's to save."""
    project, told = bench.project, Additions()
    if not project.catalogue().classes:
        cause = "it has no schemas, and they are what tells the new from the old"
        fix = "Run 'squashage bootstrap' to make some, or 'squashage init DUMP' elsewhere."
        raise ConfigError("INIT_NOTHING_TO_UPDATE", cause, project.stored.label, fix)
    earlier = Earlier(project)
    with bench.profile(_place_new_tables(bench, earlier, told)) as profile:
        links, new = choose_links(profile), profile.roots.keys() - earlier.classes
        classes = NewClasses(project, profile, links.made, told)
        classes.add(new)
        classes.add_doubts(new if project.had_guesses else profile.roots.keys() & project.classes)
        add_links(project, earlier, profile, classes.identities, links, told)
    told.new_fields = [
        f"{name} {pointers.spell([key])}"
        for name, root in sorted(profile.roots.items())
        for key in root.fields
        if name in earlier.classes and earlier.keys(name) and key not in earlier.keys(name)
    ]
    return told


def _place_new_tables(bench: Workbench, earlier: Earlier, told: Additions) -> Sequence[Table]:
    """Returns all tables of the dump."""
    project, tables = bench.project, bench.outer_tables
    newcomers, stored = Newcomers(bench.census(), earlier), project.config.text
    new = newcomers.new_files(tables)
    # A new file that looks like old ones needs lines of its own, which leave those alone.
    mixed = [group for group in groups_of(tables) if any(f.name not in new for f in group.files)]
    apart = find_tables([f for group in mixed for f in group.files if f.name in new], ())
    new_tables = NewTables(project, earlier, bench.files, told)
    for table in [table for table in tables if table.group not in mixed] + apart:
        new_tables.add_layout(table)
    tables = with_all_held(tables + apart)
    if project.config.text != stored:
        newcomers = Newcomers(bench.census(), earlier)
    if unclassed := list(filter(newcomers.needs_a_class, tables)):
        new_tables.add_classes(bench.samples(unclassed), tables)
    settled = [table for table in tables if table not in unclassed]
    told.left_alone += newcomers.doubts(settled, project.stored.name)
    return tables
