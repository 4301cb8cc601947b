"""What one class's refinement says of its fields.

Most operations name a field as it was renamed. Here each is named as the dump has it.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, get_origin

from squashage.editing.project import Project
from squashage.model import pointers
from squashage.model.pointers import ANY, ANY_DEPTH, Steps, keys_in
from squashage.operations import OPERATIONS
from squashage.rdf.namespaces import RDFS
from squashage.schemas.editing import values_of
from squashage.survey.doubts.asking import Taken
from squashage.text.names import known_name
from squashage.text.templates import pointers_in

POLICY = "subjectIriPolicy"
_BEFORE_RENAMING = ("drop", "rename")
_KINDS = {
    one.key: get_origin(one.settings) or one.settings
    for one in OPERATIONS
    if one.settings in (str, list[str]) or get_origin(one.settings) is dict
    if one.key != "parents"
}
"""The operations that name fields: one, a list of them, or a dict with a setting for each."""


class Line(NamedTuple):
    """One operation on one field."""

    operation: str
    steps: Steps
    setting: Any = None


def lies_in(steps: Steps, place: Steps) -> bool:
    """Or is it."""
    return keys_in(steps)[: len(keys_in(place))] == keys_in(place)


def inside(steps: Steps, place: Steps) -> Steps:
    """The way on from a place that it lies in, or from each row there."""
    cut = next(n for n in range(len(steps) + 1) if keys_in(steps[:n]) == keys_in(place))
    while steps[cut : cut + 1] == (ANY,):
        cut += 1
    return steps[cut:]


class ClassLines:
    def __init__(self, project: Project, name: str) -> None:
        self.name = name
        self._project = project
        self.document = project.refinement(name)

    def field(self, typed: str) -> Steps:
        """From a name or a pointer, with or without its `*`, as in the graph or in the dump."""
        editor = self._project.fields_of(self.name)
        way: Steps = ()
        steps: Steps = ()
        for step in self._as_in_dump(pointers.parse_field(typed)):
            here = editor.schemas_at(way)
            is_a_position = pointers.is_index(step) and any("items" in one for one in here)
            if step in (ANY, ANY_DEPTH) or is_a_position:
                way, steps = (*way, ANY if is_a_position else step), (*steps, step)
                continue
            while not _keys_of(here) and any(map(values_of, here)):
                way, steps = (*way, ANY), (*steps, ANY)
                here = editor.schemas_at(way)
            place = f"{self.name} {pointers.spell(steps)}".strip()
            key = known_name(step, _keys_of(editor.objects_at(way)), "field", place)
            way, steps = (*way, key), (*steps, key)
        return steps

    def has(self, steps: Steps) -> bool:
        way = tuple(ANY if pointers.is_index(step) else step for step in steps)
        editor = self._project.fields_of(self.name)
        return editor.check(steps) is None or editor.check(way) is None

    @property
    def policy(self) -> dict[str, Any]:
        """Its own, or else the config's."""
        own = self.document.get(POLICY)
        shared = self._project.config.get("subjectIri") or {}
        keys = ("from", "fallback", "sanitize", "scope")
        return {key: shared[key] for key in keys if key in shared} if own is None else dict(own)

    @property
    def label(self) -> list[Steps]:
        fields = map(pointers.parse, Taken({}, {self.name: self.document.value}).label(self.name))
        return list(map(self._as_in_dump, fields) if self.document.get("rdfsLabel") else fields)

    def name_of(self, steps: Steps) -> str:
        """In the graph."""
        return self._as_renamed(steps)[-1]

    def lines(self) -> list[Line]:
        return [line for _, line in self._placed()]

    def is_dropped(self, steps: Steps) -> bool:
        return any(lies_in(steps, one.steps) for one in self.lines() if one.operation == "drop")

    def put(self, line: Line) -> None:
        """In the place of what that operation said of the field."""
        operation, steps, setting = line
        if operation == "rename":
            self._rename(steps, setting)
            return
        self.take(steps, operation)
        named = steps if operation in _BEFORE_RENAMING else self._as_renamed(steps)
        if _KINDS[operation] is dict:
            self.document.put([operation, pointers.spell(named)], setting)
        elif _KINDS[operation] is list:
            self.document.add_items([operation], [pointers.spell(named)])
        else:
            self.document.put([operation], pointers.spell(named))

    def take(self, steps: Steps, *operations: str) -> list[Line]:
        """Removes what these operations say of a field. With none, all that is said inside it."""
        taken = []
        for keys, line in reversed(list(self._placed())):
            is_its_own = line.operation in operations and keys_in(line.steps) == keys_in(steps)
            if is_its_own or (not operations and lies_in(line.steps, steps)):
                self.document.remove(keys, with_holder=True)
                taken.append(line)
        return taken[::-1]

    def remove_label(self) -> None:
        self.document.remove(["rdfsLabel"])
        for number, addition in reversed(list(enumerate(self.document.get("add") or ()))):
            if addition["predicate"] in ("rdfs:label", f"{RDFS}label"):
                self.document.remove(["add", number], with_holder=True)

    def remove_copies_of(self, place: Steps) -> None:
        """The triples that templates make of a field."""
        for number, addition in reversed(list(enumerate(self.document.get("add") or ()))):
            used = pointers_in(addition.get("text") or addition.get("iri") or "")
            if any(lies_in(pointers.parse(one), place) for one in used):
                self.document.remove(["add", number], with_holder=True)
        source = self.document.get("provenanceIri", "from")
        if source and lies_in(pointers.parse(source), place):
            self.document.remove(["provenanceIri"])

    def _placed(self) -> Iterator[tuple[list[str | int], Line]]:
        """Each with its keys in the file."""
        for operation, kind in _KINDS.items():
            said = self.document.get(operation) or kind()
            for number, name in enumerate(filter(None, [said]) if kind is str else said):
                steps = pointers.parse_field(name)
                steps = steps if operation in _BEFORE_RENAMING else self._as_in_dump(steps)
                keys = [operation, *{str: [], list: [number], dict: [name]}[kind]]
                yield keys, Line(operation, steps, said[name] if kind is dict else None)

    def _rename(self, steps: Steps, name: str) -> None:
        affected = [
            (keys, line)
            for keys, line in self._placed()
            if line.operation not in _BEFORE_RENAMING and lies_in(line.steps, steps)
        ]
        self.take(steps, "rename")
        if name != keys_in(steps)[-1]:
            self.document.put(["rename", pointers.spell(pointers.without_last_stars(steps))], name)
        for keys, line in affected:
            pointer = pointers.spell(self._as_renamed(line.steps))
            if _KINDS[line.operation] is dict:
                self.document.rename_key(keys, pointer)
            else:
                self.document.put(keys, pointer)

    def _renames(self) -> dict[Steps, str]:
        renames = self.document.get("rename") or {}
        return {keys_in(pointers.parse_field(field)): name for field, name in renames.items()}

    def _as_renamed(self, steps: Steps) -> Steps:
        renames = self._renames()
        return tuple(
            step if step == ANY else renames.get(keys_in(steps[: n + 1]), step)
            for n, step in enumerate(steps)
        )

    def _as_in_dump(self, named: Steps) -> Steps:
        keys = {(*field[:-1], name): field[-1] for field, name in self._renames().items()}
        steps: Steps = ()
        for step in named:
            steps += (keys.get((*keys_in(steps), step), step),)
        return steps


def _keys_of(schemas: list[dict[str, Any]]) -> list[str]:
    return [key for schema in schemas for key in schema.get("properties", ())]
