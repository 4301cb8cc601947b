"""`noValue`: texts that stand for `null` in a field."""

from collections.abc import Iterator

from squashage.operations.operation import Effect, Mark, PerField, Vocabulary


class NoValue(PerField):
    key = "noValue"
    settings = dict[str, list[str]]

    def mark(self, field: str, said: list[str], vocabulary: Vocabulary) -> Iterator[Mark]:
        return (Mark.at(field, Effect.NO_VALUE, text) for text in said)
