"""What all of a refinement's operations need: finding their fields, and warning."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.rdf.namespaces import expand
from squashage.schemas import keywords
from squashage.schemas.editing import Editor, Field, values_of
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


class Refiner(Editor):
    """A class's schema on its way from draft to final."""

    def __init__(self, schema: Schema, refinement: Mapping[str, Any], around: Surroundings) -> None:
        super().__init__(schema, around.shared)
        self.refinement = refinement
        self.around = around
        self.operation = ""
        """The key of the one at work, which messages name."""
        self.warnings: list[RefineWarning] = []

    def warn(self, fault: str, message: str) -> None:
        """The code is the operation's name with the fault, as in `ITEM_KEY_UNRESOLVED`."""
        code = re.sub(r"(?=[A-Z])", "_", self.operation).upper() + "_" + fault
        self.warnings.append(RefineWarning(code, f"{self.operation}: {message}"))

    def exists(self, name: str) -> bool:
        """Warns if it does not."""
        missing = self.check(pointers.parse_field(name, self.operation))
        if missing:
            where = "" if name in (missing.step, f"/{missing.step}") else f" in {name!r}"
            hint = suggestion(missing.step, missing.known)
            self.warn("UNRESOLVED", f"there is no field {missing.step!r}{where}. {hint}")
        return missing is None

    def each(self, names: Iterable[str]) -> Iterator[tuple[str, Field]]:
        for name in filter(self.exists, names):
            for field in self.fields(pointers.parse_field(name)):
                yield name, field

    def each_of_kind(self, names: Iterable[str], kind: str) -> Iterator[Schema]:
        """The outermost schemas of that JSON type in each field."""
        for name, field in self.each(names):
            level = [field.schema]
            found: list[Schema] = []
            while level and not found:
                branches = [branch for schema in level for branch in self.branches(schema)]
                found = [branch for branch in branches if kind in kinds_of(branch)]
                level = [inner for branch in branches for inner in values_of(branch)]
            if not found:
                self.warn("WRONG_TYPE", f"{name!r} never holds an {kind}.")
            yield from found

    def iri(self, name: str) -> str:
        """Of a CURIE or an IRI. An unknown prefix is an error."""
        return expand(name, self.around.prefixes, self.operation)

    def class_named(self, name: str) -> str:
        return self.iri(name) if ":" in name else name

    def check_in_record(self, pointer: str) -> None:
        """Such a pointer reads the record as it came, so a dropped or renamed field is there."""
        steps = tuple("*" if pointers.is_index(step) else step for step in pointers.parse(pointer))
        names = (*self.refinement.get("drop", ()), *self.refinement.get("rename", ()))
        changed = [pointers.parse_field(name) for name in names]
        is_deep = any(pointers.ANY_DEPTH in (*steps, *f) and f[-1] in steps for f in changed)
        if not is_deep and not any(steps[: len(field)] == field for field in changed):
            self.exists(pointers.spell(steps))

    def keys_at(self, steps: Steps) -> set[str]:
        """As the records have them, so with those that were dropped or renamed."""
        keys: set[str] = set()
        for holder in self.objects_at(steps):
            keys.update(holder.get(keywords.DROPPED, ()))
            keys.update(
                field.get(keywords.SOURCE_KEY, key) for key, field in holder["properties"].items()
            )
        return keys

    def check_key(self, holder: Steps, pointer: str, where: str) -> None:
        """Warns unless the objects at `holder` have the key that `pointer` starts with."""
        key, known = pointers.parse_field(pointer, self.operation)[0], self.keys_at(holder)
        if key not in known:
            hint = suggestion(key, sorted(known))
            self.warn("UNRESOLVED", f"there is no field {key!r} {where}. {hint}")

    def make_nearest_map(self, name: str) -> None:
        """Induction takes `{"en": …, "de": …}` for two fields. `$key` says that they are data."""
        steps = pointers.parse_field(name)
        before_stars = [steps[:n] for n, step in enumerate(steps) if step == pointers.ANY]
        for holder in [*reversed(before_stars), steps]:
            if holder and any("object" in kinds_of(one) for one in self.schemas_at(holder)):
                for schema in self.schemas_at(holder, own=True):
                    if "object" in kinds_of(schema):
                        make_map(schema)
                return
        self.warn("NO_MAP", f"{name!r} lies in no map, so it has no $key.")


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
