import random
import shutil
from decimal import Decimal
from pathlib import Path
from unittest import mock

import jsonschema
import owlrl
import pytest
import rdflib
import referencing
from graphs import (
    CORE,
    RDFS,
    THING,
    Graph,
    Iri,
    V,
    build,
    config,
    conforms,
    files_in,
    lines,
    quarantined,
    rdflib_graph,
    read_json,
    run,
    write,
)
from hypothesis import given
from hypothesis import strategies as st

from squashage import SquashageError
from squashage.sources import batches
from squashage.text.names import type_name


def induced(records, **sections):
    shutil.rmtree("schemas", ignore_errors=True)
    write("in/a.jsonl", lines({"_type": "A"} | record for record in records))
    write("squashage.config.json", config(**sections))
    run("bootstrap")
    return {
        path.name.split(".")[0]: read_json(path)
        for path in Path("schemas/inferred").rglob("*.json")
    }


def validator_for(name, folder="schemas"):
    schemas = [read_json(path) for path in Path(folder).rglob("*.schema.json")]
    registry = referencing.Registry().with_contents((schema["$id"], schema) for schema in schemas)
    schema = read_json(f"{folder}/{name}.schema.json")
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema, registry=registry)


keys = st.sampled_from(["a", "b", "c", "1", "22", "$ref", "properties", "a b", "*"])
anything = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-3, 3)
    | st.sampled_from([1.5, "x", "", "2024-01-01", "10:00:00", "https://e.org/"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=25,
)


@given(st.lists(st.dictionaries(keys, anything, max_size=4), min_size=1, max_size=6), st.randoms())
def test_every_record_passes_its_schema_and_shapes_in_any_order(records, shuffler):
    drafts = induced(records)
    assert all(validator_for("A").is_valid({"_type": "A"} | record) for record in records)
    assert conforms()
    assert {w["code"] for w in read_json("out.report.json")["warnings"]} <= {
        "SUBJECT_MISSING",
        "ARRAY_REPEATS",
    }
    shuffler.shuffle(records)
    with mock.patch.object(batches, "BATCH_BYTES", 40):
        assert induced(records) == drafts


def tree(depth, chooser):
    return {
        "name": "n",
        "kids": [tree(depth - 1, chooser) for _ in range(chooser.randint(1, 2) * (depth > 0))],
    }


def test_a_recursive_shape_is_one_schema():
    records = [{"id": n, "root": tree(9, random.Random(n))} for n in range(3)]
    drafts = induced(records)
    (shape,) = [draft for name, draft in drafts.items() if name != "A"]
    assert shape["properties"]["kids"]["items"] == {"$ref": shape["$id"]}
    assert all(validator_for("A").is_valid({"_type": "A"} | record) for record in records)
    assert conforms()


def test_enums_need_evidence_and_prose_and_ids_never_are():
    records = [
        {
            "id": n,
            "rarity": ["common", "rare"][n % 2],
            "text": "The same long sentence, said again.",
            "owner_id": "ab"[n % 2],
            "word": f"w{n}",
        }
        for n in range(40)
    ]
    enums = {name: draft["enum"] for name, draft in induced(records).items() if "enum" in draft}
    assert enums == {"ARarity": ["common", "rare"], "AType": ["A"]}
    assert not any("enum" in draft for draft in induced(records[:6]).values())


def test_a_shared_shape_gets_a_name_that_fits_every_use():
    place, stub = {"x": 1, "y": 2}, {"name": "n", "href": "h"}
    drafts = induced(
        [
            {
                "home_address": place,
                "work_addresses": [place],
                "school": stub,
                "deities": [stub],
                "weaknesses": [{"k": 1}],
            }
        ]
    )
    assert set(drafts) == {"A", "AAddress", "HrefAndName", "AWeakness"}


@pytest.mark.parametrize(
    "pair",
    "weaknesses:Weakness deities:Deity Ability-Scores:AbilityScore classes:Class species:Species status:Status "
    "statuses:Status people:Person movies:Movie boxes:Box houses:House analyses:Analysis wolves:Wolf moves:Move "
    "USERS:User equipment:Equipment addresses:Address categories:Category ids:Id caches:Cache heroes:Hero".split(),
)
def test_names_are_proper_singulars(pair):
    assert type_name(pair.partition(":")[0]) == pair.partition(":")[2]


def test_class_names_cannot_choose_where_a_file_is_written():
    names = ["../../evil", "/etc/x", "CON", "a", "A", "x" * 400, "a.b", ".", "objects/x"]
    write("work/in/a.jsonl", lines({"_type": name, "id": n} for n, name in enumerate(names)))
    run(
        "bootstrap",
        "--config",
        write("work/c.json", config(input={"basePath": "work/in"}, output={"path": "work/out.nq"})),
    )
    assert all(name.startswith("work/") for name in files_in("."))
    assert len({path.name.lower() for path in Path("work/schemas").glob("*.schema.json")}) == len(
        names
    )
    assert read_json("work/out.report.json")["warnings"] == []


def test_drift_is_counted_by_field_or_quarantined():
    induced([{"id": 1, "n": 1, "o": {"k": "a"}, "l": [{"v": 1}, None]}])
    drifted = [
        {"_type": "A", "id": 1, "n": "one", "o": {"new": 1}, "l": [{"v": "x"}]},
        {"_type": "New", "id": 2, "n": 2},
    ]
    graph = build(drifted)
    assert graph.warning("SCHEMA_MISMATCH")["fields"] == {"A /n": 1, "A /o/k": 1, "A /l/*/v": 1}
    assert graph.warning("FIELD_UNDECLARED")["fields"] == {"A /o/new": 1}
    assert (graph.all("n"), graph.all("new")) == (["one", ("2", "integer")], [("1", "integer")])
    assert (graph.types("2"), graph.report["classes"]) == (
        {V + "Generic", THING},
        {"A": 1, "New": 1},
    )
    graph = build(drifted, ontology={"onMismatch": "quarantine"})
    assert [entry["error"]["code"] for entry in quarantined()] == ["SCHEMA_MISMATCH"]
    assert (len(graph.subjects()), graph.warning("SCHEMA_MISMATCH")["count"]) == (1, 3)


def test_not_a_number_fits_a_schema_that_it_was_induced_from():
    induced([{"id": 1, "x": float("nan")}, {"id": 2, "x": 1.5}])
    assert read_json("out.report.json")["warnings"] == []


HAND_WRITTEN = {
    "$id": "https://h.org/Feat",
    "title": "Feat",
    "allOf": [{"$ref": CORE + "ContentEntry.schema.json"}, {"$ref": CORE + "Mechanic.schema.json"}],
    "required": ["level"],
    "properties": {
        "level": {"type": "integer", "maximum": 20},
        "cost": {"$ref": "parts/common.json#/$defs/cost"},
        "by": {"type": "object", "additionalProperties": {"$ref": "#count"}},
    },
    "$defs": {"count": {"$anchor": "count", "type": "integer"}},
}


def test_hand_written_schemas_project_what_lies_behind_a_ref():
    write("s/feat.json", HAND_WRITTEN)
    write(
        "s/parts/common.json",
        {
            "$defs": {
                "cost": {
                    "type": "object",
                    "properties": {"on": {"type": "string", "format": "date"}},
                }
            }
        },
    )
    record = {
        "_type": "Feat",
        "id": 1,
        "name": "N",
        "level": 3,
        "cost": {"on": "2024-01-01"},
        "by": {"u": 1},
    }
    graph = build([record], ontology={"schemas": ["s/*.json"]})
    assert graph.types("1") == {
        "https://h.org/Feat",
        *(CORE + n for n in ("ContentEntry", "Mechanic", "NamedThing", "Thing")),
    }
    assert (graph.all("on"), graph.all(RDFS + "label"), graph.all("urn:squashage:key")) == (
        [("2024-01-01", "date")],
        ["N"],
        ["u"],
    )
    assert conforms()
    build([record | {"level": 21}], ontology={"schemas": ["s/*.json"]})
    assert not conforms()


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ({"$ref": "https://elsewhere.invalid/x.json"}, "never fetched"),
        ({"properties": {"a": {"type": "strnig"}}}, "/properties/a/type"),
        ({"properties": {"a": {"pattern": "("}}}, "not a valid JSON Schema"),
        ({"allOf": 3}, "not a valid JSON Schema"),
        ({"properties": []}, "not a valid JSON Schema"),
        ({"x-squashage-entities": {"a": {}}}, "class"),
        ([], "not a JSON Schema"),
    ],
)
def test_a_broken_schema_is_refused_before_any_record_is_read(schema, message):
    with pytest.raises(SquashageError, match=f"bad.json.*{message}"):
        build(ontology={"schemas": [write("bad.json", schema)]})


def test_a_reasoner_infers_no_false_type():
    records = [
        {"id": 1, "own": 1, "both": 1, "inner": {"own2": 1}, "own2": 2, "to": 2},
        {"_type": "B", "id": 2, "both": "x"},
    ]
    induced(records, enrichment={"entityLink": {"engine": "reference", "links": [{"from": "/to"}]}})
    ontology = Graph("out.ontology.nq")
    assert ontology.values(V + "own", RDFS + "domain") == [Iri(V + "A")]
    assert ontology.values(V + "to", RDFS + "range") == [Iri(V + "B")]
    assert (
        ontology.values(V + "both", RDFS + "domain")
        == ontology.values(V + "both", RDFS + "range")
        == []
    )

    def our_types(graph):
        return {(s, o) for s, o in graph.subject_objects(rdflib.RDF.type) if str(o).startswith(V)}

    build(
        [{"_type": "A"} | records[0], records[1] | {"own": "drifted"}],
        enrichment={"entityLink": {"engine": "reference", "links": [{"from": "/to"}]}},
    )
    graph = rdflib_graph("out.nq") + rdflib_graph("out.ontology.nq")
    stated = our_types(graph)
    owlrl.DeductiveClosure(owlrl.RDFS_Semantics).expand(graph)
    assert our_types(graph) == stated


def test_failed_validation_publishes_its_findings_and_no_graph():
    induced([{"id": 1, "n": 1}], output={"validate": {}})
    before = Path("out.nq").read_bytes()
    write("in/a.jsonl", lines([{"_type": "A", "id": 1, "n": "one"}]))
    assert "breaks its shapes" in run("build", status=1).stderr
    assert Path("out.nq").read_bytes() == before
    assert sorted(files_in("quarantine")) == [
        "output/out-validation.report.ttl",
        "output/out-validation.report.txt",
    ]
    write("in/a.jsonl", lines([{"_type": "A", "id": 1, "n": 2}]))
    run("build")
    assert files_in("quarantine") == {}


def test_validate_takes_other_shapes():
    build([{"_type": "A", "id": 1}])
    assert "SHAPES_MISSING" in run("validate", "out.nq", status=2).stderr
    shapes = f"PREFIX sh: <http://www.w3.org/ns/shacl#> [] sh:targetClass <{V}A>; sh:property [sh:path <{V}n>; sh:minCount 1] ."
    assert (
        "https://e.org/i/1"
        in run("validate", "out.nq", "--shapes", write("s.ttl", shapes), status=1).stdout
    )
    with pytest.raises(SquashageError, match="breaks its shapes"):
        build(output={"validate": {"shapes": "s.ttl"}})


def test_whole_numbers_fit_the_shapes_with_or_without_a_point():
    properties = {"a": {"type": "integer"}, "b": {"type": "number", "enum": [1.0, 2]}}
    schemas = {"schemas": [str(write("a.json", {"title": "A", "properties": properties}))]}
    build(
        [{"_type": "A", "id": 1, "a": 1.0, "b": 1}, {"_type": "A", "id": 2, "b": 2.0}],
        ontology=schemas,
    )
    assert conforms()
    build([{"_type": "A", "id": 1, "a": 1.5}], ontology=schemas)
    assert not conforms()


@pytest.mark.parametrize(
    ("field", "good", "bad"),
    [
        ({"enum": ["a", 1]}, 1, "b"),
        ({"type": "string", "pattern": "^\\w+$"}, "a_1", "é"),
        ({"type": "string", "pattern": "^(?!x)"}, "a", 1),
        ({"type": "number", "enum": [1.5]}, Decimal("1.50"), "a"),
        ({"type": "integer", "enum": [1, 2]}, Decimal("2.0"), 3),
        ({"enum": [1, 2]}, Decimal("1.0"), 3),
        ({"type": "string", "pattern": "^[^[\\]]+$"}, "ab", "a["),
        ({"type": "string", "pattern": "^[a-z&&~~]+$"}, "a&", 1),
    ],
)
def test_the_shapes_agree_with_a_hand_written_schema(field, good, bad):
    schemas = {"schemas": [str(write("a.json", {"title": "A", "properties": {"f": field}}))]}
    for value, status in ((good, 0), (bad, 1)):
        text = f'"{value}"' if type(value) is str else value
        build(f'{{"_type": "A", "id": 1, "f": {text}}}', ontology=schemas)
        assert conforms() == (status == 0)
        run("validate", "out.nq", status=status)


def test_in_draft_7_what_stands_beside_a_ref_constrains_nothing():
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A",
        "properties": {"n": {"$ref": "#/definitions/n", "maximum": 1}},
        "definitions": {"n": {"type": "integer"}},
    }
    record = {"_type": "A", "id": 1, "n": 2}
    jsonschema.validate(record, schema)
    graph = build([record], ontology={"schemas": [str(write("a.json", schema))]})
    assert (graph.warning("SCHEMA_MISMATCH"), conforms()) == (None, True)


@pytest.mark.parametrize("text", ["2020-01-01T00:00:00.{}Z", "PT1.{}S"])
@pytest.mark.parametrize("digits", [18, 19])
def test_any_fraction_of_a_second_fits_the_induced_shapes(text, digits):
    run("build", write("a.json", [{"t": text.format("1" * digits)}]), "-o", "out.nq")
    run("validate", "out.nq")


@pytest.mark.parametrize(
    "reference",
    ["other.json#small", "other.json#/components/P", "other.json#/components/P/allOf/0"],
)
def test_a_ref_reaches_anchors_and_components_in_a_file_beside(reference):
    components = {"P": {"allOf": [{"$ref": "#/components/Q"}]}, "Q": {"$ref": "#small"}}
    small = {"$anchor": "small", "type": "integer", "maximum": 5}
    write("other.json", {"$id": "urn:other", "$defs": {"s": small}, "components": components})
    write("a.json", {"title": "A", "properties": {"n": {"$ref": reference}}})
    for n in (5, 6):
        graph = build([{"_type": "A", "id": 1, "n": n}], ontology={"schemas": ["a.json"]})
        assert (graph.warning("SCHEMA_MISMATCH") is None) == (n == 5)


@pytest.mark.parametrize(
    ("key", "datatype"),
    [("made_on", "date"), ("sold_on", "date"), ("note", "string"), ("log", "date")],
)
def test_a_format_reaches_the_values_that_its_schema_speaks_of(key, datatype):
    date, day = {"format": "date"}, "2020-01-02"
    log = {"items": [{"type": "integer"}], "additionalItems": date}
    schema = {"title": "A", "properties": {"made_on": {"type": "string"}, "log": log}}
    write("a.json", schema | {"patternProperties": {"_on$": date}})
    record = {"_type": "A", "id": 1, key: [1, day] if key == "log" else day}
    build([record], ontology={"schemas": ["a.json"]})
    values = rdflib_graph("out.nq").objects(None, rdflib.URIRef(V + key))
    (literal,) = [value for value in values if str(value) == day]
    assert (literal.datatype or rdflib.XSD.string) == rdflib.XSD[datatype]
    run("validate", "out.nq")
