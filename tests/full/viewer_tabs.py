"""The viewer's page in Chromium. A console error or a network request fails the test."""

import json
from contextlib import contextmanager
from pathlib import Path

import needs
from playwright.sync_api import expect, sync_playwright

import squashage
from squashage.viewer import library
from squashage.viewer.page import write_page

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


@contextmanager
def chromium_tab(site="file:"):
    chromium = needs.program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        tab = browser.new_page(viewport={"width": 1280, "height": 800}, offline=site == "file:")
        faults = []
        tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.on("request", lambda sent: sent.url.startswith(site) or faults.append(sent.url))
        tab.faults = faults
        yield tab
        browser.close()
    assert faults == []


def load(tab, address=""):
    tab.goto(Path("graph.html").absolute().as_uri() + address)
    expect(tab.locator("#search")).to_be_enabled()


def show(tab, dump=None, title=None):
    if library.drawing_library().source is None:
        needs.lacking("cosmos.gl was not fetched when Squashage was installed")
    if dump:
        squashage.build(str(dump), out="graph.nq")
    write_page("graph.nq", None, title)
    load(tab)


def show_tables(tab, **tables):
    """Each table is a list of records, and becomes a file of the dump."""
    Path("dump").mkdir()
    for name, records in tables.items():
        Path("dump", f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    show(tab, "dump")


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
