"""Django's fixtures: `{"model": "shop.book", "pk": 1, "fields": {...}}`."""

from squashage.survey.formats import Format, Row, Sample


def _is_an_instance(row: Row) -> bool:
    # A model with natural keys may be written without its `pk`.
    return type(row.get("model")) is str and "." in row["model"] and type(row.get("fields")) is dict


def recognise(table: Sample) -> Format | None:
    if not table.mostly(_is_an_instance):
        return None
    return Format("Django fixtures", {"unwrap": "/fields"}, "/model", "/pk", has_bare_keys=True)
