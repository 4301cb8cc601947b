"""The one door to the SHACL engine, which is the extra `shacl`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from squashage.errors import ConfigError, require_extra
from squashage.graphs.validation import report
from squashage.graphs.validation.graph import Graph, sh
from squashage.graphs.validation.groups import groups
from squashage.graphs.validation.lookalikes import Lookalikes
from squashage.graphs.validation.patterns import Patterns
from squashage.graphs.validation.shape_graph import ShapeGraph
from squashage.rdf import terms

if TYPE_CHECKING:
    from shifty import PreparedValidator

# By default the engine runs rules, skips what it lacks, and reads the shapes as data too.
_STANDARD: dict[str, Any] = {"infer": False, "on_unsupported": "error", "graph_mode": "data"}
_GRAVITY = {"Warning": 1, "Info": 2}


class Violation(NamedTuple):
    """One way in which one node breaks one shape."""

    focus: str
    shape: str
    path: str
    value: str
    message: str

    def __str__(self) -> str:
        value = f" (value {self.value})" if self.value not in ("", self.focus) else ""
        return f"{self.focus} {self.path}: {self.message}{value}"


@cache
def _engine_compiles(pattern: str, flags: str) -> bool:
    from shifty import PreparedValidator

    # With an empty alternative it matches any text, unless it does not compile.
    probe = f"{sh('pattern')} {terms.quote('|' + pattern)} ; {sh('flags')} {terms.quote(flags)}"
    validator = PreparedValidator(f'[] {sh("targetNode")} "" ; {probe} .'.encode())
    return validator.validate_algebra(b"", **_STANDARD).conforms


def _with_steady_labels(graph: Graph) -> Graph:
    """The parser names anonymous nodes at random, and the engine's messages follow the names."""
    labels: dict[str, str] = {}

    def label(term: str) -> str:
        return labels.setdefault(term, f"_:shape{len(labels)}") if term.startswith("_:") else term

    steady = Graph()
    for subject, about in graph.subjects.items():
        steady.subjects[label(subject)] = {p: list(map(label, about[p])) for p in about}
    return steady


class Shapes:
    """Shapes, prepared once. They and the data are given as text, so the engine fetches nothing."""

    def __init__(self, triples: bytes, place: str) -> None:
        require_extra("shacl", "shifty", "SHACL", place)
        self._place = place
        self._graph = _with_steady_labels(Graph.of_text(triples))
        self._patterns = Patterns(self._graph, place, _engine_compiles)
        with self._refusals():
            self._validator = self._prepared(self._graph)
            # Some faults show only in use, and a shape with no focus node is in no group.
            self._validator.validate_algebra(b"", **_STANDARD)

    def _prepared(self, shapes: Graph) -> "PreparedValidator":
        from shifty import PreparedValidator

        return PreparedValidator(self._patterns.replaced(shapes))

    @contextmanager
    def _refusals(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise ConfigError(
                "SHAPES_INVALID", str(error), self._place, "Mend the shapes."
            ) from None

    def conforms(self, triples: bytes, shape: str) -> bool:
        """Whether a few triples, in N-Triples, conform to one shape."""
        if self._patterns.of_shape:
            triples += self._patterns.marks(self._graph, Graph.of_text(triples))
        with self._refusals():
            result = self._validator.validate_algebra(triples, shape_names=[shape], **_STANDARD)
        return result.conforms

    def _failed_groups(self, data: Graph) -> Iterator[tuple["PreparedValidator", bytes, Any]]:
        """Each with the engine's violations."""
        all_shapes = ShapeGraph(self._graph)
        lookalikes = Lookalikes(all_shapes, data)
        for shapes, part in groups(all_shapes, data, lookalikes.is_new):
            validator = self._prepared(shapes)
            text = part.as_text() + self._patterns.marks(shapes, part)
            violations = validator.validate_algebra(text, **_STANDARD).violations
            lookalikes.learn(conforms=not violations)
            if violations:
                yield validator, text, violations

    def violations(self, data: Graph) -> Sequence[Violation]:
        """The gravest first, and then by focus node."""
        ranked = []
        with self._refusals():
            for _, _, violations in self._failed_groups(data):
                for found in violations:
                    for why in found.reasons:
                        message = why.author_message or self._patterns.reworded(why.message)
                        shape, path = found.shape_name or "", why.path or ""
                        violation = Violation(found.focus_node, shape, path, why.value, message)
                        ranked.append((_GRAVITY.get(found.severity, 0), violation))
        return [violation for _, violation in sorted(ranked)]

    def report(self, data: Graph) -> bytes:
        """The standard's validation report, in Turtle."""
        # The public `validate` reads it into rdflib, in a time that is quadratic in a long value.
        reports = (
            validator._inner.validate_w3c(
                part,
                data_format="turtle",
                graph_mode="data",
                run_infer=False,
                on_unsupported="error",
            ).report_turtle.encode()
            for validator, part, _ in self._failed_groups(data)
        )
        with self._refusals():
            return report.merged(reports, self._patterns)
