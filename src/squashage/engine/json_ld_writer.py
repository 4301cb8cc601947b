"""Compact JSON-LD, a node to a line."""

from typing import Any

from squashage.engine.writers import MOST_REMEMBERED, Writer
from squashage.rdf.buffer import Buffer
from squashage.rdf.json_ld_context import Context
from squashage.rdf.node import Node
from squashage.rdf.terms import escape_line_breaks
from squashage.rdf.triples import BOOLEAN, INTEGER, TYPE, Pair, Term


class _Member:
    """How a predicate is written, and its values in the node at hand."""

    def __init__(self, key: str, coercion: str, is_set: bool) -> None:
        self.lead: bytes = f", {escape_line_breaks(key)}: ".encode()
        self.coercion: bytes = coercion.encode()
        self.is_set = is_set
        self.values: list[Term] = []


class JsonLdWriter(Writer):
    """Writes under a context, so that the file expands to the very quads that it was given."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.writes_lines = False
        self.head = f'{{\n"@context": {context.text()},\n"@graph": [\n'.encode()
        self.separator = b",\n"
        self.foot = b"\n]\n}\n"
        self._context = context
        self._has_language: bool = context.has_language
        self._members: dict[bytes, _Member] = {}
        self._names: dict[bytes, bytes] = {}

    def around(self, graph: str | None) -> tuple[bytes, bytes]:
        return (f'{{"@id": "{graph}", "@graph": [\n'.encode(), b"\n]}") if graph else (b"", b"")

    def write_node(self, node: Node, out: Buffer) -> None:
        if not out.is_empty():
            out.add(self.separator)
        out.add(b'{"@id": "')
        out.add(node.subject)
        out.add(b'"')
        member: _Member
        for member in self._by_predicate(node.pairs()):
            if member is self._members.get(TYPE) and _are_iris(member.values):
                self._write_types(member.values, out)
            else:
                self._write_member(member, out)
            member.values.clear()
        out.add(b"}")

    def _by_predicate(self, pairs: list[Pair]) -> list[_Member]:
        if len(self._members) + len(self._names) > MOST_REMEMBERED:
            self._members, self._names = {}, {}
        members = []
        member: _Member | None
        for predicate, term in pairs:
            member = self._members.get(predicate)
            if member is None:
                key, coercion, is_set = self._context.term(predicate.decode())
                member = self._members[predicate] = _Member(key, coercion, is_set)
            if not member.values:
                members.append(member)
            member.values.append(term)
        return members

    def _name(self, iri: bytes) -> bytes:
        """Of a class or a datatype."""
        name = self._names.get(iri)
        if name is None:
            name = self._names[iri] = self._context.name(iri.decode()).encode()
        return name

    def _write_types(self, types: list[Any], out: Buffer) -> None:
        before: bytes = b', "@type": ["' if len(types) > 1 else b', "@type": "'
        for iri in types:
            out.add(before)
            out.add(self._name(iri))
            before = b'", "'
        out.add(b'"]' if len(types) > 1 else b'"')

    def _write_member(self, member: _Member, out: Buffer) -> None:
        is_array: bool = member.is_set or len(member.values) > 1
        out.add(member.lead)
        before: bytes = b"[" if is_array else b""
        for term in member.values:
            out.add(before)
            if type(term) is bytes:
                self._write_iri(term, member.coercion, out)
            else:
                self._write_literal(term, member.coercion, out)
            before = b", "
        if is_array:
            out.add(b"]")

    def _write_iri(self, iri: bytes, coercion: bytes, out: Buffer) -> None:
        is_web: bool = iri.startswith((b"https://", b"http://"))
        prefix = None if is_web else self._context.prefix_in(iri.decode())
        is_bare: bool = prefix is None and coercion == b"@id"
        if prefix is not None:
            # Else `geo:1,2` would be read as a name under the prefix `geo`.
            out.add(f'{{"@context": {{"{prefix}": null}}, "@id": "'.encode())
        else:
            out.add(b'"' if is_bare else b'{"@id": "')
        out.add(iri)
        out.add(b'"' if is_bare else b'"}')

    def _write_literal(self, term: Any, coercion: bytes, out: Buffer) -> None:
        datatype: bytes = b"" if type(term) is str else INTEGER if type(term) is int else term[1]
        if datatype == BOOLEAN and not coercion and term[0] in ('"true"', '"false"'):
            out.add_quoted(term[0][1:-1])
            return
        # The coercion `@id` is no datatype, and Indonesian's tag is spelt as it is.
        is_coerced: bool = datatype == coercion and coercion != b"@id"
        is_bare: bool = is_coerced and (len(datatype) > 0 or not self._has_language)
        if not is_bare:
            out.add(b'{"@value": ')
        if type(term) is str:
            out.add_string(term)
        elif type(term) is int:
            out.add(b'"')
            out.add_integer(term)
            out.add(b'"')
        else:
            out.add_quoted(term[0])
        if datatype.startswith(b"@"):
            out.add(b', "@language": "')
            out.add_part(datatype, 1, len(datatype))
            out.add(b'"}')
        elif datatype and not is_bare:
            out.add(b', "@type": "')
            out.add(self._name(datatype))
            out.add(b'"}')
        elif not is_bare:
            out.add(b"}")


def _are_iris(terms: list[Term]) -> bool:
    for term in terms:
        if type(term) is not bytes or term.startswith(b"_"):
            return False
    return True
