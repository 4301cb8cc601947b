"""Which nested objects have the same shape, and what to call each shape."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

import msgspec

from squashage.schemas import evidence
from squashage.schemas.summary import Summary
from squashage.text.names import pascal_case, type_name, words


class Use(NamedTuple):
    owner: str
    """The class."""
    holder: str
    """The key of the object that has the field, or nothing at the top."""
    key: str


class Shape(msgspec.Struct, eq=False):
    places: list[Summary] = []
    uses: set[Use] = set()
    name: str = ""


def uses_in(owner: str, root: Summary) -> Iterator[tuple[Summary, Use]]:
    seen: set[tuple[Summary, str]] = set()
    waiting = [(place, Use(owner, "", key)) for key, place in reversed(root.fields.items())]
    while waiting:
        place, use = waiting.pop()
        if (place, use.key) not in seen:
            seen.add((place, use.key))
            yield place, use
            waiting += [(inner, use) for inner in (place.items, place.entry) if inner]
            waiting += [(inner, Use(owner, use.key, key)) for key, inner in place.fields.items()]


def find_shapes(roots: Mapping[str, Summary]) -> dict[Summary, Shape]:
    """The shape of each nested object. Two are the same if no difference shows at any depth."""
    uses: dict[Summary, list[Use]] = defaultdict(list)
    for owner in sorted(roots):
        for place, use in uses_in(owner, roots[owner]):
            uses[place].append(use)
    required = {place: tuple(evidence.required_keys(place)) for place in uses}
    colours = _numbered({place: _surface(place) for place in uses})

    def inside(place: Summary) -> Hashable:
        return required[place], tuple([(k, colours[inner]) for k, inner in place.fields.items()])

    def whole(place: Summary) -> Hashable:
        others = [colours[inner] if inner else -1 for inner in (place.items, place.entry)]
        return colours[place], inside(place), *others

    while True:
        finer = _numbered({place: whole(place) for place in uses})
        if max(finer.values(), default=0) == max(colours.values(), default=0):
            break
        colours = finer
    by_inside: dict[Hashable, Shape] = defaultdict(Shape)
    shapes = {place: by_inside[inside(place)] for place in uses if place.fields}
    for place, shape in shapes.items():
        shape.places.append(place)
        shape.uses.update(uses[place])
    return shapes


def _surface(place: Summary) -> Hashable:
    return (
        tuple(evidence.json_types(place)),
        tuple(evidence.temporal_formats(place)),
        evidence.is_iri_candidate(place),
    )


def _numbered(signatures: Mapping[Summary, Hashable]) -> dict[Summary, int]:
    numbers: dict[Hashable, int] = {}
    return {place: numbers.setdefault(sign, len(numbers)) for place, sign in signatures.items()}


class Names:
    """Hands out names that differ even on a file system that ignores case."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = {name.casefold() for name in taken}

    def give(self, uses: set[Use], keys: Iterable[str] = ()) -> str:
        candidates = [name[:80] for name in _candidates(uses, list(keys)) if name]
        name = next((n for n in candidates if n.casefold() not in self._taken), "")
        number = 1
        while not name or name.casefold() in self._taken:
            number += 1
            name = f"{(candidates or ['Shape'])[0]}_{number}"
        self._taken.add(name.casefold())
        return name


def _candidates(uses: set[Use], keys: list[str]) -> Iterator[str]:
    """Names that are true of every use, the shortest first."""
    owner = _only({pascal_case(" ".join(words(use.owner))) for use in uses})
    holder = _only({type_name(use.holder) for use in uses})
    noun = _common_ending({type_name(use.key) for use in uses})
    by_keys = _by_keys(keys)
    if not noun:
        yield by_keys
        yield owner + by_keys
        return
    yield _joined(owner or holder, noun)
    yield _joined(owner, _joined(holder, noun))
    if by_keys:
        yield f"{_joined(owner, noun)}With{by_keys}"


def _only(names: set[str]) -> str:
    return next(iter(names)) if len(names) == 1 else ""


def _joined(first: str, second: str) -> str:
    repeats = second != first and words(second)[: len(words(first))] == words(first)
    return second if repeats else first + second


def _common_ending(names: set[str]) -> str:
    common: list[str] = []
    for column in zip(*[reversed(words(name)) for name in names], strict=False):
        if len(set(column)) > 1:
            break
        common.insert(0, column[0])
    return "".join(common)


def _by_keys(keys: list[str]) -> str:
    names = [name for key in keys if (name := pascal_case(" ".join(words(key))))]
    if len(names) > 3:
        return "".join(names[:3]) + "AndMore"
    return "".join(names[:-1]) + "And" + names[-1] if len(names) > 1 else "".join(names)
