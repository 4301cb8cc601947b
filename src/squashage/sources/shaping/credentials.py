"""Keys, tokens and passwords in an envelope. A response often repeats those of its request."""

import io
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from squashage.model.values import encode
from squashage.sources.json_text.scanner import Scanner
from squashage.text.names import words

_ALWAYS = re.compile(
    r"token(v?\d+)?$|secret(?!ar)|passw(or)?d|passphrase|passcode|credential|authori[sz]ation|cookie"
    r"|(api|access|app|auth|client|consumer|developer|licen[cs]e|private|registration|service"
    r"|subscription|^ws)keys?(v?\d+)?$|apikey|connectionstring|^appid$|sess(ion)?id$"
)
_AS_A_WORD = frozenset("auth authentication pw pwd jwt bearer hmac csrf xsrf otp".split())
# A letter has a `signature` too, and a test run counts those that `pass`.
_IF_ONE_WORD = frozenset("pass sig signature".split())
_ONLY_ABOUT_ONE = frozenset("count type method".split())
# A project has a `key`, a conference a `session`, and a language model counts `tokens`.
_IF_RANDOM = re.compile(r"(keys?|tokens?\w*|session|appid)$")
_RANDOM, _ONE_WORD = re.compile(r"(?=.*\d)\S{16,}|\S{28,}"), re.compile(r"\S+")
_NAMES_A_PAIR = re.compile(r"(header|param(eter)?)_?(name)?|name|key", re.IGNORECASE)
_VALUE_OF_A_PAIR = re.compile(r"(header|param(eter)?)?_?value", re.IGNORECASE)

_USER = re.compile(r"(?<=//)(?:[^/?#\s]*|[^/?#\s:]+:(?!\d+/)[^?#\s@]*)@")
# A text that is one URL may have spaces and quotes in its query.
_ONE_URL = re.compile(r"\A((?:\w+://|/)[^\s?]*)\?[^\s=]+=.*", re.DOTALL)
# With no scheme before it, only a `=` tells a query from a question.
_QUERY = re.compile(
    r"""(\w://[^\s?]*)\?[^\s"<>]+|\?[^\s=?]+=[^\s"<>]*|(%2F[^\s?]*?)%3F[^\s"<>]+""", re.IGNORECASE
)
_PARAMETER = re.compile(
    r"([\w.-]{1,80})(?:=([^\s&;]+)|: ((?:Bearer |Basic )?\S{6,}$))", re.MULTILINE
)
_BEARER = re.compile(r"\bBearer [\w.~+/=-]{12,}")
_RAW_MEMBER = re.compile(r'"((?:[^"\\\n]|\\.)*+)"(?:(\s*:\s*)"((?:[^"\\\n]|\\.)*+))?"?')
_LEFT_OUT = "(left out)"


def is_credential(name: str, value: Any) -> bool:
    if value is None or type(value) is bool:
        return False
    looks = _looks_of_a_secret(name)
    texts = value if type(value) is list else [value]
    if isinstance(looks, bool):
        return looks
    return any(type(text) is str and looks.fullmatch(text) for text in texts)


@lru_cache(maxsize=4096)
def _looks_of_a_secret(name: str) -> bool | re.Pattern[str]:
    """Whether a member of this name is one; or, where that depends, what its text is like."""
    parts = [word.lower() for word in words(name)]
    whole = "".join(parts)
    if not parts or parts[-1] in _ONLY_ABOUT_ONE:
        return False
    if _ALWAYS.search(whole) or _AS_A_WORD & {*parts}:
        return True
    if _IF_ONE_WORD & {*parts}:
        return _ONE_WORD
    return _RANDOM if _IF_RANDOM.search(whole) or parts[-1].endswith("sid") else False


def is_an_error(response: Any) -> bool:
    """Whether a file that should have been a page of records has the server's refusal."""
    return type(response) is dict and any(
        key.lower() in ("error", "errors", "fault") and response[key] for key in response
    )


def without_credentials(value: Any, found: list[str]) -> Any:
    """A copy without them, and with no URL's query or password. Their names go into `found`."""
    if type(value) is str:
        return _safe_text(value)
    if type(value) is list:
        if list(map(type, value)) == [str, str] and is_credential(*value):
            found.append(value[0])
            return value[:1]
        return [without_credentials(item, found) for item in value]
    if type(value) is not dict:
        return value
    # Headers and parameters often come as `{"name": "Authorization", "value": ...}`.
    labels = [
        one for key, one in value.items() if _NAMES_A_PAIR.fullmatch(key) and type(one) is str
    ]
    kept = {}
    for key, member in value.items():
        name = labels[0] if labels and _VALUE_OF_A_PAIR.fullmatch(key) else key
        if is_credential(name, member):
            found.append(name)
        else:
            kept[_safe_text(key)] = without_credentials(member, found)
    return kept


def _safe_text(text: str) -> str:
    if text.startswith(('{"', '[{"')):
        # JSON inside a text, such as a request's body.
        text = masked(text)
    if "?" in text or "%" in text:
        text = _QUERY.sub(r"\1\2", _ONE_URL.sub(r"\1", text))
    if "=" in text or ": " in text:
        text = _PARAMETER.sub(_unless_a_credential, _BEARER.sub("", text))
    return _USER.sub("", text) if "@" in text else text


def has_secret_parameter(text: str) -> bool:
    return "?" in text and "=" in text and _PARAMETER.sub(_unless_a_credential, text) != text


def _unless_a_credential(parameter: re.Match[str]) -> str:
    return "" if is_credential(parameter[1], parameter[2] or parameter[3]) else parameter[0]


def masked(text: str) -> str:
    """The same for an envelope that did not decode, and is kept as text."""
    return _RAW_MEMBER.sub(_masked_member, text)


def masked_around(text: str, table_keys: Sequence[str], *, is_an_envelope: bool) -> str:
    """What lies under one of the keys is records, and stays as it is."""
    if not table_keys:
        return text
    raw = text.encode()
    opening = re.compile(
        rb"(?:%b)\s*:\s*(?=[\[{])" % b"|".join(map(re.escape, map(encode, table_keys)))
    )
    scanner, parts, start = Scanner(io.BytesIO(raw), 0, len(raw)), [], 0
    while table := opening.search(raw, start):
        end = scanner.container_end(table.end(), len(raw)) or len(raw)
        parts += [masked(raw[start : table.end()].decode()), raw[table.end() : end].decode()]
        start = end
    return "".join(parts) + masked(raw[start:].decode()) if parts or is_an_envelope else text


def _masked_member(found: re.Match[str]) -> str:
    name, colon, value = found.groups()
    if colon is None:
        return found[0].replace(name, _safe_text(name), 1)
    shown = _LEFT_OUT if is_credential(name, value) else _safe_text(value)
    return f'"{name}"{colon}"{shown}{found.string[found.end(3) : found.end()]}'
