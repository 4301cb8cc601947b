"""Writing a graph's tables into a folder, in place of those of the last export and no others."""

import os
from pathlib import Path

from squashage.errors import OutputError, require_extra
from squashage.exporting.formats import as_csv, as_parquet
from squashage.exporting.tables import GraphTables
from squashage.model.values import pretty
from squashage.output.staging import not_ours, output_errors, write_whole
from squashage.sources.own_files import EXPORT_LIST, exported_to
from squashage.storage.addresses import is_url
from squashage.text.names import file_stem, for_the_system, numbered
from squashage.workers.scatter import without_collection

EDGES = "edges"


def export(graph: str, folder: str, format_name: str) -> dict[str, int]:
    """Returns each file's number of rows."""
    if is_url(folder) or folder == "-":
        cause, fix = "tables can only be written to a local folder", "Name one with -o."
        raise OutputError("OUTPUT_FAILED", cause, folder, fix)
    if format_name == "parquet":
        require_extra("parquet", "pyarrow", "Parquet", "--format")
    contents, counts, taken = {}, {}, {EDGES}
    for table in without_collection(GraphTables, graph).tables():
        stem = EDGES if table.name is None else _free(file_stem(table.name), taken)
        name = f"{stem}.{format_name}"
        contents[name] = (as_parquet if format_name == "parquet" else as_csv)(table)
        counts[name] = len(table.rows)
    lead = os.path.join(folder, "")
    earlier = exported_to(lead)
    for name in {*contents} - earlier:
        if os.path.lexists(for_the_system(lead + name)):
            raise not_ours(lead + name, "Move it, or name another folder with -o.")
    # They hold all of the graph, so they are as private as that.
    is_private = os.path.isfile(graph) and not os.stat(graph).st_mode & 0o044
    # Listed before they are written, so that an export that is cut short can be made again.
    _list(folder, earlier | {*contents})
    for name, content in contents.items():
        write_whole(Path(folder, name), content, is_private=is_private)
    with output_errors(folder):
        for name in earlier - {*contents}:
            Path(for_the_system(lead + name)).unlink(missing_ok=True)
    _list(folder, {*contents})
    return counts


def _free(stem: str, taken: set[str]) -> str:
    """Some disks take `Book` and `book` for one name."""
    free = next(one for one in numbered(stem, "_") if one.casefold() not in taken)
    taken.add(free.casefold())
    return free


def _list(folder: str, names: set[str]) -> None:
    write_whole(Path(folder, EXPORT_LIST), pretty({"formatVersion": 1, "tables": sorted(names)}))
