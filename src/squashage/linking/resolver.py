"""From a value to the record that it refers to."""

import posixpath
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from typing import Any

from squashage.identity.index import AMBIGUOUS, Index, Target
from squashage.identity.scopes import joined_key
from squashage.identity.subjects import Subjects
from squashage.linking import outcomes
from squashage.linking.reference import Reference, classes_named, file_at
from squashage.model.pointers import Steps, resolve, step_of_fragment
from squashage.model.record import Record
from squashage.model.sizes import Size
from squashage.rdf.iris import escape_name
from squashage.rdf.node import Node
from squashage.text.names import name_key

# About 100 MB where stubs are kept with them. Past it a link costs a read of the index.
MOST_REMEMBERED = 200_000
# Of n equally likely values, k draws repeat about k²/2n times. With fewer repeats than this in a
# trial, a field has more values than can be remembered, and trying costs more than it saves.
_TRIAL: Size = 8192
_LEAST_REPEATS: Size = _TRIAL * _TRIAL // (2 * MOST_REMEMBERED)
_UNTIL_THE_NEXT_TRIAL: Size = 8 * _TRIAL


class MintedStub:
    """A stub whose target was minted, and what it says of that target."""

    def __init__(
        self, rule: object, fields: dict[str, Any], said: dict[str, Any], node: Node
    ) -> None:
        self.rule = rule
        self.fields = fields
        self.said = said
        self.node = node


class Link:
    """What became of one value."""

    def __init__(self, code: str, term: bytes, target_class: str) -> None:
        self.code = code
        self.term = term
        """The target's IRI, if there is one."""
        self.target_class = target_class
        """Empty unless the target is a record."""
        self.replaces_text = False
        self.is_loop_free = False
        """Whether the rule that found it makes no link from a record to itself."""
        self.collapse: frozenset[str] | None = None
        self.fields: dict[str, Any] | None = None
        """The target's fields that a stub may repeat. `None` for a minted target."""
        self.bare_stub: dict[str, Any] | None = None
        """A stub of this value that is known to add nothing, so that the next is one comparison."""
        self.minted_stub: MintedStub | None = None


_ANYWHERE, _ANY_CLASS = ("",), [""]
_UNMATCHED = Link(outcomes.UNMATCHED, b"", "")
_DANGLING = Link(outcomes.DANGLING, b"", "")
_AMBIGUOUS = Link(outcomes.AMBIGUOUS, b"", "")


class Targets:
    """Everything that can be linked to."""

    def __init__(self, subjects: Callable[[str], Subjects], heirs: dict[str, list[str]]) -> None:
        """A dump goes on calling a class by the name that it had before its `heirs`."""
        self._heirs = heirs
        self.index: Index = None  # type: ignore[assignment]
        """Until `attach`. No link is looked up before the build pass."""
        self.subjects = subjects
        self.memories: list[dict[Any, Link]] = []
        self._remembered: Size = 0
        self._classes: set[str] = set()
        self._by_name_key: dict[str, list[str]] = {}

    def attach(self, index: Index, classes: Collection[str]) -> None:
        """Once the index pass has found them."""
        self.index = index
        self._classes = set(classes)
        for name in sorted(classes):
            self._by_name_key.setdefault(name_key(name), []).append(name)
        for name, heirs in self._heirs.items():
            self._by_name_key[name_key(name)] = [heir for heir in heirs if heir in self._classes]

    def make_room(self) -> None:
        """For one more remembered link. All resolvers share one allowance."""
        self._remembered += 1
        if self._remembered > MOST_REMEMBERED:
            self._remembered = 0
            for memory in self.memories:
                memory.clear()

    def classes_called(self, text: str) -> list[str]:
        """`egg-groups` in a URL names the class EggGroup."""
        if text in self._classes and text not in self._heirs:
            return [text]
        return self._by_name_key.get(name_key(text), [])

    def mint(self, classes: list[str], parts: list[str]) -> str | None:
        """The one IRI that a record of these classes would have."""
        policies = [self.subjects(name) for name in classes or sorted(self._classes)]
        if not classes and "/" in parts[0]:
            policies = [policy for policy in policies if not policy.is_scoped]
        iris = {policy.minted(parts) for policy in policies if policy.width}
        iri = iris.pop() if len(iris) == 1 else None
        return None if iri is None or self.index.has_subject(iri) else iri


class Resolver:
    """The rules that apply to one field, tried in order."""

    def __init__(self, references: tuple[Reference, ...], targets: Targets) -> None:
        self._references: tuple[Reference, ...] = references
        self._targets = targets
        self._known: dict[Any, Link] = {}
        self._repeats: Size = 0
        self._not_to_remember: Size = 0
        targets.memories.append(self._known)
        self.type_fields: list[tuple[str, Steps]] = [
            (rule.class_from_place, rule.class_from) for rule in references if rule.class_from
        ]
        """Each `classFrom`, with its place in the config."""
        self._reads_paths: bool = any([rule.by_file for rule in references])
        self._with_context: list[Reference] = [rule for rule in references if rule.needs_context]

    def resolve(self, value: Any, holder: dict[str, Any], record: Record, subject: bytes) -> Link:
        """`holder` is the object that has the field. A tuple is one of `mentions`."""
        kind = type(value)
        if kind is not str and kind is not int and kind is not tuple and kind is not Decimal:
            return _UNMATCHED
        link: Link
        if self._not_to_remember:
            self._not_to_remember -= 1
            link = self._look_up(value, holder, record)
        else:
            link = self._remembered(value, holder, record)
        return _UNMATCHED if link.is_loop_free and link.term == subject else link

    def _remembered(self, value: Any, holder: dict[str, Any], record: Record) -> Link:
        # Python takes 1.0 for 1.
        question: Any = str(value).encode() if type(value) is Decimal else value
        if self._reads_paths:
            question = (question, posixpath.dirname(record.file))
        for _, steps in self.type_fields:
            question = (question, repr(resolve(holder, steps)))
        rule: Reference
        for rule in self._with_context:
            question = (question, rule.context(holder, record))
        link: Link | None = self._known.get(question)
        if link is not None:
            self._repeats += 1
            return link
        if len(self._known) == _TRIAL and self._repeats < _LEAST_REPEATS:
            self._known.clear()
            self._repeats, self._not_to_remember = 0, _UNTIL_THE_NEXT_TRIAL
        self._targets.make_room()
        link = self._known[question] = self._look_up(value, holder, record)
        return link

    def mentions(self, text: str) -> list[tuple[str, str | None]]:
        """The key and the class of each different match, for a rule that has a predicate."""
        regex = self._references[0].regex
        matches = regex.matches(text) if regex else []
        groups = [{"key": found[0], "class": None} | found.groupdict() for found in matches]
        return list(dict.fromkeys([(one["key"], one["class"]) for one in groups if one["key"]]))

    def _look_up(self, value: Any, holder: dict[str, Any], record: Record) -> Link:
        missed: list[tuple[Reference, list[str], list[str]]] = []
        rule: Reference
        key: str | None
        for rule in self._references:
            key, classes, said_scope = self._parse(rule, value)
            if key and rule.by_file:
                key = file_at(key, record.file)
            others: tuple[Any, ...] = ()
            scopes: tuple[str, ...] = _ANYWHERE
            if rule.needs_context:
                others, scopes = rule.context(holder, record)
            if not key or (others and None in others):
                continue
            if rule.class_from is not None:
                said = resolve(holder, rule.class_from)
                classes = _allowed(classes_named(said, self._targets.classes_called), rule)
            if said_scope:
                scopes = (escape_name(said_scope),)
            sought: str = rule.look_up.replace("{key}", key) if rule.look_up else key
            whole: str = joined_key([*others, sought]) if others else sought
            target: Target | None = self._find(rule, classes, scopes, whole)
            if target is None and type(value) is str and "#/" in value and key != value:
                target = self._find(rule, classes, scopes, step_of_fragment(whole))
            if target is AMBIGUOUS:
                return _AMBIGUOUS
            if target is not None:
                link: Link = Link(outcomes.RESOLVED, target.subject, target.class_name)
                link.collapse, link.fields = rule.collapse, target.fields
                link.is_loop_free = not rule.links_to_itself
                link.replaces_text = _is_prose_around(key, value)
                return link
            missed.append((rule, classes, [*others, sought]))
        return self._mint(missed, value) if missed else _UNMATCHED

    def _find(
        self, rule: Reference, classes: list[str], scopes: tuple[str, ...], key: str
    ) -> Target | None:
        first: Target | None = None
        for scope in scopes:
            for name in classes if rule.is_scoped else _ANY_CLASS:
                target: Target | None = self._targets.index.find(rule.index_key(name, scope, key))
                if first is None:
                    first = target
                elif target is not None and target.subject != first.subject:
                    return AMBIGUOUS
            if first is not None:
                break
        return first

    def _mint(self, missed: Sequence[tuple[Reference, list[str], list[str]]], value: Any) -> Link:
        for rule, classes, parts in missed:
            knows_class = bool(classes) or not rule.is_scoped
            iri = self._targets.mint(classes, parts) if rule.mints and knows_class else None
            if iri:
                link: Link = Link(outcomes.MINTED, iri.encode(), "")
                link.collapse = rule.collapse
                link.replaces_text = _is_prose_around(parts[-1], value)
                return link
        return _DANGLING

    def _parse(self, rule: Reference, value: Any) -> tuple[str | None, list[str], str | None]:
        """The key in a value, the classes that its target may have, and the scope that it names."""
        if type(value) is tuple:
            return rule.key_text(value[0]), self._classes_called(rule, value[1]), None
        text = rule.key_text(value)
        if rule.regex is None or not text:
            return text, rule.to, None
        found = rule.regex.search(text)
        if found is None:
            return None, [], None
        key = rule.key_text(found["key"]) if "key" in rule.regex.groups else text
        classes = self._classes_called(rule, found["class"] if rule.names_class else None)
        return key, classes, found["scope"] if rule.names_scope else None

    def _classes_called(self, rule: Reference, said: str | None) -> list[str]:
        return rule.to if said is None else _allowed(self._targets.classes_called(said), rule)


def _is_prose_around(key: str, value: Any) -> bool:
    return type(value) is str and " " in value and len(value.split()) >= len(key.split()) + 3


def _allowed(classes: list[str], rule: Reference) -> list[str]:
    return [name for name in classes if not rule.to or name in rule.to]
