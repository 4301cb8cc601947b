"""Dumps that look like a layout or a link and are not, and context that must not be lost."""

import random

import pytest
from databases import ID, build, leaves
from graphs import lines

DOZEN = range(1, 13)
WORDS = "alder birch cedar elm fir hazel larch maple oak pine rowan yew".split()
LIKES = [{"song": "Rain", "stars": 5}, {"song": "Snow", "stars": 4}, {"song": "Fog", "stars": 2}]


def classes(graph):
    assert graph.report["records"]["quarantined"] == 0
    return graph.report["classes"]


def linked(graph):
    return set(graph.report["links"]["fields"])


def values_of(graph):
    """Each record's plain values, whatever their fields are called."""
    return [{str(value) for _, value in leaves(graph, s)} for s in graph.subjects()]


def named(noun, count):
    return [{"id": n, "name": f"{noun} {n}"} for n in range(1, count + 1)]


def test_lines_with_one_short_array_are_records():
    system = {"role": "system", "content": "Be brief."}
    chats = [{"messages": [system, {"role": "user", "content": word}]} for word in WORDS]
    assert classes(build({"chats.jsonl": lines(chats)})) == {"Chat": 12}


def test_lines_that_are_pages_are_not():
    pages = [{"towns": named("Town", 12)[start : start + 3]} for start in (0, 3, 6, 9)]
    assert classes(build({"pages.jsonl": lines(pages)})) == {"Town": 12}


def test_records_whose_keys_are_like_those_of_a_response():
    spec = {"ports": [{"port": 80}, {"port": 443}]}
    items = [{"kind": "Service", "metadata": {"name": word}, "spec": spec} for word in WORDS]
    assert classes(build({"all.json": {"kind": "List", "items": items}})) == {"Service": 12}


def test_a_long_list_of_words_beside_a_table():
    dump = {"users": named("User", 30), "stopwords": [f"word number {n}" for n in range(90)]}
    assert classes(build({"site.json": dump})) == {"Site": 1, "User": 30}


def test_long_series_of_numbers_beside_a_table():
    nodes = [{"id": n, "children": [2 * n, 2 * n + 1] * (n < 150)} for n in range(1, 300)]
    series = {key: [n * 7 % 299 + 1 for n in range(9000)] for key in ("samples", "deltas")}
    graph = build({"profile.json": {"nodes": nodes, "start": 5, "end": 9} | series})
    assert classes(graph) == {"Node": 299, "Profile": 1}
    assert linked(graph) >= {"Node /children/*", "Profile /samples/*"}


def test_a_name_that_is_run_together_with_its_noun():
    genera = [{"itemname": word, "itemsize": 3} for word in WORDS]
    trees = [{"height": n, "itemparent": WORDS[n % 12]} for n in range(60)]
    assert linked(build({"groups.json": genera, "trees.json": trees})) == {"Tree /itemparent"}


def test_the_root_of_a_tree_without_ids_is_in_the_graph():
    twigs = [{"name": word, "children": [{"name": word + ".txt"}]} for word in WORDS]
    graph = build({"tree.json": {"name": "top", "children": twigs}})
    assert classes(graph) == {"Tree": 25}
    assert len(graph.values(*graph.subjects("name", "top"), "children")) == 12


def test_lines_under_the_name_of_their_class():
    users = [{"user": row} for row in named("User", 12)]
    posts = [{"post": {"id": n, "title": f"Post {n}", "user_id": 13 - n}} for n in DOZEN]
    graph = build({"dump.jsonl": lines(users + posts)})
    assert classes(graph) == {"User": 12, "Post": 12}
    assert linked(graph) == {"Post /user_id"}


def test_like_arrays_under_names_are_one_table():
    tasks = named("Task", 12)
    graph = build({"tasks.json": {"todo": tasks[:4], "doing": tasks[4:8], "done": tasks[8:]}})
    assert classes(graph) == {"Task": 12}
    assert graph.values(f"{ID}Task/5", "group") == ["doing"]


@pytest.mark.parametrize(
    "folders",
    [
        ["users/ann", "users/bob", "users/cy"],
        ["web1", "web2", "web3"],
        ["year=2022/region=eu", "year=2023/region=eu", "year=2023/region=us"],
    ],
    ids=["owners", "hosts", "partitions"],
)
def test_equal_rows_in_different_folders_are_no_duplicates(folders):
    graph = build({f"{folder}/likes.json": LIKES for folder in folders})
    assert classes(graph) == {"Like": 9}
    assert sorted(graph.all("folder")) == sorted(
        3 * [folder.removeprefix("users/") for folder in folders]
    )


def test_snapshots_of_a_table_are_duplicates():
    graph = build({f"2024-01-0{day}/towns.json": named("Town", 12) for day in (1, 2, 3)})
    assert classes(graph) == {"Town": 12}


def test_readings_keep_the_tags_of_their_series():
    rows = [[1_700_000_000 + n, 0] for n in DOZEN]
    series = [
        {"name": "cpu", "tags": {"host": host}, "columns": ["time", "load"], "values": rows}
        for host in WORDS[:3]
    ]
    graph = build({"query.json": {"results": [{"series": series}]}})
    assert classes(graph) == {"Series": 3, "SeriesValue": 36}
    assert sorted(graph.all("host")) == WORDS[:3]
    assert len(set(graph.all("values"))) == 36


def test_short_names_in_another_script():
    orders = [{"id": n, "金额": 900 + n, "用户id": n % 12 + 1} for n in range(1, 41)]
    graph = build({"用户.json": named("User", 12), "订单.json": orders})
    assert classes(graph) == {"用户": 12, "订单": 40}
    assert linked(graph) == {"订单 /用户id"}


def test_a_price_in_the_first_column_is_no_identity():
    quotes = [{"open": f"{180 + n}.{n * 37 % 100:02}00", "close": "190.0000"} for n in DOZEN]
    graph = build({"quotes.json": quotes})
    assert [s for s in graph.subjects() if s.endswith(tuple(q["open"] for q in quotes))] == []


def test_a_table_may_be_called_pages():
    dump = {"pages": named("Page", 12), "authors": named("Author", 12)}
    assert classes(build({"site.json": dump})) == {"Page": 12, "Author": 12}


@pytest.mark.full
def test_more_classes_than_a_sample_has_records():
    names = [f"{a}{b}{c}Log" for a in WORDS[:9] for b in WORDS[:8] for c in WORDS[:8]]
    dump = {name: [{"id": 1, name: "x"}, {"id": 2, name: "y"}] for name in names}
    found = classes(build({"db.json": dump}))
    assert {name.lower(): count for name, count in found.items()} == {n.lower(): 2 for n in names}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("key", ["manager_id", "supervisor_id"])
def test_projects_do_not_manage_each_other(key, seed):
    rng = random.Random(seed)
    projects = [row | {key: rng.randint(1, 50)} for row in named("Project", 50)]
    assert linked(build({"projects.json": projects})) == set()


def test_staff_in_another_language_do():
    staff = [row | {"manager_id": row["id"] // 3 or None} for row in named("Person", 50)]
    assert linked(build({"mitarbeiter.json": staff})) == {"Mitarbeiter /manager_id"}


def test_a_previous_rank_is_no_previous_record():
    chart = [row | {"previous": row["id"] * 7 % 40 + 1} for row in named("Song", 40)]
    assert linked(build({"songs.json": chart})) == set()


def test_a_comments_parent_is_no_post():
    comments = [{"id": n, "parent_id": n - 1 or None, "text": "Yes."} for n in range(1, 5)]
    posts = [row | {"comments": comments} for row in named("Post", 60)]
    assert linked(build({"posts.json": posts})) == set()


def test_a_language_is_no_country():
    codes = "de fr es it nl pl pt ru fi hu us gb".split()
    countries = [{"code": code, "name": word} for code, word in zip(codes, WORDS, strict=True)]
    books = [
        row | {"language": codes[n % 10], "country": codes[n % 12]}
        for n, row in enumerate(named("Book", 40))
    ]
    assert linked(build({"countries.json": countries, "books.json": books})) == {"Book /country"}
