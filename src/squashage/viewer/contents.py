"""What the page knows of a graph: an index that it reads at once, and values that it reads late."""

import base64
import zlib
from collections import Counter
from collections.abc import Collection, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import msgspec

from squashage.viewer.captions import Captions
from squashage.viewer.classes import Group, groups_of
from squashage.viewer.folding import RecordFolder
from squashage.viewer.names import Names
from squashage.viewer.nesting import owners
from squashage.viewer.query_help import QueryHelp
from squashage.viewer.statements import Statements

_CHUNK_BYTES = 1 << 20
"""A click unpacks one chunk of values, so this bounds its delay."""


class Contents(NamedTuple):
    """The data of a page."""

    outline: dict[str, Any]
    chunks: list[str]


def packed(encoded: bytes) -> str:
    """Base64 has no character that means anything to HTML, so data cannot become markup."""
    return base64.b64encode(zlib.compress(encoded)).decode()


class _Chunks:
    """The records' values, packed in pieces that the page can unpack one at a time."""

    def __init__(self, packer: Executor) -> None:
        self.starts: list[int] = []
        self._packer = packer
        self._packing: list[Future[str]] = []
        self._open: list[bytes] = []
        self._size = 0

    def add(self, number: int, values: object) -> None:
        if not self._open:
            self.starts.append(number)
        self._open.append(msgspec.json.encode(values))
        self._size += len(self._open[-1])
        if self._size >= _CHUNK_BYTES:
            self._close()

    def _close(self) -> None:
        if self._open:
            self._packing.append(self._packer.submit(packed, b"[%b]" % b",".join(self._open)))
        self._open, self._size = [], 0

    def finish(self) -> list[str]:
        self._close()
        return [chunk.result() for chunk in self._packing]


def _class_for_page(group: Group, size: int, names: Names) -> dict[str, Any]:
    name = names.of_term(group.iri) if group.iri else "(untyped)"
    return {"name": name, "iri": group.iri, "kind": group.kind, "size": size}


def contents_of(
    statements: Statements,
    names: Names,
    reported: Collection[str],
    query_prefixes: Mapping[str, str] | None = None,
) -> Contents:
    """Records are numbered class by class, so a class is a run of numbers, and of chunks.

    With `query_prefixes` it has what a query box needs too.
    """
    owner = owners(statements)
    standing = (node for node, root in owner.items() if node == root)
    group_of = groups_of(standing, statements, names, reported)
    sizes = Counter(group_of.values())
    groups = sorted(sizes, key=lambda group: (group.kind != "record", -sizes[group], group))
    group_numbers = {group: number for number, group in enumerate(groups)}
    roots = sorted(group_of, key=lambda root: (group_numbers[group_of[root]], len(root), root))
    numbers = {root: number for number, root in enumerate(roots)}

    folder = RecordFolder(statements, owner, numbers, names)
    field_numbers: dict[str, int] = {}
    links, captions = [], Captions()
    short_names, labels = list(map(names.of_node, roots)), list(map(statements.label, roots))
    # zlib lets other threads run, so one chunk is compressed while the next is folded.
    with ThreadPoolExecutor(1) as packer:
        chunks = _Chunks(packer)
        for number, root in enumerate(roots):
            record = folder.fold(root)
            types = list(map(names.of_term, statements.types(root)))
            chunks.add(number, {"types": types, "fields": record.fields})
            if not labels[number]:
                kind = names.of_term(group_of[root].iri)
                captions.add(number, short_names[number], kind, record.fields)
            for field in record.links:
                field_numbers.setdefault(field, len(field_numbers))
            links.append([(field_numbers[field], to) for field, to in record.links.items()])
        finished = chunks.finish()
    index = {
        "quads": statements.count,
        "classes": [_class_for_page(group, sizes[group], names) for group in groups],
        "instanceBases": names.instance_bases,
        "iris": roots,
        "shortNames": short_names,
        "ownLabels": labels,
        "captions": list(map(captions.of, range(len(roots)))),
        "classOf": [group_numbers[group_of[root]] for root in roots],
        "links": links,
        "fieldNames": list(field_numbers),
        "chunkStarts": chunks.starts,
    }
    if query_prefixes is not None:
        index["queryHelp"] = QueryHelp(statements, group_of, query_prefixes).for_page()
    return Contents(index, finished)
