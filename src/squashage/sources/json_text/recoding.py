"""JSON in another dress: UTF-16 with a byte order mark, and RFC 7464's text sequences."""

import codecs
from collections.abc import Iterable, Iterator

_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_SEPARATOR = b"\x1e"


def needs_recoding(head: bytes) -> bool:
    is_utf16 = head.startswith(_UTF16_MARKS) and not head.startswith(codecs.BOM_UTF32_LE)
    return is_utf16 or head.startswith(_SEPARATOR)


def recoded(head: bytes, blocks: Iterable[bytes]) -> Iterator[bytes]:
    """A file that starts with `head`, as values in a row in UTF-8."""
    if head.startswith(_SEPARATOR):
        return _without_separators(blocks)
    # Half a surrogate pair goes through, so that it costs its record and not the file.
    decoder = codecs.getincrementaldecoder("utf-16")("surrogatepass")
    return (decoder.decode(block).encode(errors="surrogatepass") for block in blocks)


def as_plain_json(text: bytes) -> bytes:
    return b"".join(recoded(text, [text])) if needs_recoding(text) else text


def _without_separators(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Each text starts a line, also after one that was cut short and has no line break."""
    starts_a_line = True
    for block in blocks:
        text = block.removeprefix(_SEPARATOR) if starts_a_line else block
        starts_a_line = block.endswith(b"\n")
        yield text.replace(b"\n" + _SEPARATOR, b"\n").replace(_SEPARATOR, b"\n")
