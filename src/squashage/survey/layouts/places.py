"""The outline of some like files: a sample of what lies at each path through them."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import cached_property
from itertools import compress
from types import NoneType
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import ANY, Steps
from squashage.model.values import encode
from squashage.survey.likeness import spread

_KEPT, _KEPT_OF_EACH = 200, 12
_NOTHING: tuple[Any, ...] = (None, [], {})


class KnownRows(list[Any]):
    """The outline of a file whose format says that its values are rows, however few."""


class Place:
    """One path, with positions and keys that are data as `*`. It is explored only when asked."""

    def __init__(
        self, steps: Steps, values: list[Any], count: float, above: "Place | None" = None
    ) -> None:
        self.steps = steps
        self.values = values
        self.count = count
        """Of the values in the outlines. `values` has only some."""
        self.above = above
        self.keys: list[str | int] = [0] * len(values)
        """Each value's key or position, if the last step is `*`."""
        self.holders = [0] * len(values)
        """Values that lie in one object, under one of its keys, have the same number."""
        self.is_in_rows: bool = above is not None and above.is_in_rows
        """Whether a file has several values here, as it has in an array or on its lines."""

    @classmethod
    def top(cls, outlines: Sequence[list[Any]]) -> "Place":
        values = [value for outline in outlines for value in outline]
        place = cls((), spread(values, _KEPT), len(values))
        place.is_in_rows = any(
            outline[1:] or isinstance(outline, KnownRows) for outline in outlines
        )
        return place

    @cached_property
    def objects(self) -> list[dict[str, Any]]:
        return of_type(dict, self.values)

    @cached_property
    def size(self) -> float:
        """In bytes."""
        sample = spread(self.values, 20)
        return len(encode(sample)) * self.count / max(len(sample), 1)

    def has(self, kind: type, least: float = 0.8) -> bool:
        return mostly(kind, self.values, least)

    def _scaled(self, count: int) -> float:
        return count * self.count / max(len(self.values), 1)

    @cached_property
    def members(self) -> dict[str, "Place"]:
        """By key. Those that are null or empty are left out."""
        by_key: dict[str, dict[int, Any]] = defaultdict(dict)
        for number, holder in enumerate(self.objects):
            for key, value in holder.items():
                if value or value not in _NOTHING:
                    by_key[key][number] = value
        members = {}
        for key, found in by_key.items():
            members[key] = Place(
                (*self.steps, key), [*found.values()], self._scaled(len(found)), self
            )
            members[key].holders = list(found)
        return members

    @cached_property
    def items(self) -> "Place":
        """The elements of its arrays, or the members of its objects."""
        place, counts = Place((*self.steps, ANY), [], 0, self), [0]
        each = max(_KEPT // max(len(self.values), 1), _KEPT_OF_EACH)
        for value, holder in zip(self.values, self.holders, strict=True):
            if type(value) in (dict, list):
                counts.append(len(value))
                if len(place.values) < 2 * _KEPT:
                    keys: list[Any] = spread(
                        [*value] if type(value) is dict else range(len(value)), each
                    )
                    place.keys += keys
                    place.values += map(value.__getitem__, keys)
                    place.holders += [holder] * len(keys)
        place.count = self._scaled(sum(counts))
        place.is_in_rows |= max(counts) > 1
        return place

    def without(self, positions: Container[int]) -> "Place":
        return self._some([number not in positions for number in range(len(self.values))])

    def only(self, kind: type, step: str | None = None) -> "Place":
        """Its objects, or its arrays. With `step` for its own last one."""
        place = self._some([type(value) is kind for value in self.values])
        if step is not None:
            place = Place((*self.steps[:-1], step), place.values, place.count, self.above)
            place.is_in_rows = len(place.values) > 1
        return place

    def _some(self, kept: list[bool]) -> "Place":
        if all(kept):
            return self
        place = Place(
            self.steps, [*compress(self.values, kept)], self._scaled(sum(kept)), self.above
        )
        place.keys, place.holders = [*compress(self.keys, kept)], [*compress(self.holders, kept)]
        place.is_in_rows = self.is_in_rows
        return place

    def with_descendants(self, key: str) -> "Place":
        """For a tree: its objects, and those under that key at any depth."""
        nodes = list(zip(self.values, self.keys, self.holders, strict=True))
        for number, (value, *_) in enumerate(nodes):
            if type(value) is dict and type(value.get(key)) is list and len(nodes) < 20 * _KEPT:
                nodes += [(child, n, -1 - number) for n, child in enumerate(value[key])]
        place = Place(self.steps, [], self._scaled(len(nodes)), self.above)
        place.values, place.keys, place.holders = map(
            list, zip(*spread(nodes, 2 * _KEPT), strict=True)
        )
        place.is_in_rows = True
        return place

    def objects_around(self) -> list[dict[str, Any]]:
        return self.above.objects + self.above.objects_around() if self.above else []

    def emptied(self) -> "Place":
        """Without its values, which take much memory."""
        place = Place(self.steps, [], self.count)
        place.is_in_rows = self.is_in_rows
        return place

    def pointer_to(self, step: str) -> str:
        return pointers.spell((*self.steps, step))


def mostly(kind: type, values: Iterable[Any], least: float = 0.8) -> bool:
    """Nulls do not count."""
    kinds = list(map(type, values))
    return kinds.count(kind) >= least * (len(kinds) - kinds.count(NoneType)) > 0


def of_type(kind: type, values: Iterable[Any]) -> list[Any]:
    return [value for value in values if type(value) is kind]
