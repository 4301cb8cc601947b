"""Applying a refinement to a draft. A missing field gets a warning, and the rest goes on."""

import copy
import hashlib
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import msgspec

from squashage.config.refinement import Refinement
from squashage.model import pointers
from squashage.model.values import encode_sorted
from squashage.rdf.namespaces import CORE, XSD, expand
from squashage.schemas import keywords
from squashage.schemas.core import CORE_CLASSES
from squashage.schemas.editing import Editor, Field
from squashage.schemas.keywords import Schema
from squashage.text.names import file_stem, suggestion
from squashage.text.templates import pointers_in

_SCALARS = {"string", "integer", "number", "boolean"}


class RefineWarning(NamedTuple):
    code: str
    message: str


class Surroundings(NamedTuple):
    shared: Mapping[str, Schema]
    """The extracted drafts, by `$id`."""
    classes: Collection[str]
    prefixes: Mapping[str, str]


def refine(
    draft: Schema, refinement: Refinement, around: Surroundings
) -> tuple[Schema, list[RefineWarning]]:
    refiner = _Refiner(copy.deepcopy(draft), around)
    refiner.change_fields(refinement)
    refiner.annotate_class(refinement)
    refiner.add_parents(refinement, draft.get("$id", ""))
    refiner.overrule_induction(refinement)
    refiner.note(keywords.ENTITIES, "entities", refinement.entities)
    refiner.note_additions(refinement)
    final = refiner.schema
    if keywords.CLASS in final:
        final["$id"] = final[keywords.CLASS]
    final[keywords.REFINEMENT] = digest_of(refinement)
    if refinement.applies_to not in (None, draft.get("title")):
        message = f"appliesTo says {refinement.applies_to!r}, but the file's name decides."
        refiner.warnings.append(RefineWarning("APPLIES_TO_MISMATCH", message))
    return final, refiner.warnings


def digest_of(refinement: Refinement) -> str:
    return hashlib.sha256(encode_sorted(refinement)).hexdigest()[:12]


def _code(operation: str, fault: str) -> str:
    return re.sub(r"(?=[A-Z])", "_", operation).upper() + "_" + fault


class _Refiner(Editor):
    def __init__(self, schema: Schema, around: Surroundings) -> None:
        super().__init__(schema, around.shared)
        self._around = around
        self.warnings: list[RefineWarning] = []

    def _warn(self, operation: str, fault: str, message: str) -> None:
        self.warnings.append(RefineWarning(_code(operation, fault), f"{operation}: {message}"))

    def _exists(self, operation: str, name: str) -> bool:
        missing = self.check(pointers.parse_field(name, operation))
        if missing:
            where = "" if name in (missing.step, f"/{missing.step}") else f" in {name!r}"
            hint = suggestion(missing.step, missing.known)
            self._warn(
                operation, "UNRESOLVED", f"there is no field {missing.step!r}{where}. {hint}"
            )
        return missing is None

    def _each(self, operation: str, names: Iterable[str]) -> Iterator[tuple[str, Field]]:
        for name in names:
            if self._exists(operation, name):
                for field in self.fields(pointers.parse_field(name)):
                    yield name, field

    def _iri(self, name: str, operation: str) -> str:
        return expand(name, self._around.prefixes, operation)

    def _class(self, name: str, operation: str) -> str:
        return self._iri(name, operation) if ":" in name else name

    def change_fields(self, refinement: Refinement) -> None:
        for _, field in self._each("drop", refinement.drop):
            _remove(field)
            field.holder[keywords.DROPPED] = sorted(
                {*field.holder.get(keywords.DROPPED, ()), field.key}
            )
        # All are found before any moves, so that a parent and its child can both be renamed.
        for name, field in list(self._each("rename", refinement.rename)):
            _rename(field, refinement.rename[name])
        for name, field in self._each("closedEnum", refinement.closed_enum):
            self._close(name, field)
        for _, field in self._each("openVocabulary", refinement.open_vocabulary):
            for leaf in self.leaves(field.schema):
                leaf.pop("enum", None)
                leaf.pop(keywords.CLOSED, None)
            field.schema[keywords.OPEN] = True
        for _, field in self._each("promoteIri", refinement.promote_iri):
            field.schema.update({keywords.IRI: True, "format": "iri"})
        for name, field in self._each("range", refinement.range):
            if self._class(refinement.range[name], "range").startswith(XSD):
                self._warn("range", "NOT_A_CLASS", f"the range of {name!r} must be a class.")
            else:
                field.schema[keywords.RANGE] = refinement.range[name]

    def _close(self, name: str, field: Field) -> None:
        leaves = [leaf for leaf in self.leaves(field.schema) if _kinds(leaf) & _SCALARS]
        if not leaves or not all(map(_known_values, leaves)):
            message = f"{name!r} has no short list of single values to close on. Remove it here."
            self._warn("closedEnum", "NO_VALUES", message)
            return
        for leaf in leaves:
            values = _known_values(leaf)
            _forget_hints(leaf)
            leaf["enum"] = values + [None] * ("null" in _kinds(leaf) and None not in values)
        field.schema[keywords.CLOSED] = True

    def note(self, keyword: str, operation: str, operand: Mapping[str, Any]) -> None:
        kept = {name: value for name, value in operand.items() if self._exists(operation, name)}
        if kept:
            self.schema[keyword] = msgspec.to_builtins(kept)

    def note_additions(self, refinement: Refinement) -> None:
        for addition in refinement.add:
            self._class(addition.predicate, "add")
            for pointer in pointers_in(addition.text):
                self._check_in_record("add", pointer, refinement)
        if refinement.add:
            self.schema[keywords.ADDITIONS] = msgspec.to_builtins(refinement.add)

    def annotate_class(self, refinement: Refinement) -> None:
        for keyword, operation, name in (
            (keywords.LABEL, "rdfsLabel", refinement.rdfs_label),
            (keywords.COMMENT, "rdfsComment", refinement.rdfs_comment),
        ):
            if name is not None and self._exists(operation, name):
                self.schema[keyword] = pointers.spell(pointers.parse_field(name))
        if policy := refinement.subject_iri_policy:
            for pointer in filter(None, (policy.pointer, policy.fallback)):
                self._check_in_record("subjectIriPolicy", pointer, refinement)
            self.schema[keywords.SUBJECT] = msgspec.to_builtins(policy)
        for name in refinement.array_enum_iri.values():
            self._class(name, "arrayEnumIri")
        self.note(keywords.TERMS, "arrayEnumIri", refinement.array_enum_iri)
        for skolem in refinement.skolem_subject.values():
            self._class(skolem.type, "skolemSubject")
        self.note(keywords.SKOLEM, "skolemSubject", refinement.skolem_subject)
        if provenance := refinement.provenance_iri:
            self._iri(provenance.predicate, "provenanceIri")
            self._check_in_record("provenanceIri", provenance.pointer, refinement)
            self.schema[keywords.PROVENANCE] = msgspec.to_builtins(provenance)
        for predicate in refinement.predicate_override.values():
            self._iri(predicate, "predicateOverride")
        self.note(keywords.PREDICATES, "predicateOverride", refinement.predicate_override)
        self.note(keywords.INVERSES, "inverseOf", refinement.inverse_of)

    def _check_in_record(self, operation: str, pointer: str, refinement: Refinement) -> None:
        """These pointers read the record as it came, so a dropped or renamed field is there."""
        steps = tuple("*" if pointers.is_index(step) else step for step in pointers.parse(pointer))
        changed = [pointers.parse_field(name) for name in (*refinement.drop, *refinement.rename)]
        if not any(steps[: len(field)] == field for field in changed):
            self._exists(operation, pointers.spell(steps))

    def add_parents(self, refinement: Refinement, draft_id: str) -> None:
        own_base = draft_id.rpartition("/inferred/")[0]
        others = set(self._around.classes) - {self.schema.get("title")}
        for name in refinement.parents:
            base = (refinement.parents_base or "").rstrip("/")
            if not base:
                base = CORE.rstrip("/") if name not in others and name in CORE_CLASSES else own_base
            known = CORE_CLASSES if base + "/" == CORE else others
            if name in known:
                reference = {"$ref": f"{base}/{file_stem(name)}.schema.json"}
                self.schema.setdefault("allOf", []).append(reference)
            else:
                hint = suggestion(
                    name, known if refinement.parents_base else {*known, *CORE_CLASSES}
                )
                self._warn("parents", "INVALID_NAME", f"there is no class {name!r}. {hint}")

    def overrule_induction(self, refinement: Refinement) -> None:
        for operation, names in (
            ("ordered", refinement.ordered),
            ("unordered", refinement.unordered),
        ):
            for name, field in self._each(operation, names):
                for array in self._of_kind(operation, name, field, "array"):
                    array[keywords.ORDERED] = operation == "ordered"
        for name, field in self._each("map", refinement.map):
            for holder in self._of_kind("map", name, field, "object"):
                _make_map(holder)
        for name, field in self._each("record", refinement.record):
            for holder in self._of_kind("record", name, field, "object"):
                holder[keywords.MAP] = False

    def _of_kind(self, operation: str, name: str, field: Field, kind: str) -> list[Schema]:
        """The outermost schemas of that type in the field."""
        level = [field.schema]
        while level:
            branches = [branch for schema in level for branch in self.branches(schema)]
            if found := [branch for branch in branches if kind in _kinds(branch)]:
                return found
            inner = [
                b.get(keyword) for b in branches for keyword in ("items", "additionalProperties")
            ]
            level = [schema for schema in inner if isinstance(schema, dict)]
        self._warn(operation, "WRONG_TYPE", f"{name!r} never holds an {kind}.")
        return []


def _kinds(schema: Schema) -> set[str]:
    kinds = schema.get("type", [])
    return {kinds} if isinstance(kinds, str) else set(kinds)


def _known_values(leaf: Schema) -> list[Any]:
    if _kinds(leaf) & {"array", "object"}:
        return []
    return list(leaf.get("enum") or leaf.get(keywords.DISTINCT) or leaf.get("examples") or ())


def _forget_hints(schema: Schema) -> None:
    schema.pop(keywords.DISTINCT, None)
    if schema.pop(keywords.OBSERVED, False):
        for keyword in keywords.HINTS:
            schema.pop(keyword, None)


def _remove(field: Field) -> Schema:
    if field.key in field.holder.get("required", ()):
        field.holder["required"].remove(field.key)
    removed: Schema = field.holder["properties"].pop(field.key)
    return removed


def _rename(field: Field, name: str) -> None:
    holder = field.holder
    if field.key not in holder["properties"]:
        return
    if name in holder["properties"]:
        field.schema[keywords.NAME] = name
        return
    was_required = field.key in holder.get("required", ())
    holder["properties"][name] = _remove(field) | {keywords.SOURCE_KEY: field.key}
    if was_required:
        holder["required"] = sorted([*holder["required"], name])


def _make_map(holder: Schema) -> None:
    holder.pop("required", None)
    values: list[Schema] = []
    for schema in holder.pop("properties", {}).values():
        _forget_hints(schema)
        if schema not in values:
            values.append(schema)
    if values:
        holder["additionalProperties"] = values[0] if len(values) == 1 else {"anyOf": values}
    holder[keywords.MAP] = True
