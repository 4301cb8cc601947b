"""Writing nodes in each format. Any run of nodes can be written alone, so workers do it."""

import re
from collections.abc import Mapping, Sequence

from squashage.rdf.namespaces import RDF, XSD
from squashage.rdf.terms import Node, escape_line_breaks

_PLAIN_LOCAL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
_MOST_REMEMBERED = 50_000


class Writer:
    """N-Quads, or N-Triples if it is given no graphs."""

    head = b""
    separator = b""
    """Goes between two texts, and between two blocks."""
    foot = b""

    def _texts(self, nodes: Sequence[Node], graph: str | None) -> list[str]:
        end = f" <{graph}> .\n" if graph else " .\n"
        return [
            f"{subject} {f'{end}{subject} '.join(pairs)}{end}" for subject, pairs in nodes if pairs
        ]

    def text(self, nodes: Sequence[Node], graph: str | None) -> bytes:
        # Node by node: one wide character would otherwise widen, and slow, the whole record's text.
        texts = self._texts(nodes, graph)
        return self.separator.join(
            [(t if t.isascii() else escape_line_breaks(t)).encode() for t in texts]
        )

    def block(self, texts: list[bytes], graph: str | None) -> list[bytes]:
        """In chunks: joining megabytes only to write them costs more than writing them."""
        return texts


class Names(dict[str, str]):
    """Short names for `<iri>` terms, each worked out once."""

    def __init__(self, prefixes: Mapping[str, str]) -> None:
        self._prefixes = sorted(prefixes.items(), key=lambda prefix: -len(prefix[1]))

    def shorten(self, iri: str) -> str | None:
        for label, base in self._prefixes:
            if iri.startswith(base) and _PLAIN_LOCAL_NAME.fullmatch(iri, len(base)):
                return f"{label}:{iri[len(base) :]}"
        return None

    def __missing__(self, term: str) -> str:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        name = self[term] = self.shorten(term[1:-1]) or term
        return name


class TurtleWriter(Writer):
    """Turtle, or TriG if it is given graphs."""

    def __init__(self, prefixes: Mapping[str, str], instances: str) -> None:
        self.head = "".join(
            [f"@prefix {label}: <{iri}> .\n" for label, iri in prefixes.items()]
        ).encode()
        self._names = Names(prefixes)
        self._instances = f"<{instances}"

    def _pair(self, pair: str) -> str:
        predicate, _, value = pair.partition(" ")
        verb = "a" if predicate == _TYPE else self._names[predicate]
        if value[-1] != ">" or value.startswith(self._instances):
            return f"{verb} {value}"
        if value[0] == "<":
            return f"{verb} {self._names[value]}"
        quoted, _, datatype = value.rpartition("^^")
        if datatype == _BOOLEAN or (datatype == _INTEGER and _fits_64_bits(quoted[1:-1])):
            return f"{verb} {quoted[1:-1]}"
        return f"{verb} {quoted}^^{self._names[datatype]}"

    def _subject(self, term: str) -> str:
        return term if term.startswith((self._instances, "_")) else self._names[term]

    def _texts(self, nodes: Sequence[Node], graph: str | None) -> list[str]:
        pair, between = self._pair, " ;\n  "
        return [
            f"\n{self._subject(subject)}\n  {between.join(map(pair, pairs))} .\n"
            for subject, pairs in nodes
            if pairs
        ]

    def block(self, texts: list[bytes], graph: str | None) -> list[bytes]:
        return [f"\n<{graph}> {{".encode(), *texts, b"}\n"] if graph else texts


_TYPE = f"<{RDF}type>"
_INTEGER, _BOOLEAN = f"<{XSD}integer>", f"<{XSD}boolean>"


def _fits_64_bits(digits: str) -> bool:
    """Virtuoso refuses a longer integer unless it is written with its datatype."""
    return len(digits) < 19 or (len(digits) < 21 and abs(int(digits)) < 1 << 63)
