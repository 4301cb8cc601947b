"""Elasticsearch's hits: `{"_index": ..., "_id": ..., "_source": {...}}`."""

import re

from squashage.survey.formats import Format, Row, Sample
from squashage.survey.likeness import share

_UNTYPED = {"_doc", "doc"}


_BULK = (
    "this is Elasticsearch's bulk format, in which a document's id is on the line before it",
    "Join each two lines: jq -c '(.index // .create) + {_source: input}' FILE > hits.jsonl",
)


def _is_an_action(row: Row) -> bool:
    action = row.get("index", row.get("create"))
    return len(row) == 1 and type(action) is dict and ("_id" in action or "_index" in action)


def recognise(table: Sample) -> Format | None:
    if 0.3 < share(map(_is_an_action, table.rows)) < 0.7:
        return Format("Elasticsearch", refusal=_BULK)
    if not table.mostly(lambda row: "_index" in row and type(row.get("_source")) is dict):
        return None
    class_field = ""
    if not any(str(row.get("_type")) in _UNTYPED or "_type" not in row for row in table.rows):
        class_field = "/_type"
    elif all(re.fullmatch(r"\D{3,}", str(row.get("_index"))) for row in table.rows):
        # An index with a date or a version in its name is a part of a class.
        class_field = "/_index"
    return Format("Elasticsearch", {"unwrap": "/_source"}, class_field, "/_id")
