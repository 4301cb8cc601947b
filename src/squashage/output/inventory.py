"""Which files each class's records came from, and which fields they had."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import msgspec

from squashage.model.pointers import Steps
from squashage.model.tally import MOST_FIELDS
from squashage.model.values import text_of
from squashage.plan.rule import Rule
from squashage.rdf import temporal
from squashage.rdf.namespaces import RDF, local_name

_KINDS = {str: "text", int: "integer", Decimal: "decimal", bool: "boolean"}
_LONGEST_EXAMPLE = 200


class Files(msgspec.Struct):
    """Those of one class at one table's pointer."""

    first: str
    last: str
    count: int = 1


class FieldUse(msgspec.Struct):
    """One field of one class."""

    name: str
    """In the graph."""
    count: int
    types: list[str]
    example: str | None


class Inventory(msgspec.Struct):
    """Batches are added in the order of the input, so an example is the dump's first."""

    files: dict[tuple[str, str], Files] = {}
    fields: dict[tuple[str, Steps], FieldUse] = {}
    objects: Counter[tuple[str, Steps]] = msgspec.field(default_factory=Counter)
    is_partial: bool = False
    """There were too many fields to keep, as when keys are data and no schema says so."""

    def add_file(self, class_name: str, origin: str, file: str) -> None:
        self._add_files((class_name, origin), Files(file, file))

    def _add_files(self, table: tuple[str, str], later: Files) -> None:
        known = self.files.setdefault(table, later)
        if known is not later:
            known.count += later.count - (known.last == later.first)
            known.last = later.last

    def add_fields(self, holders: Iterable[Rule]) -> None:
        """Takes the counts off the rules, which leaves them ready for the next batch."""
        holder: Rule
        field: Rule
        for holder in holders:
            self.objects[holder.owner, holder.path] += holder.objects
            for field in holder.met:
                if field.uses and not field.dropped:
                    self._add_field((field.owner, field.path), _use_of(field))
                field.is_met, field.uses, field.last_kind, field.samples = False, 0, None, {}
            holder.objects, holder.met = 0, []

    def _add_field(self, place: tuple[str, Steps], later: FieldUse) -> None:
        if known := self.fields.get(place):
            known.count += later.count
            if known.types != later.types:
                known.types = sorted({*known.types, *later.types})
            known.example = known.example or later.example
        elif len(self.fields) < MOST_FIELDS:
            self.fields[place] = later
        else:
            self.is_partial = True

    def absorb(self, later: "Inventory") -> None:
        for table, files in later.files.items():
            self._add_files(table, files)
        for place, use in later.fields.items():
            self._add_field(place, use)
        self.is_partial |= later.is_partial
        for place, count in later.objects.items():
            if place in self.objects or not self.is_partial:
                self.objects[place] += count


def _use_of(field: Rule) -> FieldUse:
    kinds, example = set(), None
    for value in field.samples.values():
        kind, text = _type_and_example(value, field)
        kinds.add(kind)
        example = text if example is None else example
    return FieldUse(field.name, field.uses, sorted(kinds), example)


def _type_and_example(value: Any, rule: Rule) -> tuple[str, str | None]:
    if type(value) is list:
        first = next((item for item in value if item is not None), None)
        if first is None or type(first) is list:
            return "list", None
        kind, example = _type_and_example(first, rule.item())
        return f"list of {kind}", example
    if type(value) is dict:
        entity = rule.entity or rule.tree
        return "map" if rule.is_map else entity.name if entity else "object", None
    return _datatype(value, rule), text_of(value)[:_LONGEST_EXAMPLE]


def _datatype(value: Any, rule: Rule) -> str:
    if rule.term_class is not None:
        return rule.term_class.name
    if rule.promoted:
        return "IRI"
    if rule.conversion is not None and rule.conversion.datatype != f"{RDF}langString":
        return local_name(rule.conversion.datatype).replace("string", "text") or "IRI"
    found = temporal.format_of(value) if rule.formats and type(value) is str else None
    return temporal.FORMATS[found] if found else _KINDS.get(type(value), "text")
