"""With no config, identities and links are found in every shape that references take."""

import json

import pytest
from databases import ID, VOCAB, build
from graphs import RDF, RDFS, Graph, lines, run, write
from guesses import WORDS, built, edges, named, random_id

REFERENCES = "http://purl.org/dc/terms/references"


def subjects(graph, name):
    return [one.removeprefix(ID) for one in graph.subjects() if VOCAB + name in graph.types(one)]


def test_ids_that_start_again_in_each_tenant():
    users = [{"tenant": t, "id": n, "name": f"{t}{n}"} for t in "ab" for n in (1, 2)]
    posts = [
        {"tenant": user["tenant"], "id": 11 + n, "user_id": user["id"]}
        for n, user in enumerate(users)
    ]
    graph = built({"users.jsonl": lines(users), "posts.jsonl": lines(posts)})
    assert subjects(graph, "User") == ["User/a/1", "User/a/2", "User/b/1", "User/b/2"]
    assert edges(graph, "Post/13", "user_id") == ["User/b/1"]


def test_a_join_table_is_known_by_its_links():
    pairs = [{"student_id": s, "course_id": c} for s, c in [(1, 2), (1, 3), (2, 2), (4, 1)]]
    graph = built({"students.json": named(4), "courses.json": named(3), "enrolments.json": pairs})
    assert edges(graph, "Enrolment/1/3", "course_id") == ["Course/3"]


MEMBERS = [{"id": {"roll": f"A0000{n}", "other": 400 + n}, "name": f"M{n}"} for n in range(10, 50)]
SEATS = [{"id": n, "roll": member["id"]["roll"]} for n, member in enumerate(MEMBERS, 1)]


@pytest.mark.parametrize("flags", [[], ["--id-from", "/id/roll"]])
def test_an_id_inside_an_object_of_ids(flags):
    write("dump/members.json", MEMBERS), write("dump/seats.json", SEATS)
    run("build", "dump", "-o", "out.nq", "--base", "https://e.org/", *flags)
    assert edges(Graph("out.nq", vocabulary=VOCAB), "Seat/1", "roll") == ["Member/A000010"]


def test_references_within_a_module_and_to_another():
    def module(name):
        parts = [{"name": "key", "ref": "Key"}, {"name": "owner", "ref": "Core.Key"}]
        types = [{"id": "Key", "kind": "text"}, {"id": f"{name}Row", "kind": "row", "parts": parts}]
        calls = [{"name": "get", "takes": [{"name": "key", "ref": "Key"}]}]
        calls += [{"name": "put", "takes": [{"name": "row", "ref": f"{name}Row"}]}]
        return {"module": name, "types": types, "calls": calls}

    graph = built({"api.json": {"modules": list(map(module, ["Core", "Web", "Mail"]))}})
    assert edges(graph, "Type/Web/WebRow", "parts") == ["Type/Web/Key", "Type/Core/Key"]
    assert edges(graph, "Module/Mail#/calls/0", "takes") == ["Type/Mail/Key"]


def test_blank_nodes_hold_in_their_own_file():
    def document(one, other):
        knows = {"@id": "_:b1"}
        return {"@graph": [{"@id": "_:b0", "name": one, "knows": knows}, knows | {"name": other}]}

    graph = built({"a.jsonld": document("Ann", "Al"), "b.jsonld": document("Bo", "Bea")})
    name = {subject: graph.values(subject, "name")[0] for subject in graph.subjects()}
    known = {name[one]: name[str(it)] for one in name for it in graph.values(one, "knows")}
    assert known == {"Ann": "Al", "Bo": "Bea"}


def test_the_keys_of_a_map_name_records():
    pigments = [{"id": f"pg-{n}", "name": word} for n, word in enumerate(WORDS)]
    paints = [{"id": n, "mix": {f"pg-{n}": 3, f"pg-{n + 4}": 1}} for n in range(8)]
    graph = built({"pigments.json": pigments, "paints.json": paints})
    assert edges(graph, "Paint/1#/mix/pg-5", REFERENCES) == ["Pigment/pg-5"]
    assert graph.values(ID + "Paint/1#/mix/pg-5", RDF + "value") == [("1", "integer")]


def test_a_link_in_each_entry_of_such_a_map():
    risks = [{"id": f"risk-{n}", "name": f"Risk {n}"} for n in range(5)]
    herbs = [
        {"id": word, "with": {it: {"risk_id": f"risk-{n % 5}", "dose": 2} for it in WORDS}}
        for n, word in enumerate(WORDS)
    ]
    graph = built({"herbs.json": herbs, "risks.json": risks})
    assert edges(graph, "Herb/birch#/with/oak", REFERENCES) == ["Herb/oak"]
    assert edges(graph, "Herb/birch#/with/oak", "risk_id") == ["Risk/risk-1"]


def test_dependencies_are_keys_with_a_folder_in_front():
    packages = {
        f"node_modules/{word}-js": {"version": f"1.{n}.0", "license": "MIT"}
        | ({"dependencies": {f"{WORDS[n - 1]}-js": "^1", f"{WORDS[n - 2]}-js": "^1"}} if n else {})
        for n, word in enumerate(WORDS)
    }
    graph = built({"lock.json": {"packages": packages}})
    entry = "Package/node_modules/elm-js#/dependencies/cedar-js"
    assert edges(graph, entry, REFERENCES) == ["Package/node_modules/cedar-js"]


def test_positions_in_a_table():
    meshes = [{"name": f"Mesh {word}"} for word in WORDS[:6]]
    nodes = [{"name": word.title(), "mesh": 5 - n} for n, word in enumerate(WORDS[:6])]
    graph = built({"porch.json": {"nodes": nodes, "meshes": meshes}})
    (birch,) = graph.subjects(RDFS + "label", "Birch")
    (mesh,) = graph.values(birch, "mesh")
    assert graph.values(str(mesh), "name") == ["Mesh fir"]


def test_json_pointers():
    def schema(n):
        return {"type": "object", "title": WORDS[n], "items": {"$ref": f"#/schemas/S{(n + 1) % 8}"}}

    graph = built({"api.json": {"schemas": {f"S{n}": schema(n) for n in range(8)}}})
    assert edges(graph, "Schema/S2", "items") == ["Schema/S3"]


@pytest.mark.parametrize("form", ["#{}", "@{}", "urn:shop:control:{}"])
def test_a_key_with_fixed_text_around_it(form):
    controls = [
        {"id": f"ac-{n}", "title": word, "see": form.format(f"ac-{(n + 3) % 12}")}
        for n, word in enumerate(WORDS)
    ]
    assert edges(built({"controls.json": controls}), "Control/ac-1", "see") == ["Control/ac-4"]


@pytest.mark.parametrize("separator", [",", ", ", ";", " | ", "-"])
def test_a_text_that_lists_keys(separator):
    courses = [
        {"id": f"C{n}0", "needs": separator.join(f"C{m}0" for m in range(max(n - 3, 0), n))}
        for n in range(12)
    ]
    graph = built({"courses.json": courses})
    assert edges(graph, "Course/C20", "needs") == [f"C00{separator}C10", "Course/C00", "Course/C10"]


def test_a_range_is_no_list():
    months = "jan feb mar apr may jun jul aug sep oct nov dec".split()
    crops = [{"id": n, "sow": f"{months[n]}-{months[n - 3]}" if n else "any"} for n in range(12)]
    graph = built({"months.json": [{"code": one} for one in months], "crops.json": crops})
    assert edges(graph, "Crop/4", "sow") == ["may-feb"]


def test_the_id_is_the_link_and_the_name_beside_it_stays_text():
    products = [{"product_id": f"P{n}", "name": f"{word} board"} for n, word in enumerate(WORDS)]
    orders = [{"id": n, "lines": [products[n] | {"quantity": 2}]} for n in range(12)]
    graph = built({"products.json": products, "orders.json": orders})
    targets = {str(one) for one in graph.all("lines") + graph.all("product_id")}
    assert ID + "Product/P3" in targets
    assert all(type(name) is str for name in graph.all("name"))


def test_a_number_with_its_records_name_beside_it():
    people = [{"id": n, "surname": word.title()} for n, word in enumerate(WORDS, 1)]
    ballots = [
        {"id": 90 + n, "votes": [{"mp": one["id"], "surname": one["surname"], "yes": True}]}
        for n, one in enumerate(people[:5])
    ]
    graph = built({"deputies.json": people, "ballots.json": ballots})
    assert edges(graph, "Ballot/92#/votes/0", "mp") == ["Deputy/3"]


def test_an_e_mail_address_names_a_user_in_a_role():
    users = [one | {"email": f"u{one['id']}@e.org"} for one in named(12)]
    reviews = [{"id": 50 + n, "reviewerEmail": f"u{n % 9 + 1}@e.org"} for n in range(20)]
    graph = built({"users.json": users, "reviews.json": reviews})
    assert edges(graph, "Review/52", "reviewerEmail") == ["User/3"]


def test_a_dump_with_one_page_of_the_target():
    vessels = [{"id": 70 + n, "vessel_type_id": kind} for n, kind in enumerate([2, 14, 23, 14, 2])]
    graph = built({"vessel_types.json": named(6), "vessels.json": vessels})
    assert edges(graph, "Vessel/70", "vessel_type_id") == ["VesselType/2"]


def test_a_name_in_any_of_a_tables_subclasses():
    def creature(n, word):
        own = {"legs": 4, "tame": True} if n % 2 else {"venom": 1, "scales": 90}
        return {"name": word, "type": "mammal" if n % 2 else "reptile"} | own

    creatures = [creature(n, word) for n, word in enumerate(WORDS)]
    sightings = [{"id": n, "creature": word} for n, word in enumerate(WORDS)]
    graph = built({"creatures.json": creatures, "sightings.json": sightings})
    assert edges(graph, "Sighting/0", "creature") == ["Reptile/alder"]
    assert edges(graph, "Sighting/1", "creature") == ["Mammal/birch"]


@pytest.mark.parametrize(
    ("table", "key"),
    [("posicoes", "posicao_id"), ("Kunden", "Kundennummer"), ("comuni", "id_comune")],
)
def test_a_class_that_is_named_in_another_language(table, key):
    rows = [{"id": 90 + n, key: n % 3 + 1} for n in range(6)]
    graph = built({f"{table}.json": named(8), "rows_a.json": rows})
    assert sorted({str(one).rpartition("/")[2] for one in graph.all(key)}) == ["1", "2", "3"]
    assert all(str(one).startswith(ID) for one in graph.all(key))


def test_records_that_a_scrape_took_twice_keep_their_id():
    posts = [{"id": random_id(n % 12), "title": WORDS[n % 12], "score": n} for n in range(20)]
    graph = built({"posts.jsonl": lines(posts)}, Post=20)
    assert graph.values(f"{ID}Post/{random_id(3)}", "score") == [("3", "integer")]


def is_no_link(graph, key):
    return graph.all(key) and not any(str(value).startswith(ID) for value in graph.all(key))


def test_a_free_tag_is_no_link():
    services = [{"id": random_id(n), "name": word} for n, word in enumerate(WORDS[:6])]
    pods = [{"id": random_id(10 + n), "labels": {"app": WORDS[n % 6]}} for n in range(12)]
    assert is_no_link(built({"services.json": services, "pods.json": pods}), "app")


def test_a_records_own_id_in_a_longer_text_is_no_link_to_its_namesake():
    buckets = [{"id": f"store-{n}a7", "arn": f"arn:s3:::store-{n}a7"} for n in range(6)]
    policies = [
        {"id": one["id"], "effect": "allow", "title": "Read", "who": "all"} for one in buckets
    ]
    assert is_no_link(built({"buckets.json": buckets, "policies.json": policies}), "arn")


def test_the_address_of_something_else_is_no_link():
    forms = [{"id": n, "name": word} for n, word in enumerate(WORDS, 1)]
    stubs = [{"url": f"/api/creatures/{n}/", "name": word} for n, word in enumerate(WORDS, 1)]
    kinds = [{"id": 50 + n, "best": stub} for n, stub in enumerate(stubs)]
    files = {"forms.json": forms, "kinds.json": kinds, "creatures.json": forms[:2]}
    assert edges(built(files), "Kind/55", "best") == ["Creature/6"]


def test_a_picture_of_a_record_is_no_link():
    ids = [*WORDS, *(f"{one}-{size}-2" for one in WORDS for size in ("s", "m"))]
    shown = [{"id": one, "image": f"/images/trees/{one}.png"} for one in ids]
    shown[0]["image"] = "/images/trees/birch"
    graph = built({"trees.json": shown})
    assert is_no_link(graph, "image")
    assert graph.report["links"]["dangling"] == 0


def test_a_slug_is_no_list():
    forms = [{"id": 50 + n, "of": "-".join(WORDS[n : n + 1 + n % 3])} for n in range(10)]
    graph = built({"trees.json": [{"id": word} for word in WORDS], "forms.json": forms})
    assert edges(graph, "Form/52", "of") == ["cedar-elm-fir"]


def test_a_key_within_the_parent_may_be_a_link_too():
    def use(n):
        return {
            "tool_id": f"tool-{n}",
            "note": f"How tool {n} was used, and what it was found to be good for. " * 3,
        }

    tools = [{"id": f"tool-{n}", "name": word} for n, word in enumerate(WORDS)]
    studies = [
        {"id": f"s{n}", "uses": [use(n), use(n + 1) | {"note": f"Other use {n} " * 20}]}
        for n in range(8)
    ]
    graph = built({"tools.json": tools, "studies.json": studies})
    assert graph.warning("LINK_RULE_UNUSED") is None
    assert ID + "Tool/tool-3" in map(str, graph.all("tool_id"))


def test_a_field_that_only_echoes_the_link_beside_it_is_no_link():
    kinds = [{"id": f"{word.title()}Store"} for word in WORDS]
    paths = [kind["id"] for kind in kinds[:10]] + ["Items[]", "Result"]
    calls = [{"id": n, "gives": kinds[n]["id"], "path": path} for n, path in enumerate(paths)]
    graph = built({"stores.json": kinds, "calls.json": calls})
    assert edges(graph, "Call/3", "gives") == ["Store/ElmStore"]
    assert is_no_link(graph, "path")


def test_a_time_of_day_is_no_key():
    visits = [{"id": 50 + n, "hour": f"{8 + n}:30"} for n in range(12)]
    doctors = [{"id": n, "slots": [{"start": f"{8 + n}:30", "end": "20:00"}]} for n in range(8)]
    assert is_no_link(built({"visits.json": visits, "doctors.json": doctors}), "start")


def test_one_shared_picture_is_no_link():
    banks = [one | {"icon": f"https://e.org/{one['id']}.png"} for one in named(12)]
    apps = [{"id": 50 + n, "logoUrl": f"https://e.org/{12 + n}.png"} for n in range(8)]
    assert is_no_link(built({"banks.json": banks, "apps.json": apps}), "logoUrl")


def test_a_day_of_the_month_is_no_link_to_a_table_of_days():
    readings = [{"id": 1000 + n, "day": n % 31 + 1} for n in range(62)]
    assert is_no_link(built({"days.json": named(400), "readings.json": readings}), "day")


def test_a_copy_of_a_record_needs_no_links_of_its_own():
    regions = [
        {"id": f"R{n}", "name": f"{word} land", "forms": {"short": f"{word} town"}}
        for n, word in enumerate(WORDS)
    ]
    towns = [
        {"id": f"T{n}", "name": f"{word} town", "region": regions[n]}
        for n, word in enumerate(WORDS)
    ]
    graph = built({"regions.json": regions, "towns.json": towns})
    assert edges(graph, "Town/T3", "region") == ["Region/R3"]
    assert graph.warning("LINK_RULE_UNUSED") is None


@pytest.mark.parametrize(
    "key", ["postalCode", "FirstName", "email", "plz", "photo", "price", "createdAt"]
)
def test_what_is_unique_by_chance_is_no_identity(key):
    values = {
        "postalCode": [f"{10115 + 7 * n}" for n in range(12)],
        "plz": [f"{10115 + 7 * n}" for n in range(12)],
        "FirstName": [word.title() for word in WORDS],
        "email": [f"{word}@e.org" for word in WORDS],
        "photo": [f"https://e.org/{word}.jpg" for word in WORDS],
        "price": [100 + 7 * n for n in range(12)],
        "createdAt": [f"2024-05-{10 + n}" for n in range(12)],
    }[key]
    graph = built({"leads.json": [{"stage": "new", key: value} for value in values]})
    assert all(subject.startswith(ID + "record/") for subject in graph.subjects())


@pytest.mark.parametrize(
    ("key", "form", "subject"),
    [
        ("sigle", "VDP-{}", ID + "Band/VDP-3"),
        ("案内ページ", "https://e.org/kouza/{}", "https://e.org/kouza/3"),
        ("href", "Bridge_No_{}", ID + "Band/Bridge_No_3"),
    ],
)
def test_an_identity_is_found_by_its_values(key, form, subject):
    bands = [{"voix": 20 + n % 2, key: form.format(n)} for n in range(8)]
    assert subject in built({"bands.json": bands}).subjects()


def test_a_shared_object_is_known_by_its_code():
    sectors = [{"code": word.upper(), "label": word.title()} for word in WORDS[:4]]
    firms = [one | {"sectors": sectors[one["id"] % 3 :]} for one in named(9)]
    graph = built({"firms.json": firms}, Firm=9)
    assert edges(graph, "Firm/2", "sectors") == ["Sector/CEDAR", "Sector/ELM"]


def test_pairs_of_a_key_and_a_record():
    pairs = [[word, {"height": n, "name": word.title()}] for n, word in enumerate(WORDS)]
    graph = built({"trees.json": pairs}, Tree=12)
    assert graph.values(ID + "Tree/elm", "height") == [("3", "integer")]


def test_rows_that_say_more_are_no_stubs_of_a_thinner_table():
    more = dict.fromkeys(["home", "away", "hall", "hour", "round", "referee", "result"], "x y")
    matches = [{"id": random_id(n)} | more for n in range(12)]
    photos = [{"id": random_id(n), "pictures": [f"{n}.jpg"] * 90} for n in range(4)]
    files = {"matches.json": {"updated": "today", "matches": matches}, "albums.json": photos}
    assert build(files).report["classes"]["Match"] == 12


def test_tables_of_one_shape_are_of_their_files_class():
    def players(kind):
        return [{"id": f"{kind}{n}", "name": f"P {n}", "type": kind} for n in range(5)]

    graph = built({"players.json": {kind: players(kind) for kind in ("men", "women")}})
    assert len(subjects(graph, "Player")) == 10


def test_a_responses_data_is_called_as_its_twin_is():
    def posts(first):
        own = {"text": "Hello there", "lang": "en", "likes": 3, "pinned": False}
        return [{"id": random_id(n)} | own for n in range(first, first + 6)]

    response = {"data": posts(0), "includes": {"posts": posts(6), "users": named(4)}}
    assert build({"search.json": json.dumps(response)}).report["classes"]["Post"] == 12


@pytest.mark.parametrize(
    ("key", "is_doubted"), [("stock_class_id", False), ("connect_sid", True), ("SAPISID", True)]
)
def test_sid_is_a_session_unless_it_spans_two_words(key, is_doubted):
    write("rows.json", [{"id": n, key: random_id(n)} for n in range(3)])
    assert ("a credential" in run("build", "rows.json").stderr) == is_doubted
