"""A JSON-LD context: checking a given one, and the short names that it offers.

We compact with the parts of a context whose meaning is plain: prefixes, `@vocab`, and terms with
`@id`, `@type` or a `@set` container. Whatever else a given context holds is kept in the file and
steered around, so the file always expands to the same quads.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from pyoxigraph import RdfFormat, parse

from squashage.errors import ConfigError
from squashage.rdf.namespaces import Names
from squashage.rdf.terms import quote

_PLAIN_KEYS = {"@id", "@type", "@container", "@protected", "@prefix"}
# With these, the context would not reach the nodes, or a node could not switch a prefix off.
_SCOPING_KEYS = {"@propagate", "@protected"}
_PREFIX_ENDS = tuple(":/?#[]@")


class Definition(NamedTuple):
    """How a predicate is written."""

    key: str
    """With its quotes."""
    coercion: str = ""
    is_set: bool = False


def _is_plain(definition: dict[str, Any]) -> bool:
    is_set = definition.get("@container") in (None, "@set", ["@set"])
    coercion = str(definition.get("@type", ""))
    return (
        definition.keys() <= _PLAIN_KEYS and is_set and (coercion == "@id" or coercion[:1] != "@")
    )


def _without_scoping(entries: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if key not in _SCOPING_KEYS}


def _is_prefix(definition: Any) -> bool:
    if isinstance(definition, dict):
        return bool(definition.get("@prefix"))
    return isinstance(definition, str) and definition.endswith(_PREFIX_ENDS)


def check_context(context: Any, place: str, namespaces: Iterable[str]) -> dict[str, Any]:
    """The context in a context document, or the context itself, for IRIs in those namespaces."""
    if isinstance(context, dict) and "@context" in context:
        context = context["@context"]
    if not isinstance(context, dict) or "@import" in context:
        cause = "the context must be one JSON object; a remote one is never fetched"
        raise ConfigError("CONTEXT_INVALID", cause, place, "Save its terms in the object itself.")
    for key, definition in context.items():
        if ":" in key and isinstance(definition, dict) and not _is_plain(definition):
            cause = f"its definition of {key!r} would change that predicate's values"
            raise ConfigError("CONTEXT_INVALID", cause, place, "Give the term a short name.")
    for scheme, _, rest in (iri.partition(":") for iri in namespaces):
        if not rest.startswith("//") and _is_prefix(context.get(scheme)):
            cause = f"its prefix {scheme!r} would change the graph's IRIs that start with {scheme}:"
            raise ConfigError("CONTEXT_INVALID", cause, place, "Give the prefix another name.")
    try:
        list(parse(json.dumps({"@context": context}, default=float), RdfFormat.JSON_LD))
    except SyntaxError as error:
        raise ConfigError("CONTEXT_INVALID", str(error.msg), place, "Mend the context.") from None
    return {
        key: _without_scoping(definition) if isinstance(definition, dict) else definition
        for key, definition in _without_scoping(context).items()
    }


class Context:
    """What the writer asks of a context."""

    def __init__(self, context: Mapping[str, Any]) -> None:
        self._context = context
        self._vocabulary = ""
        self._vocabulary = self._expanded(context.get("@vocab") or "")
        self.has_language = bool(context.get("@language") or context.get("@direction"))
        named = {
            k: v
            for k, v in context.items()
            if isinstance(v, str) and k.replace("-", "_").isidentifier()
        }
        self._names = Names(
            {k: v for k, v in named.items() if v.endswith(_PREFIX_ENDS) and k != "_"}
        )
        self._defined: dict[str, Definition] = {}
        for key, definition in context.items():
            self._define(key, definition if isinstance(definition, dict) else {"@id": definition})

    def text(self) -> str:
        lines = [
            f"  {quote(key)}: {json.dumps(value, ensure_ascii=False, default=float)}"
            for key, value in self._context.items()
        ]
        return "{\n" + ",\n".join(lines) + "\n}"

    def _expanded(self, name: str, depth: int = 0) -> str:
        label, colon, local = name.partition(":")
        definition = self._context.get(label)
        base = definition.get("@id") if isinstance(definition, dict) else definition
        if isinstance(base, str) and not local.startswith("//") and base != name and depth < 8:
            return self._expanded(base, depth + 1) + local
        return name if colon or not name else self._vocabulary + name

    def _define(self, key: str, definition: dict[str, Any]) -> None:
        iri, coercion = definition.get("@id", key), definition.get("@type", "")
        container = definition.get("@container")
        if not isinstance(iri, str) or "@" in (key[:1], iri[:1]) or not _is_plain(definition):
            return
        coercion = coercion if coercion in ("", "@id") else self._expanded(coercion)
        term = Definition(quote(key), coercion, container is not None)
        self._defined.setdefault(self._expanded(iri), term)

    def name(self, iri: str) -> str:
        """For a predicate, a class or a datatype."""
        local = iri.removeprefix(self._vocabulary) if self._vocabulary else iri
        if (
            local not in (iri, "")
            and ":" not in local
            and local[0] != "@"
            and local not in self._context
        ):
            return local
        short = self._names.shorten(iri)
        return short if short and short not in self._context else iri

    def term(self, predicate: str) -> Definition:
        return self._defined.get(predicate) or Definition(quote(self.name(predicate)))

    def prefix_in(self, iri: str) -> str | None:
        """The IRI's scheme, if a reader would take it for one of the context's prefixes."""
        scheme, _, rest = iri.partition(":")
        is_prefix = scheme in self._context and scheme != "_" and not rest.startswith("//")
        return scheme if is_prefix else None
