"""Links that read more than their value, discriminators, `add` and entities' labels."""

import pytest
from graphs import (
    RDF,
    RDFS,
    THING,
    Graph,
    I,
    Iri,
    V,
    config,
    conforms,
    lines,
    read_json,
    run,
    write,
)
from test_links import SCOPED, totals

LABEL = RDFS + "label"


def made(files, *rules, refinement=None, status=0, **sections):
    """Induces schemas and builds. The graph must conform to its shapes."""
    for name, records in (files if isinstance(files, dict) else {"a.jsonl": files}).items():
        write(f"in/{name}", lines(records))
    links = {"entityLink": {"engine": "reference", "links": list(rules)}} if rules else {}
    write("squashage.config.json", config(**{"subjectIri": SCOPED, "enrichment": links} | sections))
    if refinement:
        write("schemas/refinements/A.refine.json", refinement)
    said = " ".join(run("bootstrap", status=status).stderr.split())
    if status:
        return said
    assert conforms()
    graph = Graph("out.nq", read_json("out.report.json"))
    graph.said = said
    return graph


def record(kind, key, /, **fields):
    return {"_type": kind, "id": key} | fields


def iri(tail):
    return Iri(I + tail)


SEVEN = ("7", "integer")
PARENTS = [record("Post", 7), record("Book", 7), record("ShopTool", 7), record("Tool", 7)]
BESIDE = {"from": "/**/to", "classFrom": "/kind"}


def test_class_from_names_the_target_of_each_value():
    kinds = ["Post", "shop.book", "shop.tool", "posts", "Film", 5, None]
    notes = [record("A", n, to=7, kind=kind) for n, kind in enumerate(kinds)]
    graph = made(notes + PARENTS, BESIDE)
    linked = [iri(f"{name}/7") for name in ("Post", "Book", "ShopTool", "Post")]
    assert (graph.all("to"), totals(graph)) == ([*linked, SEVEN, SEVEN, SEVEN], [4, 3, 0])


def test_a_class_from_that_no_record_has_gets_a_warning():
    records = [record("A", 1, to=7), record("A", 2, to=7, kind="Post"), *PARENTS]
    assert made(records, BESIDE).warning("INPUT_KEY_UNUSED") is None
    warning = made(records, BESIDE | {"classFrom": "/knid"}).warning("INPUT_KEY_UNUSED")
    assert list(warning["fields"]) == ["enrichment.entityLink.links[0].classFrom /knid"]


def test_class_from_reads_the_object_that_has_the_field():
    inner = {"kind": "Book", "to": 7}
    graph = made([record("A", 1, kind="Post", to=[inner, 7], more=[inner]), *PARENTS], BESIDE)
    assert graph.values("A/1", "to") == [iri("A/1#/to/0"), iri("Post/7")]
    assert graph.values("A/1#/to/0", "to") == graph.values("A/1#/more/0", "to") == [iri("Book/7")]


def test_class_from_in_stubs_keeps_to_the_classes_of_the_rule():
    stubs = [{"kind": kind, "to": to} for kind, to in [("Post", 7), ("Book", 7), ("Post", 8)]]
    rule = BESIDE | {"to": "Post", "collapse": ["kind"], "onDangling": "mint"}
    graph = made([record("A", 1, see=stubs), *PARENTS], rule)
    assert graph.values("A/1", "see") == [iri("Post/7"), iri("A/1#/see/1"), iri("Post/8")]


def test_by_file_resolves_a_path_against_the_records_own_file():
    hrefs = ["../catalog.json", "./b%20c.json#x", "../many.jsonl", "../../catalog.json"]
    others = ["/catalog.json", "https://e.org/catalog.json", 7]
    files = {
        "catalog.json": [record("A", 0, href=["x/a.json", "../catalog.json"])],
        "many.jsonl": [record("B", 1), record("B", 2)],
        "x/a.json": [record("A", 1, href=hrefs + others)],
        "x/b c.json": [record("B", 3)],
    }
    graph = made(files, {"from": "/href", "byFile": True})
    assert graph.values("A/0", "href") == [iri("A/1"), "../catalog.json"]
    assert graph.values("A/1", "href") == [iri("A/0"), iri("B/3"), *hrefs[2:], *others[:2], SEVEN]
    assert totals(graph) == [3, 3, 1]


@pytest.mark.parametrize("other", [{"by": "/name"}, {"onDangling": "mint"}])
def test_by_file_excludes_other_ways(other):
    assert "'byFile'" in made([{}], {"from": "/href", "byFile": True} | other, status=2)


SPELLINGS = [1, 1.0, "1", "1.0", 1.5, "01", True]
UNLINKED = [("1.5", "decimal"), "01", ("true", "boolean")]


@pytest.mark.parametrize(
    ("shop", "by"),
    [({"id": 1}, {}), ({"id": "1.0"}, {}), ({"id": 5, "no": 1.0}, {"by": "/no"})],
)
def test_numeric_makes_one_key_of_every_spelling(shop, by):
    sales = [record("A", n, shop=value) for n, value in enumerate(SPELLINGS)]
    rule = {"from": "/shop", "to": "Shop", "numeric": True} | by
    graph = made([*sales, {"_type": "Shop"} | shop], rule)
    assert graph.all("shop") == [iri(f"Shop/{shop['id']}")] * 4 + UNLINKED


def test_numeric_holds_for_its_own_rule_and_for_the_key_in_a_match():
    sales = [record("A", 1, a=["2.0", 2, 1.0, "1"], b="shop:2.00")]
    shops = [record("Shop", "x", no=1), record("Shop", "y", no=2.0)]
    loose = {"from": "/b", "by": "/no", "match": ":(?<key>.+)", "numeric": True}
    graph = made(sales + shops, {"from": "/a", "by": "/no"}, loose)
    assert graph.all("a") == ["2.0", ("2", "integer"), ("1.0", "decimal"), iri("Shop/x")]
    assert graph.all("b") == [iri("Shop/y")]


def test_sanitize_integer():
    records = [record("A", key, n=n) for n, key in enumerate([7.0, "8.0", 9, "9.5", 1.5])]
    graph = made(records, subjectIri=SCOPED | {"sanitize": "integer"})
    assert graph.subjects()[:4] == [f"{I}A/{key}" for key in (7, 8, 9, 9.5)]
    assert graph.warning("SUBJECT_MISSING")["count"] == 1


@pytest.mark.parametrize("allowed", [True, False])
def test_self_links(allowed):
    records = [record("A", key, root="a") for key in "bac"]
    graph = made(records, {"from": "/root", "selfLinks": allowed})
    assert graph.all("root") == [iri("A/a"), iri("A/a") if allowed else "a", iri("A/a")]
    assert totals(graph) == [2 + allowed, 0, 0]


def test_self_links_is_asked_of_the_rule_that_decides():
    rules = [{"from": "/see", "by": "/name", "selfLinks": False}, {"from": "/see"}]
    graph = made([record("A", "a", name="Ash", see=["Ash", "a"])], *rules)
    assert graph.all("see") == ["Ash", iri("A/a")]


def classes(files, discriminator, **sections):
    graph = made(files, classification={"discriminator": discriminator}, **sections)
    return [str(graph.values(s, RDF + "type")[0]).removeprefix(V) for s in graph.subjects()]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"sanitize": "singular"}, {"blog.posts": "BlogPost", "cities": "City", "..": "Generic"}),
        ({"match": "(?<class>[^:]+)$"}, {"schema:Book": "Book", "Film": "Film", "x:": "Generic"}),
        (
            {"names": {"shop.lineitem": "LineItem"}, "match": "^a(?<class>.+)"}
            | {"sanitize": "pascalCase"},
            {"shop.lineitem": "LineItem", "ab-c": "BC", "shop.order": "Generic"},
        ),
    ],
)
def test_a_discriminator_makes_a_name_of_its_value(keys, expected):
    records = [record(value, n) for n, value in enumerate(expected)]
    assert classes(records, keys) == list(expected.values())


def test_the_first_discriminator_that_holds_and_finds_a_class_decides():
    both = {"event": "Push", "table": "Row", "_type": "Plain"}
    files = {
        "a.json": [{"rows": [both | {"id": 1}], "others": [both | {"id": 2}]}],
        "events/b.jsonl": [both | {"id": 3}, both | {"id": 4, "event": 5}],
    }
    listed = [{"from": "/event", "files": "events/*"}, {"from": "/table", "records": "/rows/*"}, {}]
    found = classes(files, listed, input={"records": [{"at": "/rows/*"}, "/others/*"]})
    assert found == ["Row", "Plain", "Push", "Plain"]


def test_a_match_with_no_class_is_refused():
    sections = {"classification": {"discriminator": [{}, {"match": "x"}]}}
    assert "discriminator[1]" in made([{}], status=2, **sections)


@pytest.mark.parametrize("every_item", [True, False])
def test_every_item_adds_types_and_no_shapes(every_item):
    records = [
        record([7, "Hotel", "Cafe", "Spa", "Cafe"], 1, beds=2),
        record("Cafe", 2, menu="tea"),
        record([], 3),
    ]
    sections = {"discriminator": {"everyItem": every_item}}
    graph = made(records, classification=sections, subjectIri={"from": "/id"})
    listed = ["Hotel", "Cafe", "Spa"] if every_item else ["Generic"]
    assert graph.types("1") == {THING, *(V + name for name in listed)}
    assert (graph.types("2"), graph.types("3")) == ({THING, V + "Cafe"}, {THING, V + "Generic"})


def test_add_gives_a_literal_for_each_value_and_none_for_a_missing_one():
    records = [
        record(
            "A", 1, name={"given": "Ada", "family": "Ash"}, tags=["a", 1.5, "a", None, {"x": 1}]
        ),
        record("A", 2, name={"given": "Bo"}, tags=[]),
        record("B", 3, name={"given": "Cy", "family": "Elm"}),
    ]
    additions = [
        {"predicate": "rdfs:label", "text": "{/name/given} {/name/family}"},
        {"predicate": "tag", "text": '"{/tags/*}" {x}'},
        {"predicate": "id", "text": "no. {/id}"},
        {"predicate": "none", "text": "{/nmae}"},
    ]
    graph = made(records, refinement={"drop": ["name"], "add": additions})
    assert (graph.all(LABEL), graph.all("given")) == (["Ada Ash"], ["Cy"])
    assert graph.all("tag") == ['"a" {x}', '"1.5" {x}']
    assert set(graph.values("A/2", "id")) == {"no. 2", ("2", "integer")}
    assert graph.all("none") == []
    assert "add: there is no field 'nmae'" in graph.said


def test_an_entity_has_its_label_once():
    users = [{"id": 7, "login": "me"}] * 2 + [{"id": 8}, {"id": 9, "login": {"x": 1}}]
    records = [record("A", n, user=user) for n, user in enumerate(users)]
    entity = {"class": "User", "from": ["/id"], "label": "/login"}
    graph = made(records, refinement={"entities": {"user": entity}})
    assert graph.all("user") == [iri(f"User/{n}") for n in (7, 7, 8, 9)]
    assert graph.all(LABEL) == graph.values("User/7", LABEL) == graph.values("User/7", "login")
    assert graph.all(LABEL) == ["me"]
    assert graph.warning("INPUT_KEY_UNUSED") is None


def test_a_number_is_an_entitys_label_too():
    records = [record("A", n, room={"id": n, "no": no}) for n, no in enumerate([0, 101, 2.5])]
    entity = {"class": "Room", "from": ["/id"], "label": "/no"}
    graph = made(records, refinement={"entities": {"room": entity}})
    assert [graph.values(f"Room/{n}", LABEL) for n in range(3)] == [["0"], ["101"], ["2.5"]]


def test_an_entitys_label_that_no_record_has_gets_a_warning():
    entity = {"class": "User", "from": ["/id"], "label": "/lgoin"}
    records = [record("A", 1, user={"id": 7, "login": "me"})]
    graph = made(records, refinement={"entities": {"user": entity}})
    assert list(graph.warning("INPUT_KEY_UNUSED")["fields"]) == ["entities.user.label /lgoin"]
