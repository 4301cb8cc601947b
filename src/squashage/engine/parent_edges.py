"""The edge from a parent to a record inside it. The child gives it, so that a parent can stream."""

from squashage.engine.codes import HOLDS
from squashage.engine.notebook import Notebook
from squashage.engine.projector import Triples
from squashage.model.record import Inside
from squashage.model.tally import Note
from squashage.rdf.iris import escape_name, shorten
from squashage.rdf.namespaces import RDF
from squashage.schemas.vocabulary import Vocabulary

_MEMBER = f"{RDF}_".encode()


class ParentEdges:
    """For the records of one batch."""

    def __init__(self, vocabulary: Vocabulary, notebook: Notebook) -> None:
        self._vocabulary = vocabulary
        self._notebook = notebook
        self._terms: dict[tuple[str, str, str], tuple[bytes, bytes, Note]] = {}
        self._last: Inside | None = None
        self._order = b""

    def to(self, subject: bytes, class_name: str, inside: Inside, may_recur: bool) -> Triples:
        """`may_recur` if other records have this subject, and so may give the same edge."""
        parent, triples = inside.parent, Triples([], [])
        if not parent.subject or parent.is_a_copy:
            return triples
        kind = (parent.class_name, inside.edge, class_name)
        predicate, seq, note = self._terms.get(kind) or self._terms_for(kind)
        self._notebook.notes.append(note)
        source = parent.subject.encode()
        (triples.shared if may_recur else triples.nodes).append((source, [(predicate, subject)]))
        position = inside.way[-1]
        if type(position) is int:
            array, last = inside.way[:-1], self._last
            if last is None or last.parent is not parent or last.way[:-1] != array:
                self._last, self._order = inside, order_node(inside).encode()
            triples.nodes.append((self._order, [(b"%b%d" % (_MEMBER, position + 1), subject)]))
            if array not in parent.ordered:
                parent.ordered.add(array)
                nodes = triples.shared if parent.is_elsewhere else triples.nodes
                nodes.append((source, [(seq, self._order)]))
        return triples

    def _terms_for(self, kind: tuple[str, str, str]) -> tuple[bytes, bytes, Note]:
        predicate, seq = self._vocabulary.edge_and_order(kind[1])
        note = Note(HOLDS, kind[0], predicate=predicate, detail=kind[2])
        self._terms[kind] = predicate.encode(), seq.encode(), note
        return self._terms[kind]


def order_node(inside: Inside) -> str:
    """The IRI that the array would have as a part of its parent."""
    parent = inside.parent
    path = "".join([f"/{escape_name(str(step))}" for step in inside.way[:-1]])
    return f"{parent.anchor}#{shorten(path if parent.copy == 1 else f'{path}/~{parent.copy}')}"
