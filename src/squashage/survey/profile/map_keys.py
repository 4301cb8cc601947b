"""The keys of an object may be values like any other: `{"flour": 200, "milk": 300}`."""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import islice
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.schemas.summary import Summary
from squashage.survey.profile.fields import Field
from squashage.survey.profile.places import places
from squashage.survey.profile.store import StoredRecord

_MOST_MAPS, _MOST_KEYS, _MANY_KEYS = 30, 2000, 8


def keys_of_maps(
    owner: str, root: Summary, examples: Callable[[], Sequence[StoredRecord]], but: Container[Steps]
) -> Iterator[Field]:
    maps = (one for one in places(root) if one[0] not in but and _may_be_a_map(one[1]))
    for steps, place in islice(maps, _MOST_MAPS):
        counts = place.presence
        if place.entry is not None:
            found = (key for one in examples() for _, key in keys_at(one.data, steps))
            counts = Counter(islice(found, _MOST_KEYS))
        keys = Summary()
        keys.types["string"], keys.sample_is_whole = counts.total(), place.entry is None
        keys.add_sample(dict(counts))
        keys.trim_sample()
        if keys.sample:
            yield Field(owner, steps, keys, Summary(), is_of_keys=True)


def _may_be_a_map(place: Summary) -> bool:
    """Its members are of one type, and its keys are many or differ from record to record."""
    if place.entry is not None or not place.fields:
        return place.entry is not None
    kinds = {kind for field in place.fields.values() for kind in field.types} - {"null", "integer"}
    objects = place.types["object"]
    vary = place.presence.total() < 0.8 * objects * len(place.fields) or objects == 1
    vary |= len(place.fields) >= _MANY_KEYS
    return len(place.fields) > 1 and len(kinds) <= 1 and vary


def keys_at(value: Any, steps: Steps) -> Iterator[tuple[dict[str, Any], Any]]:
    """Each key of the objects at a pointer, after the object that has the field."""
    last = len(pointers.without_last_stars(steps)) - 1
    for holder in pointers.find_all(value, steps[:last]):
        for found in pointers.find_all(holder, steps[last:]) if type(holder) is dict else ():
            yield from ((holder, key) for key in (found if type(found) is dict else ()))
