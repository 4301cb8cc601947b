"""`promoteIri`: makes texts IRIs."""

from collections.abc import Iterator

from squashage.operations.operation import Effect, Mark, Operation, Refiner, View, Vocabulary
from squashage.schemas import keywords


class PromoteIri(Operation):
    key = "promoteIri"
    settings = list[str]

    def refine(self, refiner: Refiner, said: list[str]) -> None:
        for _, field in refiner.each(said):
            field.schema.update({keywords.IRI: True, "format": "iri"})

    def field_marks(self, view: View, vocabulary: Vocabulary) -> Iterator[Mark]:
        # Induction annotates the candidates too, but gives them no format.
        is_promoted = view.annotation(keywords.IRI) and "iri" in view.annotations("format")
        if is_promoted or view.annotation("x-jt-iriRef"):
            yield Mark((), Effect.PROMOTE, True)
