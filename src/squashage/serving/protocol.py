"""The SPARQL 1.1 Protocol: what a request asks, and in which format it wants the answer."""

import re
from collections.abc import Mapping
from urllib.parse import parse_qs

from aiohttp import web

from squashage.errors import InputError
from squashage.querying.engine import Question
from squashage.querying.refusals import an_update
from squashage.querying.results import Form
from squashage.rdf.iris import is_iri

_FORM, _QUERY, _UPDATE = (
    f"application/{name}" for name in ("x-www-form-urlencoded", "sparql-query", "sparql-update")
)
_OF_ROWS = {
    "application/sparql-results+json": "json",
    "application/sparql-results+xml": "xml",
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "text/plain": "table",
    "application/json": "json",
    "application/xml": "xml",
}
_OF_TRIPLES = {
    "text/turtle": "turtle",
    "application/n-triples": "ntriples",
    "application/n-quads": "nquads",
    "application/trig": "trig",
    "application/ld+json": "jsonld",
    "application/rdf+xml": "xml",
    "text/csv": "csv",
    "text/plain": "ntriples",
    "application/json": "jsonld",
    "application/xml": "xml",
}
_QUALITY = re.compile(r";\s*q=(\d(?:\.\d*)?)")


def _refused(cause: str, fix: str, code: str = "REQUEST_INVALID") -> InputError:
    return InputError(code, cause, "the request", fix)


async def question_of(request: web.Request, prefixes: Mapping[str, str]) -> Question:
    kind = request.content_type if request.method == "POST" else ""
    if kind not in ("", _FORM, _QUERY, _UPDATE):
        fix = f"Send it as {_QUERY} or {_FORM}."
        raise _refused(f"its Content-Type is {kind}", fix, "REQUEST_TYPE_UNKNOWN")
    try:
        body = (await request.read()).decode("utf-8-sig") if kind else ""
        form = f"{request.rel_url.raw_query_string}&{body if kind == _FORM else ''}"
        given = parse_qs(form, errors="strict")
    except UnicodeDecodeError:
        raise _refused("it is not UTF-8", "Send it as that.") from None
    if kind == _UPDATE or "update" in given:
        raise an_update()
    texts = given.get("query", []) + [body] * (kind == _QUERY)
    if len(texts) != 1:
        fix = f"Give one as the parameter 'query', or as a POST's body of the type {_QUERY}."
        raise _refused(f"it has {len(texts) or 'no'} queries", fix)
    graphs = [given.get(f"{name}-graph-uri", []) for name in ("default", "named")]
    for iri in (*graphs[0], *graphs[1]):
        if not is_iri(iri):
            raise _refused(f"the graph {iri!r} is not an IRI", "Give its whole name.")
    return Question(texts[0], prefixes, *graphs)


def format_for(accepted: str, form: Form) -> tuple[str, str]:
    """A media type and our name for it, by an `Accept` header."""
    offered = _OF_TRIPLES if form is Form.TRIPLES else _OF_ROWS
    qualities = {}
    for one in (accepted.strip().lower() or "*/*").split(","):
        quality = _QUALITY.search(one)
        qualities[one.partition(";")[0].strip()] = float(quality[1]) if quality else 1.0

    def worth(media_type: str) -> tuple[float, bool]:
        ranges = (media_type, f"{media_type.partition('/')[0]}/*", "*/*")
        quality = next((qualities[one] for one in ranges if one in qualities), 0.0)
        return quality, media_type in qualities

    best = max(offered, key=worth)
    if not worth(best)[0]:
        fix = f"Accept one of: {', '.join(offered)}."
        raise _refused("it accepts no format that this answer has", fix, "REQUEST_FORMAT_UNKNOWN")
    return best, offered[best]
