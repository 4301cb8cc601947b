"""The page in Chromium: its drawing, its safety, and what it says of the run."""

import json
import re
from pathlib import Path

import pytest
from graphs import CATALOGUE
from playwright.sync_api import expect
from viewer_tabs import (
    NO_WEBGL,
    chromium_tab,
    click_point,
    find,
    load,
    show,
    show_tables,
)

import squashage
from squashage.viewer import library
from squashage.viewer.page import write_page


@pytest.fixture
def tab():
    with chromium_tab() as tab:
        yield tab


def test_it_opens_on_the_classes(tab):
    show(tab, CATALOGUE)
    expect(tab.locator("#totals")).to_contain_text("38 records · 6 classes")
    expect(tab.locator("#legend .row").first).to_have_text("Spell9")
    expect(tab.locator("#labels span")).to_have_count(6)
    click_point(tab, "Spell")
    expect(tab.locator("#details h2")).to_have_text("Spell")
    expect(tab.locator(".field", has_text="link100%")).to_contain_text(["school"])
    expect(tab.locator("#details tr", has_text="Schoolschool9")).to_be_visible()
    tab.get_by_text("Explore 9 records").click()
    expect(tab.locator("#status")).to_contain_text("Drawing 9 nodes")


@pytest.mark.parametrize("webgl", [True, False])
@pytest.mark.parametrize("width", [1280, 360])
def test_search_shows_values_and_neighbours(tab, width, webgl):
    tab.set_viewport_size({"width": width, "height": 800})
    if not webgl:
        tab.add_init_script(NO_WEBGL)
    show(tab, CATALOGUE)
    expect(tab.locator("#no-drawing")).to_be_visible(visible=not webgl)
    find(tab, "heavy SWING")
    expect(tab.locator("#details h2")).to_have_text("Heavy Swing")
    expect(tab.locator("#details dd dl").first).to_contain_text("Wayfarer's Primer, page 20")
    tab.locator(".neighbour").get_by_text("Flourish").click()
    expect(tab.locator("#details h2")).to_have_text("Flourish")
    expect(tab.locator(".neighbour", has_text="Heavy Swing")).to_be_visible()
    find(tab, "Feats.aspx?ID=2")
    expect(tab.locator("#details h2")).to_have_text("Rooted Guard")
    assert tab.evaluate("document.documentElement.scrollWidth") <= width


def test_the_legend_filters_and_a_point_can_be_clicked(tab):
    show(tab, CATALOGUE)
    tab.click("#show-records")
    expect(tab.locator("#status")).to_contain_text("Drawing 38 nodes")
    tab.locator("#legend label", has_text="Spell").click()
    expect(tab.locator("#status")).to_contain_text("Drawing 29 nodes")
    tab.locator("#legend").get_by_text("None").click()
    expect(tab.locator("#labels span")).to_have_count(0)
    tab.locator("#legend label", has_text="Feat").click()
    expect(tab.locator("#labels span")).to_have_count(8)
    click_point(tab, "Heavy Swing")
    expect(tab.locator("#details h2")).to_have_text("Heavy Swing")


def test_a_large_graph_is_drawn_in_part_and_grows_on_demand(tab):
    lines = (json.dumps({"id": f"n{number}", "name": f"N {number}"}) for number in range(1500))
    Path("nodes.jsonl").write_text("\n".join(lines))
    show(tab, "nodes.jsonl")
    tab.click("#show-records")
    expect(tab.locator("#status")).to_contain_text("Drawing 1,000 of 1,500 nodes")
    find(tab, "N 1499")
    expect(tab.locator("#labels span")).to_have_text(["N 1499"])
    tab.click("#more")
    expect(tab.locator("#status")).to_contain_text("Drawing 1,500 nodes")
    expect(tab.locator("#more")).to_be_hidden()


def test_hostile_data_stays_text_in_every_view(tab):
    markup = "</script><img src=x onerror=alert(1)><!--<script>$title"
    record = {"name": markup, markup: {"__proto__": markup}}
    Path("dump.jsonl").write_text(f"{json.dumps(record)}\n{markup}\n{json.dumps(record)}\n")
    squashage.build("dump.jsonl", out="graph.nq")
    subject = Path("graph.nq").read_text().split()[0]
    with open("graph.nq", "a") as graph:
        graph.write(f"{subject} <urn:x:home> <javascript:alert(2)> .\n")
        graph.write(
            f"{subject} <http://www.w3.org/2000/01/rdf-schema#label> {json.dumps(markup)} ."
        )
    report = json.loads(Path("graph.report.json").read_text())
    Path("graph.report.json").write_text(json.dumps(report | {"quads": report["quads"] + 2}))
    show(tab, title=f"</title>{markup}")
    assert tab.title() == f"</title>{markup}"
    find(tab, "onerror")
    expect(tab.locator("#details h2")).to_have_text(markup)
    expect(tab.locator("#details dd dl")).to_have_text(f"__proto__{markup}")
    tab.locator("#details").get_by_text("javascript:alert(2)").click()
    tab.click("#show-classes")
    tab.locator(".field", has_text="__proto__").get_by_role("link").click()
    expect(tab.locator("#table .top")).to_contain_text(f"{markup} › __proto__ is “{markup}”")
    tab.locator("#table th a", has_text="__proto__").click()
    tab.reload()
    expect(tab.locator("th[aria-sort]")).to_have_text(f"{markup} › __proto__")
    expect(tab.locator("#table tbody th")).to_have_text([markup] * 2)
    tab.click("#show-run")
    tab.locator("#run summary").click()
    expect(tab.locator("#run pre")).to_contain_text("<img src=x onerror=alert(1)>")
    load(tab, f"#record={markup}")
    expect(tab.locator("#notice")).to_have_text(f"This graph has no record “{markup}”.")
    expect(tab.locator("img, a:not([href^='#view='])")).to_have_count(0)


def test_the_policy_stops_a_script_that_is_not_the_pages_own(tab):
    show(tab, CATALOGUE)
    page = Path("graph.html")
    page.write_bytes(page.read_bytes() + b"<script>alert(1)</script>")
    load(tab)
    assert "Content Security Policy" in tab.faults.pop()


def test_the_run_shows_counts_warnings_and_quarantined_records(tab):
    Path("dump.jsonl").write_text('{"id": "a", "tags": ["x"]}\n{"id": \n{"id": "b"}\n')
    report = squashage.build("dump.jsonl", out="graph.nq")
    report["warnings"] = [{"code": "ARRAY_REPEATS", "count": 2, "message": "Repeats count once."}]
    Path("graph.report.json").write_text(json.dumps(report))
    show(tab)
    tab.click("#show-run")
    expect(tab.locator(".tile")).to_contain_text(["3read", "2projected", "1quarantined"])
    expect(tab.locator(".card").first).to_have_text("ARRAY_REPEATS2 timesRepeats count once.")
    error = json.loads(next(Path("quarantine/parse").iterdir()).read_text())["error"]
    reason = f"{error['code']}dump.jsonl, line 2{error['message']}"
    expect(tab.locator(".card").last).to_contain_text(reason)


def test_the_run_tab_counts_failures_and_shows_a_broken_line_as_it_was(tab):
    broken = '  {"id": "b", "path": "C:\\\\new", oops}'
    Path("dump.jsonl").write_text(f'{{"id": "a"}}\n{broken}\n{{"id": "c"}}\n')
    show(tab, "dump.jsonl")
    expect(tab.locator("#show-run")).to_have_text("Run 1 failed")
    tab.click("#show-run")
    tab.locator("#run summary").click()
    shown = tab.locator("#run pre").text_content()
    column = int(re.search(r"column (\d+)", tab.locator(".card").last.text_content())[1])
    assert (shown, shown[column - 1 :]) == (broken, "oops}")


def test_the_run_tab_is_plain_when_nothing_failed(tab):
    show_tables(tab, towns=[{"id": 1}, {"id": 2}])
    expect(tab.locator("#show-run")).to_have_text("Run")


def test_items_keep_their_positions_and_objects_stand_apart(tab):
    parts = [{"size": 1, "colour": "red"}, {"size": 2, "colour": "blue"}]
    show_tables(tab, kits=[{"id": 1, "name": "Kit", "rolls": [10, None, 30], "parts": parts}])
    find(tab, "Kit")
    items = tab.locator("#details li")
    expect(items).to_have_text(["10", "30"])
    assert items.evaluate_all("items => items.map(({value}) => value)") == [1, 3]
    objects = tab.locator("#details .item")
    expect(objects).to_have_text(["size1colourred", "size2colourblue"])
    expect(objects.first).to_have_css("border-bottom-style", "solid")


@pytest.mark.parametrize("base", [None, "https://data.example.org/"])
def test_a_target_that_the_dump_lacks_is_no_web_link(tab, base):
    Path("dump.jsonl").write_text('{"_type": "Town", "id": "a", "name": "Ash", "twin": "gone"}')
    link = {"from": "/twin", "to": "Town", "onDangling": "mint"}
    config = {
        "input": {"basePath": "dump.jsonl"},
        "output": {"path": "graph.nq"},
        "classification": {"discriminator": {"from": "/_type"}},
        "subjectIri": {"from": "/id", "scope": "class"},
        "enrichment": {"entityLink": {"engine": "reference", "links": [link]}},
        "ontology": {"instanceBase": base} if base else {},
    }
    Path("squashage.config.json").write_text(json.dumps(config))
    squashage.Run.from_config("squashage.config.json").execute().result()
    subject = Path("graph.nq").read_text().split()[0]
    with open("graph.nq", "a") as graph:
        graph.write(f"{subject} <urn:x:home> <https://ash.example/> .\n")
    show(tab)
    find(tab, "Ash")
    twin = tab.locator("#details dl > div", has_text="twin").locator("dd")
    expect(twin).to_have_text("Town/gone (not in the dump)")
    expect(tab.locator("#details a[target]")).to_have_text(["https://ash.example/"])


def test_an_empty_graph_without_a_report(tab):
    Path("graph.nq").touch()
    show(tab)
    expect(tab.locator("#details")).to_have_text("This graph is empty")
    expect(tab.locator("#show-run")).to_be_hidden()
    tab.click("#show-records")
    expect(tab.locator("#status")).to_contain_text("Drawing 0 nodes")


@pytest.mark.parametrize("tampered", [False, True])
def test_the_library_from_a_cdn_runs_only_if_it_has_the_pinned_hash(tab, monkeypatch, tampered):
    show(tab, CATALOGUE)
    script = library.VENDORED.read_bytes() + b" " * tampered
    monkeypatch.setattr(library, "VENDORED", Path("absent.js"))
    headers = {"Access-Control-Allow-Origin": "*", "Content-Type": "text/javascript"}
    tab.route(re.compile("^https:"), lambda route: route.fulfill(body=script, headers=headers))
    write_page("graph.nq", None, None)
    load(tab)
    expect(tab.locator("#labels span")).to_have_count(0 if tampered else 6)
    expect(tab.locator("#legend .row")).to_have_count(6)
    assert tab.faults.pop(0) == library.drawing_library().url
    assert not tampered or "integrity" in tab.faults.pop()


def test_pokeapi_is_small_and_answers_a_search(tab, corpus):
    show(tab, corpus("pokeapi"))
    assert Path("graph.html").stat().st_size < 30_000_000
    find(tab, "thunderbolt")
    expect(tab.locator("#details h2")).to_have_text("thunderbolt")
    expect(tab.locator("#details dd").get_by_role("link", name="electric").first).to_be_visible()


def test_it_shows_the_guesses_and_the_doubts(tab):
    show(tab, CATALOGUE.with_name("library"))
    command = "squashage edit link Loan /lent_to Member"
    expect(tab.locator("#details .doubt pre").first).to_have_text(command)
    tab.locator("#legend .row", has_text="Loan").click()
    guesses = tab.locator("#details .guesses")
    expect(guesses.locator("tr").first).to_have_text("identity/idWhy: it is called an id.")
    expect(guesses).to_contain_text("/book_id → Book: 8 of 8 resolveWhy: its name says Book")
    expect(tab.locator("#details .doubt")).to_have_count(3)
    tab.locator("#legend .row", has_text="Book").click()
    expect(guesses.locator("tr").nth(1)).to_contain_text("label/title")
    expect(tab.locator("#details .doubt")).to_have_count(0)
