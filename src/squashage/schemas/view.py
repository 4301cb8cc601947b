"""What the schemas say about one place in a record, through `$ref`, `allOf` and `anyOf`."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

from squashage.config.section import as_list
from squashage.model.on_demand import OnDemand
from squashage.model.values import TYPE_NAMES
from squashage.rdf.temporal import FORMATS
from squashage.schemas import keywords
from squashage.schemas.bundle import Bundle
from squashage.schemas.keywords import Schema
from squashage.text.regexes import Regex

ALL_TYPES = frozenset(TYPE_NAMES.values())
Schemas = tuple[Schema, ...]


class Views:
    """Makes each view once, so that a recursive schema has finitely many."""

    def __init__(self, bundle: Bundle, advisory: Collection[str]) -> None:
        """A `$ref` to one of the `advisory` documents describes a value and constrains nothing."""
        self._targets = OnDemand(bundle.target)
        self._advisory = advisory
        self._made: dict[tuple[tuple[int, ...], ...], View] = {}
        self.regexes = OnDemand(lambda source: Regex(source, "patternProperties"))

    def of(self, binding: Iterable[Any], possible: Iterable[Any] = ()) -> "View":
        groups = [tuple(s for s in group if isinstance(s, dict)) for group in (binding, possible)]
        key = tuple(tuple(map(id, group)) for group in groups)
        if key not in self._made:
            self._made[key] = View(self, *groups)
        return self._made[key]

    def parts(
        self, schema: Any, kind: str | None, binds: bool, trail: tuple[int, ...] = ()
    ) -> list[tuple[Schema, bool]]:
        """Each schema that speaks of a value of that type, and whether the value must fit it."""
        if not isinstance(schema, dict) or id(schema) in trail:
            return []
        trail = (*trail, id(schema))
        found = [(schema, binds)]
        if "$ref" in schema:
            document, target = self._targets[schema["$ref"]]
            found += self.parts(target, kind, binds and document not in self._advisory, trail)
        for inner in schema.get("allOf", ()):
            found += self.parts(inner, kind, binds, trail)
        for keyword in filter(schema.__contains__, ("anyOf", "oneOf")):
            fitting = [s for s in schema[keyword] if kind is None or kind in self.types(s)]
            for inner in fitting:
                found += self.parts(inner, kind, binds and len(fitting) == 1, trail)
        for keyword in filter(schema.__contains__, ("then", "else")):
            found += self.parts(schema[keyword], kind, False, trail)
        return found

    def types(self, schema: Any, trail: tuple[int, ...] = ()) -> frozenset[str]:
        if not isinstance(schema, dict) or id(schema) in trail:
            return frozenset() if schema is False else ALL_TYPES
        trail = (*trail, id(schema))
        types = frozenset(as_list(schema.get("type"))) or ALL_TYPES
        if "number" in types:
            types |= {"integer"}
        if "$ref" in schema:
            document, target = self._targets[schema["$ref"]]
            if document not in self._advisory:
                types &= self.types(target, trail)
        for inner in schema.get("allOf", ()):
            types &= self.types(inner, trail)
        for keyword in ("anyOf", "oneOf"):
            if keyword in schema:
                types &= frozenset().union(*[self.types(s, trail) for s in schema[keyword]])
        return types


class View:
    def __init__(self, views: Views, binding: Schemas, possible: Schemas) -> None:
        self._views = views
        self._roots = [(s, True) for s in binding] + [(s, False) for s in possible]
        self._parts_by_kind: dict[str | None, list[tuple[Schema, bool]]] = {}
        self.types = ALL_TYPES.intersection(*map(views.types, binding))
        self.is_described = bool(self._roots)

    def _parts(self, kind: str | None) -> list[tuple[Schema, bool]]:
        if kind not in self._parts_by_kind:
            self._parts_by_kind[kind] = [
                part for root, binds in self._roots for part in self._views.parts(root, kind, binds)
            ]
        return self._parts_by_kind[kind]

    def _inner(self, found: Iterable[tuple[Any, bool]]) -> "View":
        found = list(found)
        return self._views.of([s for s, binds in found if binds], [s for s, b in found if not b])

    def schemas(self, kind: str) -> list[Schema]:
        """All that speak of a value of that type, whether or not it must fit them."""
        return [schema for schema, _ in self._parts(kind)]

    def all_take(self, kind: str) -> bool:
        return all(kind in self._views.types(schema) for schema in self.schemas(kind))

    def annotations(self, keyword: str, kind: str | None = None) -> list[Any]:
        """The keyword's values, the nearest schema's first."""
        return [schema[keyword] for schema, _ in self._parts(kind) if keyword in schema]

    def annotation(self, keyword: str, kind: str | None = None) -> Any:
        for schema, _ in self._parts(kind):
            if keyword in schema:
                return schema[keyword]
        return None

    def constraints(self, keyword: str, kind: str) -> list[Any]:
        """The keyword's values that every value of that type must meet."""
        return [
            schema[keyword]
            for schema, binds in self._parts(kind)
            if binds
            and keyword in schema
            and not (keyword in keywords.HINTS and schema.get(keywords.OBSERVED))
        ]

    @cached_property
    def keys(self) -> dict[str, None]:
        return {key: None for keys in self.annotations("properties", "object") for key in keys}

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """Equal for objects that have one definition, whichever field refers to it."""
        return tuple(map(id, self.annotations("properties", "object")))

    @cached_property
    def required(self) -> frozenset[str]:
        return frozenset(key for keys in self.constraints("required", "object") for key in keys)

    @cached_property
    def ever_required(self) -> frozenset[str]:
        """By any of its schemas, even one that a value need not fit."""
        return frozenset(key for keys in self.annotations("required", "object") for key in keys)

    @cached_property
    def dropped(self) -> frozenset[str]:
        return frozenset(key for keys in self.annotations(keywords.DROPPED) for key in keys)

    def member(self, key: str) -> "View":
        found = []
        for schema, binds in self._parts("object"):
            patterns = schema.get("patternProperties", {})
            matching = [patterns[p] for p in patterns if self._views.regexes[p].search(key)]
            if key in self.keys:
                found.append((schema.get("properties", {}).get(key), binds))
            elif not matching:
                found.append((schema.get("additionalProperties"), binds))
            found += [(inner, False) for inner in matching]
        return self._inner(found)

    @cached_property
    def entry(self) -> "View":
        """The view that all the entries of a map share."""
        found = []
        for schema, binds in self._parts("object"):
            patterns = schema.get("patternProperties", {}).values()
            found.append((schema.get("additionalProperties"), binds and not patterns))
            found += [(pattern, False) for pattern in patterns]
        return self._inner(found)

    @cached_property
    def item(self) -> "View":
        found = []
        for schema, binds in self._parts("array"):
            items = schema.get("items")
            first = items if isinstance(items, list) else schema.get("prefixItems", ())
            rest = schema.get("additionalItems") if isinstance(items, list) else items
            found += [(rest, binds and not first), *[(inner, False) for inner in first]]
        return self._inner(found)

    @cached_property
    def is_map(self) -> bool:
        said = self.annotation(keywords.MAP, "object")
        return bool(said) if said is not None else not self.keys and self.entry.is_described

    @cached_property
    def formats(self) -> frozenset[str]:
        """The date and time formats that its strings may have."""
        named = self.annotations("format", "string") + self.annotations(keywords.FORMAT, "string")
        return frozenset(name for names in named for name in as_list(names) if name in FORMATS)

    def enum(self, kind: str) -> list[Any] | None:
        lists = self.constraints("enum", kind) + [[v] for v in self.constraints("const", kind)]
        return lists[0] if lists else None
