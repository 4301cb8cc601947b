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
    r"token$|secret|passw(or)?d|passphrase|passcode|credential|authori[sz]ation|cookie|signature"
    r"|(api|access|app|auth|client|consumer|developer|licen[cs]e|private|subscription)keys?$"
    r"|connectionstring"
)
_AS_A_WORD = frozenset("auth authentication pass pw pwd jwt bearer sig hmac csrf xsrf otp".split())
# A project has a `key`, a conference a `session`, and a language model counts `tokens`.
_IF_RANDOM = re.compile(r"(keys?|tokens?\w*|session(id)?|sid|appid)$")
_RANDOM = re.compile(r"(?=.*\d)\S{16,}|\S{28,}")
_NAMES_A_PAIR = ("name", "key", "header", "param", "parameter")

_USER = re.compile(r"(?<=//)[^/?#\s]*@")
# With no slash before it, only a `=` tells a query from a question.
_QUERY = re.compile(r"""(?<!\S)(?:([^\s?]*/[^\s?]*)\?[^\s"<>]+|([^\s?]*)\?[^\s=]+=\S*)""")
_PARAMETER = re.compile(r"([\w.-]{1,80})=([^\s&;]+)")
_RAW_MEMBER = re.compile(r'"((?:[^"\\\n]|\\.)*+)"(?:(\s*:\s*)"((?:[^"\\\n]|\\.)*+))?"?')
_LEFT_OUT = "(left out)"


def is_credential(name: str, value: Any) -> bool:
    if value is None or type(value) is bool:
        return False
    always, if_random = _how_it_is_named(name)
    texts = value if type(value) is list else [value]
    return always or (if_random and any(type(t) is str and _RANDOM.fullmatch(t) for t in texts))


@lru_cache(maxsize=4096)
def _how_it_is_named(name: str) -> tuple[bool, bool]:
    parts = [word.lower() for word in words(name)]
    whole = "".join(parts)
    return bool(_ALWAYS.search(whole) or _AS_A_WORD & {*parts}), bool(_IF_RANDOM.search(whole))


def without_credentials(value: Any, found: list[str]) -> Any:
    """A copy without them, and with no URL's query or password. Their names go into `found`."""
    if type(value) is str:
        return _safe_text(value)
    if type(value) is list:
        return [without_credentials(item, found) for item in value]
    if type(value) is not dict:
        return value
    # Headers and parameters often come as `{"name": "Authorization", "value": ...}`.
    label = next((value[key] for key in _NAMES_A_PAIR if type(value.get(key)) is str), "value")
    kept = {}
    for key, member in value.items():
        if is_credential(name := label if key == "value" else key, member):
            found.append(name)
        else:
            kept[_safe_text(key)] = without_credentials(member, found)
    return kept


def _safe_text(text: str) -> str:
    if "?" in text:
        text = _QUERY.sub(r"\1\2", text)
    if "=" in text:
        text = _PARAMETER.sub(lambda one: "" if is_credential(one[1], one[2]) else one[0], text)
    return _USER.sub("", text) if "@" in text else text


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
