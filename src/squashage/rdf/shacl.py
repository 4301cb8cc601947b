"""The one door to the SHACL engine, which is the extra `shacl`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, NamedTuple

from squashage.errors import ConfigError
from squashage.rdf.namespaces import SH

# By default the engine runs rules, skips what it lacks, and reads the shapes as data too.
_STANDARD: dict[str, Any] = {"infer": False, "on_unsupported": "error", "graph_mode": "data"}


class Violation(NamedTuple):
    focus: str
    shape: str
    path: str
    value: str
    message: str

    def __str__(self) -> str:
        value = f" (value {self.value})" if self.value not in ("", self.focus) else ""
        return f"{self.focus} {self.path}: {self.message}{value}"


def require_engine(place: str) -> None:
    if find_spec("shifty") is None:
        fix = "Install Squashage with its extra 'shacl'."
        raise ConfigError("EXTRA_MISSING", "SHACL needs pyshifty", place, fix)


class Shapes:
    """Shapes, prepared once. They and the data are N-Triples, so the engine fetches nothing."""

    def __init__(self, triples: bytes, place: str) -> None:
        require_engine(place)
        from shifty import PreparedValidator

        self._place = place
        self._check_patterns(triples)
        with self._refusals():
            self._validator = PreparedValidator(triples)

    def _check_patterns(self, triples: bytes) -> None:
        # The engine takes a broken pattern for one that matches nothing.
        from pyoxigraph import RdfFormat, parse

        from squashage.records.regexes import Regex, needs_backtracking

        if f"<{SH}pattern>".encode() in triples:
            for quad in parse(triples, RdfFormat.N_TRIPLES):
                if quad.predicate.value == f"{SH}pattern":
                    source = Regex(getattr(quad.object, "value", ""), self._place).source
                    if needs_backtracking(source):
                        cause = f"the sh:pattern {source!r} looks around or refers back"
                        fix = "Rewrite it without that; sh:not and sh:and can help."
                        raise ConfigError("SHAPES_INVALID", cause, self._place, fix)

    @contextmanager
    def _refusals(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise ConfigError(
                "SHAPES_INVALID", str(error), self._place, "Mend the shapes."
            ) from None

    def conforms(self, triples: bytes, shape: str) -> bool:
        with self._refusals():
            result = self._validator.validate_algebra(triples, shape_names=[shape], **_STANDARD)
        return result.conforms

    def violations(self, triples: bytes) -> Sequence[Violation]:
        with self._refusals():
            result = self._validator.validate_algebra(triples, **_STANDARD)
        return [
            Violation(
                found.focus_node,
                found.shape_name or "",
                why.path or "",
                why.value,
                why.author_message or why.message,
            )
            for found in result.violations
            for why in found.reasons
        ]

    def report(self, triples: bytes) -> bytes:
        """The standard's validation report, in Turtle."""
        with self._refusals():
            _, graph, _ = self._validator.validate(triples, **_STANDARD)
        return graph.serialize(format="turtle", encoding="utf-8")
