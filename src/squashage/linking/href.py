"""The `href-reconcile` engine: a link item whose href is a record's address becomes an edge."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, urljoin

from squashage.config.enrichment import HrefEngine
from squashage.identity.index import Index, Target
from squashage.model.record import own_url
from squashage.rdf.namespaces import expand

_ABSOLUTE = re.compile(r"(?:https?:)?//(?:www\.)?([^/?#]*)/?(.*)", re.IGNORECASE | re.DOTALL)
_ANY_HOST = "*"


def _bare(href: str) -> str:
    return href.strip().partition("#")[0]


class HrefReconciler:
    def __init__(self, config: HrefEngine, prefixes: Mapping[str, str], place: str) -> None:
        self.link_predicates = {
            expand(name, prefixes, f"{place}.linkPredicates") for name in config.link_predicates
        }
        self.href_predicate = expand(config.href_predicate, prefixes, f"{place}.hrefPredicate")
        self._base = config.canonical_base

    def _key(self, host: str, tail: str) -> str:
        return f"href {self._base}\n{host.lower()}\n{unquote(tail)}"

    def keys(self, subject: str, data: Any, identity: str | None) -> list[str]:
        if identity is None or not subject.startswith(self._base):
            return []
        tail = _bare(subject.removeprefix(self._base))
        # An absolute href must have the record's host, or a page on another site would match.
        urls = [url for text in (identity, own_url(data) or "") if (url := _ABSOLUTE.match(text))]
        spellings = [("", unquote(tail))] + [(url[1], _bare(url[2])) for url in urls]
        spellings += [(url[1], unquote(tail)) for url in urls] or [(_ANY_HOST, unquote(tail))]
        return list(dict.fromkeys(self._key(*spelling) for spelling in spellings))

    def find(self, index: Index, href: str, record_url: str | None) -> Target | None:
        href = _bare(href)
        if not href:
            return None
        spellings = []
        url = _ABSOLUTE.match(href)
        if url is None:
            spellings.append(("", href.removeprefix("./").removeprefix("/")))
            try:
                href = urljoin(record_url or self._base, href)
            except ValueError:
                return None
            url = _ABSOLUTE.match(href)
        if href.startswith(self._base):
            spellings.append(("", href.removeprefix(self._base)))
        if url is not None:
            spellings += [(url[1], url[2]), (_ANY_HOST, url[2])]
        return next(filter(None, (index.find(self._key(*s)) for s in spellings)), None)
