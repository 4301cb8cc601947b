"""Users' regexes: JavaScript's dialect, run with a time limit."""

import math
import re
from string import ascii_letters

import regex

from squashage.errors import ConfigError, RunError

TIME_LIMIT_SECONDS = 2.0
_HARMLESS_STEPS = 100_000_000

_SPACE = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_WORD = "A-Za-z0-9_"
_CLASSES = {
    r"\d": "[0-9]",
    r"\D": "[^0-9]",
    r"\w": f"[{_WORD}]",
    r"\W": f"[^{_WORD}]",
    r"\s": f"[{_SPACE}]",
    r"\S": f"[^{_SPACE}]",
}
_ANYWHERE = {
    **_CLASSES,
    **{rf"\c{letter}": rf"\x{ord(letter) % 32:02x}" for letter in ascii_letters},
    # To JavaScript these escapes are just their letters.
    **{"\\" + letter: letter for letter in "aeghijlmoqyzACEFGHIJKLMNOQRTUVXYZ"},
}
_OUTSIDE_SETS = {
    **_ANYWHERE,
    "$": r"\Z",
    ".": r"[^\n\r\u2028\u2029]",
    r"\b": r"(?a:\b)",
    r"\B": r"(?a:\B)",
    "[]": "(?!)",
    "[^]": r"(?s:.)",
    # A brace that starts no repeat is text. To `regex`, `{id}` asks for a fuzzy match.
    "{": r"\{",
    # A reference to a group that took no part matches the empty text.
    **{rf"\{number}": rf"(?({number})\{number})" for number in range(1, 100)},
}
# In version 1 of the `regex` syntax sets nest, and these characters are operators in them.
_INSIDE_SETS = {**_ANYWHERE, **{character: "\\" + character for character in "[&|~-^"}}
_ESCAPE = r"\\[pP]\{[^}]*\}|\\c[A-Za-z]|\\x[0-9A-Fa-f]{2}|\\u[0-9A-Fa-f]{4}|\\U[0-9A-Fa-f]{8}|\\."
_TOKEN = re.compile(
    rf"\\k<\w+>|\\[1-3][0-7][0-7]|\\[1-9][0-9]|{_ESCAPE}|"
    r"\[(?:\\.|[^\]\\])*\]|[$.]|\{(?![0-9]+(?:,[0-9]*)?\})",
    re.DOTALL,
)
_MEMBER_OR_RANGE = re.compile(rf"({_ESCAPE}|.)(?:-({_ESCAPE}|.))?", re.DOTALL)
_WIDE_ESCAPE = re.compile(
    r"\\\\|\\u\{([0-9a-f]{1,6})\}|\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})", re.IGNORECASE
)
_PLAIN_SETS = {r"\d": "0-9", r"\w": _WORD}
_SHACL_SETS = {**_PLAIN_SETS, "[": r"\["}
# Text to JavaScript and operators to Rust, with no escape that every SHACL engine reads.
_SET_OPERATOR = re.compile(r"&&|~~|--")
_LOOKS_AROUND_OR_BACK = re.compile(r"\(\?<?[=!]|\\[1-9k]")
_SET_TOKEN = re.compile(r"\\.|\[", re.DOTALL)


def _translate(token: re.Match[str]) -> str:
    text = token[0]
    if text.startswith(r"\k<"):
        return rf"(?({text[3:-1]})\g{text[2:]})"
    if text in _OUTSIDE_SETS or not text.startswith("["):
        return _OUTSIDE_SETS.get(text, text)
    opening = "[^" if text.startswith("[^") else "["
    return opening + _MEMBER_OR_RANGE.sub(_translate_range, text[len(opening) : -1]) + "]"


def _translate_range(found: re.Match[str]) -> str:
    """Beside a class such as `\\w`, a hyphen is itself."""
    ends = [end for end in found.groups() if end]
    hyphen = "-" if _CLASSES.keys().isdisjoint(ends) else r"\-"
    return hyphen.join(_INSIDE_SETS.get(end, end) for end in ends)


def _one_code_point(escape: re.Match[str]) -> str:
    if escape[2]:
        return bytes.fromhex(escape[2] + escape[3]).decode("utf-16-be")
    return f"\\U{escape[1]:0>8}" if escape[1] else escape[0]


def needs_backtracking(source: str) -> bool:
    """Whether it looks around or refers back, which the regexes of SHACL engines cannot."""
    bare = _TOKEN.sub(lambda t: t[0] if _LOOKS_AROUND_OR_BACK.match(t[0]) else "x", source)
    return _LOOKS_AROUND_OR_BACK.search(bare) is not None


def for_shacl(source: str) -> str | None:
    """A `sh:pattern` that takes the same texts, if there is one. There `\\w` is not just ASCII."""
    escapes = set(re.findall(r"\\.|\(\?<", source))
    if needs_backtracking(source) or escapes & {r"\b", r"\B", r"\D", r"\W", "(?<"}:
        return None
    if any(_SET_OPERATOR.search(token) for token in _TOKEN.findall(source)):
        return None

    def respell(token: re.Match[str]) -> str:
        if token[0] in _PLAIN_SETS:
            return _CLASSES[token[0]]
        if not token[0].startswith("["):
            return token[0]
        return "[" + _SET_TOKEN.sub(lambda part: _SHACL_SETS.get(part[0], part[0]), token[0][1:])

    return _TOKEN.sub(respell, source)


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
        self.source = source
        try:
            translated = _TOKEN.sub(_translate, _WIDE_ESCAPE.sub(_one_code_point, source))
            self._compiled = regex.compile(translated, regex.VERSION1)
        except (regex.error, OverflowError, RecursionError) as error:
            cause = f"the regex {source!r} is broken: {getattr(error, 'msg', error)}"
            fix = "Mend it; in JSON each backslash is written twice."
            raise ConfigError("REGEX_INVALID", cause, place, fix) from None
        self.groups = frozenset(self._compiled.groupindex)
        self._harmless = _longest_harmless_text(source)

    def search(self, text: str) -> regex.Match[str] | None:
        if len(text) <= self._harmless:
            return self._compiled.search(text)
        try:
            return self._compiled.search(text, timeout=TIME_LIMIT_SECONDS)
        except TimeoutError:
            raise self._timed_out() from None

    def matches(self, text: str) -> list[regex.Match[str]]:
        try:
            return list(self._compiled.finditer(text, timeout=TIME_LIMIT_SECONDS))
        except TimeoutError:
            raise self._timed_out() from None

    def _timed_out(self) -> RunError:
        cause = f"the regex {self.source!r} ran for more than {TIME_LIMIT_SECONDS:g} seconds"
        fix = "Rewrite it without nested or overlapping repeats."
        return RunError("REGEX_TIMEOUT", cause, fix=fix)


def literal(text: str) -> str:
    """A regex, in the config's dialect, that matches just this text."""
    return re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", text)
