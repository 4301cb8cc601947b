"""Values that a database exports with their types spelt out, as the plain values that they are.

Whatever has no exact plain form, such as a regular expression with its options, stays as it is.
"""

import base64
import re
import uuid
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from squashage.model.pointers import ABSENT
from squashage.sources.shaping.json_ld import plain_node

_INTEGER = re.compile(r"[-+]?[0-9]{1,4000}")
_NUMBER = re.compile(
    r"[-+]?(?:[0-9]{1,2000}\.?[0-9]{0,2000}|\.[0-9]{1,2000})(?:[eE][-+]?[0-9]{1,5})?|NaN|-?Infinity"
)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_400_YEARS = 146_097 * 86_400_000

Readers = dict[str, Callable[[Any], Any]]
"""By the one key of a typed value. Each returns `ABSENT` for a content that it cannot read."""


def _text(content: Any) -> Any:
    return content if type(content) is str else ABSENT


def _fraction(content: Any) -> Any:
    return Decimal(content) if type(content) is str and _NUMBER.fullmatch(content) else ABSENT


def _number(content: Any) -> Any:
    if type(content) is str and _INTEGER.fullmatch(content):
        return int(content)
    return _fraction(content)


def _date(content: Any) -> Any:
    milliseconds = _plain(content, _MONGODB)
    if type(milliseconds) is Decimal and milliseconds.is_finite() and abs(milliseconds) < 2**63:
        milliseconds = int(milliseconds) if milliseconds % 1 == 0 else ABSENT
    if type(milliseconds) is not int:
        return _text(content)
    # The calendar repeats itself, which takes a date beyond the years that Python knows.
    cycles, rest = divmod(milliseconds, _400_YEARS)
    moment = _EPOCH + timedelta(milliseconds=rest)
    year = moment.year + 400 * cycles
    text = moment.isoformat(timespec="milliseconds" if moment.microsecond else "seconds")
    return f"{'-' * (year < 0)}{abs(year):04}{text[4:].replace('+00:00', 'Z')}"


def _binary_uuid(content: Any) -> Any:
    """Drivers differ in how they order the bytes of the old subtype, so that one is in hex."""
    if type(content) is not dict or content.get("subType") not in ("03", "04", "3", "4"):
        return ABSENT
    try:
        found = uuid.UUID(bytes=base64.b64decode(content["base64"], validate=True))
    except (KeyError, TypeError, ValueError):
        return ABSENT
    return str(found) if content["subType"].endswith("4") else found.hex


def _each(read: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def read_all(content: Any) -> Any:
        items = list(map(read, content)) if type(content) is list else [ABSENT]
        return ABSENT if any(item is ABSENT for item in items) else items

    return read_all


def _members(content: Any) -> Any:
    return plain_record(content, "dynamodb") if type(content) is dict else ABSENT


_MONGODB: Readers = {
    "$oid": _text,
    "$uuid": _text,
    "$symbol": _text,
    "$binary": _binary_uuid,
    "$date": _date,
    "$numberInt": _number,
    "$numberLong": _number,
    "$numberDouble": _fraction,
    "$numberDecimal": _fraction,
}
_DYNAMODB: Readers = {
    "S": _text,
    "B": _text,
    "N": _number,
    "BOOL": lambda content: content if type(content) is bool else ABSENT,
    "NULL": lambda content: None if content is True else ABSENT,
    "SS": _each(_text),
    "BS": _each(_text),
    "NS": _each(_number),
    "L": _each(lambda item: _plain(item, _DYNAMODB)),
    "M": _members,
}
FORMATS = {"mongodb": _MONGODB, "dynamodb": _DYNAMODB}


def _plain(value: Any, readers: Readers) -> Any:
    if type(value) is list:
        return [_plain(item, readers) for item in value]
    if type(value) is not dict:
        return value
    if readers is _MONGODB and value.keys() == {"$binary", "$type"}:
        # As it was written before version 4.2.
        found = _binary_uuid({"base64": value["$binary"], "subType": value["$type"]})
        return value if found is ABSENT else found
    if len(value) == 1:
        ((tag, content),) = value.items()
        if tag in readers and (found := readers[tag](content)) is not ABSENT:
            return found
        if tag.startswith("$") and tag in readers:
            # What is inside it must keep its own tag.
            return value
    return {key: _plain(member, readers) for key, member in value.items()}


def plain_record(
    record: dict[str, Any], format_name: str, prefixes: Mapping[str, str] = {}, file: str = ""
) -> dict[str, Any]:
    if format_name == "json-ld":
        plain = plain_node(record, prefixes, file)
        return plain if "@value" not in record else record
    readers = FORMATS[format_name]
    return {key: _plain(member, readers) for key, member in record.items()}
