"""Dumps in the shapes that people have, and dumps made to tempt the survey into a wrong guess."""

import os
import uuid

import pytest
from graphs import (
    CATALOGUE,
    RDFS,
    Graph,
    Iri,
    conforms,
    files_in,
    lines,
    read_json,
    run,
    surveyed,
    write,
)

import squashage

ID = "https://e.org/id/"
USERS = [{"id": n, "name": f"User {n}", "email": f"u{n}@e.org"} for n in range(1, 13)]
POSTS = [
    {"id": n, "title": f"Post {n}", "body": "text", "user_id": n % 12 + 1} for n in range(1, 31)
]


def folder(files, **options):
    for name, content in files.items():
        write(f"dump/{name}", lines(content) if name.endswith("jsonl") else content)
    report = squashage.build("dump", "out.nq", base="https://e.org/", **options)
    assert conforms()
    return Graph("out.nq", report, "https://e.org/vocab/")


def linked_fields(graph):
    return set(graph.report["links"]["fields"])


@pytest.mark.parametrize(
    "envelope",
    [
        {"count": 12, "next": None, "results": USERS},
        {"data": {"users": {"edges": [{"cursor": "c", "node": user} for user in USERS]}}},
        {
            "resourceType": "Bundle",
            "id": "b",
            "link": [{"url": "u"}],
            "entry": [{"fullUrl": "u", "resource": u} for u in USERS],
        },
        {
            "took": 1,
            "hits": {"total": 12, "hits": [{"_index": "i", "_source": user} for user in USERS]},
        },
        {"kind": "UserList", "version": 2, "items": USERS},
        [{"page": 1, "items": USERS[:6]}, {"page": 2, "items": USERS[6:]}],
        lines([{"has_more": True, "data": USERS[:11]}, {"has_more": False, "data": USERS[11:]}]),
        {str(user["id"]): user for user in USERS},
    ],
    ids=lambda envelope: str(envelope)[:25],
)
def test_envelopes_are_unwrapped(envelope):
    assert surveyed(envelope, "users.json").subjects() == [f"{ID}User/{n}" for n in range(1, 13)]


def test_a_large_envelope_shows_all_its_arrays():
    padded = [user | {"bio": "x" * 100_000} for user in USERS]
    assert surveyed({"users": padded, "posts": POSTS}).report["classes"] == {"Post": 30, "User": 12}


@pytest.mark.parametrize(
    ("dump", "sizes"),
    [
        ({"id": 7, "total": 3, "items": USERS}, [1, 12]),
        ({"customer": "Ann", "total": 31.5, "items": USERS[:3]}, [1, 3]),
        ({"name": "Team", "members": USERS[:3]}, [1, 3]),
        (lines({"day": f"d{n}", "visitors": USERS} for n in range(4)), [4]),
        ([{"name": f"n{n}", "examples": USERS} for n in range(4)], [4]),
    ],
    ids=range(5),
)
def test_a_record_that_holds_an_array_stays_in_the_graph(dump, sizes):
    graph = surveyed(dump)
    assert sorted(graph.report["classes"].values()) == sizes
    assert graph.report["records"]["duplicates"] == 0


def test_geojson():
    features = [
        {
            "type": "Feature",
            "properties": {"id": n, "name": f"P{n}"},
            "geometry": {"type": "LineString", "coordinates": [[n, 1.5], [2, 3]]},
        }
        for n in range(3)
    ]
    graph = surveyed(
        {"type": "FeatureCollection", "name": "parks", "features": features}, "parks.geojson"
    )
    assert graph.subjects() == [f"{ID}Park/{n}" for n in range(3)]
    assert graph.all("coordinates")[0] == ("[[0,1.5],[2,3]]", "JSON")


@pytest.mark.parametrize(
    "files",
    [
        {"users.jsonl": USERS, "posts.jsonl": POSTS},
        {"db.json": {"users": USERS, "posts": POSTS}},
        {
            "prod_users_0001.jsonl": USERS[:5],
            "prod_users_0002.jsonl": USERS[5:],
            "prod_posts_0001.jsonl": POSTS,
        },
        {
            f"v1/{kind}/{r['id']}.json": r
            for kind, records in (("users", USERS), ("posts", POSTS))
            for r in records
        },
        {
            "all.jsonl": [{"table": "users"} | u for u in USERS]
            + [{"table": "posts"} | p for p in POSTS]
        },
        {"all.jsonl": [{"zz": "user"} | u for u in USERS] + [{"zz": "post"} | p for p in POSTS]},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_database_export_whose_ids_repeat_across_classes(files):
    graph = folder(files)
    assert graph.report["classes"] == {"Post": 30, "User": 12}
    assert graph.values(ID + "Post/1", "user_id") == [Iri(ID + "User/2")]
    assert graph.values(ID + "User/2", RDFS + "label") == ["User 2"]
    assert linked_fields(graph) == {"Post /user_id"}


def test_a_listing_stays_out_of_the_class_beside_it():
    files = {
        f"{kind}/{r['id']}.json": r
        for kind, records in (("users", USERS), ("posts", POSTS))
        for r in records
    }
    graph = folder(files | {"users/index.json": {"count": 12, "generated": "today"}})
    assert graph.report["classes"] == {"Generic": 1, "Post": 30, "User": 12}


def test_a_scrape_is_classed_by_url_and_linked_by_relative_hrefs():
    pages = [
        {
            "url": f"https://w.org/Feats.aspx?ID={n}",
            "level": n,
            "cost": 1,
            "see": [f"/Spells.aspx?ID={n}#top", "https://other.org/x"],
        }
        for n in range(6)
    ]
    pages += [
        {"url": f"https://w.org/Spells.aspx?ID={n}", "school": "s", "range": 3} for n in range(6)
    ]
    graph = surveyed(pages)
    assert graph.report["classes"] == {"Feat": 6, "Spell": 6}
    assert graph.values(ID + "Feats.aspx?ID=2", "see") == [
        Iri(ID + "Spells.aspx?ID=2"),
        "https://other.org/x",
    ]


def test_a_bundle_that_links_by_urn():
    ids = [str(uuid.UUID(int=0xABCDEF << 90 | n)) for n in range(4)]
    entries = [{"resourceType": "Patient", "id": ids[0]}] + [
        {"resourceType": "Visit", "id": i, "subject": {"reference": f"urn:uuid:{ids[0]}"}}
        for i in ids[1:]
    ]
    graph = surveyed(
        {
            "resourceType": "Bundle",
            "entry": [{"fullUrl": f"urn:uuid:{r['id']}", "resource": r} for r in entries],
        }
    )
    assert graph.all("subject") == [Iri(f"{ID}Patient/{ids[0]}")] * 3


@pytest.mark.parametrize(
    "records",
    [
        [user | {"type": ["admin", "guest"][user["id"] % 2]} for user in USERS],
        [
            user
            | (
                {"state": "closed", "closed_at": "2024-01-01"}
                if user["id"] % 2
                else {"state": "open"}
            )
            for user in USERS
        ],
        [
            {"level": ["info", "warn"][n % 2], "time": f"2024-01-01T00:00:{n:02}Z", "message": "m"}
            for n in range(20)
        ],
    ],
    ids=["type", "state", "log"],
)
def test_an_attribute_is_not_a_class(records):
    assert list(surveyed(records, "things.json").report["classes"]) == ["Thing"]


def test_counts_that_look_like_ids_are_not_links():
    posts = [
        {
            "id": n,
            "title": "t",
            "likes": n % 12 + 1,
            "users": n % 5 + 1,
            "user_count": 2,
            "user": 3,
            "batch_id": n % 4 + 1,
        }
        for n in range(1, 31)
    ]
    assert linked_fields(folder({"users.jsonl": USERS, "posts.jsonl": posts})) == set()
    doubts = squashage.describe("dump")["doubts"]
    assert doubts[0]["command"] == ["edit", "link", "Post", "/user", "User"]


def test_lists_of_ids_parents_and_values_that_stand_for_none():
    posts = [
        {"id": n, "title": "t", "user_ids": [n % 12 + 1, 1 if n % 12 else 2], "parent_id": n // 2}
        for n in range(1, 31)
    ]
    graph = folder({"users.jsonl": USERS, "posts.jsonl": posts})
    assert linked_fields(graph) == {"Post /user_ids/*", "Post /parent_id"}
    assert graph.values(ID + "Post/1", "parent_id") == [("0", "integer")]


def test_identity_is_the_field_that_links_point_at():
    users = [user | {"url": f"https://e.org/u/{user['id']}"} for user in USERS]
    assert ID + "User/1" in folder({"users.jsonl": users, "posts.jsonl": POSTS}).subjects()
    assert "https://e.org/u/1" in surveyed(users).subjects()


def test_a_handful_of_clashes_are_kept_apart_and_many_rule_the_field_out():
    graph = surveyed([*USERS, USERS[0] | {"name": "Twin"}])
    assert (len(graph.subjects()), graph.values(ID + "Dump/1", "name")) == (13, ["User 1"])
    graph = surveyed([user | {"id": user["id"] % 3} for user in USERS])
    assert all("/record/" in subject for subject in graph.subjects())


def test_entities_need_a_recurring_id_with_one_content():
    events = [
        {
            "id": n,
            "sender": USERS[n % 3],
            "step": {"id": 1, "text": f"t{n}"},
            "own": {"id": n, "x": 1},
        }
        for n in range(9)
    ]
    graph = surveyed(events)
    assert set(graph.all("sender")) == {Iri(f"{ID}Sender/{n}") for n in (1, 2, 3)}
    assert all("#/" in str(node) for node in graph.all("step") + graph.all("own"))


def test_each_flag_replaces_one_guess():
    dump = {"id": 1, "rows": [user | {"role": "a-b"} for user in USERS]}
    graph = surveyed(dump, records="/rows/*", class_from="/role", id_from="/email")
    assert graph.subjects()[0] == ID + "AB/u1@e.org"


def test_init_then_build_gives_the_same_bytes_and_overwrites_nothing():
    run("build", CATALOGUE, "-o", "direct/catalogue.nq")
    assert os.listdir() == ["direct"]
    run("init", CATALOGUE)
    written = files_in("schemas")
    run("build", "-o", "configured/catalogue.nq")
    assert files_in("configured") == files_in("direct")
    run("bootstrap")
    assert files_in("schemas") == written
    assert read_json("schemas/refinements/Feat.refine.json")["rdfsLabel"] == "name"
    assert "--force" in run("init", write("users.json", USERS), status=2).stderr
    run("init", "users.json", "--force")
    assert [name for name in files_in("schemas") if "Feat" in name] == []


def test_another_systems_ids_and_polymorphic_parents_are_not_false_links():
    comments = [
        {
            "id": n,
            "text": "t",
            "parent_id": n % 9 + 1,
            "parent_type": "Post",
            "stripe_user_id": n % 9 + 1,
            "owner_user_id": 2,
        }
        for n in range(1, 40)
    ]
    graph = folder({"users.jsonl": USERS, "posts.jsonl": POSTS, "comments.jsonl": comments})
    assert graph.values(ID + "Comment/1", "parent_id") == [Iri(ID + "Post/2")]
    assert linked_fields(graph) == {"Post /user_id", "Comment /parent_id", "Comment /owner_user_id"}
    comments[0]["parent_type"] = "User"
    graph = folder({"comments.jsonl": comments})
    assert [graph.values(f"{ID}Comment/{n}", "parent_id") for n in (1, 2)] == [
        [Iri(ID + "User/2")],
        [Iri(ID + "Post/3")],
    ]


def test_json_api_and_json_ld_references():
    people = [
        {"type": "people", "id": str(n), "attributes": {"name": "N", "age": 3}} for n in range(1, 5)
    ]
    author = {"author": {"data": {"type": "people", "id": "3"}}}
    articles = [
        {"type": "articles", "id": str(n), "attributes": {"title": "T"}, "relationships": author}
        for n in range(1, 5)
    ]
    assert set(surveyed({"data": articles, "included": people}).all("author")) == {
        Iri(ID + "Person/3")
    }
    graph = surveyed(
        [{"@id": f"#p{n}", "name": "N", "knows": {"@id": f"#p{(n + 1) % 3}"}} for n in range(3)]
    )
    assert graph.values(ID + "Dump/%23p0", "knows") == [Iri(ID + "Dump/%23p1")]


def test_digits_inside_a_name_are_part_of_it():
    graph = folder(
        {"ipv4_addresses.jsonl": USERS, "ipv6_addresses.jsonl": POSTS, "s3_buckets.jsonl": USERS}
    )
    assert list(graph.report["classes"]) == ["Ipv4Address", "Ipv6Address", "S3Bucket"]


def test_one_record_without_an_id_does_not_cost_the_others_theirs():
    graph = surveyed([*USERS, {"name": "Nobody", "email": "n@e.org"}])
    assert (ID + "Dump/1" in graph.subjects(), graph.warning("SUBJECT_MISSING")["count"]) == (
        True,
        1,
    )


def test_ids_that_only_number_an_array_make_no_entities():
    graph = surveyed(
        [{"id": n, "variants": [{"id": 1, "size": "S"}, {"id": 2, "size": "L"}]} for n in range(5)]
    )
    assert len(set(graph.all("variants"))) == 10


def test_another_sites_urls_are_not_links():
    issues = [
        {
            "id": n,
            "state": "open",
            "upstream": f"https://tracker.org/x/issues/{n % 9 + 1}",
            "picture": f"https://cdn.org/users/{n % 9 + 1}",
            "author": f"https://api.e.org/users/{n % 9 + 1}",
        }
        for n in range(1, 31)
    ]
    assert linked_fields(folder({"users.jsonl": USERS, "issues.jsonl": issues})) == {
        "Issue /author"
    }


@pytest.mark.parametrize("count", [12, pytest.param(2000, marks=pytest.mark.full)])
@pytest.mark.parametrize(("called", "links"), [("User", {"Post /user"}), ("Guest", set())])
def test_a_stub_is_a_link_unless_its_fields_contradict_the_target(count, called, links):
    users = [{"id": n, "name": f"User {n}", "email": f"u{n}@e.org"} for n in range(1, count + 1)]
    posts = [
        {"id": n, "text": "t", "user": {"id": n, "name": f"{called} {n}"}}
        for n in range(1, min(count, 200))
    ]
    assert linked_fields(folder({"users.jsonl": users, "posts.jsonl": posts})) == links


def test_a_table_may_be_called_pages():
    assert list(folder({"users.jsonl": USERS, "pages.jsonl": POSTS}).report["classes"]) == [
        "Page",
        "User",
    ]


def test_a_url_that_a_record_only_tells_of_is_not_its_identity():
    with_homepages = [user | {"url": f"https://site{user['id']}.org/"} for user in USERS]
    assert surveyed(with_homepages).subjects()[0] == ID + "Dump/1"
    requests = [{"method": "GET", "url": f"/p/{n}", "status": 200} for n in range(9)]
    assert all("/record/" in subject for subject in surveyed(requests).subjects())
    crawl = [{"url": f"https://site{n}.org/", "text": "t"} for n in range(9)]
    assert surveyed(crawl).subjects()[0] == "https://site0.org/"
