"""The `sh:pattern`s that we match ourselves.

The engine takes a pattern that it cannot compile as matching nothing, and compiles each anew for
every value. So the values that fail a large one are marked in the data, and the shape is made to
forbid the mark.
"""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from squashage.errors import ConfigError, placed
from squashage.graphs.validation import dialect
from squashage.graphs.validation.graph import Graph, sh
from squashage.rdf import terms
from squashage.text.regexes import Regex, needs_backtracking

_PATTERN = sh("pattern")
# A pattern is quick to compile if the engine's size limit holds this many copies of it.
_COPIES = 40
_MARK = re.compile(r"(∄ |∃\[\.\.0\] )?(?:∃\S* )?\^(<urn:squashage:fails:\d+>)")


def _text_of(term: str) -> str | None:
    """What a pattern is matched against. A blank node has nothing."""
    if term.startswith('"'):
        return terms.split_literal(term[: term.rindex('"') + 1])[0]
    return term[1:-1] if term.startswith("<") and not term.startswith("<<") else None


class Pattern(NamedTuple):
    """One shape's pattern, and the predicate that marks the values that fail it."""

    term: str
    flags: str
    regex: Regex
    mark: str

    def matches(self, term: str) -> bool:
        text = _text_of(term)
        return text is not None and self.regex.search(text) is not None


class Patterns:
    """Those of a set of shapes that the engine would get wrong, or be slow on."""

    def __init__(self, shapes: Graph, place: str, compiles: Callable[[str, str], bool]) -> None:
        """`compiles` says whether the engine can compile a pattern with some flags."""
        self._place = place
        self._compiles = compiles
        self.of_shape: dict[str, list[Pattern]] = {}
        self._of_mark: dict[str, Pattern] = {}
        for shape, about in shapes.subjects.items():
            flags = "".join(_text_of(term) or "" for term in about.get(sh("flags"), ()))
            for term in about.get(_PATTERN, ()):
                if regex := self._own_regex(_text_of(term) or "", flags):
                    mark = f"<urn:squashage:fails:{len(self._of_mark)}>"
                    self._of_mark[mark] = Pattern(term, flags, regex, mark)
                    self.of_shape.setdefault(shape, []).append(self._of_mark[mark])

    def _own_regex(self, source: str, flags: str) -> Regex | None:
        if "q" not in flags:
            Regex(source, self._place)  # Refuses a broken one.
            if needs_backtracking(source):
                cause = f"the sh:pattern {source!r} looks around or refers back"
                fix = "Rewrite it without that; sh:not and sh:and can help."
                raise ConfigError("SHAPES_INVALID", cause, self._place, fix)
        is_misread = dialect.engine_misreads(source, flags)
        if not is_misread and self._compiles(f"(?:{source}){{{_COPIES}}}", flags):
            return None
        try:
            regex = Regex(dialect.respelt(source, flags), self._place)
        except dialect.UnknownSyntaxError as piece:
            if not is_misread and self._compiles(source, flags):
                return None
            cause = f"the sh:pattern {source!r} cannot be matched, because of its '{piece}'"
            fix = r"Rewrite it without that. A [ inside a set is written \[."
            raise ConfigError("SHAPES_INVALID", cause, self._place, fix) from None
        regex.source = source  # An error quotes it.
        return regex

    def replaced(self, shapes: Graph) -> bytes:
        """The shapes, with "is not marked" for each of our patterns."""
        rest, added = Graph(), []
        rest.subjects = dict(shapes.subjects)
        for shape, patterns in self._among(shapes):
            about = rest.subjects[shape] = dict(shapes.about(shape))
            ours = {pattern.term for pattern in patterns}
            if left := [term for term in about.pop(_PATTERN) if term not in ours]:
                about[_PATTERN] = left
            for pattern in patterns:
                path = f"{sh('path')} [ {sh('inversePath')} {pattern.mark} ]"
                added.append(f"{shape} {sh('not')} [ {path} ; {sh('minCount')} 1 ] .\n")
        return rest.as_text() + "".join(added).encode()

    def _among(self, shapes: Graph) -> list[tuple[str, list[Pattern]]]:
        return [
            (shape, self.of_shape[shape]) for shape in shapes.subjects if shape in self.of_shape
        ]

    def marks(self, shapes: Graph, data: Graph) -> bytes:
        """The triples that mark what fails a pattern of these shapes."""
        lines = []
        with placed(self._place):
            for shape, patterns in self._among(shapes):
                for term in _candidates(shape, shapes, data):
                    lines += [
                        f"{p.mark} {p.mark} {term} .\n" for p in patterns if not p.matches(term)
                    ]
        return "".join(lines).encode()

    def reworded(self, message: str) -> str:
        """The engine's message, with the pattern where it speaks of a mark."""

        def pattern_for(found: re.Match[str]) -> str:
            pattern = self._of_mark[found[2]]
            test = f"test(pattern(/{pattern.regex.source}/{pattern.flags}))"
            return test if found[1] else f"not {test}"

        return _MARK.sub(pattern_for, message) if self._of_mark else message


def _candidates(shape: str, shapes: Graph, data: Graph) -> Iterable[str]:
    """At least every term that can come before a shape."""
    paths = shapes.values(shape, sh("path"))
    if paths and not shapes.about(paths[0]):
        return {value for about in data.subjects.values() for value in about.get(paths[0], ())}
    # The shapes have terms of their own, as under `sh:targetNode`.
    return {term for graph in (data, shapes) for triple in graph.triples() for term in triple}
