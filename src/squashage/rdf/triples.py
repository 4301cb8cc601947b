"""Triples as the engine holds them: built-in values, which cost little to make, hash and compare.

A term is an IRI as `bytes`, a string as `str`, an integer as `int`, or else a `Typed`.
"""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from squashage.errors import RecordError
from squashage.rdf import terms
from squashage.rdf.namespaces import RDF, RDFS, XSD
from squashage.rdf.node import Node, new_node

Typed = tuple[str, bytes]
"""A literal's text with its quotes and escapes, and its datatype, or `@` and its language.

A plain string that was parsed has neither.
"""
Term = bytes | str | int | Typed
Pair = tuple[bytes, Term]
"""A predicate and an object."""

TYPE, JSON = f"{RDF}type".encode(), f"{RDF}JSON".encode()
LABEL, COMMENT = f"{RDFS}label".encode(), f"{RDFS}comment".encode()
INTEGER, BOOLEAN = f"{XSD}integer".encode(), f"{XSD}boolean".encode()
DECIMAL = f"{XSD}decimal".encode()
TRUE, FALSE = ('"true"', BOOLEAN), ('"false"', BOOLEAN)


def typed(text: str, datatype: bytes) -> Typed:
    return terms.quote(text), datatype


def tagged(text: str, language: str) -> Typed:
    return terms.quote(text), b"@" + language.encode()


def is_tagged(term: Term) -> bool:
    return type(term) is tuple and term[1].startswith(b"@")


def literal(value: Any) -> Term:
    """Of a JSON string, number or boolean."""
    kind = type(value)
    if kind is str or kind is int:
        return value  # type: ignore[no-any-return]
    if kind is bool:
        return TRUE if value else FALSE
    if kind is not Decimal:
        raise RecordError("VALUE_NOT_JSON", f"a value of type {kind.__name__} is not JSON")
    text: str = str(value)
    if len(text) <= terms.DECIMAL_DIGITS and "E" not in text and text[-1].isdigit():
        return f'"{text}"', DECIMAL
    return parsed(terms.number(value))


def spelt(term: Any) -> str:
    """As N-Triples has it, for sorting."""
    if type(term) is bytes:
        name: str = term.decode()
        return name if name.startswith("_:") else f"<{name}>"
    if type(term) is not tuple:
        return terms.literal(term)
    quoted: str = term[0]
    ending: str = term[1].decode()
    return f"{quoted}^^<{ending}>" if ending and not is_tagged(term) else quoted + ending


def parsed(text: str) -> Term:
    """The other way. A literal keeps its escapes as they are."""
    if text.endswith('"'):
        return text, b""
    if text.startswith('"') and not text.endswith(">"):
        quoted, _, language = text.rpartition("@")
        return quoted, b"@" + language.encode()
    if text.startswith('"'):
        quoted, _, datatype = text.rpartition("^^<")
        return quoted, datatype[:-1].encode()
    return parsed_name(text)


def parsed_name(text: str) -> bytes:
    return (text[1:-1] if text.startswith("<") else text).encode()


def node_of(subject: bytes, pairs: Iterable[Pair]) -> Node:
    node: Node = new_node(subject)
    node.add_all(pairs)
    return node


def parsed_nodes(nodes: Iterable[terms.SpeltNode]) -> list[Node]:
    found = []
    for subject, texts in nodes:
        node: Node = new_node(parsed_name(subject))
        for text in texts:
            predicate, _, value = text.partition(" ")
            node.add(parsed_name(predicate), parsed(value))
        found.append(node)
    return found
