"""What the page shows is in its order, in sight, and what it says it is."""

import uuid
from pathlib import Path

import pytest
from graphs import XSD
from playwright.sync_api import expect
from viewer_tabs import chromium_tab, load, show, show_tables


@pytest.fixture
def tab():
    with chromium_tab() as tab:
        yield tab


def column(tab, at):
    return tab.locator(f"#table tbody tr > :nth-child({at + 1})")


def matches(tab, text):
    tab.fill("#search", text)
    expect(tab.locator("#results [role=status]")).not_to_contain_text("so far")
    return tab.locator("#results .row .name").all_text_contents()


@pytest.mark.parametrize(
    ("values", "datatype"),
    [
        (["-12", "-2.5", "-2", "007", "9.25", "9.5", "80", "1,200", "2e3", "n/a"], "string"),
        (["-100", "-9", "-1", "0", "5"], "integer"),
        (["-PT1H", "PT45S", "PT9M", "PT1H", "PT90M", "P1D", "P1M", "P1Y"], "duration"),
        (["1.2", "1.2.3", "1.9", "1.10"], "string"),
    ],
)
def test_a_column_and_the_labels_sort_by_value(tab, values, datatype):
    quads = [
        f"<urn:s:{n}> {predicate} .\n"
        for n, value in enumerate(reversed(values))
        for predicate in (
            "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <https://e.org/T>",
            f'<http://www.w3.org/2000/01/rdf-schema#label> "{value}"',
            f'<https://e.org/v> "{value}"^^<{XSD}{datatype}>',
        )
    ]
    Path("graph.nq").write_text("".join(quads))
    show(tab)
    load(tab, "#view=table&class=T")
    expect(column(tab, 0)).to_have_text(values)
    load(tab, "#view=table&class=T&sort=v&order=descending")
    expect(column(tab, 1)).to_have_text(values[::-1])


def test_a_click_on_a_name_opens_the_record_that_it_names(tab):
    people = [
        {"id": n, "name": f"Person with number {n}", "boss_id": n // 3 + 1} for n in range(1, 60)
    ]
    show_tables(tab, people=people)
    for at in range(6):
        load(tab, "#view=records")
        label = tab.locator("#labels span").nth(at * 2)
        name, box = label.text_content(), label.bounding_box()
        tab.mouse.click(box["x"] + (box["width"] - 3 if at % 2 else 3), box["y"] + 7)
        expect(tab.locator("#details h2")).to_have_text(name)


def test_search_passes_over_the_shared_base_and_reads_linked_names(tab):
    authors = [{"id": 1, "name": "Ash"}, {"id": 2, "name": "Bell"}]
    books = [{"id": n, "title": f"Book {n}", "author_id": n % 2 + 1} for n in range(1, 5)]
    pages = [{"url": f"https://wiki.example/api/p{n}", "title": f"Leaf {n}"} for n in (1, 2)]
    show_tables(tab, authors=authors, books=books, pages=pages)
    assert matches(tab, "ash") == ["Ash", "Book 2", "Book 4"]
    expect(tab.locator("#results .hint").first).to_have_text("author_id: Ash")
    assert matches(tab, "bell 3") == ["Book 3"]
    assert matches(tab, "dev") == []
    assert matches(tab, "https://squashage.dev/instance/dump/Book/3") == ["Book 3"]


def test_a_record_with_only_a_uuid_is_called_by_what_it_says_and_its_links_are_in_sight(tab):
    ids = [str(uuid.uuid5(uuid.NAMESPACE_DNS, str(n))) for n in range(12)]
    visits = [
        {
            "id": ids[n],
            "category": {"text": "Care"},
            "kind": {"text": ["Checkup", "Surgery"][n % 2]},
            "period": {"start": f"2024-03-0{n + 1}"},
            **{f"reading{k}": k for k in range(90)},
        }
        for n in range(6)
    ]
    bills = [{"id": ids[n + 6], "visit_id": ids[n], "paid": True} for n in range(6)]
    show_tables(tab, visits=visits, bills=bills)
    load(tab, "#view=table&class=Visit")
    column(tab, 0).get_by_text("Checkup, 2024-03-01").click()
    expect(tab.get_by_text("Linked from (1)")).to_be_in_viewport()
    expect(tab.locator(".neighbour a")).to_have_text(f"Bill {ids[6][:8]}")
    tab.get_by_text("Unfold the values").click()
    expect(tab.get_by_text("Linked from (1)")).not_to_be_in_viewport()


@pytest.mark.parametrize("width", [1280, 390])
def test_more_columns_keeps_the_rows_and_the_labels_cover_no_column(tab, width):
    cells = [{f"c{k:02}": n * k + 1 for k in range(1, 50)} for n in range(250)]
    rows = [
        {"id": n, "name": f"A long name, {'and so on, ' * 5}{n}"} | cells[n] for n in range(250)
    ]
    tab.set_viewport_size({"width": width, "height": 800})
    show_tables(tab, rows=rows)
    load(tab, "#view=table")
    tab.get_by_text("Show more (150 left)").click()
    top = tab.locator(".sheet").evaluate("sheet => (sheet.scrollTop = 3000)")
    tab.get_by_text("More columns").click()
    expect(column(tab, 0)).to_have_count(250)
    assert tab.locator(".sheet").evaluate("sheet => sheet.scrollTop") == top
    headers = tab.locator("thead a")
    for header in (headers.nth(31), headers.nth(29), headers.nth(1)):
        assert header.evaluate("""link => {
            link.scrollIntoView({block: "nearest", inline: "start"});
            const {left, top} = link.getBoundingClientRect();
            return document.elementFromPoint(left + 2, top + 5) === link;
        }""")


def test_a_count_is_that_of_its_rows_and_an_object_has_a_share(tab):
    sizes = ["big", "big", {"is": "big"}, {"is": "big"}, {"is": "small"}, 3]
    things = [{"id": n, "name": f"T{n}", "size": size} for n, size in enumerate(sizes)]
    show_tables(tab, things=[*things, *[{"id": n, "site": {"x": n}} for n in (6, 7)]])
    load(tab, "#view=classes&class=Thing")
    fields = tab.locator(".field > p:first-child")
    expect(fields.filter(has_text="object")).to_have_text(
        ["sizeinteger, object, text75%", "siteobject25%"]
    )
    size = tab.locator(".field").filter(has_text="integer, object")
    expect(size.locator(".common").first).to_have_text("big2")
    size.get_by_text("big").click()
    expect(column(tab, 0)).to_have_text(["T0", "T1"])
