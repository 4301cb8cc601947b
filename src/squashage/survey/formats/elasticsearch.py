"""Elasticsearch's hits: `{"_index": ..., "_id": ..., "_source": {...}}`."""

import re

from squashage.survey.formats import Format, Sample

_UNTYPED = {"_doc", "doc"}


def recognise(table: Sample) -> Format | None:
    if not table.mostly(lambda row: "_index" in row and type(row.get("_source")) is dict):
        return None
    class_field = ""
    if not any(str(row.get("_type")) in _UNTYPED or "_type" not in row for row in table.rows):
        class_field = "/_type"
    elif all(re.fullmatch(r"\D{3,}", str(row.get("_index"))) for row in table.rows):
        # An index with a date or a version in its name is a part of a class.
        class_field = "/_index"
    return Format("Elasticsearch", {"unwrap": "/_source"}, class_field, "/_id")
