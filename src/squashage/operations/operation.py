"""What an operation is.

It acts twice. `refine` writes what the user said into the class's final schema. Each worker then
reads that back with `marks`, which says what the engine and the ontology are to do.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec

from squashage.config.checking import convert
from squashage.config.section import Text
from squashage.operations.effects import Effect, Mark
from squashage.operations.refiner import Refiner
from squashage.schemas.view import View
from squashage.schemas.vocabulary import Vocabulary

# What most operations need, so that their files import it from here.
__all__ = ["Effect", "Mark", "Operation", "PerField", "Refiner", "Text", "View", "Vocabulary"]


class Operation:
    """One key of a refinement file. A subclass fills in the methods that it needs."""

    key: str
    settings: Any
    """The type of the key's value. The file is checked against it."""
    warnings: Mapping[str, str] = {}
    """The report's text for the `warning` of each of its conversions and statements."""
    keyword: str
    """Its annotation in a final. Unless it is set, `inverseOf` has `x-squashage-inverse-of`."""

    def __init_subclass__(cls) -> None:
        if "key" in vars(cls) and "keyword" not in vars(cls):
            cls.keyword = "x-squashage-" + re.sub(r"(?=[A-Z])", "-", cls.key).lower()

    def refine(self, refiner: Refiner, said: Any) -> None:
        """Checks what was said against the class's fields, and changes the class's schema."""

    def marks(self, view: View, vocabulary: Vocabulary) -> Iterable[Mark]:
        """From the annotations on a class and its ancestors."""
        return ()

    def field_marks(self, view: View, vocabulary: Vocabulary) -> Iterable[Mark]:
        """From the annotations on one field."""
        return ()


class PerField(Operation):
    """The usual kind: its value is an object with a setting for each field that it names."""

    def check(self, refiner: Refiner, field: str, said: Any) -> None:
        """May warn, or raise a `ConfigError`. That the field exists has been checked."""

    def mark(self, field: str, said: Any, vocabulary: Vocabulary) -> Iterable[Mark]:
        raise NotImplementedError

    def refine(self, refiner: Refiner, said: dict[str, Any]) -> None:
        kept = {field: setting for field, setting in said.items() if refiner.exists(field)}
        if kept:
            refiner.schema[self.keyword] = msgspec.to_builtins(kept)
        for field, setting in kept.items():
            self.check(refiner, field, setting)

    def marks(self, view: View, vocabulary: Vocabulary) -> Iterator[Mark]:
        for annotation in view.annotations(self.keyword):
            for field, setting in convert(annotation, self.settings, self.keyword).items():
                yield from self.mark(field, setting, vocabulary)
