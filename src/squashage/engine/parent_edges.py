"""The edge from a parent to a record inside it. The child gives it, so that a parent can stream."""

from typing import Any

from squashage.engine.codes import HOLDS
from squashage.engine.notebook import Notebook
from squashage.engine.projector import Triples
from squashage.engine.walk import member_at
from squashage.model.record import Inside, Parent
from squashage.model.tally import Note
from squashage.rdf.iris import escape_name, shorten
from squashage.rdf.node import Node, new_node
from squashage.schemas.vocabulary import Vocabulary


class ParentEdges:
    """For the records of one batch."""

    def __init__(self, vocabulary: Vocabulary, notebook: Notebook) -> None:
        self._vocabulary = vocabulary
        self._notebook = notebook
        self._terms: dict[tuple[str, str, str], tuple[bytes, bytes, Note]] = {}
        # What the last record's siblings share.
        self._last: Inside | None = None
        self._class_name = ""
        self._source = b""
        self._order = b""
        self._own_terms: tuple[Any, ...] = ()

    def to(self, subject: bytes, class_name: str, inside: Inside, may_recur: bool) -> Triples:
        """`may_recur` if other records have this subject, and so may give the same edge."""
        parent: Parent = inside.parent
        triples: Triples = Triples([], [])
        if not parent.subject or parent.is_a_copy:
            return triples
        is_a_sibling: bool = self._is_a_sibling(inside, class_name)
        if not is_a_sibling:
            kind = (parent.class_name, inside.edge, class_name)
            self._own_terms = self._terms.get(kind) or self._terms_for(kind)
            self._last, self._class_name = inside, class_name
            self._source, self._order = parent.subject.encode(), order_node(inside).encode()
        predicate, seq, note = self._own_terms
        self._notebook.notes.append(note)
        (triples.shared if may_recur else triples.nodes).append(
            _edge(self._source, predicate, subject)
        )
        if type(inside.position) is int:
            triples.nodes.append(_edge(self._order, member_at(inside.position), subject))
            if inside.array not in parent.ordered:
                parent.ordered.add(inside.array)
                nodes = triples.shared if parent.is_elsewhere else triples.nodes
                nodes.append(_edge(self._source, seq, self._order))
        return triples

    def _is_a_sibling(self, inside: Inside, class_name: str) -> bool:
        last: Inside | None = self._last
        if last is None or last.parent is not inside.parent or class_name != self._class_name:
            return False
        return last.edge == inside.edge and last.array == inside.array

    def _terms_for(self, kind: tuple[str, str, str]) -> tuple[bytes, bytes, Note]:
        predicate, seq = self._vocabulary.edge_and_order(kind[1])
        note = Note(HOLDS, kind[0], predicate=predicate, detail=kind[2])
        self._terms[kind] = predicate.encode(), seq.encode(), note
        return self._terms[kind]


def _edge(subject: bytes, predicate: bytes, target: bytes) -> Node:
    node: Node = new_node(subject)
    node.add(predicate, target)
    return node


def order_node(inside: Inside) -> str:
    """The IRI that the array would have as a part of its parent."""
    parent = inside.parent
    path = "".join([f"/{escape_name(str(step))}" for step in inside.array])
    return f"{parent.anchor}#{shorten(path if parent.copy == 1 else f'{path}/~{parent.copy}')}"
