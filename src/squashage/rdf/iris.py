"""Minting and checking IRIs. docs/mapping.md gives the grammar, which is a promise to users."""

import hashlib
import re

from pyoxigraph import NamedNode, RdfFormat, parse

from squashage.text.names import percent_encoded

LONGEST_TAIL = 512
HASH_DIGITS = 20

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_ASCII_IN_NAME = re.compile(r"[\x00-,/:-@\[-^`{-\x7f]")
_ASCII_IN_SUBJECT = re.compile(r"[\x00-%'-*;<>\[-^`{-\x7f]")
_WEB_OR_URN = re.compile(r"https?://[^/?#]|urn:[^:]+:.", re.IGNORECASE)
_PLAIN_WEB = re.compile(r"https?://[A-Za-z0-9.-]+(/[A-Za-z0-9._~/?=&:@+,-]*)?")
_DOT_SEGMENT = re.compile(r"[^?#]*/\.\.?(?:[/?#>]|\Z)")
_DOTS = re.compile(r"(?<![^/])(?=\.\.?(?:/|\Z))")
_DIRECTION_MARKS = frozenset("\u200e\u200f\u202a\u202b\u202c\u202d\u202e")


def _is_readable(character: str) -> bool:
    """RFC 3987's `ucschar`, less white space and direction marks, at which RDF parsers stop."""
    point = ord(character)
    if character.isspace() or character in _DIRECTION_MARKS:
        return False
    if point < 0x10000:
        return 0xA0 <= point <= 0xD7FF or 0xF900 <= point <= 0xFDCF or 0xFDF0 <= point <= 0xFFEF
    return point & 0xFFFF < 0xFFFE and (point < 0xE0000 or 0xE1000 <= point < 0xF0000)


def _encode(found: re.Match[str]) -> str:
    return percent_encoded(found[0])


def _encode_unreadable(found: re.Match[str]) -> str:
    return found[0] if _is_readable(found[0]) else percent_encoded(found[0])


def _escape(text: str, unsafe: re.Pattern[str]) -> str:
    escaped = unsafe.sub(_encode, text)
    return shorten(escaped if escaped.isascii() else _NOT_ASCII.sub(_encode_unreadable, escaped))


def shorten(tail: str) -> str:
    """The tail itself, or its hash if it is too long. A text's own `~` is escaped."""
    if len(tail) * 4 <= LONGEST_TAIL or len(tail.encode()) <= LONGEST_TAIL:
        return tail
    return "~" + hashlib.sha256(tail.encode()).hexdigest()[:HASH_DIGITS]


def escape_name(name: str) -> str:
    """A key, a class name or a term, as one segment of an IRI."""
    return _escape(name, _ASCII_IN_NAME) or "~empty"


def escape_subject(text: str) -> str:
    return without_dot_segments(_escape(text, _ASCII_IN_SUBJECT))


def without_dot_segments(iri: str) -> str:
    """`a/~../b` for `a/../b`. Not `%2E`, which some parsers also take for a dot."""
    if "/." not in iri and not iri.startswith("."):
        return iri
    path = re.split("[?#]", iri, maxsplit=1)[0]
    return _DOTS.sub("~", path) + iri[len(path) :]


def is_iri(text: str) -> bool:
    """Whether it is an absolute IRI that every format can carry."""
    if _PLAIN_WEB.fullmatch(text):
        return True
    if ":" not in text or not all(map(_is_readable, _NOT_ASCII.findall(text))):
        return False
    try:
        NamedNode(text)
    except ValueError:
        return False
    return True


def is_web_or_urn(text: str) -> bool:
    return bool(_PLAIN_WEB.fullmatch(text) or (_WEB_OR_URN.match(text) and is_iri(text)))


def has_dot_segment(iri: str) -> bool:
    """Some parsers resolve `./` and `../` even in an absolute IRI, and so read another one."""
    return "/." in iri and _DOT_SEGMENT.match(iri) is not None


def absolute(reference: str, base: str | None) -> str | None:
    """The IRI that a value stands for, resolved against `base`; `None` if it cannot be one."""
    if is_iri(reference):
        return reference
    if not reference or base is None or ">" in reference or "\\" in reference:
        return None
    # This parser follows RFC 3986. `urljoin` drops empty segments, tabs and newlines.
    try:
        (triple,) = parse(f"<a:> <{reference}> 0.", RdfFormat.TURTLE, base_iri=base)
    except (SyntaxError, ValueError):
        return None
    joined = triple.predicate.value
    return joined if is_iri(joined) else None
