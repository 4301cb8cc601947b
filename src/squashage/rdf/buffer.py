"""The bytes of an output file, as they grow.

Where there is a C compiler, `buffer.pyx` takes the place of this file.
"""

from typing import IO

from squashage.rdf.terms import escape_line_breaks, quote

IS_COMPILED = False


class Buffer:
    """Only grows, until it is cleared."""

    def __init__(self) -> None:
        self._content = bytearray()
        self.add = self._content.extend

    def add_part(self, content: bytes, start: int, end: int) -> None:
        self._content += content[start:end]

    def add_name(self, name: bytes) -> None:
        """An IRI in brackets, or a blank node's name as it is."""
        self._content += name if name[:1] == b"_" else b"<%b>" % name

    def add_string(self, text: str) -> None:
        """In quotes and escaped, as N-Triples, Turtle and JSON all read it."""
        quoted = quote(text)
        self._content += (quoted if quoted.isascii() else escape_line_breaks(quoted)).encode()

    def add_quoted(self, quoted: str) -> None:
        """A string that has its quotes and escapes already."""
        self._content += escape_line_breaks(quoted).encode()

    def add_integer(self, number: int) -> None:
        self._content += b"%d" % number

    def size(self) -> int:
        return len(self._content)

    def is_empty(self) -> bool:
        return not self._content

    def content(self) -> bytes:
        return bytes(self._content)

    def write_to(self, file: IO[bytes]) -> None:
        file.write(self._content)

    def clear(self) -> None:
        self._content.clear()
