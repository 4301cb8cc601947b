"""Spares the engine the focus nodes in which there is nothing that it has not passed already.

Most shapes ask for kinds and numbers of values, and most records of a class have the same ones.
Only the engine judges: this works out the traits of a node that can bear on its verdict.
"""

import re
import sys
from collections.abc import Hashable, Iterable
from functools import cache, partial

from squashage.graphs.validation.graph import Graph, sh
from squashage.graphs.validation.shape_graph import ShapeGraph, Visit
from squashage.rdf.namespaces import XSD

_DEEPEST = 30
_DAY = r"[12]\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])"
_TIME = r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?(?:Z|[+-](?:0\d|1[0-3]):[0-5]\d)?"
# A literal's kind is its datatype only where it is surely well formed.
_WELL_FORMED = {
    f"^^<{XSD}{name}>": re.compile(f'"{pattern}"\\^', re.ASCII).match
    for name, pattern in {
        "integer": r"-?\d{1,18}",
        "decimal": r"-?\d{1,18}(?:\.\d{1,18})?",
        "boolean": "(?:true|false)",
        "date": _DAY,
        "dateTime": f"{_DAY}T{_TIME}",
    }.items()
}


class _View:
    """How some visits see a node."""

    def __init__(self, shapes: ShapeGraph, visits: frozenset[Visit]) -> None:
        readings = [shapes.reading(visit) for visit in visits]
        self.tells_apart = any(one.tells_apart for one in readings)
        self.every_predicate = any(one.every_predicate for one in readings)
        self.needs_all = not self.tells_apart and all(one.needs_all for one in readings)
        self.required = frozenset().union(*[one.required for one in readings])
        self.onward: dict[str, frozenset[Visit]] = {}
        for reading in readings:
            for predicate, due in reading.onward.items():
                self.onward[predicate] = frozenset(due).union(self.onward.get(predicate, ()))
        self.looks: dict[str, Hashable] = {}
        self.passed: set[Hashable] = set()
        """The traits of nodes that conform."""
        self.conforms: dict[str, bool] = {}
        """False for a node that is yet to be judged, or was in a group that failed."""


class Lookalikes:
    """Learns from each group that conforms."""

    def __init__(self, shapes: ShapeGraph, data: Graph) -> None:
        self._subjects = data.subjects
        self._view = cache(partial(_View, shapes))
        self._numbers: dict[Hashable, int] = {}
        self._many = _highest_count(shapes.graph) + 1
        self._new_traits: list[tuple[_View, set[Hashable]]] = []
        self._waiting: list[tuple[_View, str]] = []

    def is_new(self, focus: str, shapes: list[str]) -> bool:
        """If so, the engine must judge it in the next group."""
        walked = [(self._view(frozenset([Visit("shape", shape) for shape in shapes])), focus)]
        is_new, known = False, set(walked)
        for view, node in walked:
            if node in view.conforms:
                is_new |= not view.conforms[node]
                continue
            traits, parts = self._traits(node, view)
            if not traits <= view.passed:
                self._new_traits.append((view, traits))
                is_new = True
            for part in parts:
                if part not in known:
                    known.add(part)
                    walked.append(part)
        for view, node in walked:
            if node not in view.conforms:
                view.conforms[node] = not is_new
                if is_new:
                    self._waiting.append((view, node))
        return is_new

    def learn(self, conforms: bool) -> None:
        """The verdict on all the nodes that were new since the last."""
        if conforms:
            for view, traits in self._new_traits:
                view.passed |= traits
            for view, node in self._waiting:
                view.conforms[node] = True
        self._new_traits, self._waiting = [], []

    def _traits(self, node: str, view: _View) -> tuple[set[Hashable], list[tuple[_View, str]]]:
        """With the nodes that it leads to, which have traits of their own."""
        if not view.needs_all or node[0] == '"':
            return set(self._looks([node], view, 0)), []
        about, parts = self._subjects.get(node, {}), []
        traits: set[Hashable] = {(view.required.intersection(about), _kind_of_node(node))}
        for predicate, values in about.items():
            if visits := view.onward.get(predicate):
                inner = self._view(visits)
                if inner.tells_apart:
                    traits.add((predicate, frozenset(values)))
                elif len(values) == 1 and values[0][-1] == '"':
                    traits.add((predicate, '"'))
                else:
                    traits.add((predicate, min(len(set(values)), self._many)))
                    for value in values:
                        if value[0] == '"':
                            traits.add((predicate, _kind_of_literal(value), "among others"))
                        elif not inner.conforms.get(value):
                            parts.append((inner, value))
            elif view.every_predicate:
                traits.add((predicate,))
        return traits, parts

    def _looks(self, nodes: Iterable[str], view: _View, depth: int) -> list[Hashable]:
        """For each, all that the view sees of it as one trait. In doubt, that is the node."""
        if view.tells_apart or depth > _DEEPEST:
            return list(nodes)
        looks: list[Hashable] = []
        for node in nodes:
            if node[0] == '"':
                looks.append(_kind_of_literal(node))
            else:
                looks.append(view.looks.get(node) or self._look(node, view, depth))
        return looks

    def _look(self, node: str, view: _View, depth: int) -> Hashable:
        # This is what a circle that leads back to it finds.
        view.looks[node] = node
        seen: list[Hashable] = [_kind_of_node(node)]
        for predicate, values in self._subjects.get(node, {}).items():
            if visits := view.onward.get(predicate):
                distinct = dict.fromkeys(values)
                looks = frozenset(self._looks(distinct, self._view(visits), depth + 1))
                seen.append((predicate, min(len(distinct), self._many), looks))
            elif view.every_predicate:
                seen.append(predicate)
        number = self._numbers.setdefault(frozenset(seen), len(self._numbers) + 1)
        view.looks[node] = number
        return number


def _kind_of_node(term: str) -> str:
    return term if term.startswith("<<") else term[0]


def _kind_of_literal(term: str) -> str:
    if term[-1] == '"':
        return '"'
    ending = term[term.rindex('"') + 1 :]
    is_well_formed = _WELL_FORMED.get(ending)
    return ending if ending[0] == "@" or (is_well_formed and is_well_formed(term)) else term


def _highest_count(shapes: Graph) -> int:
    """No shape tells apart two numbers of values above this."""
    bounds = (sh("minCount"), sh("maxCount"))
    given = [re.match(r'"([0-9]{1,18})"', term) for _, p, term in shapes.triples() if p in bounds]
    return max([int(count[1]) if count else sys.maxsize for count in given], default=0)
