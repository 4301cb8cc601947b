"""The operations that say what a field means: entities, trees, datatypes, languages and `add`.

They are kept in the final as annotations. Here they are checked against the class's fields.
"""

import msgspec

from squashage.config.refinement import KEY, Datatype, Entity, LanguageField, Refinement, Tree
from squashage.model import pointers
from squashage.model.pointers import ANY, Steps
from squashage.rdf.datatypes import Retyping
from squashage.rdf.languages import checked_tag
from squashage.schemas import keywords
from squashage.schemas.additions import AdditionRule
from squashage.schemas.refiner import Refiner, kinds_of, make_map
from squashage.text.names import suggestion
from squashage.text.templates import pointers_in


def annotate(refiner: Refiner, refinement: Refinement) -> None:
    for name, entity in refiner.note(keywords.ENTITIES, "entities", refinement.entities).items():
        _check_entity(refiner, "entities", name, entity)
        _check_is_no_tree(refiner, name, entity)
    for name, tree in refiner.note(keywords.TREES, "tree", refinement.tree).items():
        _check_entity(refiner, "tree", name, tree)
    for name, key in refiner.note(keywords.ITEM_KEYS, "itemKey", refinement.item_key).items():
        _check_inside(refiner, "itemKey", name, key)
    for name, said in refiner.note(keywords.DATATYPES, "datatype", refinement.datatype).items():
        datatype = Datatype(said) if isinstance(said, str) else said
        Retyping(refiner.iri(datatype.type, "datatype"), datatype.source, f"datatype.{name}")
    for name, said in refiner.note(keywords.LANGUAGES, "language", refinement.language).items():
        _check_language(refiner, name, said)
    for name in _in_both(refinement):
        refiner.warn("language", "WITH_DATATYPE", f"{name!r} has a datatype, and so gets no tag.")
    for addition in refinement.add:
        refiner.class_named(addition.predicate, "add")
        AdditionRule(addition, addition.predicate, refiner.around.prefixes)
        for pointer in pointers_in(addition.text or addition.iri or ""):
            refiner.check_in_record("add", pointer, refinement)
    if refinement.add:
        refiner.schema[keywords.ADDITIONS] = msgspec.to_builtins(refinement.add)


def _in_both(refinement: Refinement) -> list[str]:
    def field(name: str) -> Steps:
        return pointers.without_last_stars(pointers.parse_field(name))

    typed = set(map(field, refinement.datatype))
    return [name for name in refinement.language if field(name) in typed]


def _check_entity(refiner: Refiner, operation: str, name: str, entity: Entity) -> None:
    refiner.class_named(entity.class_name, operation)
    if KEY in (*entity.pointers, entity.label):
        _make_nearest_map(refiner, operation, name)
    inside = [*entity.pointers, entity.children] if isinstance(entity, Tree) else entity.pointers
    for pointer in inside:
        if pointer != KEY:
            _check_inside(refiner, operation, name, pointer)


def _keys_at(refiner: Refiner, steps: Steps) -> set[str]:
    """As the records have them, so with those that were dropped or renamed."""
    keys: set[str] = set()
    for holder in refiner.objects_at(steps):
        keys.update(holder.get(keywords.DROPPED, ()))
        keys.update(
            field.get(keywords.SOURCE_KEY, key) for key, field in holder["properties"].items()
        )
    return keys


def _check_inside(refiner: Refiner, operation: str, name: str, pointer: str) -> None:
    _check_key(refiner, operation, pointers.parse_field(name), pointer, f"in {name!r}")


def _check_key(refiner: Refiner, operation: str, holder: Steps, pointer: str, where: str) -> None:
    key, known = pointers.parse_field(pointer, operation)[0], _keys_at(refiner, holder)
    if key not in known:
        hint = suggestion(key, sorted(known))
        refiner.warn(operation, "UNRESOLVED", f"there is no field {key!r} {where}. {hint}")


def _check_is_no_tree(refiner: Refiner, name: str, entity: Entity) -> None:
    """Each record has a part of the tree, and merging those would give each the whole."""
    steps = pointers.without_last_stars(pointers.parse_field(name))
    keys = _keys_at(refiner, steps)
    ids = {pointers.parse_field(pointer)[0] for pointer in entity.pointers}
    for key in sorted(keys):
        has_many = any(
            "array" in kinds_of(one) for one in refiner.schemas_at((*steps, key))
        ) or any("array" in kinds_of(one) for one in refiner.schemas_at((*steps, ANY, key)))
        if has_many and ids <= _keys_at(refiner, (*steps, key)) <= keys:
            message = (
                f"{name!r} holds more of its kind in {key!r}. An entity gets the {key!r} of every "
                "record that embeds it, so a record reaches those of the others. Use 'tree'."
            )
            refiner.warn("entities", "IN_A_TREE", message)


def _check_language(refiner: Refiner, name: str, said: str | LanguageField) -> None:
    if isinstance(said, LanguageField):
        holder = pointers.without_last_stars(pointers.parse_field(name))[:-1]
        _check_key(refiner, "language", holder, said.pointer, f"beside {name!r}")
    elif said == KEY:
        _make_nearest_map(refiner, "language", name)
    else:
        checked_tag(said, f"language.{name}")


def _make_nearest_map(refiner: Refiner, operation: str, name: str) -> None:
    """Induction takes `{"en": …, "de": …}` for an object with two fields. `$key` says otherwise."""
    steps = pointers.parse_field(name)
    before_stars = [steps[:number] for number, step in enumerate(steps) if step == ANY]
    for holder in [*reversed(before_stars), steps]:
        if holder and any("object" in kinds_of(one) for one in refiner.schemas_at(holder)):
            for schema in refiner.schemas_at(holder, own=True):
                if "object" in kinds_of(schema):
                    make_map(schema)
            return
    refiner.warn(operation, "NO_MAP", f"{name!r} lies in no map, so it has no {KEY}.")
