"""`ordered` and `unordered`: whether an array gets a sequence."""

from squashage.operations.operation import Operation, Refiner
from squashage.schemas import keywords


class Ordered(Operation):
    key = "ordered"
    settings = list[str]
    has_sequence = True

    def refine(self, refiner: Refiner, said: list[str]) -> None:
        for array in refiner.each_of_kind(said, "array"):
            array[keywords.ORDERED] = self.has_sequence


class Unordered(Ordered):
    key = "unordered"
    has_sequence = False
