"""`itemKey`: names an array's nodes by a field, and not by their positions."""

from collections.abc import Iterator

from squashage.model import pointers
from squashage.operations.operation import Effect, Mark, PerField, Refiner, Text, Vocabulary


class ItemKey(PerField):
    key = "itemKey"
    settings = dict[str, Text]

    def check(self, refiner: Refiner, field: str, said: str) -> None:
        refiner.check_key(pointers.parse_field(field), said, f"in {field!r}")

    def mark(self, field: str, said: str, vocabulary: Vocabulary) -> Iterator[Mark]:
        yield Mark.at(field, Effect.ITEM_KEY, pointers.parse_field(said))
