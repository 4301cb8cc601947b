"""MongoDB's Extended JSON, as `mongoexport` writes it: `{"_id": {"$oid": "..."}}`."""

from squashage.model.values import encode
from squashage.sources.shaping.typed_values import plain_record
from squashage.survey.formats import Format, Sample
from squashage.survey.likeness import spread


def recognise(table: Sample) -> Format | None:
    rows = [dict(row) for row in spread(table.rows, 30)]
    if b'"$' not in encode(rows) or not any(plain_record(row, "mongodb") != row for row in rows):
        return None
    lines = {"typedValues": "mongodb"}
    # `$id` is the key in a DBRef.
    return Format("MongoDB", lines, identity="/_id", reference_keys=frozenset({"$id"}))
