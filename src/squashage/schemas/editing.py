"""Finding a field in a class's schema so that it can be changed for that class alone."""

import copy
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from squashage.model.pointers import ANY, Steps, without_last_stars
from squashage.schemas.keywords import Schema

_OWN_TO_A_FILE = ("$id", "$schema", "title")


class Field(NamedTuple):
    holder: Schema
    key: str

    @property
    def schema(self) -> Schema:
        found: Schema = self.holder["properties"][self.key]
        return found


class NoSuchField(NamedTuple):
    step: str
    known: list[str]


class Editor:
    def __init__(self, schema: Schema, shared: Mapping[str, Schema]) -> None:
        self.schema = schema
        self._shared = shared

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
        found: list[tuple[Schema, Field | None]] = [(self.schema, None)]
        for step in without_last_stars(steps):
            found = [hit for holder, _ in found for hit in self._step(holder, step, own=True)]
        return [field for _, field in found if field]

    def branches(self, schema: Schema, *, own: bool = True) -> Iterator[Schema]:
        """The schema and its alternatives, with references followed."""
        target = self._shared.get(schema.get("$ref", ""))
        if target is not None and own:
            del schema["$ref"]
            for keyword, value in copy.deepcopy(target).items():
                if keyword not in _OWN_TO_A_FILE:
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
            for keyword in ("items", "additionalProperties"):
                if isinstance(branch.get(keyword), dict):
                    yield from self.leaves(branch[keyword])

    def _objects(self, schema: Schema, *, own: bool) -> Iterator[Schema]:
        for branch in self.branches(schema, own=own):
            yield branch
            if isinstance(branch.get("items"), dict):
                yield from self._objects(branch["items"], own=own)

    def _step(
        self, schema: Schema, step: str, *, own: bool
    ) -> Iterator[tuple[Schema, Field | None]]:
        if step != ANY:
            for holder in self._objects(schema, own=own):
                if isinstance(holder.get("properties", {}).get(step), dict):
                    yield holder["properties"][step], Field(holder, step)
            return
        for branch in self.branches(schema, own=own):
            for keyword in ("items", "additionalProperties"):
                if isinstance(branch.get(keyword), dict):
                    yield branch[keyword], None
            for key, inner in branch.get("properties", {}).items():
                if isinstance(inner, dict):
                    yield inner, Field(branch, key)
