"""Cuts a validation into small ones: some focus nodes, and all that can bear on them.

The engine's time and memory grow with focus nodes times property shapes.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain

from squashage.graphs.validation.graph import TYPE, Graph, sh
from squashage.graphs.validation.shape_graph import TARGET_CLASS, ShapeGraph, Visit

_MOST_TRIPLES = 10_000
_MOST_FOCUS_NODES_TIMES_PREDICATES = 2_000
_REREADINGS = 3
_GROUP = "<urn:squashage:group>"


def _focus_nodes(shapes: ShapeGraph, data: Graph) -> dict[str, list[str]]:
    """Each node that bounded shapes target, with those shapes."""
    by_target: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for shape, targets in shapes.bounded.items():
        for kind, target in targets:
            by_target[kind][target].append(shape)
    by_class = by_target[TARGET_CLASS]
    by_subject, by_object = by_target[sh("targetSubjectsOf")], by_target[sh("targetObjectsOf")]
    found = by_target[sh("targetNode")]
    classes = cache(data.with_superclasses)
    for subject, about in data.subjects.items():
        for name in classes(tuple(about[TYPE])) if TYPE in about else ():
            if name in by_class:
                found[subject] += by_class[name]
        for predicate, values in about.items() if by_subject or by_object else ():
            if predicate in by_subject:
                found[subject] += by_subject[predicate]
            for value in values if predicate in by_object else ():
                found[value] += by_object[predicate]
    return found


class _Group:
    """Some focus nodes, and the triples that their shapes read."""

    def __init__(self, shapes: ShapeGraph, data: Graph) -> None:
        self._shapes = shapes
        self._data = data
        self._part = Graph()
        self._visited: set[tuple[str, Visit]] = set()
        self._predicates: set[str] = set()
        self.focus_nodes: dict[str, list[str]] = defaultdict(list)
        self._focus_count = 0
        self.size = 0

    @property
    def is_full(self) -> bool:
        cost = self._focus_count * len(self._predicates)
        return (
            max(self.size, self._focus_count) >= _MOST_TRIPLES
            or cost >= _MOST_FOCUS_NODES_TIMES_PREDICATES
        )

    def add(self, focus: str, shape: str) -> None:
        self.focus_nodes[shape].append(focus)
        self._focus_count += 1
        subjects = self._data.subjects
        waiting = [(focus, Visit("shape", shape))]
        while waiting:
            node, visit = due = waiting.pop()
            if node not in subjects or due in self._visited:
                continue
            self._visited.add(due)
            about, reading = subjects[node], self._shapes.reading(visit)
            kept = self._part.subjects.setdefault(node, {})
            for predicate in (
                about if reading.every_predicate else about.keys() & reading.onward.keys()
            ):
                values = about[predicate]
                if predicate not in kept:
                    kept[predicate] = values
                    self.size += len(values)
                    self._predicates.add(predicate)
                for onward in reading.onward.get(predicate, ()):
                    waiting += [(value, onward) for value in values if value in subjects]

    def finished(self) -> tuple[Graph, Graph]:
        """The part has other nodes of the targeted classes too, so the focus nodes are listed."""
        shapes = self._shapes.for_group(sorted(self.focus_nodes), self._predicates)
        listed = self._part.subjects[_GROUP] = {}
        for number, shape in enumerate(sorted(self.focus_nodes)):
            predicate = f"<urn:squashage:focus:{number}>"
            shapes.subjects[shape][sh("targetObjectsOf")] = [predicate]
            listed[predicate] = self.focus_nodes[shape]
        return shapes, self._part


def groups(
    shapes: ShapeGraph, data: Graph, is_wanted: Callable[[str, list[str]], bool]
) -> Iterator[tuple[Graph, Graph]]:
    """Pairs of shapes and data, which between them give each violation of a wanted node once."""
    focus_nodes = _focus_nodes(shapes, data)
    size = sum(map(len, chain.from_iterable(map(dict.values, data.subjects.values()))))
    group, read = _Group(shapes, data), 0
    for done, focus in enumerate(focus_nodes):
        # Where all focus nodes lead to much of the graph, groups grow, or each would read it again.
        allowed = _REREADINGS * size * (1 + done / len(focus_nodes))
        if group.is_full and read + group.size <= allowed:
            yield group.finished()
            group, read = _Group(shapes, data), read + group.size
        if is_wanted(focus, focus_nodes[focus]):
            for shape in dict.fromkeys(focus_nodes[focus]):
                group.add(focus, shape)
    if group.focus_nodes:
        yield group.finished()
    if shapes.unbounded:
        yield shapes.for_whole_graph(), data
