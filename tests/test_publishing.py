"""Datatypes, languages, templates, trees and links in text: their effects, and their limits."""

from pathlib import Path

import pytest
from graphs import (
    RDF,
    RDFS,
    XSD,
    Graph,
    I,
    Iri,
    V,
    build,
    config,
    conforms,
    counts,
    lines,
    quads_in,
    quarantined,
    read_json,
    run,
    surveyed,
    write,
)

from squashage.plugins import Iri as PluginIri
from squashage.plugins import Literal, squash
from squashage.rdf.datatypes import Retyping
from squashage.rdf.languages import language_tag

OWL = "http://www.w3.org/2002/07/owl#"
BROADER, LABEL = "http://www.w3.org/2004/02/skos/core#broader", RDFS + "label"
SCHEMA = "https://schema.org/"


def refined(records, sections=None, status=0, **operations):
    write("in/a.jsonl", lines({"_type": "A", "id": n} | one for n, one in enumerate(records)))
    write("squashage.config.json", config(**sections or {}))
    write("schemas/refinements/A.refine.json", operations)
    said = " ".join(run("bootstrap", status=status).stderr.split())
    if status == 2:
        return said
    graph = Graph("out.nq", read_json("out.report.json"))
    graph.said, graph.ontology = said, Graph("out.ontology.nq")
    assert graph.warning("SCHEMA_MISMATCH") is graph.warning("FIELD_UNDECLARED") is None
    assert conforms()
    run("validate", "out.nq")
    run("verify", "out.nq")
    return graph


def assert_noticed(old, new):
    """That this damage to the graph breaks its shapes."""
    whole = Path("out.nq").read_text(encoding="utf-8")
    assert old in whole
    Path("out.nq").write_text(whole.replace(old, new), encoding="utf-8")
    assert not conforms()
    run("validate", "out.nq", status=1)
    Path("out.nq").write_text(whole, encoding="utf-8")


@pytest.mark.parametrize(
    ("datatype", "value", "text"),
    [
        ("dateTime", "2024-05-10 08:00:00", "2024-05-10T08:00:00"),
        ("dateTime", "2024-05-10T08:00:00.120+0000", "2024-05-10T08:00:00.120+00:00"),
        ("dateTime", "2024-05-10 08:00:00 UTC", "2024-05-10T08:00:00Z"),
        ("dateTime", "2024-05-10 08:00+02", "2024-05-10T08:00:00+02:00"),
        ("dateTime", "2023-02-29 08:00:00", None),
        ("dateTime", "0000-00-00 00:00:00", None),
        ("dateTime", "2024-05-10", None),
        ("dateTimeStamp", "2024-05-10 08:00:00", None),
        ("date", "2024-5-1", "2024-05-01"),
        ("date", "2024-05-10 08:00:00", None),
        ("time", "8:05", "08:05:00"),
        ("gYear", 980, "0980"),
        ("gYear", "-44", "-0044"),
        ("gYear", "c. 1900", None),
        ("gYearMonth", "1999-1", "1999-01"),
        ("gYearMonth", "1999-13", None),
        ("gMonthDay", "--02-30", None),
        ("decimal", "1.50", "1.50"),
        ("decimal", "1e3", "1000"),
        ("decimal", "1e999999", None),
        ("decimal", "1,5", None),
        ("decimal", "\u0661", None),
        ("double", "Infinity", "INF"),
        ("integer", "007", "007"),
        ("integer", "5.5", None),
        ("int", "5.0", "5"),
        ("int", 2**31, None),
        ("unsignedByte", -1, None),
        ("boolean", "True", "true"),
        ("boolean", 1, "1"),
        ("boolean", "yes", None),
        ("dayTimeDuration", "P1M", None),
        ("dayTimeDuration", "P1DT1M", "P1DT1M"),
    ],
)
def test_a_text_is_respelt_only_as_far_as_validity_needs(datatype, value, text):
    expected = text and (f'"{text}"', (XSD + datatype).encode())
    assert Retyping(XSD + datatype).term(value) == expected


@pytest.mark.parametrize(
    ("source", "value", "text"),
    [
        ("epoch-ms", 1715328000120, "2024-05-10T08:00:00.12Z"),
        ("epoch-ms", -1, "1969-12-31T23:59:59.999Z"),
        ("epoch-s", "1715328000.000000001", "2024-05-10T08:00:00.000000001Z"),
        ("epoch-s", 1715328010, "2024-05-10T08:00:10Z"),
        ("epoch-s", 10**15, None),
        ("epoch-s", "soon", None),
    ],
)
def test_a_number_is_read_as_the_time_since_1970(source, value, text):
    term = Retyping(XSD + "dateTime", source).term(value)
    assert (term and term[0]) == (text and f'"{text}"')


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("pt_BR", "pt-BR"),
        ("deu", "de"),
        ("GER", "de"),
        ("iw", "he"),
        ("zh_hant_tw", "zh-Hant-TW"),
        ("es-419", "es-419"),
        ("fil", "fil"),
        ("English", None),
        ("en-", None),
        ("", None),
    ],
)
def test_a_tag_gets_its_preferred_form(text, tag):
    assert language_tag(text) == tag


def test_datatype():
    graph = refined(
        [{"born": 980, "w": ["1.5", "2"]}], datatype={"born": "xsd:gYear", "w": "xsd:decimal"}
    )
    assert graph.all("born") == [("0980", "gYear")]
    assert graph.all("w") == [("1.5", "decimal"), ("2", "decimal")]
    assert graph.ontology.values(V + "born", RDFS + "range") == [Iri(XSD + "gYear")]
    assert_noticed(f"^^<{XSD}gYear>", "")


@pytest.mark.parametrize("text", ["0", "70", "007", "-4", "9" * 18, "9" * 30, "٣", "²", "1_0"])
def test_an_integer_keeps_its_digits_if_they_are_ascii(text):
    graph = refined([{"n": text}], datatype={"n": "xsd:integer"})
    assert graph.all("n") == [text if text in ("٣", "²", "1_0") else (text, "integer")]


def test_a_value_that_is_not_of_its_datatype_stays_and_is_counted():
    records = [{"born": "1900"}, {"born": "c. 1900"}, {"born": {"about": 1900}}]
    graph = refined(records, datatype={"born": "xsd:gYear"})
    assert graph.all("born") == [("1900", "gYear"), "c. 1900", Iri(I + "2#/born")]
    assert graph.warning("DATATYPE_NOT_APPLIED")["fields"] == {"A /born": 2}


@pytest.mark.parametrize(
    ("operations", "message"),
    [
        ({"datatype": {"n": "xsd:gyear"}}, "gYear"),
        (
            {"datatype": {"n": {"type": "xsd:date", "from": "epoch-s"}}},
            "Make the type xsd:dateTime",
        ),
        ({"language": {"n": "English"}}, "'English' is not a language tag"),
        ({"add": [{"predicate": "p"}]}, "Give 'iri', or give 'text'"),
        ({"add": [{"predicate": "p", "iri": "nope:{/n}"}]}, "unknown prefix"),
    ],
)
def test_an_operation_that_cannot_work_is_refused(operations, message):
    assert message in refined([{"n": 1}], status=2, **operations)


def test_language():
    names = {"en": "Hall", "pt_BR": "Sala", "deu": ["Saal", "Halle"], "fr": None}
    graph = refined(
        [{"title": "T", "names": names, "notes": [{"lang": "ID", "text": "a"}]}],
        language={"title": "en", "/names/*": "$key", "/notes/*/text": {"from": "lang"}},
        rdfsLabel="names",
        rdfsComment="title",
    )
    tagged = [("Hall", "@en"), ("Sala", "@pt-br"), ("Saal", "@de"), ("Halle", "@de")]
    assert graph.all("names") == graph.all(LABEL) == tagged
    assert graph.all("title") == graph.all(RDFS + "comment") == [("T", "@en")]
    assert (graph.all("text"), graph.all("urn:squashage:key")) == ([("a", "@id")], [])
    assert '"Sala"@pt-BR' in Path("out.nq").read_text(encoding="utf-8")
    assert_noticed('"Hall"@en', '"Hall"')


def test_what_cannot_get_a_language_stays_and_is_counted():
    graph = refined(
        [
            {
                "title": 5,
                "names": {"en": "Hall", "default": "H"},
                "notes": [{"text": "a"}, {"text": "b", "lang": "en"}],
            }
        ],
        language={"title": "en", "/names/*": "$key", "/notes/*/text": {"from": "lang"}},
    )
    assert graph.all("names") == [("Hall", "@en"), Iri(I + "0#/names/default")]
    assert (graph.all(RDF + "value"), graph.all("text")) == (["H"], ["a", ("b", "@en")])
    fields = {"A /title": 1, "A /names/*": 1, "A /notes/*/text": 1}
    assert graph.warning("LANGUAGE_NOT_APPLIED")["fields"] == fields


@pytest.mark.parametrize("ending", ["nt", "ttl", "trig", "jsonld"])
@pytest.mark.parametrize("canonical", [False, True])
def test_every_format_gives_the_same_literals(ending, canonical):
    record = {"t": 'a"@b\u2028', "flag": 1, "n": "007", "own": "x", "link": {"id": 1, "t": "c"}}
    refined(
        [record],
        {"output": {"canonicalize": canonical}},
        language={"/**/t": "id"},
        datatype={"flag": "xsd:boolean", "n": "xsd:integer", "own": "vocab:code"},
        entities={"link": {"class": "L", "from": ["/id"]}},
        add=[{"predicate": "link", "text": "{/own}", "language": "id"}],
    )
    run("build", "-o", f"other.{ending}")
    assert set(quads_in(f"other.{ending}")) == set(quads_in("out.nq"))


def test_add():
    graph = refined(
        [
            {"code": "a/b c", "url": "https://x.org/a%20b", "at": [51.5, -0.1], "tags": ["p", "q"]},
            {},
        ],
        add=[
            {"predicate": "owl:sameAs", "iri": "https://e.org/c/{/code}"},
            {"predicate": "page", "iri": "{/url}"},
            {"predicate": "tag", "iri": "schema:{/tags/*}"},
            {
                "predicate": "geo:asWKT",
                "text": "POINT({/at/1} {/at/0})",
                "datatype": "geo:wktLiteral",
            },
        ],
    )
    assert graph.all(OWL + "sameAs") == [Iri("https://e.org/c/a%2Fb%20c")]
    assert graph.all("page") == [Iri("https://x.org/a%20b")]
    assert graph.all("tag") == [Iri(SCHEMA + "p"), Iri(SCHEMA + "q")]
    assert graph.all("http://www.opengis.net/ont/geosparql#asWKT") == [
        ("POINT(-0.1 51.5)", "wktLiteral")
    ]
    assert graph.ontology.types(V + "page") == {OWL + "ObjectProperty"}
    assert "POINT" in run("query", "out.nq", "SELECT ?w { ?s geo:asWKT ?w }").stdout
    assert_noticed("<https://e.org/c/a%2Fb%20c>", '"a"')


def test_a_template_that_gives_no_valid_term_is_counted():
    additions = [
        {"predicate": "page", "iri": "{/u}"},
        {"predicate": "y", "text": "{/u}", "datatype": "xsd:gYear"},
    ]
    graph = refined([{"u": "no iri"}], add=additions)
    assert (graph.all("page"), graph.all("y")) == ([], ["no iri"])
    assert graph.warning("ADD_NOT_APPLIED")["fields"] == {"A add page": 1, "A add y": 1}


def topic(number, *children):
    return {"id": number, "name": f"t{number}"} | ({"children": list(children)} if children else {})


TOPICS = {"topics": {"class": "Topic", "children": "children", "from": ["/id"], "label": "/name"}}
BRANCHES = [
    {"topics": topic(1, topic(2, topic(3)), topic(4))},
    {"topics": topic(1, topic(2, topic(5)))},
]


def test_tree():
    graph = refined(BRANCHES, tree=TOPICS)
    assert graph.values("0", "topics") == [Iri(I + "Topic/3"), Iri(I + "Topic/4")]
    assert graph.values("1", "topics") == [Iri(I + "Topic/5")]
    parents = [graph.values(f"Topic/{number}", BROADER) for number in range(1, 6)]
    assert parents == [[], *([Iri(f"{I}Topic/{number}")] for number in (1, 2, 1, 2))]
    assert (graph.all("children"), graph.ontology.nodes.get(V + "children")) == ([], None)
    assert_noticed(f"<{LABEL}>", f"<{V}other>")
    assert_noticed(f"<{BROADER}> <{I}Topic/1>", f"<{BROADER}> <{I}0>")


def test_a_branch_without_an_id_stays_in_its_record():
    graph = refined(
        [{"topics": topic(1, {"name": "loose", "children": [topic(9)]}, "word")}], tree=TOPICS
    )
    assert graph.values("0", "topics") == [Iri(I + "0#/topics/children/0"), "word"]
    assert graph.subjects("name", "t9") == [I + "0#/topics/children/0/children/0"]
    assert graph.warning("ENTITY_WITHOUT_ID")["count"] == 2


def test_entities_on_a_tree_name_the_operation_that_fits():
    graph = refined(BRANCHES, entities={"topics": {"class": "Topic", "from": ["/id"]}})
    assert "ENTITIES_IN_A_TREE" in graph.said and "Use 'tree'" in graph.said


def test_with_an_item_key_an_insertion_changes_only_that_item():
    actions = [{"name": "Bite", "dice": [{"n": 1}]}, {"name": "Claw 2/3", "dice": [{"n": 2}]}]
    by_name = {"itemKey": {"actions": "name"}, "unordered": ["actions"]}
    before = set(refined([{"actions": actions}], **by_name).quads)
    after = set(refined([{"actions": [{"name": "Tail"}, *actions]}], **by_name).quads)
    assert before < after
    assert {quad.subject.value for quad in after - before} == {I + "0", I + "0#/actions/name=Tail"}
    assert I + "0#/actions/name=Claw%202%2F3/dice/0" in {quad.subject.value for quad in after}


def test_items_that_lack_or_repeat_their_key_go_by_position():
    graph = refined([{"a": [{"k": 1, "v": 1}, {"k": 1, "v": 2}, {"v": 3}]}], itemKey={"a": "k"})
    assert graph.all("a") == [Iri(f"{I}0#/a/{step}") for step in ("k=1", 1, 2)]
    assert graph.warning("ITEM_KEY_NOT_APPLIED")["fields"] == {"A /a": 2}


def test_an_entity_may_be_named_by_its_key():
    people = {"ann": {"age": 1}, "bo": {"age": 2}}
    entity = {"class": "Person", "from": ["$key"], "label": "$key"}
    graph = refined([{"people": people}], entities={"/people/*": entity})
    assert (graph.values("Person/bo", "age"), graph.values("Person/bo", LABEL)) == (
        [("2", "integer")],
        ["bo"],
    )


def nested(depth):
    node = {"secret": "s", "at": "https://x.org/", "old": depth, "list": ["b", "a"]}
    return node | ({"kids": [nested(depth - 1)]} if depth else {})


def test_two_stars_reach_every_depth_below_their_start_and_no_further():
    graph = refined(
        [{"a": nested(9), "b": nested(9)}],
        drop=["/a/**/secret"],
        rename={"/**/old": "new"},
        promoteIri=["/b/**/at"],
        unordered=["/a/**/list"],
        datatype={"/**/new": "xsd:int"},
        add=[{"predicate": "depth", "text": "{/a/**/old}"}],
    )
    assert ".refine.json" not in graph.said
    assert [node[len(I) + 3] for node in graph.subjects("secret", "s")] == ["b"] * 10
    assert (graph.all("old"), {kind for _, kind in graph.all("new")}) == ([], {"int"})
    assert [node[len(I) + 3] for node in graph.subjects("at", Iri("https://x.org/"))] == ["b"] * 10
    assert (len(graph.all(V + "list:seq")), len(graph.all("depth"))) == (10, 10)


def test_the_deepest_record_can_be_refined_at_every_level():
    value = {"n": 0}
    for number in range(197):
        value = {"k": value, "n": number}
    write("in/a.jsonl", lines([{"_type": "A", "id": 1, "k": value}]))
    write("squashage.config.json", config())
    write(
        "schemas/refinements/A.refine.json", {"range": {"/**/k": "K"}, "inverseOf": {"/**/k": "up"}}
    )
    run("bootstrap")
    assert len(Graph("out.nq").all("up")) == 198


@pytest.mark.parametrize(
    ("operations", "warning"),
    [
        ({"entities": {"o": {"class": "O", "from": ["/idd"]}}}, "there is no field 'idd' in 'o'"),
        ({"tree": {"o": {"class": "O", "children": "kids", "from": ["/id"]}}}, "no field 'kids'"),
        ({"itemKey": {"o": "nme"}}, "no field 'nme' in 'o'"),
        ({"language": {"code": {"from": "lang"}}}, "no field 'lang' beside 'code'"),
        ({"language": {"code": "$key"}}, "lies in no map"),
        ({"language": {"code": "en"}, "datatype": {"code": "xsd:token"}}, "so gets no tag"),
        ({"drop": ["/**/nope"]}, "no field 'nope'"),
        (
            {"provenanceIri": {"predicate": "dct:source", "from": "/code"}},
            "use 'add' with a template",
        ),
    ],
)
def test_an_operation_that_does_not_do_what_it_seems_to_warns(operations, warning):
    assert warning in refined([{"code": "Q1", "o": {"id": 1, "name": "N"}}], **operations).said


def test_entities_must_keep_their_labels_if_all_had_one():
    entities = {"o": {"class": "O", "from": ["/id"], "label": "/name"}}
    refined([{"o": {"id": 1, "name": "N"}}, {"o": {"id": 2}}], entities=entities)
    refined([{"o": {"id": 1, "name": "N"}}], entities=entities)
    assert_noticed(f"<{LABEL}>", f"<{V}other>")


def test_the_ontology_declares_every_term_and_describes_only_its_own():
    graph = refined(
        [{"name": "N", "org": {"id": 1}, "w": "x"}],
        {"ontology": {"classes": {"A": "schema:Person"}}},
        predicateOverride={"name": "schema:name"},
        entities={"org": {"class": "schema:Organization", "from": ["/id"]}},
        datatype={"w": "geo:wktLiteral"},
    )
    described = graph.ontology.nodes
    for name, kind in [
        ("Person", "Class"),
        ("Organization", "Class"),
        ("name", "DatatypeProperty"),
    ]:
        assert described[SCHEMA + name] == {RDF + "type": [Iri(OWL + kind)]}
    used = {quad.predicate.value for quad in graph.ontology.quads + graph.quads}
    used |= set(map(str, graph.ontology.all(RDF + "type") + graph.all(RDF + "type")))
    undeclared = {iri for iri in used if iri not in described}
    assert all(iri.startswith((RDF, RDFS, OWL)) for iri in undeclared), undeclared
    assert graph.ontology.types("http://www.opengis.net/ont/geosparql#wktLiteral") == {
        RDFS + "Datatype"
    }


WIKI = [
    {"body": "See [[1]], [[1]] and [[9]], not [[0]]."},
    {"body": ["No link here.", "But [[0]]"]},
]


def wiki(**rule):
    links = [{"from": "/body", "match": r"(?<=\[\[)(?<key>\d+)"} | rule]
    return refined(WIKI, {"enrichment": {"entityLink": {"engine": "reference", "links": links}}})


def test_each_match_in_a_text_is_an_edge_and_the_text_stays():
    graph = wiki(predicate="cites", selfLinks=False)
    assert (graph.values("0", "cites"), graph.values("1", "cites")) == (
        [Iri(I + "1")],
        [Iri(I + "0")],
    )
    assert graph.all("body") == [WIKI[0]["body"], *WIKI[1]["body"]]
    assert [graph.report["links"][name] for name in ("resolved", "dangling")] == [2, 1]
    assert graph.ontology.types(V + "cites") == {OWL + "ObjectProperty"}
    assert graph.warning("LINK_RULE_UNUSED") is graph.warning("LINK_REPLACES_TEXT") is None


def test_a_rule_that_replaces_prose_names_the_key_that_keeps_it():
    warning = wiki().warning("LINK_REPLACES_TEXT")
    assert (warning["count"], "'predicate'" in warning["message"]) == (1, True)


PETS = [{"_type": "A", "id": n, "friend": 1} for n in range(3)]
FRIENDS = {"entityLink": {"engine": "reference", "links": [{"from": "/friend"}]}}


def with_node(name, node):
    return lambda registry: registry.add_node(name, node)


def test_a_plugin_emits_literals_and_its_predicates_are_declared():
    write("in/a.jsonl", lines(PETS[:1]))
    write("squashage.config.json", config())
    plugin = """
from squashage.plugins import Iri, Literal, squash

def more(state):
    state.emit("born", Literal("980", datatype="xsd:gYear"))
    state.emit("skos:prefLabel", Literal("Wien", language="deu"))
    state.emit("seen", Iri("https://x.org/"))
    return squash(state)

def register(registry):
    registry.add_classifier("more", lambda state: state.add_field("half", 0.5))
    registry.add_node("squash", more)
"""
    assert "warning" not in run("bootstrap", "--plugin", write("more.py", plugin)).stderr
    graph, ontology = Graph("out.nq"), Graph("out.ontology.nq")
    assert graph.all("born") + graph.all("half") == [("0980", "gYear"), ("0.5", "decimal")]
    assert graph.all("http://www.w3.org/2004/02/skos/core#prefLabel") == [("Wien", "@de")]
    assert ontology.types(V + "born") == ontology.types(V + "half") == {OWL + "DatatypeProperty"}
    assert ontology.types(V + "seen") == {OWL + "ObjectProperty"}


@pytest.mark.parametrize(
    ("misdeed", "code"),
    [
        (lambda state: state.emit("p", Literal("soon", datatype="xsd:date")), "LITERAL_INVALID"),
        (
            lambda state: state.emit("p", Literal("a", PluginIri(XSD + "token"), "en")),
            "LITERAL_INVALID",
        ),
        (lambda state: state.emit("p", Literal("a", language="English")), "LANGUAGE_INVALID"),
        (lambda state: state.add_field("id", 5), "FIELD_NOT_ADDED"),
        (lambda state: state.leave_out(), "LEAVE_OUT_MISPLACED"),
        (lambda state: state.input.update(again=state.input), "RECORD_TOO_DEEP"),
        (lambda state: "squashed", "RECORD_NOT_PROJECTED"),
    ],
)
def test_a_plugins_mistake_quarantines_its_record(misdeed, code):
    def node(state):
        return (state.input["id"] == 1 and misdeed(state)) or squash(state)

    graph = build(PETS, [with_node("squash", node)], concurrency=1)
    assert [entry["error"]["code"] for entry in quarantined()] == [code]
    assert graph.report["records"]["projected"] == 2


def test_a_record_that_a_plugin_leaves_out_is_filtered_and_no_link_leads_to_it():
    def register(registry):
        registry.add_classifier(
            "only", lambda state: (state.input["id"] == 1 and state.leave_out()) or None
        )

    graph = build(PETS, [register], enrichment=FRIENDS, concurrency=1)
    assert graph.report["records"] == counts(read=2, projected=2, filtered=1)
    assert graph.all("friend") == [("1", "integer")] * 2


def test_the_survey_types_a_column_of_timestamps_and_no_mixed_one():
    records = [
        {
            "id": n,
            "at": f"2024-05-{n:02} 08:00:00",
            "mixed": f"2024-05-{n:02} 08:00:00" if n > 1 else "never",
        }
        for n in range(1, 9)
    ]
    graph = surveyed(records)
    assert graph.all("at")[0] == ("2024-05-01T08:00:00", "dateTime")
    assert (graph.all("mixed")[1], graph.report["warnings"]) == ("2024-05-02 08:00:00", [])


@pytest.mark.parametrize(
    ("texts", "are_tagged"),
    [
        ({"en": "Hall", "de": "Saal", "zh_TW": "廳"}, True),
        ({"eng": "Hall", "fra": "Salle"}, True),
        ({"id": "x1", "to": "Bo"}, False),
        ({"lat": "1.5", "lon": "2.5"}, False),
        ({"DE": "Berlin", "FR": "Paris"}, False),
        ({"en": "https://x.org/en", "de": "https://x.org/de"}, False),
        ({"en": "Hall", "size": "S"}, False),
    ],
)
def test_the_survey_tags_only_what_is_plainly_by_language(texts, are_tagged):
    graph = surveyed([{"id": n, "title": texts} for n in range(3)])
    tags = [quad.object.language for quad in graph.quads if getattr(quad.object, "language", None)]
    assert len(tags) == are_tagged * 2 * 3 * len(texts)


def test_the_survey_finds_a_shared_tree_and_not_one_with_local_ids():
    def outline(number):
        return {
            "id": 1,
            "name": f"part {number}",
            "children": [{"id": 2, "name": f"line {number}"}],
        }

    graph = surveyed(
        [
            {
                "id": 1000 + n,
                "topics": topic(1, topic(20 + n % 2, topic(300 + n % 5))),
                "outline": outline(n),
            }
            for n in range(12)
        ]
    )
    assert {str(leaf).rpartition("/")[2] for leaf in graph.all("topics")} == {
        f"30{n}" for n in range(5)
    }
    assert all("#/outline" in node for node in graph.all("outline"))
    assert conforms()


@pytest.mark.parametrize("link", ["[more]({})", '<a href="{}#top">more</a>'])
def test_the_survey_finds_links_in_text_that_lead_to_records(link):
    urls = [f"https://wiki.example/p/{n}" for n in range(12)]
    outside = link.format("https://other.example/p/1")
    records = [
        {"url": url, "body": f"Read {link.format(urls[n - 1])} and {outside}.", "aside": outside}
        for n, url in enumerate(urls)
    ]
    graph = surveyed(records)
    assert [graph.values(url, "http://purl.org/dc/terms/references") for url in urls] == [
        [Iri(urls[n - 1])] for n in range(12)
    ]
    assert (graph.all("body"), graph.report["warnings"]) == ([one["body"] for one in records], [])
