"""Writing nodes as N-Quads, N-Triples, Turtle and TriG. Any run of nodes can be written alone."""

from collections.abc import Iterator, Mapping
from typing import Any

from squashage.model.sizes import Size
from squashage.rdf.buffer import Buffer
from squashage.rdf.namespaces import Names
from squashage.rdf.node import Node
from squashage.rdf.triples import BOOLEAN, INTEGER, TYPE, node_of

MOST_REMEMBERED = 50_000


class Writer:
    """N-Quads, or N-Triples if it is given no graphs."""

    def __init__(self) -> None:
        self.head = b""
        self.separator = b""
        """Goes between two nodes, and between two blocks."""
        self.foot = b""
        self.writes_lines = True
        """Whether each quad stands by itself."""
        self._graph: str | None = None
        self._end = b" .\n"
        """Of a line in that graph."""

    def around(self, graph: str | None) -> tuple[bytes, bytes]:
        """What goes before and after a block of one graph's nodes."""
        return b"", b""

    def write(self, nodes: list[Node], graph: str | None, out: Buffer) -> Size:
        """Returns the number of quads."""
        if graph is not self._graph:
            self._graph, self._end = graph, f" <{graph}> .\n".encode() if graph else b" .\n"
        quads: Size = 0
        node: Node
        for node in nodes:
            if node.size():
                quads += node.size()
                self.write_node(node, out)
        return quads

    def pieces(self, nodes: list[Node], most: int) -> Iterator[Node]:
        """Nodes of at most so many quads, as far as that leaves the text the same."""
        for node in nodes:
            if node.size() <= most or not self.writes_lines:
                yield node
                continue
            pairs = node.pairs()
            for at in range(0, len(pairs), most):
                yield node_of(node.subject, pairs[at : at + most])

    def text(self, nodes: list[Node], graph: str | None) -> bytes:
        """A whole block."""
        out: Buffer = Buffer()
        self.write(nodes, graph, out)
        return out.content().join(self.around(graph))

    def write_node(self, node: Node, out: Buffer) -> None:
        node.write_lines(out, self._end)


class TurtleWriter(Writer):
    """Turtle, or TriG if it is given graphs."""

    def __init__(self, prefixes: Mapping[str, str], instances: str) -> None:
        super().__init__()
        self.writes_lines = False
        lines = [f"@prefix {label}: <{iri}> .\n" for label, iri in prefixes.items()]
        self.head = "".join(lines).encode()
        self._names = Names(prefixes)
        self._instances: bytes = instances.encode()
        self._bases: list[bytes] = [iri.encode() for iri in prefixes.values()]
        self._known: dict[bytes, bytes] = {}

    def around(self, graph: str | None) -> tuple[bytes, bytes]:
        return (f"\n<{graph}> {{".encode(), b"}\n") if graph else (b"", b"")

    def write_node(self, node: Node, out: Buffer) -> None:
        out.add(b"\n")
        self._write_node_name(node.subject, out)
        before: bytes = b"\n  "
        predicate: bytes
        for predicate, term in node.pairs():
            out.add(before)
            out.add(b"a" if predicate == TYPE else self._short(predicate))
            out.add(b" ")
            self._write_object(term, out)
            before = b" ;\n  "
        out.add(b" .\n")

    def _write_object(self, term: Any, out: Buffer) -> None:
        if type(term) is str:
            out.add_string(term)
        elif type(term) is bytes:
            self._write_node_name(term, out)
        elif type(term) is int and _fits_64_bits(term):
            out.add_integer(term)
        elif type(term) is int:
            self._write_typed(f'"{term}"', INTEGER, out)
        else:
            self._write_typed(term[0], term[1], out)

    def _write_typed(self, quoted: str, datatype: bytes, out: Buffer) -> None:
        is_bare: bool = datatype == INTEGER and _fits_64_bits(int(quoted[1:-1]))
        if is_bare or (datatype == BOOLEAN and quoted in ('"true"', '"false"')):
            out.add_quoted(quoted[1:-1])
            return
        out.add_quoted(quoted)
        if datatype.startswith(b"@"):
            out.add(datatype)
        elif datatype:
            out.add(b"^^")
            out.add(self._short(datatype))

    def _write_node_name(self, iri: bytes, out: Buffer) -> None:
        if iri.startswith(self._instances) or not self._has_a_prefix(iri):
            out.add_name(iri)
        else:
            out.add(self._short(iri))

    def _has_a_prefix(self, iri: bytes) -> bool:
        base: bytes
        for base in self._bases:
            if iri.startswith(base):
                return True
        return False

    def _short(self, iri: bytes) -> bytes:
        name = self._known.get(iri)
        if name is None:
            if len(self._known) > MOST_REMEMBERED:
                self._known.clear()
            text = iri.decode()
            name = self._known[iri] = (self._names.shorten(text) or f"<{text}>").encode()
        return name


def _fits_64_bits(number: int) -> bool:
    """Virtuoso refuses a longer integer unless it is written with its datatype."""
    return -0x8000000000000000 < number < 0x8000000000000000
