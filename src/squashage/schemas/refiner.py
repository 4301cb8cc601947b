"""What all of a refinement's operations need: finding their fields, and warning."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import msgspec

from squashage.config.refinement import Refinement
from squashage.model import pointers
from squashage.rdf.namespaces import expand
from squashage.schemas import keywords
from squashage.schemas.editing import Editor, Field
from squashage.schemas.keywords import Schema
from squashage.text.names import suggestion


class RefineWarning(NamedTuple):
    """An operation that does nothing, or not what it seems to."""

    code: str
    message: str


class Surroundings(NamedTuple):
    """What a refinement may name outside its own class."""

    shared: Mapping[str, Schema]
    """The extracted drafts, by `$id`."""
    classes: Collection[str]
    prefixes: Mapping[str, str]


def _code(operation: str, fault: str) -> str:
    return re.sub(r"(?=[A-Z])", "_", operation).upper() + "_" + fault


class Refiner(Editor):
    """A class's schema on its way from draft to final."""

    def __init__(self, schema: Schema, around: Surroundings) -> None:
        super().__init__(schema, around.shared)
        self.around = around
        self.warnings: list[RefineWarning] = []

    def warn(self, operation: str, fault: str, message: str) -> None:
        self.warnings.append(RefineWarning(_code(operation, fault), f"{operation}: {message}"))

    def exists(self, operation: str, name: str) -> bool:
        missing = self.check(pointers.parse_field(name, operation))
        if missing:
            where = "" if name in (missing.step, f"/{missing.step}") else f" in {name!r}"
            hint = suggestion(missing.step, missing.known)
            self.warn(operation, "UNRESOLVED", f"there is no field {missing.step!r}{where}. {hint}")
        return missing is None

    def each(self, operation: str, names: Iterable[str]) -> Iterator[tuple[str, Field]]:
        for name in names:
            if self.exists(operation, name):
                for field in self.fields(pointers.parse_field(name)):
                    yield name, field

    def iri(self, name: str, operation: str) -> str:
        return expand(name, self.around.prefixes, operation)

    def class_named(self, name: str, operation: str) -> str:
        return self.iri(name, operation) if ":" in name else name

    def note(self, keyword: str, operation: str, operand: Mapping[str, Any]) -> dict[str, Any]:
        """Keeps, and returns, the entries whose fields are there."""
        kept = {name: value for name, value in operand.items() if self.exists(operation, name)}
        if kept:
            self.schema[keyword] = msgspec.to_builtins(kept)
        return kept

    def check_in_record(self, operation: str, pointer: str, refinement: Refinement) -> None:
        """These pointers read the record as it came, so a dropped or renamed field is there."""
        steps = tuple("*" if pointers.is_index(step) else step for step in pointers.parse(pointer))
        changed = [pointers.parse_field(name) for name in (*refinement.drop, *refinement.rename)]
        is_deep = any(pointers.ANY_DEPTH in (*steps, *f) and f[-1] in steps for f in changed)
        if not is_deep and not any(steps[: len(field)] == field for field in changed):
            self.exists(operation, pointers.spell(steps))


def kinds_of(schema: Schema) -> set[str]:
    kinds = schema.get("type", [])
    return {kinds} if isinstance(kinds, str) else set(kinds)


def forget_hints(schema: Schema) -> None:
    schema.pop(keywords.DISTINCT, None)
    if schema.pop(keywords.OBSERVED, False):
        for keyword in keywords.HINTS:
            schema.pop(keyword, None)


def make_map(holder: Schema) -> None:
    holder.pop("required", None)
    values: list[Schema] = []
    for schema in holder.pop("properties", {}).values():
        forget_hints(schema)
        if schema not in values:
            values.append(schema)
    if values:
        holder["additionalProperties"] = values[0] if len(values) == 1 else {"anyOf": values}
    holder[keywords.MAP] = True
