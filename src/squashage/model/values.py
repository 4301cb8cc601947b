"""JSON values with exact numbers: their types, equality and bytes."""

import re
from decimal import Decimal
from typing import Any

import msgspec

from squashage.model.sizes import Size

TYPE_NAMES: dict[type, str] = {
    str: "string",
    int: "integer",
    Decimal: "number",
    bool: "boolean",
    dict: "object",
    list: "array",
    type(None): "null",
}


_WHOLE_WITH_A_POINT = re.compile(r"(-?(?:0|[1-9][0-9]*))\.0+")


def _digits(number: Decimal) -> msgspec.Raw:
    # The encoder's own number format refuses NaN and the infinities.
    return msgspec.Raw(str(number).encode())


encode = msgspec.json.Encoder(decimal_format=_digits).encode
encode_sorted = msgspec.json.Encoder(decimal_format=_digits, order="sorted").encode


def pretty(value: Any, *, sort: bool = False) -> bytes:
    """Indented JSON with a last newline. It may hold no NaN."""
    return msgspec.json.format((encode_sorted if sort else encode)(value), indent=2) + b"\n"


def is_number(value: Any) -> bool:
    """Whether it is a finite number. Python counts a boolean as one; JSON does not."""
    return type(value) is int or (type(value) is Decimal and value.is_finite())


def key_text(value: Any) -> str | None:
    """The text of a value that can name a record: an integer, or a string that is not empty."""
    if type(value) is str:
        return value or None
    return digits_of(value) if type(value) is int else None


def digits_of(integer: int) -> str:
    if not 0 <= integer < 1_000_000_000:
        return str(integer)
    # Compiled, this takes a third of the time.
    small: Size = integer
    return f"{small}"


def whole_key_text(value: Any) -> str | None:
    """`key_text`, but that `1.0` and `"1.0"` are `1` too."""
    if type(value) is Decimal:
        return str(int(value)) if is_whole(value) else None
    if type(value) is str and (whole := _WHOLE_WITH_A_POINT.fullmatch(value)):
        return whole[1]
    return key_text(value)


def is_whole(number: Decimal) -> bool:
    return number.is_finite() and number.adjusted() < 100 and number == number.to_integral_value()


def text_of(value: Any) -> str:
    return value if type(value) is str else encode(value).decode()


def excerpt(value: Any, length: int = 80) -> str:
    text = encode(value).decode()
    return text if len(text) <= length else text[: length - 1] + "…"


def are_plain_digits(text: str) -> bool:
    """As an integer is written, and so with no zero in front."""
    size: Size = len(text)
    return size < 19 and text.isascii() and text.isdigit() and (size == 1 or text[0] != "0")
