"""The `reference` engine: a value is the key of another record."""

import posixpath
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from squashage.config.enrichment import LinkRule
from squashage.config.section import as_list
from squashage.errors import ConfigError
from squashage.model import pointers
from squashage.model.values import key_text, whole_key_text
from squashage.text.names import class_name
from squashage.text.regexes import Regex

BY_FILE = "$file"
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


class Reference:
    """One link rule of the config, checked."""

    def __init__(self, rule: LinkRule, place: str) -> None:
        self.steps = pointers.parse(rule.pointer)
        self.within = frozenset(map(class_name, as_list(rule.within)))
        self.to = [class_name(name) for name in as_list(rule.to)]
        self.by = BY_FILE if rule.by_file else rule.by or ""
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
        self.is_scoped: bool = bool(self.to) or self.names_class or self.class_from is not None
        if self.collapse is not None and self.steps[-1] in (pointers.ANY, pointers.ANY_DEPTH):
            fix = "End 'from' with the stub's key that holds the reference, such as /url."
            raise ConfigError("CONFIG_INVALID", "'collapse' needs a named field", place, fix)
        self.predicate = rule.predicate
        """If it has one, each match in a text gives an edge, and the text stays."""
        self.place = place
        if self.predicate and (self.regex is None or self.collapse is not None):
            cause, fix = "'predicate' finds links in a text", "Give 'match', and no 'collapse'."
            raise ConfigError("CONFIG_INVALID", cause, place, fix)
        if self.predicate:
            self.steps = pointers.without_last_stars(self.steps)
        if self.mints and self.by:
            cause = "a target that is looked for by another field has no IRI to mint"
            fix = f"Remove '{'byFile' if rule.by_file else 'by'}' or 'onDangling'."
            raise ConfigError("CONFIG_INVALID", cause, place, fix)

    def index_key(self, target_class: str, key: str) -> str:
        return f"{self._way}\n{target_class}\n{key}" if self.is_scoped else f"{self._way}\n\n{key}"
