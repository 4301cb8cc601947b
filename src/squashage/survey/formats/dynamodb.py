"""DynamoDB's items, from a scan or an export to S3: `{"Item": {"id": {"S": "o-1"}}}`."""

from typing import Any

from squashage.sources.shaping.typed_values import FORMATS
from squashage.survey.formats import Format, Sample

_WRAPPINGS = ((), ("Item",), ("PutRequest", "Item"))


def _is_an_item(value: Any, wrapping: tuple[str, ...]) -> bool:
    for key in wrapping:
        value = value.get(key) if type(value) is dict else None
    return type(value) is dict and bool(value) and all(map(_is_typed, value.values()))


def _is_typed(value: Any) -> bool:
    return type(value) is dict and len(value) == 1 and next(iter(value)) in FORMATS["dynamodb"]


def recognise(table: Sample) -> Format | None:
    for wrapping in _WRAPPINGS:
        if table.mostly(lambda row, wrapping=wrapping: _is_an_item(row, wrapping)):  # type: ignore[misc]
            unwrap = {"unwrap": [f"/{key}" for key in wrapping]} if wrapping else {}
            return Format("DynamoDB", unwrap | {"typedValues": "dynamodb"})
    return None
