"""The page's HTML: the template, its scripts and its data, under a policy that allows no more."""

import html
from collections.abc import Sequence
from pathlib import Path
from string import Template

from squashage.viewer.library import FOLDER, Library, integrity_of

# Joined into one script, in this order: a page opened from disk cannot import modules.
_SCRIPTS = (
    "elements address graph order fields search layout drawing values record summaries search-box "
    "guesses classes table records run"
).split()
_OF_THE_QUERY_BOX = ["completion", "query"]


def _asset(name: str) -> str:
    return (FOLDER / "assets" / name).read_text(encoding="utf-8")


def _allowed(source: str) -> str:
    return f"'{integrity_of(source.encode())}'"


def markup(title: str, index: str, chunks: Sequence[str], library: Library, is_served: bool) -> str:
    scripts = [*_SCRIPTS, *(_OF_THE_QUERY_BOX if is_served else ()), "main"]
    script = "\n".join(_asset(f"{name}.js") for name in scripts)
    style = _asset("page.css")
    if library.source is None:
        library_source = library.url
        attributes = f'src="{library.url}" integrity="{library.integrity}" crossorigin="anonymous"'
        library_element = f"<script {attributes}></script>"
    else:
        library_source = _allowed(library.source)
        library_element = f"<script>{library.source}</script>"
    policy = (
        f"default-src 'none'; script-src {library_source} {_allowed(script)}; "
        f"style-src {_allowed(style)}; img-src data:; base-uri 'none'; form-action 'none'"
    ) + ("; connect-src 'self'" if is_served else "")
    blocks = {"index": index} | {f"chunk-{number}": chunk for number, chunk in enumerate(chunks)}
    return Template(_asset("page.html")).substitute(
        title=html.escape(title),
        policy=policy,
        style=style,
        data="\n".join(
            f'<script type="text/plain" id="{name}">{text}</script>'
            for name, text in blocks.items()
        ),
        notices=_asset("NOTICES.txt"),
        library=library_element,
        script=script,
    )


def is_a_page(file: Path) -> bool:
    """Whether `viz` wrote it."""
    with file.open("rb") as opened:
        start = opened.read(1 << 17)
    return b'<a id="show-classes">' in start and b'<a id="show-records">' in start
