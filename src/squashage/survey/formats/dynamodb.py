"""DynamoDB's items, from a scan or an export to S3: `{"Item": {"id": {"S": "o-1"}}}`."""

from typing import Any

from squashage.model import pointers
from squashage.sources.shaping.typed_values import FORMATS
from squashage.survey.formats import Format, Sample

_WRAPPINGS = ((), ("Item",), ("PutRequest", "Item"))
_DELETIONS = (
    "this is an incremental export. A record with no NewImage says that its item was deleted. To "
    'leave those out, set input.where to {"path": "/NewImage", "exists": true}'
)


def _is_an_item(value: Any, wrapping: tuple[str, ...]) -> bool:
    for key in wrapping:
        value = value.get(key) if type(value) is dict else None
    return type(value) is dict and bool(value) and all(map(_is_typed, value.values()))


def _is_typed(value: Any) -> bool:
    return type(value) is dict and len(value) == 1 and next(iter(value)) in FORMATS["dynamodb"]


def recognise(table: Sample) -> Format | None:
    if table.mostly(
        lambda row: "itemCount" in row and ("tableArn" in row or "dataFileS3Key" in row)
    ):
        keys = dict.fromkeys(key for row in table.rows for key in row)
        name = max(str(row.get("tableArn", "")).rpartition("/")[2] for row in table.rows)
        lines = {"envelope": [pointers.spell([key]) for key in keys]}
        return Format("DynamoDB", lines, names_the_rest=name)
    if table.mostly(lambda row: _is_an_item(row, ("Keys",)) and _is_an_item(row, ("Metadata",))):
        parts = [
            key for key in ("Keys", "NewImage", "Metadata") if any(key in row for row in table.rows)
        ]
        changes = {"unwrap": [f"/{key}" for key in parts], "typedValues": "dynamodb"}
        has_deletions = not all("NewImage" in row for row in table.rows)
        return Format("DynamoDB", changes, note=_DELETIONS if has_deletions else "")
    for wrapping in _WRAPPINGS:
        if table.mostly(lambda row, wrapping=wrapping: _is_an_item(row, wrapping)):  # type: ignore[misc]
            unwrap = {"unwrap": [f"/{key}" for key in wrapping]} if wrapping else {}
            return Format("DynamoDB", unwrap | {"typedValues": "dynamodb"})
    return None
