"""`rdfsLabel` and `rdfsComment`: say a field as a label or a comment too."""

from collections.abc import Iterator

from squashage.model import pointers
from squashage.operations.operation import Effect, Mark, Operation, Refiner, View, Vocabulary
from squashage.rdf.triples import COMMENT, LABEL


class RdfsLabel(Operation):
    key = "rdfsLabel"
    settings = str
    predicate = LABEL

    def refine(self, refiner: Refiner, said: str) -> None:
        if refiner.exists(said):
            refiner.schema[self.keyword] = pointers.spell(pointers.parse_field(said))

    def marks(self, view: View, vocabulary: Vocabulary) -> Iterator[Mark]:
        if field := view.annotation(self.keyword):
            yield Mark.at(field, Effect.ALSO, self.predicate)


class RdfsComment(RdfsLabel):
    key = "rdfsComment"
    predicate = COMMENT
