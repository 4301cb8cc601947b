"""Reading the docs' examples, and holding what they show against what happened."""

import re

import rdflib
from graphs import ROOT

# A block is a file if the line before it ends with the file's name and a colon.
BLOCK = re.compile(
    r"(?:`([\w./-]+\.(?:json[lc]?|py|csv|yaml))`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL
)
_SECONDS = re.compile(r", [\d.]+ s$")


def text_of(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def assert_printed(shown, printed):
    """A page may leave lines out, but keeps their order."""
    rest = (_SECONDS.sub("", line.rstrip()) for line in printed.splitlines())
    for line in filter(None, shown.splitlines()):
        assert _SECONDS.sub("", line) in rest, f"{line!r} is not in:\n{printed}"


def assert_shown(turtle, graph, prefixes, base):
    head = "".join(f"@prefix {label}: <{iri}> .\n" for label, iri in prefixes.items())
    shown = rdflib.Graph().parse(data=head + turtle, format="turtle", publicID=base)
    assert len(shown)
    for triple in shown:
        assert tuple(None if isinstance(t, rdflib.BNode) else t for t in triple) in graph, triple
