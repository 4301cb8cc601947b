"""Doubts about records and classes: what is a thing, and what is one class or several."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from squashage.model import pointers
from squashage.survey.classes.kinds import Kind
from squashage.survey.classes.naming import class_called
from squashage.survey.doubts.asking import chance_of, doubt
from squashage.survey.guesses import Doubt, as_typed
from squashage.survey.layouts.tables import Table
from squashage.survey.likeness import similarity
from squashage.survey.profile.places import place_at
from squashage.survey.profile.profile import Profile
from squashage.text.names import few

_ROWS_OF_A_TABLE = 10
_MOST_SUBCLASSES = 30
_MOST_COMPARED = 300


def record_doubts(profile: Profile, owner: str) -> Iterator[Doubt]:
    table, root = profile.tables.get(owner), profile.roots[owner]
    if table is None:
        return
    if table.parent and table.is_a_thing and not table.holds:
        answer = table.is_a_thing
        yield from doubt(
            f"Is each {owner} a thing of its own, and not just a part of what holds it?",
            ["embed", owner],
            (answer.reasons(), answer.reasons(-1)),
            is_so=True,
            chance=chance_of(answer.margin + 2, 1.5),
            touches=root.types["object"],
        )
    for inner in table.inner:
        place = place_at(root, pointers.keys_in(inner.way))
        if place is not None and not inner.is_a_thing:
            rows = (place.items or place.entry or place).types["object"] or len(place.fields)
            yield from _rows_may_be_things(profile, owner, inner, rows)


def _rows_may_be_things(profile: Profile, owner: str, table: Table, rows: int) -> Iterator[Doubt]:
    answer, place = table.is_a_thing, as_typed(table.way)
    reasons, chance = answer.reasons(), chance_of(2.5 - answer.margin, 2)
    records = sum(root.types["object"] for root in profile.roots.values())
    if records == 1 and rows >= _ROWS_OF_A_TABLE:
        reasons, chance = [*reasons, "the whole dump is one record"], max(chance, 0.5)
    name = class_called(table.name or table.way[0], profile.singulars.class_name)
    yield from doubt(
        f"Are the objects at {owner} {place} things of their own?",
        [
            "class",
            owner,
            place,
            name if name not in profile.roots and name else owner + (name or "Part"),
        ],
        (reasons, answer.reasons(-1)),
        is_so=False,
        chance=chance,
        touches=rows,
    )


def kind_doubts(profile: Profile, kinds: Sequence[Kind]) -> Iterator[Doubt]:
    """Whether a field splits a table's records."""
    owners: dict[Table, list[str]] = defaultdict(list)
    for owner, table in sorted(profile.tables.items()):
        owners[table].append(owner)
    for kind in kinds:
        classes = [owner for table in kind.tables for owner in owners[table]]
        labelling = kind.labelling or kind.near_miss
        if labelling is None or not labelling.fields or not classes:
            continue
        answer, field = labelling.answer, pointers.spell(labelling.fields[0])
        if kind.labelling and classes[1:] and not kind.superclass:
            name, command = kind.name.text, ["merge", *dict.fromkeys([kind.name.text, *classes])]
        elif kind.near_miss and len(labelling.classes) <= _MOST_SUBCLASSES:
            name, command = classes[0], ["split", classes[0], field]
        else:
            continue
        yield from doubt(
            f"Does {name} {field} tell classes apart: {few(sorted(labelling.classes), 3)}?",
            command,
            (answer.reasons(), answer.reasons(-1)),
            is_so=bool(kind.labelling),
            chance=chance_of(abs(answer.margin), 2),
            touches=sum(profile.roots[owner].types["object"] for owner in classes),
        )


def twin_doubts(profile: Profile, under_one_class: set[str]) -> Iterator[Doubt]:
    """Classes of different tables that have the same fields may be one."""
    roots, tables = profile.roots, profile.tables
    ranked = sorted(tables, key=lambda name: (-roots[name].types["object"], name))
    left = [name for name in ranked[:_MOST_COMPARED] if name not in under_one_class]
    while left:
        first, fields = left[0], roots[left[0]].fields
        alike = {name: similarity(fields, roots[name].fields) for name in left[1:]}
        twins = [n for n in alike if alike[n] >= 0.75 and tables[n] is not tables[first]]
        left = [name for name in alike if name not in twins]
        ids = [key.column for n in (first, *twins) for key in profile.keys[n][:1] if key.is_whole]
        if not twins or len(fields) < 5:
            continue
        records = sum(roots[name].types["object"] for name in (first, *twins))
        # Tables whose ids each start again are of different things.
        if 10 * profile.store.clashes(ids) < records:
            yield from doubt(
                f"Are {few([first, *twins], 3)} one class?",
                ["merge", first, *twins],
                (["they have much the same fields"], ["they lie apart, under different names"]),
                is_so=False,
                chance=min(alike[name] for name in twins) - 0.65,
                touches=records,
            )
