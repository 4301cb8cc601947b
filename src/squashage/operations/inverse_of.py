"""`inverseOf`: for each edge of a field, adds one back."""

from collections.abc import Iterator

from squashage.operations.operation import Effect, Mark, PerField, Text, Vocabulary
from squashage.rdf.namespaces import OWL


class InverseOf(PerField):
    key = "inverseOf"
    settings = dict[str, Text]

    def mark(self, field: str, said: str, vocabulary: Vocabulary) -> Iterator[Mark]:
        inverse = vocabulary.named_predicate(said)
        yield Mark.at(field, Effect.INVERSE, inverse)
        yield Mark.at(field, Effect.AXIOM, (f"{OWL}inverseOf", inverse))
