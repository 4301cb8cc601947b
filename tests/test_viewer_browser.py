"""The page in Chromium. Every test also fails on a console error or a network request."""

import json
import re
from pathlib import Path

import needs
import pytest
from playwright.sync_api import expect, sync_playwright

import squashage
from squashage.viewer import library
from squashage.viewer.page import write_page

CATALOGUE = Path(__file__).parent.parent / "examples" / "catalogue"
FLAGS = [
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--enable-unsafe-swiftshader",
]
NO_WEBGL = "HTMLCanvasElement.prototype.getContext = () => null"
expect.set_options(timeout=60_000)


@pytest.fixture
def tab():
    chromium = needs.program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        tab = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True)
        faults = []
        tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent.url))
        tab.faults = faults
        yield tab
        browser.close()
    assert faults == []


def load(tab):
    tab.goto(Path("graph.html").absolute().as_uri())
    expect(tab.locator("#search")).to_be_enabled()


def show(tab, dump=None, title=None):
    if library.drawing_library().source is None:
        needs.lacking("cosmos.gl was not fetched when Squashage was installed")
    if dump:
        squashage.build(str(dump), out="graph.nq")
    write_page("graph.nq", None, title)
    load(tab)


def find(tab, text):
    tab.fill("#search", text)
    tab.locator("#results .row").first.click()


def click_point(tab, label):
    """A label is anchored at the middle of its point."""
    x, y = (
        tab.locator("#labels")
        .get_by_text(label, exact=True)
        .evaluate("({style}) => [parseFloat(style.left), parseFloat(style.top)]")
    )
    tab.click("#picture", position={"x": x, "y": y})


def test_it_opens_on_the_classes(tab):
    show(tab, CATALOGUE)
    expect(tab.locator("#totals")).to_contain_text("38 records · 6 classes")
    expect(tab.locator("#legend .row").first).to_have_text("Spell9")
    expect(tab.locator("#labels span")).to_have_count(6)
    click_point(tab, "Spell")
    expect(tab.locator("#details h2")).to_have_text("Spell")
    expect(tab.locator("#details tr", has_text="link100%")).to_contain_text(["school"])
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
    show(tab, title=f"</title>{markup}")
    assert tab.title() == f"</title>{markup}"
    find(tab, "onerror")
    expect(tab.locator("#details h2")).to_have_text(markup)
    expect(tab.locator("#details dd dl")).to_have_text(f"__proto__{markup}")
    tab.locator("#details").get_by_text("javascript:alert(2)").click()
    tab.click("#show-run")
    tab.locator("#run summary").click()
    expect(tab.locator("#run pre")).to_contain_text("<img src=x onerror=alert(1)>")
    expect(tab.locator("img, a")).to_have_count(0)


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
    expect(tab.locator("#details dd").get_by_role("button", name="electric").first).to_be_visible()
