"""Airbyte's raw tables: `{"_airbyte_raw_id": ..., "_airbyte_data": {...}}`."""

from squashage.survey.formats import Format, Sample


def recognise(table: Sample) -> Format | None:
    if not table.mostly(lambda row: type(row.get("_airbyte_data")) is dict):
        return None
    return Format("Airbyte", {"unwrap": "/_airbyte_data"})
