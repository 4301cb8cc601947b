"""Keys that take several fields, and the parts of a dump that a key may hold within."""

from squashage.model.record import Parent, Record
from squashage.rdf.iris import escape_name
from squashage.sources.formats import stem_of


def joined_key(parts: list[str]) -> str:
    """One text for the values of several fields. Different values never give the same."""
    return parts[0] if len(parts) == 1 else "/".join([escape_name(part) for part in parts])


def place_of(file: str, scope: str) -> str:
    """A file, without its ending, or its folder, as one segment of an IRI."""
    folder, slash, name = file.rpartition("/")
    return escape_name((folder or ".") if scope == "folder" else folder + slash + stem_of(name))


def _of_parent(parent: Parent) -> str:
    return f"{escape_name(parent.class_name)}/{parent.scope}"


def scope_of_target(record: Record, scope: str) -> str:
    """For a link that holds within a parent, a file or a folder. A file is its rows' parent."""
    if scope == "parent" and record.inside is not None:
        return _of_parent(record.inside.parent)
    return place_of(record.file, scope)


def name_of_scope(record: Record, scope: str) -> str:
    """What a value from elsewhere calls it, as in `Members.Key`."""
    if scope == "parent" and record.inside is not None:
        return record.inside.parent.scope
    return place_of(record.file, scope)


def scopes_of_source(record: Record, scope: str) -> tuple[str, ...]:
    """Where a record's links look, the nearest first. A record may name what it holds itself."""
    parent = record.as_parent or (record.inside.parent if record.inside else None)
    found = []
    while parent is not None and scope == "parent":
        found.append(_of_parent(parent))
        parent = parent.above
    return (*found, place_of(record.file, scope))
