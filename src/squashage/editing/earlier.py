"""What the dump had when its schemas were made. The drafts are the record of that."""

from collections.abc import Iterable, Iterator

from squashage.editing.project import Project
from squashage.model.pointers import ANY, ANY_DEPTH, Steps
from squashage.model.reachable import reachable
from squashage.model.record import GENERIC
from squashage.refining.folder import is_extracted
from squashage.schemas.keywords import Schema


class Earlier:
    """The classes that a config knows, and the fields that their records were seen to have."""

    def __init__(self, project: Project) -> None:
        self.classes = {*project.catalogue().classes, *project.settings.class_map, GENERIC}
        self.drafts = dict(project.drafts)
        self._by_id = {draft.get("$id"): draft for draft in self.drafts.values()}
        self._by_class = {
            draft.get("title"): draft
            for name, draft in self.drafts.items()
            if not is_extracted(name)
        }

    def keys(self, class_name: str) -> set[str]:
        return set(self._by_class.get(class_name, {}).get("properties", ()))

    def is_unlike(self, class_name: str, keys: set[str]) -> bool:
        """Whether records with these keys share no more than half with those of the class."""
        draft = self._by_class.get(class_name)
        if draft is None or keys <= self.keys(class_name):
            return False
        return 2 * len(keys & self.keys(class_name)) <= len(keys.union(draft.get("required", ())))

    def had(self, class_name: str, steps: Steps) -> bool:
        """Whether some record had a value here. A known class with no draft may have had any."""
        if class_name not in self.classes:
            return False
        if class_name not in self._by_class:
            return True
        places = [self._by_class[class_name]]
        for step in steps:
            if step == ANY_DEPTH:
                places = reachable(places, lambda place: self._inside([place], ANY))
            else:
                places = self._inside(places, step)
        # A field that was always null has the empty schema.
        return any(places)

    def _inside(self, places: Iterable[Schema], step: str) -> list[Schema]:
        found = []
        for schema in self._branches(places):
            properties = schema.get("properties", {})
            if step == ANY:
                found += [*properties.values(), schema.get("items")]
            found += [properties.get(step), schema.get("additionalProperties")]
        return [schema for schema in found if isinstance(schema, dict)]

    def _branches(self, places: Iterable[Schema]) -> Iterator[Schema]:
        for schema in places:
            yield self._by_id.get(schema["$ref"], {}) if "$ref" in schema else schema
            yield from self._branches(schema.get("anyOf", ()))
