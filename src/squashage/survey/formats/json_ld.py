"""JSON-LD's node objects: `@id` names a node, and alone in an object it refers to one."""

from squashage.survey.formats import Format, Sample


def recognise(table: Sample) -> Format | None:
    if not table.mostly(lambda row: type(row.get("@id")) is str):
        return None
    class_field = "/@type" if any("@type" in row for row in table.rows) else ""
    return Format("JSON-LD", {}, class_field, "/@id", reference_keys=frozenset({"@id"}))
