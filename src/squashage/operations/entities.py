"""`entities`: gives embedded objects subjects of their own, which records share."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import msgspec

from squashage.config.section import NOT_EMPTY, Section
from squashage.model import pointers
from squashage.model.pointers import ANY
from squashage.operations.effects import KEY, EntityRule
from squashage.operations.operation import Effect, Mark, PerField, Refiner, Text, Vocabulary
from squashage.operations.refiner import kinds_of
from squashage.rdf.iris import escape_name


class Entity(Section):
    """An embedded object that several records may share."""

    class_name: Text = msgspec.field(name="class")
    pointers: Annotated[list[Text], NOT_EMPTY] = msgspec.field(name="from")
    label: Text | None = None


class PairedEntity(Entity):
    """`pairing` has the fields that belong to this embedding, and not to the entity: a role."""

    pairing: list[Text] = []


class Entities(PerField):
    key = "entities"
    settings = dict[str, PairedEntity]

    def check(self, refiner: Refiner, field: str, said: PairedEntity) -> None:
        check_entity(refiner, field, said, *(pointers.spell([key]) for key in said.pairing))
        _check_is_no_tree(refiner, field, said)

    def mark(self, field: str, said: PairedEntity, vocabulary: Vocabulary) -> Iterator[Mark]:
        rule = entity_rule(said, f"entities.{field}", vocabulary)
        yield Mark.at(field, Effect.ENTITY, replace(rule, pairing=frozenset(said.pairing)))


def check_entity(refiner: Refiner, field: str, entity: Entity, *more_pointers: str) -> None:
    refiner.class_named(entity.class_name)
    if KEY in (*entity.pointers, entity.label):
        refiner.make_nearest_map(field)
    for pointer in (*entity.pointers, *more_pointers):
        if pointer != KEY:
            refiner.check_key(pointers.parse_field(field), pointer, f"in {field!r}")


def entity_rule(
    entity: Entity, place: str, vocabulary: Vocabulary, children: str | None = None
) -> EntityRule:
    named = vocabulary.term_class(entity.class_name)
    return EntityRule(
        named.name,
        named.iri,
        prefix=f"{vocabulary.instances}{escape_name(named.name)}/",
        keys=tuple(map(pointers.parse_field, entity.pointers)),
        label=pointers.parse_field(entity.label) if entity.label else None,
        label_place=f"{place}.label {entity.label}",
        children=children,
    )


def _check_is_no_tree(refiner: Refiner, field: str, entity: Entity) -> None:
    """Each record has a part of the tree, and merging those would give each the whole."""
    steps = pointers.without_last_stars(pointers.parse_field(field))
    keys = refiner.keys_at(steps)
    ids = {pointers.parse_field(pointer)[0] for pointer in entity.pointers}
    fields = [
        field for holder in refiner.objects_at(steps) for field in holder["properties"].items()
    ]
    nested = {key for key, field in fields if not kinds_of(field) or "array" in kinds_of(field)}
    for key in sorted(keys - ({key for key, _ in fields} - nested)):
        inner = refiner.schemas_at((*steps, key)) + refiner.schemas_at((*steps, ANY, key))
        has_many = any("array" in kinds_of(one) for one in inner)
        if has_many and ids <= refiner.keys_at((*steps, key)) <= keys:
            message = (
                f"{field!r} holds more of its kind in {key!r}. An entity gets the {key!r} of every "
                "record that embeds it, so a record reaches those of the others. Use 'tree'."
            )
            refiner.warn("IN_A_TREE", message)
