"""A graph in memory, as text. A store would respell literals, and so change verdicts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import BytesIO
from itertools import chain
from typing import Self

from pyoxigraph import Quad, RdfFormat

from squashage.graphs.graph_files import read_quads
from squashage.graphs.long_terms import parse_whole
from squashage.model.reachable import reachable
from squashage.rdf.namespaces import RDF, RDFS, SH

TYPE, SUBCLASS_OF = f"<{RDF}type>", f"<{RDFS}subClassOf>"
FIRST, REST = f"<{RDF}first>", f"<{RDF}rest>"


def sh(name: str) -> str:
    return f"<{SH}{name}>"


class Graph:
    """Values by subject and predicate, with each term as N-Triples spells it."""

    def __init__(self, quads: Iterable[Quad] = ()) -> None:
        self.subjects: dict[str, dict[str, list[str]]] = {}
        # Most terms recur, and one copy of each is enough.
        shared = dict[str, str]().setdefault
        last, about = "", dict[str, list[str]]()
        for quad in quads:
            subject, predicate, value = str(quad.triple).split(" ", 2)
            if subject != last:
                last = shared(subject, subject)
                about = self.subjects.setdefault(last, {})
            if predicate in about:
                about[predicate].append(shared(value, value))
            else:
                about[shared(predicate, predicate)] = [shared(value, value)]

    @classmethod
    def of_files(cls, files: Sequence[str], format_name: str | None = None) -> "Graph":
        """The union of all the graphs in these files."""
        return cls(chain.from_iterable(read_quads(file, format_name) for file in files))

    @classmethod
    def of_text(cls, turtle: bytes) -> Self:
        return cls(parse_whole(BytesIO(turtle), RdfFormat.TURTLE))

    def about(self, subject: str) -> Mapping[str, list[str]]:
        return self.subjects.get(subject, {})

    def values(self, subject: str, predicate: str) -> Sequence[str]:
        return self.about(subject).get(predicate, ())

    def members(self, first_cell: str) -> list[str]:
        """The members of an RDF list."""
        cells = reachable([first_cell], lambda cell: self.values(cell, REST))
        return [member for cell in cells for member in self.values(cell, FIRST)]

    def with_superclasses(self, classes: Iterable[str]) -> list[str]:
        return reachable(classes, lambda name: self.values(name, SUBCLASS_OF))

    def triples(self) -> Iterator[tuple[str, str, str]]:
        for subject, about in self.subjects.items():
            for predicate, values in about.items():
                for value in values:
                    yield subject, predicate, value

    def as_text(self) -> bytes:
        text = BytesIO()
        for subject, about in self.subjects.items():
            if about:
                pairs = [f"{predicate} {' , '.join(values)}" for predicate, values in about.items()]
                text.write(f"{subject} {' ; '.join(pairs)} .\n".encode())
        return text.getvalue()
