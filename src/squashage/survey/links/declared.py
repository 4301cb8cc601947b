"""The links that a database declares. They are believed, and nothing is guessed in their place."""

from collections.abc import Iterator

from squashage.sources.files import ForeignKey
from squashage.survey.links.candidate import Candidate
from squashage.survey.profile.fields import Field
from squashage.survey.profile.keys import Key, declared_key
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.store import Column
from squashage.survey.weights import NamesAKey


def declared_links(profile: Profile) -> Iterator[Candidate]:
    owners = {
        file.name: owner
        for owner, one in profile.tables.items()
        if one.group.declared
        for file in one.group.files
    }
    for owner, table in sorted(profile.tables.items()):
        declared, root = table.group.declared, profile.roots[owner]
        taken: set[str] = set()
        for foreign in sorted(
            declared.foreign_keys if declared else (), key=lambda one: len(one.columns)
        ):
            if foreign.table not in owners:
                continue
            pairs = _in_order(foreign, profile.keys[owners[foreign.table]], taken)
            *others, last = [column for column, _ in pairs]
            field = Field(owner, (last,), root.fields[last], root)
            key = _key(profile, owners[foreign.table], [by for _, by in pairs])
            link = Candidate(field, (key,), {value: value for value in field.values}, field.values)
            link.others, link.signs = tuple((one,) for one in others), [NamesAKey.DECLARED.shown()]
            taken.add(last)
            yield link


def settled_columns(profile: Profile) -> set[Column]:
    """Those that are a foreign key. In a database that has any, a primary key too."""
    declared = {
        o: table.group.declared for o, table in profile.tables.items() if table.group.declared
    }
    names_any = any(one.foreign_keys for one in declared.values())
    return {
        Column(owner, (column,))
        for owner, one in declared.items()
        for columns in [*[key.columns for key in one.foreign_keys], one.key * names_any]
        for column in columns
        if len(columns) == 1
    }


def _in_order(foreign: ForeignKey, keys: list[Key], taken: set[str]) -> list[tuple[str, str]]:
    """The link takes the last column's place, so that should have no link of its own."""
    pairs = list(zip(foreign.columns, foreign.by, strict=True))
    primary = [steps[0] for key in keys if key.is_declared for steps in (*key.within, key.steps)]
    if sorted(primary) == sorted(foreign.by):
        pairs.sort(key=lambda pair: primary.index(pair[1]))
    return sorted(pairs, key=lambda pair: pair[0] not in taken) if pairs[-1][0] in taken else pairs


def _key(profile: Profile, owner: str, columns: list[str]) -> Key:
    databases = len(profile.tables[owner].group.files)
    key = declared_key(owner, profile.roots[owner], profile.store, columns, databases)
    known = (
        one for one in profile.keys[owner] if (one.steps, one.within) == (key.steps, key.within)
    )
    return next((one for one in known if one.is_declared or databases == 1), key)
