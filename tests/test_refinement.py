"""Each operation, by what it does to the graph and its shapes."""

import pytest
from graphs import (
    CORE,
    RDF,
    RDFS,
    SH,
    THING,
    Graph,
    I,
    Iri,
    V,
    build,
    config,
    conforms,
    lines,
    read_json,
    run,
    write,
)

OWL = "http://www.w3.org/2002/07/owl#"
RECORDS = [
    {
        "_type": kind,
        "id": n,
        "name": f"N{n}",
        "size": ["S", "M"][n % 2],
        "url": f"https://x.org/p/{n}",
        "tags": ["b b", "a"],
        "rolls": [2, 1],
        "cost": {"amount": "5", "unit": "gp"},
        "links": [
            {"href": "../q", "text": "T", "kind": "see"},
            {"href": "a b", "text": "U", "kind": "see"},
        ],
        "by": {"x": {"n": 1}},
        "levels": {"1": "one"},
        "sender": {"id": 7, "login": "me", "plan": {"seats": 2}},
    }
    for n, kind in enumerate("AAB")
]


def refined(warns="", records=RECORDS, sections=None, **operations):
    write("in/a.jsonl", lines(records))
    write("squashage.config.json", config(**sections or {}))
    write("schemas/refinements/A.refine.json", operations)
    said = " ".join(run("bootstrap").stderr.split())
    assert warns in said if warns else ".refine.json" not in said
    graph = Graph("out.nq", read_json("out.report.json"))
    graph.ontology = Graph("out.ontology.nq")
    assert graph.warning("SCHEMA_MISMATCH") is graph.warning("FIELD_UNDECLARED") is None
    assert conforms()
    run("validate", "out.nq")
    run("verify", "out.nq")
    return graph


def test_drop_changes_a_shared_shape_for_its_own_class_alone():
    graph = refined(drop=["name", "/links/*/text", "/sender"])
    assert (graph.all("name"), graph.all("text"), graph.all("login")) == (
        ["N2"],
        ["T", "U"],
        ["me"],
    )
    assert graph.subjects("text", "T") == [I + "2#/links/0"]


def test_rename_and_later_operations_see_the_new_name():
    graph = refined(
        rename={"/name": "title", "/links": "see", "/links/*/text": "caption"},
        rdfsLabel="/see/*/caption",
    )
    assert (graph.values("0", "title"), graph.values("0", "name")) == (["N0"], [])
    link = graph.values("0", "see")[0]
    assert (graph.values(link, "caption"), graph.values("0", RDFS + "label")) == (["T"], ["T", "U"])


def test_rename_onto_another_field_keeps_both_values():
    assert refined(rename={"size": "name"}).values("0", "name") == ["N0", "S"]


@pytest.mark.parametrize(
    ("field", "damage"),
    [
        ("size", {"size": "XL"}),
        ("/links/*/kind", {"links": [{"href": "h", "text": "T", "kind": "no"}]}),
        ("tags", {"tags": ["z"]}),
    ],
)
def test_closed_enum_is_enforced_by_the_shapes(field, damage):
    assert len(refined(closedEnum=[field]).ontology.all(SH + "in")) == 1
    assert build([RECORDS[0] | damage]).warning("SCHEMA_MISMATCH")
    assert not conforms()
    run("validate", "out.nq", status=1)


def test_an_induced_enum_is_a_hint_until_closed_and_gone_when_opened():
    many = [RECORDS[n % 2] | {"id": n} for n in range(40)]
    assert refined(records=many).ontology.all(SH + "in") == []
    drifted = build([RECORDS[0] | {"size": "XL"}], ontology={"onMismatch": "quarantine"})
    assert drifted.warning("SCHEMA_NEW_VALUE")["fields"] == {"A /size": 1}
    assert (
        refined(records=many, closedEnum=["size"], openVocabulary=["size"]).ontology.all(SH + "in")
        == []
    )
    assert build([RECORDS[0] | {"size": "XL"}]).report["warnings"] == []


def test_promote_iri_resolves_against_the_record_and_keeps_what_cannot_be_one():
    graph = refined(promoteIri=["url", "/links/*/href"])
    assert graph.values("0", "url") == [Iri("https://x.org/p/0")]
    assert graph.all("href")[:2] == [Iri("https://x.org/q"), "a b"]


def test_range_types_nodes_and_makes_terms():
    graph = refined(
        records=RECORDS[:2],
        range={"size": "Size", "/cost": "schema:Price", "/links/*/kind": "Kind"},
    )
    assert graph.values("0", "size") == [Iri(V + "Size-S")]
    assert graph.types(I + "0#/cost") == {"https://schema.org/Price"}
    assert graph.types(V + "Kind-see") == {V + "Kind"}
    assert graph.ontology.values(V + "size", RDFS + "range") == [Iri(V + "Size")]


def test_label_and_comment_stand_beside_the_field():
    graph = refined(rdfsLabel="name", rdfsComment="/size")
    assert [graph.values("0", p) for p in ("name", RDFS + "label", RDFS + "comment")] == [
        ["N0"],
        ["N0"],
        ["S"],
    ]


def test_subject_policy_is_the_class_own():
    graph = refined(subjectIriPolicy={"from": "/name", "sanitize": "slug", "scope": "class"})
    assert graph.subjects() == [I + "A/n0", I + "A/n1", I + "2"]


def test_array_enum_iri_terms_are_not_held_to_the_shapes_of_records():
    graph = refined(arrayEnumIri={"tags": "B"})
    assert graph.values("0", "tags") == [Iri(V + "B-b%20b"), Iri(V + "B-a")]
    assert graph.nodes[V + "B-b%20b"] == {RDF + "type": [Iri(V + "B")], RDFS + "label": ["b b"]}


def test_skolem_subject():
    cost = {"fragment": "price", "type": "Price", "properties": {"amount": "xsd:integer"}}
    size = {"fragment": "size", "type": "Size", "properties": {"code": "xsd:string"}}
    graph = refined(
        skolemSubject={"cost": cost, "size": size, "/links/*/text": {"fragment": "t", "type": "T"}}
    )
    assert graph.values("0", "cost") == [Iri(I + "0#price")]
    assert graph.nodes[I + "0#price"] == {
        RDF + "type": [Iri(V + "Price")],
        V + "amount": [("5", "integer")],
        V + "unit": ["gp"],
    }
    assert graph.values("0#size", "code") == ["S"]
    assert graph.values("0#/links/1:t", RDF + "value") == ["U"]


def test_only_what_xsd_calls_a_number_is_cast():
    texts = ["+2", "2023_01", "\u0661\u0662"]
    graph = refined(
        records=[{"_type": "A", "id": n, "v": text} for n, text in enumerate(texts)],
        skolemSubject={"v": {"fragment": "v", "type": "T", "properties": {"n": "xsd:integer"}}},
    )
    assert [graph.values(f"{n}#v", "n") for n in range(3)] == [
        [("2", "integer")],
        [texts[1]],
        [texts[2]],
    ]


def test_provenance_iri_reads_a_dropped_field():
    graph = refined(
        drop=["url"], provenanceIri={"predicate": "prov:hadPrimarySource", "from": "/url"}
    )
    assert graph.values("0", "http://www.w3.org/ns/prov#hadPrimarySource") == [
        Iri("https://x.org/p/0")
    ]


def test_predicate_override():
    sections = {"ontology": {"prefixes": {"ex": "urn:ex:"}}}
    graph = refined(
        sections=sections,
        rdfsLabel="name",
        predicateOverride={"name": "rdfs:label", "/cost/unit": "ex:unit"},
    )
    assert (graph.values("0", "name"), graph.values("0", RDFS + "label")) == ([], ["N0"])
    assert graph.all("urn:ex:unit") == ["gp", "gp"]


def test_inverse_of_gives_no_quad_twice():
    records = [
        {"_type": "A", "id": 0, "parent": 1},
        {"_type": "A", "id": 1, "child": 0},
        {"_type": "A", "id": 2, "parent": 1},
    ]
    links = {"engine": "reference", "links": [{"from": "/parent"}, {"from": "/child"}]}
    graph = refined(
        records=records,
        sections={"enrichment": {"entityLink": links}},
        inverseOf={"parent": "child"},
    )
    assert set(graph.values("1", "child")) == {Iri(I + "0"), Iri(I + "2")}
    assert graph.ontology.values(V + "parent", OWL + "inverseOf") == [Iri(V + "child")]
    assert graph.report["duplicateQuads"] == 1


def test_parents_give_every_ancestor_and_a_label():
    graph = refined(parents=["Vocabulary", "Identified", "B"])
    assert graph.types("0") == {
        V + "A",
        V + "B",
        THING,
        *(CORE + n for n in ("Vocabulary", "NamedThing", "Identified")),
    }
    assert graph.values("0", RDFS + "label") == ["N0"]
    assert Iri(V + "B") in graph.ontology.values(V + "A", RDFS + "subClassOf")
    assert not any(
        str(target).startswith(CORE) for target in graph.ontology.all(SH + "targetClass")
    )


def test_ordered_and_unordered():
    graph = refined(ordered=["tags", "/links"], unordered=["rolls"])
    assert graph.nodes[I + "0#/tags"] == {RDF + "_1": ["b b"], RDF + "_2": ["a"]}
    assert graph.values("0#/links", RDF + "_2") == [Iri(I + "0#/links/1")]
    assert (graph.values("0", "rolls:seq"), len(graph.values("2", "rolls:seq"))) == ([], 1)


def test_map_and_record():
    graph = refined(map=["by", "/cost"], record=["levels"])
    assert graph.nodes[I + "0#/by/x"] == {"urn:squashage:key": ["x"], V + "n": [("1", "integer")]}
    assert graph.values("0#/cost/unit", RDF + "value") == ["gp"]
    assert graph.values("0#/levels", "1") == ["one"]
    assert graph.values("2#/levels/1", RDF + "value") == ["one"]


def test_entities_are_shared_by_the_records_that_embed_them():
    graph = refined(entities={"/sender": {"class": "User", "from": ["/id"]}})
    assert graph.subjects("sender", Iri(I + "User/7")) == [I + "0", I + "1"]
    assert (graph.types("User/7"), graph.values("User/7", "login")) == ({V + "User"}, ["me"])
    assert graph.values(graph.values("User/7", "plan")[0], "seats") == [("2", "integer")]


def test_an_entity_may_also_be_a_record():
    records = [*RECORDS[:2], {"_type": "User", "id": 7, "login": "me", "age": 3}]
    graph = refined(
        records=records,
        sections={"subjectIri": {"from": "/id", "scope": "class"}},
        entities={"sender": {"class": "User", "from": ["/id"]}},
    )
    assert (graph.values("User/7", "login"), graph.values("User/7", "age")) == (
        ["me"],
        [("3", "integer")],
    )


def test_a_missing_field_warns_with_the_nearest_name_and_the_rest_is_written():
    graph = refined(
        "DROP_UNRESOLVED: drop: there is no field 'hfer' in '/links/*/hfer'. Did you mean 'href'?",
        drop=["/links/*/hfer", "size"],
    )
    assert graph.all("size") == ["S"]


@pytest.mark.parametrize(
    ("refinement", "message"),
    [
        ({"predicateOverride": {"name": "nope:x"}}, "unknown prefix 'nope'"),
        ({"dorp": []}, "Did you mean 'drop'?"),
    ],
)
def test_a_broken_refinement_is_an_error_with_its_file(refinement, message):
    refined()
    write("schemas/refinements/A.refine.json", refinement)
    said = " ".join(run("refine", status=2).stderr.split())
    assert "A.refine.json" in said
    assert message in said


def test_inducing_again_touches_no_refinement():
    refined(drop=["name"])
    run("induce")
    assert read_json("schemas/refinements/A.refine.json") == {"drop": ["name"]}


def test_a_closed_enum_that_takes_in_a_new_value_says_so():
    write("squashage.config.json", config())
    write("schemas/refinements/A.refine.json", {"closedEnum": ["size", "tags"]})
    records = [{"_type": "A", "id": n, "size": ["S", "M"][n % 2], "tags": ["a"]} for n in range(30)]
    write("in/a.jsonl", lines(records))
    assert run("bootstrap", "-q").stderr == run("bootstrap", "-q").stderr == ""
    write("in/b.jsonl", lines([{"_type": "A", "id": 30, "size": "Mm", "tags": ["a", "z"]}]))
    said = " ".join(run("bootstrap", "-q").stderr.split())
    assert """CLOSED_ENUM_WIDENED: closedEnum: 'size' now also allows "Mm",""" in said
    assert """'tags' now also allows "z",""" in said
