"""Terms as N-Triples spells them, for the ontology and for sorting. See also `triples.py`."""

import json
import re
from collections.abc import Callable
from decimal import Decimal
from json.encoder import encode_basestring
from typing import Any

from squashage.errors import RecordError
from squashage.model.values import TYPE_NAMES
from squashage.rdf.namespaces import RDF, RDFS, XSD
from squashage.text.late_patterns import late_pattern

SpeltNode = tuple[str, list[str]]
"""A subject, and what is said of it: one `<predicate> object` text for each triple."""

# JSON's string escapes are a subset of N-Triples', and this one is written in C.
quote: Callable[[str], str] = encode_basestring

TYPE = f"<{RDF}type> "
LABEL = f"<{RDFS}label> "
COMMENT = f"<{RDFS}comment> "
TRUE = f'"true"^^<{XSD}boolean>'

MOST_DIGITS = 4300
DECIMAL_DIGITS = 18
_NOT_FINITE = {"NaN": "NaN", "Infinity": "INF", "-Infinity": "-INF"}
_LOWER_CASE_ESCAPE = late_pattern(r"\\u00[01][0-9a-f]|\\.|\x7f|\ufffe|\uffff")


def typed(lexical: str, datatype: str) -> str:
    return f"{quote(lexical)}^^<{datatype}>"


def number(value: Decimal) -> str:
    text = str(value)
    if len(text) <= DECIMAL_DIGITS and "E" not in text and text not in _NOT_FINITE:
        return f'"{text}"^^<{XSD}decimal>'
    if not value.is_finite():
        return f'"{_NOT_FINITE[text]}"^^<{XSD}double>'
    _, digits, exponent = value.as_tuple()
    if len(digits) > MOST_DIGITS:
        cause = f"a number has more than {MOST_DIGITS} digits"
        raise RecordError("NUMBER_TOO_LONG", cause, fix="Write it as a string.")
    if max(len(digits) + int(exponent), -int(exponent)) <= DECIMAL_DIGITS:
        return f'"{value:f}"^^<{XSD}decimal>'
    return f'"{text}"^^<{XSD}double>'


def literal(value: Any) -> str:
    """A JSON string, number or boolean."""
    if type(value) is Decimal:
        return number(value)
    if type(value) is str:
        return quote(value)
    return typed(str(value).lower(), XSD + TYPE_NAMES[type(value)])


def split_literal(term: str) -> tuple[str, str]:
    """A literal's text, and its datatype's IRI or else an empty string."""
    if term[-1] == '"':
        return json.loads(term), ""
    quoted, _, datatype = term.rpartition("^^<")
    return json.loads(quoted), datatype[:-1]


def escape_line_breaks(text: str) -> str:
    """Some readers split lines at these three, which only a literal can hold."""
    for character in "\u2028\u2029\x85":
        if character in text:
            text = text.replace(character, f"\\u{ord(character):04X}")
    return text


def canonical_escapes(text: str) -> str:
    """The escapes of canonical N-Quads (RDFC-1.0), which differ from JSON's in a few characters."""

    def respell(found: re.Match[str]) -> str:
        if len(found[0]) == 1:
            return f"\\u{ord(found[0]):04X}"
        return found[0][:2] + found[0][2:].upper()

    return _LOWER_CASE_ESCAPE.sub(respell, text)
