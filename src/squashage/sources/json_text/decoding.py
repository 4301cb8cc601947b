"""The one decoder of records, and what to tell a user when it refuses."""

import json
import re
from collections import defaultdict
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any

from jiter import from_json

from squashage.model.record import Failure
from squashage.model.values import encode_sorted
from squashage.text.late_patterns import late_pattern

LARGEST_RECORD = 128 << 20
MOST_VALUES = 2_000_000
DEEPEST_RECORD = 200
LONGEST_KEPT_TEXT = 4 << 20
NOT_JSON = "a Python value cannot be written as JSON"

_POSITION = late_pattern(r" at line (\d+) column (\d+)$")
_CAUSES = [
    ("recursion limit", "RECORD_TOO_DEEP", f"it nests more than {DEEPEST_RECORD} deep. Flatten it"),
    (
        "number out of range|InvalidOperation",
        "NUMBER_TOO_LONG",
        "a number has more than 4,300 digits, or too large an exponent. Write it as a string",
    ),
    (
        "surrogate|hex escape",
        "JSON_LONE_SURROGATE",
        "a \\u escape is half of a surrogate pair, such as a cut emoji. Complete or remove it",
    ),
    ("invalid unicode", "JSON_NOT_UTF8", "the text is not UTF-8. Save the file as UTF-8"),
    ("EOF while", "JSON_CUT_OFF", "the text is cut off before its end. Fetch or export it again"),
    ("trailing comma", "JSON_TRAILING_COMMA", "JSON allows no trailing comma. Remove it"),
    (
        "control character",
        "JSON_INVALID",
        "a string holds a raw line break or control code, or is not closed. Write a break as \\n",
    ),
]
_BY_NEXT_TEXT = [
    (rb"//|/\*|#", "JSON_COMMENT", "JSON allows no comment. Remove it"),
    (rb"```", "JSON_INVALID", "this is a Markdown fence. Remove the line"),
    (
        rb",\s*(?:\Z|[{\[])",
        "JSON_INVALID",
        "a comma is out of place. Remove it, or put [ ] around the values",
    ),
    (
        rb"'|(?:None|True|False)\b",
        "JSON_INVALID",
        "this is written as Python or JavaScript prints it, and JSON takes double quotes, true, "
        "false and null. Write it with json.dump or JSON.stringify",
    ),
    (
        rb"(?:\w+:\s*)?(?:new )?(?:ObjectId|ISODate|Number(?:Int|Long|Decimal)|BinData)\(",
        "JSON_INVALID",
        "this is what MongoDB's shell prints. Export the collection with mongoexport",
    ),
    (
        rb"[A-Za-z_$][\w$]*\s*:\s*[\[{'\"\d]",
        "JSON_INVALID",
        "a key has no quotes, as in JavaScript. Write the value with JSON.stringify",
    ),
    (
        rb"\w[\w ]*(?:[,;\t|]\w[\w ]*){2}",
        "JSON_INVALID",
        "this looks like CSV, not JSON. Name the file .csv, or give its --separator",
    ),
    (rb"<[!?a-zA-Z]", "JSON_INVALID", "this is HTML or XML, not JSON. Fetch it again"),
    (rb"\x1f\x8b|PK\x03\x04", "JSON_INVALID", "this is compressed. Name the file .gz or .zip"),
]
_ANY_NEXT_TEXT = late_pattern(b"|".join(b"(%b)" % sign for sign, _, _ in _BY_NEXT_TEXT))


def decode(text: bytes, repeated: list[str] | None = None) -> Any:
    """A key that an object has twice gets an array of its values, and is added to `repeated`."""
    try:
        return from_json(text, float_mode="decimal", cache_mode="keys", catch_duplicate_keys=True)
    except ValueError as error:
        if not str(error).startswith("Detected duplicate key"):
            raise
    # Whatever else is wrong with the text must be refused in this decoder's words.
    from_json(text, float_mode="decimal")
    joined = partial(_with_every_value, [] if repeated is None else repeated)
    return json.loads(text, parse_float=Decimal, parse_constant=Decimal, object_pairs_hook=joined)


def decode_own(text: bytes) -> Any:
    """For a text that was encoded here, and so has no key twice."""
    return from_json(text, float_mode="decimal", cache_mode="keys")


def _with_every_value(repeated: list[str], members: list[tuple[str, Any]]) -> dict[str, Any]:
    joined = dict(members)
    if len(joined) < len(members):
        by_key = defaultdict(list)
        for key, value in members:
            by_key[key].append(value)
        for key, values in by_key.items():
            if values[1:] and len(set(map(encode_sorted, values))) > 1:
                joined[key] = values
                repeated.append(key)
    return joined


@lru_cache(maxsize=64)
def _cause_in(said: str) -> tuple[str, str] | None:
    return next(((code, cause) for sign, code, cause in _CAUSES if re.search(sign, said)), None)


def _cause_at(next_text: bytes) -> tuple[str, str] | None:
    found = _ANY_NEXT_TEXT.match(next_text)
    return _BY_NEXT_TEXT[found.lastindex - 1][1:] if found and found.lastindex else None


def explain(error: ValueError, text: bytes, first_line: int) -> Failure:
    """Why `text`, which starts on `first_line` of its file, did not decode."""
    position = _POSITION.search(str(error))
    said = _POSITION.sub("", str(error))
    where, next_text = "", b""
    if position:
        line, column = int(position[1]), int(position[2])
        whole_line = b"".join(text.split(b"\n", line)[line - 1 : line])
        # The decoder counts bytes, and an editor counts characters.
        characters = len(whole_line[:column].decode(errors="replace"))
        where = f"column {characters}: " if line == 1 else f"at line {first_line + line - 1}: "
        # `None` and `ISODate` start as `NaN` and `Infinity` do, so the decoder stops inside.
        start = max(column - 1, 0)
        while "expected ident" in said and whole_line[start - 1 : start].isalpha():
            start -= 1
        next_text = whole_line[start:]
    code, cause = _cause_in(said) or _cause_at(next_text) or ("JSON_INVALID", "")
    cause = cause or f"not JSON: {said}. Mend the text"
    return unreadable(code, f"{where}{cause}.", text.rstrip(b"\r\n"))


def unreadable(
    code: str, message: str, text: bytes, span: tuple[int, int] | None = None
) -> Failure:
    if span is None or span[1] - span[0] <= LONGEST_KEPT_TEXT:
        span = None
    return Failure("parse", code, message, text.decode(errors="backslashreplace"), span)
