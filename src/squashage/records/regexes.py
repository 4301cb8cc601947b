"""Users' regexes: JavaScript's dialect, run with a time limit."""

import math
import re
from typing import TYPE_CHECKING

from squashage.errors import ConfigError, RunError

if TYPE_CHECKING:
    import regex

TIME_LIMIT_SECONDS = 2.0
_HARMLESS_STEPS = 100_000_000

_SPACE = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_WORD = "A-Za-z0-9_"
_ANYWHERE = {
    r"\d": "[0-9]",
    r"\D": "[^0-9]",
    r"\w": f"[{_WORD}]",
    r"\W": f"[^{_WORD}]",
    r"\s": f"[{_SPACE}]",
    r"\S": f"[^{_SPACE}]",
}
_OUTSIDE_SETS = {
    **_ANYWHERE,
    "$": r"\Z",
    ".": r"[^\n\r\u2028\u2029]",
    r"\b": r"(?a:\b)",
    r"\B": r"(?a:\B)",
    r"\k": r"\g",
    "[]": "(?!)",
    "[^]": r"(?s:.)",
}
# In version 1 of the `regex` syntax sets nest, and these characters are operators in them.
_INSIDE_SETS = {**_ANYWHERE, "[": r"\[", "&": r"\&", "|": r"\|", "~": r"\~", "--": r"-\-"}
_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|[$.]", re.DOTALL)
_SET_TOKEN = re.compile(r"\\.|--|[\[&|~]", re.DOTALL)


def _translate(token: re.Match[str]) -> str:
    text = token[0]
    if text in _OUTSIDE_SETS or not text.startswith("["):
        return _OUTSIDE_SETS.get(text, text)
    return "[" + _SET_TOKEN.sub(lambda part: _INSIDE_SETS.get(part[0], part[0]), text[1:])


def _longest_harmless_text(source: str) -> float:
    """Up to this length the pattern cannot take long, so the clock, which is slow, can stay off."""
    shape = re.sub(r"\(\?", "(", _TOKEN.sub("x", source))
    if re.search(
        r"\)[*+{]|\\[1-9kg]|\(\?[^:<=!]", shape + "".join(re.findall(r"\\.|\(\?.", source))
    ):
        return -1
    repeats, choices = len(re.findall(r"[*+{]", shape)), len(re.findall(r"[?|]", shape))
    steps: float = _HARMLESS_STEPS / 2 ** min(choices, 64)
    return math.pow(steps, 1 / (repeats + 1)) - 1


class Regex:
    def __init__(self, source: str, place: str = "") -> None:
        import regex

        self.source = source
        try:
            self._compiled = regex.compile(_TOKEN.sub(_translate, source), regex.VERSION1)
        except (regex.error, OverflowError, RecursionError) as error:
            cause = f"the regex {source!r} is broken: {getattr(error, 'msg', error)}"
            fix = "Mend it; in JSON each backslash is written twice."
            raise ConfigError("REGEX_INVALID", cause, place, fix) from None
        self.groups = frozenset(self._compiled.groupindex)
        self._harmless = _longest_harmless_text(source)

    def search(self, text: str) -> "regex.Match[str] | None":
        if len(text) <= self._harmless:
            return self._compiled.search(text)
        try:
            return self._compiled.search(text, timeout=TIME_LIMIT_SECONDS)
        except TimeoutError:
            raise RunError(
                "REGEX_TIMEOUT",
                f"the regex {self.source!r} ran for more than {TIME_LIMIT_SECONDS:g} seconds",
                fix="Rewrite it without nested or overlapping repeats.",
            ) from None


def literal(text: str) -> str:
    """A regex, in the config's dialect, that matches just this text."""
    return re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", text)
