"""The `reference` engine: a value is the key of another record."""

import posixpath
import re
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import unquote

from squashage.config.enrichment import LinkRule
from squashage.config.section import as_list
from squashage.errors import ConfigError
from squashage.identity.scopes import scopes_of_source
from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.model.record import Record
from squashage.model.values import key_text, whole_key_text
from squashage.text.names import class_name
from squashage.text.regexes import Regex

BY_FILE = "$file"
_REFERENCES = "http://purl.org/dc/terms/references"
_ABSOLUTE = re.compile(r"/|[A-Za-z][A-Za-z0-9+.-]*:")
_NAMESPACE = re.compile(r"^.*[./:#\\]")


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


class Context(NamedTuple):
    """What a rule reads beside the value."""

    parts: tuple[str | None, ...]
    """The values of its other fields."""
    scopes: tuple[str, ...]
    """Where the target may lie, the nearest first."""


NO_CONTEXT = Context((), ("",))


class Reference:
    """One link rule of the config, checked."""

    def __init__(self, rule: LinkRule, place: str) -> None:
        self.place = place
        *others, last = map(pointers.parse, as_list(rule.pointer))
        self.steps: Steps = last
        self.others = [self._other_field(steps) for steps in others]
        """With whether each lies in the same object as the last field, or else in the record."""
        self.within = frozenset(map(class_name, as_list(rule.within)))
        self.to: list[str] = [class_name(name) for name in as_list(rule.to)]
        self.by = tuple(map(pointers.parse, as_list(rule.by)))
        self.by_file: bool = rule.by_file
        self.class_from = pointers.parse(rule.class_from) if rule.class_from else None
        self.class_from_place = f"{place}.classFrom {rule.class_from}"
        self.key_text = whole_key_text if rule.numeric else key_text
        self.look_up = rule.look_up
        self.scope: str = "" if rule.scope in (None, "path") else str(rule.scope)
        self.climbs_its_path: bool = rule.scope == "path"
        self.needs_context: bool = bool(others or rule.scope)
        # A rule that is not numeric must not find the keys that were respelt for one that is.
        by = BY_FILE if rule.by_file else "\t".join(as_list(rule.by))
        self._way: str = f"{'#' * rule.numeric}{by}"
        self.links_to_itself: bool = rule.self_links
        self.collapse = None if rule.collapse is None else frozenset(rule.collapse)
        self.mints = rule.on_dangling == "mint"
        self.regex = Regex(rule.match, f"{place}.match") if rule.match is not None else None
        self.names_class: bool = self.regex is not None and "class" in self.regex.groups
        self.names_scope = bool(self.scope and self.regex and "scope" in self.regex.groups)
        self.is_scoped: bool = bool(self.to) or self.names_class or self.class_from is not None
        self.is_for_keys = rule.keys
        self.predicate = rule.predicate or (_REFERENCES if rule.keys else None)
        """If it has one, each key or each match in a text gives an edge, and the text stays."""
        self.is_by_plain_identity: bool = not (
            self.by or self.by_file or self.scope or rule.numeric
        )
        """Whether a target's one key is its identity, as that is written."""
        self._starts: dict[str, str] = {}
        self._check()
        if self.predicate and not rule.keys:
            self.steps = pointers.without_last_stars(self.steps)

    def _refusal(self, cause: str, fix: str) -> ConfigError:
        return ConfigError("CONFIG_INVALID", cause, self.place, fix)

    def _other_field(self, steps: Steps) -> tuple[bool, Steps]:
        around = pointers.without_last_stars(self.steps)[:-1]
        is_beside = bool(around) and steps[: len(around)] == around
        rest = steps[len(around) :] if is_beside else steps
        if not rest or {pointers.ANY, pointers.ANY_DEPTH}.intersection(rest):
            fix = "List first the fields of the record, or those beside the last one."
            raise self._refusal(f"{pointers.spell(steps)} has no one value for each link", fix)
        return is_beside, rest

    def _check(self) -> None:
        if self.by_file and self.by:
            raise self._refusal("a target is looked for in one way", "Remove 'by' or 'byFile'.")
        if (self.by or self.by_file) and max(len(self.by), 1) != len(self.others) + 1:
            cause = "'from' and 'by' have different numbers of fields"
            raise self._refusal(cause, "Give 'by' a field of the target for each one of 'from'.")
        if self.climbs_its_path and len(self.by) != 1:
            cause = "the scope 'path' starts at the record's own value of one field"
            raise self._refusal(cause, "Name that field under 'by'.")
        if self.collapse is not None and self.steps[-1] in (pointers.ANY, pointers.ANY_DEPTH):
            fix = "End 'from' with the stub's key that holds the reference, such as /url."
            raise self._refusal("'collapse' needs a named field", fix)
        if self.is_for_keys and self.collapse is not None:
            raise self._refusal("a map's entry stays when its key is a link", "Remove 'collapse'.")
        is_in_text = self.predicate and not self.is_for_keys
        if is_in_text and (self.regex is None or self.collapse is not None):
            cause = "'predicate' finds links in a text"
            raise self._refusal(cause, "Give 'match', and no 'collapse'.")
        if self.mints and (self.by or self.by_file):
            cause = "a target that is looked for by another field has no IRI to mint"
            key = "byFile" if self.by_file else "by"
            raise self._refusal(cause, f"Remove '{key}' or 'onDangling'.")

    @property
    def reads_holder(self) -> bool:
        return self.class_from is not None or any(is_beside for is_beside, _ in self.others)

    def context(self, holder: dict[str, Any], record: Record) -> Context:
        if not self.needs_context:
            return NO_CONTEXT
        parts = tuple(
            self.key_text(pointers.resolve(holder if is_beside else record.data, steps))
            for is_beside, steps in self.others
        )
        if self.climbs_its_path:
            own = (key_text(pointers.resolve(record.data, self.by[0])) or "").split("/")
            above = ["/".join(own[:length]) + "/" for length in range(len(own), 0, -1)]
            return Context(parts, (*above, ""))
        return Context(parts, scopes_of_source(record, self.scope) if self.scope else ("",))

    def index_key(self, target_class: str, scope: str, key: str) -> str:
        start: str | None = self._starts.get(target_class)
        if start is None:
            named = target_class if self.is_scoped else ""
            start = self._starts[target_class] = f"{self.scope}{self._way}\n{named}\n"
        return f"{start}{self.scope} {scope}\n{key}" if self.scope else start + scope + key
