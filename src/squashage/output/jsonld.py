"""Compact JSON-LD, a node to a line.

It compacts with the parts of a context whose meaning is plain: prefixes, `@vocab`, and terms with
`@id`, `@type` or a `@set` container. Whatever else a given context holds is kept in the file and
steered around, so the file always expands to the same quads.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from squashage.errors import ConfigError
from squashage.output.formats import Names, Writer
from squashage.rdf.namespaces import RDF
from squashage.rdf.terms import FALSE, TRUE, Node, quote

_PLAIN_KEYS = {"@id", "@type", "@container", "@protected", "@prefix"}
# With these, the context would not reach the nodes, or a node could not switch a prefix off.
_SCOPING_KEYS = {"@propagate", "@protected"}
_PREFIX_ENDS = tuple(":/?#[]@")
_TYPE = f"<{RDF}type>"
_MOST_REMEMBERED = 50_000


class _Term(NamedTuple):
    key: str
    """Quoted, with its colon."""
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
    from pyoxigraph import RdfFormat, parse

    try:
        list(parse(json.dumps({"@context": context}, default=float), RdfFormat.JSON_LD))
    except SyntaxError as error:
        raise ConfigError("CONTEXT_INVALID", str(error.msg), place, "Mend the context.") from None
    return {
        key: _without_scoping(definition) if isinstance(definition, dict) else definition
        for key, definition in _without_scoping(context).items()
    }


def _identifier(term: str) -> str:
    return f'"{term[1:-1]}"' if term[0] == "<" else f'"{term}"'


class JsonLdWriter(Writer):
    separator = b",\n"
    foot = b"\n]\n}\n"

    def __init__(self, context: Mapping[str, Any]) -> None:
        lines = [
            f"  {quote(key)}: {json.dumps(value, ensure_ascii=False, default=float)}"
            for key, value in context.items()
        ]
        self.head = ('{\n"@context": {\n' + ",\n".join(lines) + '\n},\n"@graph": [\n').encode()
        self._context = context
        self._vocabulary = ""
        self._vocabulary = self._expanded(context.get("@vocab") or "")
        self._has_language = bool(context.get("@language") or context.get("@direction"))
        named = {
            k: v
            for k, v in context.items()
            if isinstance(v, str) and k.replace("-", "_").isidentifier()
        }
        self._names = Names(
            {k: v for k, v in named.items() if v.endswith(_PREFIX_ENDS) and k != "_"}
        )
        self._defined: dict[str, _Term] = {}
        for key, definition in context.items():
            self._define(key, definition if isinstance(definition, dict) else {"@id": definition})
        self._terms: dict[str, _Term] = {}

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
        term = _Term(f"{quote(key)}: ", coercion, container is not None)
        self._defined.setdefault(self._expanded(iri), term)

    def _name(self, iri: str) -> str:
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

    def _term(self, predicate: str) -> _Term:
        if len(self._terms) > _MOST_REMEMBERED:
            self._terms.clear()
        iri = predicate[1:-1]
        term = self._terms[predicate] = self._defined.get(iri) or _Term(
            f"{quote(self._name(iri))}: "
        )
        return term

    def _value(self, value: str, coercion: str) -> str:
        if value[0] != '"':
            iri = _identifier(value)
            scheme, _, rest = value[1:].partition(":")
            if scheme in self._context and value[0] == "<" and not rest.startswith("//"):
                # Else `geo:1,2` would be read as a name under the prefix `geo`.
                return f'{{"@context": {{"{scheme}": null}}, "@id": {iri}}}'
            return iri if coercion == "@id" else f'{{"@id": {iri}}}'
        if value[-1] == '"':
            return f'{{"@value": {value}}}' if coercion or self._has_language else value
        if value in (TRUE, FALSE) and not coercion:
            return "true" if value == TRUE else "false"
        quoted, _, datatype = value.rpartition("^^")
        if datatype[1:-1] == coercion:
            return quoted
        return f'{{"@value": {quoted}, "@type": "{self._name(datatype[1:-1])}"}}'

    def _node(self, subject: str, pairs: list[str]) -> str:
        values: dict[str, list[str]] = {}
        for pair in pairs:
            predicate, _, value = pair.partition(" ")
            values.setdefault(predicate, []).append(value)
        members = [f'"@id": {_identifier(subject)}']
        for predicate, found in values.items():
            if predicate == _TYPE and all(value[0] == "<" for value in found):
                term, texts = _Term('"@type": '), [f'"{self._name(v[1:-1])}"' for v in found]
            else:
                term = self._terms.get(predicate) or self._term(predicate)
                texts = [self._value(value, term.coercion) for value in found]
            is_array = term.is_set or len(texts) > 1
            members.append(f"{term.key}[{', '.join(texts)}]" if is_array else term.key + texts[0])
        return f"{{{', '.join(members)}}}"

    def _texts(self, nodes: Sequence[Node], graph: str | None) -> list[str]:
        return [self._node(subject, pairs) for subject, pairs in nodes if pairs]

    def block(self, texts: list[bytes], graph: str | None) -> list[bytes]:
        nodes = self.separator.join(texts)
        return [f'{{"@id": "{graph}", "@graph": [\n'.encode(), nodes, b"\n]}"] if graph else [nodes]
