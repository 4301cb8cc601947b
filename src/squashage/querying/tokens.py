"""Reading a query's text a token at a time. `<` is an operator only where one is asked for."""

import re
from typing import NamedTuple

_LETTER = r"\w\u00b7\u00c0-\U000effff"
_IN_A_NAME = rf"(?:\\.|[{_LETTER}%:-])"
_SPACE = re.compile(r"(?:\s+|#[^\r\n]*)*+")
_TOKEN = re.compile(
    r"(?P<string>"
    r'"""(?:\\.|[^\\])*?"""|'
    r"'''(?:\\.|[^\\])*?'''|"
    r'"(?:\\.|[^"\\])*+"|'
    r"'(?:\\.|[^'\\])*+')"
    r'|(?P<iri><[^<>"{}|^` \t\r\n]*>)'
    rf"|(?P<variable>[?$][{_LETTER}]+)"
    r"|(?P<number>[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)[eE][+-]?[0-9]+|[0-9]*\.[0-9]+|[0-9]+))"
    rf"|(?P<blank>_:(?:\.*[{_LETTER}-])++)"
    rf"|(?P<name>(?:[{_LETTER}](?:[{_LETTER}.-]*[{_LETTER}-])?)?:(?:\.*{_IN_A_NAME})*+)"
    r"|(?P<word>[A-Za-z][A-Za-z0-9_]*)"
    r"|(?P<mark><<|>>|.|\Z)",
    re.DOTALL,
)


class Token(NamedTuple):
    kind: str
    """One of the groups above."""
    text: str


class UnreadableError(Exception):
    """The text is not SPARQL. The engine will say why."""


class Tokens:
    """A place in a query's text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def start(self) -> int:
        """Of the next token."""
        space = _SPACE.match(self.text, self.at)
        return space.end() if space else self.at

    def peek(self) -> Token:
        """Its text is empty at the end."""
        found = _TOKEN.match(self.text, self.start())
        return Token(found.lastgroup or "", found[0]) if found else Token("mark", "")

    def take(self) -> Token:
        token = self.peek()
        self.at = self.start() + len(token.text)
        return token

    def accept(self, pattern: str) -> str:
        """Takes what matches, in any case, and returns it in capitals."""
        found = re.compile(pattern, re.IGNORECASE).match(self.text, self.start())
        self.at = found.end() if found else self.at
        return found[0].upper() if found else ""

    def expect(self, pattern: str) -> None:
        if not self.accept(pattern):
            raise UnreadableError

    def since(self, start: int) -> str:
        return self.text[start : self.at]
