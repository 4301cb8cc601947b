"""Rows that have no id, and that other records name by their positions, get those as a field."""

import re
from collections import defaultdict

from squashage.model.pointers import ANY
from squashage.sources.shaping.tables import KEY
from squashage.survey.layouts.tables import Table
from squashage.survey.lexicon import joined
from squashage.survey.profile.fields import Field
from squashage.survey.profile.key_names import KeyKind
from squashage.survey.profile.profile import Profile

_POINTER = re.compile(r"#/(?:.*/)?([^/]+)/\d+")


def number_the_rows(profile: Profile) -> bool:
    """True if a table got the field. Counting must be seen to start at 0, somewhere in the dump."""
    naming: dict[str, list[Field]] = defaultdict(list)
    pointed_at = set()
    for field in profile.fields:
        if set(field.summary.types) <= {"integer", "null"} and field.summary.bounds:
            naming["".join(field.nouns).removesuffix("idx")].append(field)
        elif found := _POINTER.fullmatch(field.values[0]):
            pointed_at.add(joined(found[1]))
    lowest, tables = [], []
    for owner, table in profile.tables.items():
        if _has_no_id(owner, table, profile):
            count = profile.roots[owner].types["object"]
            fields = (
                [*naming[joined(owner)], *naming[joined(table.name)]]
                if table.name
                else naming[joined(owner)]
            )
            ranges = [one.summary.bounds or (0, 0) for one in fields if one.owner != owner]
            firsts = [low for low, high in ranges if -1 <= low <= high < count]
            firsts += [0] * (joined(table.name) in pointed_at)
            lowest += firsts
            tables += [table] * bool(firsts)
    if 0 not in lowest:
        return False
    for table in tables:
        table.key_field = table.add(["index", "position"], KEY)
        table.key_in_parent = table.key_field if table.parent else ""
    return True


def _has_no_id(owner: str, table: Table, profile: Profile) -> bool:
    is_an_array = table.steps[-1:] == (ANY,) and all(type(key) is int for key in table.place.keys)
    is_one_class = sum(other is table for other in profile.tables.values()) == 1
    keys = (
        key
        for key in profile.keys[owner]
        if key.is_the_records_own and not key.is_first_column and not key.within
    )
    has_an_id = table.key_field or any(key.kind <= KeyKind.CODE for key in keys)
    return is_an_array and is_one_class and not has_an_id and "columns" not in table.lines
