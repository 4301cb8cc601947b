"""Moving about the page: addresses, Back and Forward, links in groups, the keyboard, a phone."""

import pytest
from graphs import CATALOGUE
from playwright.sync_api import expect
from viewer_tabs import NO_WEBGL, chromium_tab, find, load, show, show_tables

import squashage
from squashage.viewer.page import write_page

PEOPLE = [{"id": f"person-{letter}", "name": f"Person {letter}"} for letter in "abcdefghijkl"]


@pytest.fixture
def tab():
    with chromium_tab() as tab:
        yield tab


def test_reload_back_and_forward_keep_the_record(tab):
    show(tab, CATALOGUE)
    title = tab.locator("#details h2")
    find(tab, "Heavy Swing")
    tab.locator(".neighbour").get_by_text("Flourish").click()
    expect(title).to_have_text("Flourish")
    tab.reload()
    expect(title).to_have_text("Flourish")
    expect(tab).to_have_title("Flourish · graph")
    tab.go_back()
    expect(title).to_have_text("Heavy Swing")
    tab.go_back()
    expect(title).to_have_text("Classes")
    tab.go_forward()
    expect(title).to_have_text("Heavy Swing")
    tab.click("#show-run")
    tab.reload()
    expect(tab.locator("#run h2")).to_be_visible()


def test_the_address_holds_the_filter(tab):
    show(tab, CATALOGUE)
    tab.click("#show-records")
    spells = tab.get_by_role("checkbox", name="Spell")
    spells.press("Space")
    expect(tab.locator("#status")).to_contain_text("Drawing 29 nodes")
    expect(spells).to_be_focused()
    tab.reload()
    expect(tab.locator("#status")).to_contain_text("Drawing 29 nodes")
    expect(spells).not_to_be_checked()
    tab.locator("#legend").get_by_text("None").click()
    tab.reload()
    expect(tab.locator("#status")).to_contain_text("Drawing 0 nodes")
    tab.go_back()
    tab.go_back()
    expect(tab.locator("#status")).to_contain_text("Drawing 38 nodes")
    expect(spells).to_be_checked()


def test_an_address_outlives_a_new_build_whatever_its_id_holds(tab):
    odd = {"id": "a b&view=run#%41+é", "name": "Odd one"}
    show_tables(tab, people=[*PEOPLE, odd])
    find(tab, "Odd one")
    expect(tab.locator("#details h2")).to_have_text("Odd one")
    with open("dump/people.jsonl", "a") as dump:
        dump.write('\n{"id": "first", "name": "New one"}')
    squashage.build("dump", out="graph.nq")
    write_page("graph.nq", None, None)
    tab.reload()
    expect(tab.locator("#totals")).to_contain_text("14 records")
    expect(tab.locator("#details h2")).to_have_text("Odd one")


def test_an_address_that_names_nothing_says_so(tab):
    show(tab, CATALOGUE)
    for address, lacking in [
        ("#view=table&class=Dragon&sort=size", "class “Dragon”"),
        ("#view=constructor", "view “constructor”"),
        ("#view=records&record=%zz", "record “%zz”"),
    ]:
        load(tab, address)
        expect(tab.locator("#notice")).to_have_text(f"This graph has no {lacking}.")
    tab.click("#show-classes")
    expect(tab.locator("#notice")).to_be_hidden()


def test_a_filter_hides_no_neighbour_and_ends_with_a_search(tab):
    show(tab, CATALOGUE)
    tab.locator("#legend").get_by_text("Monster").click()
    tab.get_by_text("Explore 6 records").click()
    tab.locator("#details").get_by_text("Bog Lantern").click()
    expect(tab.locator("#status")).to_contain_text("3 of 3 neighbours")
    expect(tab.locator("#labels")).to_contain_text("Saltmarsh Reach")
    expect(tab.locator("#legend :checked")).to_have_count(1)
    find(tab, "Heavy Swing")
    expect(tab.locator("#status")).to_contain_text("Drawing 38 nodes")
    expect(tab.locator("#legend :checked")).to_have_count(6)


def test_links_are_grouped_by_class_and_field_and_sorted_by_label(tab):
    books = [
        {
            "id": f"book-{number}",
            "name": f"Volume {50 - number}",
            "author_id": "person-a" if number < 45 else "person-b",
            "editor_id": "person-a" if number < 3 else "person-c",
        }
        for number in range(50)
    ]
    films = [
        {"id": f"film-{number}", "name": name, "author_id": "person-a"}
        for number, name in enumerate(["Zoo", "Écho", "apple", "Fig"])
    ]
    show_tables(tab, people=PEOPLE, books=books, films=films)
    find(tab, "Person a")
    expect(tab.locator("#details h3").last).to_have_text("Linked from (49)")
    groups = tab.locator(".neighbours summary")
    expect(groups).to_have_text(["Book author_id45", "Film author_id4", "Book editor_id3"])
    groups.nth(1).click()
    expect(tab.locator(".neighbour")).to_have_text(["apple", "Écho", "Fig", "Zoo"])
    groups.nth(0).click()
    authored = tab.locator(".neighbours").first
    expect(authored.locator(".neighbour")).to_have_text([f"Volume {n}" for n in range(6, 16)])

    authored.get_by_text("Show these as a table").click()
    expect(tab.locator("#table .top")).to_contain_text("45 of 50 records")
    tab.go_back()
    expect(authored.get_by_text("Show these as a table")).to_be_focused()


def test_focus_follows_the_record(tab):
    show(tab, CATALOGUE)
    tab.fill("#search", "Bog Lantern")
    tab.keyboard.press("Enter")
    expect(tab.locator("#details h2")).to_be_focused()
    for link in ("Monster", "Saltmarsh Reach"):
        tab.keyboard.press("Tab")
        expect(tab.locator(":focus")).to_have_text(link)
    tab.keyboard.press("Enter")
    expect(tab.locator("h2:focus")).to_have_text("Saltmarsh Reach")


@pytest.mark.parametrize("webgl", [True, False])
def test_on_a_phone_what_is_opened_has_its_heading_in_sight(tab, webgl):
    tab.set_viewport_size({"width": 360, "height": 640})
    if not webgl:
        tab.add_init_script(NO_WEBGL)
    show(tab, CATALOGUE)
    for place, name in [("#legend a", "Spell"), ("#details table a", "Monster")]:
        tab.locator(place, has_text=name).last.click()
        expect(tab.locator("#details h2")).to_have_text(name)
        expect(tab.locator("#details .field").first).to_be_attached()
        expect(tab.locator("#details h2")).to_be_in_viewport(ratio=1)
    tab.get_by_text("Show as a table").click()
    expect(tab.locator("#table h2")).to_be_in_viewport(ratio=1)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    tab.locator("#table").get_by_text("Bog Lantern").first.click()
    expect(tab.locator("#details h2")).to_have_text("Bog Lantern")
    expect(tab.locator("#details h2")).to_be_in_viewport(ratio=1)
