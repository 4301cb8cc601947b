"""The report: what a run read and wrote, and what it wants its user to know."""

from collections import Counter
from typing import Any

import msgspec

from squashage import operations
from squashage.linking import outcomes
from squashage.model.tally import Tally
from squashage.output.inventory import Inventory
from squashage.output.quarantine import Causes
from squashage.text.names import few

FORMAT_VERSION = 1
_MOST_FIELDS_NAMED = 200

WARNINGS = {
    "INPUT_CUT_OFF": "These files are cut off, damaged or joined to another, "
    "and were read only up to that point: {fields}.",
    "INPUT_MORE_PAGES": "These downloads say that more pages follow, and those were not fetched: "
    "{fields}. Name the address of each page, or save them all in a folder.",
    "INPUT_NOT_READ": "Files were not read: {counted}, such as {example}. To read one, "
    "name it outright, or list its ending in input.endings.",
    "INPUT_READABLE": "These files could be read too: {fields}. List their endings in "
    "input.endings, and run 'squashage init --update'.",
    "CSV_ROWS_LEFT_OUT": "Rows that are titles, notes, totals or a second header are no records: "
    "{counted}. One is {example}. If the header is elsewhere, name its line with "
    "--header-line or input.headerLine.",
    "CSV_ROWS_DOUBTFUL": "Rows were kept as records, and may be none: {counted}. One is "
    "{example}. If it is none, remove it, or leave it out with input.where.",
    "CSV_ROWS_SHORT": "Many rows have too few cells, and the last ones were taken to be empty: "
    "{counted}. One is {example}.",
    "CSV_NO_HEADER": "The first row looks like data, so the columns are called column1, column2 "
    "and so on: {fields}. If it is the header, name its line with --header-line or "
    "input.headerLine.",
    "DATABASE_NOT_READ": "Only the ordinary tables of a SQLite database are read, and {example}.",
    "INPUT_FILES_EQUAL": "Files are equal, so records with no identity count once for each: "
    "{fields}. If one is a copy, remove it.",
    "SOURCE_EMPTY": "These folders or globs hold no file that is read: {fields}.",
    "INPUT_EMPTY": "These files are empty: {fields}.",
    "JSON_KEY_REPEATED": "Objects have these keys twice, and keep each value, as in an array: "
    "{fields}.",
    "RECORDS_POINTER_UNUSED": "No value has anything at --records or input.records, "
    "so each was read whole.",
    "INPUT_KEY_UNUSED": "These parts of the config found nothing in any record: {fields}.",
    "FIELD_NOT_ADDED": "Records already have another value in these fields, so the added one has "
    "a _ before its name: {fields}.",
    "REFINEMENT_NOT_APPLIED": "Refinements ask for something that was not done: {fields}.",
    "ENVELOPE_KEYS_LEFT_OUT": "input.records leaves these parts of the envelopes out: {fields}.",
    "ENVELOPE_SECRETS_LEFT_OUT": "These members of the envelopes are named like credentials, and "
    "are in no output: {fields}.",
    "CLASSIFY_GENERIC_FALLBACK": "No classifier proposed a class, so these records are Generic. "
    "They are in {files}. Run 'squashage init --update' to add their classes.",
    "PROJECTION_GENERIC_FALLBACK": "These classes have no schema and are not in the class map, "
    "so their records are typed Generic: {fields}. They are in {files}. "
    "Run 'squashage init --update' to add them.",
    "SUBJECT_MISSING": "Records lack the field that their subject comes from, so they are named "
    "by their content: {fields}.",
    "SUBJECT_COLLISION": "Different records have the same subject: {fields}. "
    "subjectIri.onCollision says what becomes of them. By default they stay apart.",
    "SUBJECT_SHARED_BY_CLASSES": "Records of different classes were merged into one subject: "
    "{fields}. To keep them apart, set subjectIri.scope to 'class'.",
    "SCHEMA_MISMATCH": "Values do not fit the schema: {fields}.",
    "SCHEMA_NEW_VALUE": "Values are not among those that induction saw: {fields}.",
    "FIELD_UNDECLARED": "Fields are not in the schema, and were projected anyway: {fields}.",
    "DATE_INVALID": "Values are not valid dates or times, and stay plain strings: {fields}.",
    "IRI_NOT_PROMOTED": "Values cannot be IRIs, and stay as they were: {fields}. "
    "To make an IRI from a code, use 'add' with a template.",
    **operations.WARNINGS,
    "ENTITY_WITHOUT_ID": "Values lack what 'entities' or 'tree' takes their id from, and stay "
    "parts of their records: {fields}.",
    "ITEM_KEY_NOT_APPLIED": "Items lack their 'itemKey' or repeat another's, and are named by "
    "position: {fields}.",
    outcomes.REPLACES_TEXT: "A link rule matched inside a longer text, and its edge replaced all "
    "of that: {fields}. To keep the text and link each match, give the rule a 'predicate'.",
    "ARRAY_REPEATS": "Repeated items count once, as these fields are 'unordered': {fields}.",
    outcomes.DANGLING: "References lead to no record, and stay as they were: {fields}.",
    outcomes.MINTED: "References lead to no record, and link to the IRI that it would have: "
    "{fields}.",
    outcomes.AMBIGUOUS: "References fit more than one record, and stay as they were: {fields}.",
    outcomes.FIELDS_DISCARDED: "href-reconcile discarded these fields of link items: {fields}.",
    "LINK_CLASS_UNKNOWN": "Link rules name classes that no record has: {fields}.",
    "LINK_RULE_UNUSED": "Link rules find no value at these fields, or lead in a circle: {fields}.",
    "GRAPH_CLASS_UNKNOWN": "'graphs' names classes that no record has: {fields}.",
    "GRAPH_NAMES_DROPPED": "This format has no graphs, so graph names were dropped. "
    "N-Quads, TriG and JSON-LD keep them.",
    "BUCKET_DROPPED": "output.bucketing.onUnmapped dropped the quads of these classes: {fields}.",
    "CONFIG_WITHOUT_EFFECT": "These keys ask for something that was not done: {fields}.",
    "DAG_NODE_MISSING": "The flows do not run these built-in nodes, so what the config asks of "
    "them was not done: {fields}. Place them, or take that out of the config.",
    "DAG_WITHOUT_EFFECT": "These parts of the DAG documents and plugins change nothing: {fields}.",
}


class Counts(msgspec.Struct):
    """What a batch adds to the report."""

    read: int = 0
    filtered: int = 0
    duplicates: int = 0
    superseded: int = 0
    duplicate_quads: int = 0
    pointers_fit: bool = False
    input_keys_used: set[str] = set()
    with_next_page: set[str] = set()
    classes: Counter[str] = msgspec.field(default_factory=Counter)
    tally: Tally = msgspec.field(default_factory=Tally)
    inventory: Inventory = msgspec.field(default_factory=Inventory)

    def absorb(self, later: "Counts") -> None:
        self.read += later.read
        self.filtered += later.filtered
        self.input_keys_used |= later.input_keys_used
        self.with_next_page |= later.with_next_page
        self.duplicates += later.duplicates
        self.superseded += later.superseded
        self.duplicate_quads += later.duplicate_quads
        self.pointers_fit |= later.pointers_fit
        self.classes.update(later.classes)
        self.tally.absorb(later.tally)
        self.inventory.absorb(later.inventory)


def _links(tally: Tally) -> dict[str, Any]:
    kinds = {
        "resolved": (outcomes.RESOLVED,),
        "dangling": (outcomes.DANGLING, outcomes.MINTED),
        "minted": (outcomes.MINTED,),
        "ambiguous": (outcomes.AMBIGUOUS,),
    }
    fields: dict[str, dict[str, int]] = {}
    for kind, codes in kinds.items():
        for code in codes:
            for name, count in tally.by_field(code).items():
                fields.setdefault(name, dict.fromkeys(kinds, 0))[kind] += count
    totals = {kind: sum(counts[kind] for counts in fields.values()) for kind in kinds}
    return totals | {"fields": dict(sorted(fields.items()))}


def warnings_of(tally: Tally) -> list[dict[str, Any]]:
    warnings = []
    for code, message in WARNINGS.items():
        fields = tally.by_field(code)
        if not fields:
            continue
        names = [name for name in fields if name]
        shown = 12 if code == "ENVELOPE_KEYS_LEFT_OUT" else 3
        files = sorted({note.detail for note in tally.notes if note.code == code and note.detail})
        example = tally.examples.get(code, "")
        counted = few([f"{fields[name]:,} {name}" for name in names], 8)
        said = message.format(
            fields=few(names, shown), files=few(files, 3), counted=counted, example=example
        )
        warnings.append(
            {
                "code": code,
                "count": sum(fields.values()),
                "message": said[:-1] if said.endswith("?.") else said,
                "example": example,
                "fields": {name: fields[name] for name in names[:_MOST_FIELDS_NAMED]},
            }
        )
    return warnings


def make_report(name: str, counts: Counts, causes: Causes, quads: int) -> dict[str, Any]:
    return {
        "formatVersion": FORMAT_VERSION,
        "name": name,
        "records": {
            "read": counts.read,
            "projected": counts.classes.total(),
            "duplicates": counts.duplicates,
            "superseded": counts.superseded,
            "quarantined": causes.counts.total(),
            "filtered": counts.filtered,
        },
        "classes": dict(sorted(counts.classes.items())),
        "quads": quads,
        "duplicateQuads": counts.duplicate_quads,
        "links": _links(counts.tally),
        "quarantine": [
            {
                "code": code,
                "bucket": first.bucket,
                "count": causes.counts[code],
                "example": first.message,
            }
            for code, first in causes.first.items()
        ],
        "warnings": warnings_of(counts.tally),
    }
