"""The class is the one whose SHACL shape the record conforms to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple
from urllib.parse import unquote

from squashage.classify.proposal import Proposal, strongest
from squashage.errors import ConfigError
from squashage.graphs.shacl import Shapes
from squashage.graphs.validation.graph import TYPE, Graph, sh
from squashage.model.reachable import reachable
from squashage.model.record import Record
from squashage.rdf import temporal, terms
from squashage.rdf.namespaces import SH, XSD, local_name
from squashage.text.names import class_name

NODE = "classify:shacl-shape"
_FOCUS = "<urn:record:0>"
_TARGETS = {f"<{SH}target{kind}>" for kind in ("Class", "Node", "SubjectsOf", "ObjectsOf")}
_TEMPORAL = tuple(f"<{XSD}{name}>" for name in temporal.FORMATS.values())
_COMPARISONS = ("equals", "disjoint", "lessThan", "lessThanOrEquals")
_ANY_OTHER_KEY = "<urn:record:other>"


def _key_of(term: str) -> str:
    return unquote(local_name(term[1:-1]))


class _Graph(Graph):
    """The shapes, as the classifier asks about them."""

    def of(self, subject: str, name: str) -> list[str]:
        return list(self.values(subject, sh(name)))

    def paths(self, shape: str) -> list[str]:
        return [path for path in self.of(shape, "path") if path.startswith("<")]

    def is_set(self, shape: str, name: str) -> bool:
        return terms.TRUE in self.of(shape, name)

    def reachable(self, *subjects: str) -> set[str]:
        return set(reachable(subjects, lambda node: chain(*self.about(node).values())))

    def named_in(self, shape: str, name: str) -> list[str]:
        """The IRIs in a path or a list."""
        return [term for term in self.reachable(*self.of(shape, name)) if term.startswith("<")]

    def voting_shapes(self) -> Iterator[tuple[str, str]]:
        """Each shape with its class: those with a target class, else those that no shape uses."""
        shapes, used = sorted(self.subjects), {value for _, _, value in self.triples()}
        yield from ((one, target) for one in shapes for target in self.of(one, "targetClass"))
        for shape in shapes:
            is_named = shape.startswith("<") and sh("NodeShape") in self.values(shape, TYPE)
            if is_named and not self.of(shape, "targetClass") and shape not in used:
                yield shape, shape


class _Describer:
    """Writes a record as the triples that one shape asks about."""

    def __init__(self, graph: _Graph, root: str) -> None:
        self._paths: dict[str, set[str]] = defaultdict(set)
        self._dated: set[str] = set()
        self._entered: set[str] = set()
        """The paths that the shape looks behind. Other nested objects are bare nodes."""
        shapes = graph.reachable(root)
        closed = {shape for shape in shapes if graph.is_set(shape, "closed")}
        with_paths = {shape for shape in shapes if graph.of(shape, "path")}
        self._otherwise = {_ANY_OTHER_KEY} if closed else set()
        for shape in closed:
            self._add(graph.named_in(shape, "ignoredProperties"))
        for shape in with_paths:
            below, simple = graph.reachable(shape), graph.paths(shape)
            paths = simple or graph.named_in(shape, "path")
            compared = [other for name in _COMPARISONS for other in graph.of(shape, name)]
            self._add(paths + compared)
            # A term that ends so is the datatype itself, or a bound of that type.
            if any(term.endswith(_TEMPORAL) for term in below):
                self._dated.update(paths + compared)
            if not simple or len(below & with_paths) > 1 or below & closed:
                self._entered.update(paths)

    def _add(self, paths: list[str]) -> None:
        for path in paths:
            self._paths[_key_of(path)].add(path)

    def triples(self, fields: dict[str, Any]) -> bytes:
        lines: list[str] = []
        self._describe(_FOCUS, fields, lines)
        return "".join(lines).encode()

    def _describe(self, subject: str, fields: dict[str, Any], lines: list[str]) -> None:
        for key, field in fields.items():
            for path in self._paths.get(key, self._otherwise):
                for value in field if type(field) is list else (field,):
                    if value is None or value in ([], {}):
                        continue
                    if type(value) in (dict, list):
                        node = f"<urn:record:{len(lines) + 1}>"
                        lines.append(f"{subject} {path} {node} .\n")
                        if path in self._entered and type(value) is dict:
                            self._describe(node, value, lines)
                    else:
                        lines.append(f"{subject} {path} {self._literal(value, path)} .\n")

    def _literal(self, value: Any, path: str) -> str:
        found = temporal.format_of(value) if path in self._dated and type(value) is str else None
        return terms.typed(value, XSD + temporal.FORMATS[found]) if found else terms.literal(value)


class _Voter(NamedTuple):
    shape: str
    required: frozenset[str]
    describer: _Describer
    proposal: Proposal


class ShaclShapeClassifier:
    def __init__(self, triples: bytes, priority: float, place: str, names: dict[str, str]) -> None:
        """`names` gives the class for an IRI whose local name does not."""
        graph = _Graph.of_text(triples)
        lines = [f"{s} {p} {o} ." for s, p, o in graph.triples() if p not in _TARGETS]
        self._voters: list[_Voter] = []
        for shape, target in graph.voting_shapes():
            # Everything conforms to a deactivated shape, so it would claim every record.
            if graph.is_set(shape, "deactivated"):
                continue
            voter = f"urn:squashage:voter:{len(self._voters)}"
            lines += [f"<{voter}> <{SH}targetNode> {_FOCUS} .", f"<{voter}> <{SH}node> {shape} ."]
            name = names.get(target[1:-1]) or class_name(_key_of(target))
            reasons = (f"shacl:targetClass={target[1:-1]}", "shacl:conforms=true")
            proposal = Proposal(name, priority, reasons, source=NODE)
            required = _required_keys(graph, shape)
            self._voters.append(_Voter(voter, required, _Describer(graph, shape), proposal))
        if not self._voters:
            fix = "Give a node shape an sh:targetClass."
            raise ConfigError("SHAPES_INVALID", "there is no node shape to classify by", place, fix)
        self._shapes = Shapes("\n".join(lines).encode(), place)

    def __call__(self, record: Record) -> Sequence[Proposal]:
        keys = record.data.keys()
        conforming = [
            voter.proposal
            for voter in self._voters
            # Most shapes fail for a missing key, which needs no engine to see.
            if keys >= voter.required
            and self._shapes.conforms(voter.describer.triples(record.data), voter.shape)
        ]
        return strongest(conforming)


def _required_keys(graph: _Graph, shape: str) -> frozenset[str]:
    return frozenset(
        _key_of(path)
        for inner in graph.of(shape, "property")
        if not graph.is_set(inner, "deactivated")
        if any(not count.startswith('"0"') for count in graph.of(inner, "minCount"))
        for path in graph.paths(inner)
    )
