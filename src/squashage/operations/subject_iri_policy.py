"""`subjectIriPolicy`: gives a class its own way to name records, in the place of the config's."""

import msgspec

from squashage.config.model import ClassPolicy
from squashage.config.section import as_list
from squashage.operations.operation import Operation, Refiner
from squashage.schemas import keywords


class SubjectIriPolicy(Operation):
    key = "subjectIriPolicy"
    settings = ClassPolicy

    def refine(self, refiner: Refiner, said: ClassPolicy) -> None:
        for pointer in filter(None, (*as_list(said.pointer), said.fallback)):
            refiner.check_in_record(pointer)
        refiner.schema[keywords.SUBJECT] = msgspec.to_builtins(said)
