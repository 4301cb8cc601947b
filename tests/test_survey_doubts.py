"""Where the survey falls back it says so, and its advice works. Flags replace its guesses."""

import json
import re
from pathlib import Path

import pytest
from graphs import lines, quads_in, run, write
from guesses import random_id

import squashage

DOZEN = range(1, 13)


def build(*flags):
    """What it printed, on one line, and the classes."""
    said = " ".join(run("build", "dump", "-o", "out.nq", *flags).output.split())
    return said, json.loads(Path("out.report.json").read_text())["classes"]


def doubts():
    return [doubt["command"][1:] for doubt in squashage.describe("dump")["doubts"]]


def after(*edit):
    """The report, once that edit is made."""
    run("init", "dump", "-o", "out.nq", "--force")
    run("edit", *edit)
    return json.loads(run("build", "--json").stdout)


def test_a_plain_dump_raises_no_doubt():
    write("dump/towns.json", [{"id": n, "name": f"Town {n}"} for n in DOZEN])
    said, classes = build()
    assert classes == {"Town": 12}
    assert "doubt" not in said


def test_a_record_whose_array_may_be_a_table():
    parcels = [{"weight": n, "note": f"Handle parcel {n} with care"} for n in DOZEN]
    write("dump/shipment.json", {"id": 7, "name": "Monday", "parcels": parcels})
    said, classes = build()
    assert classes == {"Shipment": 1}
    assert "If so: squashage edit class Shipment /parcels Parcel" in said
    assert after(*doubts()[0])["classes"] == {"Parcel": 12, "Shipment": 1}


def test_a_board_and_its_cards_raise_no_doubt():
    cards = [{"id": n, "name": f"Card {n}", "text": "To be done soon."} for n in range(30)]
    own = {"id": "b1", "name": "Plans", "colour": "red", "closed": False, "owner": "Ann"}
    write("dump/board.json", own | {"cards": cards})
    said, classes = build()
    assert (classes, "doubt" in said) == ({"Board": 1, "Card": 30}, False)
    assert build("--records", "")[1] == {"Board": 1}


def test_rows_without_names():
    write("dump/readings.json", [[n, n * 1.5, "ok"] for n in DOZEN])
    said, classes = build()
    assert classes == {"Reading": 12}
    assert "column1" in said.partition(" note ")[2]


def test_unlike_records_that_nothing_tells_apart():
    write("dump/things.jsonl", lines({f"a{n % 4}": n, f"b{n % 4}": "x"} for n in range(40)))
    assert "--class-from" in build()[0].partition(" note ")[2]


def test_a_class_pointer_that_finds_nothing():
    write("dump/towns.json", [{"id": n, "name": f"Town {n}"} for n in DOZEN])
    assert "/nope" in build("--class-from", "/nope")[0].partition(" note ")[2]


def test_a_link_that_was_nearly_made():
    write("dump/users.json", [{"id": n, "name": f"User {n}"} for n in DOZEN])
    write("dump/posts.json", [{"id": n, "acme_user_id": n % 3 + 1} for n in DOZEN])
    said, _ = build()
    assert "links none found" in said
    assert "Does Post /acme_user_id name a User? Now: no." in said
    assert after(*doubts()[0])["links"]["resolved"] == 12


def test_a_role_that_two_classes_may_play_offers_the_other_class_first():
    people = [{"FirstName": f"Ann{n}", "LastName": f"Ash{n}"} for n in range(1, 40)]
    write("dump/Employee.json", [{"EmployeeId": n + 1} | one for n, one in enumerate(people[:8])])
    write(
        "dump/Customer.json",
        [{"CustomerId": n + 1, "SupportRepId": n % 3 + 3} | one for n, one in enumerate(people)],
    )
    assert doubts()[0] == ["link", "Customer", "/SupportRepId", "Employee"]


def test_a_link_that_was_barely_made():
    names = "Common Dwarvish Elvish Giant Gnomish Goblin Halfling Orc Abyssal Draconic".split()
    rows = [{"id": n, "name": name, "script": names[(n + 1) % 6]} for n, name in enumerate(names)]
    write("dump/languages.json", rows)
    assert doubts() == [["unlink", "Language", "/script"]]
    assert after(*doubts()[0])["links"]["resolved"] == 0


def test_a_second_name_may_be_the_label():
    rows = [
        {"id": n, "motto": f"Grow {n}", "name": f"Oak {n}", "title": f"The Oak of {n}"}
        for n in DOZEN
    ]
    write("dump/trees.json", rows)
    (command,) = doubts()
    assert command == ["label", "Tree", "/title"]
    assert after(*command)["description"]["classes"][0]["label"]["fields"] == ["/title"]


def test_a_list_in_a_text_of_codes_in_capitals():
    codes = "AL TDA BDD SIS TDP RED AED FIS QUI ECO".split()
    rows = [{"id": c, "needs": "-".join(codes[:n][-(n % 3 + 1) :])} for n, c in enumerate(codes)]
    write("dump/courses.json", rows)
    build()
    pairs = sum(len(row["needs"].split("-")) for row in rows[1:])
    assert json.loads(Path("out.report.json").read_text())["links"]["resolved"] == pairs


def test_long_codes_in_a_field_that_ends_as_the_key_does():
    codes = [f"USER-{random_id(n)}" for n in DOZEN]
    write("dump/users.json", [{"id": n, "handle": code} for n, code in enumerate(codes)])
    write("dump/tasks.json", [{"id": 500 + n, "authorHandle": codes[n % 5]} for n in DOZEN])
    assert "links in authorHandle" in build()[0]


def test_a_unique_field_may_be_the_identity():
    write("dump/ponds.json", [{"depth": n % 2, "tag": f"Q{n * 37}"} for n in range(3)])
    assert ["id", "Pond", "/tag"] in doubts()


def test_tables_with_the_same_fields_may_be_one_class():
    def rows(first):
        own = {"room": "a", "floor": 1, "open": True}
        return [{"id": n, "name": f"Name {n}"} | own for n in range(first, first + 12)]

    write("dump/db.json", {"tutors": rows(1), "wardens": rows(101)})
    assert after(*next(one for one in doubts() if one[0] == "merge"))["classes"] == {"Tutor": 24}


def test_build_prints_the_three_weightiest_doubts():
    for name, count in ("oaks", 8), ("elms", 40), ("limes", 20), ("yews", 80):
        rows = [
            {"id": n, name: f"{name} {n}", "name": f"A {n}", "title": f"B {n}"}
            for n in range(count)
        ]
        write(f"dump/{name}.json", rows)
    said = build()[0]
    assert re.findall(r"edit label (\w+)", said) == ["Yew", "Elm", "Lime"]
    assert "and 1 more doubt" in said


@pytest.mark.parametrize(
    ("pointer", "record"),
    [
        ("/fields/isbn", lambda key, n: {"model": "shop.book", "pk": n, "fields": {"isbn": key}}),
        ("/_id/$oid", lambda key, n: {"_id": {"$oid": key}, "pages": n}),
        ("/Item/isbn/S", lambda key, n: {"Item": {"isbn": {"S": key}, "pages": {"N": str(n)}}}),
    ],
    ids=["django", "mongodb", "dynamodb"],
)
def test_a_flag_points_at_the_record_as_it_lies_in_the_file(pointer, record):
    keys = [f"{n * 7919:024x}" for n in DOZEN]
    write("dump/books.jsonl", lines(map(record, keys, DOZEN)))
    build("--id-from", pointer)
    assert {quad.subject.value.rpartition("/")[2] for quad in quads_in("out.nq")} == set(keys)


def test_a_link_follows_a_table_that_a_flag_splits():
    users = [{"id": n, "role": "admin" if n % 3 else "guest"} for n in range(1, 31)]
    posts = [{"id": n, "user_id": n * 7 % 30 + 1} for n in range(1, 41)]
    write("dump/users.json", users)
    write("dump/posts.json", posts)
    build("--class-from", "/role")
    found = {
        (quad.subject.value.rpartition("/")[2], *quad.object.value.split("/")[-2:])
        for quad in quads_in("out.nq")
        if quad.predicate.value.endswith("#user_id")
    }
    assert found == {
        (str(post["id"]), users[post["user_id"] - 1]["role"].title(), str(post["user_id"]))
        for post in posts
    }
