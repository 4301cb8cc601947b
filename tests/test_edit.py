"""`edit` and `review`: each verb does what it says, and a wrong command changes nothing."""

import os
from pathlib import Path

import pytest
from graphs import RDFS, Iri, config, files_in, lines, read_json, run, write
from hypothesis import given
from hypothesis import strategies as st
from projects import (
    CONFIG,
    CUSTOMERS,
    ID,
    ORDERS,
    SHOP,
    VOCAB,
    built,
    described,
    dump,
    edit,
    refused,
    started,
)

from squashage.config import jsonc, jsonc_editing

LABEL = RDFS + "label"


def ends(graph, subject, key):
    return [
        value.removeprefix(ID) for value in graph.values(ID + subject, key) if type(value) is Iri
    ]


def test_a_class_is_renamed_everywhere():
    started()
    before = built(checked=False)
    assert "Customer is now Client: 6 records" in edit("rename", "Customer", "Client")
    graph = built()
    assert {str(quad).replace("/Customer", "/Client") for quad in before.quads} == set(
        map(str, graph.quads)
    )
    assert graph.report["warnings"] == []
    assert "Customer" not in CONFIG.read_text()
    assert not list(Path("schemas").rglob("Customer.*"))
    assert "Customer" not in str(described()["doubts"])


def test_a_class_that_the_data_names_can_be_renamed_and_its_name_given_to_another():
    users = [{"_type": "User", "id": n, "name": f"U{n}"} for n in range(1, 5)]
    posts = [
        {"_type": "Post", "id": n, "by": f"users/{n}", "on": f"posts/{n % 4 + 1}"}
        for n in (1, 2, 3, 4)
    ]
    started(all=users + posts)
    edit("rename", "User", "Member")
    edit("rename", "Post", "User")
    graph = built()
    assert (ends(graph, "User/1", "by"), ends(graph, "User/1", "on")) == (["Member/1"], ["User/2"])


def test_an_entitys_class_is_renamed_or_embedded():
    started(posts=[{"id": n, "creator": {"id": 70 + n % 2, "name": f"A{n % 2}"}} for n in range(6)])
    edit("rename", "Creator", "Person")
    assert ends(built(), "Post/1", "creator") == ["Person/71"]
    edit("embed", "Person")
    assert ends(built(), "Post/1", "creator") == ["Post/1#/creator"]


def test_a_renamed_field_keeps_its_label_its_datatype_and_its_link():
    started()
    edit("type", "Customer", "joined", "date", "--from", "day-month-year")
    edit("rename", "Customer", "/name", "called")
    edit("rename", "Customer", "/joined", "since")
    edit("rename", "Customer", "/since", "from")
    edit("rename", "Order", "customer_id", "buyer")
    graph = built()
    assert (
        graph.values(ID + "Customer/1", "called")
        == graph.values(ID + "Customer/1", LABEL)
        == ["Ann"]
    )
    assert graph.values(ID + "Customer/3", "from") == [("2024-02-03", "date")]
    assert ends(graph, "Order/100", "buyer") == ["Customer/1"]
    assert graph.report["warnings"] == []


def test_a_new_identity_keeps_the_links_to_it():
    started()
    assert "6 of 6 have their own" in edit("id", "Customer", "/name")
    assert ends(built(), "Order/101", "customer_id") == ["Customer/Bob"]
    edit("id", "Customer", "/tier", "/id")
    assert ends(built(), "Order/101", "customer_id") == ["Customer/plain/2"]
    edit("id", "Customer", "--none")
    assert ends(built(), "Order/101", "customer_id")[0].startswith("record/")


def test_an_identity_that_starts_again_in_each_parent():
    started()
    edit("class", "Order", "/lines", "Line")
    assert "--within parent" in refused("id", "Line", "/sku")
    assert "within its parent: 16 of 16" in edit("id", "Line", "/sku", "--within", "parent")
    graph = built()
    assert ends(graph, "Order/100", "lines") == ["Line/100/TEA-1", "Line/100/TEA-2"]
    assert ends(graph, "Line/100/TEA-2", "sku") == ["Product/TEA-2"]


@pytest.mark.parametrize(
    ("fields", "labels"),
    [
        (["/email"], ["ann@e.org"]),
        (["name", "/address/town"], ["Ann Hull"]),
        (["/address/street"], ["1 High St"]),
        (["/id"], ["1"]),
        (["--none"], []),
    ],
)
def test_a_label(fields, labels):
    started()
    edit("label", "customer", *fields)
    assert built(checked=False).values(ID + "Customer/1", LABEL) == labels


def test_a_link_is_made_moved_and_taken_away():
    started()
    assert "8 of 8 resolve" in edit("link", "Order", "/giver", "Customer")
    assert ends(built(), "Order/101", "giver") == ["Customer/2"]
    assert "8 edges" in edit("unlink", "Order", "/customer_id")
    edit("unlink", "Order", "/lines/sku")
    graph = built()
    assert graph.values(ID + "Order/101", "customer_id") == [("2", "integer")]
    assert graph.report["links"]["resolved"] == 8
    assert "/customer_id" not in CONFIG.read_text()
    assert "/customer_id" not in run("init", "--update").stderr


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (lambda one: one["email"], []),
        (lambda one: one["address"]["street"], ["--by", "/address/street"]),
        (lambda one: f"see:{one['id']}", []),
        (lambda one: f"{one['id']}-{one['id']}", []),
        (lambda one: {"id": one["id"], "name": one["name"]}, []),
    ],
    ids=["another key", "--by", "text around it", "a list", "a stub"],
)
def test_how_a_value_names_its_target_is_worked_out(value, words):
    started(customers=CUSTOMERS, notes=[{"id": 50 + n, "x": value(CUSTOMERS[n])} for n in (1, 3)])
    edit("link", "Note", "/x", "Customer", *words)
    assert ends(built(), "Note/53", "x") == ["Customer/4"]


def test_one_field_is_taken_out_of_a_rule_for_many():
    started()
    wide = '"links": [{"from": "/**/sku", "to": "Product"},'
    write(CONFIG, CONFIG.read_text().replace('"links": [', wide))
    edit("unlink", "Order", "/lines/*/sku")
    assert built().values(ID + "Order/100#/lines/0", "sku") == ["TEA-1"]
    edit("link", "Order", "/lines/*/sku", "Product")
    assert "except" not in CONFIG.read_text()


def test_datatypes():
    started(
        teas=[{"id": n, "price": f"{n}.50", "page": f"https://e.org/{n % 2}"} for n in range(4)]
    )
    assert "4 of 4 fit" in edit("type", "Tea", "/price", "text")
    edit("type", "Tea", "/page", "iri")
    graph = built()
    assert graph.values(ID + "Tea/1", "price") == ["1.50"]
    assert graph.values(ID + "Tea/1", "page") == [Iri("https://e.org/1")]


def test_a_dropped_field_leaves_no_copy():
    started()
    edit("label", "Customer", "/name", "/email")
    assert "no label now" in edit("drop", "Customer", "/email")
    edit("drop", "Order", "/customer_id")
    assert built().report["warnings"] == []
    assert b"ann@e.org" not in b"".join(files_in("out").values())


def test_objects_become_things_and_plain_nodes_again():
    started()
    edit("rename", "Order", "/lines/quantity", "count")
    before = built(checked=False)
    assert "Line: 16 records" in edit("class", "Order", "/lines", "Line")
    graph = built()
    (line, _) = ends(graph, "Order/100", "lines")
    assert VOCAB + "Line" in graph.types(ID + line)
    assert ends(graph, line, "sku") == ["Product/TEA-1"]
    assert graph.values(ID + line, "count") == [("1", "integer")]
    edit("embed", "Line")
    assert set(built().quads) == set(before.quads)
    assert "Line" not in CONFIG.read_text()


def test_a_new_class_gets_its_identity_its_label_and_links_to_it():
    def post(n):
        author = {"handle": f"ann-{n}-k9", "name": f"Ann {n}", "mail": f"{n}@e.org"}
        return {"id": n, "author": author, "thanks": f"ann-{(n + 1) % 9}-k9"}

    started(posts=list(map(post, range(9))))
    edit("drop", "Post", "/author/mail")
    edit("class", "Post", "/author", "Person")
    graph = built()
    assert ends(graph, "Post/1", "author") == ends(graph, "Post/0", "thanks") == ["Person/ann-1-k9"]
    assert graph.values(ID + "Person/ann-1-k9", LABEL) == ["Ann 1"]
    assert graph.all("mail") == []


def test_another_files_objects_of_that_name_stay_as_they_are():
    shops = [{"id": n, "floor": n, "open": True, "address": {"unit": n}} for n in range(3)]
    started(customers={"next": None, "results": CUSTOMERS}, shops={"next": None, "results": shops})
    edit("class", "Customer", "/address", "Address")
    assert built().report["classes"] == {"Address": 6, "Customer": 6, "Shop": 3}


def test_a_class_is_split_and_merged_again():
    started()
    edit("drop", "Customer", "/email")
    before = built(checked=False)
    assert "Gold (3), Plain (3)" in edit("split", "Customer", "/tier")
    graph = built()
    assert ends(graph, "Order/101", "customer_id") == ["Plain/2"]
    assert {VOCAB + "Plain", VOCAB + "Customer"} <= graph.types(ID + "Plain/2")
    assert (graph.all("email"), graph.report["warnings"]) == ([], [])
    dump(customers=[*CUSTOMERS, CUSTOMERS[0] | {"id": 7, "tier": "iron"}])
    graph = built(checked=False)
    assert (graph.report["classes"]["Customer"], graph.all("email")) == (1, [])
    dump(customers=CUSTOMERS)
    edit("merge", "Customer", "Gold", "Plain")
    assert set(built().quads) == set(before.quads)


def test_merged_classes_keep_their_identities_labels_links_and_drops():
    started()
    edit("drop", "Product", "/weight")
    edit("merge", "Party", "Customer", "Product")
    graph = built()
    assert graph.report["classes"] == {"Order": 8, "Party": 10}
    assert ends(graph, "Order/100", "customer_id") == ["Party/1"]
    assert ends(graph, "Order/100#/lines/0", "sku") == ["Party/TEA-1"]
    assert (graph.values(ID + "Party/TEA-1", LABEL), graph.all("weight")) == (["Tea 1"], [])


def test_another_table_is_read():
    write("in/db.json", SHOP)
    run("init", "in", "--base", "https://e.org/", "-o", "out/g.nq", "--records", "/orders/*")
    assert "Customer: 6 records, identified by /id" in edit("records", "/customers/*")
    assert ends(built(), "Order/101", "customer_id") == ["Customer/2"]
    assert "edit class Order /lines" in refused("records", "/orders/*/lines/*")
    assert "already" in refused("records", "/orders/*")


def test_a_file_that_was_one_record_is_read_as_a_table():
    started(shipment={"id": 7, "name": "Monday", "parcels": [{"kg": n} for n in range(4)]})
    assert "Shipment is gone" in edit("records", "/parcels/*")
    assert built().report["classes"] == {"Parcel": 4}


def test_wrong_commands_change_nothing_and_say_why():
    started()
    for words, why in [
        ("rename Custmer Client", "Did you mean 'Customer'?"),
        ("rename Customer Order", "edit merge Order Customer"),
        ("rename Customer a/b", "cannot be a class's name"),
        ("rename Customer /name email", "has a field 'email'"),
        ("label Customer /address/twon", "Did you mean 'town'?"),
        ("label Order /lines/quantity/x", "there is no field 'x'"),
        ("label Customer", "either fields or --none"),
        ("id Customer /tier", "4 of 6 records have the same /tier"),
        ("id Order /lines/sku", "many values"),
        ("id Customer /address", "no Customer has a text or a number"),
        ("link Order /giver Product", "no value of Order /giver names a Product"),
        ("unlink Order /giver", "Its links are /customer_id"),
        ("type Customer /name integer", "such as 'Ann', are not of the type xsd:integer"),
        ("type Customer /joined date", "--from day-month-year"),
        ("type Customer /name intger", "Did you mean 'integer'?"),
        ("type Order /customer_id text", "is a link"),
        ("drop Customer /id", "IRIs of Customer are made from /id"),
        ("class Customer /name Name", "holds no objects"),
        ("embed Order", "lie in no other record"),
        ("merge Customer customer", "two classes"),
        ("split Customer /address/town", "fewer than two"),
        ("records /nope/*", "no file has objects"),
    ]:
        assert why in refused(*words.split())


def test_classes_whose_ids_clash_are_not_merged():
    started(customers=CUSTOMERS, teams=[{"id": n, "name": f"T{n}"} for n in range(1, 7)])
    assert "6 different records" in refused("merge", "Customer", "Team")


def test_with_no_config_or_no_schemas():
    assert "squashage init DUMP" in refused("drop", "A", "/b")
    write("in/a.jsonl", lines([{"_type": "A", "id": 1, "b": 2}]))
    write(CONFIG, config())
    assert "bootstrap" in refused("drop", "A", "/b")


def test_the_users_comments_stay():
    started()
    text = CONFIG.read_text().replace(
        "        // Order /customer_id", "// Customer: mine.\n// Order /customer_id"
    )
    write(CONFIG, text.replace('"to": ["Customer"]', '"to": [/* who */ "Customer"]'))
    refinement = Path("schemas/refinements/Customer.refine.json")
    write(refinement, "// Private.\n" + refinement.read_text())
    edit("rename", "Customer", "Client")
    edit("unlink", "Order", "/customer_id")
    assert all(said in CONFIG.read_text() for said in ("// Customer: mine.", "/* who */"))
    assert "// Private." in Path("schemas/refinements/Client.refine.json").read_text()


def test_a_json_config_elsewhere_with_listed_schemas():
    write("in/a.jsonl", lines({"_type": "User", "id": n} for n in range(3)))
    settings = config(input={"basePath": os.path.abspath("in")})
    write("etc/c.json", settings)
    run("bootstrap", "--config", "etc/c.json")
    settings["ontology"]["schemas"] = ["schemas/User.schema.json"]
    write("etc/c.json", settings)
    edit("rename", "User", "Member", "--config", "etc/c.json")
    assert read_json("etc/c.json")["ontology"]["schemas"] == ["schemas/Member.schema.json"]
    run("build", "--config", "etc/c.json")
    assert (read_json("out.report.json")["classes"], read_json("out.report.json")["warnings"]) == (
        {"Member": 3},
        [],
    )


def test_if_one_file_cannot_be_written_none_is():
    started()
    Path("schemas/refinements/Client.refine.json").mkdir()
    assert "[OUTPUT_FAILED]" in refused("rename", "Customer", "Client")


def test_review_makes_edits_and_remembers_what_to_leave():
    rows = [
        order | {"motto": f"Grow {n}", "name": f"Order {n}", "title": f"No {n}"}
        for n, order in enumerate(ORDERS)
    ]
    started(customers=CUSTOMERS, orders=rows)
    commands = [doubt["command"][1:3] for doubt in described()["doubts"]]
    assert commands == [["label", "Order"], ["type", "Customer"], ["type", "Customer"]]
    said = run("review", stdin="what\nn\nskip\n").stderr
    assert "Is each Order called by its /title? Now: no." in said
    assert [doubt["command"][1] for doubt in described()["doubts"]] == ["type", "type"]
    assert "6 of 6 fit" in run("review", stdin="Yes\n").stderr
    assert described()["doubts"] == []
    assert built().values(ID + "Customer/3", "joined") == [("2024-02-03", "date")]


_LAYOUTS = ['{{"a": [{}]}}', '{{"a": [ // ]\n{}, // end\n]}}', '{{\r\n "a": [\r\n  {}\r\n ]\r\n}}']


@given(
    st.sampled_from(_LAYOUTS),
    st.sampled_from([", ", ",\n  ", " /* c */ ,\n // d\n"]),
    st.lists(st.sampled_from(["1", '"//"', '{"k": /* e */ [2]}', "[3, // f\n4]"]), min_size=1),
    st.data(),
)
def test_a_value_is_removed_or_replaced_and_every_comment_stays(layout, between, items, data):
    text = layout.format(between.join(items))
    values, at = jsonc.loads(text, "")["a"], data.draw(st.integers(0, len(items) - 1))
    for edited, wanted in [
        (jsonc_editing.without(text, ["a", at]), values[:at] + values[at + 1 :]),
        (jsonc_editing.with_value(text, ["a", at], "x"), [*values[:at], "x", *values[at + 1 :]]),
    ]:
        assert jsonc.loads(edited, "") == {"a": wanted}
        assert sorted(map(str.strip, jsonc.comments_in(edited))) == sorted(
            map(str.strip, jsonc.comments_in(text))
        )


@pytest.mark.parametrize(("same", "names"), [("merge", ["Ann", "Ann A."]), ("latest", ["Ann A."])])
def test_records_that_share_an_id_become_one_thing_in_that_class_alone(same, names):
    listed = [{"id": one["id"], "name": one["name"]} for one in CUSTOMERS]
    pages = [one | {"name": f"{one['name']} A."} for one in CUSTOMERS[:5]]
    twice = ORDERS[0] | {"giver": 9}
    started(customers=listed + pages, orders=[*ORDERS, twice])
    assert described()["doubts"][0]["command"][1:] == ["id", "Customer", "/id", "--same", "merge"]
    edit("id", "Customer", "/id", "--same", same)
    edit("link", "Order", "/customer_id", "Customer")
    graph = built()
    assert sorted(graph.values(ID + "Customer/1", "name")) == names
    assert ends(graph, "Order/100", "customer_id") == ["Customer/1"]
    assert len(graph.values(ID + "Order/100", "giver")) == 1


def test_an_edit_of_a_superclass_reaches_its_subclasses():
    started()
    edit("split", "Customer", "/tier")
    edit("drop", "Customer", "/email")
    edit("rename", "Customer", "/name", "schema:name")
    assert "8 of 8 resolve" in edit("link", "Order", "/giver", "Customer")
    graph = built()
    assert (graph.all("email"), len(graph.all("https://schema.org/name"))) == ([], 6)
    assert ends(graph, "Order/100", "giver") + ends(graph, "Order/101", "giver") == [
        "Gold/1",
        "Plain/2",
    ]


def test_a_dropped_value_leaves_the_schemas_and_can_be_put_back():
    started(customers=[CUSTOMERS[n % 6] | {"id": n} for n in range(30)])
    before = built(checked=False)
    assert b"Hull" in b"".join(files_in("schemas").values())
    edit("drop", "Customer", "/address/town")
    assert b"Hull" not in b"".join(files_in("schemas").values())
    assert "--undo" in refused("label", "Customer", "/address/town")
    edit("drop", "Customer", "/address/town", "--undo")
    assert set(built().quads) == set(before.quads)


def test_a_field_that_came_after_init_can_be_dropped():
    started()
    dump(customers=[one | {"api_key": "MADEUP-0123456789"} for one in CUSTOMERS])
    edit("drop", "Customer", "/api_key")
    assert built().report["warnings"] == []
    assert b"MADEUP" not in b"".join(files_in("out").values())


def test_equal_rows_of_one_parent_each_count():
    def cart(n):
        rows = [{"id": k % (3 - (n == 57)) + 1, "title": "Tea", "n": 2} for k in range(3)]
        return {"id": n, "total": n, "rows": rows}

    dump(carts=list(map(cart, range(300))))
    run("init", "in", "--base", "https://e.org/", "-o", "out/g.nq", "--records", "")
    edit("class", "Cart", "/rows", "Row")
    assert built(checked=False).report["classes"]["Row"] == 900


def test_a_rule_for_several_places_follows_the_records_made_of_one():
    events = {kind: [{"by": 2, "minute": 7}] for kind in ("goals", "fouls")}
    started(customers=CUSTOMERS, games=[{"id": n, "events": events} for n in (1, 2)])
    write(CONFIG, CONFIG.read_text().replace('"subjectIri"', _RULE + ', "subjectIri"'))
    edit("class", "Game", "/events/goals", "Goal")
    assert built().all("by") == [Iri(ID + "Customer/2")] * 4


_RULE = """"enrichment": {"entityLink": {"engine": "reference",
  "links": [{"from": "/events/*/*/by", "in": "Game", "to": "Customer"}]}}"""


def test_records_takes_no_other_classes_away():
    cards = [{"id": n, "name": f"Card {n}"} for n in range(30)]
    started(board={"id": "b1", "name": "Plans", "cards": cards, "log": [{"n": 1}, {"n": 2}]})
    assert "edit class Board /log NAME" in refused("records", "/log/*")


def test_a_table_is_given_another_class():
    started(db=SHOP)
    edit("records", "/products/*", "--as", "Tea")
    graph = built()
    assert graph.report["classes"] == {"Customer": 6, "Order": 8, "Tea": 4}
    assert ends(graph, "Order/100#/lines/0", "sku") == ["Tea/TEA-1"]
