"""JSON:API's resource objects: a `type` and an `id`, with `attributes` and `relationships`."""

from squashage.survey.formats import Format, Row, Sample

_MEMBERS = {"type", "id", "lid", "attributes", "relationships", "links", "meta"}


def _is_a_resource(row: Row) -> bool:
    return type(row.get("type")) is str and "id" in row and _MEMBERS.issuperset(row)


def _has_linkage(row: Row) -> bool:
    related = row.get("relationships")
    return type(related) is dict and any(
        type(relation) is dict and type(relation.get("data")) in (dict, list)
        for relation in related.values()
    )


def recognise(table: Sample) -> Format | None:
    wrappers = []
    if any(type(row.get("attributes")) is dict for row in table.rows):
        wrappers.append("/attributes")
    if any(map(_has_linkage, table.rows)):
        wrappers += ["/relationships/*/data", "/relationships"]
    if not wrappers or not table.mostly(_is_a_resource):
        return None
    return Format(
        "JSON:API",
        {"unwrap": wrappers},
        "/type",
        "/id",
        stub_keys=frozenset({"type", "id", "links", "meta"}),
    )
