"""Which of a dump's tables the config has no place for.

No list of last month's files is kept, so this goes by their records. In doubt a table counts as
old: to class it anew would change its IRIs.
"""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from squashage.editing.census import Contents, FileTable
from squashage.editing.earlier import Earlier
from squashage.model.record import GENERIC
from squashage.survey.classes.naming import names_of
from squashage.survey.layouts.tables import Table


class Newcomers:
    """A census, held against what the config knew."""

    def __init__(self, census: Mapping[FileTable, Contents], earlier: Earlier) -> None:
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

    def new_files(self, tables: Sequence[Table]) -> set[str]:
        """Those in which no record has a class that the config knew."""
        new: set[str] = set()
        for group in dict.fromkeys(table.group for table in tables):
            found = {f.name: self._by_file[f.name] for f in group.files if f.name in self._by_file}
            # One odd file among its like has changed, and is not of another class.
            if all(self._is_misplaced(one) for own in found.values() for one in own):
                new.update(found)
            new.update(name for name, own in found.items() if all(map(self._is_new, own)))
        return new

    def needs_a_class(self, table: Table) -> bool:
        found = self._tables_of(table)
        return any(one.keys for one in found) and all(
            self._has_no_class(one) or self._is_misplaced(one) for one in found
        )

    def doubts(self, tables: Sequence[Table], dump: str) -> Iterator[str]:
        """What may be new, or may be just as its user wants it."""
        names = names_of(tables, dump, is_alone=False)
        namesakes = {name.text for name in names.values()}
        for table, name in names.items():
            file, found = table.group.files[0].name, self._tables_of(table)
            classes = {class_name for one in found for class_name in one.classes}
            if table.group.is_listing or any(one.says_its_class for one in found):
                continue
            if not found and table.steps and not table.parent and file in self._by_file:
                yield (
                    f"{file} has a table at {table.pointer} that is not read. To read it: "
                    f"squashage edit records {shlex.quote(table.pointer)}"
                )
            elif not classes and any(one.keys for one in found):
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

    def _tables_of(self, table: Table) -> list[Contents]:
        found = (FileTable(file.name, table.pointer) for file in table.group.files)
        return [self._census[one] for one in found if one in self._census]

    def _is_new(self, contents: Contents) -> bool:
        if contents.classes:
            return contents.classes.isdisjoint(self._earlier.classes)
        return self._has_no_class(contents)

    def _has_no_class(self, contents: Contents) -> bool:
        was_generic = bool(contents.keys) and contents.keys <= self._earlier.keys(GENERIC)
        return not (contents.classes or contents.says_its_class or was_generic)

    def _is_misplaced(self, contents: Contents) -> bool:
        """A dump of one class has a pattern that takes every file, a new `posts.json` too."""
        if contents.says_its_class or len(contents.classes) != 1:
            return False
        (name,) = contents.classes
        is_at_home_elsewhere = name in self._classes_at_home and name != GENERIC
        return is_at_home_elsewhere and self._earlier.is_unlike(name, contents.keys)
