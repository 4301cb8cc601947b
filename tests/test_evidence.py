"""Each kind of link evidence by itself: which way it points, whatever the other kinds say."""

import sys
from importlib import import_module
from pathlib import Path
from tempfile import mkdtemp
from unittest.mock import patch

import pytest
from databases import ID, build
from graphs import spawn, write

from squashage.model import pointers
from squashage.survey import evidence, formats
from squashage.survey.links import weighing

FOR, SILENT, AGAINST = 1, 0, -1
NAMES = "Ann Bob Cyd Dee Eve Fay Gus Hal Ida Joe Kim Lou".split()
USERS = [{"id": number, "name": name} for number, name in enumerate(NAMES, 1)]
SOME_USERS = [7, 2, 12, 5, 2, 9, 7, 4]


def says(kind, tables, field, target="User /id"):
    """Which way the signs of one kind point, when `field` was last weighed against `target`."""
    weigh, totals = import_module(f"{evidence.__name__}.{kind}").weigh, {}

    def listening(candidate, case):
        source = f"{candidate.field.owner} {pointers.spell(candidate.field.steps)}"
        for key in candidate.targets:
            total = sum(sign.weight for sign in weigh(candidate, case))
            totals[source, f"{key.owner} {key.pointer}"] = total
        return evidence.signs_of(candidate, case)

    with patch.object(weighing, "signs_of", listening):
        built(tables)
    return (totals[field, target] > 0) - (totals[field, target] < 0)


def built(tables):
    return build({f"{name}.json": rows for name, rows in tables.items()}, mkdtemp(dir="."))


def rows_with(key, values, first=501):
    return [{"id": number, key: value} for number, value in enumerate(values, first)]


def blog(key, values, users=USERS):
    return {"users": users, "posts": rows_with(key, values)}


def test_containment_is_for_values_that_are_keys_and_against_those_that_mostly_are_not():
    users = [user | {"id": 1000 + 37 * user["id"]} for user in USERS]
    keys = [user["id"] for user in users]
    by_accident = [*keys[:2], 1200, 1350, 1500, 1800, 2100, 2400]
    assert says("containment", blog("ref", keys[2:10], users), "Post /ref") == FOR
    assert says("containment", blog("ref", by_accident, users), "Post /ref") == AGAINST


def test_spread_is_for_a_sample_of_the_keys_and_not_for_numbers_that_stay_small():
    users = [{"id": number, "name": f"User {number}"} for number in range(1, 44)]
    everywhere, small = [3, 9, 14, 22, 27, 31, 38, 43], [1, 2, 3, 4, 5]
    assert says("spread", blog("ref", everywhere * 2, users), "Post /ref") == FOR
    assert says("spread", blog("ref", small * 3, users), "Post /ref") == SILENT


@pytest.mark.parametrize(
    ("key", "expected"),
    [("user_id", FOR), ("author", FOR), ("zork", SILENT), ("quantity", AGAINST)],
)
def test_names_are_for_a_class_or_a_role_and_against_an_amount(key, expected):
    assert says("names", blog(key, SOME_USERS), f"Post /{key}") == expected


def test_target_is_for_a_key_and_against_an_attribute_that_happens_to_be_unique():
    users = [user | {"height": 150 + 3 * user["id"]} for user in USERS]
    heights = [150 + 3 * number for number in SOME_USERS]
    assert says("target", blog("ref", SOME_USERS, users), "Post /ref") == FOR
    assert says("target", blog("ref", heights, users), "Post /ref", "User /height") == AGAINST


@pytest.mark.parametrize(("said", "expected"), [("user", FOR), ("invoice", AGAINST)])
def test_a_type_beside_the_key_is_for_the_class_that_it_names_and_against_others(said, expected):
    subjects = [{"type": said, "id": number} for number in SOME_USERS]
    assert says("type_beside", blog("subject", subjects), "Post /subject/id") == expected


def test_a_stub_is_of_the_record_whose_values_it_repeats():
    users = [USERS[number - 1] for number in SOME_USERS]
    strangers = [{"id": number, "name": f"Topic {number}"} for number in SOME_USERS]
    assert says("stub", blog("about", users), "Post /about/id") == FOR
    assert says("stub", blog("about", strangers), "Post /about/id") == AGAINST


@pytest.mark.parametrize(("shift", "expected"), [(0, AGAINST), (1, SILENT)])
def test_own_record_is_against_a_second_address_of_the_record_itself(shift, expected):
    users = [user | {"see": f"/users/{user['id'] + shift}"} for user in USERS[:-1]]
    assert says("own_record", {"users": [*users, USERS[-1]]}, "User /see") == expected


@pytest.mark.parametrize(
    ("leads_to", "expected"),
    [
        pytest.param([None, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6], FOR, id="a tree"),
        pytest.param([2, 1, 4, 3, 6, 5, 8, 7, 10, 9, None, None], FOR, id="couples"),
        pytest.param([2, 3, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6], SILENT, id="a cycle"),
    ],
)
def test_tree_is_for_a_hierarchy_or_pairs_and_not_for_a_cycle(leads_to, expected):
    users = [user | {"ref": other} for user, other in zip(USERS, leads_to, strict=True)]
    assert says("tree", {"users": users}, "User /ref") == expected


@pytest.mark.parametrize(("site", "expected"), [("ours.org", SILENT), ("theirs.net", AGAINST)])
def test_sites_are_against_an_address_on_another_site(site, expected):
    users = [user | {"url": f"https://ours.org/api/users/{user['id']}"} for user in USERS]
    pages = [f"https://{site}/users/{number}" for number in SOME_USERS]
    assert says("sites", blog("see", pages, users), "Post /see") == expected


def test_published_is_for_a_bare_number_in_a_django_fixture_and_not_in_plain_tables():
    tables = blog("zork", SOME_USERS)
    fixture = [
        {
            "model": f"blog.{name.removesuffix('s')}",
            "pk": row["id"],
            "fields": {key: value for key, value in row.items() if key != "id"},
        }
        for name, rows in tables.items()
        for row in rows
    ]
    assert says("published", {"fixture": fixture}, "Post /zork", "User /pk") == FOR
    assert says("published", tables, "Post /zork") == SILENT


@pytest.mark.parametrize(("key", "expected"), [("about", FOR), ("regarding", SILENT)])
def test_elsewhere_is_for_a_name_that_surely_leads_to_the_class_in_another_table(key, expected):
    sure = rows_with(key, [f"/users/{number}" for number in SOME_USERS], first=901)
    many = [{"id": number, "name": f"User {number}"} for number in range(1, 44)]
    doubtful = blog("about", [43, 3, 9, 14, 22, 27, 31, 38] * 2, many)
    assert says("elsewhere", doubtful | {"notes": sure}, "Post /about") == expected


@pytest.fixture
def add_module(tmp_path, monkeypatch):
    """Puts a file where a package finds it. A package lists its files once, into `listing`."""
    added = []

    def add(package, listing, source):
        folder = write(tmp_path / "added" / "newcomer.py", source).parent
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(folder)])
        listing.cache_clear()
        added.append((package, listing))

    yield add
    for package, listing in added:
        listing.cache_clear()
        sys.modules.pop(f"{package.__name__}.newcomer", None)
        vars(package).pop("newcomer", None)


NEW_EVIDENCE = """
from squashage.survey.weights import NamesAKey

def weigh(candidate, case):
    if candidate.field.name == "zork" and candidate.target.owner == "User":
        yield NamesAKey.FORMAT_SAYS.shown(4)
"""

NEW_FORMAT = """
from squashage.survey.formats import Format

def recognise(table):
    if table.mostly(lambda row: "zork" in row):
        return Format("Zork", identity="/zork")
"""


def test_a_new_file_of_evidence_needs_no_other_edit(add_module):
    tables = blog("zork", [2, 3, 2, 1])
    assert built(tables).report["links"]["resolved"] == 0
    add_module(evidence, evidence._kinds, NEW_EVIDENCE)
    assert built(tables).report["links"]["resolved"] == 4


def test_a_new_file_for_a_format_needs_no_other_edit(add_module):
    tables = {"users": [{"name": user["name"], "zork": user["id"]} for user in USERS]}
    assert list(map(str, built(tables).subjects("name", "Ann"))) == [f"{ID}User/Ann"]
    add_module(formats, formats._recognisers, NEW_FORMAT)
    assert list(map(str, built(tables).subjects("name", "Ann"))) == [f"{ID}User/1"]


def test_the_config_is_the_same_text_under_any_hash_seed():
    tags = ["news", "sport", "travel", "food", "music", "film"]
    subjects = [{"type": "user", "id": number} for number in SOME_USERS]
    subjects += [{"type": "post", "id": number} for number in (502, 505, 507)]
    tables = {
        "users": [user | {"manager_id": user["id"] // 2 or None} for user in USERS],
        "tags": [{"slug": tag, "name": tag.title()} for tag in tags],
        "posts": [
            post | {"tags": tags[number % 4 :][:3], "editor": USERS[number]}
            for number, post in enumerate(rows_with("user_id", SOME_USERS))
        ],
        "likes": rows_with("subject", subjects, first=901),
    }
    for name, rows in tables.items():
        write(f"dump/{name}.json", rows)
    texts = []
    for seed in ("1", "2"):
        Path(seed).mkdir()
        spawn("init", "../dump", "--workers", 1, cwd=seed, env={"PYTHONHASHSEED": seed})
        texts.append(Path(seed, "squashage.config.jsonc").read_text(encoding="utf-8"))
    assert texts[0] == texts[1]
    for pointer in ("/manager_id", "/user_id", "/tags/*", "/editor", "/subject"):
        assert f'"from": "{pointer}' in texts[0]
