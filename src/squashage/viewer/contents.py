"""What the page knows of a graph: an index that it reads at once, and values that it reads late."""

import base64
import zlib
from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple

import msgspec

from squashage.viewer.classes import ClassSummary, groups_of
from squashage.viewer.folding import FoldedRecord
from squashage.viewer.names import Names
from squashage.viewer.nesting import owners
from squashage.viewer.statements import Statements

_CHUNK_BYTES = 1 << 20
"""A click unpacks one chunk of values, so this bounds its delay."""


class Contents(NamedTuple):
    outline: dict[str, Any]
    chunks: list[str]


def packed(encoded: bytes) -> str:
    """Base64 has no character that means anything to HTML, so data cannot become markup."""
    return base64.b64encode(zlib.compress(encoded)).decode()


class _Chunks:
    def __init__(self) -> None:
        self.finished: list[str] = []
        self.starts: list[int] = []
        self._open: list[bytes] = []
        self._size = 0

    def add(self, number: int, values: object) -> None:
        if not self._open:
            self.starts.append(number)
        self._open.append(msgspec.json.encode(values))
        self._size += len(self._open[-1])
        if self._size >= _CHUNK_BYTES:
            self.close()

    def close(self) -> None:
        if self._open:
            self.finished.append(packed(b"[%b]" % b",".join(self._open)))
        self._open, self._size = [], 0


def contents_of(statements: Statements, names: Names, reported: Collection[str]) -> Contents:
    owner = owners(statements)
    standing = (node for node, root in owner.items() if node == root)
    group_of = groups_of(standing, statements, names, reported)
    sizes = Counter(group_of.values())
    groups = sorted(sizes, key=lambda group: (group.kind != "record", -sizes[group], group))
    group_numbers = {group: number for number, group in enumerate(groups)}
    roots = sorted(group_of, key=lambda root: (group_numbers[group_of[root]], len(root), root))
    numbers = {root: number for number, root in enumerate(roots)}
    class_numbers = [group_numbers[group_of[root]] for root in roots]

    summaries = [ClassSummary(group, names) for group in groups]
    chunks = _Chunks()
    field_numbers: dict[str, int] = {}
    targets, fields = [], []
    for number, root in enumerate(roots):
        record = FoldedRecord(root, statements, owner, numbers, names)
        summaries[class_numbers[number]].add(record, class_numbers)
        types = list(map(names.of_term, dict.fromkeys(statements.types(root))))
        chunks.add(number, {"types": types, "fields": record.fields})
        targets.append(list(record.links))
        fields.append(
            [field_numbers.setdefault(name, len(field_numbers)) for name in record.links.values()]
        )
    chunks.close()
    index = {
        "quads": statements.count,
        "classes": [summary.for_page() for summary in summaries],
        "iris": roots,
        "labels": [statements.label(root) or names.of_node(root) for root in roots],
        "classOf": class_numbers,
        "targets": targets,
        "targetFields": fields,
        "fieldNames": list(field_numbers),
        "chunkStarts": chunks.starts,
    }
    return Contents(index, chunks.finished)
