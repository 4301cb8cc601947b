"""The drawing library: the copy that the build hook fetched, or the same file on a CDN."""

import base64
import hashlib
import json
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent
VENDORED = FOLDER / "vendor" / "cosmos.min.js"


class Library(NamedTuple):
    url: str
    integrity: str
    source: str | None
    """`None` if this installation has no copy."""


def integrity_of(content: bytes) -> str:
    return "sha384-" + base64.b64encode(hashlib.sha384(content).digest()).decode()


def drawing_library() -> Library:
    pin = json.loads((FOLDER / "library.json").read_bytes())
    url = f"https://cdn.jsdelivr.net/npm/{pin['package']}@{pin['version']}/{pin['script']}"
    content = VENDORED.read_bytes() if VENDORED.is_file() else b""
    if integrity_of(content) != pin["integrity"]:
        return Library(url, pin["integrity"], None)
    # The source map is not shipped, and a browser's tools would ask for it.
    return Library(url, pin["integrity"], content.decode().partition("//# sourceMappingURL=")[0])
