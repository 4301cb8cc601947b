"""Terms that depend on a value and its rule alone."""

from decimal import Decimal, InvalidOperation
from typing import Any

from squashage.model.values import encode, is_number, text_of
from squashage.operations.effects import SkolemRule
from squashage.rdf import temporal
from squashage.rdf.iris import escape_name
from squashage.rdf.namespaces import XSD
from squashage.rdf.triples import JSON, Typed, typed
from squashage.schemas.vocabulary import TermClass

DATATYPES = {name: (XSD + datatype).encode() for name, datatype in temporal.FORMATS.items()}
"""Of each format of date or time."""
_NUMBERS = {int, Decimal}


def vocabulary_term(term_class: TermClass, value: Any) -> str:
    return term_class.term_prefix + escape_name(text_of(value))


def coordinates(array: list[Any]) -> Typed | None:
    """One JSON literal, if this is arrays of arrays of finite numbers."""
    level, depth = array, 0
    while level and set(map(type, level)) == {list}:
        level, depth = [item for inner in level for item in inner], depth + 1
    if depth and level and set(map(type, level)) <= _NUMBERS and all(map(is_number, level)):
        return typed(encode(array).decode(), JSON)
    return None


def skolem_fields(value: Any, skolem: SkolemRule) -> dict[str, Any]:
    if type(value) is not dict:
        return {name: _cast(value, kind) for name, kind in skolem.properties}
    return value | {key: _cast(value[key], kind) for key, kind in skolem.properties if key in value}


def _cast(value: Any, datatype: str) -> Any:
    """The value as that type, where nothing is lost by it; else as it was."""
    if datatype == "xsd:string" and type(value) not in (dict, list):
        return text_of(value)
    if datatype == "xsd:boolean":
        return {"true": True, "false": False}.get(value, value) if type(value) is str else value
    if type(value) is str and ("_" in value or not value.isascii()):
        # `Decimal` reads 1_000 and the digits of any script; XSD does not.
        return value
    try:
        number = Decimal(value) if type(value) in (str, int, Decimal) else None
    except InvalidOperation:
        return value
    if number is None or not number.is_finite() or abs(number.adjusted()) > 100:
        return value
    if datatype == "xsd:integer":
        return int(number) if number == int(number) else value
    return number
