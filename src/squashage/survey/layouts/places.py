"""The outline of some like files: a sample of what lies at each path through them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from squashage.model import pointers
from squashage.model.pointers import ANY, Steps
from squashage.model.values import encode
from squashage.survey.likeness import share, spread

_KEPT, _KEPT_OF_EACH = 300, 12


class Seen(NamedTuple):
    """One value."""

    value: Any
    key: str | int
    holder: int
    """Values that lie in one object, under one of its keys, have the same number."""


class Place:
    """One path, with positions and keys that are data as `*`. It is explored only when asked."""

    def __init__(
        self, steps: Steps, seen: list[Seen], count: float, above: "Place | None" = None
    ) -> None:
        self.steps = steps
        self.seen = seen
        self.count = count
        """Of the values in the outlines. `seen` has only some."""
        self.above = above
        self.values = [one.value for one in seen]
        self.objects: list[dict[str, Any]] = of_type(dict, self.values)
        self.is_in_rows: bool = above is not None and above.is_in_rows
        """Whether a file has several values here, as it has in an array or on its lines."""

    @classmethod
    def top(cls, outlines: Sequence[list[Any]]) -> "Place":
        seen = [Seen(value, 0, 0) for outline in outlines for value in outline]
        place = cls((), spread(seen, _KEPT), len(seen))
        place.is_in_rows = any(outline[1:] for outline in outlines)
        return place

    @cached_property
    def size(self) -> float:
        """In bytes."""
        sample = spread(self.values, 20)
        return len(encode(sample)) * self.count / max(len(sample), 1)

    def has(self, kind: type, least: float = 0.8) -> bool:
        return mostly(kind, self.values, least)

    @cached_property
    def members(self) -> dict[str, "Place"]:
        """By key. Those that are null or empty are left out."""
        by_key: dict[str, list[Seen]] = {}
        for number, holder in enumerate(self.objects):
            for key, value in holder.items():
                if value is not None and (value or type(value) not in (dict, list)):
                    by_key.setdefault(key, []).append(Seen(value, key, number))
        scale = self.count / max(len(self.seen), 1)
        return {
            key: Place((*self.steps, key), seen, len(seen) * scale, self)
            for key, seen in by_key.items()
        }

    @cached_property
    def items(self) -> "Place":
        """The elements of its arrays, or the members of its objects."""
        seen: list[Seen] = []
        counts = []
        each = max(_KEPT // max(len(self.seen), 1), _KEPT_OF_EACH)
        for value, _, holder in self.seen:
            if type(value) in (dict, list):
                pairs = list(value.items() if type(value) is dict else enumerate(value))
                counts.append(len(pairs))
                if len(seen) < 2 * _KEPT:
                    seen += [Seen(item, key, holder) for key, item in spread(pairs, each)]
        count = sum(counts) * self.count / max(len(self.seen), 1)
        place = Place((*self.steps, ANY), seen, count, self)
        place.is_in_rows |= max(counts, default=0) > 1
        return place

    def only(self, kind: type, step: str | None = None) -> "Place":
        """Its objects, or its arrays. With `step` for its own last one."""
        seen = [one for one in self.seen if type(one.value) is kind]
        steps = self.steps if step is None else (*self.steps[:-1], step)
        place = Place(steps, seen, self.count * len(seen) / max(len(self.seen), 1), self.above)
        place.is_in_rows = self.is_in_rows if step is None else len(seen) > 1
        return place

    def with_descendants(self, key: str) -> "Place":
        """For a tree: its objects, and those under that key at any depth."""
        seen = list(self.seen)
        for number, (value, *_) in enumerate(seen):
            if type(value) is dict and type(value.get(key)) is list and len(seen) < 20 * _KEPT:
                seen += [Seen(child, n, -1 - number) for n, child in enumerate(value[key])]
        count = self.count * len(seen) / len(self.seen)
        place = Place(self.steps, spread(seen, 2 * _KEPT), count, self.above)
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
    return share(type(value) is kind for value in values if value is not None) >= least


def of_type(kind: type, values: Iterable[Any]) -> list[Any]:
    return [value for value in values if type(value) is kind]
