"""`rename`: gives fields other names."""

from squashage.operations.operation import Operation, Refiner, Text
from squashage.schemas import keywords
from squashage.schemas.editing import Field


class Rename(Operation):
    key = "rename"
    settings = dict[str, Text]

    def refine(self, refiner: Refiner, said: dict[str, str]) -> None:
        # All are found before any moves, so that a parent and its child can both be renamed.
        for name, field in list(refiner.each(said)):
            _rename(field, said[name])


def _rename(field: Field, name: str) -> None:
    holder = field.holder
    if field.key not in holder["properties"]:
        return
    if name in holder["properties"]:
        field.schema[keywords.NAME] = name
        return
    was_required = field.key in holder.get("required", ())
    holder["properties"][name] = field.remove() | {keywords.SOURCE_KEY: field.key}
    if was_required:
        holder["required"] = sorted([*holder["required"], name])
