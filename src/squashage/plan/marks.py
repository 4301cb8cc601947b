"""Marks: what links and refinements ask for, on their way down to the fields that they name."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from squashage.config.checking import convert
from squashage.config.refinement import Entity, Skolem
from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.plan.vocabulary import Vocabulary
from squashage.rdf.iris import escape_name
from squashage.rdf.triples import COMMENT, LABEL
from squashage.schemas import keywords
from squashage.schemas.view import View


class Effect(Enum):
    # On a field as a whole.
    ALSO = auto()
    PREDICATE = auto()
    INVERSE = auto()
    SKOLEM = auto()
    # On each of its values, inside arrays and maps too.
    LINK = auto()
    TERM = auto()
    RANGE = auto()
    PROMOTE = auto()
    ENTITY = auto()


_ON_VALUES = frozenset({Effect.LINK, Effect.TERM, Effect.RANGE, Effect.PROMOTE, Effect.ENTITY})


class Mark(NamedTuple):
    steps: Steps
    effect: Effect
    operand: Any


Marks = tuple[Mark, ...]


@dataclass(frozen=True)
class EntityRule:
    name: str
    iri: str
    prefix: str
    keys: tuple[Steps, ...]
    label: Steps | None
    label_place: str
    """In the refinement, for messages."""


@dataclass(frozen=True)
class SkolemRule:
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
        for rest in pointers.into_member(mark.steps, key if mark.effect is Effect.LINK else name)
    )


def into_item(marks: Marks) -> Marks:
    return _unique(
        mark._replace(steps=rest)
        for mark in marks
        if mark.steps or mark.effect in _ON_VALUES
        for rest in pointers.into_element(mark.steps)
    )


def into_entry(marks: Marks) -> Marks:
    return _unique(
        mark._replace(steps=rest)
        for mark in marks
        if mark.steps or mark.effect in _ON_VALUES
        for rest in (pointers.into_member(mark.steps, None) if mark.steps else [()])
    )


def arrived(marks: Marks, effect: Effect) -> list[Any]:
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
    for name, entity in _entries(view, keywords.ENTITIES, Entity):
        named = vocabulary.term_class(entity.class_name)
        prefix = f"{vocabulary.instances}{escape_name(named.name)}/"
        keys = tuple(map(pointers.parse, entity.pointers))
        label = pointers.parse(entity.label) if entity.label else None
        label_place = f"entities.{name}.label {entity.label}"
        rule = EntityRule(named.name, named.iri, prefix, keys, label, label_place)
        yield Mark(pointers.parse_field(name), Effect.ENTITY, rule)


def _entries(view: View, keyword: str, kind: Any) -> Iterator[tuple[str, Any]]:
    for annotation in view.annotations(keyword):
        typed: Mapping[str, Any] = convert(annotation, dict[str, kind], keyword)
        yield from typed.items()


def _steps(name: str) -> Steps:
    return pointers.without_last_stars(pointers.parse_field(name))
