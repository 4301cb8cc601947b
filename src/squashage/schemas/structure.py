"""Finding a class's maps and recursive shapes in its summary."""

from collections.abc import Iterator

from squashage.schemas.class_summary import ClassSummary
from squashage.schemas.summary import MOST_KEYS, Summary, make_map, unite
from squashage.text.late_patterns import late_pattern

_KEY_THAT_IS_DATA = late_pattern(
    r"v?\d+([-./:T ]\d+)*(Z|[-+][\w.]+)?|(?=.*\d)[0-9a-fA-F-]{12,}|\w+://.+|[^@\s]+@[^@\s]+\.\w+"
)
_RARELY, _MANY_RECORDS = 2, 100


def settle(summary: ClassSummary) -> Summary:
    """The class's root, with its pools tied in. What comes out is a graph, and may have cycles."""
    for start in (summary.root, *(summary.pools[key] for key in sorted(summary.pools))):
        for place in list(reachable(start)):
            for key in sorted(place.pools):
                unite(summary.pools[key], place)
    root = summary.root
    _forget_keys_that_are_data(root)
    while _Pass().changes(root):
        pass
    for place in reachable(root):
        place.trim_sample()
        place.fields = {key: place.fields[key].current() for key in sorted(place.fields)}
        place.items = place.items and place.items.current()
        place.entry = place.entry and place.entry.current()
    return root


def _forget_keys_that_are_data(record: Summary) -> None:
    """A record cannot be a map. Undeclared, such keys are projected and cost no property each."""
    rare = [key for key, count in record.presence.items() if count <= _RARELY]
    if len(rare) > MOST_KEYS and record.types["object"] >= _MANY_RECORDS:
        for key in rare:
            del record.fields[key], record.presence[key]


def reachable(start: Summary) -> Iterator[Summary]:
    seen: set[Summary] = set()
    waiting = [start]
    while waiting:
        place = waiting.pop().current()
        if place not in seen:
            seen.add(place)
            yield place
            waiting += [place.fields[key] for key in sorted(place.fields, reverse=True)]
            waiting += filter(None, (place.items, place.entry))


class _Pass:
    def __init__(self) -> None:
        self._seen: set[Summary] = set()
        self._changed = False

    def changes(self, root: Summary) -> bool:
        for key in sorted(root.fields):
            self._visit(root.fields[key], key, [])
        return self._changed

    def _visit(self, place: Summary, key: str, above: list[tuple[Summary, str, str]]) -> None:
        """`above` holds each enclosing object, with the keys that lead to it and out of it."""
        place = place.current()
        if place in self._seen:
            return
        self._seen.add(place)
        if place.fields and _is_map(place):
            make_map(place)
            self._changed = True
        for ancestor, way_in, way_out in above:
            if _recurs(place.current(), key, ancestor.current(), way_in, way_out):
                unite(ancestor, place)
                self._changed = True
                return
        place = place.current()
        for inner in filter(None, (place.items, place.entry)):
            self._visit(inner, key, above)
        for name, field in sorted(place.fields.items()):
            self._visit(field, name, [*above, (place, key, name)])


def _recurs(place: Summary, key: str, ancestor: Summary, way_in: str, way_out: str) -> bool:
    if place is ancestor or not place.fields:
        return False
    shared = place.fields.keys() & ancestor.fields.keys()
    if len(shared) < 0.75 * len(place.fields):
        return False
    return way_out in shared or (key == way_in and len(shared) >= 2)


def _is_map(place: Summary) -> bool:
    keys, objects = len(place.fields), place.types["object"]
    data_like = sum(_KEY_THAT_IS_DATA.fullmatch(key) is not None for key in place.fields)
    if data_like >= 0.9 * keys:
        return True
    share_present = place.presence.total() / (objects * keys)
    if keys > 200 and share_present < 0.1:
        return True
    # Keys that are data keep turning up new; a record's keys, even optional ones, come again.
    seen_once = sum(count == 1 for count in place.presence.values())
    keeps_growing = keys >= 8 and objects >= 4 and seen_once >= 0.4 * keys and share_present < 0.34
    return (keeps_growing or (keys > 50 and share_present < 0.2)) and _values_are_alike(place)


def _values_are_alike(place: Summary) -> bool:
    fields = [field.current() for field in place.fields.values()]
    kinds = {kind for field in fields for kind in field.types} - {"null"}
    if len(kinds - {"integer"} if "number" in kinds else kinds) > 1:
        return False
    inner_keys = {key for field in fields for key in field.fields}
    return sum(len(field.fields) for field in fields) >= 0.4 * len(inner_keys) * len(fields)
