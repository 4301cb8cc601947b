"""A graph's things as a table for each class, and its links as one more."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import Raw

from squashage.graphs.graph_files import instance_base_of, prefixes_of
from squashage.graphs.reports import report_of
from squashage.model.values import encode
from squashage.rdf.namespaces import CORE
from squashage.viewer.classes import Group, groups_of
from squashage.viewer.folding import Fields, RecordFolder, Value
from squashage.viewer.names import Names
from squashage.viewer.nesting import owners
from squashage.viewer.reading import read_statements
from squashage.viewer.statements import LABEL, Text

IRI = "iri"
_EDGE_COLUMNS = ("source", "source_class", "field", "target", "target_class")
_NUMBERS = ("decimal", "double", "float", "long", "int", "short", "byte", "integer")
_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")

Row = dict[str, Text]


class Table(NamedTuple):
    """A cell is a literal. A link is its target's IRI, and several values are a JSON array."""

    name: str | None
    """Of its class. The table of edges has none."""
    columns: list[str]
    rows: list[Row]


class GraphTables:
    """Holds the whole graph, and makes one table at a time."""

    def __init__(self, graph: str) -> None:
        self._statements = statements = read_statements(graph)
        self._names = Names(prefixes_of(graph), instance_base_of(graph))
        owner, reported = owners(statements), report_of(graph).get("classes")
        classes = reported if isinstance(reported, dict) else ()
        standing = (node for node, root in owner.items() if node == root)
        self._group_of = groups_of(standing, statements, self._names, classes)
        self._roots = sorted(self._group_of, key=lambda root: (len(root), root))
        numbers = {root: number for number, root in enumerate(self._roots)}
        self._folder = RecordFolder(statements, owner, numbers, self._names)
        self._edges: dict[tuple[str, str, str], None] = {}

    def _class_name(self, group: Group) -> str:
        return self._names.of_term(group.iri) if group.iri else "Untyped"

    def tables(self) -> Iterator[Table]:
        members = defaultdict(list)
        for root in self._roots:
            members[self._group_of[root]].append(root)
        for group in sorted(members, key=lambda one: (self._class_name(one), one)):
            rows = [self._row(root, group) for root in members[group]]
            columns = dict.fromkeys(column for row in rows for column in row)
            yield Table(self._class_name(group), list(columns), rows)
        yield Table(None, list(_EDGE_COLUMNS), list(map(self._edge, self._edges)))

    def _edge(self, edge: tuple[str, str, str]) -> Row:
        source, field, target = edge
        classes = [self._class_name(self._group_of[end]) for end in (source, target)]
        cells = (source, classes[0], field, target, classes[1])
        return {column: Text(cell, "") for column, cell in zip(_EDGE_COLUMNS, cells, strict=True)}

    def _row(self, root: str, group: Group) -> Row:
        fields = self._folder.fold(root).fields
        row = {IRI: Text(root, "")}
        others = [
            one for one in self._statements.types(root) if one not in (group.iri, f"{CORE}Thing")
        ]
        if others:
            row["rdf:type"] = self._cell(list(map(self._names.of_term, others)))
        self._add(row, "", fields)
        label = self._statements.about[root].get(LABEL, ())[:1]
        if (
            label
            and isinstance(label[0], Text)
            and label[0].value not in {c.value for c in row.values()}
        ):
            row.setdefault("rdfs:label", label[0])
        self._note_edges(root, "", [{"fields": fields}])
        return row

    def _add(self, row: Row, lead: str, fields: Fields) -> None:
        """An object's members get columns of their own, such as `address.city`."""
        for name, values in fields:
            only = values[0] if len(values) == 1 else None
            if isinstance(only, dict) and "fields" in only and "map" not in only:
                self._add(row, f"{lead}{name}.", only["fields"])
                continue
            column = lead + name
            while column in row:
                column += "_"
            row[column] = self._cell(values)

    def _cell(self, values: list[Value]) -> Text:
        only = values[0] if len(values) == 1 else None
        if isinstance(only, Text) and not only.kind.startswith("@"):
            return only
        plain = self._as_json(values)
        return Text(plain, "") if isinstance(plain, str) else Text(encode(plain).decode(), "JSON")

    def _as_json(self, values: list[Value]) -> Any:
        plain = list(map(self._plain, values))
        return plain[0] if len(plain) == 1 else plain

    def _plain(self, value: Value) -> Any:
        if isinstance(value, str | int):
            return value if isinstance(value, str) else self._roots[value]
        if isinstance(value, Text):
            return _literal_as_json(value)
        if "list" in value:
            items = value["list"]
            by_position = dict(
                zip(value.get("positions") or range(1, len(items) + 1), items, strict=True)
            )
            if (
                len(by_position) < len(items)
                or max(by_position, default=0) > 100 * len(items) + 1000
            ):
                return list(map(self._plain, items))
            places = range(1, max(by_position, default=0) + 1)
            return [self._plain(by_position[at]) if at in by_position else None for at in places]
        if "fields" in value:
            return {name: self._as_json(inner) for name, inner in value["fields"]}
        return value["iri"]

    def _note_edges(self, root: str, path: str, values: list[Value]) -> None:
        for value in values:
            if isinstance(value, int):
                self._edges[root, path, self._roots[value]] = None
            elif isinstance(value, dict):
                self._note_edges(root, path, value.get("list", []))
                for name, inner in value.get("fields", ()):
                    step = "*" if "map" in value else name
                    self._note_edges(root, f"{path}.{step}" if path else step, inner)


def _literal_as_json(literal: Text) -> Any:
    if literal.kind.startswith("@"):
        return {literal.kind[1:]: literal.value}
    if literal.kind == "boolean":
        return literal.value in ("true", "1")
    if literal.kind.lower().endswith(_NUMBERS) and _JSON_NUMBER.fullmatch(literal.value):
        return Raw(literal.value.encode())
    return literal.value
