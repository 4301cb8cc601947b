"""Doubts about records and classes: what is a thing, and what is one class or several."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence

from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.schemas.summary import Summary
from squashage.survey.classes.class_fields import Rank
from squashage.survey.classes.kinds import Kind
from squashage.survey.classes.naming import class_called
from squashage.survey.doubts.asking import chance_of, doubt
from squashage.survey.guesses import Doubt
from squashage.survey.layouts.tables import Table
from squashage.survey.likeness import similarity
from squashage.survey.profile.places import place_at
from squashage.survey.profile.profile import Profile
from squashage.survey.weights import Answer, IsAThing, rising
from squashage.text.names import few

_ROWS_OF_A_TABLE = 10
_MOST_SUBCLASSES = 30
_MOST_COMPARED = 300


def record_doubts(profile: Profile, owner: str, stubs: Container[Summary]) -> Iterator[Doubt]:
    """`stubs` are the objects that links have shown to stand for other records."""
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
    inner = {pointers.keys_in(one.way): one for one in table.inner}
    lists = [(key,) for key, place in root.fields.items() if place.items or place.entry]
    for way in dict.fromkeys([*inner, *lists]):
        place = place_at(root, way)
        each = place and (place.items or place.entry or place)
        if each and each not in stubs and not (way in inner and inner[way].is_a_thing):
            rows = each.types["object"]
            rows = max(rows, int(inner[way].place.count)) if way in inner else rows
            yield from _rows_may_be_things(profile, owner, way, inner.get(way), rows)


def _rows_may_be_things(
    profile: Profile, owner: str, way: Steps, table: Table | None, rows: int
) -> Iterator[Doubt]:
    answer = table.is_a_thing if table else Answer({})
    reasons, chance = answer.reasons(), chance_of(2 - answer.margin, 2) * (table is not None)
    is_a_stub = answer.strengths.get(IsAThing.STUB, 0) > 0.5
    if profile.roots[owner].types["object"] == 1 and rows >= _ROWS_OF_A_TABLE and not is_a_stub:
        reasons = [f"{rows:,} lie in just one record", *reasons]
        chance = max(chance, 0.22 + 0.4 * rising(rows, _ROWS_OF_A_TABLE, 200))
    name = class_called((table and table.name) or way[-1], profile.singulars.class_name) or "Part"
    yield from doubt(
        f"Are the objects at {owner} {pointers.spell(way)} things of their own?",
        ["class", owner, pointers.spell(way), owner + name if name in profile.roots else name],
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
        # Types such as `node` and `way` are classes whether or not their fields differ.
        is_a_type = labelling.rank <= Rank.TYPE_FIELD
        if kind.labelling and classes[1:] and not (kind.superclass or is_a_type):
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
