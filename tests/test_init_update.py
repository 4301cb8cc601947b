"""`init --update`: next month's dump gets its classes and links, and nothing earlier moves."""

import json
import shutil
from pathlib import Path

import pytest
from graphs import CATALOGUE, Graph, Iri, config, files_in, lines, read_json, run, write
from hypothesis import given
from hypothesis import strategies as st

from squashage.config import jsonc, jsonc_editing
from squashage.model.tally import Note, Tally
from squashage.output.report import warnings_of

CONFIG = Path("squashage.config.jsonc")
VOCAB, ID = "https://e.org/vocab/", "https://e.org/id/"
USERS = [{"id": n, "name": f"User {n}", "email": f"u{n}@e.org"} for n in range(1, 31)]
POSTS = [{"id": n, "title": f"Post {n}", "user_id": n % 30 + 1} for n in range(1, 61)]
TEAMS = [{"id": n, "name": f"Team {n}", "city": f"City {n % 3}"} for n in range(1, 13)]


def dump(**files):
    for name, content in files.items():
        write(f"in/{name}.json", content)


def built():
    run("build", "-o", "out/g.nq")
    return Graph("out/g.nq", read_json("out/g.report.json"), VOCAB)


def started(*flags, **files):
    dump(**files)
    run("init", "in", "--base", "https://e.org/", *flags)
    return built()


def own_files():
    """Those that shape the graph."""
    files = {n: b for n, b in files_in(".").items() if n.startswith(("squashage.", "schemas/"))}
    return files | {"schemas/guesses.json": b""}


def is_within(earlier, later):
    remaining = iter(later)
    return all(item in remaining for item in earlier)


def updated(before):
    """Updates and builds. Checks all that an update promises to leave as it is."""
    earlier = own_files()
    said = " ".join(run("init", "--update").stderr.split())
    now = own_files()
    for name, content in earlier.items():
        assert is_within(content, now[name]) if "config" in name else now[name] == content
    run("init", "--update")
    assert own_files() == now
    graph = built()
    assert before.nodes.keys() <= graph.nodes.keys()
    for subject in before.subjects():
        assert graph.types(subject) == before.types(subject)
    graph.said = said
    return graph


def assert_changes_nothing():
    earlier = own_files()
    said = " ".join(run("init", "--update").stderr.split())
    assert own_files() == earlier
    assert "nothing was changed" in said
    return said


def test_an_unchanged_dump_changes_no_byte():
    run("init", CATALOGUE)
    assert "Left alone" not in assert_changes_nothing()


@pytest.mark.parametrize(
    "flags",
    [
        ["--class-from", "/city"],
        ["--id-from", "/name"],
        ["--records", "/users/*"],
        ["--records", ""],
    ],
)
def test_guesses_that_flags_replaced_stay_replaced(flags):
    started(*flags, db={"users": USERS, "teams": TEAMS})
    assert_changes_nothing()


@pytest.mark.parametrize("switch_off", ["", "// {}"])
def test_a_rule_that_was_taken_out_stays_out(switch_off):
    started(users=USERS, posts=POSTS)
    rule = next(line for line in CONFIG.read_text().splitlines() if '"from": "/user_id"' in line)
    write(CONFIG, CONFIG.read_text().replace(rule, switch_off.format(rule)))
    assert ("edit link Post /user_id User" in assert_changes_nothing()) == (not switch_off)


def test_a_new_file_and_a_new_link_field():
    started(users=USERS, posts=POSTS)
    write(
        CONFIG, "// Mine.\n" + CONFIG.read_text().replace('"name": "in",', '"name": /* ! */ "in",')
    )
    write("schemas/refinements/User.refine.json", '{"drop": ["email"], // Private.\n}')
    run("refine")
    before = built()
    dump(teams=TEAMS, users=[user | {"team_id": user["id"] % 12 + 1} for user in USERS])
    message = built().warning("CLASSIFY_GENERIC_FALLBACK")["message"]
    assert "teams.json" in message
    assert "squashage init --update" in message

    graph = updated(before)
    assert graph.report["classes"] == {"Post": 60, "Team": 12, "User": 30}
    assert graph.values(ID + "User/3", "team_id") == [Iri(ID + "Team/4")]
    assert graph.values(ID + "Team/4", "http://www.w3.org/2000/01/rdf-schema#label") == ["Team 4"]
    assert set(before.quads) <= set(graph.quads)
    assert graph.all("email") == []
    assert "Team (12), with its identity from /id" in graph.said
    assert "User /team_id to Team" in graph.said
    run("validate", "out/g.nq")


def test_a_new_value_of_the_class_field():
    def events(*kinds):
        return [{"_type": kind, "id": n, kind: {"at": n}} for kind in kinds for n in range(9)]

    before = started(events=events("click", "view"))
    dump(events=events("click", "view", "sale"))
    message = built().warning("PROJECTION_GENERIC_FALLBACK")["message"]
    assert all(part in message for part in ("Sale", "events.json", "squashage init --update"))
    graph = updated(before)
    assert VOCAB + "Sale" in graph.types(ID + "Sale/3")
    assert graph.report["warnings"] == []


def test_the_warning_names_each_file_that_was_noted():
    tally = Tally()
    for file in ("b.json", "a.json", "d.json", "c.json"):
        tally.add(Note("CLASSIFY_GENERIC_FALLBACK", "Generic", detail=file))
    assert "in a.json, b.json, c.json and 1 more." in warnings_of(tally)[0]["message"]


def test_a_dump_of_one_class_does_not_swallow_another():
    before = started(users=USERS)
    dump(posts=POSTS)
    graph = updated(before)
    assert graph.report["classes"] == {"Post": 60, "User": 30}
    assert graph.values(ID + "Post/1", "user_id") == [Iri(ID + "User/2")]


def test_a_file_with_the_fields_of_its_class_stays_in_it_and_is_named():
    started(users=USERS)
    dump(robots=[user | {"id": user["id"] + 200, "model": "R"} for user in USERS], teams=[])
    assert "robots.json stay in the class User" in assert_changes_nothing()


def test_other_records_under_a_known_name_join_its_class_only_as_another_edition():
    before = started(**{"2024/users": USERS, "2024/posts": POSTS})
    logins = [{"id": n, "login": f"u{n}", "shell": "sh", "uid": n} for n in range(100, 110)]
    sessions = [{"id": n, "token": f"t{n}", "host": "h", "port": 22} for n in range(1, 8)]
    dump(**{"2025/users": logins, "db": {"page": 1, "users": sessions, "teams": TEAMS}})
    classes = updated(before).report["classes"]
    assert classes == {"Post": 60, "Team": 12, "User": 40, "User2": 7}


def test_a_file_whose_fields_have_all_changed_keeps_its_class():
    started(users=USERS)
    dump(users=[{"id": user["id"], "login": "x", "age": 3, "town": "y"} for user in USERS])
    assert "User /age" in assert_changes_nothing()


@pytest.mark.parametrize(
    "content",
    [
        {"count": 12, "next": None, "results": TEAMS},
        {str(team["id"]): {"name": team["name"], "city": team["city"]} for team in TEAMS},
        {"columns": list(TEAMS[0]), "data": [list(team.values()) for team in TEAMS]},
        [list(TEAMS[0]), *[list(team.values()) for team in TEAMS]],
        [{"model": "club.team", "pk": team.pop("id"), "fields": team} for team in map(dict, TEAMS)],
    ],
    ids=["envelope", "keyed", "columns", "header row", "django"],
)
def test_a_new_file_in_a_layout_of_its_own(content):
    before = started(users={"page": 1, "results": USERS}, posts=POSTS)
    dump(teams=content)
    graph = updated(before)
    assert graph.report["classes"] == {"Post": 60, "Team": 12, "User": 30}
    assert graph.values(ID + "Team/4", "name") == ["Team 4"]
    assert set(before.quads) <= set(graph.quads)


def test_a_new_files_class_field_holds_in_it_alone():
    before = started(users=[user | {"type": "admin"} for user in USERS], posts=POSTS)
    cats = [{"id": n, "type": "cat", "lives": 9, "purr": n} for n in range(20)]
    dump(data=cats + [{"id": n, "type": "dog", "bark": n, "tricks": 2} for n in range(20)])
    assert updated(before).report["classes"] == {"Cat": 20, "Dog": 20, "Post": 60, "User": 30}


def test_a_new_table_in_an_old_file_is_offered_and_then_classed():
    before = started(db={"users": USERS, "posts": POSTS})
    dump(db={"users": USERS, "posts": POSTS, "teams": TEAMS})
    assert "a table at /teams/*" in assert_changes_nothing()
    write(CONFIG, CONFIG.read_text().replace('"records": [', '"records": ["/teams/*", ', 1))
    assert updated(before).report["classes"] == {"Post": 60, "Team": 12, "User": 30}


def test_an_old_object_that_now_leads_to_a_record_keeps_its_node():
    teams = [team | {"url": f"https://club.example/teams/{team['id']}"} for team in TEAMS]
    stubs = [{"name": team["name"], "url": team["url"]} for team in teams]
    before = started(users=[user | {"team": stubs[user["id"] % 12]} for user in USERS], posts=POSTS)
    dump(teams=teams)
    graph = updated(before)
    assert graph.values(ID + "User/3#/team", "url") == [Iri(ID + "Team/4")]


def test_a_new_class_takes_no_earlier_subject_and_merges_no_records():
    def pages(kind, count):
        return [{"url": f"https://e.org/{kind}/{n}", kind: n, f"{kind}s": 1} for n in range(count)]

    before = started(books=pages("book", 20), films=pages("film", 20))
    reviews = [{"url": f"https://e.org/book/{n}", "stars": n % 3} for n in range(20)]
    dump(annotations=reviews, teams=[*TEAMS, TEAMS[0] | {"name": "Namesake"}], notes=[{"a": 1}])
    graph = updated(before)
    assert len(graph.subjects()) == 20 + 20 + 20 + 13 + 1
    assert graph.values(ID + "Team/1", "name") == ["Team 1"]
    assert graph.warning("SUBJECT_MISSING") is None


def test_new_shapes_leave_earlier_ones_of_their_name():
    before = started(users=[user | {"address": {"zip": 1}} for user in USERS], posts=POSTS)
    dump(teams=[team | {"address": {"since": "2020-01-01"}} for team in TEAMS])
    graph = updated(before)
    assert graph.values(ID + "Team/1#/address", "since") == [("2020-01-01", "date")]
    assert graph.report["warnings"] == []
    run("bootstrap")
    assert set(built().quads) == set(graph.quads)


def test_a_refinement_that_was_written_in_advance_is_used():
    before = started(users=USERS, posts=POSTS)
    dump(teams=TEAMS)
    write(
        "schemas/refinements/Team.refine.json",
        {"subjectIriPolicy": {"from": "/name", "sanitize": "slug"}},
    )
    assert updated(before).values(ID + "team-4", "city") == ["City 1"]


def test_a_json_config_elsewhere_with_listed_schemas():
    write("in/a.jsonl", lines({"kind": "User"} | user for user in USERS))
    settings = config(
        classification={"discriminator": {"from": "/kind"}},
        subjectIri={"from": "/id", "scope": "class"},
    )
    write("etc/c.json", settings)
    run("bootstrap", "--config", "etc/c.json")
    settings["ontology"]["schemas"] = ["schemas/User.schema.json"]
    write(
        "etc/c.json",
        b"\xef\xbb\xbf" + json.dumps(settings, indent=2).replace("\n", "\r\n").encode(),
    )
    write("in/b.jsonl", lines({"kind": "Post"} | post for post in POSTS))
    run("init", "--update", "--config", "etc/c.json")
    content = Path("etc/c.json").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    assert content.count(b"\n") == content.count(b"\r\n")
    assert json.loads(content)["ontology"]["schemas"][1] == "schemas/Post.schema.json"
    report = json.loads(run("build", "--config", "etc/c.json", "--json").stdout)
    assert (report["links"]["resolved"], report["warnings"]) == (60, [])


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["--update", "in"], "USAGE"),
        (["--update", "--force"], "USAGE"),
        (["--update", "--id-from", "/id"], "USAGE"),
        (["--update", "--config", "bare.json"], "INIT_NOTHING_TO_UPDATE"),
        (["--update"], "CONFIG_MISSING"),
        (["in", "--config", "bare.json"], "USAGE"),
        ([], "USAGE"),
    ],
)
def test_what_cannot_be_updated_is_refused(arguments, code):
    dump(users=USERS)
    write("bare.json", config())
    assert f"[{code}]" in run("init", *arguments, status=2).stderr


@given(
    st.sampled_from(["", "{0}", "[]", "[{0}]", "[{0},]", "[ // [\n{0} /* , */ // ]\n]", "null"]),
    st.sampled_from(["{{{}}}", '{{"z": "}}//",\n{} // end\n}}', '{{\r\n  "z": [1],\r\n  {}\r\n}}']),
    st.integers(1, 3),
    st.booleans(),
)
def test_items_are_added_to_json_with_comments_however_it_is_laid_out(list_, outer, count, first):
    text = outer.format(list_ and f'"a": {{"b": {list_.format(7)}}}')
    items = [jsonc.Noted({"n": n}, "Why.") for n in range(count)]
    edited = jsonc_editing.with_items(text, ("a", "b"), items, first=first)
    old, new = [7] * ("{0}" in list_), [item.value for item in items]
    wanted = jsonc.loads(text, "") | {"a": {"b": new + old if first else old + new}}
    assert jsonc.loads(edited, "") == wanted
    assert is_within(text, edited)


@pytest.mark.full
def test_a_real_dump_gets_the_file_that_it_lacked(corpus):
    edition = corpus("dnd5e-srd") / "2024"
    shutil.copytree(edition, "in", ignore=shutil.ignore_patterns("*-Ability-Scores.json"))
    before = started()
    assert_changes_nothing()
    shutil.copytree(edition, "in", dirs_exist_ok=True)
    graph = updated(before)
    assert graph.report["classes"] == before.report["classes"] | {"AbilityScore": 6}
    assert graph.report["links"]["resolved"] > before.report["links"]["resolved"]


def test_a_private_config_stays_private():
    started(users=USERS)
    CONFIG.chmod(0o600)
    before = CONFIG.stat().st_mode
    dump(teams=TEAMS)
    run("init", "--update")
    assert "Team" in CONFIG.read_text()
    assert CONFIG.stat().st_mode == before


def test_a_new_file_with_records_inside_its_records():
    before = started(users=USERS)
    verses = [[{"id": n, "text": f"Line {n} of poem {poem}."} for n in (1, 2)] for poem in (1, 2)]
    dump(poems=[{"id": n + 1, "title": f"Poem {n}", "verses": verses[n]} for n in (0, 1)])
    updated(before)
    graph = built()
    assert graph.report["classes"] == {"Poem": 2, "User": 30, "Verse": 4}
    assert Iri(ID + "Verse/2/1") in graph.values(ID + "Poem/2", "verses")


def test_a_config_that_holds_no_inner_records_is_left_so():
    teams = [team | {"players": [{"id": 100 + team["id"], "name": "Ann B"}]} for team in TEAMS]
    before = started("--records", "", teams=teams)
    earlier = own_files()
    assert "doubt" not in run("init", "--update").stderr
    assert (own_files(), built().quads) == (earlier, before.quads)


def test_new_classes_with_keys_of_several_fields_and_maps():
    def of_tenants(**more):
        return [{"tenant": t, "id": n} | more for t in "ab" for n in (1, 2, 3)]

    before = started(users=[user | {"name": f"U{n}"} for n, user in enumerate(of_tenants())])
    posts = [
        {"tenant": user["tenant"], "id": 11 + n, "user_id": user["id"]}
        for n, user in enumerate(of_tenants())
    ]
    inks = [{"code": f"ink-{n}", "shade": n % 3} for n in range(12)]
    prints = [{"id": n, "mix": {f"ink-{n}": 3, f"ink-{n + 4}": 1}} for n in range(8)]
    dump(posts=posts, desks=of_tenants(floor=1, width=80, oak=True), inks=inks, prints=prints)
    graph = updated(before)
    assert graph.values(ID + "Post/14", "user_id") == [Iri(ID + "User/b/1")]
    assert graph.values(ID + "Desk/b/2", "tenant") == ["b"]
    references = "http://purl.org/dc/terms/references"
    assert graph.values(ID + "Print/1#/mix/ink-5", references) == [Iri(ID + "Ink/ink-5")]
