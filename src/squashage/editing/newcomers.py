"""Which of a dump's tables the config has no place for.

No list of last month's files is kept, so this goes by their records. In doubt a table counts as
old: to class it anew would change its IRIs.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from squashage.editing.census import Contents, Table
from squashage.editing.earlier import Earlier
from squashage.model.record import GENERIC
from squashage.survey.classes.naming import name_of
from squashage.survey.layouts.parts import Part


class Newcomers:
    """A census, held against what the config knew."""

    def __init__(self, census: Mapping[Table, Contents], earlier: Earlier) -> None:
        self._census = census
        self._earlier = earlier
        self._by_file: dict[str, list[Contents]] = defaultdict(list)
        self._classes_at_home: set[str] = set()
        """Those that still have a table of their own shape."""
        for table, contents in census.items():
            self._by_file[table.file].append(contents)
            self._classes_at_home.update(
                name for name in contents.classes if not earlier.is_unlike(name, contents.keys)
            )

    def new_files(self, parts: Sequence[Part]) -> set[str]:
        """Those in which no record has a class that the config knew."""
        new: set[str] = set()
        for group in dict.fromkeys(part.group for part in parts):
            tables = {f.name: self._by_file[f.name] for f in group.files if f.name in self._by_file}
            # One odd file among its like has changed, and is not of another class.
            if all(self._is_misplaced(one) for own in tables.values() for one in own):
                new.update(tables)
            new.update(name for name, own in tables.items() if all(map(self._is_new, own)))
        return new

    def needs_a_class(self, part: Part) -> bool:
        tables = self._tables_of(part)
        return any(one.keys for one in tables) and all(
            self._has_no_class(one) or self._is_misplaced(one) for one in tables
        )

    def doubts(self, parts: Sequence[Part], dump: str) -> Iterator[str]:
        """What may be new, or may be just as its user wants it."""
        names = {part: name_of(part, dump, is_alone=False) for part in parts}
        namesakes = {name.text for name in names.values()}
        for part, name in names.items():
            file, tables = part.group.files[0].name, self._tables_of(part)
            classes = {class_name for one in tables for class_name in one.classes}
            if part.group.is_listing or any(one.says_its_class for one in tables):
                continue
            if not tables and part.spot.steps and file in self._by_file:
                yield (
                    f"{file} has a table at {part.spot.pointer} that is not read. To read it, "
                    "add that pointer to input.records, and update again."
                )
            elif not classes and any(one.keys for one in tables):
                yield (
                    f"The records of {file} stay Generic, since the schemas already describe them "
                    "so. To class them, add a pattern to classification.sourcePath, and update "
                    "again."
                )
            elif len(classes) == 1 and name.says and classes <= namesakes - {name.text}:
                yield (
                    f"The records of {file} stay in the class {min(classes)}, whose fields they "
                    f"have. To make them {name.text}, add a pattern with a higher priority to "
                    "classification.sourcePath, and update again."
                )

    def _tables_of(self, part: Part) -> list[Contents]:
        tables = (Table(file.name, part.spot.pointer) for file in part.group.files)
        return [self._census[table] for table in tables if table in self._census]

    def _is_new(self, table: Contents) -> bool:
        if table.classes:
            return table.classes.isdisjoint(self._earlier.classes)
        return self._has_no_class(table)

    def _has_no_class(self, table: Contents) -> bool:
        was_generic = bool(table.keys) and table.keys <= self._earlier.keys(GENERIC)
        return not (table.classes or table.says_its_class or was_generic)

    def _is_misplaced(self, table: Contents) -> bool:
        """A dump of one class has a pattern that takes every file, a new `posts.json` too."""
        if table.says_its_class or len(table.classes) != 1:
            return False
        (name,) = table.classes
        is_at_home_elsewhere = name in self._classes_at_home and name != GENERIC
        return is_at_home_elsewhere and self._earlier.is_unlike(name, table.keys)
