"""`arrayEnumIri`: makes each of a field's values a term of a class."""

from collections.abc import Iterator

from squashage.model import pointers
from squashage.operations.operation import Effect, Mark, PerField, Refiner, Text, Vocabulary


class ArrayEnumIri(PerField):
    key = "arrayEnumIri"
    settings = dict[str, Text]

    def check(self, refiner: Refiner, field: str, said: str) -> None:
        refiner.class_named(said)

    def mark(self, field: str, said: str, vocabulary: Vocabulary) -> Iterator[Mark]:
        steps = pointers.without_last_stars(pointers.parse_field(field))
        yield Mark(steps, Effect.TERM, vocabulary.term_class(said))
