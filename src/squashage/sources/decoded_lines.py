"""A text file's lines, in the encoding that the config names."""

import codecs
import io
from collections.abc import Iterator

from squashage.errors import ConfigError, InputError

_FIX = (
    "Name its encoding with --encoding, or with input.encoding in a config: cp1252 for CSV that "
    "Excel saved in Western Europe or America, utf-16 for its Unicode text. Or save it as UTF-8."
)


def decoded_lines(name: str, blocks: Iterator[bytes], encoding: str | None) -> Iterator[list[str]]:
    """Some at a time. Each ends with `\\n`, however the file ends it."""
    try:
        # This refuses a codec that is not for text.
        "a".encode(encoding or "utf-8")
        decoder = codecs.getincrementaldecoder(encoding or "utf-8")()
    except LookupError:
        cause, fix = f"{encoding!r} is not an encoding", "Name one such as cp1252 or utf-16."
        raise ConfigError("CONFIG_INVALID", cause, "input.encoding", fix) from None
    breaks = io.IncrementalNewlineDecoder(decoder, translate=True)
    rest, line, at_end = "", 1, False
    while not at_end:
        block = next(blocks, None)
        at_end = block is None
        try:
            text = rest + breaks.decode(block or b"", at_end)
        except UnicodeError as error:
            line += getattr(error, "object", b"")[: getattr(error, "start", 0)].count(b"\n")
            raise _not_text(name, line, encoding) from None
        if line == 1:
            text = text.removeprefix("\ufeff")
            # UTF-16 with no mark may be valid UTF-8.
            if 3 * text[:100].count("\0") > len(text[:100]):
                raise _not_text(name, line, encoding)
        lines = io.StringIO(text + "\n" * (at_end and text[-1:] not in "\n")).readlines()
        rest = lines.pop() if lines and lines[-1][-1] != "\n" else ""
        line += len(lines)
        yield lines


def _not_text(name: str, line: int, encoding: str | None) -> InputError:
    cause = f"the text is not {encoding or 'UTF-8'}"
    return InputError("INPUT_ENCODING", cause, f"{name}, line {line}", _FIX)
