"""With no config, things are found at every level, and classes get the names that users would give."""

import shutil

import pytest
from databases import ID, VOCAB, build
from graphs import RDF, RDFS, Graph, Iri, lines, run
from guesses import WORDS, built, edges, named, random_id
from hypothesis import assume, given
from hypothesis import strategies as st


@pytest.mark.parametrize("count", [2, 19, 20, 300])
def test_a_playlist_and_its_tracks(count):
    playlist = {"id": "p1", "name": "Road", "tracks": named(count)}
    graph = built({"playlist.json": playlist}, Playlist=1, Track=count)
    assert edges(graph, "Playlist/p1", "tracks") == [f"Track/{n + 1}" for n in range(count)]


def test_a_playlist_with_its_first_page_of_tracks():
    page = {"total": 40, "next": "https://e.org/p?offset=3&token=MADEUP", "items": named(3)}
    graph = built(
        {"playlist.json": {"id": "p1", "name": "Road", "tracks": page}}, Playlist=1, Track=3
    )
    assert "Track/3" in edges(graph, "Playlist/p1", "tracks")
    assert graph.all("next") == []
    assert Graph("out.prov.nq", vocabulary=VOCAB).all("next") == ["https://e.org/p"]


def test_rows_with_no_id_under_a_title():
    items = [{"item": word, "qty": 2} for word in WORDS[:3]]
    graph = built(
        {"stock.json": {"version": "1.0", "title": "Stock", "items": items}}, Stock=1, StockItem=3
    )
    assert graph.all("title") == ["Stock"]


def test_a_currency_beside_a_page_stays_in_the_graph():
    page = {"currency": "EUR", "has_more": False, "results": named(3)}
    assert built({"prices.json": page}, Price=3, PriceCollection=1).all("currency") == ["EUR"]


def test_five_people_keyed_by_their_names():
    people = {word.title(): {"age": 30 + n, "town": "Ely"} for n, word in enumerate(WORDS[:5])}
    assert built({"people.json": people}, Person=5).values(ID + "Person/Elm", "age") == [
        ("33", "integer")
    ]


@pytest.mark.full
def test_amounts_too_many_for_one_record():
    readings = [{"t": n, "v": n % 7, "pad": "x" * 300} for n in range(15_000)]
    graph = build({"sensor.json": {"id": "s1", "name": "Roof", "readings": readings}})
    assert graph.report["classes"] == {"Reading": 15_000, "Sensor": 1}


def test_children_with_codes_link_to_their_parents():
    def parishes(county):
        return [
            {"code": f"P{county}{n}", "name": f"Parish {county} {n}", "county_code": f"C{county}"}
            for n in (1, 2)
        ]

    counties = [
        {"code": f"C{n}", "name": f"County {n}", "parishes": parishes(n)} for n in (1, 2, 3)
    ]
    graph = built({"counties.json": counties}, County=3, Parish=6)
    assert edges(graph, "Parish/P21", "county_code") == ["County/C2"]
    assert graph.values(ID + "Parish/P21", RDFS + "label") == ["Parish 2 1"]


def test_children_that_are_numbered_in_each_parent():
    def stanzas(poem):
        return [{"id": n, "text": f"The {WORDS[n]} of poem {poem}."} for n in (1, 2, 3)]

    poems = [{"id": n, "title": f"Poem {n}", "stanzas": stanzas(n)} for n in (1, 2)]
    graph = built({"poems.json": poems}, Poem=2, Stanza=6)
    assert graph.values(ID + "Stanza/2/3", "text") == ["The elm of poem 2."]


def test_an_orders_lines_stay_plain_and_link_to_nested_variants():
    def variants(n):
        return {f"V{n}{c}": {"variant_id": f"V{n}{c}", "colour": c, "price": 9} for c in "RG"}

    products = [
        {"id": n, "name": f"Product {n}", "variants": variants(n)} for n in range(4410, 4414)
    ]
    orders = [
        {"id": n, "lines": [{"variant_id": f"V{4410 + n % 4}R", "quantity": 2}]} for n in range(8)
    ]
    graph = built({"products.json": products, "orders.json": orders}, Order=8, Product=4, Variant=8)
    assert edges(graph, "Order/5#/lines/0", "variant_id") == ["Variant/V4411R"]


@pytest.mark.parametrize("count", [4, 3000])
def test_stubs_of_another_table_are_links(count):
    books = [
        {"id": random_id(n), "title": f"Book {n}", "year": 1900, "isbn": "none"}
        for n in range(count)
    ]
    authors = [
        {"id": n, "name": f"Author {n}", "works": [{"id": book["id"], "title": book["title"]}]}
        for n, book in enumerate(reversed(books))
    ]
    graph = build({"books.jsonl": lines(books), "authors.jsonl": lines(authors)})
    assert graph.report["classes"] == {"Author": count, "Book": count}
    assert edges(graph, "Author/0", "works") == [f"Book/{books[-1]['id']}"]


def test_placements_refer_to_the_things_that_they_place():
    systems = [{"id": n, "name": f"System {n}", "parts": named(4, n + 1)} for n in (1, 21)]
    elements = [{"id": part["id"], "x": 9, "y": 9} for one in systems for part in one["parts"]]
    dump = {"systems": systems, "views": [{"key": "all", "elements": elements}]}
    built({"plan.json": dump}, Part=8, System=2, View=1)


def test_a_passage_above_the_questions_stays():
    def passage(n):
        return {
            "context": f"Passage {n} on rivers.",
            "questions": [{"id": random_id((n, m)), "ask": "Where?"} for m in (1, 2)],
        }

    articles = [{"title": word, "passages": [passage(word)]} for word in WORDS[:2]]
    graph = built(
        {"articles.json": {"version": "1", "data": articles}}, Article=2, Passage=2, Question=4
    )
    assert graph.all("context") == ["Passage alder on rivers.", "Passage birch on rivers."]


def test_a_tree_of_wrapped_nodes():
    def node(kind, n, children=None):
        own = (
            {"title": f"Part {n}"}
            if children
            else {"text": "Be kind.", "in_force": True, "number": n}
        )
        return {"type": kind, "data": {"id": f"N{n}"} | own} | (
            {"children": children} if children else {}
        )

    parts = [node("part", n, [node("rule", n + m) for m in (1, 2, 3)]) for n in (10, 20)]
    graph = built({"rules.json": node("part", 1, parts)}, Part=3, Rule=6)
    assert edges(graph, "Part/N20", "children") == ["Rule/N21", "Rule/N22", "Rule/N23"]


def test_tables_under_one_name_are_its_subclasses():
    lessons = {"guided": named(3, video="v", minutes=5), "practice": named(4, 10, level=2, tries=3)}
    graph = built(
        {"course.json": {"subject": "Ropes", "lessons": lessons}},
        Course=1,
        GuidedLesson=3,
        PracticeLesson=4,
    )
    assert len(graph.subjects(RDF + "type", Iri(VOCAB + "Lesson"))) == 7
    assert Iri(VOCAB + "Lesson") in Graph("out.ontology.nq").values(
        VOCAB + "GuidedLesson", RDFS + "subClassOf"
    )


def test_types_that_split_a_table_are_its_subclasses():
    objects = named(6, type="Shed", built=1990) + named(9, 10, type="Wall", height=2)
    graph = built({"yard_objects.json": objects}, Shed=6, Wall=9)
    assert len(graph.subjects(RDF + "type", Iri(VOCAB + "YardObject"))) == 15


def test_like_folders_stay_classes_where_a_field_agrees():
    def record(kind, n):
        return {"id": f"{kind}-{n}", "name": f"A {kind} {n}", "category": kind, "rarity": "rare"}

    kinds = ["talent", "custom", "oath"]
    built(
        {f"{kind}/{n}.json": record(kind, n) for kind in kinds for n in range(4)},
        Custom=4,
        Oath=4,
        Talent=4,
    )


def test_empty_pages_hold_no_record():
    def page(kind, count):
        return {"kind": f"{kind}List", "apiVersion": "v1", "items": named(count)}

    files = {f"claims/{word}.json": page("Claim", word == "cedar") for word in WORDS[:4]}
    built(
        files | {"jobs/alder.json": page("Job", 3), "pods/alder.json": page("Pod", 0)},
        Claim=1,
        Job=3,
    )


def test_tables_of_one_name_at_different_depths():
    files = {"cards.json": named(3), "users.json": [{"id": 1, "email": "a@e.org"}]}
    files["sets/old/cards.json"] = named(4, first=10, cost=2, text="Draw one.")
    built(files, Card=7, User=1)


@pytest.mark.parametrize(("count", "classes"), [(3, {"Law": 2}), (30, {"Law": 2, "Article": 60})])
def test_many_passages_are_things_and_a_few_are_parts(count, classes):
    def articles(law):
        texts = (
            f"Law {law} says in its part {n} that {' and '.join(WORDS)} grow." for n in range(count)
        )
        return [{"text": text, "repealed": False} for text in texts]

    laws = [
        law | {"year": 1999, "state": "Ely", "articles": articles(law["id"])} for law in named(2)
    ]
    built({"laws.json": laws}, **classes)


def test_a_type_gives_the_singular_that_a_files_name_does_not():
    def records(kind):
        own = ({"type": kind, "referenceId": f"{kind}Ref{n}"} for n in range(4))
        return {"records": [{"attributes": one, kind: True} for one in own]}

    files = {"Contacts.json": records("Contact"), "Marina__cs.json": records("Marina__c")}
    built(files, Contact=4, MarinaC=4)


def test_one_odd_file_is_of_its_folders_class():
    lamp = {"name": "Lamp", "watts": 40, "weight": 3, "plug": "xlr", "year": 2030, "modes": ["a"]}
    tower = {"name": "Tower", "lens": "wide", "height": 2, "gobos": 3, "modes": ["b"]}
    built({f"lamps/{word}.json": lamp for word in WORDS[:5]} | {"lamps/tower.json": tower}, Lamp=6)


def test_a_file_with_several_tables_is_a_thing():
    def product(n, versions):
        releases = {f"{n}.{m}": {"name": f"{n}.{m}", "ends": "2020-03-01"} for m in (0, 1)}
        return {
            "releases": releases,
            "versions": {f"{n}.0.{m}": {"date": "2020-01-11"} for m in range(versions)},
        }

    files = {f"products/{word}.json": product(n, 3 * (n > 0)) for n, word in enumerate(WORDS[:3])}
    graph = built(files, Product=3, Release=6, Version=6)
    assert len(edges(graph, "Product/alder", "releases")) == 2


TALK = {"title": "Pressing", "room": "Big Barn", "start": "10:00", "duration": "00:45"}
KEYED = {"data": {f"x-{word}": {"name": word, "height": 3} for word in WORDS[:4]}}


@pytest.mark.parametrize(
    ("files", "classes"),
    [
        ({"plays-1980s.json": named(3), "plays-1990s.json": named(3, 9)}, {"Play": 6}),
        (
            {"export.json": {"UserDetailList": named(3), "TeamList": named(3, size=2)}},
            {"Team": 3, "User": 3},
        ),
        ({"simplified_json_generated_data_units_minified.json": named(3)}, {"Unit": 3}),
        (
            {"shelves/base/data.json": KEYED, "tea/base/data.json": named(3, steep=1)},
            {"Shelf": 4, "Tea": 3},
        ),
        (
            {"schema.json": [{"form_name": word, "pages": 2, "due": 1} for word in WORDS]},
            {"Form": 12},
        ),
        (
            {"days.json": [{"date": "2031-09-01", "rooms": {"Big Barn": named(3, **TALK)}}]},
            {"Day": 1, "Event": 3},
        ),
        ({"pvs.json": named(3, kind="PersistentVolume")}, {"PersistentVolume": 3}),
        (
            {f"annex/works/parish-notes-{n}.json": one for n, one in enumerate(named(3))}
            | {
                f"hall/works/{word}.json": one
                for word, one in zip(WORDS, named(4, 9), strict=False)
            }
            | {"copies.json": named(2, shelf="A")},
            {"Copy": 2, "Work": 7},
        ),
    ],
    ids=["decades", "lists", "long", "two_up", "own_key", "by_room", "initials", "record_files"],
)
def test_names(files, classes):
    built(files, **classes)


def quilts(maker):
    return {
        "quilts.json": [
            {"id": f"Q-{n}", "makers": [maker(n, f"m/7f3a91c{n % 3}")]} for n in range(9)
        ]
    }


def test_an_entity_whose_id_has_a_name_of_its_own():
    graph = built(quilts(lambda n, key: {"artisan_id": key, "full_name": f"Edda {n % 3}"}), Quilt=9)
    assert edges(graph, "Quilt/Q-4", "makers") == ["Maker/m/7f3a91c1"]


def test_a_role_belongs_to_the_pairing():
    graph = built(
        quilts(lambda n, key: {"id": key, "name": f"Edda {n % 3}", "role": f"role {n}"}), Quilt=9
    )
    (pairing,) = edges(graph, "Quilt/Q-4", "makers")
    assert graph.values(ID + pairing, "role") == ["role 4"]
    assert edges(graph, pairing, RDF + "value") == ["Maker/m/7f3a91c1"]
    assert graph.values(ID + "Maker/m/7f3a91c1", "role") == []


def test_an_entity_that_is_known_by_its_name():
    def notice(n, name):
        return {"id": f"N-{n}", "package": {"name": name, "ecosystem": "Toy"}}

    graph = built(
        {"notices.json": [notice(n, f"e.org/{WORDS[n % 3]}") for n in range(9)]}, Notice=9
    )
    assert edges(graph, "Notice/N-4", "package") == ["Package/e.org/birch"]
    namesakes = built({"notices.json": [notice(n, "John Smith") for n in range(9)]}, Notice=9)
    assert len(set(namesakes.all("package"))) == 9


def test_one_person_in_two_fields_is_one_node():
    def person(n):
        return {"id": 500 + n % 4, "login": WORDS[n % 4]}

    def brand(n):
        return {"id": 500 + n % 4, "login": WORDS[4 + n % 4]}

    issues = [
        {"id": n, "assignee": person(n + 1), "user": person(n), "team": brand(n)} for n in range(9)
    ]
    graph = built({"issues.json": issues}, Issue=9)
    assert edges(graph, "Issue/0", "assignee") == edges(graph, "Issue/1", "user") == ["User/501"]
    assert edges(graph, "Issue/1", "team") == ["Team/501"]


KEYS = "id name items data type status next total children results tracks u17 u18 en columns @id".split()
json_values = st.recursive(
    st.sampled_from([None, 0, 1, 2, 1.5, "", "a", "Ann Lee", "ok", "c-17"]),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4)
    ),
    max_leaves=25,
)
objects = st.dictionaries(st.sampled_from(KEYS), json_values, min_size=1, max_size=4)


@given(st.lists(objects | st.lists(objects, min_size=1, max_size=3), min_size=1, max_size=3))
def test_any_dump_of_objects_is_built_and_verified(contents):
    shutil.rmtree("dump", ignore_errors=True)
    files = {f"{word}.json": content for word, content in zip(WORDS, contents, strict=False)}
    graph = build(files | {"anchor.json": named(2)})
    # A table may have an element that is no object.
    assume(graph.report["records"]["quarantined"] == 0)
    run("verify", "out.nq", "dump", "--base", "https://e.org/")
