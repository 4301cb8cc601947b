"""`datatype`: gives a field's values a datatype."""

from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from squashage.config.section import Section
from squashage.operations.effects import Conversion
from squashage.operations.operation import Effect, Mark, PerField, Refiner, Text, Vocabulary
from squashage.rdf.datatypes import Retyping
from squashage.rdf.namespaces import XSD
from squashage.rdf.triples import Term


class LongForm(Section):
    """For a value that must be worked out first."""

    type: Text
    source: Text | None = msgspec.field(name="from", default=None)


class Retyped(Conversion):
    """Respells a value only as far as its datatype needs."""

    warning = "DATATYPE_NOT_APPLIED"

    def __init__(self, said: str | LongForm, expand: Callable[[str], str], place: str) -> None:
        said = LongForm(said) if isinstance(said, str) else said
        self.datatype = expand(said.type)
        self.source = said.source
        self.reads_digits = self.datatype == f"{XSD}integer" and said.source is None
        self._retyping = Retyping(self.datatype, said.source, place)

    def term(self, value: Any, holder: dict[str, Any], key: str | None) -> Term | None:
        return self._retyping.term(value)


class Datatype(PerField):
    key = "datatype"
    settings = dict[str, Text | LongForm]
    warnings = {
        Retyped.warning: "Values are not valid for their 'datatype', and stay as they were: "
        "{fields}."
    }

    def check(self, refiner: Refiner, field: str, said: str | LongForm) -> None:
        Retyped(said, refiner.iri, f"datatype.{field}")

    def mark(self, field: str, said: str | LongForm, vocabulary: Vocabulary) -> Iterator[Mark]:
        yield Mark.at(field, Effect.CONVERSION, Retyped(said, vocabulary.expand, self.key))
