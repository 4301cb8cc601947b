"""Keys and links that `build` finds with no config, and look-alikes that it must leave alone."""

import random

import pytest
from databases import ID, VOCAB, build, class_of, leaves, token
from graphs import RDF, RDFS, Iri, conforms, lines

DOZEN = range(1, 13)
WORDS = "Alder Birch Cedar Elm Fir Hazel Larch Maple Oak Pine Rowan Yew".split()


def built(files):
    graph = build(files)
    assert graph.report["records"]["quarantined"] == 0
    if len(graph.quads) < 3000:
        assert conforms()
    return graph


def targets(graph, subject, key):
    """Where a record's field leads: straight there, or through a stub that stayed a node."""
    return {
        str(value)
        for path, value in leaves(graph, subject)
        if path[0] == key and isinstance(value, Iri)
    }


def edges(graph, key):
    return {(s, target) for s in graph.subjects() for target in targets(graph, s, key)}


def linked_fields(graph):
    """Each as its class and top-level key: `Post /user/id` is `Post.user`."""
    fields = [name.split(" /") for name in graph.report["links"]["fields"]]
    return {f"{name}.{pointer.split('/')[0]}" for name, pointer in fields}


def the_node(graph, key, value):
    (subject,) = graph.subjects(key, value)
    return subject


def named(noun, ids):
    return [{"id": key, "name": f"{noun} {key}"} for key in ids]


def random_ids(count, length, seed=0):
    rng = random.Random(seed)
    return [token(rng, length) for _ in range(count)]


def spread(keys, count, seed=0):
    """`count` of the keys, in no order. None comes twice until all have come."""
    keys = random.Random(seed).sample(list(keys), len(keys))
    return [keys[n % len(keys)] for n in range(count)]


@pytest.mark.parametrize(
    ("key", "ids"),
    [("father", range(1, 41)), ("reportsTo", range(1, 13)), ("mentor", range(1003, 1400, 7))],
)
def test_a_role_within_a_class(key, ids):
    rng = random.Random(0)
    elders = {ids[n]: rng.choice(ids[n // 2 : n]) for n in range(1, len(ids))}
    people = [
        person | ({key: elders[person["id"]]} if person["id"] in elders else {})
        for person in named("Person", ids)
    ]
    graph = built({"people.json": people})
    assert edges(graph, key) == {(f"{ID}Person/{a}", f"{ID}Person/{b}") for a, b in elders.items()}
    assert linked_fields(graph) == {f"Person.{key}"}


@pytest.mark.parametrize(
    ("start", "end", "ids"),
    [("source", "target", range(30)), ("from", "to", WORDS), ("src", "dst", range(500, 900, 9))],
)
def test_the_ends_of_an_edge_list(start, end, ids):
    rng = random.Random(0)
    pairs = {tuple(rng.sample(ids, 2)) for _ in range(80)}
    rows = [{start: a, end: b, "weight": 1 + n % 3} for n, (a, b) in enumerate(sorted(pairs))]
    graph = built({"graph.json": {"nodes": named("Node", ids), "edges": rows}})
    assert {
        (*targets(graph, edge, start), *targets(graph, edge, end))
        for edge in graph.subjects(RDF + "type", Iri(VOCAB + "Edge"))
    } == {(f"{ID}Node/{a}", f"{ID}Node/{b}") for a, b in pairs}
    assert linked_fields(graph) == {f"Edge.{start}", f"Edge.{end}"}


@pytest.mark.parametrize(
    "spell",
    [
        lambda shop, n: float(shop),
        lambda shop, n: float(shop) if n % 5 else None,
        lambda shop, n: str(shop),
        lambda shop, n: [int, float, str][n % 3](shop),
    ],
    ids=["floats", "floats_and_nulls", "strings", "mixed"],
)
def test_a_key_in_another_number_form(spell):
    shops = dict(enumerate(spread(DOZEN, 40), 1))
    sales = [{"id": n, "total": 9.5, "shop_id": spell(shop, n)} for n, shop in shops.items()]
    graph = built({"shops.json": named("Shop", DOZEN), "sales.json": sales})
    assert edges(graph, "shop_id") == {
        (f"{ID}Sale/{sale['id']}", f"{ID}Shop/{shops[sale['id']]}")
        for sale in sales
        if sale["shop_id"] is not None
    }
    assert linked_fields(graph) == {"Sale.shop_id"}


@pytest.mark.parametrize(("key", "length"), [("source", 11), ("about", 8), ("x", 6)])
def test_short_random_ids(key, length):
    videos, foreign = random_ids(30, length), random_ids(12, length, seed=1)
    notes = [{"id": n, key: videos[2 * n], "upload": foreign[n - 1]} for n in DOZEN]
    graph = built({"videos.json": named("Video", videos), "notes.json": notes})
    assert edges(graph, key) == {(f"{ID}Note/{n}", f"{ID}Video/{videos[2 * n]}") for n in DOZEN}
    assert linked_fields(graph) == {f"Note.{key}"}


@pytest.mark.parametrize(
    ("key", "field", "codes"),
    [
        ("bom-ref", "dependsOn", [f"lib-{code}" for code in random_ids(12, 8)]),
        ("cca3", "borders", "AUT BEL CHE CZE DEU DNK ESP FRA ITA NLD POL PRT".split()),
    ],
    ids=["bom-ref", "three_letters"],
)
def test_a_key_of_any_name_that_other_records_list(key, field, codes):
    lists = {code: [codes[n - 1], codes[n - 5]] for n, code in enumerate(codes)}
    units = [
        {"name": name, key: code, field: lists[code]}
        for name, code in zip(WORDS, codes, strict=True)
    ]
    graph = built({"units.json": units})
    assert edges(graph, field) == {
        (f"{ID}Unit/{code}", f"{ID}Unit/{other}") for code in codes for other in lists[code]
    }
    assert linked_fields(graph) == {f"Unit.{field}"}


@pytest.mark.parametrize(
    ("customer_key", "order_key", "field", "cell"),
    [
        ("c_custkey", "o_orderkey", "o_custkey", lambda value: value),
        ("id", "id", "customer_id", lambda value: [value]),
    ],
    ids=["prefixed_columns", "in_a_list"],
)
def test_a_key_of_any_name_in_another_table(customer_key, order_key, field, cell):
    buyers = dict(enumerate(spread(DOZEN, 40), 1))
    customers = [{customer_key: cell(n), "segment": cell("retail")} for n in DOZEN]
    orders = [{order_key: cell(n), field: cell(buyer)} for n, buyer in buyers.items()]
    graph = built({"customers.json": customers, "orders.json": orders})
    assert edges(graph, field) == {
        (f"{ID}Order/{n}", f"{ID}Customer/{buyer}") for n, buyer in buyers.items()
    }
    assert linked_fields(graph) == {f"Order.{field}"}


@pytest.mark.parametrize(
    ("key", "by", "cell"),
    [("team", "name", str), ("winner", "name", str), ("sides", "title", lambda name: [name])],
)
def test_by_name(key, by, cell):
    chosen = dict(enumerate(spread(WORDS, 30), 1))
    teams = [{"id": n, by: name} for n, name in enumerate(WORDS, 1)]
    games = [{"id": n, "weather": "dry", key: cell(name)} for n, name in chosen.items()]
    graph = built({"teams.json": teams, "games.json": games})
    assert edges(graph, key) == {
        (f"{ID}Game/{n}", the_node(graph, by, name)) for n, name in chosen.items()
    }
    assert linked_fields(graph) == {f"Game.{key}"}


@pytest.mark.parametrize(
    ("key", "first", "cell"),
    [
        ("costs", 101, lambda stub: [stub]),
        ("drop", 1, lambda stub: stub),
        ("upgrade", 101, lambda stub: {"needs": [stub]}),
    ],
)
def test_a_stub_that_agrees(key, first, cell):
    materials = [{"id": first + n, "name": name, "rare": False} for n, name in enumerate(WORDS)]
    used = dict(enumerate(spread(materials, 30), 1))
    tools = [
        {"id": n, "grip": "wood", key: cell({"id": m["id"], "name": m["name"], "count": n % 4 + 1})}
        for n, m in used.items()
    ]
    graph = built({"materials.json": materials, "tools.json": tools})
    assert linked_fields(graph) == {f"Tool.{key}"}
    for n, material in used.items():
        tool, target = f"{ID}Tool/{n}", f"{ID}Material/{material['id']}"
        assert targets(graph, tool, key) == {target}
        counted = graph.subjects("count", (str(n % 4 + 1), "integer"))
        (stub,) = [node for node in counted if node.startswith(tool + "#")]
        assert [Iri(target)] in graph.nodes[stub].values()


@pytest.mark.parametrize("key", ["sku", "id", "code", "product_id"])
def test_a_line_with_a_quantity_stays_between_the_order_and_the_product(key):
    codes = random_ids(12, 8)
    products = [{key: code, "name": name} for code, name in zip(codes, WORDS[:12], strict=True)]
    ordered = dict(enumerate(spread(codes, 30), 1))
    orders = [{"no": n, "lines": [{key: code, "quantity": n % 4}]} for n, code in ordered.items()]
    graph = built({"products.json": products, "orders.json": orders})
    lines = graph.all("lines")
    assert len(lines) == len(orders)
    found = [(graph.values(line, key), graph.values(line, "quantity")) for line in lines]
    expected = [
        ([Iri(f"{ID}Product/{code}")], [(str(n % 4), "integer")]) for n, code in ordered.items()
    ]
    assert sorted(found) == sorted(expected)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda key: {"_type": "reference", "_ref": key},
        lambda key: [{"_key": "k1", "_type": "reference", "_ref": key}],
        lambda key: {"sys": {"type": "Link", "linkType": "Entry", "id": key}},
    ],
    ids=["alone", "in_a_list", "nested"],
)
def test_a_reference_wrapper(wrap):
    keys = [f"cat-{letter}" for letter in "abcdefghijkl"]
    filed = {f"post-{n}": key for n, key in enumerate(spread(keys, 30))}
    records = [
        {"_id": key, "_type": "category", "name": name}
        for key, name in zip(keys, WORDS, strict=True)
    ]
    records += [{"_id": post, "_type": "post", "under": wrap(key)} for post, key in filed.items()]
    graph = built({"data.ndjson": lines(records)})
    assert edges(graph, "under") == {
        (f"{ID}Post/{post}", f"{ID}Category/{key}") for post, key in filed.items()
    }
    assert linked_fields(graph) == {"Post.under"}


@pytest.mark.parametrize(
    ("key", "value", "folder"),
    [
        ("href", "../catalog.json", "items/"),
        ("links", [{"rel": "parent", "href": "../../catalog.json"}], "items/2024/"),
        ("listed_in", "./catalog.json", ""),
    ],
    ids=["up", "nested", "beside"],
)
def test_a_file_path_is_relative_to_the_records_own_file(key, value, folder):
    files = {}
    for region in ("north", "south"):
        files[f"{region}/catalog.json"] = {"type": "Catalog", "id": region, "licence": "CC0"}
        for n in DOZEN:
            item = {"type": "Item", "id": f"{region[0]}{n}", "cloud": 0.5, key: value}
            files[f"{region}/{folder}{n}.json"] = item
    graph = built(files)
    assert edges(graph, key) == {
        (f"{ID}Item/{region[0]}{n}", f"{ID}Catalog/{region}")
        for region in ("north", "south")
        for n in DOZEN
    }
    assert linked_fields(graph) == {f"Item.{key}"}


@pytest.mark.parametrize(
    ("key", "roots", "depth", "spell"),
    [("parts", 1, 4, "P{}".format), ("parts", 12, 2, "P{}".format), ("children", 3, 3, int)],
    ids=["one_root", "many_roots", "numbers"],
)
def test_a_tree_of_records(key, roots, depth, spell):
    children = {}

    def part(levels):
        own = spell(len(children) + 1)
        children[own] = []
        below = [part(levels - 1) for _ in range(2)] if levels else []
        children[own] = [child["id"] for child in below]
        return {"id": own, "name": f"Part {own}", key: below}

    trees = [part(depth) for _ in range(roots)]
    graph = built({"parts.json": trees if roots > 1 else trees[0]})
    for own, below in children.items():
        subject = f"{ID}Part/{own}"
        assert VOCAB + "Part" in graph.types(subject)
        assert graph.values(subject, "name") == [f"Part {own}"]
        assert targets(graph, subject, key) == {f"{ID}Part/{child}" for child in below}


@pytest.mark.parametrize(
    "fields",
    [
        lambda word: {"name": {"common": word}},
        lambda word: {"name": [{"given": ["Ada"], "family": word}]},
        lambda word: {"title": {"rendered": word}},
        lambda word: {"name": {"en": word, "de": word + "baum"}},
    ],
    ids=["common", "family", "rendered", "languages"],
)
def test_a_nested_label(fields):
    graph = built({"trees.json": [{"id": n} | fields(word) for n, word in enumerate(WORDS, 1)]})
    for n, word in enumerate(WORDS, 1):
        labels = graph.values(f"{ID}Tree/{n}", RDFS + "label")
        assert any(word in str(label) for label in labels), labels


@pytest.mark.parametrize(
    ("table", "fields", "label"),
    [
        ("employees", lambda word: {"Title": f"Head of {word}", "FirstName": "Ann", "LastName": word}, "Ann {}"),
        ("users", lambda word: {"title": "Dr", "name": {"first": "Ann", "last": word}}, "Ann {}"),
        ("delegates", lambda word: {"title": "Dr", "forename": "Ann", "surname": word}, "Ann {}"),
        ("books", lambda word: {"title": f"On {word}", "forename": "Ann", "surname": "Ash"}, "On {}"),
        ("employees", lambda word: {"title": f"Head of {word}"}, "Head of {}"),
    ],
    ids=["job", "nested name", "honorific", "book", "no name"],
)  # fmt: skip
def test_a_persons_name_is_a_better_label_than_a_title(table, fields, label):
    graph = built({f"{table}.json": [{"id": n} | fields(word) for n, word in enumerate(WORDS, 1)]})
    for n, word in enumerate(WORDS, 1):
        labels = graph.values(f"{ID}{table[:-1].title()}/{n}", RDFS + "label")
        assert list(map(str, labels)) == [label.format(word)]


@pytest.mark.parametrize(
    ("short", "long", "key", "long_size"),
    [
        ("User", "admin_users", "user_id", 12),
        ("User", "admin_users", "user_id", 40),
        ("Order", "purchaseOrders", "orderId", 12),
        ("Team", "team_members", "team_id", 12),
    ],
)
def test_the_exact_name_beats_a_longer_one(short, long, key, long_size):
    chosen = dict(enumerate(spread(DOZEN, 30), 1))
    files = {
        f"{short.lower()}s.json": named(short, DOZEN),
        f"{long}.json": [{"id": n, "level": "high"} for n in range(1, long_size + 1)],
        "posts.json": [{"id": n, "body": "Text", key: target} for n, target in chosen.items()],
    }
    graph = built(files)
    assert edges(graph, key) == {(f"{ID}Post/{n}", f"{ID}{short}/{k}") for n, k in chosen.items()}
    assert linked_fields(graph) == {f"Post.{key}"}


@pytest.mark.parametrize(
    ("name", "role", "user", "rows"),
    [
        ("roles_users", "role_id", "user_id", 50),
        ("roles_users", "role_id", "user_id", 30),
        ("UserRole", "RoleId", "UserId", 50),
    ],
    ids=["many_to_many", "each_user_once", "pascal_case"],
)
def test_a_join_table(name, role, user, rows):
    pairs = sorted(zip(spread(DOZEN, rows), spread(range(1, 31), rows), strict=True))
    files = {
        "roles.json": [{"id": n, "title": word} for n, word in enumerate(WORDS, 1)],
        "users.json": named("User", range(1, 31)),
        f"{name}.json": [{role: r, user: u} for r, u in pairs],
    }
    graph = built(files)
    joins = [s for s in graph.subjects() if class_of(graph, s) not in ("Role", "User")]
    assert sorted((*targets(graph, s, role), *targets(graph, s, user)) for s in joins) == sorted(
        (f"{ID}Role/{r}", f"{ID}User/{u}") for r, u in pairs
    )
    assert sorted(s.split("/", 5)[5] for s in joins) == sorted(f"{r}/{u}" for r, u in pairs)
    assert linked_fields(graph) == {f"{class_of(graph, joins[0])}.{key}" for key in (role, user)}


@pytest.mark.parametrize(
    "reference",
    [
        lambda kind, key: key,
        lambda kind, key: {"id": key},
        lambda kind, key: {"type": kind, "id": key},
    ],
    ids=["bare", "stub", "typed"],
)
def test_several_target_classes(reference):
    charts, searches, (deleted,) = random_ids(24, 20), random_ids(12, 20, 1), random_ids(1, 20, 2)
    refs = {
        n: [("chart", charts[n - 1]), ("chart", charts[n + 11]), ("search", searches[n - 1])]
        for n in DOZEN
    }
    boards = [{"id": n, "refs": [reference(*ref) for ref in refs[n]]} for n in DOZEN]
    boards[0]["refs"].append(reference("search", deleted))
    files = {
        "charts.json": [{"id": key, "style": "bar"} for key in charts],
        "searches.json": [{"id": key, "query": "all"} for key in searches],
        "boards.json": boards,
    }
    graph = built(files)
    minted_rightly = (ID + "Board/1", f"{ID}Search/{deleted}")
    assert edges(graph, "refs") - {minted_rightly} == {
        (f"{ID}Board/{n}", f"{ID}{kind.title()}/{key}") for n in DOZEN for kind, key in refs[n]
    }
    assert any(deleted in str(quad.object) for quad in graph.quads)
    assert linked_fields(graph) == {"Board.refs"}


@pytest.mark.parametrize(
    ("types", "reference", "document"),
    [
        (["Hotel", "Cafe"], lambda key: {"@id": key}, lambda nodes: {"@graph": nodes}),
        (["Cafe", "Hotel"], str, list),
        (["Spa", "Cafe", "Hotel"], lambda key: [{"@id": key}], lines),
    ],
    ids=["graph", "bare", "three"],
)
def test_two_types(types, reference, document):
    nodes = [{"@id": "s:T", "@type": types, "name": "Both"}]
    nodes += [
        {"@id": f"s:{kind}{n}", "@type": kind, "name": f"{kind} {n}", "near": reference("s:T")}
        for kind in ("Hotel", "Cafe")
        for n in DOZEN
    ]
    graph = built({"places.json": document(nodes)})
    both = the_node(graph, "name", "Both")
    assert graph.types(both) >= {VOCAB + kind for kind in types}
    assert edges(graph, "near") == {(the_node(graph, "name", n["name"]), both) for n in nodes[1:]}
    assert linked_fields(graph) == {"Hotel.near", "Cafe.near"}


@pytest.mark.parametrize(
    ("table", "ids", "key", "values"),
    [
        ("films", range(1, 3001), "tax_code", range(1013, 1400, 13)),
        ("plans", range(1001, 1041), "stripe_terminal_id", range(1001, 1013)),
        ("films", range(1, 3001), "year", range(1990, 2025)),
        ("plans", range(1, 41), "quantity", [1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 8, 12, 20]),
    ],
    ids=["tax_code", "another_system", "year", "quantity"],
)
def test_codes_that_overlap_with_ids(table, ids, key, values):
    sales = [{"id": f"S-{n}", key: value} for n, value in enumerate(spread(values, 60))]
    graph = built({f"{table}.json": named("No.", ids), "sales.json": sales})
    assert linked_fields(graph) == set()
    for sale in sales:
        assert graph.values(f"{ID}Sale/{sale['id']}", key) == [(str(sale[key]), "integer")]


@pytest.mark.parametrize(
    ("count", "label", "embed"),
    [
        pytest.param(30_000, "title", lambda topic: {"children": [topic]}, marks=pytest.mark.full),
        (300, "name", lambda topic: [topic]),
        (300, "title", lambda topic: topic),
    ],
    ids=["deep", "list", "object"],
)
def test_embedded_ids_that_overlap(count, label, embed):
    topics = [{"id": 91 + 17 * n, "name": word} for n, word in enumerate(WORDS)]
    works = [
        {"id": n, label: f"Work {n}", "topics": embed(topic)}
        for n, topic in enumerate(spread(topics, count), 1)
    ]
    graph = built({"works.jsonl": lines(works)})
    assert linked_fields(graph) == set()
    entities = {topic["name"]: the_node(graph, "name", topic["name"]) for topic in topics}
    assert "Work" not in {class_of(graph, entity) for entity in entities.values()}
    assert edges(graph, "topics") == {
        (f"{ID}Work/{n}", entities[topic["name"]])
        for n, topic in enumerate(spread(topics, count), 1)
    }


@pytest.mark.parametrize(
    ("count", "fields"),
    [
        (2, lambda n: [{"id": "title"}]),
        (12, lambda n: [{"id": key, "label": f"{key} of form {n}"} for key in ("title", "date")]),
        (
            12,
            lambda n: [{"id": "title", "required": n != 7}, {"id": f"extra{n}", "required": True}],
        ),
        (12, lambda n: [{"id": k, "widget": "text"} for k in (1, 2, 3)]),
    ],
    ids=["two_forms", "own_labels", "one_differs", "numbered"],
)
def test_ids_local_to_a_parent(count, fields):
    forms = [form | {"fields": fields(form["id"])} for form in named("Form", range(1, count + 1))]
    graph = built({"forms.json": forms})
    assert graph.report["classes"] == {"Form": count}
    assert len(set(graph.all("fields"))) == sum(len(form["fields"]) for form in forms)
    assert linked_fields(graph) == set()


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("groups", lambda url: [{"name": "WG", "url": url}]),
        ("release", lambda url: {"status": "final", "url": url}),
        ("latest", lambda url: url),
    ],
    ids=["in_a_list", "in_an_object", "in_a_field"],
)
def test_its_own_address_is_no_link(key, value):
    urls = [f"https://specs.org/{word.lower()}" for word in WORDS]
    specs = [
        {"url": url, "name": WORDS[n], key: value(url), "replaces": urls[n - 1]}
        for n, url in enumerate(urls)
    ]
    graph = built({"specs.json": specs})
    subjects = [the_node(graph, "name", word) for word in WORDS]
    assert [graph.values(subject, "name") for subject in subjects] == [[word] for word in WORDS]
    assert [s for s in subjects if s in targets(graph, s, key)] == []
    assert edges(graph, "replaces") == {(s, subjects[n - 1]) for n, s in enumerate(subjects)}
    assert linked_fields(graph) == {"Spec.replaces"}
