"""`range`: gives a field's objects a class, and makes its single values terms of that."""

from collections.abc import Iterator

from squashage.operations.operation import Effect, Mark, Operation, Refiner, Text, View, Vocabulary
from squashage.rdf.namespaces import XSD


class Range(Operation):
    key = "range"
    settings = dict[str, Text]

    def refine(self, refiner: Refiner, said: dict[str, str]) -> None:
        for name, field in refiner.each(said):
            if refiner.class_named(said[name]).startswith(XSD):
                refiner.warn("NOT_A_CLASS", f"the range of {name!r} must be a class.")
            else:
                field.schema[self.keyword] = said[name]

    def field_marks(self, view: View, vocabulary: Vocabulary) -> Iterator[Mark]:
        if name := view.annotation(self.keyword):
            yield Mark((), Effect.RANGE, vocabulary.term_class(name))
