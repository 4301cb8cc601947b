"""What the start of a file tells: whether it is JSON Lines, and whether it is JSON at all."""

import io
import re

from squashage.model.record import Failure
from squashage.sources.json_text.nearly_json import other_language
from squashage.sources.json_text.scanner import Scanner

BYTE_ORDER_MARK = b"\xef\xbb\xbf"
HEAD = 64 << 10
_LINES_JUDGED = 40
_STARTS_LIKE_JSON = re.compile(rb'[\[\]{}",]|(?:[-+.\deE]+|true|false|null)\s*(?:[,\]}]|\Z)')


def is_json_lines(head: bytes) -> bool:
    """Whether half of the first lines with JSON are whole, and none opens an indented value."""
    lines = [line.strip() for line in head.split(b"\n", _LINES_JUDGED)[:_LINES_JUDGED]]
    lines = [line for line in lines if line]
    whole = sum(
        line[:1] in b"{["
        and Scanner(io.BytesIO(line), 0, len(line)).container_end(0, HEAD) == len(line)
        for line in lines
    )
    is_indented = b"[" in lines or (b"{" in lines and b"}" in lines)
    with_json = sum(_STARTS_LIKE_JSON.match(line) is not None for line in lines)
    return len(lines) > 1 and 2 * whole >= max(with_json, 1) and not is_indented


def refusal_of(head: bytes) -> Failure | None:
    """Why no part of a file that starts like this can be read."""
    head = head.removeprefix(BYTE_ORDER_MARK)
    return other_language(head, is_json_lines=is_json_lines(head))
