"""What a set of shapes targets, what each shape reads, and which of them a group needs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import NamedTuple

from squashage.graphs.validation.graph import FIRST, REST, SUBCLASS_OF, TYPE, Graph, sh
from squashage.model.reachable import reachable
from squashage.rdf.namespaces import OWL, RDFS, SH

PATH, PROPERTY, TARGET_CLASS = sh("path"), sh("property"), sh("targetClass")


def _terms(names: str) -> frozenset[str]:
    return frozenset(map(sh, names.split()))


_TARGETS = _terms("targetClass targetNode targetSubjectsOf targetObjectsOf")
_NESTING = _terms("node property not qualifiedValueShape")
_LISTING = _terms("and or xone")
_COMPARING = _terms("equals disjoint lessThan lessThanOrEquals")
_NEEDING_VALUES = _terms("minCount hasValue equals qualifiedMinCount")
_PATH_STEPS = _terms("alternativePath zeroOrMorePath oneOrMorePath zeroOrOnePath") | {FIRST, REST}
# These may pass one value and fail another of the same kind, or count such values.
_TELLING_APART = _COMPARING | _terms(
    "minExclusive minInclusive maxExclusive maxInclusive minLength maxLength pattern flags "
    "languageIn uniqueLang in hasValue qualifiedMinCount qualifiedMaxCount"
)
# Under these, a node may conform though a part of it does not.
_WEIGHING = _terms("not or xone deactivated severity")
# Whatever is not named here, such as SPARQL or an inverse path, may read any part of a graph.
_BOUNDED = _terms(
    "path class datatype nodeKind maxCount closed ignoredProperties "
    "deactivated severity message name description order group defaultValue"
).union(_TARGETS, _NESTING, _LISTING, _COMPARING, _NEEDING_VALUES, _PATH_STEPS, _TELLING_APART)
_CLASSES = {f"<{RDFS}Class>", f"<{OWL}Class>"}
_SHAPE_CLASSES = _terms("NodeShape PropertyShape")
# The engine's messages spell out nested shapes, so only those that are costly are cut down.
_WIDE = 24


class Visit(NamedTuple):
    """A reason to read a node: it is held to a `shape`, lies on its `path`, or is a `class`."""

    reason: str
    shape: str = ""


class Reading(NamedTuple):
    """What a visit reads of a node: these predicates, each with the visits due to its values."""

    onward: dict[str, set[Visit]]
    every_predicate: bool
    tells_apart: bool
    """Whether it matters which node it is, and not only its kind and what `onward` leads to."""
    needs_all: bool
    """Whether it conforms just when each predicate and each value does, taken alone."""
    required: set[str]
    """The predicates whose absence may be a fault."""


class ShapeGraph:
    """Shapes as a graph. Those with a target are `bounded`, or else need the whole of the data."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._readings: dict[Visit, Reading] = {}
        self._properties: dict[str, tuple[list[str], dict[str, list[str]]]] = {}
        self.bounded: dict[str, list[tuple[str, str]]] = {}
        """The targets of each, as pairs such as `sh:targetClass` and a class."""
        self.unbounded: list[str] = []
        # A constraint of the user's own making can go by any name.
        has_components = any(sh("parameter") in about for about in graph.subjects.values())
        for shape, about in graph.subjects.items():
            targets = [(kind, value) for kind in sorted(_TARGETS) for value in about.get(kind, ())]
            if self._is_a_class_too(shape):
                targets.append((TARGET_CLASS, shape))
            if targets and not has_components and self._is_bounded(shape):
                self.bounded[shape] = targets
            elif targets or sh("target") in about:
                self.unbounded.append(shape)

    def _is_a_class_too(self, shape: str) -> bool:
        about = self.graph.about(shape)
        types = self.graph.with_superclasses(about.get(TYPE, ()))
        is_shape = _SHAPE_CLASSES.intersection(types) or any(map(_is_shacl, about))
        return bool(is_shape and _CLASSES.intersection(types) and shape.startswith("<"))

    def parts_of(self, shapes: Iterable[str]) -> list[str]:
        """The shapes, with the shapes, lists and paths that they are made of."""
        return reachable(shapes, lambda node: _values(self._statements(node)))

    def _statements(self, node: str) -> dict[str, list[str]]:
        return {
            predicate: values
            for predicate, values in self.graph.about(node).items()
            if (_is_shacl(predicate) or predicate in (FIRST, REST)) and predicate not in _TARGETS
        }

    def _is_bounded(self, shape: str) -> bool:
        return all(self._statements(part).keys() <= _BOUNDED for part in self.parts_of([shape]))

    def _inner_shapes(self, shape: str) -> Iterator[str]:
        for predicate, values in self.graph.about(shape).items():
            if predicate in _NESTING:
                yield from values
            elif predicate in _LISTING:
                for first_cell in values:
                    yield from self.graph.members(first_cell)

    def reading(self, visit: Visit) -> Reading:
        if visit not in self._readings:
            self._readings[visit] = self._reading(visit)
        return self._readings[visit]

    def _reading(self, first: Visit) -> Reading:
        onward: dict[str, set[Visit]] = defaultdict(set)
        every_predicate = tells_apart = False
        needs_all, required = True, set()
        visits, known = [first], {first}
        for reason, shape in visits:
            about, also = self.graph.about(shape), []
            if reason == "class":
                onward[SUBCLASS_OF].add(Visit("class"))
            elif reason == "shape":
                for predicate in _COMPARING & about.keys():
                    for other in about[predicate]:
                        onward.setdefault(other, set())
                if path := self._plain_path(shape):
                    onward[path].add(Visit("value", shape))
                    if not _NEEDING_VALUES.isdisjoint(about):
                        required.add(path)
                else:
                    also = [Visit("path" if PATH in about else "value", shape)]
            elif reason == "path":
                # Its predicates in any order and number reach all that the path itself does.
                for step in self.parts_of(about[PATH]):
                    onward[step].add(Visit("path", shape))
                also = [Visit("value", shape)]
            else:
                if sh("class") in about:
                    onward[TYPE].add(Visit("class"))
                    required.add(TYPE)
                also = [Visit("shape", inner) for inner in self._inner_shapes(shape)]
            every_predicate = every_predicate or sh("closed") in about
            telling = _COMPARING if reason == "shape" else _TELLING_APART
            tells_apart |= reason in ("class", "path") or not telling.isdisjoint(about)
            needs_all &= _WEIGHING.isdisjoint(about) or (
                reason == "shape" and _weighs_values(about)
            )
            visits += set(also) - known
            known.update(also)
        return Reading(dict(onward), every_predicate, tells_apart, needs_all, required)

    def _plain_path(self, shape: str) -> str | None:
        paths = self.graph.values(shape, PATH)
        is_plain = len(paths) == 1 and paths[0].startswith("<") and not self._statements(paths[0])
        return paths[0] if is_plain else None

    def for_group(self, shapes: Iterable[str], predicates: Set[str]) -> Graph:
        """These shapes with no targets, for data that has only these predicates."""
        needed = Graph()

        def keep(node: str) -> Iterator[str]:
            about = needed.subjects[node] = self._statements(node)
            if len(about.get(PROPERTY, ())) > _WIDE:
                about[PROPERTY] = self._properties_for(node, predicates)
                if not about[PROPERTY]:
                    del about[PROPERTY]
            return _values(about)

        reachable(shapes, keep)
        return needed

    def _properties_for(self, shape: str, predicates: Set[str]) -> list[str]:
        """A property shape that asks for no value holds wherever its predicate is not used."""
        if shape not in self._properties:
            self._properties[shape] = ([], defaultdict(list))
            always, by_path = self._properties[shape]
            for inner in self.graph.values(shape, PROPERTY):
                path = self._plain_path(inner)
                if path and _NEEDING_VALUES.isdisjoint(self.graph.about(inner)):
                    by_path[path].append(inner)
                else:
                    always.append(inner)
        always, by_path = self._properties[shape]
        return always + [
            inner for path in sorted(by_path.keys() & predicates) for inner in by_path[path]
        ]

    def for_whole_graph(self) -> Graph:
        """All the shapes, where the bounded ones target nothing."""
        rest = Graph()
        rest.subjects = dict(self.graph.subjects)
        for shape in self.bounded:
            # Without its type, a shape that is a class no longer targets its instances.
            about = self.graph.about(shape).items()
            rest.subjects[shape] = {p: v for p, v in about if p not in _TARGETS and p != TYPE}
        return rest


def _weighs_values(shape: Mapping[str, list[str]]) -> bool:
    """A property shape's `sh:or` is about each value, and not about the node that has them."""
    return PATH in shape and shape.keys().isdisjoint(_terms("deactivated severity"))


def _is_shacl(predicate: str) -> bool:
    return predicate.startswith(f"<{SH}")


def _values(about: dict[str, list[str]]) -> Iterator[str]:
    return (value for values in about.values() for value in values)
