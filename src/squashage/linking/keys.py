"""The keys by which links can find a record. The index pass asks for them."""

from collections.abc import Sequence
from hashlib import blake2b
from itertools import product
from typing import Any

from squashage.identity.index import NO_FIELDS
from squashage.identity.scopes import joined_key, name_of_scope, scope_of_target
from squashage.identity.subjects import Subjects
from squashage.linking.engines import Engines
from squashage.linking.prose import ProseLinker
from squashage.linking.reference import Reference
from squashage.model.pointers import Steps, find_all, resolve
from squashage.model.record import Record
from squashage.model.values import encode_sorted

_LONGEST_KEPT_WHOLE = 96


def field_mark(value: Any) -> Any:
    """Equal for equal values, and short."""
    if type(value) is str and len(value) <= _LONGEST_KEPT_WHOLE:
        return value
    return [blake2b(encode_sorted(value), digest_size=12).hexdigest()]


def _values_at(data: dict[str, Any], steps: Steps) -> list[Any]:
    values = []
    for found in find_all(data, steps):
        values += found if type(found) is list else [found]
    return values


def _as_keys(values: list[Any], rule: Reference) -> list[str]:
    text_of = rule.key_text
    return [text for value in values if (text := text_of(value)) is not None]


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
        ways = {(r.index_key(class_name, "", ""), r.names_scope): r for r in reaching}
        self._ways: list[tuple[str, Reference]] = [(way[0], r) for way, r in ways.items()]
        self._class_name = class_name
        self._repeated: list[str] = sorted({key for r in reaching for key in r.collapse or ()})
        self._subjects = subjects
        self._hrefs: list[Any] = engines.hrefs
        self._prose: list[ProseLinker] = list(prose)
        self._names = [("name",), *labels]

    def fields_read(self) -> list[Steps] | None:
        """Beside the record's identity. `None` if that cannot be told."""
        if self._hrefs or self._prose:
            return None
        repeated: list[Steps] = [(key,) for key in self._repeated]
        return repeated + [steps for way in self._ways for steps in way[1].by]

    def keys(self, record: Record, identity: str | None, subject: str) -> list[str]:
        keys: list[str] = []
        prefix: str
        rule: Reference
        for prefix, rule in self._ways:
            if rule.is_by_plain_identity and not self._subjects.cuts_urls:
                if identity:
                    keys.append(prefix + identity)
                continue
            for text in self._texts(record, identity, rule):
                if not rule.scope:
                    keys.append(prefix + text)
                    continue
                scopes = {scope_of_target(record, rule.scope)}
                scopes |= {name_of_scope(record, rule.scope)} if rule.names_scope else set()
                keys += [rule.index_key(self._class_name, scope, text) for scope in sorted(scopes)]
        for href in self._hrefs:
            keys += href.keys(subject, record.data, identity)
        for prose in self._prose:
            keys += prose.keys(self._name(record), subject)
        return keys

    def _texts(self, record: Record, identity: str | None, rule: Reference) -> list[str]:
        if rule.by_file:
            return [record.file]
        if not rule.by:
            return _as_keys(self._subjects.spellings(identity) if identity else [], rule)
        columns = [_as_keys(_values_at(record.data, steps), rule) for steps in rule.by]
        if len(columns) == 1:
            return columns[0]
        return [joined_key(list(parts)) for parts in product(*columns)]

    def _name(self, record: Record) -> str | None:
        for steps in self._names:
            name = resolve(record.data, steps)
            if type(name) is str:
                return name
        return None

    def fields(self, data: dict[str, Any]) -> dict[str, Any]:
        """Those that a stub of the record may repeat."""
        if not self._repeated:
            return NO_FIELDS
        return {name: field_mark(data[name]) for name in self._repeated if name in data}
