"""The page in Debian's Firefox. Playwright drives only its own build, so this speaks Marionette."""

import json
import socket
from contextlib import contextmanager
from pathlib import Path

import needs
from graphs import CATALOGUE
from servers import HOST, answers, free_ports, serving, wait_for

import squashage
from squashage.viewer import library
from squashage.viewer.page import write_page

# Firefox then looks up no name, and so reaches nothing outside.
OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


class Firefox:
    """A Marionette session. A message is its length, a colon, and JSON."""

    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.ask("NewSession", timeouts={"implicit": 60_000})

    def _receive(self):
        length = b""
        while (digit := self._stream.read(1)).isdigit():
            length += digit
        return json.loads(self._stream.read(int(length)))

    def ask(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result.get("value")

    def element(self, path):
        """Waits for the element at this XPath."""
        (reference,) = self.ask("FindElement", using="xpath", value=path).values()
        return reference

    def click(self, path):
        self.ask("ElementClick", id=self.element(path))

    def text(self, path):
        return self.ask("GetElementText", id=self.element(path))


@contextmanager
def firefox():
    program = needs.program("firefox-esr", "firefox")
    (port,) = free_ports(1)
    profile = Path("profile").absolute()
    profile.mkdir()
    preferences = OFFLINE | {"marionette.port": port}
    lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in preferences.items()]
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with serving(command, profile, {"HOME": str(profile)}):
        wait_for(lambda: answers(port))
        with socket.create_connection((HOST, port), timeout=120) as connection:
            with connection.makefile("rwb") as stream:
                yield Firefox(stream)


def test_search_addresses_and_the_table_work_in_firefox():
    if library.drawing_library().source is None:
        needs.lacking("cosmos.gl was not fetched when Squashage was installed")
    squashage.build(str(CATALOGUE), out="graph.nq")
    write_page("graph.nq", None, None)
    with firefox() as browser:
        browser.ask("Navigate", url=Path("graph.html").absolute().as_uri())
        search = browser.element("//input[@id='search' and not(@disabled)]")
        assert browser.text("//*[@id='totals']").startswith("38 records · 6 classes")
        # Whether there is WebGL depends on the machine. The page draws, or says that it cannot.
        drawn = browser.text("//*[@id='labels']/span[.='Spell'] | //*[@id='no-drawing'][text()]")
        assert drawn == "Spell" or "WebGL" in drawn

        browser.ask("ElementSendKeys", id=search, text="closer light")
        browser.click("//*[@id='results']//a[.//mark]")
        browser.element("//h2[.='Bog Lantern']")
        browser.click("//dd//a[.='Saltmarsh Reach']")
        browser.ask("Refresh")
        browser.element("//h2[.='Saltmarsh Reach']")
        browser.ask("Back")
        browser.element("//h2[.='Bog Lantern']")

        browser.click("//*[@id='show-table']")
        browser.click("//thead//a[.='Label']")
        browser.element("//th[@aria-sort='descending']")
        assert browser.text("//tbody/tr[last()]/th") == "Ash Hound"
