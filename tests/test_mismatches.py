"""The walk spares the validator the records that surely fit. It must spare it no other."""

import random

import jsonschema
import pytest
from graphs import build, config, lines, run, write

from squashage.schemas.validation import Validator

KEYS = ["a", "b", "c"]
SINGLE = {
    "string": ["x", "y", ""],
    "integer": [0, 1, 7],
    "number": [1.5, 1.0, 1],
    "boolean": [True, False],
    "null": [None],
}
ANYTHING = [*[one for values in SINGLE.values() for one in values], {}, [], {"a": 1}, [[1, 2]]]
RARER = [
    {"minLength": 1},
    {"minimum": 1},
    {"maxItems": 1},
    {"const": "x"},
    {"not": {"type": "null"}},
    {"additionalProperties": False},
    {"additionalProperties": {"type": "string"}},
    {"oneOf": [{"type": "integer"}, {"type": "number"}]},
    {"properties": {"a": False}},
    {"items": False},
    {"required": ["other"]},
]


def schema_and_value(chance, depth, definitions):
    """The value nearly fits, so that most records have one mismatch or none."""
    kind = chance.choice([*SINGLE, *["object", "array", "anyOf", "allOf", "$ref"] * bool(depth)])
    count = 0 if kind in SINGLE else 1 if kind in ("array", "$ref") else 2
    inner = [schema_and_value(chance, depth - 1, definitions) for _ in range(count)]
    schemas, values = [one for one, _ in inner], [one for _, one in inner]
    if kind == "object":
        required = chance.sample(KEYS[:2], chance.randrange(3))
        schema = {"type": kind, "properties": dict(zip(KEYS, schemas, strict=False))}
        schema["required"] = required
        pairs = zip(KEYS, [*values, 1], strict=True)
        value = {key: one for key, one in pairs if chance.random() < 0.85}
    elif kind == "array":
        schema = {"type": kind, "items": schemas[0]}
        value = values * chance.randrange(3) + chance.sample(ANYTHING, chance.random() < 0.2)
    elif kind == "$ref":
        schema, value = {"$ref": f"#/$defs/d{len(definitions)}"}, values[0]
        definitions[f"d{len(definitions)}"] = schemas[0]
    elif kind in SINGLE:
        schema, value = {"type": kind}, chance.choice(SINGLE[kind])
        if chance.random() < 0.3:
            schema = chance.choice([schema, {}]) | {"enum": [value, chance.choice(ANYTHING)]}
            value = chance.choice([value, value, chance.choice(ANYTHING)])
    else:
        schema, value = {kind: schemas}, chance.choice(values)
    if chance.random() < 0.1:
        schema = schema | chance.choice(RARER)
    return schema, chance.choice(ANYTHING) if chance.random() < 0.1 else value


@pytest.mark.parametrize("seed", range(12))
def test_the_records_that_do_not_fit_are_those_that_another_validator_finds(seed):
    chance, records, unfit = random.Random(seed), [], set()
    for number in range(120):
        definitions = {}
        field, value = schema_and_value(chance, 3, definitions)
        schema = {"title": f"C{number}", "properties": {"f": field}, "$defs": definitions}
        write(f"own/{number}.json", schema)
        records.append({"_type": f"C{number}", "id": number, "f": value})
        if not jsonschema.Draft202012Validator(schema).is_valid(records[-1]):
            unfit.add(f"C{number}")
    warning = build(records, ontology={"schemas": ["own/*.json"]}).warning("SCHEMA_MISMATCH")
    assert 20 < len(unfit) < 80
    assert {field.split()[0] for field in warning["fields"]} == unfit


WITH_A_NUMBER = {"properties": {"n": {"type": "integer"}}}


@pytest.mark.parametrize(
    ("field", "value", "of_class"),
    [
        ({"minimum": 1}, 0, {}),
        ({"items": False}, [1], {}),
        ({"properties": {"n": False}}, {"n": 1}, {}),
        ({"properties": {"n": {}}, "additionalProperties": False}, {"other": 1}, {}),
        (WITH_A_NUMBER | {"x-squashage-map": True}, {"n": "1"}, {}),
        (WITH_A_NUMBER, {"n": "1"}, {"x-squashage-dropped": ["f"]}),
        ({"properties": {"id": {"type": "integer"}}}, {"id": "2"}, {}),
    ],
)
def test_a_mismatch_is_found_where_the_walk_does_not_look(field, value, of_class):
    schema = {"title": "A", "properties": {"f": field}} | of_class
    stubs = {"engine": "reference", "links": [{"from": "/f/id", "collapse": []}]}
    graph = build(
        [{"_type": "A", "id": 1, "f": value}, {"_type": "A", "id": 2}],
        ontology={"schemas": [str(write("a.json", schema))]},
        enrichment={"entityLink": stubs} if value == {"id": "2"} else {},
    )
    assert graph.warning("SCHEMA_MISMATCH")["count"] == 1


PLACE = {"id": 1, "name": "Oslo", "size": 5, "parts": [{"id": 2, "name": "Aker", "size": 1}]}
STUBS = {"engine": "reference", "links": [{"from": "/place/id", "collapse": ["name", "size"]}]}


@pytest.mark.parametrize(
    ("refinement", "sections"),
    [
        ({}, {}),
        ({"rename": {"/place/size": "area"}}, {}),
        ({"entities": {"place": {"class": "P", "from": ["/id"], "pairing": ["size"]}}}, {}),
        ({"tree": {"place": {"class": "P", "children": "parts", "from": ["/id"]}}}, {}),
        ({"skolemSubject": {"place": {"fragment": "p", "type": "P"}}}, {}),
        ({"itemKey": {"/place/parts": "name"}}, {}),
        ({}, {"enrichment": {"entityLink": STUBS}}),
    ],
)
def test_a_mismatch_is_found_whatever_becomes_of_its_field(refinement, sections):
    def records(*places):
        return [{"_type": "A", "id": n, "place": place} for n, place in enumerate(places, 1)]

    write("in/a.jsonl", lines(records(PLACE)))
    write("squashage.config.json", config(**sections))
    run("bootstrap")
    write("schemas/refinements/A.refine.json", refinement)
    nameless = {"parts": [{"id": 2, "size": 1}]}
    graph = build(records(PLACE, PLACE | {"size": "five"}, PLACE | nameless), **sections)
    expected = {"A /place/size": 1, "A /place/parts/*/name": 1}
    assert graph.warning("SCHEMA_MISMATCH")["fields"] == expected


def test_records_like_those_that_the_schema_was_induced_from_are_spared(monkeypatch):
    asked = []
    monkeypatch.setattr(Validator, "has_no_mismatch", lambda _, one: asked.append(one["id"]) or 1)
    records = [{"_type": "A", "id": n, "place": PLACE if n % 2 else None} for n in range(30)]
    write("in/a.jsonl", lines(records))
    write("squashage.config.json", config())
    run("induce"), run("refine")
    build([*records, {"_type": "A", "id": 99, "place": 5}])
    assert asked == [99]
