"""Taking out of a record what is not its own: the records that it holds, and its envelope."""

from collections.abc import Iterator
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import ABSENT, ANY, Steps
from squashage.model.record import Parent
from squashage.model.trees import exact
from squashage.sources.shaping.credentials import without_credentials
from squashage.sources.shaping.envelopes import Leftover
from squashage.sources.shaping.tables import Route, Skeleton, Table

Taken = tuple[tuple[str | None, Any], ...]


def route_into(table: Table, parent: Parent | Skeleton) -> Route:
    """As it is at the array or map of a table inside a record."""
    lead = table.lead
    return Route(table.steps[len(lead) :], table, (), parent, lead)


def take_tables(record: dict[str, Any], table: Table) -> list[tuple[Table, Any]]:
    """Removes the array or map of each table inside it, and returns those."""
    found = [
        (inner, _take(record, inner.lead, (dict, list) if ANY in inner.steps else (dict,)))
        for inner in table.holds
    ]
    return [(inner, rows) for inner, rows in found if rows is not ABSENT]


def _take(holder: Any, steps: Steps, kinds: tuple[type, ...] = ()) -> Any:
    """An object on the way that has nothing else goes too."""
    value = holder.get(steps[0], ABSENT) if type(holder) is dict else ABSENT
    if steps[1:]:
        taken = _take(value, steps[1:], kinds)
        if taken is not ABSENT and not value:
            del holder[steps[0]]
        return taken
    if value is ABSENT or (kinds and type(value) not in kinds):
        return ABSENT
    return holder.pop(steps[0])


def picked_up(record: dict[str, Any], table: Table) -> Taken:
    """What `add` and `columns` of a table inside this record find beside that table."""
    taken = []
    for take in table.takes:
        if take.steps and take.depth < len(table.lead):
            found = pointers.find_all(record, (*table.steps[: take.depth], *take.steps))
            if found:
                taken.append((take.field, exact(found if ANY in take.steps else found[0])))
    return tuple(taken)


def take_envelope(record: dict[str, Any], listed: tuple[Steps, ...]) -> Iterator[Leftover]:
    """Removes those members, and any other that has a credential in it."""
    for steps in listed:
        if (value := _take(record, steps)) is not ABSENT:
            yield Leftover(pointers.spell(steps), value, steps[-1])
    for key in list(record):
        secrets: list[str] = []
        without_credentials({key: record[key]}, secrets)
        if secrets:
            yield Leftover(pointers.spell([key]), record.pop(key), key)
