"""Subject policies: from a record's field to its IRI."""

import re
from collections.abc import Callable

from squashage.config.model import SubjectPolicy
from squashage.identity.scopes import joined_key, place_of
from squashage.model.pointers import Steps, parse, resolve
from squashage.model.record import Record
from squashage.model.values import digits_of, key_text, whole_key_text
from squashage.rdf.iris import (
    escape_name,
    escape_subject,
    has_dot_segment,
    is_web_or_urn,
    shorten,
    without_dot_segments,
)

_URL = re.compile(r"[a-z][a-z0-9+.-]*://(?:[^/?#@]*@)?([^/?#]*)([^?#]*)([^#]*)", re.IGNORECASE)
_MOST_PLAIN = 10**100
_NOT_IN_SLUG = re.compile(r"[^a-z0-9]+")


def _url_tail(text: str) -> str:
    url = _URL.match(text)
    return url[2] + url[3] if url else text


def _url_host_path(text: str) -> str:
    url = _URL.match(text)
    return url[1].lower() + url[2] if url else text


SANITIZERS: dict[str, Callable[[str], str]] = {
    "verbatim": str,
    "integer": str,
    "url-tail": _url_tail,
    "url-host-path": _url_host_path,
    "slug": lambda text: _NOT_IN_SLUG.sub("-", text.lower()).strip("-"),
}


class Subjects:
    """One class's policy."""

    def __init__(self, policy: SubjectPolicy, class_name: str, instances: str) -> None:
        listed = policy.pointer if isinstance(policy.pointer, list) else []
        self.parts: list[Steps] = [parse(pointer) for pointer in listed]
        """The fields that are an identity together."""
        self.fields: list[Steps] = [
            parse(one) for one in (policy.pointer, policy.fallback) if isinstance(one, str)
        ]
        """Those that are an identity alone, and so never become links."""
        self.width: int = len(listed) or len(self.fields[:1])
        """How many values its key has."""
        self.instances = instances
        self.prefix: str = instances + (
            without_dot_segments(f"{escape_name(class_name)}/") if policy.scope != "run" else ""
        )
        self.is_scoped: bool = policy.scope != "run"
        self._scope: str = policy.scope
        self.is_local: bool = policy.scope not in ("run", "class")
        self.cuts_urls: bool = policy.sanitize.startswith("url-")
        self._sanitize = SANITIZERS[policy.sanitize]
        self._key_text = whole_key_text if policy.sanitize == "integer" else key_text

    def iri(self, key: str) -> str | None:
        """The subject of the record that has this identity."""
        text: str = self._sanitize(key)
        if text.isascii() and text.isalnum() and len(text) < 512:
            return self.prefix + text
        if ":" in text and is_web_or_urn(text) and not has_dot_segment(text):
            return text
        if self.cuts_urls or not self.is_scoped:
            text = text.removeprefix("/")
        return self.prefix + escape_subject(text) if text else None

    def minted(self, parts: list[str]) -> str | None:
        """The subject of the record that has this key, if the key alone tells."""
        if self.is_local or len(parts) != self.width:
            return None
        return self._within("", parts) if parts[1:] else self.iri(parts[0])

    def identify(self, record: Record) -> tuple[str, str] | None:
        """The record's identity, as links write it, and its subject."""
        if self.is_local or self.parts:
            return self._identify_by_several(record)
        steps: Steps
        for steps in self.fields:
            value = resolve(record.data, steps)
            if type(value) is int and 0 <= value < _MOST_PLAIN:
                # No sanitizer changes digits.
                digits: str = digits_of(value)
                return digits, self.prefix + digits
            key = self._key_text(value)
            if key is not None and (subject := self.iri(key)) is not None:
                return key, subject
        return None

    def _identify_by_several(self, record: Record) -> tuple[str, str] | None:
        """By several fields, or by fields and the record's place."""
        scope: str = ""
        if self._scope == "parent" and record.inside is not None:
            scope = record.inside.parent.scope
            if not scope:
                return None
        elif self._scope in ("file", "folder"):
            scope = place_of(record.file, self._scope)
        for fields in filter(None, [self.parts, *[[steps] for steps in self.fields]]):
            parts = [self._key_text(resolve(record.data, steps)) or "" for steps in fields]
            subject = self._within(scope, parts) if scope or parts[1:] else self.iri(parts[0])
            if subject is not None:
                return joined_key(parts), subject
        return None

    def _within(self, scope: str, parts: list[str]) -> str | None:
        texts = [self._sanitize(part) for part in parts]
        if not all(texts):
            return None
        tail = "/".join(filter(None, [scope, *[escape_name(text) for text in texts]]))
        return without_dot_segments(self.prefix + shorten(tail))

    def scope_of(self, record: Record, found: tuple[str, str] | None, digest: bytes) -> str:
        """What stands for a record in the IRIs of those that are identified within it."""
        if found is None:
            return digest.hex()
        has_a_place = self.is_local and (self._scope != "parent" or record.inside is not None)
        if has_a_place or self.width > 1:
            return found[1].removeprefix(self.prefix)
        return escape_name(self._sanitize(found[0]))

    def drops_a_slash(self, identity: str) -> bool:
        """Whether another identity, the one without its first slash, has the same subject."""
        return not self.is_scoped and self._sanitize is str and identity.startswith("/")

    def spellings(self, identity: str) -> list[str]:
        """Where the policy cuts a URL down, a link may give it whole or cut down."""
        if not self.cuts_urls:
            return [identity]
        text = self._sanitize(identity)
        return list(dict.fromkeys(filter(None, (identity, text, text.removeprefix("/")))))
