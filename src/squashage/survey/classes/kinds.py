"""The tables that go by one name, and what their records say of themselves."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from squashage.model import pointers
from squashage.model.record import GENERIC
from squashage.survey import lexicon
from squashage.survey.classes import class_fields
from squashage.survey.classes.class_fields import Labelling
from squashage.survey.classes.naming import Name, Source, class_called, names_of
from squashage.survey.classes.sampling import Sampled
from squashage.survey.classes.singulars import Singulars
from squashage.survey.layouts.families import NUMBERING
from squashage.survey.layouts.paths import FileGroup
from squashage.survey.layouts.tables import Table
from squashage.survey.likeness import share, similarity, usual_keys
from squashage.survey.name_worth import Says, how_much_says
from squashage.text.names import numbered, type_name


@dataclass
class Kind:
    """One class, or several if there is a labelling."""

    name: Name
    tables: list[Table] = field(default_factory=list)
    sample: list[Sampled] = field(default_factory=list)
    labelling: Labelling | None = None
    near_miss: Labelling | None = None
    """If it has none, the one that came closest."""

    @property
    def needs_its_name(self) -> bool:
        """A few records with neither a type nor an id, such as a closing line, stay `Generic`."""
        if self.labelling is None:
            return True
        labelled = zip(self.sample, self.labelling.labels, strict=True)
        untyped = [record for record, label in labelled if label is None]
        return len(untyped) > 0.2 * len(self.sample) or share(map(_has_an_id, untyped)) >= 0.5

    @property
    def superclass(self) -> str:
        """Where a field splits a table that has a name, both hold."""
        is_split = self.labelling is not None and len(self.labelling.classes) > 1
        is_a_noun = (
            self.name.says is Says.THE_CLASS
            or self.name.text.lower() in lexicon.VAGUE_NOUNS | {"entity"}
        )
        is_its_own = is_a_noun and self.name.source is not Source.DUMP
        return self.name.text if is_split and is_its_own else self.name.superclass

    @property
    def note(self) -> str:
        """One class for records of very different shapes is a guess that fell back."""
        if self.labelling is not None or self.name.text == GENERIC or len(self.sample) < 10:
            return ""
        usual = usual_keys([record.shape for record in self.sample], 0.6)
        if share(similarity(record.shape, usual) < 0.3 for record in self.sample) < 0.5:
            return ""
        return (
            f"the records of {self.name.text} differ much in shape, and nothing was found that "
            "tells them apart. If a field does, name it, as in --class-from /kind"
        )


def _has_an_id(record: Sampled) -> bool:
    return any(lexicon.plain(steps[-1]) in lexicon.IDS for steps in record.shape)


def kinds_of(samples: Mapping[Table, list[Sampled]], dump: str, given: str | None) -> list[Kind]:
    """`given` is the user's own pointer to the class."""
    names = _names(list(samples), dump)
    kinds: dict[tuple[str, str], Kind] = {}
    # Of unlike tables with one name, it goes to a file before a folder, and then to the fullest.
    for table in sorted(
        samples,
        key=lambda one: (
            one.parent is not None,
            names[one].source is Source.FOLDER,
            -len(one.keys),
        ),
    ):
        name, class_field = names[table], _known_class_field(table)
        first = kinds.get((name.text, class_field))
        if (
            first
            and not class_field
            and not table.group.is_listing
            and _are_unlike(first.sample, samples[table])
        ):
            name = _second_name(table, names, first.name)
        kind = kinds.setdefault((name.text, class_field), Kind(name))
        kind.tables.append(table)
        kind.sample += samples[table]
    for kind in kinds.values():
        kind.labelling = _labelling(kind, given)
    return list(kinds.values())


def _names(tables: list[Table], dump: str) -> dict[Table, Name]:
    outer = [table for table in tables if table.parent is None]
    names = names_of(tables, dump, is_alone=sum(not one.group.is_listing for one in outer) == 1)
    are_several = len({names[table].text for table in outer if names[table].says}) > 1
    for table, name in names.items():
        is_a_noun = name.says is Says.SOMETHING or name.text.lower() in lexicon.VAGUE_NOUNS
        if table.group.is_listing:
            names[table] = Name(GENERIC, Says.THE_CLASS, Source.FILE)
        elif are_several and is_a_noun and name.source is not Source.DUMP:
            # Beside other tables, `equipment` and `items` are classes, and not topics.
            names[table] = name._replace(says=Says.THE_CLASS)
        elif name.says < Says.THE_CLASS and how_much_says(table.tree_key) is Says.THE_CLASS:
            names[table] = Name(type_name(table.tree_key), Says.THE_CLASS, Source.TREE)
    _name_by_twins(names)
    _name_after_their_file(outer, names)
    _name_as_declared(outer, names)
    return names


def _name_as_declared(outer: list[Table], names: dict[Table, Name]) -> None:
    """`user` and `users` are two tables, and so two classes."""
    declared = {table: table.group.declared.name for table in outer if table.group.declared}
    singulars, taken = Singulars({key for table in outer for key in table.keys}), set()
    for table, called in declared.items():
        choices = numbered(singulars.class_name(called) or "Table")
        name = next(one for one in choices if one not in taken)
        taken.add(name)
        names[table] = Name(name, Says.THE_CLASS, Source.TABLE)


def _name_by_twins(names: dict[Table, Name]) -> None:
    """A response's `data` are tweets if they have the fields of its `includes/tweets`."""
    named = [
        one for one in names if how_much_says(one.name) is Says.THE_CLASS and len(one.keys) > 4
    ]
    for table in names:
        if table.name and not how_much_says(table.name):
            beside = (one for one in named if one.group is table.group)
            if twin := next(
                (one for one in beside if similarity(one.keys, table.keys) > 0.7), None
            ):
                names[table] = names[twin]


def _name_after_their_file(outer: list[Table], names: dict[Table, Name]) -> None:
    """`players.json` has players, if its `men` and `women` have the same fields."""
    by_group: dict[FileGroup, list[Table]] = defaultdict(list)
    for table in outer:
        by_group[table.group].append(table)
    for group, tables in by_group.items():
        file = group.segments[-1].name
        are_alike = tables[1:] and len({table.keys for table in tables}) == 1
        if are_alike and len(tables[0].keys) > 2 and how_much_says(file) >= Says.SOMETHING:
            for table in tables:
                names[table] = names[table]._replace(superclass=class_called(file))


def _known_class_field(table: Table) -> str:
    if table.class_field:
        return pointers.spell([table.class_field])
    return table.format.class_field if table.format else ""


def _are_unlike(one: list[Sampled], other: list[Sampled]) -> bool:
    shapes = [usual_keys([record.shape for record in sample]) for sample in (one, other)]
    return bool(one and other) and similarity(*shapes) < 0.4


def _second_name(table: Table, names: Mapping[Table, Name], first: Name) -> Name:
    """`sets.json` holds the sets, whatever the files in `sets/` hold."""
    name = names[table]
    if table.parent and table.parent in names:
        return name._replace(text=names[table.parent].text + name.text)
    if name.source is Source.FOLDER and first.source is not Source.FOLDER:
        return name._replace(text=name.text + "Item", depth=None)
    file = table.group.segments[-1].name
    is_nameless = name.source is Source.DUMP and bool(class_called(file))
    if is_nameless or (name.source is Source.TABLE and how_much_says(file) > Says.LITTLE):
        name = Name(class_called(file), name.says, Source.FILE)
    if name.text == first.text and class_called(table.name or file) == name.text:
        # Beside `users`, `user_data` keeps all its words.
        name = name._replace(text=type_name(NUMBERING.sub("", table.name or file)) or name.text)
    if name.text != first.text:
        return name
    # `auth/accounts.json` and `billing/accounts.json` have little in common but the word.
    folders = [segment.name for segment in table.group.segments[:-1] if segment.name]
    before = type_name(folders[-1]) if folders and type_name(folders[-1]) != name.text else ""
    return name._replace(text=before + name.text, depth=None) if before else name


def _labelling(kind: Kind, given: str | None) -> Labelling | None:
    table = kind.tables[0]
    if given is not None and table.parent is None:
        pointer, evidence = given, "as --class-from says"
    elif table.group.declared:
        return None
    elif table.class_field:
        pointer, evidence = _known_class_field(table), "it holds the name of the record's table"
    elif table.format and table.format.class_field:
        pointer, evidence = table.format.class_field, f"that is where {table.format.name} has it"
    elif kind.name.text == GENERIC or not kind.sample:
        return None
    else:
        best = class_fields.best_labelling(kind.sample, kind.name)
        if best is None or best.answer:
            return best
        kind.near_miss = best
        return None
    return class_fields.by_field(pointers.parse(pointer), kind.sample)._replace(evidence=evidence)
