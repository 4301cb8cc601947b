"""Prose as tokens: words, and each other mark by itself."""

import re

_TOKEN = re.compile(r"\w+|[^\w\s]")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


def prose_in(value: object) -> list[str]:
    """The paragraphs of a string, or of an array of strings."""
    texts = value if type(value) is list else [value]
    return [part for text in texts if type(text) is str for part in _BLANK_LINE.split(text)]
