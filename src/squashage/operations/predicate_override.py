"""`predicateOverride`: writes fields with another vocabulary's predicates."""

from collections.abc import Iterator

from squashage.operations.operation import Effect, Mark, PerField, Refiner, Text, View, Vocabulary


class PredicateOverride(PerField):
    key = "predicateOverride"
    settings = dict[str, Text]

    def check(self, refiner: Refiner, field: str, said: str) -> None:
        refiner.iri(said)

    def mark(self, field: str, said: str, vocabulary: Vocabulary) -> Iterator[Mark]:
        yield Mark.at(field, Effect.PREDICATE, vocabulary.expand(said))

    def field_marks(self, view: View, vocabulary: Vocabulary) -> Iterator[Mark]:
        if predicate := view.annotation("x-jt-predicate"):
            yield Mark((), Effect.PREDICATE, vocabulary.expand(predicate))
