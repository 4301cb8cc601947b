"""`skolemSubject`: puts a typed node in the place of a field's value."""

from collections.abc import Iterator
from typing import Literal

from squashage.config.section import Section
from squashage.operations.effects import SkolemRule
from squashage.operations.operation import Effect, Mark, PerField, Refiner, Text, Vocabulary
from squashage.rdf.iris import escape_name


class Skolem(Section):
    """A typed node, at a fragment of the record's subject."""

    fragment: Text
    type: Text
    properties: dict[str, Literal["xsd:string", "xsd:integer", "xsd:number", "xsd:boolean"]] = {}


class SkolemSubject(PerField):
    key = "skolemSubject"
    settings = dict[str, Skolem]

    def check(self, refiner: Refiner, field: str, said: Skolem) -> None:
        refiner.class_named(said.type)

    def mark(self, field: str, said: Skolem, vocabulary: Vocabulary) -> Iterator[Mark]:
        kind, properties = vocabulary.term_class(said.type), tuple(said.properties.items())
        node = SkolemRule(escape_name(said.fragment), kind.name, kind.iri, properties)
        yield (own := Mark.at(field, Effect.SKOLEM, node))
        for key in filter(vocabulary.is_an_iri, said.properties):
            yield Mark((*own.steps, key), Effect.PREDICATE, vocabulary.expand(key))
