"""The `reference` engine: a value is the key of another record."""

import posixpath
import re
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from decimal import Decimal
from hashlib import blake2b
from typing import Any, NamedTuple
from urllib.parse import unquote

from squashage.config.enrichment import LinkRule
from squashage.config.section import as_list
from squashage.errors import ConfigError
from squashage.identity import index
from squashage.identity.index import Index
from squashage.identity.subjects import Subjects
from squashage.linking import outcomes
from squashage.model import pointers
from squashage.model.values import encode_sorted, key_text, whole_key_text
from squashage.rdf.terms import Node
from squashage.text.names import class_name, name_key
from squashage.text.regexes import Regex

_LONGEST_KEPT_WHOLE = 96
_NO_FIELDS: dict[str, Any] = {}
# About 100 MB. Past it a link costs a read of the index, some ten times as much.
_MOST_REMEMBERED = 200_000
_BY_FILE = "$file"
_ABSOLUTE = re.compile(r"/|[A-Za-z][A-Za-z0-9+.-]*:")
_NAMESPACE = re.compile(r"^.*[./:#\\]")


def field_mark(value: Any) -> str | bytes:
    """Equal for equal values, and short."""
    if type(value) is str and len(value) <= _LONGEST_KEPT_WHOLE:
        return value
    return blake2b(encode_sorted(value), digest_size=12).digest()


def file_at(path: str, own_file: str) -> str | None:
    """The name of the file that a relative path leads to, from a record's own."""
    path = unquote(re.split("[?#]", path)[0])
    if not path or _ABSOLUTE.match(path):
        return None
    return posixpath.normpath(posixpath.join(posixpath.dirname(own_file), path))


def classes_named(said: Any, classes_called: Callable[[str], list[str]]) -> list[str]:
    """What a type field's value names: `shop.book` is ShopBook, or else Book. A list names each."""
    named = []
    for text in said if type(said) is list else [said]:
        if type(text) is str and text:
            named += classes_called(text) or classes_called(_NAMESPACE.sub("", text))
    return list(dict.fromkeys(named))


class Surroundings(NamedTuple):
    """Where a reference stands, for the rules that read more than the value."""

    holder: dict[str, Any]
    """The object that has the field."""
    file: str
    subject: str
    """The record's, as a term."""


class Reference:
    """One rule, compiled."""

    def __init__(self, rule: LinkRule, place: str) -> None:
        self.steps = pointers.parse(rule.pointer)
        self.within = frozenset(map(class_name, as_list(rule.within)))
        self.to = [class_name(name) for name in as_list(rule.to)]
        self.by = _BY_FILE if rule.by_file else rule.by or ""
        self.class_from = pointers.parse(rule.class_from) if rule.class_from else None
        self.class_from_place = f"{place}.classFrom {rule.class_from}"
        self.key_text = whole_key_text if rule.numeric else key_text
        # A rule that is not numeric must not find the keys that were respelt for one that is.
        self._way = f"#{self.by}" if rule.numeric else self.by
        self.links_to_itself = rule.self_links
        if rule.by_file and rule.by:
            fix = "Remove 'by' or 'byFile'."
            raise ConfigError("CONFIG_INVALID", "a target is looked for in one way", place, fix)
        self.collapse = None if rule.collapse is None else frozenset(rule.collapse)
        self.mints = rule.on_dangling == "mint"
        self.regex = Regex(rule.match, f"{place}.match") if rule.match is not None else None
        self.names_class = self.regex is not None and "class" in self.regex.groups
        if self.collapse is not None and self.steps[-1] in (pointers.ANY, pointers.ANY_DEPTH):
            fix = "End 'from' with the stub's key that holds the reference, such as /url."
            raise ConfigError("CONFIG_INVALID", "'collapse' needs a named field", place, fix)
        if self.mints and self.by:
            cause = "a target that is looked for by another field has no IRI to mint"
            fix = f"Remove '{'byFile' if rule.by_file else 'by'}' or 'onDangling'."
            raise ConfigError("CONFIG_INVALID", cause, place, fix)

    @property
    def is_scoped(self) -> bool:
        return bool(self.to) or self.names_class or self.class_from is not None

    def index_key(self, target_class: str, key: str) -> str:
        return f"{self._way}\n{target_class if self.is_scoped else ''}\n{key}"


class ReferenceKeys:
    """The keys by which the records of one class can be found."""

    def __init__(self, references: Sequence[Reference], target_class: str) -> None:
        reaching = [rule for rule in references if not rule.to or target_class in rule.to]
        ways = dict.fromkeys((r.index_key(target_class, ""), r.by, r.key_text) for r in reaching)
        self._ways = [
            (prefix, pointers.parse(by) if by.startswith("/") else by, text_of)
            for prefix, by, text_of in ways
        ]
        self._repeated = sorted({name for rule in reaching for name in rule.collapse or ()})

    def keys(self, data: Any, identities: Iterable[str], file: str) -> list[str]:
        keys = []
        for prefix, by, text_of in self._ways:
            if isinstance(by, str):
                own = (file,) if by == _BY_FILE else identities
                keys += [prefix + (text_of(key) or key) for key in own]
                continue
            for found in pointers.find_all(data, by):
                values = map(text_of, found if type(found) is list else (found,))
                keys += [prefix + value for value in values if value is not None]
        return keys

    def fields(self, data: Any) -> dict[str, str | bytes]:
        return {name: field_mark(data[name]) for name in self._repeated if name in data}


class Link:
    """What became of one value."""

    __slots__ = (
        "code",
        "collapse",
        "fields",
        "is_loop_free",
        "minted",
        "stub",
        "target_class",
        "term",
    )

    def __init__(self, code: str, term: str = "", target_class: str = "") -> None:
        self.code = code
        self.term = term
        self.target_class = target_class
        self.is_loop_free = False
        """Whether the rule that found it makes no link from a record to itself."""
        self.collapse: frozenset[str] | None = None
        self.fields: dict[str, Any] | None = None
        """The target's fields that a stub may repeat. `None` for a minted target."""
        self.stub: dict[str, Any] | None = None
        """A stub of this value that is known to add nothing, so that the next is one comparison."""
        self.minted: tuple[object, dict[str, Any], Node] | None = None
        """A minted target's last stub: its rule, its fields, and what it says of the target."""


_UNMATCHED, _DANGLING = Link(outcomes.UNMATCHED), Link(outcomes.DANGLING)
_AMBIGUOUS = Link(outcomes.AMBIGUOUS)
_NOWHERE = Surroundings({}, "", "")


class Targets:
    """Everything that can be linked to."""

    index: Index

    def __init__(self, subjects: Callable[[str], Subjects]) -> None:
        self.subjects = subjects
        self.memories: list[dict[Any, Link]] = []
        self._remembered = 0
        self._classes: set[str] = set()
        self._by_name_key: dict[str, list[str]] = {}

    def attach(self, table: Index, classes: Collection[str]) -> None:
        """Once the index pass has found them."""
        self.index = table
        self._classes = set(classes)
        for name in sorted(classes):
            self._by_name_key.setdefault(name_key(name), []).append(name)

    def make_room(self) -> None:
        """For one more remembered link. All resolvers share one allowance."""
        self._remembered += 1
        if self._remembered > _MOST_REMEMBERED:
            self._remembered = 0
            for memory in self.memories:
                memory.clear()

    def classes_called(self, text: str) -> list[str]:
        """`egg-groups` in a URL names the class EggGroup."""
        return [text] if text in self._classes else self._by_name_key.get(name_key(text), [])

    def mint(self, classes: Sequence[str], key: str) -> str | None:
        """The one IRI that a record of these classes would have."""
        policies = [self.subjects(name) for name in classes or sorted(self._classes)]
        if not classes and "/" in key:
            policies = [policy for policy in policies if not policy.is_scoped]
        iris = {policy.iri(key) for policy in policies if policy.fields}
        iri = iris.pop() if len(iris) == 1 else None
        return None if iri is None or self.index.has_subject(iri) else iri


class Resolver:
    """The rules that apply to one field, tried in order."""

    def __init__(self, references: Sequence[Reference], targets: Targets) -> None:
        self._references = references
        self._targets = targets
        self.known: dict[Any, Link] = {}
        """By value; or by a tuple, which the walk's short cuts never find, if that is not all."""
        targets.memories.append(self.known)
        self.type_fields = {r.class_from_place: r.class_from for r in references if r.class_from}
        """Each `classFrom`, by its place in the config."""
        self._reads_paths = any(rule.by == _BY_FILE for rule in references)
        shuns_itself = not all(rule.links_to_itself for rule in references)
        self.needs_surroundings = bool(self.type_fields or self._reads_paths or shuns_itself)

    def resolve(self, value: Any) -> Link:
        if type(value) is Decimal:
            return self._remembered((str(value),), value, _NOWHERE)
        if type(value) is not str and type(value) is not int:
            return _UNMATCHED
        return self.known.get(value) or self._remembered(value, value, _NOWHERE)

    def resolve_in(self, value: Any, around: Surroundings) -> Link:
        if type(value) not in (str, int, Decimal):
            return _UNMATCHED
        types = [
            repr(pointers.resolve(around.holder, steps)) for steps in self.type_fields.values()
        ]
        folder = posixpath.dirname(around.file) if self._reads_paths else ""
        link = self._remembered((repr(value), folder, *types), value, around)
        return _UNMATCHED if link.is_loop_free and link.term == around.subject else link

    def _remembered(self, key: Any, value: Any, around: Surroundings) -> Link:
        link = self.known.get(key)
        if link is None:
            self._targets.make_room()
            link = self.known[key] = self._look_up(value, around)
        return link

    def _look_up(self, value: Any, around: Surroundings) -> Link:
        missed: list[tuple[Reference, list[str], str]] = []
        for rule in self._references:
            text = rule.key_text(value)
            key, classes = self._parse(rule, text) if text else (None, [])
            if key and rule.by == _BY_FILE:
                key = file_at(key, around.file)
            if not key:
                continue
            if rule.class_from is not None:
                classes = self._named_beside(rule, pointers.resolve(around.holder, rule.class_from))
            keys = [rule.index_key(name, key) for name in (classes if rule.is_scoped else [""])]
            found = [target for target in map(self._targets.index.find, keys) if target is not None]
            if not found:
                missed.append((rule, classes, key))
            elif found[0] is index.AMBIGUOUS or (found[1:] and len({t.subject for t in found}) > 1):
                return _AMBIGUOUS
            else:
                link = Link(
                    outcomes.RESOLVED, f"<{found[0].subject}>", sys.intern(found[0].class_name)
                )
                link.collapse, link.fields = rule.collapse, found[0].fields or _NO_FIELDS
                link.is_loop_free = not rule.links_to_itself
                return link
        for rule, classes, key in missed:
            knows_class = bool(classes) or not rule.is_scoped
            if rule.mints and knows_class and (iri := self._targets.mint(classes, key)):
                link = Link(outcomes.MINTED, f"<{iri}>")
                link.collapse = rule.collapse
                return link
        return _DANGLING if missed else _UNMATCHED

    def _named_beside(self, rule: Reference, said: Any) -> list[str]:
        named = classes_named(said, self._targets.classes_called)
        return [name for name in named if not rule.to or name in rule.to]

    def _parse(self, rule: Reference, text: str) -> tuple[str | None, list[str]]:
        """The key in a value, and the classes that its target may have."""
        if rule.regex is None:
            return text, rule.to
        found = rule.regex.search(text)
        if found is None:
            return None, []
        key = rule.key_text(found["key"]) if "key" in rule.regex.groups else text
        if not rule.names_class or found["class"] is None:
            return key, rule.to
        named = self._targets.classes_called(found["class"])
        return key, [name for name in named if not rule.to or name in rule.to]
