"""The query box, under `serve`."""

import csv
from pathlib import Path

import pytest
import servers
from graphs import write
from playwright.sync_api import expect
from viewer_tabs import chromium_tab, show_tables

import squashage

CITIES = [{"id": n + 1, "name": name} for n, name in enumerate(["Leeds", "<b>York</b>"])]
PEOPLE = [
    {"id": n + 1, "name": name, "city_id": n % 2 + 1} for n, name in enumerate(["Ada", "Bo", "Cy"])
]
ORDERS = [{"id": n + 1, "person_id": n % 3 + 1, "total": 10 * n} for n in range(6)]


@pytest.fixture
def tab():
    for name, records in {"cities": CITIES, "people": PEOPLE, "orders": ORDERS}.items():
        write(f"dump/{name}.json", records)
    squashage.build("dump", "shop.nq")
    with servers.squashage("shop.nq") as (_, port):
        site = f"http://{servers.HOST}:{port}/"
        with chromium_tab(site) as tab:
            tab.goto(site)
            tab.click("#show-query")
            yield tab


def rows(tab):
    return [row.locator("td").all_text_contents() for row in tab.locator("#answer tbody tr").all()]


def ask(tab, text):
    tab.fill("#query-text", text)
    tab.press("#query-text", "Control+Enter")


def test_the_example_crosses_the_graphs_classes_and_its_results_lead_to_records(tab):
    tab.click("#run-query")
    expect(tab.locator("#answer h2")).to_have_text("6 rows")
    assert {tuple(row[-3:]) for row in rows(tab)} == {
        (name, city, city)
        for name, city in [("Ada", "Leeds"), ("Bo", "<b>York</b>"), ("Cy", "Leeds")]
    }
    tab.locator("#answer").get_by_role("link", name="Bo", exact=True).first.click()
    expect(tab.locator("#details h2")).to_have_text("Bo")
    tab.go_back()
    expect(tab.locator("#answer h2")).to_have_text("6 rows")
    tab.reload()
    expect(tab.locator("#answer h2")).to_have_text("6 rows")


def test_a_question_is_typed_with_completion_and_its_answer_saved(tab):
    box, offers = tab.locator("#query-text"), tab.locator("#offers .term")
    box.fill("")
    box.press_sequentially("SELECT ?city (SUM(?total) AS ?spent) { ?o a :")
    expect(offers).to_have_text([":Order", ":Person", ":City"])
    box.press("Tab")
    box.press_sequentially("; :to")
    offers.first.click()
    box.press_sequentially(" ?total; :pe\n ?p . ?p :")
    assert offers.all_text_contents()[:3] == ["rdfs:label", ":city_id", ":id"]
    box.press("ArrowDown")
    box.press("Enter")
    box.press_sequentially("/:name\n?city } GROUP BY ?city ORDER BY ?spent")
    box.press("Control+Enter")
    expect(tab.locator("#answer h2")).to_have_text("2 rows")
    assert rows(tab) == [["<b>York</b>", "50"], ["Leeds", "100"]]
    with tab.expect_download() as download:
        tab.get_by_text("Download CSV").click()
    assert download.value.suggested_filename == "shop.csv"
    saved = Path(download.value.path()).read_text(encoding="utf-8").splitlines()
    assert list(csv.reader(saved)) == [["city", "spent"], *rows(tab)]


def test_warnings_refusals_and_the_other_kinds_of_answer(tab):
    ask(tab, "SELECT ?n { ?s :nmae ?n }")
    expect(tab.locator("#answer .warning")).to_contain_text("Did you mean :name?")
    ask(tab, "ASK { ?s a :City }")
    expect(tab.locator("#answer h2")).to_have_text("true")
    ask(tab, "CONSTRUCT WHERE { ?s :name ?n }")
    expect(tab.locator("#answer pre")).to_contain_text('"<b>York</b>"')
    ask(tab, f"SELECT (COUNT(*) AS ?n) {{ {' . '.join(f'?s{n} ?p{n} ?o{n}' for n in range(9))} }}")
    tab.get_by_text("Stop", exact=True).click()
    expect(tab.locator("#answer [role=alert]")).to_have_text("Stopped.")
    ask(tab, "SELECT ?s (COUNT(*) AS ?n) { ?s ?p ?o }")
    expect(tab.locator("#answer [role=alert]")).to_contain_text("neither grouped nor aggregated")
    assert "400" in tab.faults.pop()


def test_the_page_that_viz_writes_has_no_query_box():
    with chromium_tab() as tab:
        show_tables(tab, cities=CITIES)
        expect(tab.locator("#show-query")).to_be_hidden()
    assert "connect-src" not in Path("graph.html").read_text(encoding="utf-8")
