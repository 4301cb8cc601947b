"""Prose as tokens: words, and each other mark by itself."""

import re

_TOKEN = re.compile(r"\w+|[^\w\s]")


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


def prose_in(value: object) -> list[str]:
    """A field's text: a string, or the paragraphs in an array."""
    if type(value) is list:
        return [item for item in value if type(item) is str]
    return [value] if type(value) is str else []
