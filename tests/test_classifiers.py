import json
from decimal import Decimal

import pytest
from graphs import CORE, build, config, lines, quarantined, run, write
from hypothesis import given
from hypothesis import strategies as st

from squashage import Run, SquashageError
from squashage.config.predicates import compile_predicate
from squashage.model import pointers
from squashage.text import regexes

PREFIXES = "PREFIX sh: <http://www.w3.org/ns/shacl#> PREFIX e: <http://e.org/> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> PREFIX owl: <http://www.w3.org/2002/07/owl#>\n"
RECORD = {
    "kind": "big-feat",
    "url": "https://x.org/feats/1",
    "level": 3,
    "description": "It costs Two actions.",
    "_source": {"target": "t"},
}


def rule(name, priority, predicate=None):
    return {
        "className": name,
        "priority": priority,
        "predicate": predicate or {"all": []},
        "reasons": [f"is {name}"],
    }


SLOTS = {
    "discriminator": {"from": "/missing", "fallback": "/kind", "sanitize": "pascalCase"},
    "source": True,
    "urlPattern": {
        "patterns": [
            {"match": "/(?<class>\\w+)s/\\d", "sanitize": "pascalCase"},
            {"className": "No", "match": "^/"},
        ]
    },
    "sourcePath": {"patterns": [{"className": "Filed", "match": "^a\\.jsonl$", "priority": 1}]},
    "structural": [rule("Levelled", 10, {"path": "/level", "exists": True})],
    "rules": [rule("Feat", 20, {"path": "/level", "range": {"lt": 5}}), rule("Low", 2)],
    "schemas": [
        {"className": "Shaped", "priority": 30, "schemaPath": "yes.json"},
        {"className": "No", "priority": 99, "schemaPath": "no.json"},
    ],
    "shaclShape": {"shapesFrom": "shapes.ttl"},
    "propertyFingerprint": {"fingerprintsFrom": "prints.json", "minMatchScore": 0.8},
    "winknlpEntities": {
        "patterns": [
            {"name": "cost", "className": "Action", "patterns": ["costs [|about] [two|2] actions"]}
        ]
    },
    "ontologyClassifier": {"classes": {"Feat": "urn:c:feat", "BigFeat": "urn:c:big"}},
    "taxonomicNarrowing": {"tboxFrom": "tbox.ttl"},
}


@pytest.fixture(autouse=True)
def files_that_the_slots_name(in_a_folder_of_its_own):
    write("yes.json", {"required": ["level"], "properties": {"url": {"format": "uri"}}})
    write("no.json", {"properties": {"url": {"format": "date"}}})
    write(
        "prints.json",
        {
            "Printed": {"keys": ["kind", "url", "level", "description", "more"]},
            "No": {"keys": ["kind"]},
        },
    )
    write("tbox.ttl", PREFIXES + "e:Feat rdfs:subClassOf e:Mid . e:Mid owl:subClassOf e:BigFeat .")
    write(
        "shapes.ttl",
        PREFIXES
        + "e:A sh:targetClass e:Conformer; sh:property [sh:path e:level; sh:minCount 1; sh:datatype xsd:integer] ."
        + "e:B sh:targetClass e:No; sh:property [sh:path e:level; sh:minInclusive 4] ."
        + "e:C sh:targetClass e:No; sh:property [sh:path e:absent; sh:minCount 1] .",
    )


def outcome(section, record=RECORD, **sections):
    write("in/a.jsonl", lines([record, {"id": "other", "kind": "x", "level": "high"}]))
    section = {"conflict": {"onConflict": "pickPriority"}} | section
    return next(
        e
        for e in Run.from_config(config(classification=section, **sections)).execute()
        if hasattr(e, "reasons")
    )


@pytest.mark.parametrize(
    ("slot", "winner", "reasons"),
    [
        ("discriminator", "BigFeat", ['discriminator at "/kind" resolved to "big-feat"']),
        ("source", "Generic", ["classify:generic-fallback"]),
        (
            "urlPattern",
            "Feat",
            ["engine=url-pattern,regex=/(?<class>\\w+)s/\\d → Feat", "url=https://x.org/feats/1"],
        ),
        ("sourcePath", "Filed", ["engine=source-path,regex=^a\\.jsonl$ → Filed", "path=a.jsonl"]),
        ("structural", "Levelled", ["is Levelled"]),
        ("rules", "Feat", ["is Feat"]),
        ("schemas", "Shaped", ["schema:Shaped matched"]),
        (
            "shaclShape",
            "Conformer",
            ["shacl:targetClass=http://e.org/Conformer", "shacl:conforms=true"],
        ),
        ("propertyFingerprint", "Printed", ["fingerprint:Printed jaccard=0.800"]),
        (
            "winknlpEntities",
            "Action",
            [
                "winknlp:pattern=cost",
                "winknlp:matched=costs two actions",
                "winknlp:field=description",
            ],
        ),
    ],
)
def test_each_classifier_alone(slot, winner, reasons):
    event = outcome({slot: SLOTS[slot]})
    assert (event.class_name, list(event.reasons)) == (winner, reasons)


def test_all_classifiers_together():
    event = outcome(SLOTS | {"shaclShape": {"shapesFrom": "shapes.ttl", "priority": 5}})
    assert event.class_name == "Feat"
    assert event.reasons[2:5] == (
        "is Feat",
        "source.target=t",
        "ontology-unknown: Filed (from classify:source-path)",
    )
    assert event.reasons[-1] == "narrowed: Feat subClassOf BigFeat; dropped BigFeat"
    assert outcome(SLOTS).class_name == "Conformer"
    assert (
        outcome(
            SLOTS | {"taxonomicNarrowing": {"tboxFrom": "tbox.ttl", "enabled": False}}
        ).class_name
        == "BigFeat"
    )


def test_without_evidence_only_the_first_reason_stays():
    section = {
        "source": True,
        "structural": [rule("A", 1)],
        "rules": [rule("A", 2) | {"reasons": ["one", "two"]}],
    }
    assert outcome(section | {"conflict": {"evidence": False}}).reasons == ("one",)


@pytest.mark.parametrize(
    "section",
    [
        {"rules": [rule("B", 5), rule("A", 5)]},
        {"rules": [rule("B", 5)], "structural": [rule("A", 5)]},
    ],
)
def test_a_tie_within_or_between_classifiers(section):
    assert outcome(section).class_name == "A"
    build(
        [{"id": 1}, {"id": 2, "_type": "C"}],
        classification=section | {"discriminator": {"from": "/_type"}},
    )
    (entry,) = quarantined()
    assert (entry["bucket"], {p["className"] for p in entry["proposals"]}) == (
        "conflicts",
        {"A", "B"},
    )


def test_an_unknown_record_can_be_quarantined():
    build(
        [{"id": 1}, {"id": 2, "_type": "C"}],
        classification={
            "discriminator": {"from": "/_type"},
            "conflict": {"onUnknown": "quarantine"},
        },
    )
    assert [entry["bucket"] for entry in quarantined("quarantine/unknown")] == ["unknown"]


def test_shapes_and_hierarchy_from_the_runs_own_schemas():
    write(
        "s/a.json",
        {
            "title": "Feat",
            "allOf": [{"$ref": CORE + "ContentEntry.schema.json"}],
            "required": ["level"],
            "properties": {"level": {"type": "integer"}},
        },
    )
    write(
        "s/b.json",
        {"title": "Other", "required": ["level"], "properties": {"level": {"type": "string"}}},
    )
    section = {
        "shaclShape": {"shapesFrom": "ontology"},
        "rules": [rule("NamedThing", 99)],
        "taxonomicNarrowing": {"tboxFrom": "ontology"},
    }
    assert outcome(section, ontology={"schemas": ["s/*.json"]}).class_name == "Feat"


@pytest.mark.parametrize(
    ("pattern", "text", "matches"),
    [("two actions", "TWO\n actions", True), ("two", "network twofold", False), ("[a|b] [|c] d", "b d", True),
     ("two-action", "a two-action feat", True), ("a b", "a, b", False), ("a b", "ab", False)],
)  # fmt: skip
def test_token_patterns(pattern, text, matches):
    section = {
        "winknlpEntities": {
            "patterns": [{"name": "n", "className": "Yes", "patterns": [pattern]}],
            "fields": ["t"],
        }
    }
    assert (outcome(section, {"t": text}).class_name == "Yes") == matches


ABSENT = object()


@pytest.mark.parametrize(
    ("test", "passing", "failing"),
    [
        ({"equals": 1}, [1, Decimal("1.0")], [True, "1", ABSENT]),
        (
            {"equals": {"a": [0.1], "b": None}},
            [{"b": None, "a": [Decimal("0.1")]}],
            [{"a": [Decimal("0.1")]}],
        ),
        ({"notEquals": 0}, [False, None], [0, ABSENT]),
        ({"in": ["a", 1, [2]]}, ["a", 1, [2]], [["a"], True, 2, ABSENT]),
        ({"notIn": ["a"]}, ["b", None], ["a", ABSENT]),
        ({"exists": True}, [None, 0], [ABSENT]),
        ({"missing": True}, [ABSENT], [None]),
        ({"type": "number"}, [1, Decimal("1.5")], [True, "1", ABSENT]),
        ({"type": "null"}, [None], [ABSENT, {}]),
        ({"regex": "^\\d+$"}, ["12"], ["12\n", "١٢", 12]),
        ({"regex": "^/{id}x{2}$"}, ["/{id}xx"], ["/xx"]),
        ({"regex": "^\\u{1F600}\\ud83d\\ude00$"}, ["😀😀"], ["u"]),
        ({"regex": "^a|b$"}, ["ax", "xb"], ["xa"]),
        ({"regex": "^[\\w$.[]\\s.$"}, ["$\u00a0x", "[ x"], ["é x", "a \n"]),
        ({"regex": r"^\cJ\e\A[\cI]$"}, ["\neA\t"], ["cJeAc"]),
        ({"regex": r"^[--/][+--][\w-.]$"}, [".,-", "/+a"], ["a,-", "..-", ".,,"]),
        ({"regex": r"^(a)?(?<n>b)?c\1\k<n>$"}, ["c", "aca", "abcab"], ["ac", "bc"]),
        ({"regex": r"^(a)\101$"}, ["aA"], ["aa01"]),
        ({"length": {"eq": 2, "gte": 9}}, ["😀", [1, 2]], ["a", {"a": 1, "b": 2}, 22]),
        ({"length": {}}, ["", []], [1, ABSENT]),
        (
            {"range": {"gt": 0.1, "lte": 2}},
            [2, Decimal("0.11")],
            [Decimal("0.1"), True, Decimal("NaN"), "1"],
        ),
    ],
    ids=lambda value: json.dumps(value) if isinstance(value, dict) else "",
)
def test_predicate_operators(test, passing, failing):
    holds = compile_predicate({"path": "/v"} | test, "here")
    assert [holds({} if v is ABSENT else {"v": v}) for v in passing + failing] == [True] * len(
        passing
    ) + [False] * len(failing)


predicates = st.recursive(
    st.sampled_from("abc").map(lambda key: {"path": f"/{key}", "exists": True}),
    lambda inner: st.one_of(
        *[st.fixed_dictionaries({name: st.lists(inner, max_size=3)}) for name in ("all", "any")],
        st.fixed_dictionaries({"not": inner}),
    ),
)


@given(predicates, st.sets(st.sampled_from("abc")))
def test_predicates_combine_as_logic_does(predicate, keys):
    def truth(p):
        if "path" in p:
            return p["path"][1] in keys
        return (
            not truth(p["not"])
            if "not" in p
            else all(map(truth, p["all"]))
            if "all" in p
            else any(map(truth, p["any"]))
        )

    assert compile_predicate(predicate, "here")(dict.fromkeys(keys)) == truth(predicate)


@given(st.lists(st.text(st.sampled_from("~/01a")), min_size=1, max_size=4))
def test_pointers_spell_and_parse_alike(steps):
    assert pointers.parse(pointers.spell(steps)) == tuple(steps)


def test_only_canonical_indices_reach_into_an_array():
    found = [
        pointers.resolve([["x"], "y"], pointers.parse(p))
        for p in ("/0/0", "/00", "/-1", "/-", "/1/0")
    ]
    assert found == ["x", *[pointers.ABSENT] * 4]


@given(st.text(max_size=8))
def test_a_literal_regex_matches_its_text(text):
    assert regexes.Regex(f"^{regexes.literal(text)}$").search(text)


@pytest.mark.parametrize(
    ("section", "place"),
    [
        (
            {"urlPattern": {"patterns": [{"className": "A", "match": "("}]}},
            r"urlPattern.patterns\[0\].match",
        ),
        ({"sourcePath": {"patterns": [{"match": "x"}]}}, r"sourcePath.patterns\[0\]"),
        (
            {"rules": [rule("A", 1, {"any": [{"path": "/a", "eqals": 1}]})]},
            r"rules\[0\].predicate.any\[0\].eqals.*'equals'",
        ),
        ({"rules": [rule("A", 1, {"path": "a", "exists": True})]}, r"predicate.path"),
        ({"rules": [rule("A", 1, {"path": "/a", "exists": False})]}, r"predicate.exists"),
        ({"rules": [rule("A", 1, {"path": "/a", "regex": "a"})]}, r"predicate.regex"),
        ({"rules": [rule("A", 1, {"path": "/a", "type": "integer"})]}, r"predicate.type"),
        ({"rules": [rule("A", 1, {"path": "/a", "in": [], "exists": True})]}, r"one operator"),
        ({"shaclShape": {"shapesFrom": "yes.json"}}, r"yes.json"),
        ({"shaclShape": {"shapesFrom": "tbox.ttl"}}, r"tbox.ttl: there is no node shape"),
        ({"propertyFingerprint": {"fingerprintsFrom": "yes.json"}}, r"yes.json"),
        ({"taxonomicNarrowing": {"tboxFrom": "none.ttl"}}, r"none.ttl"),
        (
            {
                "winknlpEntities": {
                    "patterns": [{"name": "n", "className": "A", "patterns": ["[a|b"]}]
                }
            },
            r"patterns\[0\].patterns\[0\]",
        ),
    ],
)
def test_a_broken_slot_is_refused_before_any_record_is_read(section, place):
    with pytest.raises(SquashageError, match=place):
        Run.from_config(config(classification=section))


def test_a_runaway_regex_stops_the_run_and_names_the_record(monkeypatch):
    monkeypatch.setattr(regexes, "TIME_LIMIT_SECONDS", 0.05)
    section = {"urlPattern": {"patterns": [{"className": "A", "match": "^(a|aa)+$"}]}}
    with pytest.raises(SquashageError, match=r"a\.jsonl, line 2: the regex '\^\(a\|aa\)\+\$' ran"):
        build([{"url": "a"}, {"url": "a" * 80 + "!"}], classification=section)


def test_explain_shows_the_route_the_proposals_the_winner_and_the_triples():
    write(
        "in/a.jsonl",
        lines([{"id": 1, "kind": "x", "level": 9}, RECORD | {"id": 2, "see": 1, "t": "\x1b[31m"}]),
    )
    links = {"entityLink": {"engine": "reference", "links": [{"from": "/see"}]}}
    write("squashage.config.json", config(classification=SLOTS, enrichment=links))
    shown = run("explain", "in/a.jsonl:2").stdout
    for expected in (
        "a.jsonl, line 2",
        "classify:rules -> proposed",
        "Levelled from classify:structural, priority 10",
        "Winner: Conformer",
        "<https://e.org/v/see> <https://e.org/i/1>",
    ):
        assert expected in shown
    assert "\x1b" not in shown
    assert "no record 3" in run("explain", "in/a.jsonl:3", status=2).stderr
    assert "Winner: Conformer" in run("explain", write("elsewhere.json", RECORD)).stdout


@pytest.mark.parametrize(
    "pattern",
    ["^(a|aa)+$", "^(?:a?){60}a{60}b$", "^a*a*a*a*a*a*a*a*a*[^!]$", "^" + "(?:a|a|aa)" * 40 + "b$"],
)
def test_the_clock_is_on_for_any_pattern_that_could_run_away(pattern):
    assert (
        regexes.Regex(pattern)._harmless
        < 20
        < regexes.Regex("^/(?<class>[^/]+)/(?<key>[^/]+)/?$")._harmless
    )


@pytest.mark.parametrize(
    "shape",
    [
        "sh:path e:_source; sh:node [sh:property [sh:path e:target; sh:hasValue 't']]",
        "sh:path (e:_source e:target); sh:hasValue 't'",
    ],
)
def test_a_shape_can_look_into_nested_objects(shape):
    write("shapes.ttl", PREFIXES + f"e:A sh:targetClass e:Deep; sh:property [{shape}] .")
    section = {"shaclShape": {"shapesFrom": "shapes.ttl"}}
    assert outcome(section).class_name == "Deep"
    assert outcome(section, {"_source": {"target": "u"}}).class_name == "Generic"


@pytest.mark.parametrize(
    ("shapes", "fits", "does_not"),
    [
        (
            "sh:property [sh:path e:a; sh:minCount 1] . e:B sh:targetClass e:Old; sh:deactivated true",
            {"a": 1},
            {"b": 1},
        ),
        (
            "sh:closed true; sh:ignoredProperties (e:b); sh:property [sh:path e:a]",
            {"a": 1, "b": 1},
            {"a": 1, "c": 1},
        ),
        ("sh:property [sh:path e:a; sh:node [sh:closed true]]", {"a": 1}, {"a": {"b": 1}}),
        ("sh:property [sh:path e:a; sh:lessThan e:b]", {"a": 2, "b": 5}, {"a": 5, "b": 2}),
        (
            "sh:property [sh:path e:a; sh:minInclusive '2020-01-01'^^xsd:date]",
            {"a": "2021-01-01"},
            {"a": "2019-01-01"},
        ),
        (
            "sh:property [sh:path e:a; sh:datatype xsd:string] . e:B sh:targetClass e:Dated;"
            " sh:property [sh:path e:a; sh:datatype xsd:date], [sh:path e:b; sh:minCount 1]",
            {"a": "2021-01-01"},
            {"a": 1},
        ),
    ],
)
def test_a_shape_sees_all_that_it_constrains_and_no_other_shapes_view(shapes, fits, does_not):
    write("shapes.ttl", PREFIXES + f"e:A sh:targetClass e:Fit; {shapes} .")
    section = {"shaclShape": {"shapesFrom": "shapes.ttl"}}
    assert outcome(section, fits).class_name == "Fit"
    assert outcome(section, does_not).class_name == "Generic"


@pytest.mark.parametrize("number", [float("nan"), float("-inf")])
def test_a_schema_takes_nan_and_the_infinities_for_numbers(number):
    write("n.json", {"required": ["n"], "properties": {"n": {"items": {"type": "number"}}}})
    section = {"schemas": [{"className": "Measured", "priority": 1, "schemaPath": "n.json"}]}
    assert outcome(section, {"n": [number]}).class_name == "Measured"
