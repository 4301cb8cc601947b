"""SHACL's regexes, respelt in the dialect that `Regex` reads."""

import re

from squashage.text import regexes

_SET = r"\[(?:\\.|[^\[\]\\])*"
_ESCAPE = r"\\[pPu]\{[^}]*\}|\\x[0-9A-Fa-f]{2}|\\."
_TOKEN = re.compile(
    rf"({_SET})-((?:{_SET}-)*{_SET}\]+)\]|{_SET}\]|{_ESCAPE}|\(\?[a-zU-]|.", re.DOTALL
)
_IN_SET = re.compile(rf"{_ESCAPE}|&&|~~|--", re.DOTALL)
_LEADING_FLAGS = re.compile(r"\(\?([ims]+)\)")
_WORD = r"\p{Word}"
# In SHACL these are not just ASCII.
_CLASSES = {
    r"\d": r"\p{Nd}",
    r"\D": r"\P{Nd}",
    r"\s": r"\p{White_Space}",
    r"\S": r"\P{White_Space}",
    r"\w": _WORD,
    r"\W": r"\P{Word}",
}
_EDGE = f"(?:(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD}))"
_PLACES = {r"\A": "^", r"\z": "$", r"\b": _EDGE, r"\B": f"(?!{_EDGE})"}
_SAME_ESCAPE = re.compile(r"\\(?:[pPx].+|[uU].*|[nrtfv0]|[^0-9A-Za-z])", re.DOTALL)


class UnknownSyntaxError(Exception):
    """A piece of a pattern that has no sure meaning outside the engine."""


def engine_misreads(source: str, flags: str) -> bool:
    """It ignores `q`, drops too much under `x`, and misreads `[a-z-[aeiou]]` and `\\<`."""
    tokens = _TOKEN.finditer(source)
    return "q" in flags or "x" in flags or any(t[1] or t[0] in (r"\<", r"\>") for t in tokens)


def _escape(text: str) -> str:
    if text not in _CLASSES and not _SAME_ESCAPE.fullmatch(text):
        raise UnknownSyntaxError(text)
    return _CLASSES.get(text, text)


def respelt(source: str, flags: str) -> str:
    if "q" in flags:
        return _case(flags) + regexes.literal(source)
    if leading := _LEADING_FLAGS.match(source):
        source, flags = source[leading.end() :], flags + leading[1]
    known = _PLACES | {".": "[^]" if "s" in flags else r"[^\n]"}
    if "m" in flags:
        known |= {"^": r"(?<![^\n])", "$": r"(?![^\n])"}
    if "x" in flags:
        source = _TOKEN.sub(lambda token: "" if token[0] in " \t\n\r" else token[0], source)

    def respell(token: re.Match[str]) -> str:
        text = token[0]
        if token[1]:
            kept, taken_away = (_TOKEN.sub(respell, part) for part in (token[1] + "]", token[2]))
            return f"(?:(?!{taken_away}){kept})"
        if text in known:
            return known[text]
        if text == "[" or text.startswith("(?"):
            raise UnknownSyntaxError(text)
        if text.startswith("["):
            return _IN_SET.sub(lambda found: _escape(found[0]), text)
        return _escape(text) if text.startswith("\\") else text

    return _case(flags) + _TOKEN.sub(respell, source)


def _case(flags: str) -> str:
    # Without `-f`, "ss" would match "ß".
    return "(?i-f)" if "i" in flags else ""
