"""`valueIris`: writes a field's values as the IRIs that a table gives them."""

from collections.abc import Iterator, Mapping
from typing import Any

from squashage.model.values import text_of
from squashage.operations.effects import Conversion
from squashage.operations.operation import Effect, Mark, PerField, Refiner, Text, Vocabulary
from squashage.rdf.triples import Term


class LookedUp(Conversion):
    """A number or a boolean is looked up as JSON spells it."""

    datatype = ""
    warning = "VALUE_IRI_MISSING"

    def __init__(self, iris: Mapping[str, bytes]) -> None:
        self._iris = iris

    def term(self, value: Any, holder: dict[str, Any], key: str | None) -> Term | None:
        return self._iris.get(text_of(value))


class ValueIris(PerField):
    key = "valueIris"
    settings = dict[str, dict[str, Text]]
    warnings = {
        LookedUp.warning: "Values are not listed in 'valueIris', and stay as they were: {fields}."
    }

    def check(self, refiner: Refiner, field: str, said: dict[str, str]) -> None:
        for name in said.values():
            refiner.iri(name)

    def mark(self, field: str, said: dict[str, str], vocabulary: Vocabulary) -> Iterator[Mark]:
        iris = {value: vocabulary.expand(name).encode() for value, name in said.items()}
        yield Mark.at(field, Effect.CONVERSION, LookedUp(iris))
