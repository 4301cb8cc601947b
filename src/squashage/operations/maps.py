"""`map` and `record`: whether an object's keys are data or predicates."""

from squashage.operations.operation import Operation, Refiner
from squashage.operations.refiner import make_map
from squashage.schemas import keywords


class Map(Operation):
    key = "map"
    settings = list[str]

    def refine(self, refiner: Refiner, said: list[str]) -> None:
        for holder in refiner.each_of_kind(said, "object"):
            make_map(holder)


class Record(Operation):
    key = "record"
    settings = list[str]

    def refine(self, refiner: Refiner, said: list[str]) -> None:
        for holder in refiner.each_of_kind(said, "object"):
            holder[keywords.MAP] = False
