"""`drop`: leaves fields out of the graph."""

from squashage.model import pointers
from squashage.operations.operation import Operation, Refiner
from squashage.schemas import keywords
from squashage.schemas.editing import Field


class Drop(Operation):
    key = "drop"
    settings = list[str]

    def refine(self, refiner: Refiner, said: list[str]) -> None:
        for name in said:
            *way, key = steps = pointers.without_last_stars(pointers.parse_field(name, self.key))
            if refiner.exists(name):
                dropped = refiner.fields(steps)
                for field in dropped:
                    field.remove()
            else:
                # No record had it when the draft was made. One in next month's dump may.
                dropped = [Field(holder, key) for holder in refiner.holders_at(tuple(way))]
            for holder, key in dropped:
                holder[keywords.DROPPED] = sorted({*holder.get(keywords.DROPPED, ()), key})
