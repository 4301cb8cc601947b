"""Bucketing: a file for each graph."""

import hashlib
import re
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from squashage.config.output import Bucketing
from squashage.text.names import DEVICE_NAME, file_stem

OTHER = "__other"
DROPPED = ""


def _short_hash(iri: str) -> str:
    return hashlib.sha1(iri.encode(), usedforsecurity=False).hexdigest()[:6]


def _stem_of(iri: str) -> str:
    parts = urlsplit(iri)
    text = re.sub(r"[^A-Za-z0-9._]+", "-", unquote(f"{parts.path}-{parts.fragment}"))
    stem = text.strip("-").lstrip(".")[:128] or _short_hash(iri)
    return f"{_short_hash(iri)}-{stem}" if DEVICE_NAME.fullmatch(stem.partition(".")[0]) else stem


def stems(config: Bucketing, graphs: Iterable[str], taken: Iterable[str]) -> dict[str | None, str]:
    """The stem of each graph's file. Under `onUnmapped: fail` an unmapped graph is left out."""
    found: dict[str | None, str] = {None: file_stem(config.default_graph_filename)}
    used = {stem.casefold() for stem in (found[None], *taken)}
    for iri in sorted(graphs):
        if config.strategy == "per-graph-iri":
            stem = _stem_of(iri)
            found[iri] = f"{stem}-{_short_hash(iri)}" if stem.casefold() in used else stem
            used.add(found[iri].casefold())
        elif iri in config.buckets:
            found[iri] = ".".join(map(file_stem, config.buckets[iri].split(".")))
        elif config.on_unmapped != "fail":
            found[iri] = OTHER if config.on_unmapped == "other" else DROPPED
    return found
