"""Where the survey falls back it says so, and its advice works. Flags replace its guesses."""

import json
import shlex
from pathlib import Path

import pytest
from graphs import lines, quads_in, run, write

DOZEN = range(1, 13)


def build(*flags):
    """What it printed, on one line, and the classes."""
    said = " ".join(run("build", "dump", "-o", "out.nq", *flags).output.split())
    return said, json.loads(Path("out.report.json").read_text())["classes"]


def advice_in(said):
    return shlex.split(said.partition(" doubt ")[2].partition("try ")[2])[:2]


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
    assert build(*advice_in(said))[1] == {"Parcel": 12}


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
    assert "column1" in said.partition(" doubt ")[2]


def test_unlike_records_that_nothing_tells_apart():
    write("dump/things.jsonl", lines({f"a{n % 4}": n, f"b{n % 4}": "x"} for n in range(40)))
    assert "--class-from" in build()[0].partition(" doubt ")[2]


def test_a_class_pointer_that_finds_nothing():
    write("dump/towns.json", [{"id": n, "name": f"Town {n}"} for n in DOZEN])
    assert "/nope" in build("--class-from", "/nope")[0].partition(" doubt ")[2]


def test_doubtful_links_are_counted_and_not_made():
    write("dump/users.json", [{"id": n, "name": f"User {n}"} for n in DOZEN])
    write("dump/posts.json", [{"id": n, "acme_user_id": n % 3 + 1} for n in DOZEN])
    said, _ = build()
    assert "links none found; 1 left as doubtful (acme_user_id)" in said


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
