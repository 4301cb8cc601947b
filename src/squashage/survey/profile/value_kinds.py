"""What a value looks like, which tells how easily it could match a key by accident."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum
from functools import lru_cache

_ADDRESS = re.compile(r"(https?://|urn:|/)\S+")
_NUMBER = re.compile(r"-?[0-9]{1,15}")
_RUN = re.compile(r"[A-Z]?[a-z]{3,}|[a-z]+|[A-Z]+|\d+")
_HOST = re.compile(r"https?://([^/:?#]+)")


class ValueKind(Enum):
    ADDRESS = "addresses"
    RANDOM = "random ids"
    CODE = "codes"
    """`cus_17`, `schema:Thing`."""
    PHRASE = "names of several words"
    WORD = "words"
    LETTERS = "short codes"
    NUMBER = "numbers"

    # Each sampled value's kind is counted, and an enum's own hash is written in Python.
    __hash__ = object.__hash__

    @property
    def is_guessable(self) -> bool:
        """Whether an unrelated field could well have the same values."""
        return self not in (ValueKind.ADDRESS, ValueKind.RANDOM, ValueKind.CODE)


def is_address(value: object) -> bool:
    return type(value) is str and _ADDRESS.fullmatch(value) is not None


def numbers_in(texts: Iterable[str]) -> list[int]:
    return list(map(int, filter(_NUMBER.fullmatch, texts)))


@lru_cache(maxsize=16384)
def kind_of(text: str) -> ValueKind:
    if _NUMBER.fullmatch(text):
        return ValueKind.NUMBER
    if is_address(text):
        return ValueKind.ADDRESS
    # Three Chinese characters say as much as two words.
    if " " in text or (len(text) > 2 and min(text) > "\u2e7f"):
        return ValueKind.PHRASE
    if text.isalpha() and len(text) <= 3:
        return ValueKind.LETTERS if text.isascii() else ValueKind.WORD
    runs = _RUN.findall(text)
    # Random text changes between digits, small letters and capitals every few characters.
    if len(text) >= 6 and len(runs) >= 4 and sum(map(len, runs)) <= 3 * len(runs):
        return ValueKind.RANDOM
    if len(text) >= 16 and re.fullmatch(r"[0-9a-fA-F-]+", text):
        return ValueKind.RANDOM
    if re.search(r"[\d:@.]", text) or (len(runs) >= 3 and "_" in text):
        return ValueKind.CODE
    return ValueKind.PHRASE if len(runs) > 1 else ValueKind.WORD


def usual_kind(texts: Iterable[str]) -> ValueKind:
    counts = Counter(map(kind_of, texts))
    return max(ValueKind, key=counts.__getitem__)


def site_of(value: str | int) -> str | None:
    """The last two labels of a URL's host, so that `api.e.org` and `www.e.org` are one site."""
    found = _HOST.match(str(value))
    return ".".join(found[1].lower().split(".")[-2:]) if found else None
