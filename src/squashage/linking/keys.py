"""The keys by which links can find a record. The index pass asks for them."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import Any

from squashage.identity.subjects import Subjects
from squashage.linking.engines import Engines
from squashage.linking.prose import ProseLinker
from squashage.linking.reference import BY_FILE
from squashage.model.pointers import Steps, find_all, parse, resolve
from squashage.model.record import Record
from squashage.model.values import encode_sorted

_LONGEST_KEPT_WHOLE = 96


def field_mark(value: Any) -> Any:
    """Equal for equal values, and short."""
    if type(value) is str and len(value) <= _LONGEST_KEPT_WHOLE:
        return value
    return [blake2b(encode_sorted(value), digest_size=12).hexdigest()]


class LinkKeys:
    """For the records of one class."""

    def __init__(
        self,
        engines: Engines,
        class_name: str,
        subjects: Subjects,
        prose: Sequence[ProseLinker],
        labels: Sequence[Steps],
    ) -> None:
        reaching = [rule for rule in engines.references if not rule.to or class_name in rule.to]
        ways = dict.fromkeys([(r.index_key(class_name, ""), r.by, r.key_text) for r in reaching])
        self._ways: list[tuple[str, Any, Any]] = [
            (prefix, parse(by) if by.startswith("/") else by, text_of)
            for prefix, by, text_of in ways
        ]
        self._repeated: list[str] = sorted({key for r in reaching for key in r.collapse or ()})
        self._subjects = subjects
        self._hrefs = engines.hrefs
        self._prose = prose
        self._names = [("name",), *labels]

    def keys(self, record: Record, identity: str | None, subject: str) -> list[str]:
        keys: list[str] = []
        prefix: str
        for prefix, by, text_of in self._ways:
            for value in self._values(record, identity, by):
                text = text_of(value)
                if text is not None:
                    keys.append(prefix + text)
        for href in self._hrefs:
            keys += href.keys(subject, record.data, identity)
        for prose in self._prose:
            keys += prose.keys(self._name(record), subject)
        return keys

    def _values(self, record: Record, identity: str | None, by: Any) -> list[Any]:
        if not by:
            return self._subjects.spellings(identity) if identity else []
        if by == BY_FILE:
            return [record.file]
        values = []
        for found in find_all(record.data, by):
            values += found if type(found) is list else [found]
        return values

    def _name(self, record: Record) -> str | None:
        for steps in self._names:
            name = resolve(record.data, steps)
            if type(name) is str:
                return name
        return None

    def fields(self, data: dict[str, Any]) -> dict[str, Any]:
        """Those that a stub of the record may repeat."""
        return {name: field_mark(data[name]) for name in self._repeated if name in data}
