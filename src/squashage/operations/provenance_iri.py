"""`provenanceIri`: says a field's text as an IRI, under one more predicate."""

from collections.abc import Iterator

import msgspec

from squashage.config.checking import convert
from squashage.config.section import Pointer, Section
from squashage.model import pointers
from squashage.operations.operation import Effect, Mark, Operation, Refiner, Text, View, Vocabulary


class Source(Section):
    """The predicate, and where the record has its IRI."""

    predicate: Text
    pointer: Pointer = msgspec.field(name="from")


class ProvenanceIri(Operation):
    key = "provenanceIri"
    settings = Source
    keyword = "x-squashage-provenance"

    def refine(self, refiner: Refiner, said: Source) -> None:
        refiner.iri(said.predicate)
        refiner.check_in_record(said.pointer)
        refiner.schema[self.keyword] = msgspec.to_builtins(said)

    def marks(self, view: View, vocabulary: Vocabulary) -> Iterator[Mark]:
        if (annotation := view.annotation(self.keyword)) is not None:
            said = convert(annotation, Source, self.keyword)
            yield Mark(
                pointers.parse(said.pointer), Effect.SOURCE, vocabulary.expand(said.predicate)
            )
