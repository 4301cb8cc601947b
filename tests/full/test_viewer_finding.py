"""Finding things in the page: search, a class as a table, and what each field holds."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect
from viewer_tabs import chromium_tab, load, show, show_tables

from squashage.viewer.page import write_page

TOWNS = [
    {"id": 1, "name": "Łódź", "people": 655_279, "coast": False, "site": {"river": "Ner"}},
    {
        "id": 2,
        "name": "Tromsø",
        "people": 78_745,
        "coast": True,
        "site": {"river": "Tromsdalselva"},
    },
    {"id": 3, "name": "Gießen", "people": 94_996, "coast": False, "site": {"river": "Lahn"}},
    {"id": 4, "name": "Marburg", "coast": False, "site": {"river": "Lahn"}},
    {
        "id": 5,
        "name": "Lahn Vale",
        "people": 9,
        "coast": False,
        "motto": "Große Süße (rhubarb) pie",
    },
]


@pytest.fixture
def tab():
    with chromium_tab() as tab:
        yield tab


def matches(tab, text):
    tab.fill("#search", text)
    expect(tab.locator("#results [role=status]")).not_to_contain_text("so far")
    return tab.locator("#results .row .name").all_text_contents()


def test_search_reads_values_in_any_order_and_any_spelling(tab):
    show_tables(tab, towns=TOWNS)
    for text, found in {
        "lodz": ["Łódź"],
        "TROMSO": ["Tromsø"],
        "giessen": ["Gießen"],
        "vale lahn": ["Lahn Vale"],
        "lahn": ["Lahn Vale", "Gießen", "Marburg"],
        "lahn, marburg": ["Marburg"],
        "78745": ["Tromsø"],
        "river": [],
        "lodz lahn": [],
        "pie (rhubarb": ["Lahn Vale"],
    }.items():
        assert matches(tab, text) == found, text
    matches(tab, "rhubarb")
    expect(tab.locator("#results .hint")).to_have_text("motto: Große Süße (rhubarb) pie")
    expect(tab.locator("#results mark")).to_have_text("rhubarb")


def test_enter_waits_for_the_values(tab):
    show_tables(tab, towns=TOWNS)
    # In one task, so that the values cannot have been read in between.
    tab.locator("#search").evaluate("""box => {
        box.value = "rhubarb";
        box.dispatchEvent(new Event("input"));
        box.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true}));
    }""")
    expect(tab.locator("#details h2")).to_have_text("Lahn Vale")


def test_matches_with_one_label_show_how_they_differ(tab):
    towns = [
        {"id": 1, "name": "Springfield", "country": "US", "state": "Ohio"},
        {"id": 2, "name": "Springfield", "country": "US", "state": "Oregon"},
        {"id": 3, "name": "Springdale", "country": "US", "state": "Utah"},
    ]
    show_tables(tab, towns=towns)
    assert len(matches(tab, "spring")) == 3
    hints = ["Town/1 · state: Ohio", "Town/2 · state: Oregon"]
    expect(tab.locator("#results .hint")).to_have_text(hints)


def test_records_without_a_label_are_listed_with_a_value(tab):
    readings = [{"id": number, "unit": "celsius", "degrees": 20 + number} for number in (1, 2)]
    show_tables(tab, readings=readings)
    matches(tab, "celsius")
    expect(tab.locator("#results .hint")).to_contain_text(["degrees: 21", "degrees: 22"])


def test_search_finds_a_patient_by_her_maiden_name(tab, corpus):
    dump = corpus("synthea-ndjson")
    patients = map(json.loads, (dump / "Patient.000.ndjson").read_text().splitlines())
    patient = next(patient for patient in patients if len(patient["name"]) > 1)
    show(tab, dump)
    maiden = patient["name"][1]
    matches(tab, f"{maiden['family']} {maiden['given'][0]}")
    tab.keyboard.press("Enter")
    expect(tab.locator("#details .iri")).to_contain_text(f"Patient/{patient['id']}")


def test_a_table_sorts_by_any_field_with_missing_values_last(tab):
    show_tables(tab, towns=TOWNS)
    tab.click("#show-table")
    labels = tab.locator("#table tbody th")
    expect(labels).to_have_text(["Gießen", "Lahn Vale", "Łódź", "Marburg", "Tromsø"])
    people = tab.locator("#table thead a", has_text="people")
    people.click()
    expect(labels).to_have_text(["Lahn Vale", "Tromsø", "Gießen", "Łódź", "Marburg"])
    expect(people).to_be_focused()
    tab.keyboard.press("Enter")
    tab.reload()
    expect(labels).to_have_text(["Łódź", "Gießen", "Tromsø", "Lahn Vale", "Marburg"])
    expect(tab.locator("th[aria-sort=descending]")).to_have_text("people")
    tab.locator("#table thead a", has_text="site › river").click()
    expect(labels).to_have_text(["Gießen", "Marburg", "Łódź", "Tromsø", "Lahn Vale"])
    expect(tab.locator("#table tbody tr").first).to_contain_text("94996")
    labels.get_by_text("Marburg").click()
    expect(tab.locator("#details h2")).to_have_text("Marburg")


def test_numbers_sort_by_size_and_times_by_instant(tab):
    Path("graph.ttl").write_text("""
        @prefix : <https://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
        :a a :T; :n 9007199254740993; :at "2024-01-01T01:00:00Z"^^xsd:dateTime .
        :b a :T; :n 9007199254740992; :at "2024-01-01T09:00:00+09:00"^^xsd:dateTime .
        :c a :T; :n -2.50; :at "2023-12-31T23:00:00-05:00"^^xsd:dateTime .
        :d a :T; :n 1e2 .
    """)
    write_page("graph.ttl", None, None)
    for field, order in {"n": "cdba", "at": "bacd"}.items():
        load(tab, f"#view=table&class=T&sort={field}")
        expect(tab.locator("#table tbody th")).to_have_text([f"example.org/{x}" for x in order])
    tab.get_by_text("Fields and links").click()
    ranges = ["-2.50 to 9007199254740993", "2024-01-01T09:00:00+09:00 to 2023-12-31T23:00:00-05:00"]
    expect(tab.locator(".range")).to_have_text(ranges)


def test_a_field_shows_its_range_or_commonest_values_and_those_lead_to_their_records(tab):
    show_tables(tab, towns=TOWNS)
    tab.locator("#legend").get_by_text("Town").click()
    people = tab.locator(".field", has_text="people")
    expect(people).to_contain_text("80%")
    expect(people.locator(".range")).to_have_text("9 to 655279")
    coast = tab.locator(".field", has_text="coast")
    expect(coast.locator(".common")).to_have_text(["false4", "true1"])
    river = tab.locator(".field", has_text="site › river")
    expect(river.locator(".common").first).to_have_text("Lahn2")
    river.get_by_text("Lahn").click()
    expect(tab.locator("#table tbody th")).to_have_text(["Gießen", "Marburg"])
    tab.get_by_text("Show all").click()
    expect(tab.locator("#table tbody th")).to_have_count(5)


def test_a_large_wide_class_is_read_whole_and_shown_in_part(tab):
    # The text spreads the class over several chunks.
    rows = [
        {"id": row, "name": f"Row {row}", "text": "word " * 2000}
        | {f"field{column}": row * column for column in range(1, 41)}
        for row in range(1, 251)
    ]
    show_tables(tab, parcels=rows)
    load(tab, "#view=table&class=Parcel&sort=field40&order=descending")
    expect(tab.locator("#table tbody th").first).to_have_text("Row 250")
    expect(tab.locator("th[aria-sort]")).to_have_text("field40")
    expect(tab.locator("th[aria-sort]")).to_be_in_viewport()
    tab.get_by_text("More columns").click()
    expect(tab.locator("#table thead th")).to_have_count(1 + len(rows[0]))
    tab.get_by_text("Show more (150 left)").click()
    expect(tab.locator("#table tbody th").last).to_have_text("Row 1")
