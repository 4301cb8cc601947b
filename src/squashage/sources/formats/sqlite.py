"""SQLite. Each table is a file inside the database, with the keys that it declares."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from squashage.sources.files import Declared, ForeignKey, InputFile
from squashage.sources.formats.format import Format, Source, table_file

_MAGIC = b"SQLite format 3\0"
# The tables in which a text index or an R-tree keeps itself.
_OF_A_VIRTUAL_TABLE = {
    "fts5": "data idx content docsize config",
    "fts[34]": "content docsize segments segdir stat",
    "rtree|geopoly": "node parent rowid",
}


class Sqlite(Format):
    endings = (".sqlite", ".sqlite3", ".db")

    def read(self, source: Source) -> list[InputFile]:
        rest = source.blocks()
        head = next(rest, b"")
        blocks = chain([head], rest)
        if source.name.lower().endswith(".db") and not head.startswith(_MAGIC):
            # Many programs call their files so, and some of them write JSON.
            if head.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"{", b"["):
                return source.json(blocks)
            source.warn("DATABASE_NOT_READ", 1, f"{source.name} is not SQLite")
            return []
        if source.path and not source.compression:
            return _tables_of(source.path, source)
        with source.spool.copy_of(blocks) as copy:
            return _tables_of(copy.name, source)


@contextmanager
def _opened(path: str) -> Iterator[Any]:
    import sqlite3

    real = os.path.realpath(path)
    is_in_use = any(os.path.exists(real + ending) for ending in ("-wal", "-journal"))
    # Even a read-only connection leaves files beside a database, unless it is told of no writer.
    how = "mode=ro" if is_in_use else "immutable=1"
    with closing(sqlite3.connect(f"{Path(real).as_uri()}?{how}", uri=True)) as database:
        # A text that is not UTF-8 then costs only its row.
        database.text_factory = lambda text: text.decode(errors="surrogateescape")
        database.execute("PRAGMA trusted_schema = OFF")
        database.execute("BEGIN")
        yield database


def _tables_of(path: str, source: Source) -> list[InputFile]:
    files = []
    with _opened(path) as database:
        listed = database.execute(
            "SELECT name, sql FROM sqlite_master "
            "WHERE type = 'table' AND name NOT LIKE 'sqlite!_%' ESCAPE '!' ORDER BY name"
        ).fetchall()
        virtual = {name: sql for name, sql in listed if sql.upper().startswith("CREATE VIRTUAL")}
        inner = {
            f"{name}_{ending}"
            for module, endings in _OF_A_VIRTUAL_TABLE.items()
            for name, sql in virtual.items()
            if re.search(rf"(?i)\bUSING\W+({module})", sql)
            for ending in endings.split()
        }
        # A virtual table is an index of others, unless it has a table of its own for its rows.
        with_rows = {
            name.removesuffix("_content") for name, _ in listed if name.endswith("_content")
        }
        indexes = [name for name in virtual if name not in with_rows]
        for name in indexes:
            source.warn("DATABASE_NOT_READ", 1, f"{source.name} has the virtual table {name}")
        names = [name for name, _ in listed if name not in inner and name not in indexes]
        tables = {name.lower(): _Table(database, name) for name in names}
        for table in tables.values():
            foreign_keys = tuple(table.foreign_keys(tables, source.name))
            files += source.table(table.rows(), Declared(table.name, table.key, foreign_keys))
    return files


class _Table:
    """To SQLite, names are the same in any letter case."""

    def __init__(self, database: Any, name: str) -> None:
        self._database, self.name = database, name
        columns = self._ask("SELECT name, type, pk FROM pragma_table_xinfo(?) WHERE hidden != 1")
        self._spelt = {column.lower(): column for column, _, _ in columns}
        self._booleans = [column for column, kind, _ in columns if kind.upper().startswith("BOOL")]
        self.key = tuple(column for column, _, at in sorted(columns, key=lambda c: c[2]) if at)

    def _ask(self, query: str) -> list[Any]:
        return list(self._database.execute(query, [self.name]))

    def foreign_keys(self, tables: dict[str, "_Table"], database: str) -> Iterator[ForeignKey]:
        """But for those that name a table or a column that is not there, as SQLite lets them."""
        parts = defaultdict(list)
        query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY -id, seq'
        for number, target, column, by in self._ask(query):
            parts[number, target.lower()].append((self._spelt.get(column.lower(), ""), by))
        for (_, name), pairs in parts.items():
            if target := tables.get(name):
                columns, named = zip(*pairs, strict=True)
                by = tuple(target._spelt.get(one.lower(), "") for one in named if one) or target.key
                if len(by) == len(columns) and all(by + columns):
                    yield ForeignKey(columns, table_file(database, target.name), by)

    def rows(self) -> Iterator[dict[str, Any]]:
        quoted = self.name.replace('"', '""')
        rows = self._database.execute(f'SELECT * FROM "{quoted}" NOT INDEXED')
        names = [column[0] for column in rows.description]
        for row in rows:
            record = dict(zip(names, row, strict=True))
            for name in self._booleans:
                if type(record[name]) is int and record[name] in (0, 1):
                    record[name] = bool(record[name])
            yield record
