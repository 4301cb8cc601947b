"""GeoJSON's features (RFC 7946), whose own fields lie under `properties`."""

from squashage.survey.formats import Format, Sample


def recognise(table: Sample) -> Format | None:
    if not table.mostly(lambda row: row.get("type") == "Feature" and "geometry" in row):
        return None
    has_properties = any(type(row.get("properties")) is dict for row in table.rows)
    return Format("GeoJSON", {"unwrap": "/properties"} if has_properties else {})
