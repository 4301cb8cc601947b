"""With no option set, every record, value and order is in the graph, and `verify` holds it so."""

import gzip
import json
import re
import subprocess
from decimal import Decimal
from pathlib import Path

import needs
import pytest
from graphs import RDF, RDFS, I, Iri, V, build, conforms, lines, read_json, run, surveyed, write

import squashage

TEA, JAM = {"item": "tea", "qty": 2}, {"item": "jam", "qty": 5}
VERSIONS = [
    {"id": 1, "status": "open", "updated": "2024-01-01"},
    {"id": 1, "status": "closed", "updated": "2024-02-01"},
]


def total(graph="out.nq"):
    return squashage.query(graph, "SELECT (SUM(?n) AS ?sum) { ?s :qty ?n }")[0]["sum"]


def in_order(graph, subject, field):
    (node,) = graph.values(subject, f"{field}:seq")
    members = graph.nodes[str(node)]
    return [members[f"{RDF}_{n + 1}"][0] for n in range(len(members))]


def verified(*arguments, status=0):
    return json.loads(run("verify", *arguments, "--json", status=status).stdout)


def without(pattern, graph="out.nq"):
    quads = Path(graph).read_text().splitlines(keepends=True)
    kept = [quad for quad in quads if not re.search(pattern, quad)]
    assert len(kept) < len(quads)
    write(graph, "".join(kept))


# Equal records.


@pytest.mark.parametrize("key", ["item", "sku", "name", "product_code"])
@pytest.mark.parametrize("others", [1, 30])
def test_equal_rows_each_count(key, others):
    rows = [{key: "TEA", "qty": 2}] * 3 + [{key: f"JAM{n}", "qty": 5} for n in range(others)]
    graph = surveyed(lines(rows), "sales.jsonl")
    assert len(graph.subjects()) == graph.report["records"]["projected"] == 3 + others
    assert total() == 6 + 5 * others


def test_one_more_equal_row_renames_no_other():
    nested = TEA | {"lines": [{"n": 1}]}
    (first,) = build([nested]).subjects()
    before = build([JAM, nested, nested])
    after = build([nested, JAM, nested, nested])
    assert set(before.quads) < set(after.quads)
    assert {first, f"{first}-2", f"{first}-3"} < set(after.subjects())
    assert after.values(f"{first}-3", "lines") == [Iri(f"{first}-3#/lines/0")]


def test_equal_rows_are_numbered_across_batches_on_any_workers():
    write("sales.jsonl", lines([TEA | {"note": "x" * 1000}] * 5000))
    for workers in (1, 2):
        run("build", "sales.jsonl", "-o", f"{workers}/g.nq", "--workers", workers)
    assert Path("1/g.nq").read_bytes() == Path("2/g.nq").read_bytes()
    assert total("2/g.nq") == 10_000


def test_a_key_drops_the_repeats():
    graph = build([TEA, TEA, JAM], subjectIri={"onRepeat": "drop"})
    assert (total(), graph.report["records"]["duplicates"]) == (7, 1)


def test_a_record_with_an_id_is_one_thing_however_often_it_comes():
    assert build([{"id": 1}, {"id": 1}]).subjects() == [I + "1"]


@pytest.mark.parametrize("rows", [3, pytest.param(70_000, marks=pytest.mark.full)])
def test_a_file_that_equals_another_is_pointed_out(rows):
    text = lines({"n": n, "pad": "x" * 20} for n in range(rows))
    for name, content in {"a": text, "b": text.replace("x", "y"), "a (1)": text}.items():
        write(f"in/{name}.jsonl", content)
    for name in ("none", "nothing"):
        write(f"in/{name}.json", "[]")
    report = squashage.build(config={"input": {"basePath": "in"}}, out="g.nq", dry_run=True)
    (warning,) = [one for one in report["warnings"] if one["code"] == "INPUT_FILES_EQUAL"]
    assert list(warning["fields"]) == ["a (1).jsonl and a.jsonl"]


def test_verify_misses_a_lost_repeat():
    surveyed(lines([TEA, TEA, JAM]), "sales.jsonl")
    without(r"^<\S+-2>")
    found = verified("out.nq", "sales.jsonl", "--base", "https://e.org/", status=1)
    assert found["values"]["missing"] == 2


# One subject.


@pytest.mark.parametrize("ids", [(1, 1), ("/a", "a"), ("a", "/a")])
def test_different_records_stay_apart(ids):
    graph = build([{"id": ids[0], "v": "a"}, {"id": ids[1], "v": "b"}])
    assert sorted(graph.values(subject, "v") for subject in graph.subjects()) == [["a"], ["b"]]


@pytest.mark.parametrize("policy", ["merge", "latest", "quarantine"])
def test_two_ids_are_two_records_under_every_policy(policy):
    records = [{"id": "/a", "v": 1}, {"id": "a", "v": 2}]
    assert len(build(records, subjectIri={"from": "/id", "onCollision": policy}).subjects()) == 2


def latest(records, **more):
    return build(records, subjectIri={"from": "/id", "onCollision": "latest"} | more)


@pytest.mark.parametrize("records", [VERSIONS, VERSIONS[::-1]])
def test_the_latest_version_wins_and_the_others_are_counted(records):
    assert len(build(records).subjects()) == 2
    graph = latest(records, latestBy="/updated")
    assert graph.all("status") == graph.values("1", "status") == ["closed"]
    assert graph.report["records"]["superseded"] == 1


def test_by_default_the_latest_is_the_last_read():
    assert latest(VERSIONS[::-1]).all("status") == ["open"]
    assert latest([*VERSIONS, VERSIONS[0]]).all("status") == ["open"]


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        (9, 10),
        ("9", "10"),
        (None, -1),
        ("2024-05-10T09:00:00+09:00", "2024-05-10T05:00:00Z"),
        ("2024-05-10T00:00:00.0000001Z", "2024-05-10T00:00:00.0000002Z"),
        ("rev-a", "rev-b"),
    ],
)
def test_versions_are_compared_as_what_they_are(older, newer):
    records = [{"id": 1, "at": newer, "is": "new"}, {"id": 1, "at": older, "is": "old"}]
    assert latest(records, latestBy="/at").all("is") == ["new"]


def test_a_record_of_another_class_is_no_version():
    graph = latest([{"_type": "User", "id": 1}, {"_type": "Post", "id": 1}])
    assert graph.report["classes"] == {"Post": 1, "User": 1}


def test_links_and_verify_follow_the_latest_version():
    links = {"entityLink": {"engine": "reference", "links": [{"from": "/about"}]}}
    settings = {
        "input": {"basePath": str(write("in.jsonl", lines([*VERSIONS, {"id": 2, "about": 1}])))},
        "output": {"path": "out.nq"},
        "subjectIri": {"from": "/id", "onCollision": "latest", "latestBy": "/updatd"},
        "enrichment": links,
    }
    said = run("build", "--config", write("c.json", settings)).output
    assert "1 resolved" in said
    assert "subjectIri.latestBy /updatd" in said
    assert verified("out.nq", "--config", "c.json")["values"]["leftOut"]["superseded"] == 3


DOTTED = [
    "a.py",
    "./a.py",
    "x/../a.py",
    ".",
    "..",
    "~..",
    "https://e.org/a/../b",
    "https://e.org/b",
]


@pytest.mark.full
@pytest.mark.parametrize("scope", ["run", "class"])
def test_no_two_ids_share_an_iri_in_a_parser_that_resolves_dots(scope):
    records = [{"id": key, "..": 1, "kin": {"id": key}} for key in DOTTED]
    write("schemas/refinements/Generic.refine.json", {"entities": {"kin": {"class": "Kin", "from": ["/id"]}}})  # fmt: skip
    settings = {
        "input": {"basePath": str(write("in.jsonl", lines(records)))},
        "output": {"path": "out.ttl"},
        "ontology": {"baseIri": V, "instanceBase": I},
        "subjectIri": {"from": "/id", "scope": scope},
    }
    run("bootstrap", "--config", write("c.json", settings))
    run("build", "--config", "c.json", "-o", "out.nt")
    run("verify", "out.ttl", "--config", "c.json")
    written = Path("out.nt").read_text()
    assert len(set(re.findall(r"^<[^>]+>", written, re.M))) == 2 * len(DOTTED)
    assert not re.search(r"<[^>]*/\.\.?[/>]", written)
    command = [needs.program("rapper"), "-q", "-i", "turtle", "-o", "ntriples", "out.ttl"]
    parsed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert set(parsed.splitlines()) == set(written.splitlines())


# Order.


def test_texts_links_and_entities_keep_their_order():
    cooks = [{"id": f"k{n}9", "name": f"Cook {n}"} for n in (3, 1, 2)]
    recipe = {"steps": ["wash", "cut", "boil"], "pan_ids": [3, 1, 2], "cooks": cooks}
    write("in/pans.jsonl", lines({"id": n, "name": f"Pan {n}"} for n in (1, 2, 3)))
    stubs = [{"id": n, "name": f"Pan {n}"} for n in (2, 3, 1)]
    write("in/recipes.jsonl", lines(recipe | {"id": n, "pans": stubs} for n in (1, 2)))
    run("build", "in", "-o", "out.nq", "--base", "https://e.org/")
    rows = squashage.query(
        "out.nq",
        "SELECT ?field ?item { <https://e.org/id/Recipe/1> ?field ?list . ?list ?n ?item "
        "FILTER(STRENDS(STR(?field), ':seq')) } ORDER BY ?field ?n",
    )
    assert [row["item"].rpartition("id/")[2] for row in rows] == [
        *("Cook/k39", "Cook/k19", "Cook/k29"),
        *("Pan/3", "Pan/1", "Pan/2"),
        *("Pan/2", "Pan/3", "Pan/1"),
        *("wash", "cut", "boil"),
    ]
    assert verified("out.nq", "in", "--base", "https://e.org/")["lostOrder"] == {}
    assert conforms()
    without(r"#/steps> <\S+#_")
    assert verified("out.nq", "in", "--base", "https://e.org/", status=1)["values"]["missing"] == 6


def refined(record, refinement):
    write("schemas/refinements/Generic.refine.json", refinement)
    settings = {
        "input": {"basePath": "in"},
        "output": {"path": "out.nq"},
        "ontology": {"baseIri": V, "instanceBase": I},
        "subjectIri": {"from": "/id"},
    }
    write("in/a.jsonl", lines([{"id": 1} | record]))
    run("bootstrap", "--config", write("c.json", settings))
    run("verify", "out.nq", "--config", "c.json")
    assert conforms()
    return build()


def test_a_trees_leaves_keep_their_order():
    topics = [{"id": 9, "below": [{"id": 7}, {"id": 3}]}, {"id": 5}]
    tree = {"topics": {"class": "Topic", "children": "below", "from": ["/id"]}}
    graph = refined({"topics": topics}, {"tree": tree})
    assert in_order(graph, "1", "topics") == [Iri(f"{I}Topic/{n}") for n in (7, 3, 5)]


def test_a_languages_texts_keep_their_order():
    graph = refined(
        {"lines": {"en": ["b", "a", "b"], "de": "x"}}, {"language": {"/lines/*": "$key"}}
    )
    assert in_order(graph, "1", "lines") == [(text, "@en") for text in "bab"]


def test_items_that_are_named_by_a_key_keep_their_order():
    graph = refined({"notes": [{"kind": "z"}, {"kind": "a"}]}, {"itemKey": {"notes": "kind"}})
    assert in_order(graph, "1", "notes") == [Iri(f"{I}1#/notes/kind={k}") for k in "za"]


def test_objects_whose_paths_are_hashed_keep_their_order():
    graph = refined({"a" * 300: {"b" * 300: [{"n": "z"}, {"n": "a"}]}}, {})
    items = in_order(graph, f"1#/{'a' * 300}", "b" * 300)
    assert [graph.values(item, "n") for item in items] == [["z"], ["a"]]


def test_unordered_is_for_the_user_to_say():
    assert not refined({"tags": ["b", "a"]}, {"unordered": ["tags"]}).all("tags:seq")


# A key that is there twice.


@pytest.mark.parametrize(
    "text",
    [
        '{"id":1,"tag":"x","tag":"y"}',
        '[{"id":1,"tag":"x","n":1.10,"tag":"y"}]',
        '{"id":2}\n{"id":1,"tag":"x","tag":"y"}\n',
        '{"id":1,"id":1,"tag":"x","t\\u0061g":"y"}',
    ],
)
def test_both_values_of_a_key_are_kept(text):
    graph = build(text)
    assert graph.values("1", "tag") == in_order(graph, "1", "tag") == ["x", "y"]
    assert graph.warning("JSON_KEY_REPEATED")["fields"] == {"tag": 1}


def test_both_records_under_one_key_are_kept():
    table = {"at": "/*", "add": {"key": "$key"}}
    graph = build('{"a": {"id": 1}, "a": {"id": 2, "n": 1.10}}', input={"records": table})
    assert graph.all("key") == ["a", "a"]
    assert Decimal(graph.values("2", "n")[0][0]).as_tuple() == Decimal("1.10").as_tuple()


def test_a_key_twice_hides_no_other_fault():
    graph = build('{"id":1,"a":1,"a":2,"b":"\\ud800"}\n{"id":2}\n')
    assert [cause["code"] for cause in graph.report["quarantine"]] == ["JSON_LONE_SURROGATE"]


def test_an_added_field_gives_way_and_is_kept():
    graph = build('{"k7": {"id": 1}}', input={"records": {"at": "/*", "add": {"id": "$key"}}})
    assert graph.values("1", "_id") == ["k7"]


# What `verify` says of records that are not in the graph.


def test_verify_counts_the_bytes_that_could_not_be_read():
    text = json.dumps([{"id": n, "name": f"n{n}"} for n in range(1000)]).replace('"n10"}', '"n10"')
    run("build", write("u.json", text), status=1)
    first = run("verify", "u.nq", "u.json", status=1).stdout.splitlines()[0]
    unread = int(re.search(r"does not hold.* ([\d,]+) bytes", first)[1].replace(",", ""))
    assert unread == pytest.approx(len(text) - text.index('{"id": 10,'), abs=2)


def test_verify_counts_the_records_in_quarantine():
    run("build", write("u.json", [{"id": 1}, {"id": 2}, 3]), status=1)
    first = run("verify", "u.nq", "u.json", status=1).stdout.splitlines()[0]
    assert "1 of its 3 records" in first


def test_verify_does_not_pass_a_file_that_is_cut_between_records():
    packed = gzip.compress(lines({"id": n} for n in range(9)).encode())
    run("build", write("u.jsonl.gz", packed[:-8]))
    assert "the cut in u.jsonl.gz" in run("verify", "u.nq", "u.jsonl.gz", status=1).stdout


# Refinements, as they are now.


@pytest.fixture
def project():
    write("users.jsonl", lines({"id": n, "name": f"U{n}", "email": f"u{n}@e.org"} for n in (1, 2)))
    run("init", "users.jsonl")
    return Path("schemas/refinements/User.refine.json")


@pytest.mark.parametrize("has_finals", [True, False])
def test_a_build_uses_a_refinement_that_was_just_changed(project, has_finals):
    write(project, read_json(project) | {"drop": ["email"]})
    if not has_finals:
        Path("schemas/User.schema.json").unlink()
    run("build")
    assert "@e.org" not in Path("users.nq").read_text()
    assert verified("users.nq")["values"]["leftOut"]["drop"] == 2
    run("refine")
    run("build", "-o", "refined/users.nq")
    for name in ("users.nq", "users.ontology.nq"):
        assert Path(name).read_bytes() == Path("refined", name).read_bytes()


def test_a_field_that_is_dropped_stays_out_when_a_later_dump_has_it(project):
    write(project, {"drop": ["phone"]})
    assert "there is no field 'phone'" in " ".join(run("build").output.split())
    write("users.jsonl", lines([{"id": 1, "name": "Ann", "email": "", "phone": "0113 496"}]))
    run("build")
    assert "0113" not in Path("users.nq").read_text()


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ('{"drop": ["email"', "JSON_INVALID"),
        ('{"dorp": ["email"]}', "CONFIG_UNKNOWN_KEY"),
        ('{"drop": ["email"], "drop": ["name"]}', "JSON_KEY_REPEATED"),
    ],
)
def test_a_refinement_that_cannot_be_read_stops_the_build(project, text, code):
    write(project, text)
    assert f"[{code}]" in run("build", status=2).output
    assert not Path("users.nq").exists()


def test_a_changed_refinement_with_no_draft_stops_the_build(project):
    write(project, {"drop": ["email"]})
    Path("schemas/inferred/User.draft.json").unlink()
    assert "[REFINEMENT_NOT_APPLIED]" in run("build", status=2).output


def test_a_build_names_a_refinement_that_fits_no_class(project):
    write(project.with_name("Users.refine.json"), {"drop": ["email"]})
    assert "Did you mean 'User.refine.json'? " in " ".join(run("build").output.split()) + " "


@pytest.mark.parametrize(
    ("refinement", "labels"),
    [
        ({"rdfsLabel": "/maker/name"}, ["Ada"]),
        ({"rdfsLabel": "/by/name", "rename": {"maker": "by"}}, ["Ada"]),
        ({"rdfsLabel": "/notes/text", "language": {"/notes/*/text": {"from": "lang"}}}, [("Rot", "@de")]),
        ({"rdfsLabel": "/maker/names", "language": {"/maker/names/*": "$key"}}, [("Ash", "@en")]),
    ],
)  # fmt: skip
def test_a_nested_field_labels_the_record(refinement, labels):
    record = {"maker": {"name": "Ada", "names": {"en": "Ash"}}, "notes": [{"lang": "de", "text": "Rot"}]}  # fmt: skip
    graph = refined(record, refinement)
    assert graph.all(RDFS + "label") == graph.values("1", RDFS + "label") == labels


# Two names.


def typed_records(types, each=20):
    return lines(
        {"_type": name, "id": n, f"of{number}": n}
        for number, name in enumerate(types)
        for n in range(each)
    )


def test_types_that_differ_are_classes_that_differ():
    graph = surveyed(typed_records(["billing/Account", "auth/Account", "C++", "C#"]), "a.jsonl")
    assert graph.report["classes"] == dict.fromkeys(
        ["AuthAccount", "BillingAccount", "C#", "C++"], 20
    )
    assert not any("/record/" in subject for subject in graph.subjects())


def test_a_rare_type_does_not_join_a_class_of_its_name():
    common = lines({"_type": "auth/Account", "id": n, "pad": "x" * 200} for n in range(20_000))
    rare = typed_records(["billing/Account"], 1)
    cut = common.index("\n", len(common) // 3) + 1
    report = squashage.build(write("a.jsonl", common[:cut] + rare + common[cut:]), dry_run=True)
    assert sorted(report["classes"].values()) == [1, 20_000]


def test_spellings_of_one_type_are_one_class():
    graph = surveyed(typed_records(["egg-group", "egg_groups", "EggGroup"], 1), "a.jsonl")
    assert graph.report["classes"] == {"EggGroup": 3}


@pytest.mark.parametrize("names", [("auth/accounts", "billing/accounts"), ("C++", "C#")])
def test_unlike_files_with_like_names_are_classes_that_differ(names):
    for name, keys in zip(names, (("login", "email"), ("iban", "balance")), strict=True):
        write(f"in/{name}.jsonl", lines({"id": n} | dict.fromkeys(keys, n) for n in range(9)))
    assert list(squashage.build("in", dry_run=True)["classes"].values()) == [9, 9]


SKUS = ["AB-0001", "AB-0037", "AB-0074"]


@pytest.mark.parametrize("key", ["sku", "user_id", "slug"])
def test_a_key_that_two_tables_share_stays_in_the_graph(key):
    for table in ("price", "stock"):
        write(f"in/{table}s.jsonl", lines({key: sku, table: 1} for sku in SKUS))
    squashage.build("in", "out.nq")
    assert sorted(row["k"] for row in squashage.query("out.nq", LITERAL_KEYS % key)) == SKUS


LITERAL_KEYS = "SELECT DISTINCT ?k { ?s :%s ?k FILTER isLiteral(?k) }"


@pytest.mark.parametrize("classes", ["AB", "ABC"])
def test_link_rules_that_lead_in_a_circle_lose_no_value(classes):
    pairs = zip(classes, classes[1:] + classes[0], strict=True)
    rules = [{"from": "/sku", "in": one, "to": other, "by": "/sku"} for one, other in pairs]
    records = [{"_type": name, "sku": sku} for name in classes for sku in SKUS]
    graph = build(records, enrichment={"entityLink": {"engine": "reference", "links": rules}})
    assert sorted(graph.all("sku")) == sorted(SKUS * len(classes))


def test_equal_visits_to_one_url_each_count():
    visits = [{"url": f"https://e.org/{page}", "qty": 5} for page in "aaab"]
    squashage.build(visits, "out.nq")
    assert total() == 20


def test_ids_that_start_again_in_each_folder_are_different_records():
    for folder, role in (("north", "cook"), ("south", "clerk")):
        write(
            f"in/{folder}/users.jsonl", lines([{"id": 1, "role": "admin"}, {"id": 2, "role": role}])
        )
    assert squashage.build("in", "out.nq")["records"]["projected"] == 4
    assert '"north"' in Path("out.nq").read_text()


def test_like_tables_of_one_name_say_which_their_rows_are_from():
    rows = [{"id": n, "name": f"Name {n}"} for n in range(8)]
    graph = surveyed({"auth": {"accounts": rows}, "billing": {"accounts": rows}})
    assert sorted(graph.all("group")) == ["auth"] * 8 + ["billing"] * 8


def test_equal_rows_beside_an_object_in_the_same_field():
    graph = surveyed([{"user": "ann"}, {"user": {"id": 1, "name": "Bo"}}, {"user": "ann"}])
    assert graph.all("user").count("ann") == 2
