"""`classification.reclass`: renames, merges and splits the classes that the classifiers gave."""

from collections.abc import Sequence
from typing import Any

from squashage.config.classification import Reclass
from squashage.errors import ConfigError
from squashage.model import pointers
from squashage.model.pointers import ABSENT
from squashage.model.values import text_of
from squashage.text.names import class_name


class Reclassing:
    """The steps, each of which sees what the ones before it have made."""

    def __init__(self, steps: Sequence[Reclass]) -> None:
        self._steps: list[tuple[str, pointers.Steps | None, dict[str, str]]] = []
        for number, step in enumerate(steps):
            if isinstance(step.to, str) == (step.pointer is not None):
                cause, place = "'from' and 'to' do not fit", f"classification.reclass[{number}]"
                fix = "Give 'to' one class and no 'from', or give it a class for each value."
                raise ConfigError("CONFIG_INVALID", cause, place, fix)
            names = {"": step.to} if isinstance(step.to, str) else step.to
            self._steps.append(
                (
                    class_name(step.class_name),
                    pointers.parse(step.pointer) if step.pointer else None,
                    {value: class_name(name) for value, name in names.items()},
                )
            )

    def class_of(self, name: str, record: Any) -> str:
        for earlier, field, names in self._steps:
            if earlier == name:
                value = "" if field is None else pointers.resolve(record, field)
                if value is not ABSENT and type(value) not in (dict, list):
                    name = names.get(text_of(value), name)
        return name

    def heirs(self) -> dict[str, list[str]]:
        """For each class that a step names, all that its records may end up in."""
        heirs: dict[str, list[str]] = {}
        for earlier, field, names in reversed(self._steps):
            next_ones = [*names.values(), *[earlier] * (field is not None)]
            ends = (end for name in next_ones for end in heirs.get(name, [name]))
            heirs[earlier] = list(dict.fromkeys(ends))
        return heirs
