"""Marks: what links and refinements ask for, on their way down to the fields that they name."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from squashage.config.checking import convert
from squashage.config.refinement import KEY, Datatype, Entity, LanguageField, Skolem, Tree
from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.plan.vocabulary import Vocabulary
from squashage.rdf.datatypes import Retyping
from squashage.rdf.iris import escape_name
from squashage.rdf.languages import checked_tag, language_tag
from squashage.rdf.triples import COMMENT, LABEL
from squashage.schemas import keywords
from squashage.schemas.view import View


class Effect(Enum):
    # On a field as a whole.
    ALSO = auto()
    PREDICATE = auto()
    INVERSE = auto()
    SKOLEM = auto()
    TEXT_LINK = auto()
    TREE = auto()
    ITEM_KEY = auto()
    # On each of its values, inside arrays and maps too.
    LINK = auto()
    TERM = auto()
    RANGE = auto()
    PROMOTE = auto()
    ENTITY = auto()
    DATATYPE = auto()
    LANGUAGE = auto()


_ON_FIELDS = {Effect.ALSO, Effect.PREDICATE, Effect.INVERSE, Effect.SKOLEM}
_ON_FIELDS |= {Effect.TEXT_LINK, Effect.TREE, Effect.ITEM_KEY}
_OF_LINK_RULES = (Effect.LINK, Effect.TEXT_LINK)


class Mark(NamedTuple):
    """`steps` are what is left of the way to its field."""

    steps: Steps
    effect: Effect
    operand: Any


Marks = tuple[Mark, ...]


@dataclass(frozen=True)
class EntityRule:
    """How embedded objects get subjects of their own. A pointer that is `(KEY,)` is a map's key."""

    name: str
    iri: str
    prefix: str
    keys: tuple[Steps, ...]
    label: Steps | None
    label_place: str
    """In the refinement, for messages."""
    children: str | None
    """In a tree, the key that holds a node's children."""


class LanguageRule(NamedTuple):
    """A fixed tag; else the field beside the text that has it; else a map's key."""

    tag: str | None = None
    neighbour: Steps | None = None

    def tag_for(self, holder: dict[str, Any], key: str | None) -> str | None:
        """Of a text in the object `holder`, under the nearest map's `key`."""
        said = pointers.resolve(holder, self.neighbour) if self.neighbour else key
        return self.tag or (language_tag(said) if type(said) is str else None)


BY_KEY = LanguageRule()


@dataclass(frozen=True)
class SkolemRule:
    """A typed node in the place of a field's value."""

    fragment: str
    name: str
    iri: str
    properties: tuple[tuple[str, str], ...]


def _unique(marks: Iterable[Mark]) -> Marks:
    return tuple(dict.fromkeys(marks))


def into_member(marks: Marks, key: str, name: str) -> Marks:
    """Link rules name a field as the records do; refinements name it as it was renamed."""
    return _unique(
        mark._replace(steps=rest)
        for mark in marks
        for rest in pointers.into_member(mark.steps, key if mark.effect in _OF_LINK_RULES else name)
    )


def into_item(marks: Marks) -> Marks:
    return _unique(
        mark._replace(steps=rest)
        for mark in marks
        if mark.steps or mark.effect not in _ON_FIELDS
        for rest in pointers.into_element(mark.steps)
    )


def into_entry(marks: Marks) -> Marks:
    return _unique(
        mark._replace(steps=rest)
        for mark in marks
        if mark.steps or mark.effect not in _ON_FIELDS
        for rest in (pointers.into_member(mark.steps, None) if mark.steps else [()])
    )


def arrived(marks: Marks, effect: Effect) -> list[Any]:
    if not marks:
        return []
    here = [m.operand for m in marks if m.effect is effect and pointers.has_arrived(m.steps)]
    return list(dict.fromkeys(here))


def of_field(view: View, vocabulary: Vocabulary) -> Iterator[Mark]:
    # Induction marks candidates; only `promoteIri` adds the format.
    promoted = view.annotation(keywords.IRI) and "iri" in view.annotations("format")
    if promoted or view.annotation("x-jt-iriRef"):
        yield Mark((), Effect.PROMOTE, True)
    if name := view.annotation(keywords.RANGE):
        yield Mark((), Effect.RANGE, vocabulary.term_class(name))
    if predicate := view.annotation("x-jt-predicate"):
        yield Mark((), Effect.PREDICATE, vocabulary.expand(predicate))


def of_class(view: View, vocabulary: Vocabulary) -> Iterator[Mark]:
    """From the annotations on a class and its ancestors. Where two differ the first counts."""
    for keyword, predicate in ((keywords.LABEL, LABEL), (keywords.COMMENT, COMMENT)):
        if name := view.annotation(keyword):
            yield Mark(_steps(name), Effect.ALSO, predicate)
    for name, term_class in _entries(view, keywords.TERMS, str):
        yield Mark(_steps(name), Effect.TERM, vocabulary.term_class(term_class))
    for name, predicate in _entries(view, keywords.PREDICATES, str):
        yield Mark(_steps(name), Effect.PREDICATE, vocabulary.expand(predicate))
    for name, inverse in _entries(view, keywords.INVERSES, str):
        yield Mark(_steps(name), Effect.INVERSE, vocabulary.named_predicate(inverse))
    for name, skolem in _entries(view, keywords.SKOLEM, Skolem):
        kind, properties = vocabulary.term_class(skolem.type), tuple(skolem.properties.items())
        node = SkolemRule(escape_name(skolem.fragment), kind.name, kind.iri, properties)
        yield Mark(_steps(name), Effect.SKOLEM, node)
        for key in filter(vocabulary.is_an_iri, skolem.properties):
            yield Mark((*_steps(name), key), Effect.PREDICATE, vocabulary.expand(key))
    for name, entity in _entries(view, keywords.ENTITIES, Entity):
        rule = _entity_rule(entity, f"entities.{name}", vocabulary)
        yield Mark(pointers.parse_field(name), Effect.ENTITY, rule)
    for name, tree in _entries(view, keywords.TREES, Tree):
        yield Mark(_steps(name), Effect.TREE, _entity_rule(tree, f"tree.{name}", vocabulary))
    for name, key in _entries(view, keywords.ITEM_KEYS, str):
        yield Mark(_steps(name), Effect.ITEM_KEY, pointers.parse_field(key))
    for name, said in _entries(view, keywords.DATATYPES, str | Datatype):
        datatype = Datatype(said) if isinstance(said, str) else said
        retyping = Retyping(vocabulary.expand(datatype.type), datatype.source)
        yield Mark(pointers.parse_field(name), Effect.DATATYPE, retyping)
    for name, said in _entries(view, keywords.LANGUAGES, str | LanguageField):
        yield Mark(pointers.parse_field(name), Effect.LANGUAGE, _language_rule(said))


def _entity_rule(entity: Entity, place: str, vocabulary: Vocabulary) -> EntityRule:
    named = vocabulary.term_class(entity.class_name)
    return EntityRule(
        named.name,
        named.iri,
        prefix=f"{vocabulary.instances}{escape_name(named.name)}/",
        keys=tuple(map(pointers.parse_field, entity.pointers)),
        label=pointers.parse_field(entity.label) if entity.label else None,
        label_place=f"{place}.label {entity.label}",
        children=entity.children if isinstance(entity, Tree) else None,
    )


def _language_rule(said: str | LanguageField) -> LanguageRule:
    if isinstance(said, LanguageField):
        return LanguageRule(neighbour=pointers.parse_field(said.pointer))
    return BY_KEY if said == KEY else LanguageRule(checked_tag(said))


def _entries(view: View, keyword: str, kind: Any) -> Iterator[tuple[str, Any]]:
    for annotation in view.annotations(keyword):
        typed: Mapping[str, Any] = convert(annotation, dict[str, kind], keyword)
        yield from typed.items()


def _steps(name: str) -> Steps:
    return pointers.without_last_stars(pointers.parse_field(name))
