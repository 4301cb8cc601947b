"""Applying a refinement to a draft. A missing field gets a warning, and the rest goes on."""

import copy
import hashlib
from typing import Any

import msgspec

from squashage.config.refinement import Refinement
from squashage.model import pointers
from squashage.model.values import encode_sorted
from squashage.rdf.namespaces import CORE, XSD
from squashage.schemas import keywords, publishing
from squashage.schemas.core import CORE_CLASSES
from squashage.schemas.editing import Field
from squashage.schemas.keywords import Schema
from squashage.schemas.refiner import (
    Refiner,
    RefineWarning,
    Surroundings,
    forget_hints,
    kinds_of,
    make_map,
)
from squashage.text.names import file_stem, suggestion

_SCALARS = {"string", "integer", "number", "boolean"}


def refine(
    draft: Schema, refinement: Refinement, around: Surroundings
) -> tuple[Schema, list[RefineWarning]]:
    refiner = _FieldRefiner(copy.deepcopy(draft), around)
    refiner.change_fields(refinement)
    refiner.annotate_class(refinement)
    refiner.add_parents(refinement, draft.get("$id", ""))
    refiner.overrule_induction(refinement)
    publishing.annotate(refiner, refinement)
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


class _FieldRefiner(Refiner):
    """The operations that change a schema's fields, or name the class's own."""

    def change_fields(self, refinement: Refinement) -> None:
        for name in refinement.drop:
            self._drop(name)
        # All are found before any moves, so that a parent and its child can both be renamed.
        for name, field in list(self.each("rename", refinement.rename)):
            _rename(field, refinement.rename[name])
        for name, field in self.each("closedEnum", refinement.closed_enum):
            self._close(name, field)
        for _, field in self.each("openVocabulary", refinement.open_vocabulary):
            for leaf in self.leaves(field.schema):
                leaf.pop("enum", None)
                leaf.pop(keywords.CLOSED, None)
            field.schema[keywords.OPEN] = True
        for _, field in self.each("promoteIri", refinement.promote_iri):
            field.schema.update({keywords.IRI: True, "format": "iri"})
        for name, field in self.each("range", refinement.range):
            if self.class_named(refinement.range[name], "range").startswith(XSD):
                self.warn("range", "NOT_A_CLASS", f"the range of {name!r} must be a class.")
            else:
                field.schema[keywords.RANGE] = refinement.range[name]

    def _drop(self, name: str) -> None:
        *way, key = steps = pointers.without_last_stars(pointers.parse_field(name, "drop"))
        if self.exists("drop", name):
            dropped = self.fields(steps)
            for field in dropped:
                _remove(field)
        else:
            # No record had it when the draft was made. One in next month's dump may.
            dropped = [Field(holder, key) for holder in self.holders_at(tuple(way))]
        for holder, key in dropped:
            holder[keywords.DROPPED] = sorted({*holder.get(keywords.DROPPED, ()), key})

    def _close(self, name: str, field: Field) -> None:
        leaves = [leaf for leaf in self.leaves(field.schema) if kinds_of(leaf) & _SCALARS]
        if not leaves or not all(map(_known_values, leaves)):
            message = f"{name!r} has no short list of single values to close on. Remove it here."
            self.warn("closedEnum", "NO_VALUES", message)
            return
        for leaf in leaves:
            values = _known_values(leaf)
            forget_hints(leaf)
            leaf["enum"] = values + [None] * ("null" in kinds_of(leaf) and None not in values)
        field.schema[keywords.CLOSED] = True

    def annotate_class(self, refinement: Refinement) -> None:
        for keyword, operation, name in (
            (keywords.LABEL, "rdfsLabel", refinement.rdfs_label),
            (keywords.COMMENT, "rdfsComment", refinement.rdfs_comment),
        ):
            if name is not None and self.exists(operation, name):
                self.schema[keyword] = pointers.spell(pointers.parse_field(name))
        if policy := refinement.subject_iri_policy:
            for pointer in filter(None, (policy.pointer, policy.fallback)):
                self.check_in_record("subjectIriPolicy", pointer, refinement)
            self.schema[keywords.SUBJECT] = msgspec.to_builtins(policy)
        for name in refinement.array_enum_iri.values():
            self.class_named(name, "arrayEnumIri")
        self.note(keywords.TERMS, "arrayEnumIri", refinement.array_enum_iri)
        for skolem in refinement.skolem_subject.values():
            self.class_named(skolem.type, "skolemSubject")
        self.note(keywords.SKOLEM, "skolemSubject", refinement.skolem_subject)
        if provenance := refinement.provenance_iri:
            self.iri(provenance.predicate, "provenanceIri")
            self.check_in_record("provenanceIri", provenance.pointer, refinement)
            self.schema[keywords.PROVENANCE] = msgspec.to_builtins(provenance)
        for predicate in refinement.predicate_override.values():
            self.iri(predicate, "predicateOverride")
        self.note(keywords.PREDICATES, "predicateOverride", refinement.predicate_override)
        self.note(keywords.INVERSES, "inverseOf", refinement.inverse_of)

    def add_parents(self, refinement: Refinement, draft_id: str) -> None:
        own_base = draft_id.rpartition("/inferred/")[0]
        others = set(self.around.classes) - {self.schema.get("title")}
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
                self.warn("parents", "INVALID_NAME", f"there is no class {name!r}. {hint}")

    def overrule_induction(self, refinement: Refinement) -> None:
        for operation, names in (
            ("ordered", refinement.ordered),
            ("unordered", refinement.unordered),
        ):
            for name, field in self.each(operation, names):
                for array in self._of_kind(operation, name, field, "array"):
                    array[keywords.ORDERED] = operation == "ordered"
        for name, field in self.each("map", refinement.map):
            for holder in self._of_kind("map", name, field, "object"):
                make_map(holder)
        for name, field in self.each("record", refinement.record):
            for holder in self._of_kind("record", name, field, "object"):
                holder[keywords.MAP] = False

    def _of_kind(self, operation: str, name: str, field: Field, kind: str) -> list[Schema]:
        """The outermost schemas of that type in the field."""
        level = [field.schema]
        while level:
            branches = [branch for schema in level for branch in self.branches(schema)]
            if found := [branch for branch in branches if kind in kinds_of(branch)]:
                return found
            inner = [
                b.get(keyword) for b in branches for keyword in ("items", "additionalProperties")
            ]
            level = [schema for schema in inner if isinstance(schema, dict)]
        self.warn(operation, "WRONG_TYPE", f"{name!r} never holds an {kind}.")
        return []


def _known_values(leaf: Schema) -> list[Any]:
    if kinds_of(leaf) & {"array", "object"}:
        return []
    return list(leaf.get("enum") or leaf.get(keywords.DISTINCT) or leaf.get("examples") or ())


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
