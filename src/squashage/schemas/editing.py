"""Finding a field in a class's schema so that it can be changed for that class alone."""

import copy
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from squashage.model.pointers import ANY, ANY_DEPTH, Steps, without_last_stars
from squashage.model.reachable import reachable
from squashage.schemas.keywords import Schema, subschemas

_OWN_TO_A_FILE = ("$id", "$schema", "title")


class Field(NamedTuple):
    """One of an object's properties."""

    holder: Schema
    key: str

    @property
    def schema(self) -> Schema:
        found: Schema = self.holder["properties"][self.key]
        return found

    def remove(self) -> Schema:
        if self.key in self.holder.get("required", ()):
            self.holder["required"].remove(self.key)
        removed: Schema = self.holder["properties"].pop(self.key)
        return removed


class NoSuchField(NamedTuple):
    """The step at which a pointer failed, and the keys that were there."""

    step: str
    known: list[str]


class Editor:
    """Changes one class's schema, and never the shapes that it shares with others."""

    def __init__(self, schema: Schema, shared: Mapping[str, Schema]) -> None:
        self.schema = schema
        self._shared = dict(shared)

    def check(self, steps: Steps) -> NoSuchField | None:
        """Why the steps lead to no field, if they do not. Nothing is changed."""
        holders = [self.schema]
        for step in without_last_stars(steps):
            inner = [
                found for holder in holders for found, _ in self._step(holder, step, own=False)
            ]
            if not inner:
                objects = [o for holder in holders for o in self._objects(holder, own=False)]
                return NoSuchField(step, [key for o in objects for key in o.get("properties", {})])
            holders = inner
        return None

    def fields(self, steps: Steps) -> list[Field]:
        """Each shared shape on the way is replaced by a copy."""
        found = self._follow(without_last_stars(steps), own=True)
        distinct = {(id(field.holder), field.key): field for _, field in found if field}
        return list(distinct.values())

    def schemas_at(self, steps: Steps, *, own: bool = False) -> list[Schema]:
        """With their alternatives. A `*` at the end counts. Only `own` ones may be changed."""
        found = self._follow(steps, own=own)
        return [branch for schema, _ in found for branch in self.branches(schema, own=own)]

    def holders_at(self, steps: Steps) -> list[Schema]:
        """The objects there, as the class's own."""
        found = [
            inner
            for schema, _ in self._follow(steps, own=True)
            for inner in self._objects(schema, own=True)
        ]
        return [schema for schema in found if "properties" in schema]

    def _follow(self, steps: Steps, *, own: bool) -> list[tuple[Schema, Field | None]]:
        found: list[tuple[Schema, Field | None]] = [(self.schema, None)]
        before = ""
        for step in steps:
            # `**` has made all that lies below it the class's own already.
            copies = own and before != ANY_DEPTH
            found = [hit for holder, _ in found for hit in self._step(holder, step, own=copies)]
            before = step
        return found

    def objects_at(self, steps: Steps) -> list[Schema]:
        """Those that the field holds, in its arrays and maps too."""

        def inside(schema: Schema) -> Iterator[Schema]:
            return (one for inner in values_of(schema) for one in self.branches(inner, own=False))

        found = reachable(self.schemas_at(without_last_stars(steps)), inside)
        return [schema for schema in found if "properties" in schema]

    def _take_over(self, schema: Schema) -> None:
        """Copies each shared shape that it leads to into `$defs`, where it may still recur."""
        copies: dict[str, str] = {}
        waiting = [schema]
        for outer in waiting:
            for inner in list(_outside_definitions(outer)):
                target = inner.get("$ref", "")
                if target in self._shared and target not in copies:
                    definitions = self.schema.setdefault("$defs", {})
                    name = f"own{len(definitions)}"
                    copies[target] = f"#/$defs/{name}"
                    own = _without_its_name(self._shared[target])
                    definitions[name] = self._shared[copies[target]] = own
                    waiting.append(own)
                if target in copies:
                    inner["$ref"] = copies[target]

    def branches(self, schema: Schema, *, own: bool = True) -> Iterator[Schema]:
        """The schema and its alternatives, with references followed."""
        target = self._shared.get(schema.get("$ref", ""))
        if target is not None and own:
            del schema["$ref"]
            for keyword, value in _without_its_name(target).items():
                schema.setdefault(keyword, value)
        elif target is not None:
            yield from self.branches(target, own=False)
        yield schema
        for branch in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
            if isinstance(branch, dict):
                yield from self.branches(branch, own=own)

    def leaves(self, schema: Schema) -> Iterator[Schema]:
        """The schemas of a field's single values, inside its arrays and maps."""
        for branch in self.branches(schema):
            yield branch
            for inner in values_of(branch):
                yield from self.leaves(inner)

    def _objects(self, schema: Schema, *, own: bool) -> Iterator[Schema]:
        for branch in self.branches(schema, own=own):
            yield branch
            if isinstance(branch.get("items"), dict):
                yield from self._objects(branch["items"], own=own)

    def _step(
        self, schema: Schema, step: str, *, own: bool
    ) -> Iterator[tuple[Schema, Field | None]]:
        if step == ANY_DEPTH:
            if own:
                self._take_over(schema)
            below = reachable([schema], lambda one: [s for s, _ in self._step(one, ANY, own=False)])
            yield from ((inner, None) for inner in below)
            return
        if step != ANY:
            for holder in self._objects(schema, own=own):
                if isinstance(holder.get("properties", {}).get(step), dict):
                    yield holder["properties"][step], Field(holder, step)
            return
        for branch in self.branches(schema, own=own):
            yield from ((inner, None) for inner in values_of(branch))
            for key, inner in branch.get("properties", {}).items():
                if isinstance(inner, dict):
                    yield inner, Field(branch, key)


def values_of(schema: Schema) -> list[Schema]:
    """The schemas of an array's items and of a map's entries."""
    inner = (schema.get("items"), schema.get("additionalProperties"))
    return [one for one in inner if isinstance(one, dict)]


def _without_its_name(shared: Schema) -> Schema:
    return {key: value for key, value in copy.deepcopy(shared).items() if key not in _OWN_TO_A_FILE}


def _outside_definitions(schema: Schema) -> Iterator[Schema]:
    yield schema
    for steps, inner in subschemas(schema):
        if steps[0] != "$defs":
            yield from _outside_definitions(inner)
