"""Gets terms of any length past pyoxigraph's parser, which refuses one over 16 MiB."""

import io
import json
import re
import uuid
from collections.abc import Iterator
from typing import IO, Any

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, Triple, parse

from squashage.storage.blocks import BlockFile
from squashage.text.late_patterns import late_pattern

_BLOCK = 1 << 18
_LONG = 1 << 22
# Comments and the other quotes are matched so that a quote inside them starts no string.
_TOKEN = late_pattern(
    rb'"""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?:[^"\\\n]++|\\.)*+"|<[^<>"\s]*+>'
    rb"|'''(?:[^'\\]++|\\.|'(?!''))*+'''|'(?:[^'\\\n]++|\\.)*+'|#.*|\\."
)
# The parser keeps a term's start, which has its scheme or prefix. This ends at a whole character.
_START = late_pattern(
    rb"(?:\\u[dD][89abAB]..\\u....|\\u....|\\U.{8}|\\.|%[0-9A-Fa-f]{2}|[^\\][\x80-\xbf]*){256}"
)
_TURTLE_ONLY = late_pattern(r'\\U[0-9A-Fa-f]{8}|\\.|"')


def is_too_long(error: MemoryError) -> bool:
    """The parser reports its limit as a lack of memory."""
    return "buffer maximal size" in str(error)


def _as_json(escape: re.Match[str]) -> str:
    if escape[0].startswith(r"\U"):
        return json.dumps(chr(int(escape[0][2:], 16)))[1:-1]
    return {r"\'": "'", '"': r"\""}.get(escape[0], escape[0])


def _unescaped(spelt: bytes) -> str:
    try:
        text = spelt.decode()
        try:
            plain: str = json.loads(f'"{text}"', strict=False)
        except ValueError:
            plain = json.loads(f'"{_TURTLE_ONLY.sub(_as_json, text)}"', strict=False)
        plain.encode()  # Fails on half of a surrogate pair.
    except ValueError:
        raise SyntaxError("a long string has a broken escape, or is not UTF-8") from None
    return plain


class _Shortened(BlockFile):
    """A file in which the end of each long string or IRI is set aside, and a ticket stands in."""

    def __init__(self, file: IO[bytes]) -> None:
        self.set_aside: list[str] = []
        # The random part keeps a ticket apart from any text, and never leaves this class.
        self._stamp = uuid.uuid4().hex
        super().__init__(self._shortened(file))

    def _shortened(self, file: IO[bytes]) -> Iterator[bytes]:
        """Only a line that spans blocks can be long, so the others pass unread."""
        unfinished: list[bytes] = []
        while block := file.read(_BLOCK):
            first, last = block.find(b"\n") + 1, block.rfind(b"\n") + 1
            if last:
                yield self._line(b"".join([*unfinished, block[:first]]))
                yield block[first:last]
                unfinished.clear()
            unfinished.append(block[last:])
        yield self._line(b"".join(unfinished))

    def _line(self, line: bytes) -> bytes:
        return _TOKEN.sub(self._token, line) if len(line) > _LONG else line

    def _token(self, found: re.Match[bytes]) -> bytes:
        token = found[0]
        start = _START.match(token) if len(token) > _LONG and token[0] in b"\"'<" else None
        if start is None:
            return token
        closing = 3 if token.startswith((b'"""', b"'''")) else 1
        self.set_aside.append(_unescaped(token[start.end() : -closing]))
        ticket = f"{self._stamp}{len(self.set_aside) - 1}x"
        return start[0] + ticket.encode() + token[-closing:]

    def restored(self, term: Any) -> Any:
        if self._stamp not in str(term):
            return term
        if isinstance(term, Quad | Triple):
            return type(term)(*map(self.restored, term))
        text = re.sub(rf"{self._stamp}(\d+)x", lambda t: self.set_aside[int(t[1])], term.value)
        if not isinstance(term, Literal):
            try:
                return NamedNode(text)
            except ValueError as error:
                raise SyntaxError(f"a long IRI is not valid: {error}") from None
        if term.language:
            return Literal(text, language=term.language, direction=term.direction)
        return Literal(text, datatype=self.restored(term.datatype))


def parse_whole(
    file: IO[bytes], syntax: RdfFormat, base: str | None = None, *, lenient: bool = False
) -> Iterator[Quad]:
    if syntax == RdfFormat.RDF_XML:
        yield from parse(file, syntax, base_iri=base)
        return
    shortened = _Shortened(file)
    set_aside = shortened.set_aside
    for quad in parse(io.BufferedReader(shortened, _BLOCK), syntax, base_iri=base, lenient=lenient):
        yield shortened.restored(quad) if set_aside else quad
